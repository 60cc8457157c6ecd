//! The statements that read.

use std::sync::Arc;

use tokio_postgres::Row;

use super::{batch::Batched, failure::Failure, pool::Database};
use crate::{
    format::{Block, Head},
    store::{self, Found, Range, Scan, Serial, Tail, Unavailable},
    table::{Summary, Time},
};

pub struct Fetch {
    pub id: Arc<str>,
    pub known: Option<(Serial, u32)>,
}

/// The most records that one statement reads, shared among its games, so that long ones cannot make it slow.
const RECORDS: usize = 16_384;
const RECORDS_OF_ONE_GAME: usize = 1_000;

/// A row for each record that is wanted; for a game that is up to date, one row without a record.
const FETCH: &str = "
    SELECT wanted.nth, game.serial, game.version, log.version, log.record, game.updated_at
    FROM unnest($1::text[], $2::int8[], $3::int4[]) WITH ORDINALITY AS wanted (id, serial, version, nth)
    CROSS JOIN LATERAL (SELECT serial, version, updated_at FROM croupier_games WHERE id = wanted.id OFFSET 0) AS game
    LEFT JOIN LATERAL (
        SELECT version, record FROM croupier_log
        WHERE croupier_log.game = game.serial AND version > CASE WHEN game.serial = wanted.serial THEN wanted.version ELSE 0 END
        ORDER BY version LIMIT $4
    ) AS log ON true
    ORDER BY wanted.nth, log.version";

impl Batched for Fetch {
    /// With whether the game used its whole share of the records, and so may have more.
    type Answer = Option<(Tail, bool)>;

    fn game(&self) -> i64 {
        crc32fast::hash(self.id.as_bytes()).into()
    }

    async fn run(database: &Database, batch: &[&Self]) -> Result<Vec<Self::Answer>, Failure> {
        let ids: Vec<&str> = batch.iter().map(|wanted| &*wanted.id).collect();
        let known = batch.iter().map(|wanted| wanted.known.map(|(serial, version)| (serial, version as i32)).unzip());
        let (serials, versions): (Vec<_>, Vec<_>) = known.unzip();
        let share = (RECORDS / batch.len()).min(RECORDS_OF_ONE_GAME);
        let mut tails: Vec<Self::Answer> = batch.iter().map(|_| None).collect();
        for row in database.try_query(FETCH, &[&ids, &serials, &versions, &(share as i64)]).await? {
            let (nth, serial, version): (i64, _, i32) = (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
            let head = Head { version: version as u32, updated: Time(row.try_get(5)?) };
            let (tail, full) =
                tails[nth as usize - 1].get_or_insert((Tail { serial, head, blocks: Vec::new() }, false));
            if let Some(version) = row.try_get::<_, Option<i32>>(3)? {
                tail.blocks.push(Block { first: version as u32, bytes: row.try_get(4)? });
                *full = tail.blocks.len() == share;
            }
        }
        Ok(tails)
    }
}

pub async fn listed(database: &Database, range: &Range) -> Result<Vec<Arc<str>>, Unavailable> {
    const LISTED: &str = "
        SELECT id FROM unnest($2::bool[]) AS kind CROSS JOIN LATERAL (
            SELECT id FROM croupier_listings WHERE term = $1 AND finished = kind AND id >= $3 AND ($4 OR NOT departed)
            ORDER BY id LIMIT $5
        ) AS page ORDER BY id LIMIT $5";
    let rows = database
        .query(LISTED, &[&range.term, &range.kinds(), &range.from, &range.departed, &(range.limit as i64)])
        .await?;
    database.read(&rows, |row| row.try_get::<_, &str>(0).map(Arc::from))
}

pub async fn summaries(database: &Database, ids: &[Arc<str>]) -> Result<Vec<Summary>, Unavailable> {
    const SUMMARIES: &str =
        "SELECT id, game, version, updated_at, phase, roster, status FROM croupier_games WHERE id = ANY ($1)";
    let ids: Vec<&str> = ids.iter().map(|id| &**id).collect();
    database.read(&database.query(SUMMARIES, &[&ids]).await?, |row| {
        let head = Head { version: row.try_get::<_, i32>(2)? as u32, updated: Time(row.try_get(3)?) };
        Ok(store::summary(row.try_get(0)?, row.try_get(1)?, head, row.try_get(4)?, row.try_get(5)?, row.try_get(6)?))
    })
}

fn found(row: &Row) -> Result<Found, tokio_postgres::Error> {
    Ok(Found { id: row.try_get::<_, &str>(0)?.into(), position: (Time(row.try_get(1)?), row.try_get(2)?) })
}

pub async fn overdue(database: &Database, Scan { after, until, limit }: Scan) -> Result<Vec<Found>, Unavailable> {
    const OVERDUE: &str = "
        SELECT id, wake, serial FROM croupier_games WHERE (wake, serial) > ($1, $2) AND wake <= $3
        ORDER BY wake, serial LIMIT $4";
    database.read(&database.query(OVERDUE, &[&after.0.0, &after.1, &until.0, &(limit as i64)]).await?, found)
}

pub async fn unchanged(database: &Database, finished: bool, scan: Scan) -> Result<Vec<Found>, Unavailable> {
    const UNCHANGED: &str = "
        SELECT id, changed * 1000, serial FROM croupier_games
        WHERE wake IS NULL AND over = $5 AND (changed, serial) > ($1::int8 / 1000, $2) AND changed <= $3::int8 / 1000
            AND serial <= $6
        ORDER BY changed, serial LIMIT $4";
    let Scan { after, until, limit } = scan;
    database.read(
        &database
            .query(UNCHANGED, &[&after.0.0, &after.1, &until.0, &(limit as i64), &finished, &scan.last_serial()])
            .await?,
        found,
    )
}
