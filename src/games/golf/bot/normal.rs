//! A club player's rules of thumb: lower the grid a little each turn, and go out when ahead.

use super::{
    Asked,
    sight::{Faces, Sight, down},
};
use crate::games::golf::{
    Move, Options, Slot,
    face::{FACES, Face, Tally},
    grid::COLUMNS,
    scoring::{card_value, column_value},
};

/// How far below the pack's average a hidden card is priced while there is time to improve on it.
const HOPE: f32 = 0.5;
/// The discard is taken if it saves this much; less, and a draw promises more.
const WORTH_TAKING: f32 = 2.5;
/// A lone player goes out at this score.
const PAR: f32 = 8.0;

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

pub struct Normal {
    knock_early: bool,
    early: Prices,
    last: Prices,
}

impl Normal {
    pub fn new(options: &Options) -> Self {
        let pack = options.pack();
        let total: f32 = Tally::of(&pack).faces().map(|face| f32::from(card_value(options, face))).sum();
        let average = total / pack.len().max(1) as f32;
        Self {
            knock_early: options.knock_early,
            early: Prices::new(options, average - HOPE),
            last: Prices::new(options, average),
        }
    }

    pub(super) fn choose(&self, sight: &Sight, asked: Asked) -> Move {
        let hidden = down(sight.own()).count();
        match asked {
            Asked::Start => match self.best_place(sight, sight.top) {
                Some((slot, saving)) if saving >= WORTH_TAKING => Move::TakeDiscard(slot),
                _ if self.knock_early && (1..=2).contains(&hidden) && self.far_ahead(sight) => Move::Knock,
                _ => Move::Draw,
            },
            Asked::Place(face) => match self.best_place(sight, face) {
                Some((slot, saving)) if saving > 0.0 || sight.out_of_patience() => Move::Swap(slot),
                _ => Move::Discard,
            },
            Asked::Flip { optional } => {
                let keeps_going = hidden > 1 || self.may_go_out(sight, self.last.grid(sight.own()));
                // A card in a column of its own shows one more rank to pair.
                let alone = down(sight.own()).find(|slot| sight.own()[slot.mate().index()] == Face::DOWN);
                let slot = alone.or(down(sight.own()).next()).filter(|_| keeps_going || !optional);
                slot.map_or(Move::SkipFlip, Move::Flip)
            }
        }
    }

    /// Where `face` saves most, and how much.
    fn best_place(&self, sight: &Sight, face: Face) -> Option<(Slot, f32)> {
        let grid = sight.own();
        let last_turn = sight.last_turns.is_some();
        let prices = if last_turn { &self.last } else { &self.early };
        let one_down = down(grid).count() == 1;
        let hurried = !last_turn && sight.out_of_patience();
        let allowed = |&slot: &Slot| match grid[slot.index()] {
            Face::DOWN if one_down => self.may_go_out(sight, self.last.grid(grid) - self.last.saving(grid, slot, face)),
            Face::DOWN => true,
            _ => !hurried,
        };
        let savings = Slot::all().filter(allowed).map(|slot| (slot, prices.saving(grid, slot, face)));
        savings.reduce(|best, next| if next.1 > best.1 { next } else { best })
    }

    /// Not while any rival looks lower.
    fn may_go_out(&self, sight: &Sight, score: f32) -> bool {
        sight.last_turns.is_some() || sight.out_of_patience() || score <= self.to_beat(sight)
    }

    /// Ahead by more than the others can make up in their last turns.
    fn far_ahead(&self, sight: &Sight) -> bool {
        sight.last_turns.is_none() && self.last.grid(sight.own()) + 3.0 * WORTH_TAKING <= self.to_beat(sight)
    }

    fn to_beat(&self, sight: &Sight) -> f32 {
        sight.rivals().map(|grid| self.last.grid(grid)).reduce(f32::min).unwrap_or(PAR)
    }
}
