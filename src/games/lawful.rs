//! What the laws and the fuzzers, which every game must pass, need to know of each.

#![cfg_attr(fuzzing, allow(dead_code, reason = "the fuzzers use only part of this"))]

use rand::Rng;

use super::{GameEvent, Move, Options, View};
use crate::{cards::Card, seating::Seat};

pub trait Lawful {
    /// Any table that a caller could ask for, and its number of players.
    fn random_options(rng: &mut impl Rng) -> (Options, usize);

    /// Moves for the holder of `view` to try, legal or not: every one that can be written down, if they are few.
    fn moves_to_try(view: &View) -> Vec<Move>;

    /// `play`, with each card exchanged that it names and does not show.
    fn with_cards_exchanged(play: Move, _exchange: impl Fn(Card) -> Card) -> Move {
        play
    }

    /// For each of one deal's `shuffles`, the places in it of the cards that `viewer` has never been
    /// shown. It must follow the cards by itself, and not ask a view, since views are what it checks.
    fn never_shown(
        options: &Options,
        shuffles: &[&[Card]],
        events: &[&GameEvent],
        viewer: Option<Seat>,
    ) -> Vec<Vec<usize>>;
}
