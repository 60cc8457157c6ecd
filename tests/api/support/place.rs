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
            rusqlite::Connection::open(self.database_file()).unwrap().execute_batch(sqlite).unwrap();
        }
    }

    /// How many records the store holds.
    pub async fn records(&self) -> i64 {
        if self.is_postgres() {
            return connect(&self.store)
                .await
                .query_one("SELECT count(*) FROM croupier_log", &[])
                .await
                .unwrap()
                .get(0);
        }
        let database = rusqlite::Connection::open(self.database_file()).unwrap();
        database.query_row("SELECT count(*) FROM log", [], |row| row.get(0)).unwrap()
    }
}
