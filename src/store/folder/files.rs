//! Making, locking and opening the folder's files.

use std::{
    error::Error,
    fs::{DirBuilder, File, TryLockError},
    io::{self, Read},
    path::Path,
    time::Duration,
};

use rusqlite::Connection;

use crate::store::record::{FORMAT, newer_format};

/// "Crup", in the place where SQLite's header says whose file it is.
const APPLICATION_ID: u32 = 0x4372_7570;

const SCHEMA: &str = "
    CREATE TABLE meta (secret BLOB NOT NULL, probe BLOB);
    CREATE TABLE games (serial INTEGER PRIMARY KEY, id TEXT NOT NULL);
    CREATE TABLE deleted (serial INTEGER PRIMARY KEY, pass INTEGER NOT NULL);
    CREATE TABLE log (seq INTEGER PRIMARY KEY, game INTEGER NOT NULL, version INTEGER NOT NULL, record BLOB NOT NULL);
";

/// Returns the database, and a lock that keeps other processes out for as long as it is held.
pub fn open(folder: &Path) -> Result<(Connection, File), String> {
    let lock = make_folder(folder).and_then(|()| private_file(&folder.join("lock")));
    let lock = lock.map_err(|error| format!("cannot be used as a folder: {error}"))?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => "is in use by another process; a folder admits one at a time".into(),
        TryLockError::Error(error) => format!("cannot be locked: {error}"),
    })?;
    Ok((open_database(folder).map_err(|error| format!("cannot be opened: {error}"))?, lock))
}

fn make_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn private_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}

fn check_format(application: u32, format: u32) -> Result<(), String> {
    if format > FORMAT.into() && application == APPLICATION_ID {
        Err(newer_format(format.into()))
    } else if application != APPLICATION_ID && (application, format) != (0, 0) {
        Err("its games.db belongs to another program".into())
    } else {
        Ok(())
    }
}

fn open_database(folder: &Path) -> Result<Connection, Box<dyn Error>> {
    let path = std::path::absolute(folder.join("games.db"))?;
    // SQLite gives its other files the permissions of this one. Its header is read by hand first,
    // because merely opening a database can write to it, and a newer format must stay untouched.
    let mut header = [0; 72];
    if private_file(&path)?.read_exact(&mut header).is_ok() {
        let word = |at: usize| u32::from_be_bytes(std::array::from_fn(|index| header[at + index]));
        check_format(word(68), word(60))?;
    }

    let mut database = Connection::open(&path)?;
    database.busy_timeout(Duration::from_millis(200))?;
    let pragma = |name: &str| database.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
    let format = pragma("user_version")?;
    check_format(pragma("application_id")?, format)?;
    database.pragma_update(None, "synchronous", "FULL")?;
    if format == 0 {
        database.pragma_update(None, "auto_vacuum", "FULL")?;
        let setup = database.transaction()?;
        setup.execute_batch(SCHEMA)?;
        setup.execute("INSERT INTO meta (secret) VALUES (?1)", [rand::random::<[u8; 32]>()])?;
        setup.pragma_update(None, "application_id", APPLICATION_ID)?;
        setup.pragma_update(None, "user_version", FORMAT)?;
        setup.commit()?;
        // A new folder's own name must outlast a power cut too. Not every system can sync a folder.
        if let Some(Ok(parent)) = path.ancestors().nth(2).map(File::open) {
            parent.sync_all().ok();
        }
    }
    // Only macOS heeds `fullfsync`; there, a plain sync stops short of the disk.
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608; PRAGMA fullfsync = ON")?;
    Ok(database)
}
