//! The games in memory: finding one, locking it, changing what it holds, and evicting it.
//!
//! There is a lock for each game and no task, since most games are idle most of the time. Locks are
//! taken in this order: a game's write lock, its state, and then a shard or the catalog.

mod catalog;
mod counts;
pub mod game;
pub mod loader;
pub mod memory;

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use parking_lot::{Mutex, RwLock};
use tokio::sync::OwnedMutexGuard;

use self::{
    catalog::Catalog,
    counts::Counts,
    game::{CachedGame, Content, State},
    memory::MemoryBudget,
};
use crate::{
    games::kit::Registry,
    store::Range,
    table::{Change, Event, Ledger, Receipt},
};

/// Enough that a shard's growing pauses its games for well under a millisecond, even among a million.
const SHARDS: usize = 256;
/// How many games an eviction passes over for having been used lately, before it takes any that it can.
const SECOND_CHANCES: usize = 64;

type Shard = RwLock<HashMap<Arc<str>, Arc<CachedGame>>>;

#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    /// Games that nothing pins.
    pub unpinned: usize,
    /// All games, though a pinned one is never evicted.
    pub total: usize,
}

pub struct Cache {
    hasher: RandomState,
    shards: Box<[Shard]>,
    catalog: Mutex<Catalog>,
    counts: Counts,
    memory: Arc<MemoryBudget>,
    pinned: AtomicUsize,
    /// `None` when there is no store. The cache then keeps every game, and can list them.
    capacity: Option<Capacity>,
}

/// Whoever holds this is the only one who can change the game.
pub struct GameLock {
    cache: Arc<Cache>,
    game: Arc<CachedGame>,
    guard: Option<OwnedMutexGuard<()>>,
}

/// Keeps a game from being evicted.
pub struct Pin {
    cache: Arc<Cache>,
    game: Arc<CachedGame>,
}

impl Cache {
    pub fn new(capacity: Option<Capacity>, max_memory: u64, games: &Registry) -> Self {
        Self {
            hasher: RandomState::new(),
            shards: (0..SHARDS).map(|_| Shard::default()).collect(),
            catalog: Mutex::default(),
            counts: Counts::new(games),
            memory: MemoryBudget::new(max_memory, capacity.is_some()).into(),
            pinned: 0.into(),
            capacity,
        }
    }

    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    pub fn memory(&self) -> &Arc<MemoryBudget> {
        &self.memory
    }

    fn shard(&self, id: &str) -> &Shard {
        &self.shards[self.hasher.hash_one(id) as usize % SHARDS]
    }

    pub fn get(&self, id: &str) -> Option<Arc<CachedGame>> {
        self.shard(id).read().get(id).cloned()
    }

    /// Waits for a game's write lock. A game that is not in memory comes empty.
    pub async fn lock(self: &Arc<Self>, id: &str) -> GameLock {
        loop {
            let (game, guard) = self.get(id).map_or_else(|| self.insert(id.into()), |game| (game, None));
            let guard = match guard {
                Some(guard) => guard,
                None => game.write_lock.clone().lock_owned().await,
            };
            if !matches!(game.state.lock().content, Content::Removed) {
                return GameLock { cache: self.clone(), game, guard: Some(guard) };
            }
        }
    }

    /// A new entry is locked before anybody can find it, so an empty one always has somebody to remove it.
    fn insert(&self, id: Arc<str>) -> (Arc<CachedGame>, Option<OwnedMutexGuard<()>>) {
        let mut shard = self.shard(&id).write();
        if let Some(game) = shard.get(&id) {
            return (game.clone(), None);
        }
        let game = Arc::new(CachedGame::new(id.clone()));
        let guard = game.write_lock.clone().try_lock_owned().ok();
        shard.insert(id, game.clone());
        (game, guard)
    }

    /// Replaces what a locked game holds, and wakes its watches.
    pub fn set(&self, game: &CachedGame, state: &mut State, content: Content) {
        self.counts.replace(&state.content, &content);
        self.memory.recharge(self.memory.cost(&state.content), self.memory.cost(&content));
        let old = std::mem::replace(&mut state.content, content);
        if old.is_loaded() || state.content.is_loaded() {
            let mut catalog = self.catalog.lock();
            match self.capacity {
                Some(_) if state.content.is_loaded() => drop(catalog.games.insert(game.id.clone())),
                Some(_) => drop(catalog.games.remove(&game.id)),
                None => {
                    if let Content::Game(ledger) = &old {
                        catalog.unlist(ledger);
                    }
                    if let Content::Game(ledger) = &state.content {
                        catalog.list(ledger);
                    }
                }
            }
        }
        game.changed.notify_waiters();
    }

    /// Adds a version to a locked game, or gives it its first. Its watches are for the caller to wake.
    pub fn append(&self, game: &CachedGame, state: &mut State, change: &Change, receipt: Option<Receipt>) {
        let Content::Game(ledger) = &state.content else {
            return self.set(game, state, Content::Game(Ledger::open(change, receipt).into()));
        };
        if self.capacity.is_none() && (change.table.is_over() || change.entry.events.iter().any(Event::changes_seats)) {
            self.catalog.lock().relist(ledger, &change.table);
        }
        self.grow(state, |ledger| ledger.append(&change.entry, receipt));
    }

    /// Lets `add` append to a locked game, and accounts for its memory.
    pub fn grow(&self, state: &mut State, add: impl FnOnce(&mut Ledger)) {
        let before = self.memory.cost(&state.content);
        if let Content::Game(ledger) = &mut state.content {
            add(ledger);
        }
        self.memory.recharge(before, self.memory.cost(&state.content));
    }

    fn remove(&self, game: &CachedGame, state: &mut State) {
        self.set(game, state, Content::Removed);
        let mut shard = self.shard(&game.id).write();
        shard.remove(&game.id);
        if shard.len() < shard.capacity() / 8 {
            shard.shrink_to_fit();
        }
    }

    /// The pin must not be dropped while `state` is locked.
    pub fn pin(self: &Arc<Self>, game: &Arc<CachedGame>, state: &mut State) -> Pin {
        state.pins += 1;
        if state.pins == 1 {
            self.pinned.fetch_add(1, Relaxed);
        }
        Pin { cache: self.clone(), game: game.clone() }
    }

    fn is_over_capacity(&self) -> bool {
        self.capacity.is_some_and(|capacity| {
            let total = self.counts.total();
            let unpinned = total.saturating_sub(self.pinned.load(Relaxed));
            unpinned > capacity.unpinned || unpinned > 0 && (total > capacity.total || self.memory.is_tight())
        })
    }

    /// Evicts games that are neither locked nor pinned. Its work is bounded, and the next call goes on with it.
    fn trim(&self) {
        for attempt in (0..2 * SECOND_CHANCES).take_while(|_| self.is_over_capacity()) {
            let next = self.catalog.lock().next_in_turn();
            let Some(game) = next.and_then(|id| self.get(&id)) else { continue };
            let Ok(_guard) = game.write_lock.try_lock() else { continue };
            let mut state = game.state.lock();
            let spared = std::mem::take(&mut state.used) && attempt < SECOND_CHANCES;
            if !spared && state.pins == 0 && state.content.is_loaded() {
                self.remove(&game, &mut state);
            }
        }
    }

    /// Only a cache that keeps every game can answer this.
    pub fn listed(&self, range: &Range) -> Vec<Arc<str>> {
        self.catalog.lock().listed(range)
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        let nothing_counted = self.counts.total() == 0 && self.pinned.load(Relaxed) == 0 && self.memory.charged() == 0;
        nothing_counted && self.catalog.lock().is_empty() && self.shards.iter().all(|shard| shard.read().is_empty())
    }
}

impl Deref for GameLock {
    type Target = Arc<CachedGame>;

    fn deref(&self) -> &Self::Target {
        &self.game
    }
}

impl Drop for GameLock {
    fn drop(&mut self) {
        let mut state = self.game.state.lock();
        if matches!(state.content, Content::Empty) {
            self.cache.remove(&self.game, &mut state);
        }
        drop(state);
        drop(self.guard.take());
        self.cache.trim();
    }
}

impl Deref for Pin {
    type Target = Arc<CachedGame>;

    fn deref(&self) -> &Self::Target {
        &self.game
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        let mut state = self.game.state.lock();
        state.pins -= 1;
        if state.pins == 0 {
            self.cache.pinned.fetch_sub(1, Relaxed);
        }
        drop(state);
        self.cache.trim();
    }
}
