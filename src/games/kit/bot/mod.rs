//! The bots of every kit game. They are given a [`Sight`], so they cannot peek.

mod guess;
mod inference;
mod knowledge;
mod outlook;
pub mod playout;

use rand::Rng;

use self::{outlook::Outlook, playout::Position};
use super::{moves::Said, plan::Plan, sight::Sight, view::View};
use crate::{
    cards::shuffle,
    games::{Skill, search},
};

/// How many moves are played out for one choice. A count and not a time, so that a seeded game repeats.
const STRONG_EFFORT: usize = 20_000;
const NORMAL_EFFORT: usize = 1_500;
const CHANCES_EFFORT: usize = 32_000;
/// Nothing is known of how foolish a move looks, so each that departs from a habit is doubted alike.
const DOUBT: f32 = 0.3;
/// Of a longer list of moves, only so many are tried, at random.
const TRIED: usize = 24;

/// Whether this bot takes milliseconds, and needs a memory of the deal.
pub fn searches(plan: &Plan, skill: Skill) -> bool {
    skill == Skill::Strong || skill == Skill::Normal && plan.code.is_ok_and(|code| code.habit.is_none())
}

/// `None` if the viewer has no move. It runs an author's code, so it must be called within `contain`. A habit's choice is
/// passed on unchecked, so that an illegal one comes to light.
pub fn choose(sight: &Sight, skill: Skill, rng: &mut impl Rng) -> Option<Said> {
    let ((seat, moves), code) = (sight.turn()?, sight.plan().code.ok()?);
    let habit = code.habit.filter(|_| skill != Skill::Easy);
    let mut choice =
        habit.and_then(|habit| habit(&View::new(&sight.board, seat), &moves)).or_else(|| moves.pick(rng))?;
    if searches(sight.plan(), skill)
        && moves.iter().any(|play| play != choice)
        && let Some(mut position) = Position::new(sight, seat, code, rng)
    {
        let mut others = Vec::from_iter(moves.iter());
        shuffle(&mut others, rng);
        let effort = if skill == Skill::Strong { STRONG_EFFORT } else { NORMAL_EFFORT };
        let doubt = if habit.is_some() { DOUBT } else { 0.0 };
        choice =
            search::choose(&mut position, choice, others.into_iter().take(TRIED).map(|play| (play, doubt)), effort);
    }
    Some(choice.said(&sight.plan().layout))
}

/// Like [`choose`], it must be called within `contain`.
pub fn win_chances(sight: &Sight, said: &[Said], rng: &mut impl Rng) -> Option<Vec<f32>> {
    let ((seat, legal), code) = (sight.turn()?, sight.plan().code.ok()?);
    let moves: Vec<_> = said.iter().map(|said| legal.find(said, &sight.plan().layout)).collect::<Option<_>>()?;
    let mut outlook = Outlook::new(Position::new(sight, seat, code, rng)?, sight.contenders);
    Some(search::means(&mut outlook, &moves, CHANCES_EFFORT))
}

/// Reads the others' moves as a bot would, but lets a fault in the game's code out.
pub fn read_hands(sight: &Sight) {
    if let Some(seat) = sight.viewer {
        inference::recall(sight, seat, sight.plan().code.ok());
    }
}

/// So many of the guesses that a bot would make; `None` if reading the others' moves came to a contradiction.
#[cfg(test)]
pub fn guesses(sight: &Sight, count: usize, rng: &mut impl Rng) -> Option<Vec<super::Board>> {
    let (seat, code) = (sight.viewer?, sight.plan().code.ok()?);
    let mut guesser = guess::Guesser::with(inference::recall(sight, seat, Some(code))?, rng)?;
    let guess = |_| {
        let mut board = sight.board.clone();
        guesser.guess(&mut board, rng);
        board
    };
    Some((0..count).map(guess).collect())
}
