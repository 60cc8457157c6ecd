//! The running engine. Each part has one job and its own state, and imports only from the groups above
//! its own; [`Engine`] puts them together.

mod error;

mod cache;
mod sources;

mod replay;

mod export;
mod feeds;
mod timers;
mod watch;

mod commit;
mod replication;

mod chores;

mod hints;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub use cache::memory::{Charge, MemoryBudget};
pub use commit::{
    counters::Counters,
    import::Import,
    request::{Expected, Request},
};
pub use error::{Error, contain, contain_call};
pub use feeds::{GamesWatch, News, ResultsWatch, lister::Filter};
pub use hints::Hint;
#[cfg(test)]
pub use sources::BotFn;
pub use sources::Sources;
pub use timers::jobs::Retention;
pub use watch::{Update, Watch, WatchOptions};

use self::{
    cache::{Cache, Capacity, loader::Loader},
    chores::{
        bot_pool::BotPool,
        expiries,
        scanner::{Scanner, Search},
        scheduler::Scheduler,
        thinker::Thinker,
        timekeeper::{self, Timekeeper},
    },
    commit::{Committer, quota::Quota},
    feeds::{Feeds, lister::Lister},
    replication::Follower,
    timers::Timers,
    watch::Watchers,
};
use crate::{
    games::kit::Registry,
    kit_games::{Hearts, Shelem, Spades},
    store::{Inventory, ResultCursor, Storage},
    system::clock::Clock,
    table::{Change, Labels, Millis, Receipt, Setup, Summary, Table},
};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_games: usize,
    pub cache_games: usize,
    /// In bytes.
    pub max_memory: u64,
    pub keep: Retention,
    /// `None` is for ever.
    pub keep_results: Option<Millis>,
}

#[cfg(any(test, fuzzing))]
impl Limits {
    pub const NONE: Self = Self {
        max_games: usize::MAX,
        cache_games: usize::MAX,
        max_memory: u64::MAX,
        keep: Retention { idle: None, finished: None },
        keep_results: None,
    };
}

/// The kit games that every program has.
pub fn built_in_games() -> Registry {
    Registry::default().with::<Hearts>().with::<Spades>().with::<Shelem>()
}

pub struct Engine {
    loader: Arc<Loader>,
    committer: Arc<Committer>,
    watchers: Arc<Watchers>,
    feeds: Arc<Feeds>,
    scheduler: Arc<Scheduler>,
    /// Ends the background tasks.
    stop: CancellationToken,
}

impl Engine {
    #[cfg(any(test, fuzzing))]
    pub fn start(storage: Storage, inventory: Inventory, clock: Clock, limits: Limits) -> Arc<Self> {
        Self::start_with(Sources::REAL, built_in_games(), storage, inventory, clock, limits)
    }

    pub fn start_with(
        sources: Sources,
        games: Registry,
        storage: Storage,
        inventory: Inventory,
        clock: Clock,
        limits: Limits,
    ) -> Arc<Self> {
        let Limits { max_games, cache_games, max_memory, keep, keep_results } = limits;
        // With a store behind it, memory is only a cache, and `max_games` bounds that.
        let (capacity, quota, expiry_timers) = match storage.store() {
            None => (None, max_games, keep),
            Some(_) => (Some(Capacity { unpinned: cache_games, total: max_games }), usize::MAX, Retention::default()),
        };
        let timers = Arc::new(Timers::new(expiry_timers));
        inventory.wakes.iter().for_each(|(id, at)| timers.ring_by(id, *at));
        let cache = Arc::new(Cache::new(capacity, max_memory, &games));
        let loader = Arc::new(Loader { cache, storage, clock, games: games.into() });
        let (feeds, quota) = (Arc::new(Feeds::new(Lister(loader.clone()))), Quota::new(quota));
        let committer = Arc::new(Committer::new(loader.clone(), timers.clone(), feeds.clone(), quota, sources));
        let scheduler = Arc::new(Scheduler {
            loader: loader.clone(),
            committer: committer.clone(),
            timers,
            thinker: Thinker { loader: loader.clone(), pool: BotPool::new(), bot: sources.bot },
            sources,
            keep,
            expiries: Arc::default(),
        });
        let watchers = Arc::new(Watchers::new(loader.clone()));
        let engine = Self { loader, committer, watchers, feeds, scheduler, stop: CancellationToken::new() };
        expiries::announce(keep, keep_results);
        engine.start_background_tasks(keep_results);
        Arc::new(engine)
    }

    fn start_background_tasks(&self, keep_results: Option<Millis>) {
        let scan = |search| self.in_background(Scanner::new(self.scheduler.clone(), search).run());
        self.in_background(self.scheduler.clone().run());
        self.in_background(self.scheduler.expiries.clone().report_now_and_then());
        self.in_background(self.feeds.clone().deliver_changes());
        if let Some(keep) = keep_results {
            self.in_background(self.feeds.clone().drop_old_results(keep));
        }
        if self.storage().store().is_some() {
            scan(Search::Expired { finished: false });
            scan(Search::Expired { finished: true });
        } else {
            self.in_background(timekeeper::follow_system_clock(self.loader.clone()));
        }
        let (loader, timers, watchers) = (self.loader.clone(), self.scheduler.timers.clone(), self.watchers.clone());
        self.in_background(Timekeeper { loader, timers, watchers, feeds: self.feeds.clone() }.follow_outages());
        if let Some(store) = self.storage().shared().cloned() {
            scan(Search::Overdue);
            let (loader, watchers, feeds) = (self.loader.clone(), self.watchers.clone(), self.feeds.clone());
            self.in_background(Follower { store, loader, watchers, feeds }.run());
            self.in_background(self.feeds.clone().recheck_now_and_then());
        }
    }

    fn in_background(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(task));
    }

    pub fn storage(&self) -> &Storage {
        &self.loader.storage
    }

    /// Its kit games.
    pub fn games(&self) -> &Registry {
        &self.loader.games
    }

    pub fn memory(&self) -> &Arc<MemoryBudget> {
        self.loader.cache.memory()
    }

    /// How many of each kind.
    pub fn games_in_memory(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.loader.cache.counts().by_kind()
    }

    pub fn counters(&self) -> &Counters {
        &self.committer.counters
    }

    pub fn open_watches(&self) -> usize {
        self.watchers.total() + self.feeds.readers()
    }

    pub async fn start_game(&self, setup: Setup, receipt: Option<Receipt>) -> Result<Box<Change>, Error> {
        self.committer.start_game(setup, receipt).await
    }

    pub async fn change(&self, id: &str, request: Request) -> Result<Box<Change>, Error> {
        self.committer.change(id, request).await
    }

    pub async fn delete_game(&self, id: &str) -> Result<(), Error> {
        self.committer.delete_game(id).await
    }

    /// Calls `look` on a game's latest table. The game is locked meanwhile, so it must be brief.
    pub async fn read<T>(&self, id: &str, look: impl FnOnce(&Table) -> Result<T, Error>) -> Result<T, Error> {
        self.loader.read(id, |game, state| look(self.loader.ledger(game, state)?.table())).await
    }

    /// The table at `version`, as a replay gives it. A `viewer` must have held a seat at some time.
    pub async fn table_at(&self, id: &str, version: u32, viewer: Option<&str>) -> Result<Table, Error> {
        let look = self.loader.read(id, |game, state| {
            let ledger = self.loader.ledger(game, state)?;
            viewer.map_or(Ok(()), |viewer| ledger.check_has_seated(viewer))?;
            Ok(ledger.replay_to(version)?.table().clone())
        });
        look.await
    }

    /// With what its bytes take of the memory.
    pub async fn export(&self, id: &str) -> Result<(Vec<u8>, Charge), Error> {
        export::export(&self.loader, id).await
    }

    pub async fn import(&self, import: Import) -> Result<Table, Error> {
        self.committer.import(import).await
    }

    pub async fn watch(&self, id: &str, options: WatchOptions) -> Result<Watch, Error> {
        self.committer.check_open()?;
        self.watchers.open(id, options).await
    }

    /// Something to wait on for the start of shutdown; an error if that has come.
    pub fn shutdown_begins(&self) -> Result<impl Future<Output = ()> + use<>, Error> {
        self.committer.check_open().map(|()| self.stop.clone().cancelled_owned())
    }

    /// With no `version`, for the latest.
    pub async fn suggest(&self, id: &str, player: &str, version: Option<u32>) -> Result<Hint, Error> {
        hints::hint(&self.scheduler.thinker, id, player, version).await
    }

    /// The first `limit` games whose ids sort after `after`.
    pub async fn list(&self, filter: &Filter, after: &str, limit: usize) -> Result<Vec<Summary>, Error> {
        Ok(self.feeds.lister.page(filter, after, limit).await?)
    }

    pub fn watch_games(&self, labels: Labels) -> Result<GamesWatch, Error> {
        self.committer.check_open()?;
        self.feeds.watch_games(labels)
    }

    pub async fn watch_results(&self, after: Option<ResultCursor>) -> Result<ResultsWatch, Error> {
        self.committer.check_open()?;
        self.feeds.watch_results(after).await
    }

    /// Refuses further changes, waits for those under way, and then ends the watches.
    pub async fn shut_down(&self) {
        self.halt();
        self.committer.drained().await;
        self.scheduler.expiries.report();
        self.watchers.close();
        self.feeds.close();
        if let Some(store) = self.storage().store() {
            store.close().await;
        }
    }

    /// Stops taking changes and running clocks, without waiting for anything.
    pub fn halt(&self) {
        self.committer.close();
        self.stop.cancel();
        self.scheduler.thinker.pool.close();
    }
}
