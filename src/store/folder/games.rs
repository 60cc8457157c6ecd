//! A row for each game.
//!
//! Whatever decides which lists a game is in is written at once: its start, its seats and its end. The
//! rest of a row may be behind the log, so each query here lays the log over what it reads. Each of those two parts has
//! a checksum, unless an earlier release wrote it.

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, Row};

use super::{
    listings::{self, Listed},
    log::{Entry, Log},
};
use crate::{
    format::{self, Head},
    store::{self, Append, Found, Inventory, Scan, Seats, Serial, StartKey, Tail, WholeGame, WriteOutcome},
    table::{Summary, Time},
};

/// The serial of the game with this id. If the index of ids does not give it, the listings are tried, in case the index is damaged.
pub fn find(database: &Connection, id: &str) -> rusqlite::Result<Option<Serial>> {
    let by = |sql: &str| database.prepare_cached(sql)?.query_row([id], |row| row.get(0)).optional();
    match by("SELECT serial FROM games WHERE id = ?1") {
        Ok(Some(serial)) => Ok(Some(serial)),
        missed => by("SELECT serial FROM listings WHERE term = '' AND finished IN (0, 1) AND id = ?1")?
            .map_or(missed, |serial| Ok(Some(serial))),
    }
}

/// Adds a game that has no blocks, no seats and no listings as yet.
pub fn insert(
    transaction: &Connection,
    serial: Serial,
    id: &str,
    game: &str,
    start: Option<StartKey>,
) -> rusqlite::Result<WriteOutcome> {
    let sql = "INSERT OR IGNORE INTO games VALUES (?1, ?2, ?3, 0, 0, '', 0, NULL, x'', '', 0, 0, x'', NULL, NULL, ?4)";
    if find(transaction, id)?.is_some()
        || transaction.prepare_cached(sql)?.execute((serial, id, game, start.map(|key| key.0)))? == 0
    {
        return Ok(WriteOutcome::Conflict);
    }
    Ok(WriteOutcome::Done)
}

/// Writes what cannot wait for the archiver. Only this process changes its games, so the one
/// conflict that there can be is over the id of a new one.
pub fn append(transaction: &Connection, append: &Append, entry: &Entry) -> rusqlite::Result<WriteOutcome> {
    let Append { serial, id, game, .. } = append;
    if entry.version == 1 && insert(transaction, *serial, id, game, append.start)? == WriteOutcome::Conflict {
        return Ok(WriteOutcome::Conflict);
    }
    if let Some(seats) = &append.seats {
        reseat(transaction, Listed { serial: *serial, id, finished: append.finished }, game, seats)?;
        advance(transaction, *serial, entry, append.finished)?;
    }
    Ok(WriteOutcome::Done)
}

/// Brings a row up to `entry`. A game that has finished stays so.
pub fn advance(transaction: &Connection, serial: Serial, entry: &Entry, finished: bool) -> rusqlite::Result<()> {
    let sql = "UPDATE games SET version = ?2, updated = ?3, phase = ?4, wake = ?5, finished = ?6, status = ?7,
               status_sum = ?8 WHERE serial = ?1 AND version < ?2";
    let sum = status_sum(entry.head(), &entry.phase, &entry.status);
    let values = (serial, entry.version, entry.updated, &entry.phase, entry.wake, finished, &entry.status, sum);
    transaction.prepare_cached(sql)?.execute(values).map(drop)
}

fn status_sum(head: Head, phase: &str, status: &[u8]) -> u32 {
    u32::from_le_bytes(format::checksum(phase, head.version, &[&head.updated.0.to_le_bytes(), status].concat()))
}

fn roster_sum(game: &str, roster: &[u8]) -> u32 {
    u32::from_le_bytes(format::checksum(game, 0, roster))
}

fn reseat(transaction: &Connection, game: Listed<'_>, name: &str, seats: &Seats) -> rusqlite::Result<()> {
    game.change(transaction, &seats.terms)?;
    let mut update =
        transaction.prepare_cached("UPDATE games SET roster = ?2, terms = ?3, roster_sum = ?4 WHERE serial = ?1")?;
    update.execute((game.serial, &seats.roster, &seats.terms, roster_sum(name, &seats.roster))).map(drop)
}

/// Writes a game's row and listings afresh.
pub fn describe(transaction: &Connection, game: &WholeGame) -> rusqlite::Result<()> {
    let listed = Listed { serial: game.serial, id: &game.id, finished: game.finished };
    reseat(transaction, listed, &game.game, &game.seats)?;
    game.departed.iter().try_for_each(|id| listed.add(transaction, id, true))?;
    transaction.prepare_cached("UPDATE games SET version = 0 WHERE serial = ?1")?.execute([game.serial])?;
    advance(transaction, game.serial, &Entry::at(game), game.finished)
}

/// A game with the blocks of `tail`, and with whether its row passes its checks.
pub fn whole(database: &Connection, log: &Log, tail: Tail) -> rusqlite::Result<(WholeGame, bool)> {
    let Tail { serial, head, blocks } = tail;
    let mut select = database
        .prepare_cached(&format!("SELECT {LINE}, finished, wake, terms, start FROM games WHERE serial = ?1"))?;
    select.query_row([serial], |row| {
        let line = Line::read(row, log, serial)?;
        let wake = line.newer.map_or(row.get(10).unwrap_or(None), |entry| entry.wake);
        let game = WholeGame {
            id: line.id.into(),
            serial,
            game: line.game.into(),
            head,
            phase: line.phase.into(),
            finished: row.get(9).unwrap_or(false),
            wake: wake.map(Time),
            status: line.status.into(),
            seats: Seats { roster: line.roster.into(), terms: text(row, 11).into() },
            departed: listings::departed(database, serial)?,
            start: row.get(12).ok().map(StartKey),
            blocks,
        };
        Ok((game, line.is_sound))
    })
}

pub fn delete(transaction: &Connection, serial: Serial) -> rusqlite::Result<()> {
    listings::remove(transaction, serial)?;
    transaction.prepare_cached("DELETE FROM games WHERE serial = ?1")?.execute([serial]).map(drop)
}

/// Where a game ends, and the last of its versions that is in the archive.
pub fn head(database: &Connection, log: &Log, serial: Serial) -> rusqlite::Result<(Head, u32)> {
    let mut select = database.prepare_cached("SELECT version, updated, archived FROM games WHERE serial = ?1")?;
    let (version, updated, archived) = select.query_row([serial], |row| row.try_into())?;
    Ok((log.newer(serial, version).map_or(Head { version, updated: Time(updated) }, Entry::head), archived))
}

/// A damaged value may be of any type, and must not keep the other games from being found.
fn text<'a>(row: &'a Row<'_>, column: usize) -> &'a str {
    row.get_ref(column).ok().and_then(|value| value.as_str().ok()).unwrap_or_default()
}

pub fn ids(database: &Connection) -> rusqlite::Result<Vec<String>> {
    database.prepare("SELECT id FROM games")?.query_map([], |row| Ok(text(row, 0).into()))?.collect()
}

/// A game's line in the lists, with whether its row passes its checks.
pub fn summary(
    database: &Connection,
    log: &Log,
    id: &Arc<str>,
    likely: Option<Serial>,
) -> rusqlite::Result<Option<(Summary, bool)>> {
    if let Some(serial) = likely
        && let sound @ Some((_, true)) = summary_at(database, log, id, serial)?
    {
        return Ok(sound);
    }
    find(database, id)?.map_or(Ok(None), |serial| summary_at(database, log, id, serial))
}

fn summary_at(database: &Connection, log: &Log, id: &str, serial: Serial) -> rusqlite::Result<Option<(Summary, bool)>> {
    let mut select = database.prepare_cached(&format!("SELECT {LINE} FROM games WHERE serial = ?1"))?;
    let summary = select.query_row([serial], |row| {
        let line = Line::read(row, log, serial)?;
        Ok((
            store::summary(id, line.game, line.head, line.phase, line.roster, line.status),
            line.is_sound && line.id == id,
        ))
    });
    summary.optional()
}

const LINE: &str = "game, version, updated, phase, roster, status, id, roster_sum, status_sum";

/// What lists a game: the columns of [`LINE`], with the log laid over them.
struct Line<'a> {
    id: &'a str,
    game: &'a str,
    head: Head,
    phase: &'a str,
    roster: &'a [u8],
    status: &'a [u8],
    newer: Option<&'a Entry>,
    is_sound: bool,
}

impl<'a> Line<'a> {
    fn read(row: &'a Row<'_>, log: &'a Log, serial: Serial) -> rusqlite::Result<Self> {
        let bytes = |column: usize| row.get_ref(column).map(|value| value.as_bytes().unwrap_or_default());
        let has_sum = |column: usize, sum: u32| {
            row.get(column).is_ok_and(|stored: Option<u32>| stored.is_none_or(|stored| stored == sum))
        };
        let head = Head { version: row.get(1).unwrap_or(0), updated: Time(row.get(2).unwrap_or(0)) };
        let (game, phase, roster, status) = (text(row, 0), text(row, 3), bytes(4)?, bytes(5)?);
        let is_sound = has_sum(7, roster_sum(game, roster)) && has_sum(8, status_sum(head, phase, status));
        let newer = log.newer(serial, head.version);
        let (head, phase, status) =
            newer.map_or((head, phase, status), |entry| (entry.head(), &entry.phase, &entry.status));
        Ok(Self { id: text(row, 6), game, head, phase, roster, status, newer, is_sound })
    }
}

/// It goes by the games' rows, so one that has only just become idle is not found until the log has been archived.
pub fn unchanged(database: &Connection, log: &Log, finished: bool, scan: Scan) -> rusqlite::Result<Vec<Found>> {
    let mut select = database.prepare_cached(
        "SELECT serial, id, version, updated FROM games
         WHERE wake IS NULL AND finished = ?1 AND (updated, serial) > (?2, ?3) AND updated <= ?4 AND serial <= ?5
         ORDER BY updated, serial",
    )?;
    let found =
        select.query_map((finished, scan.after.0.0, scan.after.1, scan.until.0, scan.last_serial()), |row| {
            let position = (Time(row.get(3).unwrap_or(0)), row.get(0)?);
            let stale = log
                .newer(position.1, row.get(2).unwrap_or(0))
                .is_some_and(|now| now.wake.is_some() || now.updated > scan.until.0);
            Ok((!stale).then(|| Found { id: text(row, 1).into(), position }))
        })?;
    found.filter_map(Result::transpose).take(scan.limit).collect()
}

/// A game that was changed after `now`, by a clock that was fast, is due at once, to be put right.
pub fn inventory(database: &Connection, log: &Log, now: Time) -> rusqlite::Result<Inventory> {
    let mut wakes = Vec::new();
    let due = |wake: i64, updated: i64| if updated > now.0 { now } else { Time(wake) };
    let mut select = database.prepare("SELECT serial, id, version, wake, updated FROM games WHERE wake IS NOT NULL")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        if log.newer(row.get(0)?, row.get(2).unwrap_or(0)).is_none() {
            wakes.push((text(row, 1).into(), due(row.get(3).unwrap_or(0), row.get(4).unwrap_or(0))));
        }
    }
    let mut select = database.prepare("SELECT id FROM games WHERE serial = ?1 AND version < ?2")?;
    for (serial, recent) in log.games() {
        if let Some(wake) = recent.latest.wake {
            let id = select.query_row((serial, recent.latest.version), |row| Ok(text(row, 0).into())).optional()?;
            wakes.extend(id.map(|id| (id, due(wake, recent.latest.updated))));
        }
    }
    Ok(Inventory { wakes })
}
