//! The folder store: one SQLite file, written by one thread, and read only at start-up.
//!
//! Records of all games go into one append-only log in the order that they happen. A table keyed by
//! game would dirty a page for each move; the log dirties about one for each batch.

mod files;
mod load;
mod sweep;
mod writer;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
};

use tokio::sync::oneshot;
use writer::{Job, Write, Writer};

use super::{Condition, Deletion, Kept, Reach, Serial, Store, Unavailable, Verdict, record};
use crate::{
    clock::Clock,
    table::{Change, Receipt},
};

pub struct Folder {
    path: PathBuf,
    jobs: mpsc::Sender<Job>,
    condition: Arc<Condition>,
    secret: Vec<u8>,
}

impl Folder {
    /// Blocks until every game has been read.
    pub fn open(path: &Path, clock: Clock) -> Result<(Self, Vec<Kept>), String> {
        let (database, lock) = files::open(path)?;
        let unreadable = |error: rusqlite::Error| format!("cannot be read: {error}");
        let secret = database.query_row("SELECT secret FROM meta", [], |row| row.get(0)).map_err(unreadable)?;
        let (kept, sweep) = load::load(&database).map_err(unreadable)?;
        let condition = Arc::new(Condition::working());
        condition.recover(&[clock.now()]);
        let (jobs, inbox) = mpsc::channel();
        let writer = Writer { database, lock, sweep, condition: condition.clone(), clock };
        let thread = thread::Builder::new().name("folder-store".into()).spawn(move || writer.run(&inbox));
        thread.map_err(|error| format!("cannot be given a thread: {error}"))?;
        Ok((Self { path: path.into(), jobs, condition, secret }, kept))
    }

    async fn write(&self, write: Write) -> Result<Verdict, Unavailable> {
        self.condition.check()?;
        let (synced, wait) = oneshot::channel();
        self.jobs.send(Job::Write(write, synced)).map_err(|_| Unavailable)?;
        wait.await.map(|()| Verdict::Done).map_err(|_| Unavailable)
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "games are kept in the folder {:?}", self.path)
    }
}

#[tonic::async_trait]
impl Store for Folder {
    fn reach(&self) -> Reach {
        Reach::Sole
    }

    fn condition(&self) -> &Condition {
        &self.condition
    }

    fn secret(&self) -> &[u8] {
        &self.secret
    }

    async fn append(&self, serial: Serial, change: &Change, receipt: Option<Receipt>) -> Result<Verdict, Unavailable> {
        let version = change.table.version();
        let new_game = (version == 1).then(|| change.table.id().clone());
        self.write(Write::Append { serial, version, new_game, record: record::encode(change, receipt) }).await
    }

    async fn delete(&self, deletion: Deletion) -> Result<Verdict, Unavailable> {
        self.write(Write::Delete(deletion)).await
    }

    async fn close(&self) {
        let (closed, wait) = oneshot::channel();
        self.jobs.send(Job::Close(closed)).ok();
        wait.await.ok();
    }
}
