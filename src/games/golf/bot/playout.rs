//! A round with its hidden cards guessed, played on faces alone and without events, for speed.
//! Its tests hold it to the real rules.

use rand::Rng;

use super::{
    Asked,
    sight::{Faces, Sight, down},
};
use crate::{
    cards::{below, shuffle},
    games::golf::{Move, Options, Score, Slot, View, face::Face, round::LastTurns, scoring::score_round},
    seating::BySeat,
};

#[derive(Clone)]
pub struct Playout {
    pub sight: Sight,
    /// `None` once the round is over.
    pub asked: Option<Asked>,
    /// What lies under each face-down card.
    pub(super) hidden: BySeat<Faces>,
    /// Both top card last; the pile's own top is in `sight`.
    pub(super) stock: Vec<Face>,
    under_top: Vec<Face>,
}

/// Guesses hidden cards from what one seat has been shown.
pub struct Sampler {
    known: Playout,
    stock_count: usize,
    unseen: Vec<Face>,
    restocked: Option<Vec<Face>>,
}

/// Moves `count` of `faces`, chosen at random, to the front.
fn pick<'a>(faces: &'a mut [Face], count: usize, rng: &mut impl Rng) -> &'a [Face] {
    let count = count.min(faces.len());
    for nth in 0..count {
        faces.swap(nth, nth + below(faces.len() - nth, rng));
    }
    &faces[..count]
}

impl Sampler {
    pub fn new(view: &View, sight: Sight, asked: Asked) -> Self {
        let memory = view.remembered();
        let under_top = view.pile.iter().rev().skip(1).rev().map(|&card| card.into()).collect();
        Self {
            known: Playout { sight, asked: Some(asked), hidden: sight.grids, stock: Vec::new(), under_top },
            stock_count: view.stock_count,
            unseen: memory.unseen.faces().collect(),
            restocked: memory.restocked.map(|stock| stock.faces().collect()),
        }
    }

    /// Face-down cards come from those never seen. So does the stock, until it has been made from the pile.
    pub fn deal(&mut self, rng: &mut impl Rng) -> Playout {
        let mut playout = self.known.clone();
        let Sight { seats, grids, .. } = playout.sight;
        let places = || seats.iter().flat_map(|seat| down(&grids[seat]).map(move |slot| (seat, slot)));
        let from_unseen = places().count() + if self.restocked.is_none() { self.stock_count } else { 0 };
        let mut faces = pick(&mut self.unseen, from_unseen, rng).iter().copied();
        for ((seat, slot), face) in places().zip(&mut faces) {
            playout.hidden[seat][slot.index()] = face;
        }
        playout.stock = match &mut self.restocked {
            Some(stock) => pick(stock, self.stock_count, rng).to_vec(),
            None => faces.collect(),
        };
        playout
    }
}

impl Playout {
    /// Copies into the buffers that it already has. A derived `clone_from` would allocate new ones.
    pub fn reset_to(&mut self, other: &Self) {
        (self.sight, self.asked, self.hidden) = (other.sight, other.asked, other.hidden);
        self.stock.clone_from(&other.stock);
        self.under_top.clone_from(&other.under_top);
    }

    /// Rearranges unseen cards before `play`, so that every line of play under one guess meets the same luck: each turn has its
    /// own card from the stock, and a seat's hidden cards come up in one order. Nobody has seen them, so no odds change.
    pub fn share_luck(&mut self, play: Move) {
        if self.asked == Some(Asked::Start) && play != Move::Draw && !self.stock.is_empty() {
            self.stock.rotate_right(1);
        }
        let (Move::TakeDiscard(slot) | Move::Swap(slot) | Move::Flip(slot)) = play else { return };
        let (grid, hidden) = (self.sight.own(), &mut self.hidden[self.sight.seat]);
        if grid[slot.index()] == Face::DOWN {
            let earlier = (0..slot.index()).rev().filter(|&place| grid[place] == Face::DOWN);
            earlier.for_each(|place| hidden.swap(place, slot.index()));
        }
    }

    /// Makes a legal move for the seat to move.
    pub fn play(&mut self, options: &Options, play: Move, rng: &mut impl Rng) {
        let drawn = if let Some(Asked::Place(face)) = self.asked { face } else { Face::DOWN };
        match play {
            Move::Draw => return self.asked = Some(Asked::Place(self.draw(rng))),
            Move::TakeDiscard(slot) => self.sight.top = self.exchange(slot, self.sight.top),
            Move::Swap(slot) => {
                let old = self.exchange(slot, drawn);
                self.discard(old);
            }
            Move::Discard => {
                self.discard(drawn);
                if let Some(flip) = self.sight.after_discard(options) {
                    return self.asked = Some(flip);
                }
            }
            Move::Flip(slot) => self.sight.show(slot, self.hidden[self.sight.seat][slot.index()]),
            Move::Knock => self.turn_all_up(),
            Move::SkipFlip => {}
        }
        self.end_turn();
    }

    pub fn scores(&self, options: &Options) -> Vec<Score> {
        let grids = self.sight.seats.iter().map(|seat| (seat, self.hidden[seat]));
        score_round(options, grids, self.sight.last_turns.map(|last| last.finisher))
    }

    fn draw(&mut self, rng: &mut impl Rng) -> Face {
        if self.stock.is_empty() {
            std::mem::swap(&mut self.stock, &mut self.under_top);
            shuffle(&mut self.stock, rng);
        }
        self.stock.pop().unwrap_or(self.sight.top)
    }

    fn discard(&mut self, face: Face) {
        self.under_top.push(std::mem::replace(&mut self.sight.top, face));
    }

    fn exchange(&mut self, slot: Slot, face: Face) -> Face {
        self.sight.show(slot, face);
        std::mem::replace(&mut self.hidden[self.sight.seat][slot.index()], face)
    }

    fn turn_all_up(&mut self) {
        Slot::all().for_each(|slot| self.sight.show(slot, self.hidden[self.sight.seat][slot.index()]));
    }

    fn end_turn(&mut self) {
        let Sight { seat, seats, last_turns, .. } = self.sight;
        if last_turns.is_some() {
            self.turn_all_up();
        } else if self.sight.down_count(seat) == 0 {
            self.sight.last_turns = Some(LastTurns { finisher: seat, owed: seats.without(seat) });
        }
        let next = self.sight.last_turns.map_or(seats, |last| last.owed).next_after(seat);
        self.asked = next.map(|_| Asked::Start);
        if let Some(next) = next {
            self.sight.seat = next;
            self.sight.turns = self.sight.turns.saturating_add(1);
            self.sight.last_turns.iter_mut().for_each(|last| last.owed = last.owed.without(next));
        }
    }
}
