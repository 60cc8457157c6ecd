//! What a hand is worth.

use super::{Board, Options, Team};
use crate::seating::Seat;

/// A hand scores 1. Seven tricks to none is a kot: 2 for the Hakem's team, and 3 against it.
pub fn points(options: Options, board: &Board, winners: Team, hakem: Seat) -> u8 {
    let kot = !options.no_kot && board.tricks(winners.other()) == 0;
    match (kot, winners == Team::of(hakem)) {
        (false, _) => 1,
        (true, true) => 2,
        (true, false) => 3,
    }
}
