//! A far longer search as the judge of a bot's moves.

use std::ops::Range;

use indicatif::ProgressIterator;

use crate::{
    cards::Key,
    follies,
    forms::Form,
    games::{Move, Skill, bot_generator},
    opponents::Bot,
    play::{self, Turn},
    position,
};

/// How many times the effort of a hint the long search takes.
const LONG: u32 = 30;
/// One move in so many is sampled, and given a search of `SHORT`. The `SUSPECTS` that look worst get the long one.
const SAMPLED: u32 = 3;
const SHORT: u32 = 2;
const SUSPECTS: usize = 70;
const PRINTED: usize = 50;

/// A move beside the best of some others.
struct Verdict {
    best: Move,
    /// In points of the chance of winning the game. It is below zero if the move gains.
    cost: f32,
}

/// `None` if there are no `others`. Searches of different lengths share no guesses, so luck in one does not carry over.
fn judge(turn: &Turn, length: u32, others: impl Fn(Move) -> bool) -> Option<Verdict> {
    let view = turn.table.game().bots_view(turn.table.seating(), turn.seat, Skill::Strong);
    let mut moves = view.legal_moves();
    moves.retain(|&play| play != turn.play && others(play));
    moves.first()?;
    moves.push(turn.play);
    let (mut sums, rng) = (vec![0.0; moves.len()], &mut bot_generator(&Key::from_seed(0), length, turn.seat));
    for _ in 0..length {
        sums.iter_mut().zip(view.win_chances(&moves, rng)?).for_each(|(sum, chance)| *sum += chance);
    }
    let as_played = sums.pop()?;
    let (best, sum) = moves.into_iter().zip(sums).max_by(|one, other| one.1.total_cmp(&other.1))?;
    Some(Verdict { best, cost: 100.0 * (sum - as_played) / length as f32 })
}

/// Whether the long search finds a foolish move no worse than every move that is not.
pub fn bears_out(turn: &Turn) -> bool {
    let is_sound = |play| follies::of_move(&turn.table, turn.seat, play).is_none();
    judge(turn, LONG, is_sound).is_none_or(|verdict| verdict.cost <= 0.0)
}

/// Prints the costliest of a sample of `bot`'s moves, at a table of its like.
pub fn report(form: &Form, bot: Bot, seeds: Range<i64>) {
    let mut turns = Vec::new();
    for seed in seeds {
        play::play(form, seed, &vec![bot; form.players], |turn, _| {
            turns.extend((turn.table.version() + seed as u32).is_multiple_of(SAMPLED).then(|| turn.clone()));
        });
    }
    let suspects = costliest_first(turns.iter(), SHORT);
    println!("{} {bot:?}: the costliest of {} moves", form.name, suspects.len());
    let suspects = costliest_first(suspects.iter().take(SUSPECTS).map(|&(turn, _)| turn), LONG);
    for (turn, Verdict { best, cost }) in suspects.iter().take(PRINTED) {
        println!("{cost:5.1} for \"{}\", not \"{best}\". {}", turn.play, position::in_words(&turn.table, turn.seat));
    }
}

fn costliest_first<'a>(turns: impl ExactSizeIterator<Item = &'a Turn>, length: u32) -> Vec<(&'a Turn, Verdict)> {
    let mut judged = Vec::from_iter(turns.progress().filter_map(|turn| Some((turn, judge(turn, length, |_| true)?))));
    judged.sort_by(|one, other| other.1.cost.total_cmp(&one.1.cost));
    judged
}
