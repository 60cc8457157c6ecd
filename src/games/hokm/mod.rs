//! Hokm: two teams of two, trump named on five cards, first to seven tricks.

mod board;
mod bot;
mod deal;
mod events;
#[cfg(any(test, fuzzing))]
mod lawful;
mod scoring;
mod state;
#[cfg(test)]
mod tests;
mod trick;
mod view;

use std::ops::RangeInclusive;

pub use board::{Board, Team};
pub use events::Event;
pub use state::Hokm;
pub use trick::Trick;
pub use view::View;

use crate::{
    cards::{Card, CardSet, Suit},
    seating::BySeat,
};

pub const SEATS: usize = 4;

pub type Hands = BySeat<CardSet, SEATS>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub target_points: u8,
    pub no_kot: bool,
    pub rotate_every_round: bool,
}

impl Options {
    pub const TARGET_POINTS: RangeInclusive<u8> = 1..=99;
}

impl Default for Options {
    fn default() -> Self {
        Self { target_points: 7, no_kot: false, rotate_every_round: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    SelectTrump(Suit),
    PlayCard(Card),
}
