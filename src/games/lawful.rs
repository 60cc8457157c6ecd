//! What the laws and the fuzzers, which every game must pass, need to know of each.

#![cfg_attr(fuzzing, allow(dead_code, reason = "the fuzzers use only part of this"))]

use rand::Rng;

use super::{GameEvent, Move, Options};
use crate::{cards::Card, seating::Seat};

pub trait Lawful {
    /// Any table that a caller could ask for, and its number of players.
    fn random_options(rng: &mut impl Rng) -> (Options, usize);

    /// Every move that can be written down, legal or not.
    fn every_move() -> Vec<Move>;

    /// For each of one deal's `shuffles`, the places in it of the cards that `viewer` has never been
    /// shown. It must follow the cards by itself, and not ask a view, since views are what it checks.
    fn never_shown(shuffles: &[&[Card]], events: &[&GameEvent], viewer: Option<Seat>) -> Vec<Vec<usize>>;
}
