//! A fresh store of each kind.

use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::*;

/// Tests share one PostgreSQL server; one that stops it has it to itself.
static POSTGRES: RwLock<()> = RwLock::const_new(());

#[expect(dead_code, reason = "held for their drop")]
enum Held {
    Nothing,
    Files(Files),
    Shared(RwLockReadGuard<'static, ()>),
    Alone(RwLockWriteGuard<'static, ()>),
}

pub struct Place {
    /// For `--store`.
    pub store: String,
    _held: Held,
}

pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; .ci/run shows how to run this test"))
}

pub async fn connect(url: &str) -> tokio_postgres::Client {
    let (client, connection) = tokio_postgres::connect(url, tokio_postgres::NoTls).await.unwrap();
    tokio::spawn(connection);
    client
}

impl Place {
    pub async fn memory() -> Self {
        Self { store: "memory".into(), _held: Held::Nothing }
    }

    pub async fn folder() -> Self {
        let files = Files::new();
        Self { store: files.path("new/games"), _held: Held::Files(files) }
    }

    pub async fn postgres() -> Self {
        Self::database(Held::Shared(POSTGRES.read().await)).await
    }

    pub async fn postgres_alone() -> Self {
        Self::database(Held::Alone(POSTGRES.write().await)).await
    }

    async fn database(held: Held) -> Self {
        let (server, name) = (setting("CROUPIER_TEST_POSTGRES"), format!("test_{:x}", rand::random::<u64>()));
        connect(&format!("{server}/postgres")).await.batch_execute(&format!("CREATE DATABASE {name}")).await.unwrap();
        Self { store: format!("{server}/{name}"), _held: held }
    }

    pub fn is_postgres(&self) -> bool {
        self.store.starts_with("postgres")
    }

    /// PostgreSQL's host and port.
    pub fn server(&self) -> &str {
        self.store.split(['@', '/']).nth(3).unwrap()
    }

    pub fn database_name(&self) -> &str {
        self.store.rsplit('/').next().unwrap()
    }

    pub fn password(&self) -> &str {
        self.store.split([':', '@']).nth(2).unwrap()
    }

    pub async fn count(&self, sql: &str) -> i64 {
        connect(&self.store).await.query_one(sql, &[]).await.unwrap().get(0)
    }

    /// Changes the whole server's settings while `work` runs, so it needs [`Self::postgres_alone`].
    pub async fn with_settings<T>(&self, settings: &[(&str, String)], work: impl Future<Output = T>) -> T {
        let database = connect(&self.store).await;
        let apply = async |order: fn(&str, &str) -> String| {
            for (name, value) in settings {
                database.batch_execute(&order(name, value)).await.unwrap();
            }
            database.batch_execute("SELECT pg_reload_conf(), pg_sleep(0.3)").await.unwrap();
        };
        apply(|name, value| format!("ALTER SYSTEM SET {name} = '{value}'")).await;
        let outcome = futures_util::FutureExt::catch_unwind(std::panic::AssertUnwindSafe(work)).await;
        apply(|name, _| format!("ALTER SYSTEM RESET {name}")).await;
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    pub fn database_file(&self) -> String {
        format!("{}/games.db", self.store)
    }

    pub async fn run(&self, flags: &[&str]) -> Process {
        Process::start(program(flags).args(["--store", &self.store])).await
    }

    /// Changes the store behind the engine's back, with the statements for whichever kind it is.
    pub async fn tamper(&self, sqlite: &str, postgres: &str) {
        if self.is_postgres() {
            connect(&self.store).await.batch_execute(postgres).await.unwrap();
        } else {
            self.sqlite().execute_batch(sqlite).unwrap();
        }
    }

    /// How many rows hold games' records. In a folder, a game that was stopped cleanly has one.
    pub async fn records(&self) -> i64 {
        if self.is_postgres() {
            return connect(&self.store)
                .await
                .query_one("SELECT count(*) FROM croupier_log", &[])
                .await
                .unwrap()
                .get(0);
        }
        self.sqlite().query_row("SELECT count(*) FROM archive", [], |row| row.get(0)).unwrap()
    }

    pub fn sqlite(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.database_file()).unwrap()
    }

    /// Rewrites a game's last stored block, without its checksum, and then makes the checksum good.
    pub async fn forge(&self, id: &str, edit: impl FnOnce(&mut Vec<u8>)) {
        let seal = |first: i32, mut bytes: Vec<u8>| {
            bytes.truncate(bytes.len() - 4);
            edit(&mut bytes);
            sealed(id, first, &bytes)
        };
        if self.is_postgres() {
            let database = connect(&self.store).await;
            let last =
                "SELECT log.game, log.version, record FROM croupier_log AS log JOIN croupier_games ON serial = log.game
                        WHERE id = $1 ORDER BY log.version DESC LIMIT 1";
            let row = database.query_one(last, &[&id]).await.unwrap();
            let (serial, first): (i64, i32) = (row.get(0), row.get(1));
            let rewrite = "UPDATE croupier_log SET record = $3 WHERE game = $1 AND version = $2";
            database.execute(rewrite, &[&serial, &first, &seal(first, row.get(2))]).await.unwrap();
        } else {
            let last = "SELECT archive.rowid, first, block FROM archive JOIN games ON serial = archive.game
                        WHERE id = ?1 ORDER BY first DESC";
            let (row, first, bytes): (i64, _, _) = self.sqlite().query_row(last, [id], |row| row.try_into()).unwrap();
            self.sqlite().execute("UPDATE archive SET block = ?2 WHERE rowid = ?1", (row, seal(first, bytes))).unwrap();
        }
    }
}

/// A stored block's bytes with their checksum, as `docs/storage.md` gives it.
pub fn sealed(id: &str, first: i32, bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(&[id.as_bytes(), &first.to_le_bytes(), bytes].concat()).to_le_bytes()].concat()
}
