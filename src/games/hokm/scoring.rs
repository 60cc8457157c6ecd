//! What a hand is worth.

use super::{Board, Options};
use crate::seating::{Seat, Side};

/// A hand scores 1. Taking the first seven tricks is a kot: 2 for the Hakem's side, and 3 against it.
pub fn points(options: Options, board: &Board, winners: Side, hakem: Seat) -> u8 {
    let kot = !options.no_kot && board.kot.is_some();
    match (kot, winners == board.sides().of(hakem)) {
        (false, _) => 1,
        (true, true) => 2,
        (true, false) => 3,
    }
}
