//! Reading every game back, in one pass over the log.

use std::{collections::HashMap, sync::Arc};

use rusqlite::Connection;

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
    fn version(&self) -> u32 {
        self.game.as_ref().ok().and_then(Option::as_ref).map_or(0, |ledger| ledger.table().version())
    }
}

/// A damaged value may be of any type, so none is trusted to be of its column's.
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
    while let Some(row) = rows.next()? {
        total += 1;
        let (version, bytes) = (row.get(1).unwrap_or(0), row.get_ref(2)?.as_bytes().unwrap_or_default());
        match row.get(0).ok().and_then(|serial: Serial| games.get_mut(&serial)) {
            Some(Some(reading)) => {
                if let Ok(ledger) = &mut reading.game
                    && let Err(damage) = record::restore(ledger, &reading.id, version, bytes)
                {
                    reading.game = Err(damage);
                }
            }
            Some(None) => dead += 1,
            None => strays.push((row.get::<_, i64>(3)?, version, bytes.to_vec())),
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
