//! What can happen at any table.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Millis, Player};
use crate::{
    cards::Card,
    games::{FaceDown, GameEvent},
    seating::{Seat, SeatSet},
};

/// One version of a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Since the version before; for the first, since 1970.
    pub elapsed: Millis,
    /// What is left on the turn clock afterwards, if one runs.
    pub clock: Option<Millis>,
    pub actor: Actor,
    pub events: Vec<Event>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Actor {
    Gateway,
    Player,
    Bot,
    Clock,
    AutoAdvance,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    DealerDrawn {
        turned: Vec<(Seat, Card)>,
    },
    RoundStarted {
        dealer: Seat,
    },
    PackGathered(FaceDown),
    Game(GameEvent),
    RoundAbandoned,
    /// With the seat that then holds the chip.
    SeatClosed {
        seat: Seat,
        dealer: Seat,
    },
    PlayerReplaced {
        seat: Seat,
        predecessor: Arc<str>,
        successor: Player,
    },
    GameEnded(Ending),
}

impl Event {
    pub fn changes_seats(&self) -> bool {
        matches!(self, Self::SeatClosed { .. } | Self::PlayerReplaced { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub reason: EndReason,
    pub winners: SeatSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum EndReason {
    PlayedOut,
    Deserted,
    VersionLimit,
}
