//! A table's clock. It is a stopwatch: it runs while people can play, and stands still in a pause or an outage.
//!
//! Turns, banks, bots' pauses and absences are all measured on it, so none of them needs to know of either. Only here is
//! one of its readings turned into a time of day.

use serde::{Deserialize, Serialize};

use super::{Millis, Outage, Time};

/// A version that seems to be further than this in the future was made before the system's clock was put back.
pub(super) const TOLERANCE: Millis = 2_000;

/// What outages have done since a version. They make none of their own, so the next one records it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stoppage {
    /// How long the clock stood still.
    pub length: Millis,
    /// What was added to a turn that would have run out meanwhile, so that its player has time to come back.
    pub added: Millis,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Clock {
    /// When the latest version was made, and what the stopwatch read then.
    pub updated: Time,
    pub reading: Millis,
    /// What was then left of `turn_timeout`, if a turn is being timed. It is below zero once banks are being spent.
    pub turn_left: Option<Millis>,
    /// When it was started afresh since: the time that the system's clock was put back to, or that the game was imported at.
    pub restarted: Option<Time>,
    pub stoppage: Stoppage,
}

impl Clock {
    /// The time of the latest version, moved on by the outages since.
    pub fn running_since(&self) -> Time {
        self.updated + self.stoppage.length
    }

    /// When the stopwatch will show `reading`, if it is running.
    pub fn time_at(&self, reading: Millis) -> Time {
        self.running_since() + reading.saturating_sub(self.reading)
    }

    /// For a player who has this much in the `bank`.
    pub fn deadline(&self, bank: Millis) -> Option<Time> {
        self.turn_left.map(|left| self.running_since() + left + self.stoppage.added + bank)
    }

    /// Takes note that the system's clock was put back, if that was after the latest version.
    pub fn put_back(&mut self, setback: Outage, now: Time) {
        if self.counts_from().since(now) > TOLERANCE {
            self.restarted = Some(setback.to);
        }
    }

    /// The time from which outages have yet to be allowed for.
    pub fn counts_from(&self) -> Time {
        self.restarted.unwrap_or(self.updated)
    }

    /// Works the stoppage out afresh, so every replica that knows the same `outages` arrives at the same one. `turn` is
    /// the `turn_timeout` and the smallest bank, while somebody's turn is running. `added` is given to the turn first.
    pub fn stop_for(&mut self, outages: &[Outage], turn: Option<(Millis, Millis)>, added: Millis) {
        let from = self.counts_from();
        // A turn that the clock has begun to play is finished by it.
        let turn = turn.filter(|&(_, bank)| self.turn_left.is_some_and(|left| left.saturating_add(bank) > 0));
        let start_turn_afresh = |clock: &mut Self, at: Time| {
            if let Some(((timeout, _), deadline)) = turn.and_then(|turn| Some((turn, clock.deadline(turn.1)?))) {
                clock.stoppage.added = clock.stoppage.added.saturating_add((at + timeout).since(deadline).max(0));
            }
        };
        self.stoppage = Stoppage { length: from.since(self.updated), added };
        if self.restarted.is_some() {
            start_turn_afresh(self, from);
        }
        for outage in outages {
            let would_run_out = turn.and_then(|(_, bank)| self.deadline(bank)).is_some_and(|at| at <= outage.to);
            self.stoppage.length = self.stoppage.length.saturating_add(outage.to.since(outage.from.max(from)));
            if would_run_out {
                start_turn_afresh(self, outage.to);
            }
        }
    }

    /// Moves on to the next version. Returns how much of the time `elapsed` the engine was serving for.
    pub fn advance(&mut self, elapsed: Millis, stoppage: Stoppage, paused: bool) -> Millis {
        let served = elapsed.saturating_sub(stoppage.length);
        let ran = if paused { 0 } else { served };
        *self = Self {
            updated: self.updated + elapsed,
            reading: self.reading.saturating_add(ran.max(0)),
            turn_left: self.turn_left.map(|left| left.saturating_add(stoppage.added).saturating_sub(ran)),
            ..Self::default()
        };
        served.max(0)
    }
}
