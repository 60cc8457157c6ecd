//! Six-card Golf: swap and flip your way to the lowest grid.

mod bot;
mod events;
pub mod face;
mod grid;
#[cfg(any(test, fuzzing))]
mod lawful;
mod moves;
mod options;
mod round;
pub mod scoring;
mod state;
#[cfg(test)]
mod tests;
mod view;

pub use events::{AfterDiscard, Event};
pub use grid::{SLOTS, Slot};
pub use moves::Move;
pub use options::{FlipMode, Jokers, Options};
pub use scoring::{HouseRule, Score};
pub use state::Golf;
pub use view::View;
