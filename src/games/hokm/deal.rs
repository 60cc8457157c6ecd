//! The staged deal: five cards each, a pause for the Hakem, and then the rest in batches of four.
//!
//! During the pause the other cards are here and in nobody's hand: 32, or 36 with three players. The later
//! batches fall due only once trump is named, and then as consequences of that one change, so there is never
//! half a deal. Two players get no later batch, and [draw](super::draw) from their 42 instead.

use super::Trump;
use crate::{
    cards::{Card, CardSet, Rank, Suit},
    games::Batch,
    seating::{Seat, Seating, Sides},
};

/// Three play without the two of hearts, so that the cards go round evenly.
pub fn pack(sides: Sides) -> CardSet {
    if sides.players() == 3 { CardSet::DECK - Card::new(Rank::TWO, Suit::Hearts).into() } else { CardSet::DECK }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Deal {
    /// Top card first.
    pub deck: Vec<Card>,
    /// How many have been dealt.
    pub batches: u8,
    /// Who named it, and what.
    pub trump: Option<(Seat, Trump)>,
}

impl Deal {
    pub fn new(pack: &[Card]) -> Self {
        Self { deck: pack.to_vec(), batches: 0, trump: None }
    }

    /// The batch that is due, or `None` while the Hakem chooses.
    pub fn next_batch(&self, seating: Seating) -> Option<Batch> {
        let each = match (self.batches, self.trump) {
            (0, _) => 5,
            (_, None) => return None,
            (_, Some(_)) => 4,
        };
        Some(Batch::deal(self.batches.checked_add(1)?, each, &self.deck, seating))
    }
}
