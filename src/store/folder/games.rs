//! A row for each game, and the listings that lead to it.
//!
//! Whatever decides which lists a game is in is written at once: its start, its seats and its end. The
//! rest of a row may be behind the log, so each query here lays the log over what it reads.

use std::iter;

use rusqlite::{Connection, OptionalExtension, Row};

use super::log::{Entry, Log};
use crate::{
    format::Head,
    store::{self, Append, Found, Inventory, Listing, Scan, Seats, Serial, WriteOutcome},
    table::{Summary, Time},
};

/// Every game is listed under this.
const EVERY_GAME: &str = "";

/// The serial of the game with this id. There are two ways to it, so that damage to either loses no game.
pub fn find(database: &Connection, id: &str) -> rusqlite::Result<Option<Serial>> {
    let by = |sql: &str| database.prepare_cached(sql)?.query_row([id], |row| row.get(0)).optional();
    match by("SELECT serial FROM games WHERE id = ?1") {
        Ok(Some(serial)) => Ok(Some(serial)),
        missed => {
            by("SELECT serial FROM listings WHERE term = '' AND id = ?1")?.map_or(missed, |serial| Ok(Some(serial)))
        }
    }
}

/// Adds a game that has no blocks, no seats and no listings as yet.
pub fn insert(transaction: &Connection, serial: Serial, id: &str, game: &str) -> rusqlite::Result<WriteOutcome> {
    let sql = "INSERT OR IGNORE INTO games VALUES (?1, ?2, ?3, 0, 0, '', 0, NULL, x'', '', 0, 0)";
    if find(transaction, id)?.is_some() || transaction.prepare_cached(sql)?.execute((serial, id, game))? == 0 {
        return Ok(WriteOutcome::Conflict);
    }
    transaction.prepare_cached("UPDATE meta SET games = games + 1")?.execute([])?;
    Ok(WriteOutcome::Done)
}

/// Writes what cannot wait for the archiver. Only this process changes its games, so the one
/// conflict that there can be is over the id of a new one.
pub fn append(transaction: &Connection, append: &Append, entry: &Entry) -> rusqlite::Result<WriteOutcome> {
    let Append { serial, id, game, .. } = append;
    if entry.version == 1 && insert(transaction, *serial, id, game)? == WriteOutcome::Conflict {
        return Ok(WriteOutcome::Conflict);
    }
    if let Some(seats) = &append.seats {
        reseat(transaction, *serial, id, seats)?;
    }
    if append.seats.is_some() || append.finished {
        advance(transaction, *serial, entry, append.finished)?;
    }
    Ok(WriteOutcome::Done)
}

/// Brings a row up to `entry`. A game that has finished stays so.
pub fn advance(transaction: &Connection, serial: Serial, entry: &Entry, finished: bool) -> rusqlite::Result<()> {
    let sql = "UPDATE games SET version = ?2, updated = ?3, phase = ?4, wake = ?5, finished = ?6
               WHERE serial = ?1 AND version < ?2";
    let values = (serial, entry.version, entry.updated, &entry.phase, entry.wake, finished);
    transaction.prepare_cached(sql)?.execute(values).map(drop)
}

pub fn reseat(transaction: &Connection, serial: Serial, id: &str, seats: &Seats) -> rusqlite::Result<()> {
    unlist(transaction, serial)?;
    let mut list = transaction.prepare_cached("REPLACE INTO listings VALUES (?1, ?2, ?3)")?;
    for term in iter::once(EVERY_GAME).chain(seats.terms.lines()) {
        list.execute((term, id, serial))?;
    }
    let mut update = transaction.prepare_cached("UPDATE games SET roster = ?2, terms = ?3 WHERE serial = ?1")?;
    update.execute((serial, &seats.roster, &seats.terms)).map(drop)
}

/// Removes a game's listings. Returns whether its row knew of them all.
fn unlist(transaction: &Connection, serial: Serial) -> rusqlite::Result<bool> {
    let mut select = transaction.prepare_cached("SELECT id, terms FROM games WHERE serial = ?1")?;
    let Ok((id, terms)) = select.query_row([serial], |row| <(String, String)>::try_from(row)) else { return Ok(false) };
    let mut delete = transaction.prepare_cached("DELETE FROM listings WHERE term = ?1 AND id = ?2")?;
    iter::once(EVERY_GAME).chain(terms.lines()).try_fold(true, |all, term| Ok(delete.execute([term, &id])? == 1 && all))
}

pub fn delete(transaction: &Connection, serial: Serial) -> rusqlite::Result<()> {
    if !unlist(transaction, serial)? {
        transaction.execute("DELETE FROM listings WHERE serial = ?1", [serial])?;
    }
    let deleted = transaction.prepare_cached("DELETE FROM games WHERE serial = ?1")?.execute([serial])?;
    transaction.prepare_cached("UPDATE meta SET games = games - ?1")?.execute([deleted as u32]).map(drop)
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

pub fn list(database: &Connection, log: &Log, listing: &Listing) -> rusqlite::Result<Vec<Summary>> {
    let mut select = database.prepare_cached(
        "SELECT serial, listings.id, game, version, phase, roster FROM listings JOIN games USING (serial)
         WHERE term = ?1 AND listings.id > ?2 ORDER BY listings.id LIMIT ?3",
    )?;
    let term = listing.player.as_deref().unwrap_or(EVERY_GAME);
    let summaries = select.query_map((term, &listing.after, listing.limit as u32), |row| {
        let stored = (row.get(3).unwrap_or(0), text(row, 4));
        let (version, phase) = log.newer(row.get(0)?, stored.0).map_or(stored, |entry| (entry.version, &entry.phase));
        Ok(store::summary(text(row, 1), text(row, 2), version, phase, row.get_ref(5)?.as_bytes().unwrap_or_default()))
    })?;
    summaries.collect()
}

/// A game whose last chore was done since its row was written is found once it has been archived.
pub fn unchanged(database: &Connection, log: &Log, finished: bool, scan: Scan) -> rusqlite::Result<Vec<Found>> {
    let mut select = database.prepare_cached(
        "SELECT serial, id, version, updated FROM games
         WHERE wake IS NULL AND finished = ?1 AND (updated, serial) > (?2, ?3) AND updated <= ?4
         ORDER BY updated, serial",
    )?;
    let found = select.query_map((finished, scan.after.0.0, scan.after.1, scan.until.0), |row| {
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
    let games: u32 = database.query_row("SELECT games FROM meta", [], |row| row.get(0))?;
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
    Ok(Inventory { games: games as usize, wakes })
}
