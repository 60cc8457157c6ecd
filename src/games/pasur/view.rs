//! A Pasur table as one viewer has been shown it.

use std::sync::Arc;

use super::{Move, Options, board::Board, capture};
use crate::{
    cards::{Card, CardSet},
    seating::{BySeat, BySide, SeatSet, Sides},
};

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub options: Options,
    /// Whether the viewer has the board's turn, and a move to make.
    pub to_move: bool,
    /// The viewer's own.
    pub hand: CardSet,
    pub hand_sizes: BySeat<usize, { Sides::MAX_PLAYERS }>,
    /// Oldest first.
    pub pool: Vec<Card>,
    pub deck_count: usize,
    pub board: Board,
    pub(super) batch: Arc<BatchSoFar>,
    pub scorecard: Scorecard,
    /// The seats whose points count.
    pub contenders: SeatSet,
}

/// The play since the hands were dealt, which hints at what is still in them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct BatchSoFar {
    pub start: Board,
    pub moves: Vec<Move>,
}

/// Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scorecard {
    pub rounds: Arc<Vec<BySide<i32>>>,
    pub points: BySide<i32>,
}

impl Scorecard {
    pub(super) fn add(&mut self, round: BySide<i32>) {
        Arc::make_mut(&mut self.rounds).push(round);
        self.points.0.iter_mut().zip(round.0).for_each(|(points, more)| *points = points.saturating_add(more));
    }
}

impl View {
    pub fn legal_moves(&self) -> Vec<Move> {
        if self.to_move { capture::moves(self.hand, self.board.pool) } else { Vec::new() }
    }
}
