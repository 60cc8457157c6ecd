//! Pasur's bots. They are given a [`View`], so they cannot peek.

mod endgame;
mod normal;
mod stakes;
mod strong;
#[cfg(test)]
mod tests;

use rand::Rng;

use super::{Move, View};
use crate::{
    cards::below,
    games::{Skill, search::Measure},
};

pub fn choose(view: &View, skill: Skill, rng: &mut impl Rng) -> Option<Move> {
    match skill {
        _ if !view.to_move => None,
        Skill::Easy => {
            let moves = view.legal_moves();
            moves.get(below(moves.len(), rng)).copied()
        }
        Skill::Normal => normal::play(&view.board, view.hand, &mut 0),
        Skill::Strong => endgame::solve(view).or_else(|| strong::play(view, rng)),
    }
}

pub fn win_chances(view: &View, moves: &[Move], rng: &mut impl Rng) -> Option<Vec<f32>> {
    Some(endgame::appraise(view, moves, Measure::WinChance).unwrap_or_else(|| strong::win_chances(view, moves, rng)))
}
