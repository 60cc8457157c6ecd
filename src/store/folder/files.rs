//! Making, locking and opening the folder's files.

use std::{
    error::Error,
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, Read},
    path::Path,
    time::Duration,
};

use rusqlite::Connection;

use super::{mark::Mark, release_1, schema};
use crate::store::UNFINISHED_COPY;

pub struct Files {
    pub database: Connection,
    pub mark: Mark,
    /// Keeps other processes out for as long as it is open.
    pub lock: File,
}

pub const DATABASE: &str = "games.db";
pub const LOCK: &str = "lock";
/// The folder has a file of this name while it is being copied into.
pub const COPYING: &str = "copy-unfinished";

pub fn open(folder: &Path) -> Result<Files, String> {
    if folder.join(COPYING).exists() {
        return Err(UNFINISHED_COPY.into());
    }
    let lock = make_and_lock(folder)?;
    let (database, mark) = open_database(folder).map_err(|error| format!("cannot be opened: {error}"))?;
    Ok(Files { database, mark, lock })
}

pub fn make_and_lock(folder: &Path) -> Result<File, String> {
    let file = make_folder(folder).and_then(|()| private_file(&folder.join(LOCK)));
    lock(file.map_err(|error| format!("cannot be used as a folder: {error}"))?)
}

pub fn lock(file: File) -> Result<File, String> {
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err("is in use by another process; a folder admits one at a time".into()),
        Err(TryLockError::Error(error)) => Err(format!("cannot be locked: {error}")),
    }
}

fn make_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub fn private_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}

fn open_database(folder: &Path) -> Result<(Connection, Mark), Box<dyn Error>> {
    let path = std::path::absolute(folder.join(DATABASE))?;
    // SQLite gives its other files the permissions of this one. Its header is read by hand first,
    // because merely opening a database can write to it, and a newer format must stay untouched.
    let mut header = [0; 72];
    if private_file(&path)?.read_exact(&mut header).is_ok() {
        let word = |at: usize| u32::from_be_bytes(std::array::from_fn(|index| header[at + index]));
        schema::check_header(word(68), word(60))?;
    }

    let mut database = connect(&path)?;
    let pragma = |name: &str| database.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
    let format = pragma("user_version")?;
    schema::check_header(pragma("application_id")?, format)?;
    match format {
        0 => {
            schema::create(&mut database, &rand::random::<[u8; 32]>())?;
            // A new folder's own name must outlast a power cut too.
            if let Some(parent) = path.ancestors().nth(2) {
                sync_folder(parent);
            }
        }
        1 => {
            replace_with_upgrade(database, &path)?;
            sync_folder(folder);
            database = connect(&path)?;
        }
        _ => _ = schema::pending(&database)?,
    }

    // A file that is not yet in WAL mode is new, or a backup, and a mark beside it is another file's.
    let journal: String = database.pragma_query_value(None, "journal_mode", |row| row.get(0))?;
    let mark_path = folder.join(Mark::NAME);
    let mark = Mark::open(private_file(&mark_path)?, mark_path, journal == "wal")?;
    database
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608; PRAGMA cache_size = -16384")?;
    Ok((database, mark))
}

pub fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let database = Connection::open(path)?;
    database.busy_timeout(Duration::from_millis(200))?;
    database.set_prepared_statement_cache_capacity(64);
    // Only macOS heeds `fullfsync`; there, a plain sync stops short of the disk. `secure_delete` writes
    // zeros over whatever is deleted or moved, and `temp_store` keeps cards out of other folders.
    database.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY",
    )?;
    Ok(database)
}

/// Release 1's file stays whole until the new one, complete and synced, takes its name. So a kill at
/// any point leaves one or the other.
fn replace_with_upgrade(old: Connection, path: &Path) -> Result<(), Box<dyn Error>> {
    // This empties and removes the old WAL, which must not be left beside the new file.
    let journal: String = old.query_row("PRAGMA journal_mode = DELETE", [], |row| row.get(0))?;
    if journal != "delete" {
        return Err("another program has its games.db open, so it cannot be migrated".into());
    }
    let new_path = path.with_file_name("games.db-new");
    private_file(&new_path)?.set_len(0)?;
    let copy = || -> Result<(), Box<dyn Error>> {
        let mut new = connect(&new_path)?;
        new.execute_batch("PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536")?;
        release_1::copy(&old, &mut new)?;
        drop(new);
        Ok(private_file(&new_path)?.sync_all()?)
    };
    if let Err(error) = copy() {
        fs::remove_file(&new_path).ok();
        return Err(format!("its migration from format 1 failed, and it is as it was: {error}").into());
    }
    drop(old);
    Ok(fs::rename(&new_path, path)?)
}

/// Not every system can sync a folder.
pub fn sync_folder(folder: &Path) {
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_commit_is_synced() {
        let folder = tempfile::tempdir().unwrap();
        for _new_then_reopened in 0..2 {
            let database = super::open(folder.path()).unwrap().database;
            let pragma = |name| database.pragma_query_value(None, name, |row| row.get::<_, u32>(0)).unwrap();
            assert_eq!((pragma("synchronous"), pragma("fullfsync")), (2, 1));
        }
    }
}
