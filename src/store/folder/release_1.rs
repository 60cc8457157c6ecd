//! Copying the games of release 1's folder, whose one log held every record, into today's tables.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::{archive, games, schema};
use crate::{
    format::{self, Block},
    store::{Serial, WholeGame, WriteOutcome, progress::Progress},
};

/// The numbers of each game's rows in the log, in order.
type Rows = BTreeMap<Serial, Vec<i64>>;

pub fn copy(old: &Connection, new: &mut Connection) -> rusqlite::Result<()> {
    let secret: Vec<u8> = old.query_row("SELECT secret FROM meta", [], |row| row.get(0))?;
    schema::create(new, &secret)?;
    let transaction = new.transaction()?;
    let games = games(old)?;
    let mut progress = Progress::begin(games.len());
    let mut rows = rows(old)?;
    let mut strays = Vec::new();
    for (_, seqs) in rows.extract_if(.., |serial, _| !games.contains_key(serial)) {
        strays.extend(blocks(old, &seqs)?);
    }
    for (&serial, id) in &games {
        let blocks = blocks(old, &rows.remove(&serial).unwrap_or_default())?;
        // A record that has lost its game's serial may have been the latest. Only its checksum can tell whose.
        let cut_short = strays.iter().any(|stray| stray.first as usize == blocks.len() + 1 && stray.belongs_to(id));
        copy_game(&transaction, serial, id, &blocks, cut_short)?;
        progress.advance(1);
    }
    if !strays.is_empty() {
        tracing::error!(rows = strays.len(), "damaged rows of the log name no game; they are archived under serial 0");
        strays.chunks(1).try_for_each(|stray| archive::add(&transaction, 0, "", stray, 0))?;
    }
    // Release 1 kept no account of when it was serving, so its last change is the last sign of life.
    transaction.execute("UPDATE meta SET alive = (SELECT nullif(max(updated), 0) FROM games)", [])?;
    transaction.commit()?;
    progress.finish();
    Ok(())
}

fn games(old: &Connection) -> rusqlite::Result<BTreeMap<Serial, String>> {
    let mut select = old.prepare("SELECT serial, id FROM games")?;
    let id = |row: &rusqlite::Row<'_>| {
        Ok::<_, rusqlite::Error>(String::from_utf8_lossy(row.get_ref(1)?.as_bytes().unwrap_or(b"?")).into())
    };
    select.query_map([], |row| Ok((row.get(0)?, id(row)?)))?.collect()
}

/// Deleted games' rows are left behind. A damaged value may be of any type, so none is trusted to be of its column's.
fn rows(old: &Connection) -> rusqlite::Result<Rows> {
    let mut select =
        old.prepare("SELECT game, seq FROM log WHERE game NOT IN (SELECT serial FROM deleted) ORDER BY seq")?;
    let (mut found, mut rows) = (select.query([])?, Rows::new());
    while let Some(row) = found.next()? {
        rows.entry(row.get(0).unwrap_or(0)).or_default().push(row.get(1)?);
    }
    Ok(rows)
}

fn blocks(old: &Connection, seqs: &[i64]) -> rusqlite::Result<Vec<Block>> {
    let mut select = old.prepare_cached("SELECT version, record FROM log WHERE seq = ?1")?;
    let block = |row: &rusqlite::Row<'_>| {
        Ok(Block { first: row.get(0).unwrap_or(0), bytes: row.get_ref(1)?.as_bytes().unwrap_or_default().to_vec() })
    };
    seqs.iter().map(|seq| select.query_row([seq], block)).collect()
}

/// A damaged game keeps its records and stays damaged, and is in no list.
fn copy_game(new: &Connection, serial: Serial, id: &str, blocks: &[Block], cut_short: bool) -> rusqlite::Result<()> {
    let last = blocks.len() as u32;
    let ledger = format::restore(id, blocks, None).ok().filter(|_| !cut_short);
    let game = &ledger.as_ref().map_or("".into(), |ledger| ledger.table().game_name());
    if games::insert(new, serial, id, game, None)? == WriteOutcome::Done {
        if let Some(ledger) = &ledger {
            games::describe(new, &WholeGame::new(serial, ledger, Vec::new()))?;
        } else {
            tracing::error!(game = id, "a stored game is damaged, and is copied as it is");
            new.execute("UPDATE games SET version = ?2 WHERE serial = ?1", (serial, last + 1))?;
        }
    }
    archive::add(new, serial, id, blocks, last)
}
