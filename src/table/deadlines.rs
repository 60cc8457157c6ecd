//! When a turn runs out, and giving a table back the time that an outage took.

use std::sync::Arc;

use super::{Downtime, Millis, Outage, Table, Time, clock::Clock};
use crate::seating::Seat;

impl Table {
    /// What `seat` had in its bank as the turn began.
    pub fn bank(&self, seat: Seat) -> Millis {
        self.register.of(seat).bank.into()
    }

    /// Of those who may move, the one whose time runs out first.
    pub(super) fn first_to_run_out(&self) -> Option<Seat> {
        self.clock.turn_left.filter(|_| !self.is_paused())?;
        self.to_move().iter().min_by_key(|&seat| self.bank(seat))
    }

    pub fn deadline(&self) -> Option<Time> {
        self.clock.deadline(self.bank(self.first_to_run_out()?))
    }

    /// The deadline before any outage was allowed for.
    pub fn recorded_deadline(&self) -> Option<Time> {
        Clock { stoppage: Default::default(), ..self.clock }.deadline(self.bank(self.first_to_run_out()?))
    }

    /// What the game's age is counted from.
    pub fn idle_since(&self) -> Time {
        self.clock.running_since()
    }

    /// Stops the clock for the store's outages, and for this game's own failed writes. An imported game's starts afresh as it arrives.
    pub fn allow_for(&mut self, downtime: &Downtime, now: impl FnOnce() -> Time) {
        self.clock.restarted = self.clock.restarted.or(self.just_imported().map(|imported| imported.time));
        if let Some(setback) = downtime.setback() {
            self.clock.put_back(setback, now());
        }
        let with_own = self.failed_writes.as_ref().map(|own| downtime.with(own));
        let outages = with_own.as_ref().unwrap_or(downtime).since(self.clock.counts_from());
        if !outages.is_empty() || self.clock.restarted.is_some() {
            let bank = self.first_to_run_out().map(|seat| self.bank(seat));
            let timeout = self.setup.clocks.turn_timeout;
            let used = timeout.zip(self.clock.turn_left).map(|(timeout, left)| timeout.saturating_sub(left).max(0));
            let given_back = self.just_imported().and(used).unwrap_or(0);
            self.clock.stop_for(outages, timeout.zip(bank), given_back);
        }
    }

    /// A write that failed is an outage for this game, for all of the `attempt`. It counts from the next [`Self::allow_for`].
    pub fn note_failed_write(&mut self, attempt: Outage) {
        if attempt.length() >= 0 {
            Arc::make_mut(self.failed_writes.get_or_insert_default()).add(attempt);
        }
    }

    /// Whether its chores may be due later than other replicas can know.
    pub fn has_failed_writes(&self) -> bool {
        self.failed_writes.is_some()
    }
}
