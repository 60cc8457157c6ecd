//! The starts of the games that have been deleted. See [`PastStart`].

use rusqlite::Connection;

use crate::{
    store::{Deletion, PastStart, StartKey, results::DROPPED_AT_ONCE},
    table::Time,
};

/// Before the game's row is deleted.
pub fn remember(transaction: &Connection, deletion: &Deletion) -> rusqlite::Result<()> {
    if deletion.starts.is_empty() {
        let sql = "REPLACE INTO past_starts SELECT start, coalesce(?2, updated) FROM games WHERE serial = ?1 AND start IS NOT NULL";
        let ended = deletion.result.as_ref().map(|result| result.ended.0);
        return transaction.prepare_cached(sql)?.execute((deletion.serial, ended)).map(drop);
    }
    let mut insert = transaction.prepare_cached("REPLACE INTO past_starts VALUES (?1, ?2)")?;
    deletion.starts.iter().try_for_each(|PastStart { ended, key }| insert.execute((key.0, ended.0)).map(drop))
}

pub fn has(database: &Connection, key: StartKey) -> rusqlite::Result<bool> {
    database.prepare_cached("SELECT 1 FROM past_starts WHERE key = ?1")?.exists([key.0])
}

pub fn any_ended_by(database: &Connection, time: Time) -> rusqlite::Result<bool> {
    database.prepare_cached("SELECT 1 FROM past_starts WHERE ended <= ?1")?.exists([time.0])
}

/// Forgets some of those that ended by `time`.
pub fn forget(transaction: &Connection, time: Time) -> rusqlite::Result<()> {
    let sql = "DELETE FROM past_starts WHERE key IN (SELECT key FROM past_starts WHERE ended <= ?1 LIMIT ?2)";
    transaction.prepare_cached(sql)?.execute((time.0, DROPPED_AT_ONCE)).map(drop)
}
