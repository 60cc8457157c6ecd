//! What can happen in a round of Golf.

use serde::{Deserialize, Serialize};

use super::{Score, Slot};
use crate::{
    cards::Card,
    games::{FaceDown, Private},
    seating::Seat,
};

/// What is left of a turn after the drawn card is discarded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AfterDiscard {
    Done,
    MustFlip,
    MayFlip,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The seats in dealing order, each with its six cards by position. They came off the top of the stock.
    GridsDealt(Vec<(Seat, FaceDown)>),
    PileStarted {
        card: Card,
    },
    TurnStarted {
        seat: Seat,
    },
    Flipped {
        seat: Seat,
        slot: Slot,
        card: Card,
    },
    Reshuffled {
        stock: FaceDown,
    },
    Drew(Private),
    Swapped {
        seat: Seat,
        slot: Slot,
        card: Card,
        discarded: Card,
    },
    TookDiscard {
        seat: Seat,
        slot: Slot,
        card: Card,
        discarded: Card,
    },
    Discarded {
        seat: Seat,
        card: Card,
        then: AfterDiscard,
    },
    SkippedFlip {
        seat: Seat,
    },
    Knocked {
        seat: Seat,
    },
    /// Turned up by a knock, or at the end of a last turn.
    Revealed {
        seat: Seat,
        slot: Slot,
        card: Card,
    },
    WentOut {
        seat: Seat,
    },
    RoundScored(Vec<Score>),
    /// From the next deal on.
    PackEnlarged {
        decks: u8,
    },
}
