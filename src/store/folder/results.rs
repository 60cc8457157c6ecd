//! The log of results. Each is added in the transaction that ends its game, and numbered by SQLite.

use rusqlite::{Connection, Row};

use crate::{
    store::{Logged, NewResult, ResultCursor, results::DROPPED_AT_ONCE},
    table::Time,
};

pub fn add(transaction: &Connection, result: Option<&NewResult>) -> rusqlite::Result<()> {
    let Some(NewResult { ended, bytes }) = result else { return Ok(()) };
    let mut insert =
        transaction.prepare_cached("INSERT INTO results (token, ended, result) VALUES (random(), ?1, ?2)")?;
    insert.execute((ended.0, bytes)).map(drop)
}

pub fn read(database: &Connection, from: i64, limit: usize) -> rusqlite::Result<Vec<Logged>> {
    let sql = "SELECT number, token, result FROM results WHERE number >= ?1 ORDER BY number LIMIT ?2";
    // A damaged value may be of any type.
    let logged = |row: &Row<'_>| {
        let cursor = ResultCursor { number: row.get(0)?, token: row.get(1).unwrap_or(0) };
        Ok(Logged { cursor, bytes: row.get(2).unwrap_or_default() })
    };
    database.prepare_cached(sql)?.query_map((from, limit as u32), logged)?.collect()
}

/// The number of the last that can be dropped in one go, of those that ended by `time`.
pub fn last_to_drop(database: &Connection, time: Time) -> rusqlite::Result<Option<i64>> {
    let mut select = database.prepare_cached("SELECT number, ended FROM results ORDER BY number LIMIT ?1 OFFSET 1")?;
    let (mut rows, mut last) = (select.query([DROPPED_AT_ONCE])?, None);
    while let Some(row) = rows.next()?
        && row.get(1).unwrap_or(0) <= time.0
    {
        last = Some(row.get(0)?);
    }
    Ok(last)
}

/// Makes the marker of the result with this number.
pub fn drop_up_to(transaction: &Connection, number: i64) -> rusqlite::Result<()> {
    transaction.prepare_cached("DELETE FROM results WHERE number < ?1")?.execute([number])?;
    transaction.prepare_cached("UPDATE results SET result = x'' WHERE number = ?1")?.execute([number]).map(drop)
}
