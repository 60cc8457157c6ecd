//! The lists that lead to games' rows. A game's row names the terms that it is under now; the listings
//! of those who have left it are found by an index of their own.

use std::{collections::HashMap, iter, sync::Arc};

use parking_lot::Mutex;
use rusqlite::Connection;

use crate::store::{EVERY_GAME, Range, Serial};

/// One game, as its listings name it.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub serial: Serial,
    pub id: &'a str,
    pub finished: bool,
}

impl Listed<'_> {
    pub fn add(self, transaction: &Connection, term: &str, departed: bool) -> rusqlite::Result<()> {
        let mut insert = transaction.prepare_cached("REPLACE INTO listings VALUES (?1, ?2, ?3, ?4, ?5)")?;
        insert.execute((term, self.finished, self.id, self.serial, departed)).map(drop)
    }

    /// Lists the game under each line of `terms`. Under a player who is no longer among them, it stays listed, marked as departed.
    pub fn change(self, transaction: &Connection, terms: &str) -> rusqlite::Result<()> {
        let before = remove_current(transaction, self.serial)?.unwrap_or_default();
        if self.finished {
            let sql = "UPDATE OR REPLACE listings SET finished = 1 WHERE departed AND serial = ?1";
            transaction.prepare_cached(sql)?.execute([self.serial])?;
        }
        let mut lost = before.lines().filter(|&old| !terms.lines().any(|term| term == old));
        lost.try_for_each(|term| self.add(transaction, term, true))?;
        iter::once(EVERY_GAME).chain(terms.lines()).try_for_each(|term| self.add(transaction, term, false))
    }
}

/// Removes the listings that the game's row names, and returns their terms. `None` if any was missing, which means damage.
fn remove_current(transaction: &Connection, serial: Serial) -> rusqlite::Result<Option<String>> {
    let mut select = transaction.prepare_cached("SELECT id, terms FROM games WHERE serial = ?1")?;
    let Ok((id, terms)) = select.query_row([serial], |row| <(String, String)>::try_from(row)) else { return Ok(None) };
    let mut delete =
        transaction.prepare_cached("DELETE FROM listings WHERE term = ?1 AND finished IN (0, 1) AND id = ?2")?;
    let mut all = true;
    for term in iter::once(EVERY_GAME).chain(terms.lines()) {
        all &= delete.execute([term, &id])? == 1;
    }
    Ok(all.then_some(terms))
}

pub fn remove(transaction: &Connection, serial: Serial) -> rusqlite::Result<()> {
    let rest = match remove_current(transaction, serial)? {
        Some(_) => "DELETE FROM listings WHERE departed AND serial = ?1",
        None => "DELETE FROM listings WHERE serial = ?1",
    };
    transaction.prepare_cached(rest)?.execute([serial]).map(drop)
}

/// Those who have left a game, in order.
pub fn departed(database: &Connection, serial: Serial) -> rusqlite::Result<Vec<String>> {
    let mut select =
        database.prepare_cached("SELECT term FROM listings WHERE departed AND serial = ?1 ORDER BY term")?;
    select.query_map([serial], |row| row.get(0))?.collect()
}

/// The serials of the games listed lately, whose summaries are likely to be wanted next. In a large folder,
/// finding each by its id again would read a page of the index for every game.
#[derive(Default)]
pub struct RecentlyListed(Mutex<HashMap<Arc<str>, Serial>>);

impl RecentlyListed {
    const MOST: usize = 4_096;

    fn remember(&self, id: &Arc<str>, serial: Serial) {
        let mut serials = self.0.lock();
        if serials.len() >= Self::MOST {
            serials.clear();
        }
        serials.insert(id.clone(), serial);
    }

    /// The game may have gone since, and another have its id.
    pub fn take(&self, id: &str) -> Option<Serial> {
        self.0.lock().remove(id)
    }
}

pub fn read(database: &Connection, range: &Range, recent: &RecentlyListed) -> rusqlite::Result<Vec<Arc<str>>> {
    let mut select = database.prepare_cached(
        "SELECT id, serial FROM listings
         WHERE term = ?1 AND finished = ?2 AND id >= ?3 AND (?4 OR NOT departed) ORDER BY id LIMIT ?5",
    )?;
    range.merge(|finished| {
        let values = (&range.term, finished, &range.from, range.departed, range.limit as u32);
        // A damaged value may be of any type, and must not keep the other games from being listed.
        let ids = select.query_map(values, |row| {
            let id = row.get_ref(0)?.as_str().ok().map(Arc::from);
            if let (Some(id), Ok(serial)) = (&id, row.get(1)) {
                recent.remember(id, serial);
            }
            Ok(id)
        })?;
        ids.filter_map(Result::transpose).collect()
    })
}
