//! A database as the source of a copy, and as its target. Each is one transaction: the source's is rolled back, and the
//! target's is committed only when the copy is whole.

use std::time::Duration;

use tokio_postgres::{Client, Row};

use super::{
    connect::{Connection, Connector},
    failure::Failure,
    schema,
    settings::Environment,
    writes,
};
use crate::{
    format::{Block, Head},
    store::{
        Logged, PastStart, ResultCursor, Seats, Serial, StartKey, UNFINISHED_COPY, WholeGame,
        copy::{Meta, Outcome, PAGE_BYTES, PAGE_ROWS, Page, Source, StoredResult, Target},
    },
    table::Time,
};

/// An engine writes its heartbeat several times in this long.
const LISTEN_FOR: Duration = Duration::from_millis(1_600);
/// The statistics of tables that are still being filled cannot be trusted, so the planner is held to indexes.
const BEGIN: &str = "
    BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';";
/// One side of a copy waits for the other. A copy that was killed holds its locks until its last statement ends.
const WAITING: &str = "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = '30s'";
/// It keeps out any engine that is started meanwhile, and any other copy.
const LOCK: &str = "LOCK croupier_meta, croupier_games, croupier_log, croupier_results IN SHARE ROW EXCLUSIVE MODE";
/// About what a version takes, with its row.
const BYTES_A_VERSION: usize = 64;

/// Whether the database has the table that stands for a copy under way.
pub async fn is_unfinished(client: &Client) -> Result<bool, Failure> {
    Ok(client.query_one("SELECT to_regclass('croupier_copy_unfinished') IS NOT NULL", &[]).await?.try_get(0)?)
}

pub struct Reader(Connection);

impl Reader {
    /// A store that an earlier release wrote is migrated within the transaction, and so stays as it is.
    pub async fn open(url: &str, environment: Environment<'_>) -> Outcome<Self> {
        let (this, has_store) = Self::connect(url, environment).await?;
        if !has_store {
            return Err("has no store in it".into());
        }
        if is_unfinished(this.client()).await? {
            return Err(UNFINISHED_COPY.into());
        }
        let begin = async {
            this.begin().await?;
            // These are the results that nobody has asked for yet.
            this.client().execute("SELECT croupier_number_results($1)", &[&i64::MAX]).await.map_err(Failure::from)
        };
        begin.await.map_err(|error| format!("cannot be read: {error}"))?;
        Ok(this)
    }

    /// Refuses a store that an engine is serving. Returns whether there is a store.
    async fn connect(url: &str, environment: Environment<'_>) -> Outcome<(Self, bool)> {
        let connected = Connector::new(url, environment)?.connect(|_| {}).await;
        let this = Self(connected.map_err(|error| format!("cannot be reached: {error}"))?);
        let unreadable = |error| format!("cannot be read: {error}");
        let has_store = schema::present_schema(this.client()).await.map_err(unreadable)? > 0;
        if has_store && this.is_served().await.map_err(unreadable)? {
            return Err("is in use; stop every engine that serves it".into());
        }
        Ok((this, has_store))
    }

    async fn is_served(&self) -> Result<bool, Failure> {
        let last_write = async || -> Result<String, Failure> {
            Ok(self.client().query_one("SELECT xmin::text FROM croupier_meta", &[]).await?.try_get(0)?)
        };
        let before = last_write().await?;
        tokio::time::sleep(LISTEN_FOR).await;
        Ok(last_write().await? != before)
    }

    async fn begin(&self) -> Result<(), Failure> {
        self.client().batch_execute(&format!("{BEGIN}{};{WAITING}", schema::PATIENCE)).await?;
        schema::bring_up_to_date(self.client()).await?;
        Ok(self.client().batch_execute(LOCK).await?)
    }

    fn client(&self) -> &Client {
        &self.0.client
    }

    async fn rows<T>(
        &self,
        sql: &str,
        parameters: super::pool::Parameters<'_>,
        read: impl FnMut(&Row) -> Result<T, tokio_postgres::Error>,
    ) -> Result<Vec<T>, Failure> {
        Ok(self.client().query(sql, parameters).await?.iter().map(read).collect::<Result<_, _>>()?)
    }
}

fn game(row: &Row) -> Result<WholeGame, tokio_postgres::Error> {
    let (firsts, records): (Vec<i32>, Vec<Vec<u8>>) = (row.try_get("firsts")?, row.try_get("records")?);
    let mut departed: Vec<String> = row.try_get("departed")?;
    departed.sort_unstable();
    Ok(WholeGame {
        id: row.try_get::<_, &str>("id")?.into(),
        serial: row.try_get("serial")?,
        game: row.try_get("game")?,
        head: Head { version: row.try_get::<_, i32>("version")? as u32, updated: Time(row.try_get("updated_at")?) },
        phase: row.try_get("phase")?,
        finished: row.try_get("over")?,
        wake: row.try_get::<_, Option<i64>>("wake")?.map(Time),
        status: row.try_get("status")?,
        seats: Seats { roster: row.try_get("roster")?, terms: row.try_get::<_, Vec<&str>>("terms")?.join("\n") },
        departed,
        start: row.try_get::<_, Option<&[u8]>>("start_key")?.and_then(start_key),
        blocks: firsts.into_iter().zip(records).map(|(first, bytes)| Block { first: first as u32, bytes }).collect(),
    })
}

fn start_key(bytes: &[u8]) -> Option<StartKey> {
    bytes.try_into().ok().map(StartKey)
}

#[tonic::async_trait(?Send)]
impl Source for Reader {
    async fn meta(&self) -> Outcome<Meta> {
        let read = |row: &Row| {
            Ok(Meta {
                secret: row.try_get(0)?,
                alive: row.try_get::<_, Option<i64>>(1)?.map(Time),
                outages: row.try_get(2)?,
            })
        };
        let rows = self.rows("SELECT secret, alive_at, outages FROM croupier_meta", &[], read).await?;
        Ok(rows.into_iter().next().ok_or("croupier_meta has lost its row")?)
    }

    async fn count_games(&self) -> Outcome<usize> {
        Ok(schema::count_games(self.client()).await?)
    }

    async fn games(&self, after: Serial) -> Outcome<Vec<WholeGame>> {
        const PAGE: &str = "
            SELECT page.*, coalesce(firsts, '{}') AS firsts, coalesce(records, '{}') AS records,
                   ARRAY(SELECT term FROM croupier_listings WHERE departed AND id = page.id) AS departed
            FROM (
                SELECT *, sum(version) OVER (ORDER BY serial) - version AS versions_before
                FROM (SELECT * FROM croupier_games WHERE serial > $1 ORDER BY serial LIMIT 1000) AS next
            ) AS page CROSS JOIN LATERAL (
                SELECT array_agg(version) AS firsts, array_agg(record) AS records
                FROM (SELECT version, record FROM croupier_log WHERE game = page.serial ORDER BY version) AS blocks
            ) AS log
            WHERE versions_before < $2 ORDER BY serial";
        Ok(self.rows(PAGE, &[&after, &((PAGE_BYTES / BYTES_A_VERSION) as i64)], game).await?)
    }

    async fn results(&self, after: i64) -> Outcome<Vec<StoredResult>> {
        const PAGE: &str = "
            SELECT number, coalesce(token, 0), coalesce(ended, 0), coalesce(result, '')
            FROM (SELECT greatest(min(number), $1::int8 + 1) AS first, max(number) AS last FROM croupier_results) AS span
            CROSS JOIN generate_series(first, least(last, first + $2 - 1)) AS wanted (number)
            LEFT JOIN LATERAL (SELECT token, ended, result FROM croupier_results WHERE number = wanted.number OFFSET 0) AS found ON true
            ORDER BY number";
        let read = |row: &Row| {
            let cursor = ResultCursor { number: row.try_get(0)?, token: row.try_get(1)? };
            Ok(StoredResult { logged: Logged { cursor, bytes: row.try_get(3)? }, ended: Time(row.try_get(2)?) })
        };
        Ok(self.rows(PAGE, &[&after, &(PAGE_ROWS as i64)], read).await?)
    }

    async fn past_starts(&self, after: Option<StartKey>) -> Outcome<Vec<PastStart>> {
        const PAGE: &str =
            "SELECT key, ended FROM croupier_past_starts WHERE key > $1 AND length(key) = 16 ORDER BY key LIMIT $2";
        let after = after.as_ref().map_or(&[][..], |key| &key.0);
        let read = |row: &Row| Ok(start_key(row.try_get(0)?).zip(Some(Time(row.try_get(1)?))));
        let page = self.rows(PAGE, &[&after, &(PAGE_ROWS as i64)], read).await?;
        Ok(page.into_iter().flatten().map(|(key, ended)| PastStart { key, ended }).collect())
    }
}

pub struct Writer(Reader);

impl Writer {
    pub async fn open(url: &str, environment: Environment<'_>) -> Outcome<Self> {
        let this = Self(Reader::connect(url, environment).await?.0);
        match this.claim().await.map_err(|error| format!("cannot be written: {error}"))? {
            true => Ok(this),
            false => Err("is not empty; copy into a new database".into()),
        }
    }

    /// Marks the store as an unfinished copy, and begins the transaction that will fill it. Returns whether it is empty.
    async fn claim(&self) -> Result<bool, Failure> {
        if !self.begin_if_empty().await? {
            return Ok(false);
        }
        // The mark is committed by itself, so that it outlives a copy that is killed.
        self.0.client().batch_execute("CREATE TABLE IF NOT EXISTS croupier_copy_unfinished (); COMMIT").await?;
        if !self.begin_if_empty().await? {
            return Ok(false);
        }
        self.0.client().batch_execute("DELETE FROM croupier_results").await?;
        Ok(true)
    }

    async fn begin_if_empty(&self) -> Result<bool, Failure> {
        const IS_EMPTY: &str =
            "SELECT NOT EXISTS (SELECT FROM croupier_games) AND NOT EXISTS (SELECT FROM croupier_endings)
                    AND NOT EXISTS (SELECT FROM croupier_results WHERE number > 0)";
        self.0.begin().await?;
        Ok(self.0.client().query_one(IS_EMPTY, &[]).await?.try_get(0)?)
    }

    async fn insert(&self, page: &Page) -> Result<u64, tokio_postgres::Error> {
        let client = self.0.client();
        match page {
            Page::Meta(Meta { secret, alive, outages }) => {
                let sql = "UPDATE croupier_meta SET secret = $1, alive_at = $2, outages = $3";
                client.execute(sql, &[secret, &alive.map(|time| time.0), outages]).await
            }
            Page::Games(games) => {
                client.execute(writes::INSERT, &writes::Columns::new(games, Vec::new()).parameters()).await
            }
            Page::Results(results) => {
                let sql = "INSERT INTO croupier_results SELECT * FROM unnest($1::int8[], $2::int8[], $3::int8[], $4::bytea[])";
                let cursors = results.iter().map(|result| (result.logged.cursor.number, result.logged.cursor.token));
                let (numbers, tokens): (Vec<_>, Vec<_>) = cursors.unzip();
                let (times, bytes): (Vec<_>, Vec<_>) =
                    results.iter().map(|result| (result.ended.0, &result.logged.bytes)).unzip();
                client.execute(sql, &[&numbers, &tokens, &times, &bytes]).await
            }
            Page::PastStarts(starts) => {
                let (keys, times): (Vec<_>, Vec<_>) =
                    starts.iter().map(|start| (&start.key.0[..], start.ended.0)).unzip();
                client
                    .execute(
                        "INSERT INTO croupier_past_starts SELECT * FROM unnest($1::bytea[], $2::int8[])",
                        &[&keys, &times],
                    )
                    .await
            }
        }
    }
}

#[tonic::async_trait(?Send)]
impl Target for Writer {
    async fn write(&self, page: &Page) -> Outcome<()> {
        Ok(self.insert(page).await.map(drop).map_err(Failure::from)?)
    }

    fn written(&self) -> &dyn Source {
        &self.0
    }

    async fn finish(self: Box<Self>) -> Outcome<()> {
        Ok(self.0.client().batch_execute("DROP TABLE croupier_copy_unfinished; COMMIT").await.map_err(Failure::from)?)
    }
}
