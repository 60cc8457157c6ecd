//! Dealing cards into hands.

use serde::{Deserialize, Serialize};

use super::Private;
use crate::{
    cards::{Card, CardSet},
    seating::{BySeat, Seating, Sides},
};

pub type Hands = BySeat<CardSet, { Sides::MAX_PLAYERS }>;

/// Cards that went round the table singly, from the top of the deck.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// Within its deal, from 1.
    pub number: u8,
    /// In dealing order.
    pub cards: Vec<Private>,
}

impl Batch {
    /// `deck` has its top card first.
    pub fn deal(number: u8, each: usize, deck: &[Card], seating: Seating) -> Self {
        let flights = seating.dealing_order().zip(deck).take(each * seating.open().len());
        Self { number, cards: flights.map(|(seat, &card)| Private { seat, card }).collect() }
    }

    pub fn hand_out(&self, deck: &mut Vec<Card>, hands: &mut Hands) {
        deck.drain(..self.cards.len().min(deck.len()));
        self.cards.iter().for_each(|dealt| hands[dealt.seat] |= dealt.card.into());
    }
}
