//! Cards that not everybody may see. Events carry them in these types. Outside the rules, the only way
//! to their contents is `expose`, and a test lists every file that calls it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Hands;
use crate::{
    cards::{Card, same_cards},
    seating::{Seat, Seating},
};

/// A card for one seat's eyes.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Private {
    pub seat: Seat,
    pub(super) card: Card,
}

impl Private {
    pub fn new(seat: Seat, card: Card) -> Self {
        Self { seat, card }
    }

    pub fn expose(self) -> Card {
        self.card
    }

    pub fn seen_by(self, viewer: Option<Seat>) -> Option<Card> {
        (viewer == Some(self.seat)).then_some(self.card)
    }
}

impl fmt::Debug for Private {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Private").field("seat", &self.seat).finish_non_exhaustive()
    }
}

/// A stack of cards for nobody's eyes, top card first.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FaceDown(pub(super) Box<[Card]>);

impl FaceDown {
    pub fn new(cards: Vec<Card>) -> Self {
        Self(cards.into())
    }

    pub fn expose(&self) -> &[Card] {
        &self.0
    }

    /// Whether it has just these cards, in whatever order.
    pub fn is_order_of(&self, cards: &[Card]) -> bool {
        same_cards(&self.0, cards)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl FromIterator<Card> for FaceDown {
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Self {
        Self(cards.into_iter().collect())
    }
}

impl fmt::Debug for FaceDown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FaceDown({} cards)", self.count())
    }
}

/// Where the cards lie that are still in play and that not everybody may see.
#[derive(Debug)]
pub struct HiddenCards {
    /// What each open seat holds unseen by the others.
    pub seats: Vec<(Seat, FaceDown)>,
    pub stock: FaceDown,
}

impl HiddenCards {
    /// In a game of hands and a deck, top card first.
    pub fn of(hands: &Hands, deck: &[Card], seating: Seating) -> Self {
        let seats = seating.open().iter().map(|seat| (seat, hands[seat].into_iter().collect())).collect();
        Self { seats, stock: FaceDown(deck.into()) }
    }
}
