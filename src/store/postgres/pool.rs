//! Running one statement on a pooled connection. One that fails costs its own callers, and no others.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::Duration,
};

use deadpool::managed::{Manager, Metrics, Object, Pool, PoolError, RecycleError, RecycleResult};
use tokio::time::{Instant, sleep, timeout};
use tokio_postgres::{Row, types::ToSql};

use super::{
    connect::{Connection, Connector},
    failure::Failure,
};
use crate::{
    store::{StoreHealth, Unavailable, health::STALL},
    system::throttle::Throttle,
};

/// Enough for every batcher's lanes, the lists and the scans, so that none waits for another.
const CONNECTIONS: usize = 10;
/// How long a statement is waited for. The database gives up a little sooner, so that the outcome is known.
pub const DEADLINE: Duration = Duration::from_secs(5);

/// Statements are planned once, perhaps while the tables are still empty, so the planner is held to
/// indexes. That also makes a batch lock its rows in the order given, which avoids deadlocks.
///
/// A frozen replica stops reading. Its backends would then wait on their sockets for good, each with a snapshot that
/// stops vacuum for everybody, so the database is told to give up on them.
pub const SESSION: &str = "
    SET default_transaction_isolation = 'read committed';
    SET statement_timeout = '4500ms'; SET tcp_user_timeout = '10s';
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
";
/// A batch that meets a locked row gives up soon, so that its other games can go on without that one.
const POOLED_SESSION: &str = "SET lock_timeout = '250ms'";

pub type Parameters<'a> = &'a [&'a (dyn ToSql + Sync)];

struct Connections(Arc<Connector>);

impl Manager for Connections {
    type Type = Connection;
    type Error = Failure;

    async fn create(&self) -> Result<Connection, Failure> {
        let connection = self.0.connect(|_| {}).await?;
        connection.client.batch_execute(&format!("{SESSION}{POOLED_SESSION}")).await?;
        Ok(connection)
    }

    async fn recycle(&self, connection: &mut Connection, _: &Metrics) -> RecycleResult<Failure> {
        if connection.client.is_closed() { Err(RecycleError::message("closed")) } else { Ok(()) }
    }
}

/// Marks this replica's notices, so that it can skip those of writes that it has seen succeed.
#[derive(Clone)]
pub struct Tag(Arc<AtomicU64>);

impl Tag {
    pub fn text(&self) -> String {
        format!("{:x}", self.0.load(SeqCst))
    }

    /// A write that has failed may yet land, and its notice must then be heard like another replica's.
    pub fn renew(&self) {
        self.0.store(rand::random(), SeqCst);
    }
}

pub struct Database {
    pool: Pool<Connections>,
    pub health: StoreHealth,
    pub tag: Tag,
    failures: Throttle,
}

impl Database {
    pub fn new(connector: Arc<Connector>) -> Result<Self, String> {
        let pool =
            Pool::builder(Connections(connector)).max_size(CONNECTIONS).build().map_err(|error| error.to_string())?;
        Ok(Self {
            pool,
            health: StoreHealth::working(),
            tag: Tag(Arc::new(rand::random::<u64>().into())),
            failures: Throttle::default(),
        })
    }

    /// Runs `sql` as a transaction of its own, once.
    pub async fn try_query(&self, sql: &'static str, parameters: Parameters<'_>) -> Result<Vec<Row>, Failure> {
        let mut connection = None;
        let run = async {
            let got = self.pool.get().await.map_err(|error| match error {
                PoolError::Backend(failure) => failure,
                _ => Failure::Other("no connection could be had".into()),
            });
            connection.insert(got?).query(sql, parameters).await
        };
        let outcome = timeout(DEADLINE, run).await.unwrap_or(Err(Failure::NoAnswer));
        if let (Err(Failure::NoAnswer), Some(connection)) = (&outcome, connection) {
            tokio::spawn(give_up_on(connection));
        }
        outcome
    }

    /// Runs `sql`, and again for as long as it is blocked and the deadline allows.
    pub async fn query(&self, sql: &'static str, parameters: Parameters<'_>) -> Result<Vec<Row>, Unavailable> {
        let began = Instant::now();
        loop {
            self.health.check()?;
            match self.try_query(sql, parameters).await {
                Err(failure) if failure.is_blocked() && began.elapsed() < DEADLINE / 2 => {}
                outcome => return outcome.map_err(|failure| self.report(&failure)),
            }
        }
    }

    /// Whether the database as a whole has gone is mostly for the heartbeat to find out.
    pub fn report(&self, failure: &Failure) -> Unavailable {
        if failure.is_outage() {
            self.health.fail(failure);
        } else if self.health.check().is_ok() && self.failures.allow() {
            tracing::warn!(
                cause = failure.to_string(),
                "a statement has failed, and with it the calls that were waiting for it"
            );
        }
        Unavailable
    }

    /// The pool's connections may be dead, or lead to a server that is no longer the primary.
    pub fn close_idle_connections(&self) {
        self.pool.retain(|_, _| false);
    }

    /// Reads rows. A column of the wrong type is a failure, and no panic.
    pub fn read<T>(
        &self,
        rows: &[Row],
        read: impl FnMut(&Row) -> Result<T, tokio_postgres::Error>,
    ) -> Result<Vec<T>, Unavailable> {
        rows.iter().map(read).collect::<Result<_, _>>().map_err(|error| self.report(&error.into()))
    }
}

/// Cancels a statement that has not answered, and closes its connection. Until then the pool cannot open another in its place.
async fn give_up_on(connection: Object<Connections>) {
    // Cancelling a commit that waits for a standby makes it visible. By now the heartbeat, stuck behind
    // the same standby, has marked the store down, so no retry is told that such a commit is safe.
    sleep(Duration::from_millis(STALL.unsigned_abs())).await;
    connection.cancel().await;
    drop(Object::take(connection));
}
