//! What the folder does between batches: archiving, erasing deleted games, and giving space back.

use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::{
    archive::{self, Archiver},
    disk,
    log::Log,
};

/// How old the log may get; and how old if it holds a deleted game, whose bytes go only when it is cut.
const OLDEST_LOG: Duration = Duration::from_secs(60);
const OLDEST_LOG_TO_ERASE: Duration = Duration::from_secs(15);
/// How long the WAL may go on holding a deleted game. Emptying it slows the commits that follow.
const ERASE_WITHIN: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

pub struct Upkeep {
    archiver: Archiver,
    /// The log's rows before this may hold blocks of deleted games.
    deleted_before: i64,
    /// Since when the WAL has held bytes of deleted games.
    erasable_since: Option<Instant>,
    /// Whether nothing has been written since the files were last made as small as they can be.
    shrunk: bool,
    failed: Option<Instant>,
    /// Whether the last failure was one of damage, which trying again will not mend.
    broken: bool,
}

impl Upkeep {
    /// The last process may have been killed with deletions half erased.
    pub fn new(log: &Log) -> Self {
        let erasable_since = Some(Instant::now());
        Self {
            archiver: Archiver::default(),
            deleted_before: log.end(),
            erasable_since,
            shrunk: false,
            failed: None,
            broken: false,
        }
    }

    pub fn is_broken(&self) -> bool {
        self.broken
    }

    pub fn note_commit(&mut self, log: &Log, with_deletion: bool) {
        self.shrunk = false;
        if with_deletion {
            self.deleted_before = log.end();
            self.erasable_since.get_or_insert_with(Instant::now);
        }
    }

    /// Does one slice of about `budget` bytes, if any is due. Returns whether it did. A failure costs
    /// nothing but space, so it is logged and tried again.
    pub fn step(&mut self, database: &mut Connection, log: &mut Log, budget: usize, spare: bool) -> bool {
        if self.erasable_since.is_some_and(|since| since.elapsed() >= ERASE_WITHIN) && disk::empty_wal(database) {
            self.erasable_since = None;
        }
        if self.failed.is_some_and(|failed| failed.elapsed() < PAUSE_AFTER_FAILURE) {
            return false;
        }
        let outcome = self.slice(database, log, budget, spare);
        if let (Err(error), None) = (&outcome, self.failed) {
            tracing::warn!(
                cause = error.to_string(),
                "the folder's log cannot be archived; this is tried every second"
            );
        }
        self.broken = outcome.as_ref().is_err_and(archive::is_damage);
        self.failed = outcome.is_err().then(Instant::now);
        outcome.unwrap_or(false)
    }

    fn slice(
        &mut self,
        database: &mut Connection,
        log: &mut Log,
        budget: usize,
        spare: bool,
    ) -> rusqlite::Result<bool> {
        let oldest = match (spare, log.start() < self.deleted_before) {
            (true, _) => Duration::ZERO,
            (false, true) => OLDEST_LOG_TO_ERASE,
            (false, false) => OLDEST_LOG,
        };
        if self.archiver.is_due(log, oldest) {
            let start = log.start();
            self.shrunk = false;
            self.archiver.slice(database, log, budget)?;
            if start < log.start() && start < self.deleted_before {
                self.erasable_since.get_or_insert_with(Instant::now);
            }
            return Ok(true);
        }
        if spare && !self.shrunk {
            // Damage that only keeps the file from shrinking is no reason to stop.
            if disk::shrink(database, budget).unwrap_or(false) {
                return Ok(true);
            }
            self.shrunk = disk::empty_wal(database);
            self.erasable_since = self.erasable_since.filter(|_| !self.shrunk);
        }
        Ok(false)
    }
}
