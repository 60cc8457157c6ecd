//! The face-up side of a table, small enough to copy for each playout.

use super::{Asked, PATIENCE};
use crate::{
    games::golf::{AfterDiscard, Options, SLOTS, Slot, View, face::Face, moves::after_discard, round::LastTurns},
    seating::{BySeat, Seat, SeatSet},
};

pub type Faces = [Face; SLOTS];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    /// Who is to move.
    pub seat: Seat,
    pub seats: SeatSet,
    pub grids: BySeat<Faces>,
    pub top: Face,
    pub last_turns: Option<LastTurns>,
    pub turns: u32,
}

impl Sight {
    pub fn of(view: &View, seat: Seat) -> Self {
        Self {
            seat,
            seats: view.seating.open(),
            grids: BySeat(view.grids.0.map(|grid| grid.map(|card| card.map_or(Face::DOWN, Face::from)))),
            top: view.pile.last().map_or(Face::DOWN, |&card| card.into()),
            last_turns: view.last_turns,
            turns: view.turns,
        }
    }

    pub fn own(&self) -> &Faces {
        &self.grids[self.seat]
    }

    pub fn own_with(&self, slot: Slot, face: Face) -> Faces {
        let mut grid = *self.own();
        grid[slot.index()] = face;
        grid
    }

    pub fn rivals(&self) -> impl Iterator<Item = &Faces> {
        self.seats.without(self.seat).iter().map(|seat| &self.grids[seat])
    }

    pub fn down_count(&self, seat: Seat) -> usize {
        self.grids[seat].iter().filter(|&&face| face == Face::DOWN).count()
    }

    pub fn fewest_down(&self) -> usize {
        self.seats.iter().map(|seat| self.down_count(seat)).min().unwrap_or(0)
    }

    /// The flip that the mover is asked for after a discard, if any.
    pub fn after_discard(&self, options: &Options) -> Option<Asked> {
        let then = after_discard(options, self.down_count(self.seat), || self.fewest_down());
        (then != AfterDiscard::Done).then_some(Asked::Flip { optional: then == AfterDiscard::MayFlip })
    }

    /// Leaves `face` showing at `slot` of the mover's grid.
    pub fn show(&mut self, slot: Slot, face: Face) {
        self.grids[self.seat][slot.index()] = face;
    }

    pub fn out_of_patience(&self) -> bool {
        self.turns > PATIENCE * self.seats.len() as u32
    }
}

pub fn down(grid: &Faces) -> impl Iterator<Item = Slot> {
    Slot::all().filter(|slot| grid[slot.index()] == Face::DOWN)
}
