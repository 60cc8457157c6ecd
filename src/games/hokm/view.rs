//! A Hokm table as one viewer has been shown it.

use super::{Board, Move, Options, SEATS, Trick};
use crate::{
    cards::{CardSet, Suit},
    seating::{BySeat, Seat},
};

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub options: Options,
    pub hakem: Seat,
    /// The viewer's seat, if it is the viewer's turn.
    pub to_move: Option<Seat>,
    /// The viewer's own.
    pub hand: CardSet,
    pub hand_sizes: BySeat<usize, SEATS>,
    pub deck_count: usize,
    /// `None` until trump is named.
    pub board: Option<Board>,
    /// This hand's settled tricks, in order.
    pub tricks: Vec<Trick>,
    pub points: [u8; 2],
}

impl View {
    /// Whoever was given the last trick leads the next, so this is as it was recorded, and not judged again.
    pub fn last_trick_winner(&self) -> Option<Seat> {
        self.board.filter(|_| !self.tricks.is_empty()).map(|board| board.trick.leader())
    }

    pub fn legal_moves(&self) -> Vec<Move> {
        match (self.to_move, &self.board) {
            (None, _) => Vec::new(),
            (Some(_), None) => Suit::ALL.map(Move::SelectTrump).into(),
            (Some(_), Some(board)) => board.trick.playable(self.hand).into_iter().map(Move::PlayCard).collect(),
        }
    }
}
