//! The folder's thread. Whatever has queued up during one sync goes into the next.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::{
    archive, disk,
    files::Files,
    games,
    log::{Batch, Entry, Log},
    results, starts,
    upkeep::Upkeep,
    uptime::Uptime,
};
use crate::{
    store::{Append, Deletion, WholeGame, WriteOutcome},
    table::Time,
};

const LARGEST_BATCH: u64 = 4_096;
/// How often an idle thread looks for upkeep, or tries a store that has failed.
const TICK: Duration = Duration::from_millis(250);
/// After this long without a write, there is time to spare.
const QUIET: Duration = Duration::from_secs(1);
/// How long closing spends on upkeep, so that the next start has no log to read.
const CLOSING: Duration = Duration::from_millis(1_500);
/// A slice of upkeep, in bytes. It holds up the next batch by a few milliseconds.
const SLICE: usize = 128 * 1_024;

pub enum Write {
    Append(Append),
    Insert(WholeGame),
    Delete(Deletion),
    /// Up to this number.
    DropResults(i64),
    /// Of games that ended by this time.
    ForgetStarts(Time),
}

impl Write {
    /// If not, it frees space.
    fn adds(&self) -> bool {
        matches!(self, Self::Append(_) | Self::Insert(_))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Erase {
    Wholly,
    RowOnly,
}

type Read = Box<dyn FnOnce(&Connection, &Log) + Send>;

#[expect(clippy::large_enum_variant, reason = "nearly always a write")]
pub enum Job {
    /// Answered once the write is synced. If it fails, the sender is dropped.
    Write(Write, oneshot::Sender<WriteOutcome>),
    Read(Read),
    Close(oneshot::Sender<()>),
}

pub struct Worker {
    files: Files,
    log: Log,
    upkeep: Upkeep,
    uptime: Uptime,
    last_write: Instant,
    last_probe: Instant,
}

impl Worker {
    pub fn new(files: Files, log: Log, uptime: Uptime) -> Self {
        Self { upkeep: Upkeep::new(&log), files, log, uptime, last_write: Instant::now(), last_probe: Instant::now() }
    }

    pub fn run(mut self, inbox: &Receiver<Job>) {
        let (mut busy, mut closer) = (false, None);
        while closer.is_none() {
            let first = match inbox.recv_timeout(if busy { Duration::ZERO } else { TICK }) {
                Err(RecvTimeoutError::Disconnected) => break,
                first => first.ok(),
            };
            self.uptime.tick(&self.files.database);
            let available = disk::available(&self.files.lock);
            let limit = (available / disk::BYTES_PER_WRITE).clamp(1, LARGEST_BATCH) as usize;
            let (mut writes, mut reads) = (Vec::new(), Vec::new());
            for job in first.into_iter().chain(inbox.try_iter()).take(limit) {
                match job {
                    Job::Write(write, reply) => writes.push((write, reply)),
                    Job::Read(read) => reads.push(read),
                    Job::Close(closed) => closer = Some(closed),
                }
            }

            let slice = SLICE.max(writes.iter().map(|(write, _)| self.upkeep_for(write)).sum());
            let wrote = self.write(writes, available);
            if !wrote {
                self.files.mark.set(self.log.end(), self.uptime.alive());
            }
            reads.into_iter().for_each(|read| read(&self.files.database, &self.log));
            let down = self.uptime.health.check().is_err();
            let tight = available < disk::TIGHT;
            if tight && (wrote || busy) {
                disk::empty_wal(&self.files.database);
            }
            busy = self.upkeep(if tight { SLICE / 4 } else { slice }, down || self.last_write.elapsed() >= QUIET);
            if down && self.last_probe.elapsed() >= TICK {
                self.try_to_recover();
            }
        }
        self.close();
        drop(closer);
    }

    /// A slice grows with its batch, so that upkeep keeps up. It must grow slowly, since a long slice makes the next batch
    /// large in turn. Only a new game, which the pass must also get through, or a log that is full calls for more.
    fn upkeep_for(&self, write: &Write) -> usize {
        let is_start = matches!(write, Write::Append(append) if append.head.version == 1);
        if is_start || self.log.is_full() { 4_096 } else { 256 }
    }

    fn upkeep(&mut self, budget: usize, spare: bool) -> bool {
        let busy = self.upkeep.step(&mut self.files.database, &mut self.log, budget, spare);
        // The log would otherwise grow for ever, on disk and in memory.
        if self.upkeep.is_broken() {
            self.uptime.health.fail("games.db is damaged where new records must go; restore a backup");
        }
        busy
    }

    /// What must be free before more is added: the reserve, and room to archive the log.
    fn space_needed(&self) -> u64 {
        disk::RESERVE + self.log.bytes() as u64
    }

    /// Returns whether anything was sent to the disk.
    fn write(&mut self, mut writes: Vec<(Write, oneshot::Sender<WriteOutcome>)>, available: u64) -> bool {
        if writes.iter().any(|(write, _)| write.adds()) && available < self.space_needed() + disk::BYTES_PER_WRITE {
            self.uptime.health.fail("the disk is nearly full; free some space, or delete games");
        }
        if self.uptime.health.check().is_err() {
            writes.retain(|(write, _)| !write.adds());
        }
        // A large game that does not fit fails alone. It is written twice: to the WAL, and from there.
        let mut spare = available.saturating_sub(self.space_needed());
        writes.retain(|(write, _)| match write {
            Write::Insert(game) => spare.checked_sub(2 * game.size() as u64).map(|left| spare = left).is_some(),
            _ => true,
        });
        let now = self.uptime.clock.now();
        writes
            .retain(|(write, _)| !matches!(write, Write::Append(Append { not_after: Some(last), .. }) if *last < now));
        if writes.is_empty() {
            return false;
        }
        self.last_write = Instant::now();
        let (writes, replies): (Vec<_>, Vec<_>) = writes.into_iter().unzip();
        let outcomes = match self.commit(&writes, Erase::Wholly) {
            // One game's damage must not fail the rest.
            Err(error) if archive::is_damage(&error) => {
                writes.chunks(1).map(|write| self.commit_around_damage(write)).collect()
            }
            outcomes => outcomes,
        };
        match outcomes {
            Ok(outcomes) => {
                replies.into_iter().zip(outcomes).for_each(|(reply, outcome)| reply.send(outcome).unwrap_or(()))
            }
            Err(error) => self.uptime.health.fail(error),
        }
        true
    }

    fn commit_around_damage(&mut self, write: &[Write]) -> rusqlite::Result<WriteOutcome> {
        let outcomes = self.commit(write, Erase::Wholly).or_else(|error| match write {
            [Write::Delete(_)] if archive::is_damage(&error) => {
                tracing::error!("a deleted game's records are on a damaged page, and cannot be erased");
                self.commit(write, Erase::RowOnly)
            }
            _ => Err(error),
        });
        Ok(outcomes?[0])
    }

    fn commit(&mut self, writes: &[Write], erase: Erase) -> rusqlite::Result<Vec<WriteOutcome>> {
        let transaction = self.files.database.transaction()?;
        let (mut batch, mut deleted, mut outcomes) = (Batch::default(), Vec::new(), Vec::with_capacity(writes.len()));
        for write in writes {
            outcomes.push(match write {
                &Write::Append(Append { start: Some(key), .. })
                | &Write::Insert(WholeGame { start: Some(key), .. })
                    if starts::has(&transaction, key)? =>
                {
                    WriteOutcome::StartedBefore
                }
                Write::Append(append) => {
                    let entry = Entry::of(append);
                    let outcome = games::append(&transaction, append, &entry)?;
                    if outcome == WriteOutcome::Done {
                        results::add(&transaction, append.result.as_ref())?;
                        batch.push(entry, &append.block);
                    }
                    outcome
                }
                Write::Insert(game) => archive::insert(&transaction, game)?,
                &Write::Delete(ref deletion @ Deletion { serial, ref result, .. }) => {
                    results::add(&transaction, result.as_ref())?;
                    starts::remember(&transaction, deletion)?;
                    games::delete(&transaction, serial)?;
                    if erase == Erase::Wholly {
                        archive::delete(&transaction, serial)?;
                    }
                    deleted.push(serial);
                    WriteOutcome::Done
                }
                &Write::DropResults(number) => {
                    results::drop_up_to(&transaction, number).map(|()| WriteOutcome::Done)?
                }
                &Write::ForgetStarts(time) => starts::forget(&transaction, time).map(|()| WriteOutcome::Done)?,
            });
        }
        self.log.write(&transaction, &batch, self.uptime.alive())?;
        transaction.commit()?;

        self.log.written(batch);
        self.files.mark.set(self.log.end(), self.uptime.alive());
        self.upkeep.note_commit(&self.log, writes.iter().any(|write| !write.adds()));
        deleted.into_iter().for_each(|serial| self.log.forget(serial));
        Ok(outcomes)
    }

    /// It waits for more space than a change needs, so that service does not return for just one.
    fn try_to_recover(&mut self) {
        self.last_probe = Instant::now();
        let has_space = disk::available(&self.files.lock) >= self.space_needed() + 2 * disk::BYTES_PER_WRITE;
        if has_space && !self.upkeep.is_broken() && disk::probe(&self.files.database).is_ok() {
            self.upkeep.note_commit(&self.log, false);
            self.uptime.recover();
        }
    }

    fn close(mut self) {
        self.uptime.save(&self.files.database).ok();
        let began = Instant::now();
        while began.elapsed() < CLOSING && disk::available(&self.files.lock) >= disk::TIGHT && self.upkeep(SLICE, true)
        {
        }
        // While there is a WAL, the mark still has something to check.
        let emptied = disk::empty_wal(&self.files.database);
        let Files { database, mark, lock } = self.files;
        drop(database);
        if emptied {
            mark.remove();
        }
        drop(lock);
    }
}
