//! Keeping a line that others can provoke from flooding the log.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

#[derive(Default)]
pub struct Throttle(Mutex<Option<Instant>>);

impl Throttle {
    /// True at most once a second.
    pub fn allow(&self) -> bool {
        let mut last = self.0.lock();
        let allowed = last.is_none_or(|last| last.elapsed() >= Duration::from_secs(1));
        if allowed {
            *last = Some(Instant::now());
        }
        allowed
    }
}
