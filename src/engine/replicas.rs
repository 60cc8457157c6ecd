//! What a replica does because others write to its store too. None of it talks to another replica.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream};

use super::{
    Engine, Error,
    room::{Holding, Room},
    visit::Visit,
};
use crate::{
    store::{GRACE, Tail, record},
    table::{Damage, Ledger, Millis},
};

const PATROL: Duration = Duration::from_secs(1);
const FETCHES_AT_ONCE: usize = 256;
/// How many games the cache looks at, at most, to find one to evict.
const EVICTION_SCAN: usize = 64;

fn extend(mut ledger: Option<Ledger>, id: &str, tail: &Tail) -> Result<Ledger, Damage> {
    for stored in &tail.records {
        record::restore(&mut ledger, id, stored.version, &stored.bytes)?;
    }
    let ledger = record::finish(ledger, tail.version)?;
    let astray = Damage { version: tail.version, cause: "the records do not add up to the game's row" };
    if ledger.table().updated() == tail.updated { Ok(ledger) } else { Err(astray) }
}

impl Visit {
    /// Brings the room up to date with a shared store. Returns whether it was behind.
    pub(super) async fn catch_up(&self) -> Result<bool, Error> {
        let Self { engine, room, .. } = self;
        if !engine.is_replica() {
            return Ok(false);
        }
        loop {
            let known = self
                .with_ledger(|serial, ledger| Ok((serial, ledger.table().version(), ledger.table().updated())))
                .ok();
            let asked = Instant::now();
            let tail = engine.store.fetch(&room.id, known.map(|(serial, version, _)| (serial, version))).await?;
            if known.is_none() && tail.is_some() {
                engine.make_room();
            }
            let mut state = room.state.lock();
            state.checked = Some(asked);
            if known.is_some() && known == tail.as_ref().map(|tail| (tail.serial, tail.version, tail.updated)) {
                return Ok(false);
            }
            let cached = engine.move_out(room, &mut state, Holding::Nothing);
            let Some(tail) = tail else { return Ok(true) };
            let cached = cached.filter(|_| state.serial == tail.serial);
            let was_cached = cached.is_some();
            match extend(cached, &room.id, &tail) {
                // The cache may be what is wrong: a failover can lose writes that it holds. Read the game afresh.
                Err(_) if was_cached => (state.rewinds, state.checked) = (state.rewinds.wrapping_add(1), None),
                game => {
                    state.standby = true;
                    engine.move_in(room, &mut state, tail.serial, game);
                    return Ok(true);
                }
            }
        }
    }
}

impl Engine {
    /// Evicts games until the cache has a free place. A watched or busy game stays, and one that has
    /// been used lately gets a second chance.
    pub(super) fn make_room(self: &Arc<Self>) {
        for attempt in 0..2 * EVICTION_SCAN {
            if self.census.places() < self.limits.max_games {
                return;
            }
            let Some(visit) = self.registry.next_in_turn().and_then(|room| self.try_enter(room)) else { continue };
            let mut state = visit.room.state.lock();
            let spared = std::mem::take(&mut state.used) && attempt < EVICTION_SCAN;
            if !spared && !self.audience.watches(state.serial) {
                self.move_out(&visit.room, &mut state, Holding::Nothing);
            }
        }
    }

    /// A failure is left for the next patrol.
    async fn refresh(self: &Arc<Self>, room: Arc<Room>) {
        if let Some(visit) = self.enter(room).await {
            visit.catch_up().await.ok();
        }
    }

    /// Wakes watches as soon as another replica says that their game has changed.
    pub(super) async fn follow_notices(self: Arc<Self>) {
        let notices = stream::unfold((), |()| async { Some((self.store.notice().await?, ())) });
        let follow = notices.for_each_concurrent(FETCHES_AT_ONCE, async |notice| {
            let Some(room) = self.registry.get(&notice.id) else { return };
            let serial = room.state.lock().serial;
            if notice.deleted || self.audience.watches(serial) {
                self.refresh(room).await;
            }
        });
        follow.await;
    }

    /// Makes up for lost notices and dead replicas.
    pub(super) async fn patrol(self: Arc<Self>) {
        loop {
            tokio::time::sleep(PATROL).await;
            stream::iter(self.audience.rooms()).for_each_concurrent(FETCHES_AT_ONCE, |room| self.refresh(room)).await;
            // Each sweep stops in time for the next, however much is left.
            let next = self.clock.now() + PATROL.as_millis() as Millis;
            while self.sweep().await.is_ok_and(|found| found > 0) && self.clock.now() < next {}
        }
    }

    /// Takes over overdue games and deletes expired ones. Returns how many it found.
    async fn sweep(self: &Arc<Self>) -> Result<usize, Error> {
        let now = self.clock.now();
        let overdue = self.store.claim_overdue(now + -GRACE, now).await?;
        let found = overdue.len() + self.store.expire(self.limits.keep, now).await?;
        stream::iter(overdue).for_each_concurrent(FETCHES_AT_ONCE, |id| self.take_over(id)).await;
        Ok(found)
    }

    async fn take_over(self: &Arc<Self>, id: String) {
        let visit = self.visit_or_open(&id.into()).await;
        if visit.catch_up().await.is_ok() {
            let mut state = visit.room.state.lock();
            state.standby = false;
            self.set_alarm(&visit.room, &mut state);
        }
    }
}
