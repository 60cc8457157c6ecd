//! The one path by which a game changes, for callers, bots and clocks alike: decide, store, install, announce.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use super::{Error, cache::GameLock, cached::Content, loader::Loader, quota::Quota, timers::Timers};
use crate::{
    store::{Append, Deletion, Unavailable, WriteOutcome, new_serial},
    table::{Actor, Change, Command, Ledger, Outage, Receipt, Setup, Table, TableRefusal, Time},
};

/// How often a write is tried after losing to another replica. Each loss means that the game moved on,
/// so only a table of bots at full tilt could use these up.
const ATTEMPTS: usize = 1_000;

pub struct Request {
    pub command: Command,
    pub actor: Actor,
    pub receipt: Option<Receipt>,
    pub expected_version: Option<u32>,
}

/// A change is boxed, since each future on the way to the store would otherwise hold a copy.
enum Decision {
    New(Box<Change>),
    /// This request has been accepted before.
    Repeat(Box<Change>),
}

pub struct Committer {
    loader: Arc<Loader>,
    timers: Arc<Timers>,
    quota: Quota,
    /// The writes that shutdown must wait for.
    writes: TaskTracker,
    closed: AtomicBool,
}

impl Committer {
    pub fn new(loader: Arc<Loader>, timers: Arc<Timers>, quota: Quota) -> Self {
        Self { loader, timers, quota, writes: TaskTracker::new(), closed: false.into() }
    }

    pub async fn start_game(self: &Arc<Self>, setup: Setup, receipt: Option<Receipt>) -> Result<Box<Change>, Error> {
        let (this, lock, setup) = (self.clone(), self.loader.cache.lock(&setup.id).await, Arc::new(setup));
        let decide = move |ledger: Result<&Ledger, Error>, now| match ledger {
            Ok(ledger) => ledger
                .repeat(receipt)?
                .map(|first| Decision::Repeat(first.into()))
                .ok_or_else(|| Error::GameExists(setup.id.clone())),
            Err(Error::GameNotFound(_)) => Ok(Decision::New(Table::start(setup.clone(), now).into())),
            Err(error) => Err(error),
        };
        self.run_to_the_end(async move { this.settle(&lock, receipt, decide).await }).await
    }

    pub async fn change(self: &Arc<Self>, id: &str, request: Request) -> Result<Box<Change>, Error> {
        let (this, lock) = (self.clone(), self.loader.cache.lock(id).await);
        let Request { command, actor, receipt, expected_version } = request;
        let decide = move |ledger: Result<&Ledger, Error>, now| {
            let ledger = ledger?;
            if let Some(change) = ledger.repeat(receipt)? {
                return Ok(Decision::Repeat(change.into()));
            }
            let actual = ledger.table().version();
            if let Some(expected) = expected_version.filter(|&expected| expected != actual) {
                return Err(TableRefusal::VersionMismatch { expected, actual }.into());
            }
            Ok(Decision::New(ledger.table().decide(&command, actor, now)?.into()))
        };
        self.run_to_the_end(async move { this.settle(&lock, receipt, decide).await }).await
    }

    pub async fn delete_game(self: &Arc<Self>, id: &str) -> Result<(), Error> {
        let (this, lock) = (self.clone(), self.loader.cache.lock(id).await);
        self.run_to_the_end(async move {
            for _ in 0..ATTEMPTS {
                this.loader.make_current(&lock).await?;
                match lock.state.lock().content.ledger(&lock.id) {
                    Ok(_) | Err(Error::GameDamaged(..)) => {}
                    Err(error) => return Err(error),
                }
                if this.delete(&lock, true).await? == WriteOutcome::Done {
                    return Ok(());
                }
            }
            Err(Unavailable.into())
        })
        .await
    }

    /// Runs a write even if the caller goes away, since between the store and memory there is no safe
    /// place to stop.
    async fn run_to_the_end<T: Send + 'static>(
        &self,
        write: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        if self.loader.storage.store().is_none() {
            // There is nothing to wait for, so the write finishes in the poll that starts it.
            self.check_open()?;
            return write.await;
        }
        let _admitted = self.admit()?;
        self.writes.spawn(write).await.unwrap_or(Err(Error::ShuttingDown))
    }

    /// Decides on what is cached, and lets the store say whether that was stale. Anything but a write
    /// that succeeds is believed only once the cache is known to be current.
    async fn settle(
        &self,
        lock: &GameLock,
        receipt: Option<Receipt>,
        decide: impl Fn(Result<&Ledger, Error>, Time) -> Result<Decision, Error>,
    ) -> Result<Box<Change>, Error> {
        let (health, arrived) = (self.loader.storage.health(), self.loader.clock.now());
        for attempt in 0..ATTEMPTS {
            let outages_known = health.check_lease(arrived).is_ok();
            let (current, decision) = {
                let mut state = lock.state.lock();
                let current = attempt > 0 || self.loader.is_current(&state.content);
                (current, decide(self.loader.ledger(lock, &mut state), self.loader.clock.now()))
            };
            match decision {
                // The version would record a deadline that has yet to allow for the stall that it was made in.
                Ok(Decision::New(change)) if !outages_known && change.table.deadline().is_some() => {
                    Box::pin(health.wait_for_lease(arrived)).await?;
                }
                Ok(Decision::New(change)) => match self.commit(lock, &change, receipt).await {
                    Ok(WriteOutcome::Done) => return Ok(change),
                    Ok(WriteOutcome::Conflict) => {}
                    // The game that there is no place for may be one that this request has started before.
                    Err(Error::LimitReached(_)) if !current => {}
                    Err(error) => return Err(error),
                },
                Ok(Decision::Repeat(change)) if current => return Ok(change),
                Err(error) if current => return Err(error),
                _ => {}
            }
            Box::pin(self.loader.catch_up(lock)).await?;
        }
        Err(Unavailable.into())
    }

    /// Nobody can see `change` until the store has it.
    pub async fn commit(
        &self,
        lock: &GameLock,
        change: &Change,
        receipt: Option<Receipt>,
    ) -> Result<WriteOutcome, Error> {
        let (serial, place) = if change.table.version() == 1 {
            self.loader.cache.memory().admit()?;
            (new_serial(change.table.updated()), Some(self.quota.reserve()?))
        } else {
            (lock.state.lock().serial, None)
        };
        if let Some(store) = self.loader.storage.store() {
            let outcome = store.append(Append::new(serial, change, receipt)).await;
            if outcome.inspect_err(|_| self.allow_for_failure(lock, change.table.updated()))? == WriteOutcome::Conflict
            {
                return Ok(WriteOutcome::Conflict);
            }
        }
        place.into_iter().for_each(|place| place.keep());

        let mut state = lock.state.lock();
        (state.serial, state.standby, state.failures) = (serial, false, 0);
        self.loader.cache.append(lock, &mut state, change, receipt);
        self.timers.schedule(&lock.id, &mut state);
        drop(state);
        lock.changed.notify_waiters();
        Ok(WriteOutcome::Done)
    }

    /// A write that fails is an outage for its game, even if the store is working for every other.
    fn allow_for_failure(&self, lock: &GameLock, began: Time) {
        let mut state = lock.state.lock();
        // A replica that does not run the game's clock could not keep the deadline that it would show.
        if !state.standby
            && self.loader.ledger(lock, &mut state).is_ok()
            && let Content::Game(ledger) = &mut state.content
        {
            ledger.allow_for_failure(Outage { from: began, to: self.loader.clock.now() });
            lock.changed.notify_waiters();
        }
    }

    /// Unless `regardless`, only if no other replica has changed the game meanwhile.
    pub async fn delete(&self, lock: &GameLock, regardless: bool) -> Result<WriteOutcome, Error> {
        let deletion = {
            let state = lock.state.lock();
            Deletion { serial: state.serial, version: state.content.head().map_or(0, |head| head.version), regardless }
        };
        if let Some(store) = self.loader.storage.store()
            && store.delete(deletion).await? == WriteOutcome::Conflict
        {
            return Ok(WriteOutcome::Conflict);
        }
        self.quota.release();
        let mut state = lock.state.lock();
        self.timers.cancel(&lock.id, &mut state);
        self.loader.cache.set(lock, &mut state, Content::Empty);
        Ok(WriteOutcome::Done)
    }

    /// Lets a write begin. Shutdown waits for as long as the token is held.
    pub fn admit(&self) -> Result<TaskTrackerToken, Error> {
        // Counted first, so that shutdown either waits for this write or is seen by it.
        let token = self.writes.token();
        self.check_open().map(|()| token)
    }

    pub fn check_open(&self) -> Result<(), Error> {
        if self.closed.load(Ordering::SeqCst) { Err(Error::ShuttingDown) } else { Ok(()) }
    }

    /// Refuses further writes.
    pub fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        self.writes.close();
    }

    /// Once closed, waits for the writes under way.
    pub async fn drained(&self) {
        self.writes.wait().await;
    }
}
