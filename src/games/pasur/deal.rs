//! Four cards each and four to the pool; then four more each whenever the hands are empty.

use std::ops::Range;

use super::capture::{JACKS, QUEENS_AND_KINGS, of_rank};
use crate::{
    cards::{Card, CardSet},
    seating::Sides,
};

/// The cards in a batch for each player, and in the first pool.
pub const FOUR: usize = 4;

/// The places in the pack of the cards that start the pool.
pub fn pool_places(sides: Sides) -> Range<usize> {
    FOUR * sides.players()..FOUR * (sides.players() + 1)
}

pub fn misdeal(pack: &[Card], sides: Sides) -> Option<&'static str> {
    let pool: CardSet = pack.get(pool_places(sides))?.iter().copied().collect();
    if !(pool & JACKS).is_empty() {
        return Some("its pool has a jack");
    }
    let mut pictures = (pool & QUEENS_AND_KINGS).into_iter();
    pictures.any(|card| (pool & of_rank(card)).len() >= 3).then_some("its pool has three queens or three kings")
}
