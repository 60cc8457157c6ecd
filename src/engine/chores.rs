//! What the engine does unasked: bots' moves, turn clocks, `auto_advance` and expiry.

use std::{num::NonZero, sync::Arc, thread};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{
    Engine, Error,
    room::{Room, RoomState},
    visit::Visit,
};
use crate::{
    games::{Move, Skill},
    seating::Seat,
    store::{GRACE, Serial, Unavailable, Verdict},
    table::{Actor, Change, Chore, Millis, Time},
};

/// Enough to fill a store's batches, and few enough that a person's call never queues long behind them.
const CHORES_AT_ONCE: usize = 128;
const HINTS_WAITING: usize = 256;
/// How soon a chore is tried again after the store has failed it.
const RETRY: Millis = 500;

/// The blocking threads that strong bots may use.
pub struct Thinkers {
    bots: Arc<Semaphore>,
    /// Hints have threads of their own, so that a person never waits behind tables of bots.
    hints: Arc<Semaphore>,
    hints_waiting: Semaphore,
}

impl Thinkers {
    pub fn new() -> Self {
        let threads = (thread::available_parallelism().map_or(1, NonZero::get) / 2).max(1);
        Self {
            bots: Arc::new(Semaphore::new(threads)),
            hints: Arc::new(Semaphore::new(threads)),
            hints_waiting: Semaphore::new(HINTS_WAITING),
        }
    }
}

/// The thread keeps `permit`, so that a caller who gives up cannot start more than are allowed.
async fn think(permit: OwnedSemaphorePermit, thought: impl FnOnce() -> Option<Move> + Send + 'static) -> Option<Move> {
    let thinking = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        thought()
    });
    thinking.await.ok().flatten()
}

enum Job {
    Chore(Chore),
    Expire,
}

/// What a visit found to do.
enum Work {
    Commit(Serial, Box<Change>),
    Think,
    Expire,
}

fn strong_bot(chore: Chore) -> Option<Seat> {
    match chore {
        Chore::Move { seat, skill: Skill::Strong, .. } => Some(seat),
        _ => None,
    }
}

impl Engine {
    /// The strong bot's move for `player`, and the version that it is for.
    pub async fn suggest(self: &Arc<Self>, id: &str, player: &str) -> Result<(Move, u32), Error> {
        let (thought, version) = self
            .read(id, |table| Ok((table.thought(table.seat_to_move(player)?, Skill::Strong), table.version())))
            .await?;
        let _waiting = self.thinkers.hints_waiting.try_acquire().map_err(|_| {
            Error::LimitReached(format!("{HINTS_WAITING} suggestions are already waiting; ask again in a moment"))
        })?;
        let permit = self.thinkers.hints.clone().acquire_owned().await.map_err(|_| Error::ShuttingDown)?;
        Ok((think(permit, thought).await.ok_or(Error::ShuttingDown)?, version))
    }

    /// What comes next in a room, and when. A game with a chore in prospect is not idle.
    fn next_job(&self, room: &Room, state: &mut RoomState) -> Option<(Time, Job)> {
        let (thinking, delay) = (state.thinking, if state.standby { GRACE } else { 0 });
        let table = self.ledger(room, state).ok()?.table();
        let mut chores = table.chores().peekable();
        let (at, job) = if chores.peek().is_some() {
            let chores = chores.filter(|&(_, chore)| !thinking || strong_bot(chore).is_none());
            chores.min_by_key(|&(at, _)| at).map(|(at, chore)| (at, Job::Chore(chore)))?
        } else {
            let keep = if table.is_over() { self.limits.keep.finished } else { self.limits.keep.idle };
            (table.updated() + keep?, Job::Expire)
        };
        Some((at + delay, job))
    }

    pub(super) fn set_alarm(&self, room: &Arc<Room>, state: &mut RoomState) {
        if let Some((at, _)) = self.next_job(room, state) {
            self.ring_by(room, state, at);
        }
    }

    /// An alarm that is too early is left to ring and be set again, so most moves never touch the queue.
    fn ring_by(&self, room: &Arc<Room>, state: &mut RoomState, at: Time) {
        if state.alarm.is_none_or(|set| at < set) {
            self.clear_alarm(state);
            state.alarm = Some(at);
            self.alarms.add(at, state.serial, room.clone());
        }
    }

    pub(super) fn clear_alarm(&self, state: &mut RoomState) {
        if let Some(at) = state.alarm.take() {
            self.alarms.remove(at, state.serial);
        }
    }

    pub(super) async fn answer_alarms(self: Arc<Self>) {
        let hands = Arc::new(Semaphore::new(CHORES_AT_ONCE));
        while let Ok(hand) = hands.clone().acquire_owned().await {
            let room = self.alarms.next(self.clock).await;
            tokio::spawn(self.clone().answer(room, hand));
        }
    }

    async fn answer(self: Arc<Self>, room: Arc<Room>, hand: OwnedSemaphorePermit) {
        let must_think = self.attend(&room, Visit::work_due).await;
        drop(hand);
        if must_think {
            let choice = self.consider(&room).await;
            self.attend(&room, |visit| visit.work_chosen(choice)).await;
        }
    }

    /// Does whatever work `find` finds, and leaves the room's alarm set. Returns whether a strong bot must think.
    async fn attend(self: &Arc<Self>, room: &Arc<Room>, find: impl FnOnce(&Visit) -> Option<Work>) -> bool {
        let Some(visit) = self.enter(room.clone()).await else { return false };
        let _counted = self.commits.token();
        let outcome = visit.attend(find).await;
        let mut state = room.state.lock();
        self.clear_alarm(&mut state);
        match outcome {
            Ok(_) => self.set_alarm(room, &mut state),
            Err(_) => {
                state.thinking = false;
                self.ring_by(room, &mut state, self.clock.now() + RETRY);
            }
        }
        outcome.unwrap_or(false)
    }

    /// Thinks outside the room, from the table as it is once a thread is free.
    async fn consider(&self, room: &Room) -> Option<Choice> {
        let permit = self.stop.run_until_cancelled(self.thinkers.bots.clone().acquire_owned()).await?.ok()?;
        let (serial, version, seat, thought) = {
            let mut state = room.state.lock();
            let serial = state.serial;
            let table = self.ledger(room, &mut state).ok()?.table();
            let seat =
                table.chores().filter(|&(at, _)| at <= self.clock.now()).find_map(|(_, chore)| strong_bot(chore))?;
            (serial, table.version(), seat, table.thought(seat, Skill::Strong))
        };
        Some(Choice { serial, version, seat, play: think(permit, thought).await? })
    }
}

/// A strong bot's move, good only for the version that it was chosen at.
#[derive(Clone, Copy)]
struct Choice {
    serial: Serial,
    version: u32,
    seat: Seat,
    play: Move,
}

impl Visit {
    async fn attend(&self, find: impl FnOnce(&Self) -> Option<Work>) -> Result<bool, Error> {
        self.engine.check_open()?;
        // No clock may run out while its player could not have moved.
        self.engine.store.condition().check()?;
        if self.room.state.lock().standby {
            self.catch_up().await?;
        }
        let verdict = match find(self) {
            None => return Ok(false),
            Some(Work::Think) => return Ok(true),
            Some(Work::Commit(serial, change)) => self.commit(serial, &change, None).await?,
            Some(Work::Expire) => self.delete(false).await?,
        };
        if verdict == Verdict::Outraced && !self.catch_up().await? {
            return Err(Unavailable.into());
        }
        Ok(false)
    }

    fn work_due(&self) -> Option<Work> {
        let now = self.engine.clock.now();
        let (_, job) = self.engine.next_job(&self.room, &mut self.room.state.lock()).filter(|&(at, _)| at <= now)?;
        let (serial, table) = self.with_ledger(|serial, ledger| Ok((serial, ledger.table().clone()))).ok()?;
        match job {
            Job::Expire => Some(Work::Expire),
            Job::Chore(chore) if strong_bot(chore).is_some() => {
                self.room.state.lock().thinking = true;
                Some(Work::Think)
            }
            Job::Chore(chore) => {
                let (command, actor) = table.command_for(chore)?;
                Some(Work::Commit(serial, table.decide(&command, actor, now).ok()?.into()))
            }
        }
    }

    /// A choice that has gone stale is dropped; if the bot is still to move, it will think again.
    fn work_chosen(&self, choice: Option<Choice>) -> Option<Work> {
        self.room.state.lock().thinking = false;
        let Choice { serial, version, seat, play } = choice?;
        let change = self.with_ledger(|present, ledger| {
            let table = ledger.table();
            let fresh = (present, table.version()) == (serial, version);
            Ok(fresh.then(|| table.decide(&table.move_for(seat, play), Actor::Bot, self.engine.clock.now())))
        });
        Some(Work::Commit(serial, change.ok()??.ok()?.into()))
    }
}
