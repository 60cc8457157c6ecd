//! The log of results. A game's ending only queues its result; whoever next wants the log numbers those that are queued.

use super::Postgres;
use crate::{
    store::{Logged, ResultCursor, ResultLog, Unavailable, results::DROPPED_AT_ONCE},
    table::Time,
};

impl Postgres {
    async fn number_results(&self) -> Result<(), Unavailable> {
        self.database.query("SELECT croupier_number_results($1)", &[&DROPPED_AT_ONCE]).await.map(drop)
    }
}

#[tonic::async_trait]
impl ResultLog for Postgres {
    async fn results(&self, from: i64, limit: usize) -> Result<Vec<Logged>, Unavailable> {
        const READ: &str = "
            SELECT number, token, result
            FROM (SELECT greatest(min(number), $1) AS first, max(number) AS last FROM croupier_results) AS span
            CROSS JOIN generate_series(first, first + least(last - first, $2::int8 - 1)) AS wanted (number)
            LEFT JOIN croupier_results USING (number) ORDER BY number";
        let _turn = self.lists.acquire().await;
        self.number_results().await?;
        self.database.read(&self.database.query(READ, &[&from, &(limit as i64)]).await?, |row| {
            let (number, Some(token)) = (row.try_get(0)?, row.try_get(1)?) else {
                return row.try_get(0).map(Logged::lost);
            };
            Ok(Logged { cursor: ResultCursor { number, token }, bytes: row.try_get(2)? })
        })
    }

    async fn drop_results(&self, time: Time) -> Result<bool, Unavailable> {
        const FORGET_STARTS: &str = "
            WITH forgotten AS (
                DELETE FROM croupier_past_starts WHERE key = ANY (ARRAY(
                    SELECT key FROM croupier_past_starts WHERE ended <= $1 LIMIT $2 FOR UPDATE SKIP LOCKED))
                RETURNING key
            )
            SELECT EXISTS (SELECT FROM forgotten)";
        self.number_results().await?;
        for sql in ["SELECT croupier_drop_results($1, $2)", FORGET_STARTS] {
            let rows = self.database.query(sql, &[&time.0, &DROPPED_AT_ONCE]).await?;
            if self.database.read(&rows, |row| row.try_get(0))?.contains(&true) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
