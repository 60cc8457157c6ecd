//! Hokm's bots. They are given a [`View`], so they cannot peek.

mod normal;

use rand::Rng;

use super::{Move, View};
use crate::{cards::below, games::Skill};

pub fn choose(view: &View, skill: Skill, rng: &mut impl Rng) -> Option<Move> {
    view.to_move?;
    match (skill, &view.board) {
        (Skill::Easy, _) => {
            let moves = view.legal_moves();
            moves.get(below(moves.len(), rng)).copied()
        }
        (_, None) => Some(Move::SelectTrump(normal::name_trump(view.hand))),
        (_, Some(board)) => normal::play(board, view.hand).map(Move::PlayCard),
    }
}
