//! What this process has done to games, for the metrics.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::table::EndReason;

const REASONS: [(EndReason, &str); 7] = [
    (EndReason::PlayedOut, "played_out"),
    (EndReason::Deserted, "deserted"),
    (EndReason::VersionLimit, "version_limit"),
    (EndReason::Resigned, "resigned"),
    (EndReason::Declared, "declared"),
    (EndReason::Deleted, "deleted"),
    (EndReason::Expired, "expired"),
];

#[derive(Default)]
pub struct Counters {
    pub expired_idle: AtomicU64,
    pub expired_finished: AtomicU64,
    /// Turns that the clock played.
    pub timeouts: AtomicU64,
    ended: [AtomicU64; REASONS.len()],
}

impl Counters {
    pub(super) fn count_ending(&self, reason: EndReason) {
        if let Some(place) = REASONS.iter().position(|&(counted, _)| counted == reason) {
            self.ended[place].fetch_add(1, Relaxed);
        }
    }

    /// By reason.
    pub fn endings(&self) -> impl Iterator<Item = (&'static str, &AtomicU64)> {
        REASONS.iter().map(|&(_, name)| name).zip(&self.ended)
    }
}
