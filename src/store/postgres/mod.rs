//! The PostgreSQL store, which any number of replicas share. The database decides every race: a
//! version is written only if its game's row is still at the version before.

mod batch;
mod connect;
mod copy;
mod failure;
mod heartbeat;
mod passwords;
mod pool;
mod reads;
mod results;
mod schema;
mod settings;
mod tls;
mod upgrade;
mod writes;

use std::{fmt, sync::Arc};

use batch::Batcher;
pub use copy::{Reader, Writer};
use heartbeat::{Heartbeat, Notices};
use pool::Database;
pub use settings::Environment;
use tokio::{sync::Semaphore, time::timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    Append, Deletion, Found, Notice, Range, Scan, Serial, SharedStore, Store, StoreHealth, Tail, UNFINISHED_COPY,
    Unavailable, WholeGame, WriteOutcome,
};
use crate::{
    system::clock::Clock,
    table::{Summary, Time},
};

/// Lists and imports are not batched, and a crowd of them must not take the connections that moves need.
const LISTS_AT_ONCE: usize = 2;
const INSERTS_AT_ONCE: usize = 1;

pub struct Postgres {
    database: Arc<Database>,
    name: String,
    secret: Vec<u8>,
    appends: Batcher<Append>,
    deletions: Batcher<Deletion>,
    fetches: Batcher<reads::Fetch>,
    postponements: Batcher<writes::Postponement>,
    lists: Semaphore,
    inserts: Semaphore,
    notices: Arc<Notices>,
    heartbeat: DropGuard,
}

impl Postgres {
    /// From here on, `clock` is kept to the database's time.
    pub async fn open(url: &str, environment: Environment<'_>, clock: Clock) -> Result<Self, String> {
        let connector = Arc::new(connect::Connector::new(url, environment)?);
        let (database, notices) = (Arc::new(Database::new(connector.clone())?), Arc::new(Notices::new()));
        let mut heartbeat = Heartbeat {
            connector: connector.clone(),
            database: database.clone(),
            notices: notices.clone(),
            clock,
            skew: 0,
        };
        let mut connection = heartbeat.connect().await.map_err(|error| format!("cannot be reached: {error}"))?;
        let checked = timeout(2 * pool::DEADLINE, connector.check_sessions_are_own(&connection)).await;
        checked.unwrap_or_else(|late| Err(late.into())).map_err(|error| format!("cannot be used: {error}"))?;
        if copy::is_unfinished(&connection.client).await.map_err(|error| format!("cannot be opened: {error}"))? {
            return Err(UNFINISHED_COPY.into());
        }
        let (name, secret) =
            schema::migrate(&mut connection.client).await.map_err(|error| format!("cannot be opened: {error}"))?;
        heartbeat.join(&mut connection).await.map_err(|error| format!("cannot be joined: {error}"))?;
        let stop = CancellationToken::new();
        tokio::spawn(stop.clone().run_until_cancelled_owned(heartbeat.run(connection)));
        Ok(Self {
            name,
            secret,
            appends: Batcher::new(database.clone()),
            deletions: Batcher::new(database.clone()),
            fetches: Batcher::new(database.clone()),
            postponements: Batcher::new(database.clone()),
            database,
            lists: Semaphore::new(LISTS_AT_ONCE),
            inserts: Semaphore::new(INSERTS_AT_ONCE),
            notices,
            heartbeat: stop.drop_guard(),
        })
    }
}

impl fmt::Display for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "games are kept in the PostgreSQL database {:?}", self.name)
    }
}

impl Postgres {
    /// A long game takes several statements.
    async fn fetch(&self, id: &Arc<str>, mut known: Option<(Serial, u32)>) -> Result<Option<Tail>, Unavailable> {
        let mut earlier = Vec::new();
        while let Some((mut tail, full)) = self.fetches.ask(reads::Fetch { id: id.clone(), known }).await? {
            let next = tail.blocks.last().filter(|_| full).map(|last| (tail.serial, last.first));
            if known.is_none_or(|(serial, _)| serial != tail.serial) {
                earlier.clear();
            }
            earlier.append(&mut tail.blocks);
            if next.is_none() {
                return Ok(Some(Tail { blocks: earlier, ..tail }));
            }
            known = next;
        }
        Ok(None)
    }
}

#[tonic::async_trait]
impl Store for Postgres {
    fn health(&self) -> &StoreHealth {
        &self.database.health
    }

    fn secret(&self) -> &[u8] {
        &self.secret
    }

    async fn append(&self, append: Append) -> Result<WriteOutcome, Unavailable> {
        self.appends.ask(append).await
    }

    async fn insert(&self, game: WholeGame) -> Result<WriteOutcome, Unavailable> {
        let _turn = self.inserts.acquire().await;
        writes::insert(&self.database, &game).await
    }

    async fn delete(&self, deletion: Deletion) -> Result<WriteOutcome, Unavailable> {
        self.deletions.ask(deletion).await
    }

    async fn load(&self, id: &Arc<str>) -> Result<Option<Tail>, Unavailable> {
        self.fetch(id, None).await
    }

    async fn listed(&self, range: &Range) -> Result<Vec<Arc<str>>, Unavailable> {
        let _turn = self.lists.acquire().await;
        reads::listed(&self.database, range).await
    }

    async fn summaries(&self, ids: &[Arc<str>]) -> Result<Vec<Summary>, Unavailable> {
        let _turn = self.lists.acquire().await;
        reads::summaries(&self.database, ids).await
    }

    async fn unchanged(&self, finished: bool, scan: Scan) -> Result<Vec<Found>, Unavailable> {
        reads::unchanged(&self.database, finished, scan).await
    }

    async fn close(&self) {
        self.heartbeat.token().cancel();
    }
}

#[tonic::async_trait]
impl SharedStore for Postgres {
    async fn load_after(&self, id: &Arc<str>, serial: Serial, version: u32) -> Result<Option<Tail>, Unavailable> {
        self.fetch(id, Some((serial, version))).await
    }

    async fn overdue(&self, scan: Scan) -> Result<Vec<Found>, Unavailable> {
        reads::overdue(&self.database, scan).await
    }

    async fn claim(&self, serials: &[Serial], before: Time, now: Time) -> Result<Vec<Serial>, Unavailable> {
        writes::claim(&self.database, serials, before, now).await
    }

    async fn postpone(&self, serial: Serial, version: u32, wake: Time) -> Result<(), Unavailable> {
        self.postponements.ask(writes::Postponement { serial, version, wake }).await
    }

    async fn notice(&self) -> Option<Notice> {
        self.notices.next().await
    }
}
