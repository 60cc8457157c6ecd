//! Giving deleted games' space back.
//!
//! A game's records are scattered through the log, so deleting it only notes its serial. Once a
//! quarter of the log is dead, a pass goes through the whole of it, a slice at a time between batches.

use rusqlite::Connection;

use crate::store::Deletion;

#[derive(Clone, Copy)]
pub struct Sweep {
    rows: usize,
    /// Rows of games deleted since the latest pass began.
    dead: usize,
    /// The number of the next pass, which will be the last to meet a game that is deleted now.
    next_pass: i64,
    /// What the pass under way has yet to cover: rows after the first, up to the second.
    remaining: Option<(i64, i64)>,
}

impl Sweep {
    pub fn new(database: &Connection, rows: usize, dead: usize) -> rusqlite::Result<Self> {
        let next_pass = database.query_row("SELECT coalesce(max(pass), 0) FROM deleted", [], |row| row.get(0))?;
        Ok(Self { rows, dead, next_pass, remaining: None })
    }

    pub fn note_append(&mut self) {
        self.rows += 1;
    }

    pub fn delete(&mut self, database: &Connection, deletion: Deletion) -> rusqlite::Result<()> {
        database.prepare_cached("DELETE FROM games WHERE serial = ?1")?.execute([deletion.serial])?;
        database.prepare_cached("REPLACE INTO deleted VALUES (?1, ?2)")?.execute([deletion.serial, self.next_pass])?;
        self.dead += deletion.version as usize;
        Ok(())
    }

    pub fn is_due(&self) -> bool {
        self.remaining.is_some() || self.dead > 0 && self.dead >= self.rows / 4
    }

    /// Covers up to `length` rows.
    pub fn slice(&mut self, database: &Connection, length: usize) -> rusqlite::Result<()> {
        let (after, end) = match self.remaining {
            Some(remaining) => remaining,
            None => {
                (self.dead, self.next_pass) = (0, self.next_pass.saturating_add(1));
                (0, database.query_row("SELECT coalesce(max(seq), 0) FROM log", [], |row| row.get(0))?)
            }
        };
        let mut reach = database
            .prepare_cached("SELECT max(seq) FROM (SELECT seq FROM log WHERE seq > ?1 ORDER BY seq LIMIT ?2)")?;
        let until = reach.query_row([after, length as i64], |row| row.get::<_, Option<i64>>(0))?.unwrap_or(end);
        let mut delete = database
            .prepare_cached("DELETE FROM log WHERE seq > ?1 AND seq <= ?2 AND game IN (SELECT serial FROM deleted)")?;
        self.rows = self.rows.saturating_sub(delete.execute([after, until])?);
        self.remaining = (until < end).then_some((until, end));
        if self.remaining.is_none() {
            database.execute("DELETE FROM deleted WHERE pass < ?1", [self.next_pass])?;
        }
        Ok(())
    }
}
