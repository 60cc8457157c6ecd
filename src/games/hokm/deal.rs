//! The staged deal: five cards each, a pause for the Hakem, then four and four.
//!
//! During the pause the other 32 cards are here and in nobody's hand. The later batches fall due
//! only once trump is named, and then as consequences of that one change, so there is never half a deal.

use super::{Event, SEATS};
use crate::{
    cards::{Card, Suit},
    games::Private,
    seating::{Seat, Seating},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Deal {
    /// Top card first.
    pub deck: Vec<Card>,
    /// Who named it, and what.
    pub trump: Option<(Seat, Suit)>,
}

impl Deal {
    pub fn new(pack: &[Card]) -> Self {
        Self { deck: pack.to_vec(), trump: None }
    }

    /// The batch that is due, or `None` while the Hakem chooses.
    pub fn next_batch(&self, seating: Seating) -> Option<Event> {
        let (batch, each) = match (self.deck.len(), self.trump) {
            (52, None) => (1, 5),
            (32, Some(_)) => (2, 4),
            (16, Some(_)) => (3, 4),
            _ => return None,
        };
        let flights = seating.dealing_order().zip(&self.deck).take(each * SEATS);
        Some(Event::BatchDealt { batch, cards: flights.map(|(seat, &card)| Private { seat, card }).collect() })
    }

    /// Takes a batch off the deck. Returns trump if that completes the deal.
    pub fn remove(&mut self, batch: &[Private]) -> Option<(Seat, Suit)> {
        self.deck.drain(..batch.len().min(self.deck.len()));
        self.trump.filter(|_| self.deck.is_empty())
    }
}
