//! The one source of the time.

use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use crate::table::{Millis, Time};

/// The system's time as it was at start-up, carried forward by tokio's monotonic clock. It does not
/// jump when the system's does, and tests can pause it.
#[derive(Clone, Copy)]
pub struct Clock {
    started: Instant,
    since_epoch: Duration,
}

impl Clock {
    pub fn start() -> Self {
        Self { started: Instant::now(), since_epoch: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() }
    }

    pub fn now(self) -> Time {
        Time((self.since_epoch + self.started.elapsed()).as_millis() as Millis)
    }

    /// Returns at `time`, or after an hour if that is sooner.
    pub async fn sleep_towards(self, time: Time) {
        let millis = time.since(self.now()).clamp(0, 3_600_000);
        tokio::time::sleep(Duration::from_millis(millis.unsigned_abs())).await;
    }
}
