//! A Hokm table as one viewer has been shown it.

use super::{Board, Move, Options, Trick, Trump};
use crate::{
    cards::{Card, CardSet},
    games::Phase,
    seating::{BySeat, BySide, Seat, SeatSet, Sides},
};

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub options: Options,
    pub sides: Sides,
    pub pack: CardSet,
    pub phase: Phase,
    pub hakem: Seat,
    pub trump: Option<Trump>,
    /// The viewer's seat, if the viewer has a move.
    pub to_move: Option<Seat>,
    /// This and the next two are the viewer's own.
    pub hand: CardSet,
    pub thrown: CardSet,
    pub offered: Option<Card>,
    pub hand_sizes: BySeat<usize, { Sides::MAX_PLAYERS }>,
    pub deck_count: usize,
    /// `None` until play begins.
    pub board: Option<Board>,
    /// This hand's settled tricks, in order.
    pub tricks: Vec<Trick>,
    pub points: BySide<u8>,
    /// The seats whose points count.
    pub contenders: SeatSet,
}

impl View {
    /// Whoever was given the last trick leads the next, so this is as it was recorded, and not judged again.
    pub fn last_trick_winner(&self) -> Option<Seat> {
        self.board.filter(|_| !self.tricks.is_empty()).map(|board| board.trick.leader())
    }

    pub fn legal_moves(&self) -> Vec<Move> {
        match (self.phase, &self.board) {
            _ if self.to_move.is_none() => Vec::new(),
            (_, Some(board)) => board.trick.playable(self.hand).into_iter().map(Move::PlayCard).collect(),
            (Phase::Discarding, None) => self.hand.into_iter().map(Move::Discard).collect(),
            (Phase::Drawing, None) => vec![Move::Keep, Move::Decline],
            (_, None) => Trump::calls(self.options.no_trump_calls).map(Move::SelectTrump).collect(),
        }
    }
}
