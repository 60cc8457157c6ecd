//! `--max-memory`: one budget, in bytes, to which games, watches, streams, requests and pages are all charged.
//!
//! It goes by what they are known to take. The system's own figure does not fall when they are freed, and cannot foresee
//! that games will grow.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::game::Content;
use crate::{
    engine::Error,
    system::{self, throttle::Throttle},
    table::Footprint,
};

/// Percentages of the budget. Past the first, the cache shrinks. Past the second, new games and watches are refused. Past
/// the third, so are new streams and large requests.
const SHRINK_AT: usize = 55;
const GAMES_UP_TO: usize = 70;
const TRAFFIC_UP_TO: usize = 80;

/// Set aside for a store's own buffers.
const STORE: u64 = 40_000_000;
/// What a watch is charged: more than it takes while its client reads, and less than when the client has stopped.
pub const WATCH: usize = 16_000;
pub const MULTIPLEXED_WATCH: usize = 1_200;

pub struct MemoryBudget {
    limit: u64,
    usable: usize,
    /// With no store, games cannot be evicted. Each is then charged from its start for all that it will grow to.
    reserves_growth: bool,
    charged: AtomicUsize,
    refusals: Throttle,
}

/// Some of the budget, until this is dropped.
pub struct Charge {
    budget: Arc<MemoryBudget>,
    bytes: usize,
}

impl MemoryBudget {
    pub fn new(limit: u64, has_store: bool) -> Self {
        let spare = limit.saturating_sub(system::memory::resident().unwrap_or(0));
        let usable = (spare - if has_store { STORE.min(spare / 2) } else { 0 }).try_into().unwrap_or(usize::MAX);
        Self { limit, usable, reserves_growth: !has_store, charged: 0.into(), refusals: Throttle::default() }
    }

    /// This percentage of the budget, in bytes.
    pub fn share(&self, percent: usize) -> usize {
        self.usable / 100 * percent
    }

    pub fn cost(&self, content: &Content) -> usize {
        let Content::Game(ledger) = content else { return 0 };
        let footprint = ledger.footprint();
        let grows = self.reserves_growth && !ledger.table().is_over();
        footprint.setup as usize
            + if grows { footprint.play.max(Footprint::played_out(ledger.table())) } else { footprint.play } as usize
    }

    /// Changes what something is charged. Most moves leave a game's cost as it was.
    pub fn recharge(&self, old: usize, new: usize) {
        if old != new {
            self.charged.fetch_add(new.wrapping_sub(old), Relaxed);
        }
    }

    pub fn charged(&self) -> usize {
        self.charged.load(Relaxed)
    }

    pub fn is_tight(&self) -> bool {
        self.charged() > self.share(SHRINK_AT)
    }

    /// Whether there is room for a new game or watch.
    pub fn admit(&self) -> Result<(), Error> {
        if self.charged() > self.share(GAMES_UP_TO) { Err(self.refuse()) } else { Ok(()) }
    }

    /// Whether what is under way may take more, or had better wait.
    pub fn has_room(&self) -> bool {
        self.charged() <= self.share(TRAFFIC_UP_TO)
    }

    pub fn check_room(&self) -> Result<(), Error> {
        if self.has_room() { Ok(()) } else { Err(self.refuse()) }
    }

    /// Takes `bytes` for a stream or a request, if there is room.
    pub fn try_charge(self: &Arc<Self>, bytes: usize) -> Result<Charge, Error> {
        let charge = self.charge(bytes);
        self.check_room().map(|()| charge)
    }

    /// Takes `bytes` even if there is no room. It is for things that have a limit of their own.
    pub fn charge(self: &Arc<Self>, bytes: usize) -> Charge {
        self.recharge(0, bytes);
        Charge { budget: self.clone(), bytes }
    }

    fn refuse(&self) -> Error {
        let megabytes = self.limit / 1_000_000;
        if self.refusals.allow() {
            tracing::warn!(megabytes, "the engine is near --max-memory, and is refusing what is new");
        }
        Error::LimitReached(format!(
            "the engine is near its limit of {megabytes} MB of memory; wait for games, watches and streams to end, or raise --max-memory"
        ))
    }
}

impl Charge {
    pub fn set(&mut self, bytes: usize) {
        self.budget.recharge(std::mem::replace(&mut self.bytes, bytes), bytes);
    }

    pub fn add(&mut self, bytes: usize) {
        self.set(self.bytes + bytes);
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.set(0);
    }
}
