//! The tables, and the numbers that say whose they are.

use rusqlite::Connection;

use crate::{format::FORMAT, store::too_new};

/// "Crup", in the place where SQLite's header says whose file it is.
const APPLICATION_ID: u32 = 0x4372_7570;

/// Release 1's schema is 1. It is not migrated in place, but copied into a new file.
const FIRST: usize = 2;

/// The first makes schema `FIRST`, and each of the rest takes it to the next.
const MIGRATIONS: [&str; 3] = [SCHEMA_2, SCHEMA_3, SCHEMA_4];

const SCHEMA_2: &str = "
    CREATE TABLE meta (
        schema INTEGER NOT NULL, secret BLOB NOT NULL, games INTEGER NOT NULL,
        log_start INTEGER NOT NULL, log_end INTEGER NOT NULL, alive INTEGER, outages BLOB NOT NULL DEFAULT x'', probe BLOB
    );
    CREATE TABLE games (
        serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, game TEXT NOT NULL,
        version INTEGER NOT NULL, updated INTEGER NOT NULL, phase TEXT NOT NULL, finished INTEGER NOT NULL,
        wake INTEGER, roster BLOB NOT NULL, terms TEXT NOT NULL, archived INTEGER NOT NULL, blocks INTEGER NOT NULL
    );
    CREATE INDEX games_by_wake ON games (wake) WHERE wake IS NOT NULL;
    CREATE INDEX games_by_age ON games (finished, updated) WHERE wake IS NULL;
    CREATE TABLE listings (term TEXT, id TEXT, serial INTEGER NOT NULL, PRIMARY KEY (term, id)) WITHOUT ROWID;
    CREATE TABLE archive (game INTEGER NOT NULL, first INTEGER NOT NULL, block BLOB NOT NULL);
    CREATE INDEX archive_by_game ON archive (game, first);
    CREATE TABLE log (seq INTEGER PRIMARY KEY, heads BLOB NOT NULL, blocks BLOB NOT NULL);
";

const SCHEMA_3: &str = "
    ALTER TABLE games ADD status BLOB NOT NULL DEFAULT x'';
    ALTER TABLE listings RENAME TO old_listings;
    CREATE TABLE listings (
        term TEXT, finished INTEGER, id TEXT, serial INTEGER NOT NULL, departed INTEGER NOT NULL,
        PRIMARY KEY (term, finished, id)
    ) WITHOUT ROWID;
    INSERT INTO listings SELECT term, finished, old_listings.id, serial, 0 FROM old_listings JOIN games USING (serial);
    DROP TABLE old_listings;
    CREATE INDEX listings_of_departed ON listings (serial) WHERE departed;
    CREATE TABLE results (number INTEGER PRIMARY KEY, token INTEGER NOT NULL, ended INTEGER NOT NULL, result BLOB NOT NULL);
    INSERT INTO results VALUES (0, random(), 0, x'')
";

const SCHEMA_4: &str = "
    ALTER TABLE meta DROP games;
    ALTER TABLE meta ADD first_result INTEGER;
    ALTER TABLE meta ADD last_result INTEGER;
    UPDATE meta SET first_result = (SELECT min(number) FROM results), last_result = (SELECT max(number) FROM results);
    ALTER TABLE games ADD roster_sum INTEGER;
    ALTER TABLE games ADD status_sum INTEGER;
    ALTER TABLE games ADD start BLOB;
    CREATE TABLE past_starts (key BLOB PRIMARY KEY, ended INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX past_starts_by_age ON past_starts (ended)
";

const SCHEMA: usize = FIRST + MIGRATIONS.len() - 1;

/// `format` is the header's `user_version`; 0 for an empty file.
pub fn check_header(application: u32, format: u32) -> Result<(), String> {
    if format > FORMAT.into() && application == APPLICATION_ID {
        Err(too_new("format", format.into(), FORMAT.into()))
    } else if application != APPLICATION_ID && (application, format) != (0, 0) {
        Err("its games.db belongs to another program".into())
    } else {
        Ok(())
    }
}

/// Makes the tables in an empty database.
pub fn create(database: &mut Connection, secret: &[u8]) -> rusqlite::Result<()> {
    database.pragma_update(None, "auto_vacuum", "INCREMENTAL")?;
    let setup = database.transaction()?;
    setup.execute_batch(MIGRATIONS[0])?;
    setup.execute(
        "INSERT INTO meta (schema, secret, games, log_start, log_end) VALUES (?1, ?2, 0, 1, 1)",
        (FIRST as u32, secret),
    )?;
    apply(&setup, &MIGRATIONS[1..])?;
    setup.pragma_update(None, "application_id", APPLICATION_ID)?;
    setup.pragma_update(None, "user_version", FORMAT)?;
    setup.commit()
}

/// The migrations that a database has yet to have.
pub fn pending(database: &Connection) -> Result<&'static [&'static str], Box<dyn std::error::Error>> {
    let schema: u32 = database.query_row("SELECT schema FROM meta", [], |row| row.get(0))?;
    let pending = (schema as usize).checked_sub(FIRST).and_then(|done| MIGRATIONS.get(done + 1..));
    Ok(pending.ok_or_else(|| too_new("schema", schema.into(), SCHEMA as i64))?)
}

/// Whether these leave something to be filled in from each game.
pub fn needs_games(migrations: &[&str]) -> bool {
    migrations.contains(&SCHEMA_3)
}

pub fn apply(database: &Connection, migrations: &[&str]) -> rusqlite::Result<()> {
    migrations.iter().try_for_each(|sql| database.execute_batch(&format!("{sql}; UPDATE meta SET schema = schema + 1")))
}
