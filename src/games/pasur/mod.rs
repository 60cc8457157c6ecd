//! Pasur: capture from a pool by making eleven, for clubs, scoring cards and surs.

pub mod board;
pub mod bot;
pub mod capture;
mod deal;
mod events;
#[cfg(any(test, fuzzing))]
mod lawful;
pub mod scoring;
mod state;
#[cfg(test)]
mod tests;
mod view;

use std::ops::RangeInclusive;

pub use capture::Move;
pub use events::Event;
pub use scoring::Score;
pub use state::Pasur;
pub use view::View;

/// `pasur.proto` says what each means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub target_points: u8,
    pub sur_limit: u16,
    pub surs_stand: bool,
}

impl Options {
    pub const TARGET_POINTS: RangeInclusive<u8> = 1..=250;
    pub const SUR_LIMIT: RangeInclusive<u16> = 0..=999;
}

impl Default for Options {
    fn default() -> Self {
        Self { target_points: 62, sur_limit: 50, surs_stand: false }
    }
}
