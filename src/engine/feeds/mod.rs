//! The watches that span games: of their summaries, and of their results.
//!
//! A change only notes its game's id here, and only if somebody is reading. One task turns the ids into
//! summaries for all readers, so neither their number nor their slowness costs a move anything.

mod games;
mod inbox;
pub mod lister;
mod results;

use std::{
    collections::HashMap,
    ops::RangeInclusive,
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

pub use games::{GamesWatch, News};
use inbox::Inbox;
use parking_lot::{Mutex, MutexGuard};
pub use results::ResultsWatch;
use tokio::{sync::Notify, time::sleep};
use tokio_util::sync::CancellationToken;

use self::lister::Lister;
use super::{
    Error,
    cache::{
        loader::Loader,
        memory::{self, Charge},
    },
};
use crate::table::Summary;

/// Of each of the two kinds.
const READERS: usize = 256;
/// The least time between two lots of summaries. A game that changes twice in it is looked up once.
const BETWEEN_LOTS: Duration = Duration::from_millis(50);
const LOOKED_UP_AT_ONCE: usize = 1_000;
/// How many summaries or results go in one message. The upper end keeps it under 2 MB.
const LOT: RangeInclusive<usize> = 4..=256;
/// Another replica's notice can be lost without a sign, so readers are checked against the store this often.
const BETWEEN_CHECKS: Duration = Duration::from_secs(600);
/// How soon a reader tries again when the store has failed it.
const RETRY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum Happened {
    Change,
    End,
    Deletion,
}

#[derive(Clone, Copy)]
enum Kind {
    Games,
    Results,
}

pub struct Feeds {
    pub lister: Lister,
    /// Of each [`Kind`].
    readers: [AtomicUsize; 2],
    /// The games whose summaries are to be looked up, each with whether it has been deleted meanwhile.
    changed: Mutex<HashMap<Arc<str>, bool>>,
    any_changed: Notify,
    inboxes: Mutex<Vec<Weak<Inbox>>>,
    new_result: Notify,
    closed: CancellationToken,
}

impl Feeds {
    pub fn new(lister: Lister) -> Self {
        Self {
            lister,
            readers: Default::default(),
            changed: Mutex::default(),
            any_changed: Notify::new(),
            inboxes: Mutex::default(),
            new_result: Notify::new(),
            closed: CancellationToken::new(),
        }
    }

    fn loader(&self) -> &Loader {
        &self.lister.0
    }

    pub fn readers(&self) -> usize {
        self.readers.iter().map(|count| count.load(SeqCst)).sum()
    }

    /// Call it once any replica's write can be read, or after a write whose outcome is unknown.
    pub fn note(&self, id: &(impl Clone + Into<Arc<str>>), happened: Happened) {
        if happened != Happened::Change {
            self.new_result.notify_waiters();
        }
        if self.readers[Kind::Games as usize].load(SeqCst) > 0 {
            let mut changed = self.changed.lock();
            if changed.is_empty() {
                self.any_changed.notify_one();
            }
            *changed.entry(id.clone().into()).or_default() |= happened == Happened::Deletion;
        }
    }

    /// Has each reader look at everything again, since something may have changed without being noted.
    pub fn recheck(&self) {
        self.new_result.notify_waiters();
        self.inboxes().iter().for_each(|inbox| inbox.order_recheck());
    }

    /// Ends every watch.
    pub fn close(&self) {
        self.closed.cancel();
    }

    fn open_inboxes(&self) -> MutexGuard<'_, Vec<Weak<Inbox>>> {
        let mut inboxes = self.inboxes.lock();
        inboxes.retain(|inbox| inbox.strong_count() > 0);
        inboxes
    }

    fn inboxes(&self) -> Vec<Arc<Inbox>> {
        self.open_inboxes().iter().filter_map(Weak::upgrade).collect()
    }

    pub async fn deliver_changes(self: Arc<Self>) {
        loop {
            self.any_changed.notified().await;
            let changed = std::mem::take(&mut *self.changed.lock());
            for ids in Vec::from_iter(changed.keys().cloned()).chunks(LOOKED_UP_AT_ONCE) {
                let Ok(found) = self.lister.summaries(ids).await else {
                    self.recheck();
                    break;
                };
                let found: Vec<_> = found.into_iter().map(Arc::new).collect();
                let deleted: Vec<_> = ids.iter().filter(|&id| changed[id]).cloned().collect();
                self.inboxes().iter().for_each(|inbox| inbox.deliver(&deleted, &found));
                tokio::task::yield_now().await;
            }
            sleep(BETWEEN_LOTS).await;
        }
    }

    /// Only for a shared store.
    pub async fn recheck_now_and_then(self: Arc<Self>) {
        loop {
            sleep(BETWEEN_CHECKS).await;
            self.recheck();
        }
    }

    fn admit(self: &Arc<Self>, kind: Kind) -> Result<Reader, Error> {
        self.loader().cache.memory().admit()?;
        let before = self.readers[kind as usize].fetch_add(1, SeqCst);
        let reader = Reader { feeds: self.clone(), kind, charge: self.loader().cache.memory().charge(memory::WATCH) };
        if before >= READERS {
            let limit = format!("{READERS} such watches are already open; share one among those who need it");
            return Err(Error::LimitReached(limit));
        }
        Ok(reader)
    }
}

/// One reader's place among the others, and its share of the memory.
struct Reader {
    feeds: Arc<Feeds>,
    kind: Kind,
    charge: Charge,
}

impl Reader {
    /// `bytes` are what it holds besides what any watch does.
    fn charge(&mut self, bytes: usize) {
        self.charge.set(memory::WATCH + bytes);
    }

    /// How many summaries or results to take at once, so that all readers together stay within 5% of the memory.
    fn lot(&self) -> usize {
        let share = self.feeds.loader().cache.memory().share(5) / self.feeds.readers().max(1);
        (share / Summary::MOST_BYTES).clamp(*LOT.start(), *LOT.end())
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.feeds.readers[self.kind as usize].fetch_sub(1, SeqCst);
    }
}
