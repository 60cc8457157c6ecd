//! Giving a table back the time that an outage took. It makes no version; the next one records the new deadline.

use super::{Downtime, Millis, Outage, Table, Time};

/// A version that seems to be further than this in the future was made before the clock was put back.
pub(super) const CLOCK_TOLERANCE: Millis = 2_000;

/// What has been allowed for since the latest version.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Allowance {
    /// Outages have been allowed for up to here.
    until: Time,
    /// The last change, moved on by the downtime since.
    idle_since: Time,
    pub deadline: Option<Time>,
}

impl Allowance {
    pub fn none(updated: Time, deadline: Option<Time>) -> Self {
        Self { until: updated, idle_since: updated, deadline }
    }
}

impl Table {
    /// Every replica that knows the same outages arrives at the same deadline.
    pub fn allow_for(&mut self, downtime: &Downtime, now: impl FnOnce() -> Time) {
        if let Some(Outage { to, .. }) = downtime.setback()
            && self.allowance.until.since(now()) > CLOCK_TOLERANCE
        {
            let timeout = self.setup.clocks.turn_timeout.unwrap_or(0);
            self.allowance = Allowance::none(to, self.deadline.map(|_| to + timeout));
        }
        downtime.since(self.allowance.until).iter().for_each(|&outage| self.allow_for_outage(outage));
    }

    /// A turn gets back what it lost, and one that ran out gets a fresh clock, unless the clock had begun to play it.
    pub fn allow_for_outage(&mut self, Outage { from, to }: Outage) {
        let Allowance { until, idle_since, deadline } = self.allowance;
        if to < until {
            return;
        }
        let (lost, fresh) = (to.since(from.max(until)), to + self.setup.clocks.turn_timeout.unwrap_or(0));
        let deadline = deadline.map(|deadline| match deadline {
            _ if self.deadline.is_some_and(|recorded| recorded <= self.updated) => deadline,
            _ if deadline <= to => fresh,
            _ => fresh.min(deadline + lost),
        });
        self.allowance = Allowance { until: to, idle_since: idle_since + lost, deadline };
    }

    /// What the game's age is counted from.
    pub fn idle_since(&self) -> Time {
        self.allowance.idle_since
    }

    /// `time`, of this version or an earlier one, unless the clock has since been put back past it.
    pub(super) fn not_in_future(&self, time: Time) -> Time {
        time.min(self.updated).min(self.allowance.until)
    }
}
