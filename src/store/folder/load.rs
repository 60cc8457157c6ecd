//! Reading every game back, in one pass over the log.

use std::{collections::HashMap, ops::Range, sync::Arc};

use rusqlite::{Connection, Rows};

use super::sweep::Sweep;
use crate::{
    store::{Kept, Serial, record},
    table::{Damage, Ledger},
};

struct Reading {
    id: Arc<str>,
    game: Result<Option<Ledger>, Damage>,
}

impl Reading {
    fn add(&mut self, version: u32, bytes: &[u8]) {
        if let Ok(ledger) = &mut self.game
            && let Err(damage) = record::restore(ledger, &self.id, version, bytes)
        {
            self.game = Err(damage);
        }
    }

    fn version(&self) -> u32 {
        self.game.as_ref().ok().and_then(Option::as_ref).map_or(0, |ledger| ledger.table().version())
    }
}

/// A stretch of the log, sorted by game. Replaying a game's records together keeps it in the processor's cache.
#[derive(Default)]
struct Stretch {
    rows: Vec<Row>,
    bytes: Vec<u8>,
}

struct Row {
    game: Serial,
    seq: i64,
    version: u32,
    bytes: Range<usize>,
}

impl Stretch {
    const ROWS: usize = 1 << 20;

    /// Returns whether there was any more. A damaged value may be of any type, so none is trusted to be of its column's.
    fn refill(&mut self, log: &mut Rows<'_>) -> rusqlite::Result<bool> {
        self.rows.clear();
        self.bytes.clear();
        while self.rows.len() < Self::ROWS
            && let Some(row) = log.next()?
        {
            let start = self.bytes.len();
            self.bytes.extend_from_slice(row.get_ref(2)?.as_bytes().unwrap_or_default());
            let (game, version) = (row.get(0).unwrap_or(0), row.get(1).unwrap_or(0));
            self.rows.push(Row { game, seq: row.get(3)?, version, bytes: start..self.bytes.len() });
        }
        self.rows.sort_unstable_by_key(|row| (row.game, row.seq));
        Ok(!self.rows.is_empty())
    }
}

pub fn load(database: &Connection) -> rusqlite::Result<(Vec<Kept>, Sweep)> {
    // `None` is a deleted game whose records have yet to be swept.
    let mut games: HashMap<Serial, Option<Box<Reading>>> = HashMap::new();
    let mut select = database.prepare("SELECT serial, id FROM games UNION ALL SELECT serial, NULL FROM deleted")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let id = row.get_ref(1)?.as_bytes_or_null().unwrap_or(Some(b"?"));
        games.insert(
            row.get(0)?,
            id.map(|id| Box::new(Reading { id: String::from_utf8_lossy(id).into(), game: Ok(None) })),
        );
    }

    let (mut total, mut dead, mut strays) = (0, 0, Vec::new());
    let mut select = database.prepare("SELECT game, version, record, seq FROM log ORDER BY seq")?;
    let mut rows = select.query([])?;
    let mut stretch = Stretch::default();
    while stretch.refill(&mut rows)? {
        total += stretch.rows.len();
        for run in stretch.rows.chunk_by(|one, other| one.game == other.game) {
            let records = run.iter().map(|row| (row.seq, row.version, &stretch.bytes[row.bytes.clone()]));
            match games.get_mut(&run[0].game) {
                Some(Some(reading)) => records.for_each(|(_, version, bytes)| reading.add(version, bytes)),
                Some(None) => dead += run.len(),
                None => strays.extend(records.map(|(seq, version, bytes)| (seq, version, bytes.to_vec()))),
            }
        }
    }

    // A record that has lost its game's serial is kept. If it was a game's latest, only its checksum can tell which.
    for (seq, version, bytes) in strays {
        let lacks_it =
            |game: &&mut Box<Reading>| game.version() + 1 == version && record::belongs(&game.id, version, &bytes);
        match games.values_mut().flatten().find(lacks_it) {
            Some(reading) => reading.game = Err(Damage { version, cause: "the record has lost its place" }),
            None => tracing::error!(seq, version, "a damaged row of the log names no game, and is left as it is"),
        }
    }

    let finish = |(serial, reading): (Serial, Option<Box<Reading>>)| {
        let (version, Reading { id, game }) = reading.map(|reading| (reading.version(), *reading))?;
        Some(Kept { id, serial, ledger: game.and_then(|ledger| record::finish(ledger, version)) })
    };
    Ok((games.into_iter().filter_map(finish).collect(), Sweep::new(database, total, dead)?))
}
