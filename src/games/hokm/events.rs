//! What can happen in a hand of Hokm.

use serde::{Deserialize, Serialize};

use super::Team;
use crate::{
    cards::{Card, Suit},
    games::Private,
    seating::Seat,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Batch 1, 2 or 3, in dealing order.
    BatchDealt {
        batch: u8,
        cards: Vec<Private>,
    },
    TrumpSelected {
        hakem: Seat,
        trump: Suit,
    },
    CardPlayed {
        seat: Seat,
        card: Card,
    },
    TrickWon {
        seat: Seat,
        card: Card,
    },
    RoundScored {
        winners: Team,
        points: u8,
    },
}
