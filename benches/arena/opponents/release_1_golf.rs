//! Release 1's normal Golf bot. Its choices never change, so that later bots can be measured against it.

use crate::{
    games::golf::{
        Move, Options, SLOTS, Slot, View,
        face::{FACES, Face},
        scoring::{card_value, column_value},
    },
    seating::Seat,
};

const COLUMNS: usize = 3;
/// After this many turns each, it stops waiting for better cards.
const PATIENCE: u32 = 16;
/// How far below the pack's average a hidden card is priced while there is time to improve on it.
const HOPE: f32 = 0.5;
/// The discard is taken if it saves this much; less, and a draw promises more.
const WORTH_TAKING: f32 = 2.5;
/// A lone player goes out at this score.
const PAR: f32 = 8.0;

type Faces = [Face; SLOTS];

/// What each column is expected to count, by the faces of its two cards.
struct Prices([[f32; FACES]; FACES]);

impl Prices {
    fn new(options: &Options, hidden: f32) -> Self {
        let mut prices = [[2.0 * hidden; FACES]; FACES];
        for one in Face::all() {
            let beside_hidden = f32::from(card_value(options, one)) + hidden;
            prices[one.index()][Face::DOWN.index()] = beside_hidden;
            prices[Face::DOWN.index()][one.index()] = beside_hidden;
            for other in Face::all() {
                prices[one.index()][other.index()] = column_value(options, one, other).into();
            }
        }
        Self(prices)
    }

    fn grid(&self, grid: &Faces) -> f32 {
        (0..COLUMNS).map(|top| self.0[grid[top].index()][grid[top + COLUMNS].index()]).sum()
    }

    fn saving(&self, grid: &Faces, slot: Slot, face: Face) -> f32 {
        let beside = &self.0[grid[slot.mate().index()].index()];
        beside[grid[slot.index()].index()] - beside[face.index()]
    }
}

pub fn choose(view: &View, seat: Seat) -> Move {
    let (options, pack) = (&view.options, view.options.pack());
    let total: f32 = pack.iter().map(|&card| f32::from(card_value(options, card.into()))).sum();
    let average = total / pack.len() as f32;
    let faces = |seat: Seat| view.grids[seat].map(|card| card.map_or(Face::DOWN, Face::from));
    let (early, last) = (Prices::new(options, average - HOPE), Prices::new(options, average));
    let rivals = view.seating.open().without(seat).iter();
    let player = Player {
        grid: faces(seat),
        to_beat: rivals.map(|rival| last.grid(&faces(rival))).reduce(f32::min).unwrap_or(PAR),
        last_turn: view.finisher.is_some(),
        out_of_patience: view.turns > PATIENCE * view.seating.open().len() as u32,
        early,
        last,
    };
    player.choose(view)
}

struct Player {
    grid: Faces,
    to_beat: f32,
    last_turn: bool,
    out_of_patience: bool,
    early: Prices,
    last: Prices,
}

impl Player {
    fn down(&self) -> impl Iterator<Item = Slot> {
        Slot::all().filter(|slot| self.grid[slot.index()] == Face::DOWN)
    }

    fn choose(&self, view: &View) -> Move {
        let (legal, score) = (view.legal_moves(), self.last.grid(&self.grid));
        if let Some(card) = view.drawn_card() {
            return match self.best_place(card.into()) {
                Some((slot, saving)) if saving > 0.0 || self.out_of_patience => Move::Swap(slot),
                _ => Move::Discard,
            };
        }
        if legal.contains(&Move::Draw) {
            let far_ahead = !self.last_turn && score + 3.0 * WORTH_TAKING <= self.to_beat;
            return match view.pile.last().and_then(|&top| self.best_place(top.into())) {
                Some((slot, saving)) if saving >= WORTH_TAKING => Move::TakeDiscard(slot),
                _ if legal.contains(&Move::Knock) && far_ahead => Move::Knock,
                _ => Move::Draw,
            };
        }
        let flips = self.down().count() > 1 || self.may_go_out(score) || !legal.contains(&Move::SkipFlip);
        // A card in a column of its own shows one more rank to pair.
        let alone = self.down().find(|slot| self.grid[slot.mate().index()] == Face::DOWN);
        alone.or(self.down().next()).filter(|_| flips).map_or(Move::SkipFlip, Move::Flip)
    }

    /// Where `face` saves most, and how much.
    fn best_place(&self, face: Face) -> Option<(Slot, f32)> {
        let (grid, one_down) = (&self.grid, self.down().count() == 1);
        let prices = if self.last_turn { &self.last } else { &self.early };
        let allowed = |&slot: &Slot| match grid[slot.index()] {
            Face::DOWN if one_down => self.may_go_out(self.last.grid(grid) - self.last.saving(grid, slot, face)),
            Face::DOWN => true,
            _ => self.last_turn || !self.out_of_patience,
        };
        let savings = Slot::all().filter(allowed).map(|slot| (slot, prices.saving(grid, slot, face)));
        savings.reduce(|best, next| if next.1 > best.1 { next } else { best })
    }

    /// Not while any rival looks lower.
    fn may_go_out(&self, score: f32) -> bool {
        self.last_turn || self.out_of_patience || score <= self.to_beat
    }
}
