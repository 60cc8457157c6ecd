//! What can happen at any table.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cut, Millis, Player, Proof, Stoppage};
use crate::{
    cards::{Card, Key},
    games::{FaceDown, GameEvent},
    seating::{Seat, SeatSet},
};

/// One version of a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Since the version before; for the first, since 1970.
    pub elapsed: Millis,
    /// What outages did meanwhile.
    pub stoppage: Option<Stoppage>,
    /// What is left of `turn_timeout` afterwards, if a turn is being timed.
    pub clock: Option<Millis>,
    pub actor: Actor,
    pub events: Vec<Event>,
}

impl Entry {
    /// Its events in three parts: the end of a pause, which a move may begin with; the move, if it is one; and the rest.
    pub(super) fn parts(&self) -> [&[Event]; 3] {
        let (resuming, events) = self.events.split_at(usize::from(self.events.first() == Some(&Event::Resumed)));
        let (play, rest) = events.split_at(events.iter().take_while(|event| matches!(event, Event::Game(_))).count());
        [resuming, play, rest]
    }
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
    /// The open seats close ranks, and the player takes a new one after them.
    PlayerAdded {
        player: Player,
        score: i32,
    },
    /// For the whole of this player's side.
    Resigned {
        seat: Seat,
        player: Arc<str>,
    },
    Paused(Pause),
    Resumed,
    /// The key of the coming deal. Only its commitment may be shown.
    DealCommitted(Key),
    DeckCut {
        seat: Seat,
        cut: Cut,
    },
    /// The deal is given up for another in the same round. A verifiable one must wait for its own cuts.
    DealThrownIn,
    DealRevealed(Box<Proof>),
}

/// Why a game is paused.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pause {
    Ordered,
    /// It ends when a person moves or comes back.
    TableEmpty,
}

impl Event {
    pub fn changes_seats(&self) -> bool {
        matches!(self, Self::SeatClosed { .. } | Self::PlayerReplaced { .. } | Self::PlayerAdded { .. })
    }

    /// Whether it is part of the play, and so starts the pause before a bot's move or a deal afresh.
    pub fn is_play(&self) -> bool {
        !self.changes_seats()
            && !matches!(self, Self::Resigned { .. } | Self::Paused(_) | Self::Resumed | Self::DeckCut { .. })
    }

    pub fn starts_turn(&self) -> bool {
        matches!(self, Self::Game(event) if event.starts_turn())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub reason: EndReason,
    /// Of those who are seated.
    pub winners: SeatSet,
    /// `None` if nobody had gone; or if release 1 or 2 ended the game, which ranked those who had in another way.
    pub departures: Option<Departures>,
}

/// Who had gone by the end of the game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Departures {
    /// They count as having left at their last own move.
    pub absent: SeatSet,
    /// They gave up their seats once they had won.
    pub winners: Vec<Arc<str>>,
}

impl Ending {
    pub fn departed_winners(&self) -> &[Arc<str>] {
        self.departures.as_ref().map_or(&[], |departures| &departures.winners)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum EndReason {
    PlayedOut,
    Deserted,
    VersionLimit,
    Resigned,
    Declared,
    /// Only a result says this or the next, since the game itself has gone.
    Deleted,
    Expired,
}
