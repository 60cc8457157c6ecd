//! Hokm's bots. They are given a [`View`], so they cannot peek.

mod normal;
mod sampler;
mod strong;

use rand::Rng;

use super::{Move, View};
use crate::{cards::below, games::Skill};

pub fn choose(view: &View, skill: Skill, rng: &mut impl Rng) -> Option<Move> {
    let seat = view.to_move?;
    match (skill, &view.board) {
        (Skill::Easy, _) => {
            let moves = view.legal_moves();
            moves.get(below(moves.len(), rng)).copied()
        }
        (Skill::Normal, None) => Some(Move::SelectTrump(normal::name_trump(view.hand))),
        (Skill::Normal, Some(board)) => normal::play(board, view.hand).map(Move::PlayCard),
        (Skill::Strong, None) => Some(Move::SelectTrump(strong::name_trump(view, seat, rng))),
        (Skill::Strong, Some(board)) => strong::play(view, seat, board, rng).map(Move::PlayCard),
    }
}
