//! A Golf table as one viewer has been shown it.

use super::{
    Move, Options,
    grid::Showing,
    round::{LastTurns, Memory, Step},
    scoring::{Scorecard, showing_value},
};
use crate::{
    cards::Card,
    seating::{BySeat, Seat, Seating},
};

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub options: Options,
    pub seating: Seating,
    /// What is asked of the viewer, if anything. It holds the card that the viewer has drawn.
    pub(super) to_move: Option<(Seat, Step)>,
    pub(super) opening: bool,
    pub grids: BySeat<Showing>,
    /// Top card last. Each was face up once.
    pub pile: Vec<Card>,
    pub stock_count: usize,
    pub holds_drawn_card: bool,
    pub finisher: Option<Seat>,
    pub(super) last_turns: Option<LastTurns>,
    pub turns: u32,
    pub(super) memory: Memory,
    pub scorecard: Scorecard,
}

impl View {
    pub fn drawn_card(&self) -> Option<Card> {
        match self.to_move {
            Some((_, Step::Holding(card))) => Some(card),
            _ => None,
        }
    }

    /// The table's memory, and the card that the viewer has drawn.
    pub(super) fn remembered(&self) -> Memory {
        let mut memory = self.memory;
        if let Some(card) = self.drawn_card() {
            memory.saw_from_stock(card);
        }
        memory
    }

    pub fn showing_value(&self, seat: Seat) -> i32 {
        showing_value(&self.options, &self.grids[seat])
    }

    pub fn legal_moves(&self) -> Vec<Move> {
        let Some((seat, step)) = self.to_move else { return Vec::new() };
        let grid = &self.grids[seat];
        Move::all()
            .filter(|play| play.objection(&self.options, step, |slot| grid[slot.index()].is_none()).is_none())
            .collect()
    }
}
