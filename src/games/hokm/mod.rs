//! Hokm, for two, three or four: trump named on five cards, and a race for tricks.

mod board;
pub mod bot;
mod deal;
mod draw;
mod events;
#[cfg(any(test, fuzzing))]
mod lawful;
mod scoring;
mod state;
#[cfg(test)]
mod tests;
mod trick;
mod trump;
mod view;

use std::ops::RangeInclusive;

pub use board::Board;
pub use events::Event;
pub use state::Hokm;
pub use trick::Trick;
pub use trump::{NoTrump, Trump};
pub use view::View;

use crate::cards::Card;

/// `hokm.proto` says what each means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub target_points: u8,
    pub no_kot: bool,
    pub rotate_every_round: bool,
    pub no_trump_calls: bool,
    pub baam: bool,
}

impl Options {
    pub const TARGET_POINTS: RangeInclusive<u8> = 1..=99;
}

impl Default for Options {
    fn default() -> Self {
        Self { target_points: 7, no_kot: false, rotate_every_round: false, no_trump_calls: false, baam: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    SelectTrump(Trump),
    /// This and the next two are for two players.
    Discard(Card),
    Keep,
    Decline,
    PlayCard(Card),
}
