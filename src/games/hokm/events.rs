//! What can happen in a hand of Hokm.

use serde::{Deserialize, Serialize};

use super::Trump;
use crate::{
    cards::Card,
    games::{Batch, Private},
    seating::{Seat, Side},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    BatchDealt(Batch),
    TrumpSelected {
        hakem: Seat,
        trump: Trump,
    },
    Discarded(Private),
    CardOffered(Private),
    OfferAnswered {
        kept: bool,
        taken: Private,
        thrown: Private,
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
        winners: Side,
        points: u8,
        /// Whether that wins the game outright.
        baam: bool,
    },
}
