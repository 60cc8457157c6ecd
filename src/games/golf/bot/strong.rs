//! Search by sampling: guess the hidden cards in many ways that fit what this seat has been shown,
//! try each move in each, and play the round out.

use rand::Rng;

use super::{
    Asked,
    normal::Normal,
    playout::{Playout, Sampler},
    sight::Sight,
};
use crate::{
    games::golf::{Move, Options, Slot, View},
    seating::Seat,
};

/// Moves played out for one choice. A count and not a time, so that a seeded game repeats.
const BUDGET: usize = 60_000;
/// The worse half of the moves is dropped after each stage, so most playouts go to the close calls.
const STAGES: usize = 3;
/// No playout is longer, even from a damaged table.
const LONGEST: usize = 1_000;

pub fn choose(view: &View, sight: Sight, asked: Asked, rng: &mut impl Rng) -> Option<Move> {
    let normal = Normal::new(&view.options);
    let mut moves: Vec<(Move, i32)> = distinct(view, &sight).map(|play| (play, 0)).collect();
    let mut sampler = Sampler::new(view, sight, asked);
    let mut playout = sampler.deal(rng);
    for _ in 0..STAGES {
        let mut spent = 0;
        while spent < BUDGET / STAGES && moves.len() > 1 {
            let guess = sampler.deal(rng);
            for (play, lead) in &mut moves {
                playout.reset_to(&guess);
                playout.play(&view.options, *play, rng);
                spent += 8 + finish(&mut playout, &view.options, &normal, rng);
                *lead += lead_of(sight.seat, &playout, &view.options);
            }
        }
        moves.sort_by_key(|&(_, lead)| -lead);
        moves.truncate(moves.len().div_ceil(2).max(2));
    }
    moves.first().map(|&(play, _)| play)
}

/// The legal moves, less those that only repeat an earlier one in a column that looks the same.
fn distinct(view: &View, sight: &Sight) -> impl Iterator<Item = Move> {
    let grid = *sight.own();
    let looks = move |slot: Slot| (grid[slot.index()], grid[slot.mate().index()]);
    view.legal_moves().into_iter().filter(move |&play| match play {
        Move::Flip(slot) | Move::Swap(slot) | Move::TakeDiscard(slot) => {
            Slot::all().find(|&other| looks(other) == looks(slot)) == Some(slot)
        }
        _ => true,
    })
}

/// Returns how many moves it took.
fn finish(playout: &mut Playout, options: &Options, normal: &Normal, rng: &mut impl Rng) -> usize {
    let mut moves = 0;
    while let Some(asked) = playout.asked.filter(|_| moves < LONGEST) {
        playout.play(options, normal.choose(&playout.sight, asked), rng);
        moves += 1;
    }
    moves
}

/// The sum of how far `seat` is below each rival; for a lone player, below zero.
fn lead_of(seat: Seat, playout: &Playout, options: &Options) -> i32 {
    let scores = playout.scores(options);
    let rivals = (scores.len() as i32 - 1).max(1);
    scores.iter().map(|score| if score.seat == seat { -rivals * score.total() } else { score.total() }).sum()
}
