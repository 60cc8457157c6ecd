//! The thread that writes. Whatever has queued up during one sync goes into the next.

use std::{
    fs::File,
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::Duration,
};

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::sweep::Sweep;
use crate::{
    clock::Clock,
    store::{Condition, Deletion, Serial},
};

const LARGEST_BATCH: usize = 4_096;
/// After this long without work, the thread tidies up, or tries a store that has failed.
const LULL: Duration = Duration::from_millis(250);

pub enum Write {
    Append { serial: Serial, version: u32, new_game: Option<Arc<str>>, record: Vec<u8> },
    Delete(Deletion),
}

pub enum Job {
    /// Answered once the write is synced. If it fails, the sender is dropped.
    Write(Write, oneshot::Sender<()>),
    Close(oneshot::Sender<()>),
}

pub struct Writer {
    pub database: Connection,
    pub lock: File,
    pub sweep: Sweep,
    pub condition: Arc<Condition>,
    pub clock: Clock,
}

impl Writer {
    pub fn run(mut self, inbox: &Receiver<Job>) {
        let mut swept = false;
        let mut closer = None;
        while closer.is_none() {
            let working = self.condition.check().is_ok();
            let sweeping = working && self.sweep.is_due();
            let first = match inbox.recv_timeout(if sweeping { Duration::ZERO } else { LULL }) {
                Err(RecvTimeoutError::Disconnected) => break,
                first => first.ok(),
            };
            let mut batch = Vec::new();
            for job in first.into_iter().chain(inbox.try_iter()).take(LARGEST_BATCH) {
                match job {
                    Job::Write(write, synced) => batch.push((write, synced)),
                    Job::Close(closed) => closer = Some(closed),
                }
            }

            if !working {
                if batch.is_empty() && self.probe().is_ok() {
                    self.condition.recover(&[self.clock.now()]);
                }
            } else if batch.is_empty() && !sweeping {
                if std::mem::take(&mut swept) {
                    self.shrink_files();
                }
            } else if let Err(error) = self.commit(batch.iter().map(|(write, _)| write)) {
                self.condition.fail(error);
            } else {
                swept |= sweeping;
                batch.into_iter().for_each(|(_, synced)| synced.send(()).unwrap_or(()));
            }
        }
        drop(self.database);
        drop(self.lock);
        drop(closer);
    }

    fn commit<'a>(&mut self, batch: impl ExactSizeIterator<Item = &'a Write>) -> rusqlite::Result<()> {
        let (mut sweep, size) = (self.sweep, batch.len());
        let transaction = self.database.transaction()?;
        let mut append = transaction.prepare_cached("INSERT INTO log (game, version, record) VALUES (?1, ?2, ?3)")?;
        for write in batch {
            match write {
                Write::Append { serial, version, new_game, record } => {
                    if let Some(id) = new_game {
                        transaction.prepare_cached("INSERT INTO games VALUES (?1, ?2)")?.execute((serial, &**id))?;
                    }
                    append.execute((serial, version, record))?;
                    sweep.note_append();
                }
                Write::Delete(deletion) => sweep.delete(&transaction, *deletion)?,
            }
        }
        drop(append);
        if self.sweep.is_due() {
            // Slices outpace appends, so that a pass always ends; with nobody waiting they are longer.
            sweep.slice(&transaction, if size == 0 { 4_096 } else { 128 + 8 * size })?;
        }
        transaction.commit()?;
        self.sweep = sweep;
        Ok(())
    }

    /// Writes more than a batch would, so that a disk with a few bytes free does not pass for working.
    fn probe(&self) -> rusqlite::Result<()> {
        self.shrink_files();
        self.database.execute_batch("UPDATE meta SET probe = randomblob(262144); UPDATE meta SET probe = NULL")
    }

    /// A failure, as when a backup is reading, only leaves the files larger for now.
    fn shrink_files(&self) {
        self.database.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").ok();
    }
}
