//! Each game's blocks, and the archiver that brings them there from the log.

use std::time::Duration;

use rusqlite::{Connection, Error, ErrorCode, OptionalExtension};

use super::{
    games,
    log::{Log, Recent},
};
use crate::{
    format::{self, Block, Head},
    store::{Serial, Tail, WholeGame, WriteOutcome},
    table::Time,
};

/// A pass begins when the log holds `BLOCKS_PER_GAME` for each game in it, within these bounds. A pass
/// costs by the game, so a longer log is cheaper to archive; it is also slower to read at start-up.
const LOG_BLOCKS: std::ops::RangeInclusive<usize> = 1 << 15..=1 << 20;
const BLOCKS_PER_GAME: usize = 64;
/// A game's blocks are made one when it ends, or has this many.
const BLOCKS_BEFORE_MERGING: u32 = 32;
/// What archiving a game is reckoned to write, besides its blocks.
const BYTES_PER_GAME: usize = 1_024;

/// All of a game. One whose row or blocks cannot be read comes with no blocks, and so is found damaged.
pub fn load(database: &Connection, log: &Log, id: &str) -> rusqlite::Result<Option<Tail>> {
    games::find(database, id)?.map(|serial| load_serial(database, log, serial)).transpose()
}

pub fn load_serial(database: &Connection, log: &Log, serial: Serial) -> rusqlite::Result<Tail> {
    let read = || {
        let (head, archived) = games::head(database, log, serial)?;
        let mut blocks = blocks_of(database, serial)?;
        blocks.extend(log.games().get(&serial).into_iter().flat_map(|recent| recent.blocks_after(archived)));
        Ok(Tail { serial, head, blocks })
    };
    match read() {
        Err(error) if is_damage(&error) => {
            Ok(Tail { serial, head: Head { version: 1, updated: Time(0) }, blocks: Vec::new() })
        }
        tail => tail,
    }
}

/// Whether the bytes on disk are at fault, and not the disk.
pub fn is_damage(error: &Error) -> bool {
    error.sqlite_error_code().is_none_or(|code| code == ErrorCode::DatabaseCorrupt)
}

fn blocks_of(database: &Connection, serial: Serial) -> rusqlite::Result<Vec<Block>> {
    let mut select = database.prepare_cached("SELECT first, block FROM archive WHERE game = ?1 ORDER BY first")?;
    let block = |row: &rusqlite::Row<'_>| {
        Ok(Block { first: row.get(0)?, bytes: row.get_ref(1)?.as_bytes().unwrap_or_default().to_vec() })
    };
    select.query_map([serial], block)?.collect()
}

/// Adds blocks that end at version `last`, as one if they are sound, and else just as they are.
pub fn add(transaction: &Connection, serial: Serial, id: &str, blocks: &[Block], last: u32) -> rusqlite::Result<()> {
    let merged = format::merge(id, blocks).map(|block| [block]);
    add_as_they_are(transaction, serial, merged.as_ref().map_or(blocks, |merged| merged), last)
}

fn add_as_they_are(transaction: &Connection, serial: Serial, blocks: &[Block], last: u32) -> rusqlite::Result<()> {
    let mut insert = transaction.prepare_cached("INSERT INTO archive VALUES (?1, ?2, ?3)")?;
    blocks.iter().try_for_each(|block| insert.execute((serial, block.first, &block.bytes)).map(drop))?;
    let mut update =
        transaction.prepare_cached("UPDATE games SET archived = ?2, blocks = blocks + ?3 WHERE serial = ?1")?;
    update.execute((serial, last, blocks.len() as u32)).map(drop)
}

/// Adds a whole game, with no part of it in the log.
pub fn insert(transaction: &Connection, game: &WholeGame) -> rusqlite::Result<WriteOutcome> {
    let outcome = games::insert(transaction, game.serial, &game.id, &game.game, game.start)?;
    if outcome == WriteOutcome::Done {
        games::describe(transaction, game)?;
        add_as_they_are(transaction, game.serial, &game.blocks, game.head.version)?;
    }
    Ok(outcome)
}

pub fn delete(transaction: &Connection, serial: Serial) -> rusqlite::Result<()> {
    transaction.prepare_cached("DELETE FROM archive WHERE game = ?1")?.execute([serial]).map(drop)
}

/// Archives what the log holds of one game. Returns about how many bytes that wrote.
fn archive(transaction: &Connection, serial: Serial, recent: &Recent, merge: bool) -> rusqlite::Result<usize> {
    let mut select =
        transaction.prepare_cached("SELECT id, archived, blocks, finished FROM games WHERE serial = ?1")?;
    let row =
        select.query_row([serial], |row| Ok(<(String, u32, u32, bool)>::try_from(row).ok())).optional()?.flatten();
    // The game has been deleted, or its row is damaged.
    let Some((id, archived, count, finished)) = row else { return Ok(0) };
    let mut blocks = recent.blocks_after(archived);
    if blocks.is_empty() {
        return Ok(0);
    }
    if merge && count > 0 && (finished || count >= BLOCKS_BEFORE_MERGING) {
        blocks.splice(..0, blocks_of(transaction, serial)?);
        delete(transaction, serial)?;
        transaction.prepare_cached("UPDATE games SET blocks = 0 WHERE serial = ?1")?.execute([serial])?;
    }
    add(transaction, serial, &id, &blocks, recent.latest.version)?;
    games::advance(transaction, serial, &recent.latest, finished)?;
    Ok(BYTES_PER_GAME + blocks.iter().map(|block| block.bytes.len()).sum::<usize>())
}

/// Works in passes, a slice at a time between batches: first through the games in the log, and then
/// through the rows that the log had when the pass began, none of which is needed any more.
#[derive(Clone, Copy, Default)]
pub enum Archiver {
    #[default]
    Resting,
    Archiving {
        from: Serial,
        end: i64,
    },
    Cutting {
        end: i64,
    },
}

impl Archiver {
    /// Whether there is a slice to do, given how old the log may get.
    pub fn is_due(self, log: &Log, oldest: Duration) -> bool {
        let enough = (BLOCKS_PER_GAME * log.games().len()).clamp(*LOG_BLOCKS.start(), *LOG_BLOCKS.end());
        !matches!(self, Self::Resting)
            || log.age().is_some_and(|age| age >= oldest || log.blocks() >= enough || log.is_full())
    }

    /// Writes about `budget` bytes, in one transaction. After a failure, the same slice is tried again.
    pub fn slice(&mut self, database: &mut Connection, log: &mut Log, budget: usize) -> rusqlite::Result<()> {
        *self = match *self {
            Self::Resting => {
                log.restart_age();
                Self::Archiving { from: Serial::MIN, end: log.end() }
            }
            Self::Archiving { from, end } => {
                // Merging reads old blocks, one of which may be on a damaged page.
                let next = match archive_from(database, log, from, budget, true) {
                    Err(error) if is_damage(&error) => archive_from(database, log, from, budget, false),
                    next => next,
                };
                next?.map_or(Self::Cutting { end }, |from| Self::Archiving { from, end })
            }
            Self::Cutting { end } => {
                log.cut(database, end, budget)?;
                if log.start() < end { Self::Cutting { end } } else { Self::Resting }
            }
        };
        Ok(())
    }
}

/// Returns the game to go on from, if any is left.
fn archive_from(
    database: &mut Connection,
    log: &mut Log,
    from: Serial,
    budget: usize,
    merge: bool,
) -> rusqlite::Result<Option<Serial>> {
    let transaction = database.transaction()?;
    let (mut done, mut spent) = (Vec::new(), 0);
    let mut games = log.games().range(from..);
    while spent < budget
        && let Some((&serial, recent)) = games.next()
    {
        spent += archive(&transaction, serial, recent, merge)?;
        done.push(serial);
    }
    let next = games.next().map(|(&serial, _)| serial);
    transaction.commit()?;
    done.into_iter().for_each(|serial| log.forget(serial));
    Ok(next)
}
