//! Giving a table back the time that an outage took. It makes no version; the next one records the new deadline.

use super::{Downtime, Millis, Outage, Table, Time};

/// A version that seems to be further than this in the future was made before the clock was put back.
pub(super) const CLOCK_TOLERANCE: Millis = 2_000;

/// What has been allowed for since the latest version.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Allowance {
    /// The store's outages have been allowed for up to here.
    until: Time,
    /// The last change, moved on by the downtime since.
    idle_since: Time,
    deadline: Option<Time>,
    reprieve: Option<Reprieve>,
    /// Whether the turn had run out before the latest version, so that the clock has begun to play it.
    spent: bool,
}

/// A second account, which also allows for this game's own failed writes. It is kept apart because such
/// a failure may be part of an outage that is not yet known, and that outage must then count in full.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Reprieve {
    until: Time,
    deadline: Time,
}

impl Allowance {
    pub fn none(updated: Time, deadline: Option<Time>) -> Self {
        Self {
            until: updated,
            idle_since: updated,
            deadline,
            reprieve: None,
            spent: deadline.is_some_and(|deadline| deadline <= updated),
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.deadline.max(self.reprieve.map(|reprieve| reprieve.deadline))
    }

    /// Every replica that knows the same outages arrives at the same deadline.
    pub fn take_in(&mut self, downtime: &Downtime, timeout: Option<Millis>, now: impl FnOnce() -> Time) {
        let timeout = timeout.unwrap_or(0);
        if let Some(Outage { to, .. }) = downtime.setback()
            && self.until.since(now()) > CLOCK_TOLERANCE
        {
            *self = Self { spent: self.spent, ..Self::none(to, self.deadline.map(|_| to + timeout)) };
        }
        for &outage in downtime.since(self.until) {
            let Self { until, idle_since, deadline, reprieve, spent } = *self;
            *self = Self {
                until: outage.to,
                idle_since: idle_since + outage.to.since(outage.from.max(until)),
                deadline: deadline.map(|deadline| self.extend(deadline, until, outage, timeout)),
                reprieve: reprieve.map(|reprieve| self.extend_reprieve(reprieve, outage, timeout)),
                spent,
            };
        }
    }

    fn extend_reprieve(&self, Reprieve { until, deadline }: Reprieve, outage: Outage, timeout: Millis) -> Reprieve {
        Reprieve { until: until.max(outage.to), deadline: self.extend(deadline, until, outage, timeout) }
    }

    /// A turn gets back what it lost after `until`. One that ran out gets a fresh clock, unless the clock had begun to play it.
    fn extend(&self, deadline: Time, until: Time, Outage { from, to }: Outage, timeout: Millis) -> Time {
        let fresh = to + timeout;
        if to < until || self.spent {
            deadline
        } else if deadline <= to {
            fresh
        } else {
            fresh.min(deadline + to.since(from.max(until)))
        }
    }
}

impl Table {
    pub fn allow_for(&mut self, downtime: &Downtime, now: impl FnOnce() -> Time) {
        self.allowance.take_in(downtime, self.setup.clocks.turn_timeout, now);
    }

    /// For a write that failed, having been tried for all of `attempt`.
    pub fn allow_for_failure(&mut self, attempt: Outage) {
        let (allowance, timeout) = (self.allowance, self.setup.clocks.turn_timeout.unwrap_or(0));
        let until = allowance.reprieve.map_or(allowance.until, |reprieve| reprieve.until);
        let extend = |deadline| allowance.extend_reprieve(Reprieve { until, deadline }, attempt, timeout);
        self.allowance.reprieve = allowance.deadline().map(extend);
    }

    /// Whether the deadline is later than other replicas can know.
    pub fn is_reprieved(&self) -> bool {
        self.allowance.deadline() > self.allowance.deadline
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
