//! The one source of the time.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::{Duration, SystemTime},
};

use tokio::time::Instant;

use crate::table::{Millis, Time};

/// The system's time as it was at start-up, carried forward by tokio's monotonic clock, which tests can
/// pause. It never jumps by itself: whoever calls [`Self::step`] must see that no player loses by it.
#[derive(Clone)]
pub struct Clock(Arc<Inner>);

struct Inner {
    started: Instant,
    /// The same moment, by a clock that is never paused.
    really_started: std::time::Instant,
    since_epoch: Duration,
    stepped: AtomicI64,
}

fn system_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl Clock {
    pub fn start() -> Self {
        let (started, really_started) = (Instant::now(), std::time::Instant::now());
        Self(Arc::new(Inner { started, really_started, since_epoch: system_time(), stepped: 0.into() }))
    }

    pub fn now(&self) -> Time {
        self.after(self.0.started.elapsed())
    }

    fn after(&self, elapsed: Duration) -> Time {
        Time((self.0.since_epoch + elapsed).as_millis() as Millis) + self.0.stepped.load(Relaxed)
    }

    /// How far another clock is ahead of this one, at least. It read `other` at some moment between this one's `before` and `after`.
    pub fn difference(before: Time, other: Time, after: Time) -> Millis {
        other.since(other.clamp(before, after.max(before)))
    }

    /// How far the system's clock is ahead of this one.
    pub fn system_lead(&self) -> Millis {
        let own = || self.after(self.0.really_started.elapsed());
        Self::difference(own(), Time(system_time().as_millis() as Millis), own())
    }

    pub fn step(&self, by: Millis) {
        self.0.stepped.fetch_add(by, Relaxed);
    }

    /// Returns at `time`, or after a minute if that is sooner, in case the clock has been stepped.
    pub async fn sleep_towards(&self, time: Time) {
        let millis = time.since(self.now()).clamp(0, 60_000);
        tokio::time::sleep(Duration::from_millis(millis.unsigned_abs())).await;
    }
}
