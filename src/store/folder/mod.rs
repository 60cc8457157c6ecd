//! The folder store: one SQLite file, and one thread that does all of its reading and writing.
//!
//! A table keyed by game would dirty a page for each move. So a move goes only into a log, where a whole
//! batch is one row, and the archiver later moves the log's blocks to their games and cuts it. Start-up
//! reads that short log and nothing else of any game. `docs/storage.md` describes the tables.

mod archive;
mod copy;
mod disk;
mod files;
mod games;
mod listings;
mod log;
mod mark;
mod release_1;
mod results;
mod schema;
mod starts;
mod upgrade;
mod upkeep;
mod uptime;
mod worker;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
};

pub use copy::{Reader, Writer};
use rusqlite::{Connection, config::DbConfig};
use tokio::sync::{Semaphore, oneshot};
use worker::{Job, Worker, Write};

use super::{
    Append, Deletion, Found, Inventory, Logged, Range, ResultLog, Scan, Serial, Store, StoreHealth, Tail, Unavailable,
    WholeGame, WriteOutcome,
};
use crate::{
    format,
    system::clock::Clock,
    table::{Summary, Time},
};

/// A page takes the thread for a millisecond or two, and a crowd of them must not hold up moves.
const LISTS_AT_ONCE: usize = 2;
/// The log is held in memory too, and may take one part in this many of `--max-memory`.
const MEMORY_FOR_LOG: u64 = 32;

pub struct Folder {
    path: PathBuf,
    jobs: mpsc::Sender<Job>,
    lists: Semaphore,
    recently_listed: Arc<listings::RecentlyListed>,
    health: Arc<StoreHealth>,
    secret: Vec<u8>,
}

impl Folder {
    /// Blocks, and for long if the folder must be migrated.
    pub fn open(path: &Path, clock: Clock, max_memory: u64) -> Result<(Self, Inventory), String> {
        let mut files = files::open(path)?;
        let unreadable = |error: rusqlite::Error| format!("cannot be read: {error}");
        let secret = files.database.query_row("SELECT secret FROM meta", [], |row| row.get(0)).map_err(unreadable)?;
        let log = log::Log::read(&files.database, (max_memory / MEMORY_FOR_LOG).try_into().unwrap_or(usize::MAX))
            .map_err(unreadable)?;
        files.mark.check(&log).inspect_err(|_| {
            // Closing would empty the WAL, whose frames after the damage may be the only copy of those changes.
            files.database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).ok();
        })?;
        upgrade::migrate(&mut files.database, &log).map_err(|error| format!("cannot be migrated: {error}"))?;
        let inventory = games::inventory(&files.database, &log, clock.now()).map_err(unreadable)?;
        let uptime = uptime::Uptime::resume(&files.database, files.mark.alive(), clock).map_err(unreadable)?;

        let health = uptime.health.clone();
        let (jobs, inbox) = mpsc::channel();
        let worker = Worker::new(files, log, uptime);
        let thread = thread::Builder::new().name("folder-store".into()).spawn(move || worker.run(&inbox));
        thread.map_err(|error| format!("cannot be given a thread: {error}"))?;
        let (lists, recently_listed) = (Semaphore::new(LISTS_AT_ONCE), Arc::default());
        Ok((Self { path: path.into(), jobs, lists, recently_listed, health, secret }, inventory))
    }

    async fn write(&self, write: Write) -> Result<WriteOutcome, Unavailable> {
        let (reply, outcome) = oneshot::channel();
        self.jobs.send(Job::Write(write, reply)).map_err(|_| Unavailable)?;
        outcome.await.map_err(|_| Unavailable)
    }

    /// Reads go on while writes fail.
    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection, &log::Log) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Unavailable> {
        let (reply, answer) = oneshot::channel();
        let job = Job::Read(Box::new(move |database, log| drop(reply.send(query(database, log)))));
        self.jobs.send(job).map_err(|_| Unavailable)?;
        answer.await.map_err(|_| Unavailable)?.map_err(|error| {
            tracing::error!(cause = error.to_string(), "the folder cannot be read");
            Unavailable
        })
    }
}

/// A row that fails its checks is passed over for the game's own records, if those can be read.
fn summary(
    database: &Connection,
    log: &log::Log,
    id: &Arc<str>,
    likely: Option<Serial>,
) -> rusqlite::Result<Option<Summary>> {
    match games::summary(database, log, id, likely)? {
        Some((damaged, false)) => {
            tracing::error!(game = ?id, "a game's line in the list is damaged");
            let game = archive::load(database, log, id)?
                .and_then(|tail| format::restore(id, &tail.blocks, Some(tail.head)).ok());
            Ok(Some(game.map_or(damaged, |ledger| ledger.table().summary())))
        }
        sound => Ok(sound.map(|(summary, _)| summary)),
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "games are kept in the folder {:?}", self.path)
    }
}

#[tonic::async_trait]
impl Store for Folder {
    fn health(&self) -> &StoreHealth {
        &self.health
    }

    fn secret(&self) -> &[u8] {
        &self.secret
    }

    async fn append(&self, append: Append) -> Result<WriteOutcome, Unavailable> {
        self.health.check()?;
        self.write(Write::Append(append)).await
    }

    async fn insert(&self, game: WholeGame) -> Result<WriteOutcome, Unavailable> {
        self.health.check()?;
        self.write(Write::Insert(game)).await
    }

    /// It is tried even while the store is down, since it is what frees a full disk.
    async fn delete(&self, deletion: Deletion) -> Result<WriteOutcome, Unavailable> {
        self.write(Write::Delete(deletion)).await
    }

    async fn load(&self, id: &Arc<str>) -> Result<Option<Tail>, Unavailable> {
        let id = id.clone();
        self.read(move |database, log| archive::load(database, log, &id)).await
    }

    async fn listed(&self, range: &Range) -> Result<Vec<Arc<str>>, Unavailable> {
        let (_turn, range, recent) = (self.lists.acquire().await, range.clone(), self.recently_listed.clone());
        self.read(move |database, _| listings::read(database, &range, &recent)).await
    }

    /// A game whose row is on a damaged page is left out.
    async fn summaries(&self, ids: &[Arc<str>]) -> Result<Vec<Summary>, Unavailable> {
        let (_turn, ids, recent) = (self.lists.acquire().await, ids.to_vec(), self.recently_listed.clone());
        self.read(move |database, log| {
            let summaries = ids.iter().filter_map(|id| summary(database, log, id, recent.take(id)).transpose());
            summaries.filter(|summary| !summary.as_ref().is_err_and(archive::is_damage)).collect()
        })
        .await
    }

    async fn unchanged(&self, finished: bool, scan: Scan) -> Result<Vec<Found>, Unavailable> {
        self.read(move |database, log| games::unchanged(database, log, finished, scan)).await
    }

    async fn close(&self) {
        let (closed, wait) = oneshot::channel();
        self.jobs.send(Job::Close(closed)).ok();
        wait.await.ok();
    }
}

#[tonic::async_trait]
impl ResultLog for Folder {
    async fn results(&self, from: i64, limit: usize) -> Result<Vec<Logged>, Unavailable> {
        let _turn = self.lists.acquire().await;
        self.read(move |database, _| results::read(database, from, limit)).await
    }

    /// Like a deletion, it is tried even while the store is down.
    async fn drop_results(&self, time: Time) -> Result<bool, Unavailable> {
        let next = self.read(move |database, _| match results::last_to_drop(database, time)? {
            Some(last) => Ok(Some(Write::DropResults(last))),
            None => Ok(starts::any_ended_by(database, time)?.then_some(Write::ForgetStarts(time))),
        });
        match next.await? {
            Some(write) => self.write(write).await.map(|_| true),
            None => Ok(false),
        }
    }
}
