//! The running engine: every game's room, the one commit path, watches, alarms and expiry.
//!
//! There is a lock for each game and no task, since most games are idle most of the time.

mod alarms;
mod census;
mod chores;
mod commit;
mod error;
mod registry;
mod replicas;
mod room;
#[cfg(test)]
mod tests;
mod visit;
mod watch;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub use census::Census;
pub use commit::Request;
pub use error::Error;
pub use watch::Watch;

use crate::{
    clock::Clock,
    store::{Keep, Kept, Listing, Reach, Store},
    table::{Summary, Table},
};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_games: usize,
    pub keep: Keep,
}

pub struct Engine {
    store: Box<dyn Store>,
    clock: Clock,
    limits: Limits,
    registry: registry::Registry,
    census: Census,
    alarms: alarms::Alarms,
    audience: watch::Audience,
    thinkers: chores::Thinkers,
    /// The writes that shutdown must wait for.
    commits: TaskTracker,
    closing: AtomicBool,
    /// Ends the background tasks.
    stop: CancellationToken,
}

impl Engine {
    /// Takes up the games that `store` had `kept`, and starts their clocks.
    pub fn start(store: Box<dyn Store>, kept: Vec<Kept>, clock: Clock, limits: Limits) -> Arc<Self> {
        let engine = Arc::new(Self {
            store,
            clock,
            limits,
            registry: registry::Registry::new(),
            census: Census::new(),
            alarms: alarms::Alarms::default(),
            audience: watch::Audience::default(),
            thinkers: chores::Thinkers::new(),
            commits: TaskTracker::new(),
            closing: AtomicBool::new(false),
            stop: CancellationToken::new(),
        });
        for Kept { id, serial, ledger } in kept {
            let (room, _) = engine.registry.get_or_open(&id);
            engine.move_in(&room, &mut room.state.lock(), serial, ledger);
        }
        engine.in_background(engine.clone().answer_alarms());
        if engine.is_replica() {
            engine.in_background(engine.clone().follow_notices());
            engine.in_background(engine.clone().patrol());
        }
        engine
    }

    pub fn store(&self) -> &dyn Store {
        &*self.store
    }

    pub fn census(&self) -> &Census {
        &self.census
    }

    pub fn open_watches(&self) -> usize {
        self.audience.total()
    }

    /// Calls `look` on a game's latest table. The game is locked meanwhile, so it must be brief.
    pub async fn read<T>(
        self: &Arc<Self>,
        id: &str,
        look: impl FnOnce(&Table) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.with_latest(id, |_, _, ledger| look(ledger.table())).await
    }

    pub async fn list(&self, listing: &Listing) -> Result<Vec<Summary>, Error> {
        if self.is_replica() { Ok(self.store.list(listing).await?) } else { Ok(self.registry.list(listing)) }
    }

    /// Refuses further changes, waits for those under way, and then ends the watches.
    pub async fn shut_down(&self) {
        self.halt();
        self.commits.wait().await;
        self.audience.dismiss();
        self.store.close().await;
    }

    /// Stops taking changes and running clocks, without waiting for anything.
    pub fn halt(&self) {
        self.closing.store(true, Ordering::SeqCst);
        self.stop.cancel();
        self.commits.close();
    }

    fn check_open(&self) -> Result<(), Error> {
        if self.closing.load(Ordering::SeqCst) { Err(Error::ShuttingDown) } else { Ok(()) }
    }

    fn is_replica(&self) -> bool {
        self.store.reach() == Reach::Shared
    }

    fn in_background(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(task));
    }
}
