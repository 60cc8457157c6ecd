//! Seats, the dealer chip, and who acts first.

mod dealer;
mod seat;
mod sides;

pub use dealer::Seating;
pub use seat::{BySeat, MAX_SEATS, Seat, SeatSet};
pub use sides::{BySide, Side, Sides};
