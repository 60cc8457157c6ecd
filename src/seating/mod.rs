//! Seats, the dealer chip, and who acts first.

mod dealer;
mod seat;

pub use dealer::Seating;
pub use seat::{BySeat, MAX_SEATS, Seat, SeatSet};
