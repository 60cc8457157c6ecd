//! The log of results. Each is added in the transaction that ends its game.
//!
//! A flipped bit can make SQLite skip a row without a word. So `meta` has the first and last numbers too, and every
//! number between them must be accounted for.

use std::collections::BTreeMap;

use rusqlite::{Connection, Row};

use super::archive::is_damage;
use crate::{
    store::{Logged, NewResult, ResultCursor, results::DROPPED_AT_ONCE},
    table::Time,
};

pub fn add(transaction: &Connection, result: Option<&NewResult>) -> rusqlite::Result<()> {
    let Some(NewResult { ended, bytes }) = result else { return Ok(()) };
    let mut number = span(transaction)?.1.saturating_add(1);
    // A number is taken only if `meta` itself is damaged.
    let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO results VALUES (?1, random(), ?2, ?3)")?;
    while insert.execute((number, ended.0, bytes))? == 0 && number < i64::MAX {
        number += 1;
    }
    transaction.prepare_cached("UPDATE meta SET last_result = ?1")?.execute([number]).map(drop)
}

/// The numbers of the marker and of the latest result.
fn span(database: &Connection) -> rusqlite::Result<(i64, i64)> {
    let mut select = database.prepare_cached("SELECT first_result, last_result FROM meta")?;
    let (first, last): (i64, i64) =
        select.query_row([], |row| Ok((row.get(0).unwrap_or(0), row.get(1).unwrap_or(0))))?;
    let lowest = rows(database, i64::MIN, 1)?.into_keys().next();
    Ok((lowest.map_or(first, |lowest| lowest.min(first)), last))
}

/// Up to `limit` rows from the number `from` on, as far as they can be read.
fn rows(database: &Connection, from: i64, limit: usize) -> rusqlite::Result<BTreeMap<i64, Logged>> {
    let sql = "SELECT number, token, result FROM results WHERE number >= ?1 ORDER BY number LIMIT ?2";
    // A damaged value may be of any type.
    let logged = |row: &Row<'_>| {
        let cursor = ResultCursor { number: row.get(0)?, token: row.get(1).unwrap_or(0) };
        Ok((cursor.number, Logged { cursor, bytes: row.get(2).unwrap_or_default() }))
    };
    let mut select = database.prepare_cached(sql)?;
    select.query_map((from, limit as u32), logged)?.take_while(|row| !row.as_ref().is_err_and(is_damage)).collect()
}

pub fn read(database: &Connection, from: i64, limit: usize) -> rusqlite::Result<Vec<Logged>> {
    let (first, last) = span(database)?;
    let from = from.max(first);
    let (mut found, mut page) = (rows(database, from, limit)?, Vec::new());
    for number in (from..i64::MAX).take(limit) {
        if number <= last && !found.contains_key(&number) {
            found = rows(database, number, limit - page.len())?;
        }
        match found.remove(&number) {
            None if number > last => break,
            logged => page.push(logged.unwrap_or(Logged::lost(number))),
        }
    }
    Ok(page)
}

/// The number of the last that can be dropped in one go, of those that ended by `time`. It is found by counting, since
/// a row's own number may be damaged.
pub fn last_to_drop(database: &Connection, time: Time) -> rusqlite::Result<Option<i64>> {
    let (marker, _) = span(database)?;
    let mut select = database.prepare_cached("SELECT ended FROM results WHERE number > ?1 ORDER BY number LIMIT ?2")?;
    let ended = select.query_map([marker, DROPPED_AT_ONCE], |row| Ok(row.get(0).unwrap_or(0)))?;
    let old = ended.take_while(|ended| ended.as_ref().is_ok_and(|&ended: &i64| ended <= time.0)).count();
    Ok((old > 0).then(|| marker.saturating_add(old as i64)))
}

/// Makes the marker of the result with this number.
pub fn drop_up_to(transaction: &Connection, number: i64) -> rusqlite::Result<()> {
    transaction.prepare_cached("DELETE FROM results WHERE number < ?1")?.execute([number])?;
    transaction.prepare_cached("UPDATE meta SET first_result = ?1")?.execute([number])?;
    transaction.prepare_cached("UPDATE results SET result = x'' WHERE number = ?1")?.execute([number]).map(drop)
}
