//! A store in memory that several engines can share, and that goes wrong as its seed says: it delays,
//! fails, loses replies and notices, and carries out writes that it has already given up on.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use rand::{RngExt, SeedableRng};
use tokio::{runtime::Runtime, sync::mpsc};

use super::Rng;
use crate::{
    format::{self, Block},
    store::*,
    table::{Summary, Time},
};

/// One thread and no real time, so that a seed's order of events repeats.
pub fn paused_runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

#[derive(Clone, Copy, Default)]
pub struct Faults {
    /// The longest delay each way, in milliseconds.
    pub delay: u64,
    /// The odds that a call fails and does nothing.
    pub failure: f64,
    /// The odds that a call fails but is carried out, before it returns or after; and that a notice is lost.
    pub uncertainty: f64,
}

pub struct StoredGame {
    pub appends: Vec<Append>,
    wake: Option<Time>,
}

impl StoredGame {
    fn latest(&self) -> &Append {
        self.appends.last().unwrap()
    }

    fn seats(&self) -> &Seats {
        self.appends.iter().rev().find_map(|append| append.seats.as_ref()).unwrap()
    }

    pub fn summary(&self) -> Summary {
        let Append { id, game, head, phase, status, .. } = self.latest();
        summary(id, game, *head, phase, &self.seats().roster, &format::encode_status(*status))
    }

    pub fn blocks(&self) -> Vec<Block> {
        self.appends.iter().map(|append| append.block.clone()).collect()
    }
}

pub struct Database {
    pub games: BTreeMap<Arc<str>, StoredGame>,
    pub deleted: BTreeMap<Arc<str>, StoredGame>,
    pub results: Arc<MemoryResults>,
    pub faults: Faults,
    /// How many writes have lost a race.
    pub conflicts: usize,
    rng: Rng,
    listeners: Vec<mpsc::UnboundedSender<Notice>>,
}

impl Database {
    pub fn new(seed: u64) -> Arc<Mutex<Self>> {
        let (games, deleted, rng) = (BTreeMap::new(), BTreeMap::new(), Rng::seed_from_u64(seed));
        Arc::new(Mutex::new(Self {
            games,
            deleted,
            results: MemoryResults::new(u64::MAX).into(),
            faults: Faults::default(),
            conflicts: 0,
            rng,
            listeners: Vec::new(),
        }))
    }

    pub fn inventory(&self) -> Inventory {
        let wakes = self.games.iter().filter_map(|(id, game)| Some((id.clone(), game.wake?))).collect();
        Inventory { wakes }
    }

    fn notify(&mut self, id: &str, notice: fn(String) -> Notice) {
        for listener in &self.listeners {
            if !self.rng.random_bool(self.faults.uncertainty) {
                listener.send(notice(id.into())).ok();
            }
        }
    }

    fn append(&mut self, append: Append) -> WriteOutcome {
        let follows = |game: &StoredGame| {
            let latest = game.latest();
            (latest.serial, latest.head.version + 1, latest.head.updated)
                == (append.serial, append.head.version, append.previous)
        };
        if append.start.is_some_and(|key| self.results.has_started(key)) {
            return WriteOutcome::StartedBefore;
        }
        if !self.games.get(&append.id).map_or(append.block.first == 1, follows) {
            self.conflicts += 1;
            return WriteOutcome::Conflict;
        }
        self.notify(&append.id, if append.finished { Notice::Ended } else { Notice::Changed });
        append.result.iter().for_each(|result| self.results.push(result.clone()));
        let game = self.games.entry(append.id.clone()).or_insert(StoredGame { appends: Vec::new(), wake: None });
        // As PostgreSQL does, it keeps an earlier time that is still far enough off.
        let is_near = |kept: &Time| {
            append.wake.is_some_and(|due| ((append.head.updated.0 + due.0) / 2..=due.0).contains(&kept.0))
        };
        game.wake = game.wake.filter(is_near).or(append.wake);
        game.appends.push(append);
        WriteOutcome::Done
    }

    fn delete(&mut self, Deletion { serial, version, result, starts }: Deletion) -> WriteOutcome {
        let doomed = |latest: &Append| latest.serial == serial && latest.head.version == version;
        let Some((id, game)) = self.games.extract_if(.., |_, game| doomed(game.latest())).next() else {
            return WriteOutcome::Conflict;
        };
        self.notify(&id, Notice::Deleted);
        result.into_iter().for_each(|result| self.results.push(result));
        starts.into_iter().for_each(|start| self.results.remember(start));
        self.deleted.insert(id, game);
        WriteOutcome::Done
    }

    fn tail(&self, id: &str, known: Option<(Serial, u32)>) -> Option<Tail> {
        let game = self.games.get(id)?;
        let Append { serial, head, .. } = *game.latest();
        let skipped = known.filter(|&(known, _)| known == serial).map_or(0, |(_, version)| version);
        let blocks = game.appends.iter().map(|append| &append.block).filter(|block| block.first > skipped);
        Some(Tail { serial, head, blocks: blocks.cloned().collect() })
    }

    fn scan(&self, scan: Scan, time: impl Fn(&StoredGame) -> Option<Time>) -> Vec<Found> {
        let found = |(id, game): (&Arc<str>, &StoredGame)| {
            Some(Found { id: id.clone(), position: (time(game)?, game.latest().serial) })
        };
        let mut games: Vec<Found> = self.games.iter().filter_map(found).collect();
        games.retain(|game| game.position > scan.after && game.position.0 <= scan.until);
        games.sort_by_key(|game| game.position);
        games.truncate(scan.limit);
        games
    }
}

/// One engine's connection.
pub struct ScriptedStore {
    database: Arc<Mutex<Database>>,
    health: StoreHealth,
    notices: tokio::sync::Mutex<mpsc::UnboundedReceiver<Notice>>,
    cut: AtomicBool,
}

impl ScriptedStore {
    pub fn new(database: &Arc<Mutex<Database>>) -> Self {
        let (listener, notices) = mpsc::unbounded_channel();
        database.lock().listeners.push(listener);
        Self { database: database.clone(), health: StoreHealth::working(), notices: notices.into(), cut: false.into() }
    }

    /// As if its process had been killed: no call reaches the database any more.
    pub fn cut(&self) {
        self.cut.store(true, Ordering::SeqCst);
    }

    async fn call<T: Send>(&self, run: impl FnOnce(&mut Database) -> T + Send + 'static) -> Result<T, Unavailable> {
        let (there, back, fails, uncertain, late) = {
            let Database { rng, faults, .. } = &mut *self.database.lock();
            let mut delay = || Duration::from_millis(rng.random_range(0..=faults.delay));
            (delay(), delay(), rng.random_bool(faults.failure), rng.random_bool(faults.uncertainty), rng.random())
        };
        let wait = async |delay: Duration| {
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
        };
        wait(there).await;
        if fails || self.cut.load(Ordering::SeqCst) {
            return Err(Unavailable);
        }
        if uncertain && late {
            let database = self.database.clone();
            tokio::spawn(async move {
                wait(3 * back).await;
                run(&mut database.lock());
            });
            return Err(Unavailable);
        }
        let answer = run(&mut self.database.lock());
        wait(back).await;
        if uncertain { Err(Unavailable) } else { Ok(answer) }
    }
}

impl fmt::Display for ScriptedStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a scripted store")
    }
}

#[tonic::async_trait]
impl Store for ScriptedStore {
    fn health(&self) -> &StoreHealth {
        &self.health
    }

    fn secret(&self) -> &[u8] {
        b"scripted"
    }

    async fn append(&self, append: Append) -> Result<WriteOutcome, Unavailable> {
        self.call(move |database| database.append(append)).await
    }

    async fn insert(&self, game: WholeGame) -> Result<WriteOutcome, Unavailable> {
        let WholeGame { id, serial, game, head, phase, finished, wake, status, seats, start, mut blocks, .. } = game;
        let (phase, status) =
            (format::phase_name(format::parse_phase(&phase)), format::decode_status(&status).unwrap());
        let (game, seats, block, previous) = (game.into(), Some(seats), blocks.remove(0), Time(0));
        let (not_after, result) = (None, None);
        self.append(Append {
            id,
            serial,
            game,
            head,
            previous,
            phase,
            finished,
            wake,
            not_after,
            status,
            seats,
            start,
            result,
            block,
        })
        .await
    }

    async fn delete(&self, deletion: Deletion) -> Result<WriteOutcome, Unavailable> {
        self.call(move |database| database.delete(deletion)).await
    }

    async fn load(&self, id: &Arc<str>) -> Result<Option<Tail>, Unavailable> {
        let id = id.clone();
        self.call(move |database| database.tail(&id, None)).await
    }

    /// It knows nothing of those who have left.
    async fn listed(&self, range: &Range) -> Result<Vec<Arc<str>>, Unavailable> {
        let range = range.clone();
        let listed = move |database: &mut Database| {
            let games = database.games.range(Arc::from(&*range.from)..).filter(|(_, game)| {
                range.kinds().contains(&game.latest().finished)
                    && (range.term == EVERY_GAME || game.seats().terms.lines().any(|term| term == range.term))
            });
            games.take(range.limit).map(|(id, _)| id.clone()).collect()
        };
        self.call(listed).await
    }

    async fn summaries(&self, ids: &[Arc<str>]) -> Result<Vec<Summary>, Unavailable> {
        let ids = ids.to_vec();
        self.call(move |database| ids.iter().filter_map(|id| database.games.get(id)).map(StoredGame::summary).collect())
            .await
    }

    async fn unchanged(&self, finished: bool, scan: Scan) -> Result<Vec<Found>, Unavailable> {
        let time = move |game: &StoredGame| {
            let &Append { serial, head, finished: is_over, .. } = game.latest();
            (game.wake.is_none() && is_over == finished && serial <= scan.last_serial()).then_some(head.updated)
        };
        self.call(move |database| database.scan(scan, time)).await
    }

    async fn close(&self) {
        self.cut();
    }
}

#[tonic::async_trait]
impl ResultLog for ScriptedStore {
    async fn results(&self, from: i64, limit: usize) -> Result<Vec<Logged>, Unavailable> {
        self.call(|database| database.results.clone()).await?.results(from, limit).await
    }

    async fn drop_results(&self, time: Time) -> Result<bool, Unavailable> {
        self.call(|database| database.results.clone()).await?.drop_results(time).await
    }
}

#[tonic::async_trait]
impl SharedStore for ScriptedStore {
    async fn load_after(&self, id: &Arc<str>, serial: Serial, version: u32) -> Result<Option<Tail>, Unavailable> {
        let id = id.clone();
        self.call(move |database| database.tail(&id, Some((serial, version)))).await
    }

    async fn overdue(&self, scan: Scan) -> Result<Vec<Found>, Unavailable> {
        self.call(move |database| database.scan(scan, |game| game.wake)).await
    }

    async fn claim(&self, serials: &[Serial], before: Time, now: Time) -> Result<Vec<Serial>, Unavailable> {
        let mut serials = serials.to_vec();
        let claim = move |database: &mut Database| {
            serials.retain(|&serial| {
                let game = database.games.values_mut().find(|game| game.latest().serial == serial);
                game.and_then(|game| game.wake.as_mut().filter(|wake| **wake <= before))
                    .map(|wake| *wake = now)
                    .is_some()
            });
            serials
        };
        self.call(claim).await
    }

    async fn postpone(&self, serial: Serial, version: u32, wake: Time) -> Result<(), Unavailable> {
        let unmoved =
            move |game: &&mut StoredGame| (game.latest().serial, game.latest().head.version) == (serial, version);
        self.call(move |database| database.games.values_mut().filter(unmoved).for_each(|game| game.wake = Some(wake)))
            .await
    }

    async fn notice(&self) -> Option<Notice> {
        self.notices.lock().await.recv().await
    }
}
