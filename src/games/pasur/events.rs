//! What can happen in a round of Pasur.

use serde::{Deserialize, Serialize};

use super::{Move, Score};
use crate::{
    cards::{Card, CardSet},
    games::Batch,
    seating::Seat,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    BatchDealt(Batch),
    /// In dealing order.
    PoolLaid(Vec<Card>),
    CardPlayed {
        seat: Seat,
        play: Move,
    },
    SurMade {
        seat: Seat,
    },
    /// Every side loses one.
    SursCancelled,
    /// What was left in the pool after the last card.
    PoolSwept {
        seat: Seat,
        cards: CardSet,
    },
    RoundScored(Vec<Score>),
}
