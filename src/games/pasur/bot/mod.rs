//! Pasur's bots. They are given a [`View`], so they cannot peek.

mod endgame;
pub mod features;
pub mod habit;
pub mod reading;
pub mod stakes;
mod strong;
#[cfg(test)]
mod tests;

use rand::Rng;

use self::reading::Reading;
use super::{Move, View};
use crate::{
    cards::below,
    games::{Skill, search::Measure},
};

pub fn choose(view: &View, skill: Skill, rng: &mut impl Rng) -> Option<Move> {
    if skill == Skill::Easy || !view.to_move {
        let moves = view.legal_moves();
        return moves.get(below(moves.len(), rng)).copied();
    }
    let (network, reading, mut rated) = (habit::network(view.board.sides), Reading::of(view, |_, _, _| ()), Vec::new());
    habit::rate(network, &view.board, &reading, view.hand, |play, rating| rated.push((play, rating)));
    rated.sort_by_key(|&(_, rating)| -rating);
    let habit = rated.first()?.0;
    endgame::solve(view, &rated)
        .or_else(|| if skill == Skill::Strong { strong::play(view, &rated, rng) } else { Some(habit) })
}

pub fn win_chances(view: &View, moves: &[Move], rng: &mut impl Rng) -> Option<Vec<f32>> {
    Some(endgame::appraise(view, moves, Measure::WinChance).unwrap_or_else(|| strong::win_chances(view, moves, rng)))
}
