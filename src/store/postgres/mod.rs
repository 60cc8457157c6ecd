//! The PostgreSQL store, which any number of replicas share. The database decides every race: a
//! version is written only if its game's row is still at the version before.

mod batch;
mod connect;
mod pool;
mod presence;
mod reads;
mod schema;
mod writes;

use std::{fmt, sync::Arc};

use batch::Batcher;
use pool::Database;
use tokio::sync::{Mutex, Semaphore, mpsc};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Condition, Deletion, Keep, Listing, Notice, Reach, Serial, Store, Tail, Unavailable, Verdict};
use crate::{
    clock::Clock,
    table::{Change, Receipt, Summary, Time},
};

/// Past this, notices are dropped, and watches catch up at the next patrol.
const NOTICES_WAITING: usize = 4_096;
/// Lists are not batched, and a crowd of them must not take the connections that moves need.
const LISTS_AT_ONCE: usize = 2;

pub struct Postgres {
    database: Arc<Database>,
    name: String,
    secret: Vec<u8>,
    appends: Batcher<writes::Append, Verdict>,
    deletions: Batcher<Deletion, Verdict>,
    fetches: Batcher<reads::Fetch, Option<Tail>>,
    lists: Semaphore,
    notices: Mutex<mpsc::Receiver<Notice>>,
    presence: DropGuard,
}

impl Postgres {
    pub async fn open(url: &str, clock: Clock) -> Result<Self, String> {
        let target = connect::Target::parse(url)?;
        let database = Arc::new(Database::new(&target)?);
        let (notify, notices) = mpsc::channel(NOTICES_WAITING);
        let presence = presence::Presence { target, database: database.clone(), notify, clock };
        let mut session = presence.connect().await.map_err(|error| format!("cannot be reached: {error}"))?;
        let (name, secret) =
            schema::migrate(&mut session.client).await.map_err(|error| format!("cannot be opened: {error}"))?;
        presence.join(&session).await.map_err(|error| format!("cannot be joined: {error}"))?;
        let stop = CancellationToken::new();
        tokio::spawn(stop.clone().run_until_cancelled_owned(presence.keep(session)));
        Ok(Self {
            name,
            secret,
            appends: Batcher::new(database.clone(), writes::append),
            deletions: Batcher::new(database.clone(), writes::delete),
            fetches: Batcher::new(database.clone(), reads::fetch),
            database,
            lists: Semaphore::new(LISTS_AT_ONCE),
            notices: Mutex::new(notices),
            presence: stop.drop_guard(),
        })
    }
}

impl fmt::Display for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "games are kept in the PostgreSQL database {:?}", self.name)
    }
}

#[tonic::async_trait]
impl Store for Postgres {
    fn reach(&self) -> Reach {
        Reach::Shared
    }

    fn condition(&self) -> &Condition {
        &self.database.condition
    }

    fn secret(&self) -> &[u8] {
        &self.secret
    }

    async fn append(&self, serial: Serial, change: &Change, receipt: Option<Receipt>) -> Result<Verdict, Unavailable> {
        self.appends.ask(writes::Append::new(serial, change, receipt)).await
    }

    async fn delete(&self, deletion: Deletion) -> Result<Verdict, Unavailable> {
        self.deletions.ask(deletion).await
    }

    async fn close(&self) {
        self.presence.token().cancel();
    }

    async fn fetch(&self, id: &Arc<str>, known: Option<(Serial, u32)>) -> Result<Option<Tail>, Unavailable> {
        let (mut known, mut earlier) = (known, Vec::new());
        while let Some(mut tail) = self.fetches.ask(reads::Fetch { id: id.clone(), known }).await? {
            let next = tail.records.get(reads::PAGE - 1).map(|last| (tail.serial, last.version));
            if known.is_none_or(|(serial, _)| serial != tail.serial) {
                earlier.clear();
            }
            earlier.append(&mut tail.records);
            if next.is_none() {
                return Ok(Some(Tail { records: earlier, ..tail }));
            }
            known = next;
        }
        Ok(None)
    }

    async fn list(&self, listing: &Listing) -> Result<Vec<Summary>, Unavailable> {
        let _turn = self.lists.acquire().await;
        reads::list(&self.database, listing).await
    }

    async fn claim_overdue(&self, before: Time, now: Time) -> Result<Vec<String>, Unavailable> {
        writes::claim_overdue(&self.database, before, now).await
    }

    async fn expire(&self, keep: Keep, now: Time) -> Result<usize, Unavailable> {
        writes::expire(&self.database, keep, now).await
    }

    async fn notice(&self) -> Option<Notice> {
        self.notices.lock().await.recv().await
    }
}
