//! Migrating a folder in place, all at once or not at all.

use std::error::Error;

use rusqlite::Connection;

use super::{archive, games, log::Log, schema};
use crate::{
    format,
    store::{WholeGame, progress::Progress},
};

/// If need be each game is read, so that its row and its listings have all that this release keeps there. One that
/// cannot be read keeps what it had.
pub fn migrate(database: &mut Connection, log: &Log) -> Result<(), Box<dyn Error>> {
    let pending = schema::pending(database)?;
    if pending.is_empty() {
        return Ok(());
    }
    let transaction = database.transaction()?;
    let ids = if schema::needs_games(pending) { games::ids(&transaction)? } else { Vec::new() };
    let mut progress = Progress::begin(ids.len());
    schema::apply(&transaction, pending)?;
    for id in ids {
        if let Some(tail) = archive::load(&transaction, log, &id)?
            && let Ok(ledger) = format::restore(&id, &tail.blocks, Some(tail.head))
        {
            games::describe(&transaction, &WholeGame::new(tail.serial, &ledger, Vec::new()))?;
        }
        progress.advance(1);
    }
    transaction.commit()?;
    progress.finish();
    Ok(())
}
