//! The recent past: a row for each batch of changes, and in memory what those rows hold for each game.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use prost::Message;
use rusqlite::Connection;

use crate::{
    format::{self, Block, Head},
    store::{Append, Serial, WholeGame},
    table::Time,
};

/// The `heads` of a row, before their checksum. Its `blocks` are those of these entries, end to end,
/// each with a checksum of its own; so damage there costs one game, and says which.
#[derive(Message)]
struct Heads {
    #[prost(message, repeated, tag = 1)]
    entries: Vec<Entry>,
}

/// Where a game stands after one version.
#[derive(Clone, Message)]
pub struct Entry {
    #[prost(sfixed64, tag = 1)]
    serial: Serial,
    #[prost(uint32, tag = 2)]
    pub version: u32,
    #[prost(int64, tag = 3)]
    pub updated: i64,
    #[prost(int64, optional, tag = 4)]
    pub wake: Option<i64>,
    #[prost(string, tag = 5)]
    pub phase: String,
    #[prost(uint32, tag = 6)]
    block_length: u32,
    #[prost(bytes = "vec", tag = 7)]
    pub status: Vec<u8>,
}

impl Entry {
    pub fn of(append: &Append) -> Self {
        Self {
            serial: append.serial,
            version: append.head.version,
            updated: append.head.updated.0,
            wake: append.wake.map(|wake| wake.0),
            phase: append.phase.into(),
            block_length: append.block.bytes.len() as u32,
            status: format::encode_status(append.status),
        }
    }

    /// The values for a game's row in `games`. It has no serial or block, so it cannot go in the log.
    pub fn at(game: &WholeGame) -> Self {
        Self {
            version: game.head.version,
            updated: game.head.updated.0,
            wake: game.wake.map(|wake| wake.0),
            phase: game.phase.clone(),
            status: game.status.clone(),
            ..Self::default()
        }
    }

    pub fn head(&self) -> Head {
        Head { version: self.version, updated: Time(self.updated) }
    }
}

/// What the log holds of one game. After a restart, some of it may have been archived already, or the game deleted.
#[derive(Default)]
pub struct Recent {
    pub latest: Entry,
    /// Its blocks end to end, and the version and the length of each.
    bytes: Vec<u8>,
    blocks: Vec<(u32, u32)>,
}

impl Recent {
    pub fn blocks_after(&self, version: u32) -> Vec<Block> {
        let mut bytes = &self.bytes[..];
        let blocks =
            self.blocks.iter().map(|&(first, length)| (first, bytes.split_off(..length as usize).unwrap_or_default()));
        blocks
            .filter(|&(first, _)| first > version)
            .map(|(first, bytes)| Block { first, bytes: bytes.to_vec() })
            .collect()
    }
}

/// A batch on its way into the log.
#[derive(Default)]
pub struct Batch {
    heads: Heads,
    blocks: Vec<u8>,
}

impl Batch {
    pub fn push(&mut self, entry: Entry, block: &Block) {
        self.heads.entries.push(entry);
        self.blocks.extend_from_slice(&block.bytes);
    }
}

pub struct Log {
    /// Its rows are numbered from `start`, up to but not including `end`.
    start: i64,
    end: i64,
    rows_lost: i64,
    games: BTreeMap<Serial, Recent>,
    /// The number and the size of the blocks in `games`.
    blocks: usize,
    bytes: usize,
    /// The `bytes` at which it is archived, whatever else.
    largest: usize,
    /// When the first row was written after the archiver's latest pass began.
    oldest: Option<Instant>,
}

fn checksum(seq: i64, heads: &[u8]) -> [u8; 4] {
    format::checksum("", seq as u32, heads)
}

impl Log {
    pub fn read(database: &Connection, largest: usize) -> rusqlite::Result<Self> {
        let (start, end) = database.query_row("SELECT log_start, log_end FROM meta", [], |row| row.try_into())?;
        let mut log =
            Self { start, end, rows_lost: 0, games: BTreeMap::new(), blocks: 0, bytes: 0, largest, oldest: None };
        let mut sound = 0;
        let mut select = database.prepare("SELECT seq, heads, blocks FROM log ORDER BY seq")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            // A damaged value may be of any type.
            let bytes = |column: usize| row.get_ref(column).map(|value| value.as_bytes().unwrap_or_default());
            let (seq, blocks): (i64, _) = (row.get(0)?, bytes(2)?);
            let heads = bytes(1)?.split_last_chunk().filter(|&(heads, sum)| *sum == checksum(seq, heads));
            let Some(Ok(Heads { entries })) = heads.map(|(heads, _)| Heads::decode(heads)) else { continue };
            log.remember(entries, blocks);
            (log.start, log.end) = (log.start.min(seq), log.end.max(seq + 1));
            sound += 1;
        }
        log.rows_lost = log.end.saturating_sub(log.start).saturating_sub(sound).saturating_abs();
        log.oldest = (log.start != log.end).then(Instant::now);
        Ok(log)
    }

    pub fn start(&self) -> i64 {
        self.start
    }

    pub fn end(&self) -> i64 {
        self.end
    }

    /// How many rows were missing or damaged when it was read.
    pub fn rows_lost(&self) -> i64 {
        self.rows_lost
    }

    pub fn blocks(&self) -> usize {
        self.blocks
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= self.largest
    }

    pub fn games(&self) -> &BTreeMap<Serial, Recent> {
        &self.games
    }

    /// Where a game stands, if that is past the `version` in its row.
    pub fn newer(&self, serial: Serial, version: u32) -> Option<&Entry> {
        self.games.get(&serial).map(|recent| &recent.latest).filter(|latest| latest.version > version)
    }

    /// `None` if it is empty, or all of it is about to be cut.
    pub fn age(&self) -> Option<Duration> {
        self.oldest.map(|oldest| oldest.elapsed())
    }

    pub fn restart_age(&mut self) {
        self.oldest = None;
    }

    /// Writes a row, even for an empty batch, so that every acknowledged commit has a number.
    pub fn write(&self, transaction: &Connection, batch: &Batch, now: Time) -> rusqlite::Result<()> {
        let mut heads = batch.heads.encode_to_vec();
        heads.extend(checksum(self.end, &heads));
        transaction.prepare_cached("REPLACE INTO log VALUES (?1, ?2, ?3)")?.execute((
            self.end,
            heads,
            &batch.blocks,
        ))?;
        transaction.prepare_cached("UPDATE meta SET log_end = ?1, alive = ?2")?.execute((self.end + 1, now.0)).map(drop)
    }

    /// Follows a [`Self::write`] whose transaction has committed.
    pub fn written(&mut self, batch: Batch) {
        self.end += 1;
        self.oldest.get_or_insert_with(Instant::now);
        self.remember(batch.heads.entries, &batch.blocks);
    }

    fn remember(&mut self, entries: Vec<Entry>, mut blocks: &[u8]) {
        for entry in entries {
            let block = blocks.split_off(..entry.block_length as usize).unwrap_or_default();
            self.blocks += 1;
            self.bytes += block.len();
            let recent = self.games.entry(entry.serial).or_default();
            recent.bytes.extend_from_slice(block);
            recent.blocks.push((entry.version, block.len() as u32));
            recent.latest = entry;
        }
    }

    /// For a game that has been archived or deleted.
    pub fn forget(&mut self, serial: Serial) {
        if let Some(recent) = self.games.remove(&serial) {
            self.blocks -= recent.blocks.len();
            self.bytes -= recent.bytes.len();
        }
    }

    /// Deletes rows from the start, about `budget` bytes of them, and stops short of `end`.
    pub fn cut(&mut self, database: &mut Connection, end: i64, budget: usize) -> rusqlite::Result<()> {
        let transaction = database.transaction()?;
        let mut sizes =
            transaction.prepare_cached("SELECT seq, length(heads) + length(blocks) FROM log ORDER BY seq")?;
        let (mut rows, mut spent) = (sizes.query([])?, 0);
        let start = loop {
            let Some(row) = rows.next()? else { break end };
            let seq: i64 = row.get(0)?;
            if seq >= end || spent >= budget {
                break seq.min(end);
            }
            spent += row.get::<_, u32>(1).unwrap_or(0) as usize;
        };
        drop(rows);
        drop(sizes);
        transaction.prepare_cached("DELETE FROM log WHERE seq < ?1")?.execute([start])?;
        transaction.prepare_cached("UPDATE meta SET log_start = ?1, log_end = ?2")?.execute([start, self.end])?;
        transaction.commit()?;
        self.start = start;
        Ok(())
    }
}
