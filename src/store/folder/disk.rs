//! The space that the files take, and the space that is left.
//!
//! Deleting a game needs space too: it is written to the WAL, which can be emptied only if the database
//! has room to grow by what the WAL holds. A disk that is full to the last byte could never be freed,
//! so changes are refused while some is left.

use std::fs::File;

use rusqlite::Connection;

const MIB: u64 = 1 << 20;
/// What changes must leave free.
pub const RESERVE: u64 = MIB;
/// With less than this free, the WAL is emptied after every commit, so that it never holds more than one.
pub const TIGHT: u64 = 32 * MIB;
/// More than one write is likely to add to the WAL.
pub const BYTES_PER_WRITE: u64 = MIB / 4;

/// The bytes free on the disk that holds `file`.
#[cfg(unix)]
pub fn available(file: &File) -> u64 {
    // A file system that has no size, such as ramfs, reports zeros.
    let stats = rustix::fs::fstatvfs(file).ok().filter(|stats| stats.f_blocks > 0);
    stats.map_or(u64::MAX, |stats| stats.f_bavail.saturating_mul(stats.f_frsize))
}

#[cfg(not(unix))]
pub fn available(_: &File) -> u64 {
    u64::MAX
}

/// Copies the WAL into the database and empties it. Returns whether it could: a backup that is reading
/// prevents that, and is not waited for.
pub fn empty_wal(database: &Connection) -> bool {
    let patience: u32 = database.pragma_query_value(None, "busy_timeout", |row| row.get(0)).unwrap_or(0);
    database.pragma_update(None, "busy_timeout", 0).ok();
    let busy = database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
    database.pragma_update(None, "busy_timeout", patience).ok();
    busy.is_ok_and(|busy| !busy)
}

/// Gives back up to `bytes` of the database's free pages. Returns whether there were any.
pub fn shrink(database: &Connection, bytes: usize) -> rusqlite::Result<bool> {
    let free_pages = || database.pragma_query_value(None, "freelist_count", |row| row.get::<_, u32>(0));
    let before = free_pages()?;
    if before > 0 {
        // SQLite frees one page for each row of the result that is read.
        database.pragma(None, "incremental_vacuum", (bytes / 4_096 + 1) as u32, |_| Ok(()))?;
    }
    Ok(free_pages()? < before)
}

/// Writes more than a batch would, so that a disk which takes only a few bytes does not pass for working.
pub fn probe(database: &Connection) -> rusqlite::Result<()> {
    database.execute_batch("UPDATE meta SET probe = randomblob(131072); UPDATE meta SET probe = NULL")
}
