//! Running one statement on a pooled connection, within a deadline.

use std::{error::Error, fmt, time::Duration};

use deadpool_postgres::{Hook, HookError, Manager, Object, Pool, PoolError};
use tokio::time::{error::Elapsed, timeout};
use tokio_postgres::{Row, error::SqlState, types::ToSql};

use super::connect::Target;
use crate::store::{StoreHealth, Unavailable};

/// Enough for every batcher's lanes, the lists and the poll, so that none waits for another.
const CONNECTIONS: usize = 10;
pub const DEADLINE: Duration = Duration::from_secs(5);

/// Statements are planned once, perhaps while the tables are still empty, so the planner is held to
/// indexes. That also makes a batch lock its rows in the order given, which avoids deadlocks.
const SESSION: &str = "
    SET default_transaction_isolation = 'read committed';
    SET statement_timeout = '5s';
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
";

#[derive(Debug)]
pub enum Failure {
    Driver(tokio_postgres::Error),
    Other(String),
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Driver(error)
    }
}

impl From<PoolError> for Failure {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) | PoolError::PostCreateHook(HookError::Backend(error)) => Self::Driver(error),
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<Elapsed> for Failure {
    fn from(_: Elapsed) -> Self {
        Self::Other(format!("no answer came within {DEADLINE:?}"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Other(cause) => f.write_str(cause),
            // The message alone: an error's detail may quote a row, cards and all.
            Self::Driver(error) => match (error.as_db_error(), error.source()) {
                (Some(refusal), _) => f.write_str(refusal.message()),
                (None, Some(cause)) => write!(f, "{error}: {cause}"),
                (None, None) => error.fmt(f),
            },
        }
    }
}

pub struct Database {
    pool: Pool,
    pub health: StoreHealth,
    /// Marks this replica's notices, so that it can skip its own.
    pub tag: String,
}

impl Database {
    pub fn new(target: &Target) -> Result<Self, String> {
        let prepare = Hook::async_fn(|client, _| {
            Box::pin(async { client.batch_execute(SESSION).await.map_err(HookError::Backend) })
        });
        let pool = Pool::builder(Manager::new(target.config.clone(), target.tls.clone())).max_size(CONNECTIONS);
        let pool = pool.post_create(prepare).build().map_err(|error| error.to_string())?;
        Ok(Self { pool, health: StoreHealth::working(), tag: format!("{:x}", rand::random::<u64>()) })
    }

    /// Runs `sql` as a transaction of its own. Any failure takes the store out of service, except
    /// losing a deadlock, which gives no rows, like any other lost race.
    pub async fn query(&self, sql: &str, parameters: &[&(dyn ToSql + Sync)]) -> Result<Vec<Row>, Unavailable> {
        self.health.check()?;
        let mut client = None;
        let run = async {
            let client = client.insert(self.pool.get().await?);
            Ok(client.query(&client.prepare_cached(sql).await?, parameters).await?)
        };
        match timeout(DEADLINE, run).await.unwrap_or_else(|late| Err(late.into())) {
            Ok(rows) => Ok(rows),
            Err(Failure::Driver(error)) if error.code() == Some(&SqlState::T_R_DEADLOCK_DETECTED) => Ok(Vec::new()),
            Err(failure) => {
                drop(client.map(Object::take));
                Err(self.fail(&failure))
            }
        }
    }

    /// The pool's other connections may be just as dead, or lead to a server that is no longer the primary.
    pub fn fail(&self, failure: &Failure) -> Unavailable {
        self.pool.retain(|_, _| false);
        self.health.fail(failure)
    }

    /// Reads rows. A column of the wrong type is a failure of the store, and no panic.
    pub fn read<T>(
        &self,
        rows: &[Row],
        read: impl FnMut(&Row) -> Result<T, tokio_postgres::Error>,
    ) -> Result<Vec<T>, Unavailable> {
        rows.iter().map(read).collect::<Result<_, _>>().map_err(|error| self.fail(&error.into()))
    }
}
