//! A watch is a position in a game's history. It has no queue, so a reader that stalls costs one
//! table's worth of memory and delays nobody; and live play reaches it just as a replay does.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;

use super::{
    Error,
    cache::{game::CachedGame, loader::Loader, memory},
    replay::Replay,
};
use crate::{
    store::Serial,
    table::{Entry, Table, TableRefusal, Time},
};

const WATCHES_PER_GAME: usize = 10_000;

#[derive(Default)]
pub struct WatchOptions {
    /// The watch ends when this player has left.
    pub viewer: Option<String>,
    /// The version to go on from; without one, the present is sent first.
    pub after: Option<u32>,
    /// When the reader's copy of that version was made.
    pub after_time: Option<Time>,
    /// Whether to send the present again when an outage has moved its deadline.
    pub deadline_updates: bool,
    /// A stream and its buffers take far more memory than the watch itself.
    pub has_own_stream: bool,
}

/// The games that are being watched, and by how many.
pub struct Watchers {
    loader: Arc<Loader>,
    games: Mutex<BTreeMap<Serial, (Arc<CachedGame>, usize)>>,
    closed: AtomicBool,
}

impl Watchers {
    pub fn new(loader: Arc<Loader>) -> Self {
        Self { loader, games: Mutex::default(), closed: false.into() }
    }

    pub async fn open(self: &Arc<Self>, id: &str, options: WatchOptions) -> Result<Watch, Error> {
        let (WatchOptions { viewer, after, after_time, deadline_updates, has_own_stream }, loader) =
            (options, &self.loader);
        let cost = if has_own_stream { memory::WATCH } else { memory::MULTIPLEXED_WATCH };
        loader.cache.memory().admit()?;
        let open = loader.read(id, |game, state| {
            let serial = state.serial;
            let ledger = loader.ledger(game, state)?;
            let may_watch = |id: &str| ledger.table().find(id).is_some() || after.is_some() && ledger.has_seated(id);
            if let Some(stranger) = viewer.as_ref().filter(|id| !may_watch(id)) {
                return Err(TableRefusal::PlayerNotFound(stranger.clone()).into());
            }
            let cursor = ledger.cursor_at(after.unwrap_or(ledger.table().version()))?;
            if after_time.is_some_and(|time| time != cursor.table().updated()) {
                return Err(TableRefusal::HistoryChanged(cursor.table().version()).into());
            }
            self.join(serial, game, cost)?;
            let opening = after.is_none();
            let known_deadline = if opening { cursor.table().deadline() } else { cursor.table().recorded_deadline() };
            let replay = Replay::new(loader, game, state, cursor);
            Ok(Watch { watchers: self.clone(), replay, cost, viewer, opening, deadline_updates, known_deadline })
        });
        open.await
    }

    fn join(&self, serial: Serial, game: &Arc<CachedGame>, cost: usize) -> Result<(), Error> {
        let mut games = self.games.lock();
        let (_, watches) = games.entry(serial).or_insert_with(|| (game.clone(), 0));
        if *watches >= WATCHES_PER_GAME {
            let limit = format!("this game has its limit of {WATCHES_PER_GAME} watches; share one among spectators");
            return Err(Error::LimitReached(limit));
        }
        *watches += 1;
        self.loader.cache.memory().recharge(0, cost);
        Ok(())
    }

    fn leave(&self, serial: Serial, cost: usize) {
        self.loader.cache.memory().recharge(cost, 0);
        let mut games = self.games.lock();
        match games.get_mut(&serial) {
            Some((_, watches)) if *watches > 1 => *watches -= 1,
            _ => drop(games.remove(&serial)),
        }
    }

    pub fn total(&self) -> usize {
        self.games.lock().values().map(|(_, watches)| watches).sum()
    }

    pub fn games(&self) -> Vec<Arc<CachedGame>> {
        self.games.lock().values().map(|(game, _)| game.clone()).collect()
    }

    /// Ends each watch once it has sent all that there is.
    pub fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        self.wake();
    }

    pub fn wake(&self) {
        self.games().iter().for_each(|game| game.changed.notify_waiters());
    }
}

pub struct Watch {
    watchers: Arc<Watchers>,
    replay: Replay,
    /// What it is charged against the memory limit.
    cost: usize,
    viewer: Option<String>,
    /// Whether the version at the cursor is itself still to be sent.
    opening: bool,
    deadline_updates: bool,
    /// The deadline that the reader has.
    known_deadline: Option<Time>,
}

/// Why a watch has a state to send.
pub enum Update {
    /// It has reached the version that this entry made.
    Version(Entry),
    /// It has just opened, or an outage has moved the deadline.
    State,
}

impl Update {
    pub fn entry(&self) -> Option<&Entry> {
        if let Self::Version(entry) = self { Some(entry) } else { None }
    }
}

impl Watch {
    pub fn viewer(&self) -> Option<&str> {
        self.viewer.as_deref()
    }

    /// The table at the version that [`Self::next`] last reached.
    pub fn table(&self) -> &Table {
        self.replay.table()
    }

    /// Waits until there is something to send. `Ok(None)` is the end.
    pub async fn next(&mut self) -> Result<Option<Update>, Error> {
        if std::mem::take(&mut self.opening) {
            return Ok(Some(Update::State));
        }
        // A replay has always more to give, and must let other tasks run.
        tokio::task::coop::consume_budget().await;
        let game = Arc::clone(&self.replay.game);
        loop {
            // Listening starts before looking, so that no change can slip between the two.
            let changed = game.changed.notified();
            let closed = self.watchers.closed.load(Ordering::SeqCst);
            let update = self.replay.with_ledger(&self.watchers.loader, |ledger, cursor| {
                let entry = ledger.advance(cursor);
                let has_moved =
                    entry.is_none() && self.deadline_updates && self.known_deadline != ledger.table().deadline();
                if has_moved {
                    *cursor = ledger.latest();
                }
                entry.map(Update::Version).or(has_moved.then_some(Update::State))
            });
            let table = self.replay.table();
            if let Some(update) = update? {
                self.known_deadline = table.deadline();
                return Ok(Some(update));
            }
            if table.is_over() || self.viewer.as_ref().is_some_and(|viewer| table.find(viewer).is_none()) {
                return Ok(None);
            }
            if closed {
                return Err(Error::ShuttingDown);
            }
            changed.await;
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.watchers.leave(self.replay.serial, self.cost);
    }
}
