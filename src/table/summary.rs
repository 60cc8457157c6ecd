//! A game's line in a list. A store keeps one for each game, so that it can be listed without being loaded.

use std::{borrow::Cow, sync::Arc};

use super::{Downtime, EndReason, Labels, Millis, Player, Table, Time, clock::Clock};
use crate::{games::Phase, seating::SeatSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub id: Arc<str>,
    pub game: Cow<'static, str>,
    pub version: u32,
    pub updated: Time,
    pub phase: Phase,
    pub roster: Roster,
    pub status: Status,
}

/// The part that changes only with the seats, and at the end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roster {
    pub players: Vec<Player>,
    pub labels: Labels,
    pub turn_timeout: Option<Millis>,
    /// The winners who are not among `players`.
    pub departed_winners: Vec<Arc<str>>,
}

/// The part that any move can change. Its seats are places in the roster.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    pub round: u32,
    pub waiting_for: SeatSet,
    /// How long after the latest version the turn clock runs out.
    pub clock: Option<Millis>,
    /// When the game was imported, if that is the last thing that happened to it.
    pub imported: Option<Time>,
    pub paused: bool,
    pub winners: SeatSet,
    pub end_reason: Option<EndReason>,
}

impl Summary {
    /// About how much memory the largest takes, and more than its encoding does.
    pub const MOST_BYTES: usize = 8_000;

    /// About how much memory it takes.
    pub fn footprint(&self) -> usize {
        let players = self.roster.players.iter().map(|player| player.id.len() + player.name.len());
        let labels = self.roster.labels.iter().map(|(key, value)| key.len() + value.len());
        size_of::<Self>() + self.id.len() + players.chain(labels).map(|text| text + 80).sum::<usize>()
    }

    pub fn is_over(&self) -> bool {
        self.phase == Phase::GameOver
    }

    pub fn deadline(&self) -> Option<Time> {
        self.status.clock.map(|left| self.updated + left)
    }

    /// Gives a stored summary the deadline that its table would show.
    pub fn allow_for(&mut self, downtime: &Downtime, now: Time) {
        let updated = self.status.imported.unwrap_or(self.updated);
        let mut clock = Clock { updated, turn_left: self.deadline().map(|at| at.since(updated)), ..Clock::default() };
        if let Some(setback) = downtime.setback() {
            clock.put_back(setback, now);
        }
        // What is left has the bank in it already.
        clock.stop_for(downtime.since(clock.counts_from()), self.roster.turn_timeout.map(|timeout| (timeout, 0)), 0);
        self.status.clock = clock.deadline(0).map(|deadline| deadline.since(self.updated));
    }
}

impl Table {
    pub fn summary(&self) -> Summary {
        Summary {
            id: self.id().clone(),
            game: self.game_name(),
            version: self.version,
            updated: self.updated(),
            phase: self.phase(),
            roster: self.roster(),
            status: self.status(),
        }
    }

    pub fn roster(&self) -> Roster {
        let (labels, turn_timeout) = (self.setup.labels.clone(), self.setup.clocks.turn_timeout);
        let departed_winners = self.ending().map_or(Vec::new(), |ending| ending.departed_winners().into());
        Roster { players: self.seated().cloned().collect(), labels, turn_timeout, departed_winners }
    }

    pub fn status(&self) -> Status {
        let places =
            |seats: SeatSet| seats.iter().filter_map(|seat| self.seating.open().after_closing_ranks(seat)).collect();
        Status {
            round: self.round,
            waiting_for: places(self.waiting_for()),
            clock: self.deadline().map(|deadline| deadline.since(self.updated())),
            imported: self.just_imported().map(|imported| imported.time),
            paused: self.is_paused(),
            winners: self.ending().map_or(SeatSet::EMPTY, |ending| places(ending.winners)),
            end_reason: self.ending().map(|ending| ending.reason),
        }
    }
}
