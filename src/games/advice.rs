//! A hint's choices: the strong bot's move, and what it and the others do to the chance of winning.

use rand::Rng;

use super::{Move, View};
use crate::cards::shuffle;

/// Of a longer list of moves, only so many are weighed, at random.
const MOST_WEIGHED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub play: Move,
    pub win_chance: f32,
}

impl View {
    /// `best`, and then the other moves by their chances. `made` is among them if it is legal, and changes nothing about the rest.
    ///
    /// The bot has found no move clearly better than `best`, so one that comes out ahead here is taken to be level with it.
    pub fn choices(&self, best: Move, made: Option<Move>, rng: &mut impl Rng) -> Option<Vec<Choice>> {
        let mut others = self.legal_moves();
        others.retain(|&play| play != best);
        shuffle(&mut others, rng);
        let unweighed = others.split_off(others.len().min(MOST_WEIGHED - 1));
        let mut moves = [&[best], &others[..]].concat();
        let mut chances = self.win_chances(&moves, rng)?;
        let at_best = *chances.first()?;
        if let Some(made) = made.filter(|made| unweighed.contains(made)) {
            let &[again, as_made] = &self.win_chances(&[best, made], rng)?[..] else { return None };
            moves.push(made);
            chances.push(at_best + as_made - again);
        }
        let choice = |(play, chance): (Move, f32)| Choice { play, win_chance: chance.min(at_best).clamp(0.0, 1.0) };
        let mut choices = Vec::from_iter(moves.into_iter().zip(chances).map(choice));
        choices.sort_by(|one, other| other.win_chance.total_cmp(&one.win_chance));
        Some(choices)
    }
}
