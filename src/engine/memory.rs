//! `--max-memory`.
//!
//! It goes by an estimate of what games and watches take, since the system's own figure does not fall
//! when they are freed, and cannot foresee that games will grow. That figure is only a last check.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{Error, cached::Content};
use crate::system_memory;

/// Percentages of what the limit leaves after start-up. Past the first the cache shrinks, and past the second nothing new is let in.
const SHRINK_AT: u64 = 55;
const REFUSE_AT: u64 = 70;
/// The percentage of the limit at which the system's own figure stops new games and watches.
const RESIDENT_AT_MOST: u64 = 90;
const RESIDENT_GOOD_FOR: Duration = Duration::from_millis(10);

/// Set aside for a store's own buffers.
const STORE: u64 = 40_000_000;
/// What playing adds to a game of ordinary length.
const PLAYED_OUT: u32 = 11_000;
/// Between what a watch takes while it is read, and the most that it takes while it is not.
pub const WATCH: u32 = 16_000;
pub const MULTIPLEXED_WATCH: u32 = 1_200;

pub struct MemoryBudget {
    limit: u64,
    usable: u64,
    /// Whether games cannot be evicted, so that each must have room to finish from its start.
    reserves_growth: bool,
    charged: AtomicU64,
    resident: Mutex<(Instant, u64)>,
}

impl MemoryBudget {
    pub fn new(limit: u64, has_store: bool) -> Self {
        let resident = system_memory::resident().unwrap_or(0);
        let spare = limit.saturating_sub(resident);
        let (usable, reserves_growth) = (spare - if has_store { STORE.min(spare / 2) } else { 0 }, !has_store);
        Self { limit, usable, reserves_growth, charged: 0.into(), resident: (Instant::now(), resident).into() }
    }

    pub fn cost(&self, content: &Content) -> u32 {
        let Content::Game(ledger) = content else { return 0 };
        let footprint = ledger.footprint();
        let grows = self.reserves_growth && !ledger.table().is_over();
        footprint.setup.saturating_add(if grows { footprint.play.max(PLAYED_OUT) } else { footprint.play })
    }

    /// Changes what something is charged. Most moves leave a game's cost as it was.
    pub fn recharge(&self, old: u32, new: u32) {
        if old != new {
            self.charged.fetch_add(u64::from(new).wrapping_sub(old.into()), Relaxed);
        }
    }

    pub fn charged(&self) -> u64 {
        self.charged.load(Relaxed)
    }

    pub fn is_tight(&self) -> bool {
        self.charged() > self.usable / 100 * SHRINK_AT
    }

    /// Whether there is room for a new game or watch.
    pub fn admit(&self) -> Result<(), Error> {
        if self.charged() > self.usable / 100 * REFUSE_AT || self.resident() > self.limit / 100 * RESIDENT_AT_MOST {
            return Err(Error::LimitReached(format!(
                "the engine is near its limit of {} MB of memory; wait for games and watches to end, or raise --max-memory",
                self.limit / 1_000_000
            )));
        }
        Ok(())
    }

    fn resident(&self) -> u64 {
        let mut resident = self.resident.lock();
        if resident.0.elapsed() > RESIDENT_GOOD_FOR {
            *resident = (Instant::now(), system_memory::resident().unwrap_or(0));
        }
        resident.1
    }
}
