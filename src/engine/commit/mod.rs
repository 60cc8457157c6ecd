//! The one path by which a game changes, for callers, bots and clocks alike: decide, store, install, announce.

pub mod counters;
pub mod import;
pub mod quota;
pub mod request;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use tokio::sync::Semaphore;
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use self::{
    counters::Counters,
    quota::{Place, Quota},
    request::Request,
};
use super::{
    Error,
    cache::{GameLock, game::Content, loader::Loader},
    feeds::{Feeds, Happened},
    sources::Sources,
    timers::Timers,
};
use crate::{
    store::{
        self, Append, Deletion, NewResult, PastStart, Serial, StartKey, Storage, Unavailable, WriteOutcome, new_serial,
    },
    table::{Change, EndReason, GameResult, Ledger, Outage, Receipt, Setup, Time},
};

/// How often a write is tried after losing to another replica. Each loss means that the game moved on,
/// so only a table of bots at full tilt could use these up.
const ATTEMPTS: usize = 1_000;

/// A change is boxed, since each future on the way to the store would otherwise hold a copy.
enum Decision {
    New(Box<Change>),
    /// This request has been accepted before.
    Repeat(Box<Change>),
}

pub struct Committer {
    loader: Arc<Loader>,
    timers: Arc<Timers>,
    feeds: Arc<Feeds>,
    quota: Quota,
    sources: Sources,
    pub counters: Counters,
    /// Exports are read one at a time, so that they take at most one core from play.
    imports: Arc<Semaphore>,
    /// The writes that shutdown must wait for.
    writes: TaskTracker,
    closed: AtomicBool,
}

impl Committer {
    pub fn new(loader: Arc<Loader>, timers: Arc<Timers>, feeds: Arc<Feeds>, quota: Quota, sources: Sources) -> Self {
        Self {
            loader,
            timers,
            feeds,
            quota,
            sources,
            counters: Counters::default(),
            imports: Semaphore::new(1).into(),
            writes: TaskTracker::new(),
            closed: false.into(),
        }
    }

    pub async fn start_game(self: &Arc<Self>, setup: Setup, receipt: Option<Receipt>) -> Result<Box<Change>, Error> {
        let (this, lock) = (self.clone(), self.loader.cache.lock(&setup.id).await);
        // One copy of the id serves the game and every index.
        let (setup, sources) = (Arc::new(Setup { id: lock.id.clone(), ..setup }), self.sources);
        let decide = move |ledger: Result<&Ledger, Error>, now| match ledger {
            Ok(ledger) => ledger
                .repeat(receipt)?
                .map(|first| Decision::Repeat(first.into()))
                .ok_or_else(|| Error::GameExists(setup.id.clone())),
            Err(Error::GameNotFound(_)) => sources.start(&setup, now).map(Decision::New),
            Err(error) => Err(error),
        };
        self.run_to_the_end(async move { this.settle(&lock, receipt, decide).await }).await
    }

    pub async fn change(self: &Arc<Self>, id: &str, request: Request) -> Result<Box<Change>, Error> {
        let (this, lock) = (self.clone(), self.loader.cache.lock(id).await);
        let (Request { command, actor, receipt, expected }, sources) = (request, self.sources);
        let decide = move |ledger: Result<&Ledger, Error>, now| {
            let ledger = ledger?;
            if let Some(change) = ledger.repeat(receipt)? {
                return Ok(Decision::Repeat(change.into()));
            }
            expected.check(ledger.table())?;
            sources.decide(ledger.table(), &command, actor, now).map(Decision::New)
        };
        self.run_to_the_end(async move { this.settle(&lock, receipt, decide).await }).await
    }

    pub async fn delete_game(self: &Arc<Self>, id: &str) -> Result<(), Error> {
        let (this, lock) = (self.clone(), self.loader.cache.lock(id).await);
        self.run_to_the_end(async move {
            for _ in 0..ATTEMPTS {
                this.loader.make_current(&lock).await?;
                if this.delete(&lock, EndReason::Deleted).await? == WriteOutcome::Done {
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
        self.writes.spawn(write).await?
    }

    /// Decides on the cached game, and tries to store the change. A refusal or a repeat is given only once the cache is
    /// known to be current, since nothing would otherwise show that it was stale.
    async fn settle(
        &self,
        lock: &GameLock,
        receipt: Option<Receipt>,
        decide: impl Fn(Result<&Ledger, Error>, Time) -> Result<Decision, Error>,
    ) -> Result<Box<Change>, Error> {
        let (health, arrived) = (self.loader.storage.health(), self.loader.clock.now());
        for attempt in 0..ATTEMPTS {
            let outages_known = self.loader.storage.check_outages_are_known(arrived).is_ok();
            let (current, decision) = {
                let mut state = lock.state.lock();
                let current = attempt > 0 || self.loader.is_current(&state.content);
                (current, decide(self.loader.ledger(lock, &mut state), self.loader.clock.now()))
            };
            match decision {
                // The store has stalled, and the outage is not recorded yet. Wait for that, so that the new deadline allows for it.
                Ok(Decision::New(change)) if !outages_known && change.entry.clock.is_some() => {
                    Box::pin(health.wait_for_lease(arrived)).await?;
                }
                Ok(Decision::New(change)) => match self.commit(lock, &change, receipt).await {
                    Ok(WriteOutcome::Done) => return Ok(change),
                    Ok(WriteOutcome::Conflict) => {}
                    Ok(WriteOutcome::StartedBefore) => return Err(Error::GameStartedBefore(lock.id.clone())),
                    // This may be a repeat of a start that succeeded, which needs no room. Look in the store before refusing.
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
            if let (Storage::Memory { results, .. }, Some(receipt)) = (&self.loader.storage, receipt)
                && results.has_started(StartKey::new(&lock.id, receipt))
            {
                return Ok(WriteOutcome::StartedBefore);
            }
            (new_serial(change.table.updated()), Some(self.reserve_place()?))
        } else {
            (lock.state.lock().serial, None)
        };
        let happened = if change.table.is_over() { Happened::End } else { Happened::Change };
        if let Some(store) = self.loader.storage.store() {
            let outcome = store.append(Append::new(serial, change, receipt)).await.inspect_err(|_| {
                self.allow_for_failure(lock, change.table.updated());
                self.feeds.note(&lock.id, happened);
            });
            if outcome? != WriteOutcome::Done {
                return Ok(outcome?);
            }
        } else {
            self.keep_in_memory(change.table.result().map(NewResult::from), Vec::new());
        }
        if let Some(place) = place {
            place.keep();
        }

        let mut state = lock.state.lock();
        (state.serial, state.standby, state.failures) = (serial, false, 0);
        self.count(&state.content, change);
        self.loader.cache.append(lock, &mut state, change, receipt);
        self.timers.schedule(&lock.id, &mut state);
        drop(state);
        lock.changed.notify_waiters();
        self.feeds.note(&lock.id, happened);
        Ok(WriteOutcome::Done)
    }

    fn reserve_place(&self) -> Result<Place<'_>, Error> {
        self.loader.cache.memory().admit()?;
        self.quota.reserve()
    }

    fn keep_in_memory(&self, result: Option<NewResult>, starts: Vec<PastStart>) {
        if let Storage::Memory { results, .. } = &self.loader.storage {
            if let Some(result) = result {
                results.push(result);
            }
            starts.into_iter().for_each(|start| results.remember(start));
        }
    }

    fn count(&self, before: &Content, change: &Change) {
        if matches!(before, Content::Game(ledger) if ledger.table().timeouts() < change.table.timeouts()) {
            self.counters.timeouts.fetch_add(1, Ordering::Relaxed);
        }
        if let Some(ending) = change.table.ending() {
            self.counters.count_ending(ending.reason);
        }
    }

    /// A write that fails is an outage for its game, even if the store is working for every other.
    fn allow_for_failure(&self, lock: &GameLock, began: Time) {
        let mut state = lock.state.lock();
        // Only the replica that runs the game's clock can give the time back.
        if !state.standby
            && self.loader.ledger(lock, &mut state).is_ok()
            && let Content::Game(ledger) = &mut state.content
        {
            ledger.note_failed_write(Outage { from: began, to: self.loader.clock.now() });
            lock.changed.notify_waiters();
        }
    }

    /// Only if no other replica has changed the game meanwhile. If it has not ended, `reason` is its result's.
    pub async fn delete(&self, lock: &GameLock, reason: EndReason) -> Result<WriteOutcome, Error> {
        let (serial, version, remains) = {
            let mut state = lock.state.lock();
            let (serial, version) = (state.serial, state.content.head().map_or(0, |head| head.version));
            (serial, version, state.content.ledger(&lock.id).map(|ledger| self.remains_of(ledger, reason)))
        };
        let (result, starts) = match remains {
            Err(Error::GameDamaged(..)) => (self.result_of_damaged(&lock.id, serial, version).await?, Vec::new()),
            remains => remains?,
        };
        let (unfinished, result) = (result.is_some(), result.map(NewResult::from));
        if let Some(store) = self.loader.storage.store() {
            if store.delete(Deletion { serial, version, result, starts }).await? == WriteOutcome::Conflict {
                return Ok(WriteOutcome::Conflict);
            }
        } else {
            self.keep_in_memory(result, starts);
        }
        if unfinished {
            self.counters.count_ending(reason);
        }
        self.quota.release();
        let mut state = lock.state.lock();
        self.timers.cancel(&lock.id, &mut state);
        self.loader.cache.set(lock, &mut state, Content::Empty);
        self.feeds.note(&lock.id, Happened::Deletion);
        Ok(WriteOutcome::Done)
    }

    /// What outlives a game that is deleted now: its result, unless it has had one, and the requests that made it.
    fn remains_of(&self, ledger: &Ledger, reason: EndReason) -> (Option<GameResult>, Vec<PastStart>) {
        let table = ledger.table();
        let result = table.result_if_cut_short(reason, self.loader.clock.now());
        let last_change = table.just_imported().map_or(table.updated(), |imported| imported.time);
        let ended = result.as_ref().map_or(last_change, |result| result.ended);
        let past = |receipt| PastStart { ended, key: StartKey::new(table.id(), receipt) };
        (result, ledger.first_receipts().map(past).collect())
    }

    async fn result_of_damaged(
        &self,
        id: &Arc<str>,
        serial: Serial,
        version: u32,
    ) -> Result<Option<GameResult>, Error> {
        let Some(store) = self.loader.storage.store() else { return Ok(None) };
        let summary = store.summaries(std::slice::from_ref(id)).await?.pop();
        Ok(GameResult::of_unreadable(id, version, summary, store::start_time(serial)..self.loader.clock.now()))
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
