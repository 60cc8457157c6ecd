//! A folder as the source of a copy, and as its target.

use std::{
    error::Error,
    fs::{self, File},
    path::{Path, PathBuf},
};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};
use tempfile::TempDir;

use super::{
    archive,
    files::{self, COPYING, DATABASE, LOCK},
    games,
    log::Log,
    mark::Mark,
    results, schema, upgrade,
};
use crate::{
    format::{self, FORMAT},
    store::{
        PastStart, Serial, StartKey, UNFINISHED_COPY, WholeGame, WriteOutcome,
        copy::{Meta, Outcome, PAGE_BYTES, PAGE_ROWS, Page, Source, StoredResult, Target},
    },
    table::Time,
};

const WAL: &str = "games.db-wal";
const NEW: &str = "games.db-new";
const NOT_EMPTY: &str = "is not empty; copy into a new folder";

pub struct Reader {
    database: Connection,
    log: Log,
    /// After a kill, it is later than the database's.
    marked_alive: Option<Time>,
    _lock: Option<File>,
    _migrated: Option<TempDir>,
}

impl Reader {
    /// It writes nothing in `folder`. One that an earlier release wrote is migrated in a temporary folder.
    pub fn open(folder: &Path) -> Outcome<Self> {
        if folder.join(COPYING).exists() {
            return Err(UNFINISHED_COPY.into());
        }
        if !folder.join(DATABASE).is_file() {
            return Err(format!("has no {DATABASE}").into());
        }
        let _lock = File::open(folder.join(LOCK)).ok().map(files::lock).transpose()?;
        let unreadable = |error: Box<dyn Error>| format!("cannot be read: {error}");
        let (database, _migrated) = open_up_to_date(folder).map_err(unreadable)?;
        let (log, mark) =
            (Log::read(&database, usize::MAX).map_err(|error| unreadable(error.into()))?, Mark::look_in(folder));
        if log.rows_lost() > 0 || mark.as_ref().is_some_and(|mark| mark.missing_from(&log) > 0) {
            return Err("has lost acknowledged changes; start the engine on it to see what can be done".into());
        }
        Ok(Self { database, log, marked_alive: mark.and_then(|mark| mark.alive()), _lock, _migrated })
    }

    /// A row that fails its checks is made again from the game's own records, if those can be read.
    fn game(&self, serial: Serial) -> rusqlite::Result<WholeGame> {
        let tail = archive::load_serial(&self.database, &self.log, serial)?;
        let (game, is_sound) = games::whole(&self.database, &self.log, tail)?;
        let ledger = (!is_sound).then(|| format::restore(&game.id, &game.blocks, Some(game.head)).ok()).flatten();
        Ok(ledger.map(|ledger| WholeGame::new(serial, &ledger, game.blocks.clone())).unwrap_or(game))
    }
}

fn open_up_to_date(folder: &Path) -> Outcome<(Connection, Option<TempDir>)> {
    let database = open_read_only(folder)?;
    let pragma = |name: &str| database.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
    schema::check_header(pragma("application_id")?, pragma("user_version")?)?;
    if pragma("user_version")? == u32::from(FORMAT) && schema::pending(&database)?.is_empty() {
        return Ok((database, None));
    }
    let scratch = tempfile::tempdir()?;
    for name in [DATABASE, WAL].into_iter().filter(|name| folder.join(name).exists()) {
        std::io::copy(&mut File::open(folder.join(name))?, &mut files::private_file(&scratch.path().join(name))?)?;
    }
    let mut database = files::open(scratch.path())?.database;
    let log = Log::read(&database, usize::MAX)?;
    upgrade::migrate(&mut database, &log)?;
    Ok((database, Some(scratch)))
}

/// Even to read, SQLite would make a WAL and an index of it beside the file. It makes no WAL for a file that is said to be
/// immutable, and keeps the index in memory if it has the file to itself, with no locks.
fn open_read_only(folder: &Path) -> Outcome<Connection> {
    let path = std::path::absolute(folder.join(DATABASE))?;
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let uri = format!("file:{path}?immutable={}", u8::from(!folder.join(WAL).exists()));
    let unlocked = if cfg!(windows) { c"win32-none" } else { c"unix-none" };
    let database = Connection::open_with_flags_and_vfs(
        uri,
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
        unlocked,
    )?;
    database.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    database.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY")?;
    Ok(database)
}

#[tonic::async_trait(?Send)]
impl Source for Reader {
    async fn meta(&self) -> Outcome<Meta> {
        let (secret, alive, outages): (_, Option<i64>, _) =
            self.database.query_row("SELECT secret, alive, outages FROM meta", [], |row| row.try_into())?;
        Ok(Meta { secret, alive: self.marked_alive.or(alive.map(Time)), outages })
    }

    async fn count_games(&self) -> Outcome<usize> {
        Ok(self.database.query_row("SELECT count(*) FROM games", [], |row| row.get::<_, i64>(0))? as usize)
    }

    async fn games(&self, after: Serial) -> Outcome<Vec<WholeGame>> {
        let mut select = self.database.prepare_cached("SELECT serial FROM games WHERE serial > ?1 ORDER BY serial")?;
        let (mut serials, mut page, mut bytes) = (select.query([after])?, Vec::new(), 0);
        while bytes < PAGE_BYTES
            && let Some(row) = serials.next()?
        {
            let game = self.game(row.get(0)?)?;
            bytes += game.size();
            page.push(game);
        }
        Ok(page)
    }

    async fn results(&self, after: i64) -> Outcome<Vec<StoredResult>> {
        let mut select = self.database.prepare_cached("SELECT ended FROM results WHERE number = ?1")?;
        let page = results::read(&self.database, after.saturating_add(1), PAGE_ROWS)?.into_iter().map(|logged| {
            let ended = select.query_row([logged.cursor.number], |row| row.get(0));
            StoredResult { logged, ended: Time(ended.unwrap_or(0)) }
        });
        Ok(page.collect())
    }

    async fn past_starts(&self, after: Option<StartKey>) -> Outcome<Vec<PastStart>> {
        let sql = "SELECT key, ended FROM past_starts WHERE key > coalesce(?1, x'') ORDER BY key LIMIT ?2";
        let mut select = self.database.prepare_cached(sql)?;
        let page = select.query_map((after.map(|key| key.0), PAGE_ROWS as u32), |row| {
            Ok(PastStart { key: StartKey(row.get(0)?), ended: Time(row.get(1)?) })
        })?;
        Ok(page.collect::<Result<_, _>>()?)
    }
}

/// It fills a file of another name, which becomes the folder's own only when it is whole.
pub struct Writer {
    folder: PathBuf,
    new: Reader,
}

impl Writer {
    pub fn open(folder: &Path) -> Outcome<Self> {
        let is_foreign = |entry: fs::DirEntry| !entry.file_name().to_str().is_some_and(is_a_stores);
        if fs::read_dir(folder).into_iter().flatten().flatten().any(is_foreign) {
            return Err(NOT_EMPTY.into());
        }
        let lock = files::make_and_lock(folder)?;
        let unwritable = |error: Box<dyn Error>| format!("cannot be written: {error}");
        if !folder.join(COPYING).exists() && !is_empty(folder).map_err(|error| format!("cannot be read: {error}"))? {
            return Err(NOT_EMPTY.into());
        }
        let database = begin(folder).map_err(unwritable)?;
        let log = Log::read(&database, 0).map_err(|error| unwritable(error.into()))?;
        Ok(Self {
            folder: folder.into(),
            new: Reader { database, log, marked_alive: None, _lock: Some(lock), _migrated: None },
        })
    }
}

/// Whether a file of this name may be in a store's folder. A mounted disk has `lost+found`.
fn is_a_stores(name: &str) -> bool {
    name.starts_with(DATABASE) || [LOCK, COPYING, "lost+found"].contains(&name)
}

/// Whether it has no store, or one that has never held a game.
fn is_empty(folder: &Path) -> Outcome<bool> {
    if !folder.join(DATABASE).exists() {
        return Ok(true);
    }
    let (database, _migrated) = open_up_to_date(folder)?;
    Ok(!database.prepare("SELECT 1 FROM games UNION ALL SELECT 1 FROM results WHERE number > 0")?.exists([])?)
}

fn begin(folder: &Path) -> Outcome<Connection> {
    files::private_file(&folder.join(COPYING))?.sync_all()?;
    files::sync_folder(folder);
    for name in [DATABASE, WAL, "games.db-shm", Mark::NAME, NEW].into_iter().filter(|name| folder.join(name).exists()) {
        fs::remove_file(folder.join(name))?;
    }
    files::private_file(&folder.join(NEW))?;
    let mut database = files::connect(&std::path::absolute(folder.join(NEW))?)?;
    database.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32768")?;
    schema::create(&mut database, &[])?;
    database.execute_batch("DELETE FROM results")?;
    Ok(database)
}

#[tonic::async_trait(?Send)]
impl Target for Writer {
    async fn write(&self, page: &Page) -> Outcome<()> {
        let transaction = self.new.database.unchecked_transaction()?;
        match page {
            Page::Meta(Meta { secret, alive, outages }) => {
                let sql = "UPDATE meta SET secret = ?1, alive = ?2, outages = ?3";
                transaction.execute(sql, (secret, alive.map(|time| time.0), outages))?;
            }
            Page::Games(games) => {
                for game in games {
                    if archive::insert(&transaction, game)? != WriteOutcome::Done {
                        return Err(format!("two games have the id {:?}", game.id).into());
                    }
                }
            }
            Page::Results(results) => {
                let mut insert = transaction.prepare_cached("INSERT INTO results VALUES (?1, ?2, ?3, ?4)")?;
                for StoredResult { logged, ended } in results {
                    insert.execute((logged.cursor.number, logged.cursor.token, ended.0, &logged.bytes))?;
                }
                transaction.execute_batch(
                    "UPDATE meta SET first_result = (SELECT min(number) FROM results), last_result = (SELECT max(number) FROM results)",
                )?;
            }
            Page::PastStarts(starts) => {
                let mut insert = transaction.prepare_cached("INSERT INTO past_starts VALUES (?1, ?2)")?;
                starts.iter().try_for_each(|start| insert.execute((start.key.0, start.ended.0)).map(drop))?;
            }
        }
        Ok(transaction.commit()?)
    }

    fn written(&self) -> &dyn Source {
        &self.new
    }

    async fn finish(self: Box<Self>) -> Outcome<()> {
        let Self { folder, new } = *self;
        drop(new.database);
        files::private_file(&folder.join(NEW))?.sync_all()?;
        fs::rename(folder.join(NEW), folder.join(DATABASE))?;
        files::sync_folder(&folder);
        fs::remove_file(folder.join(COPYING))?;
        files::sync_folder(&folder);
        Ok(())
    }
}
