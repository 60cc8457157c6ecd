//! What an author's code is given of one seat.

use std::ops::Deref;

use super::{
    board::Board,
    parts::{Each, Pile},
};
use crate::{cards::Cards, seating::Seat};

/// What one seat can see: the [`Board`], and its own cards. Legal moves and habits come from this alone.
#[derive(Clone, Copy)]
pub struct View<'a> {
    board: &'a Board,
    seat: Seat,
}

impl<'a> View<'a> {
    /// For one call of an author's code.
    #[inline]
    pub(super) fn new(board: &'a Board, seat: Seat) -> Self {
        board.uses.reset();
        Self { board, seat }
    }

    /// The seat whose view this is.
    #[inline]
    pub fn me(&self) -> Seat {
        self.seat
    }

    /// The cards in this seat's own pile, or its side's. The pile must be one that it may see.
    #[inline]
    pub fn mine(&self, piles: Each<Pile>) -> Cards {
        self.board.piles[usize::from(self.board.readable(piles.of(self.seat), Some(self.seat)))].cards
    }

    /// The cards of the pack that are in none of the piles that this seat may see.
    pub fn unseen(&self) -> Cards {
        self.board.uses.count();
        let piles = self.board.piles.iter().zip(&self.board.plan.piles);
        let seen = piles.filter(|(_, pile)| pile.is_seen_by(Some(self.seat)));
        seen.fold(self.board.plan.pack, |unseen, (contents, _)| unseen - contents.cards)
    }
}

impl Deref for View<'_> {
    type Target = Board;

    #[inline]
    fn deref(&self) -> &Board {
        self.board
    }
}
