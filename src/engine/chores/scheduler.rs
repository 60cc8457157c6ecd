//! Doing what falls due: bots' moves, turn clocks, `auto_advance` and expiry.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use tokio::sync::Semaphore;

use super::{
    autoplay,
    expiries::Expiries,
    thinker::{Choice, Thinker},
};
use crate::{
    engine::{
        Error,
        cache::{GameLock, Pin, loader::Loader},
        commit::Committer,
        sources::Sources,
        timers::{
            Timers,
            jobs::{Job, Retention, next_job},
        },
    },
    store::{Unavailable, WriteOutcome},
    table::{Actor, Change, Chore, EndReason, Millis, Table, Time},
};

/// Enough to fill a store's batches, and few enough that a person's call never queues long behind them.
const JOBS_AT_ONCE: usize = 128;
/// How soon a job is tried again after the store has failed it.
const RETRY: Millis = 500;
/// How late a timer may ring on an idle machine.
const TIMER_SLACK: Millis = 3;
/// A chore that the rules refuse is tried again after a second, and then after twice as long each time, up to this often.
const DOUBLINGS: u8 = 6;

/// Why a game is being looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// This process set a timer for it.
    Timer,
    /// This replica has claimed its chores, which the store has as overdue.
    Takeover,
    /// The store finds it old enough to expire.
    Age,
}

pub struct Scheduler {
    pub loader: Arc<Loader>,
    pub committer: Arc<Committer>,
    pub timers: Arc<Timers>,
    pub thinker: Thinker,
    pub sources: Sources,
    pub keep: Retention,
    pub expiries: Arc<Expiries>,
}

impl Scheduler {
    pub fn now(&self) -> Time {
        self.loader.clock.now()
    }

    pub async fn run(self: Arc<Self>) {
        let permits = Arc::new(Semaphore::new(JOBS_AT_ONCE));
        while let Ok(permit) = permits.clone().acquire_owned().await {
            let (this, id) = (self.clone(), self.timers.next(&self.loader.clock).await);
            tokio::spawn(async move {
                this.attend(id, Cause::Timer).await.ok();
                drop(permit);
            });
        }
    }

    /// Loads a game if need be, does the job that is due, and sets its timer for the next. It must be
    /// given a task of its own, since it may not be cancelled. Returns whether a scan of the store should pass it over.
    pub async fn attend(self: Arc<Self>, id: Arc<str>, cause: Cause) -> Result<bool, Error> {
        let lock = self.loader.cache.lock(&id).await;
        let outcome = self.do_job(&lock, cause).await;
        self.reschedule(&lock, outcome)?;
        // A game whose rules are missing is left to other replicas. An old one that is paused cannot expire until it changes.
        let is_stuck = |table: &Table| table.missing_rules().is_some() || cause == Cause::Age && table.is_paused();
        Ok(lock.state.lock().content.ledger(&id).is_ok_and(|ledger| is_stuck(ledger.table())))
    }

    async fn do_job(self: &Arc<Self>, lock: &GameLock, cause: Cause) -> Result<(), Error> {
        let _admitted = self.committer.admit()?;
        // A timer acts on the cached game, since the store refuses a write that is based on a stale one. But a game that has
        // been evicted since its timer was set must be loaded, and its chores still belong to this replica.
        if cause != Cause::Timer || lock.state.lock().timer.is_none() {
            self.loader.make_current(lock).await?;
            lock.state.lock().standby &= cause != Cause::Timer;
        }
        // Checked first, so that the table below has allowed for every outage up to this time.
        let now = self.now();
        self.loader.storage.check_outages_are_known(now)?;
        let (serial, table, next) = {
            let mut state = lock.state.lock();
            let (serial, thinking, standby) = (state.serial, state.thinking, state.standby);
            let table = self.loader.ledger(lock, &mut state)?.table();
            // An empty table that an earlier release paused has no time in the store, and is found by its age.
            let is_anybodys = |job: &Job| matches!(job, Job::Expire | Job::Chore(Chore::GiveUp));
            let next = next_job(table, thinking, self.keep)
                .filter(|(_, job)| !standby || cause == Cause::Takeover || is_anybodys(job));
            let table = table.clone();
            // A claim that comes early leaves the game to its own replica, which alone can give back the time of a failed write.
            state.standby &= cause != Cause::Takeover || next.is_some_and(|(at, _)| at > now);
            (serial, table, next)
        };
        match next {
            Some((at, _)) if at > now => match self.loader.storage.shared() {
                // Tell the store the new deadline. Other replicas go by it, and would otherwise take the game over too early.
                Some(store) if cause == Cause::Takeover || table.has_failed_writes() => {
                    Ok(store.postpone(serial, table.version(), table.next_chore_time().unwrap_or(at)).await?)
                }
                _ => Ok(()),
            },
            None => Ok(()),
            Some((_, Job::Expire)) => self.expire(lock, table.is_over()).await,
            Some((_, Job::Chore(chore))) => {
                // No clock may run out while its player could not have moved.
                self.loader.storage.health().check()?;
                let change = match chore {
                    Chore::Move { seat, skill, actor } if table.searches(skill) => {
                        let choice = self.thinker.pool.search_briefly((self.sources.bot)(&table, seat, skill)).await;
                        autoplay::make_move(self.sources, &table, seat, choice, actor, now)
                    }
                    _ => autoplay::do_chore(self.sources, &table, chore, now),
                };
                self.commit(lock, change).await
            }
            Some((_, Job::Think(..))) => {
                self.loader.storage.health().check()?;
                let mut state = lock.state.lock();
                state.thinking = true;
                tokio::spawn(self.clone().think(self.loader.cache.pin(lock, &mut state)));
                Ok(())
            }
        }
    }

    async fn expire(&self, lock: &GameLock, finished: bool) -> Result<(), Error> {
        let outcome = self.committer.delete(lock, EndReason::Expired).await?;
        if outcome == WriteOutcome::Done {
            tracing::debug!(game = ?lock.id, finished, "a game has expired");
            let counters = &self.committer.counters;
            if finished { &counters.expired_finished } else { &counters.expired_idle }.fetch_add(1, Relaxed);
            self.expiries.count(finished);
        }
        self.conclude(lock, outcome).await
    }

    /// With no `change`, the rules accept nothing here, and only a caller can move the game on.
    async fn commit(&self, lock: &GameLock, change: Option<Box<Change>>) -> Result<(), Error> {
        let Some(change) = change else {
            let mut state = lock.state.lock();
            state.failures = state.failures.saturating_add(1);
            tracing::error!(game = ?lock.id, tries = state.failures, "a game cannot go on by itself; abandon its round, or delete it");
            return Ok(());
        };
        self.conclude(lock, self.committer.commit(lock, &change, None).await?).await
    }

    /// After a conflict, loads the other replica's version. That replica runs the game's chores from then on.
    async fn conclude(&self, lock: &GameLock, outcome: WriteOutcome) -> Result<(), Error> {
        if outcome == WriteOutcome::Conflict && !Box::pin(self.loader.catch_up(lock)).await? {
            return Err(Unavailable.into());
        }
        Ok(())
    }

    fn reschedule(&self, lock: &GameLock, outcome: Result<(), Error>) -> Result<(), Error> {
        let mut state = lock.state.lock();
        self.timers.cancel(&lock.id, &mut state);
        match outcome {
            Ok(()) if state.failures > 0 => {
                self.timers.ring_by(&lock.id, self.now() + (1_000 << (state.failures - 1).min(DOUBLINGS)));
            }
            Ok(()) => self.timers.schedule(&lock.id, &mut state),
            Err(Error::StoreUnavailable(_)) => self.timers.ring_by(&lock.id, self.now() + RETRY),
            Err(_) => {}
        }
        outcome
    }

    /// A choice that has gone stale is dropped; if the bot is still to move, it will think again.
    async fn think(self: Arc<Self>, game: Pin) {
        let choice = self.thinker.choose(&game).await;
        let lock = self.loader.cache.lock(&game.id).await;
        game.state.lock().thinking = false;
        if !Arc::ptr_eq(&lock, &game) {
            // It has been deleted, and any timer under its id is another game's.
            return;
        }
        let outcome = self.play(&lock, choice).await;
        self.reschedule(&lock, outcome).ok();
    }

    async fn play(&self, lock: &GameLock, choice: Option<Choice>) -> Result<(), Error> {
        let (_admitted, now) = (self.committer.admit()?, self.now());
        let Some(choice) = choice else { return Ok(()) };
        let if_due =
            |serial, table: &Table| Some((choice.due(serial, table).filter(|&due| due <= now)?, table.clone()));
        let Some((due, table)) = self.thinker.look(lock, if_due) else { return Ok(()) };
        // The move is stamped with the time that it was due. A timer's lateness could otherwise show how long the bot thought.
        let time = if now.since(due) <= TIMER_SLACK { due.max(table.updated().min(now)) } else { now };
        self.commit(lock, autoplay::make_move(self.sources, &table, choice.seat, choice.play, Actor::Bot, time)).await
    }
}
