//! Reading the cards: somebody who lays a card down probably holds none that would have captured, unless it is a jack.

use crate::{
    cards::CardSet,
    games::{
        Hands,
        pasur::{
            Move, View,
            board::Board,
            capture::{self, ELEVEN, QUEENS_AND_KINGS},
            deal::FOUR,
        },
    },
};

/// The cards that each seat probably lacks, from the play of this batch. It can be wrong.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub lacks: Hands,
}

impl Reading {
    /// `each` is shown every move of the batch so far, with the board and the reading that it was made at.
    pub fn of(view: &View, mut each: impl FnMut(&Board, &Self, Move)) -> Self {
        let (mut board, mut reading) = (view.batch.start, Self::default());
        for &play in &view.batch.moves {
            each(&board, &reading, play);
            reading.note(&board, play);
            board = board.after(play);
        }
        reading
    }

    pub fn note(&mut self, board: &Board, play: Move) {
        if board.to_play % (FOUR * board.sides.players()) == 1 {
            *self = Self::default();
        } else if play.captured.is_empty() {
            self.lacks[board.turn] |= takers(board.pool);
        }
    }
}

/// The cards, other than jacks, that can capture from `pool`.
pub fn takers(pool: CardSet) -> CardSet {
    // Bit `n` is set if some of the cards are `n` short of eleven.
    let short = pool.into_iter().filter_map(capture::pips).fold(1 << ELEVEN, |short, pips| short | short >> pips);
    (pool & QUEENS_AND_KINGS)
        .into_iter()
        .map(capture::of_rank)
        .fold(capture::with_pips_among(short), |all, cards| all | cards)
}
