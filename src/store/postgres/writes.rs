//! The statements that write.
//!
//! Given a plain join, the planner may read a whole index that was empty when it made the plan. So rows to be changed are found by
//! `serial = ANY (ARRAY[…])`, and rows to be read by a subquery of one value, which it can only look up. `wake + 0` keeps it off that index.

use tokio_postgres::types::ToSql;

use super::{batch::Batched, failure::Failure, pool::Database};
use crate::{
    format,
    store::{Append, Deletion, Serial, Unavailable, WholeGame, WriteOutcome},
    table::Time,
};

/// PostgreSQL refuses a notification of 8,000 bytes.
const LONGEST_PAYLOAD: usize = 7_900;

/// Returns the serials of those that won, and of the starts that were made before. Its one notification costs far less than one for each game.
///
/// The time of the version before is checked with its number: after a failover that lost writes, a
/// cache may hold another version of that number.
///
/// An update that changes no indexed column costs far less, and two are indexed. `changed` is the time in seconds, rounded up,
/// and matters only while there is no `wake`. `wake` stays as it is while that is at least half as far off as the true time:
/// a replica that looks too early finds nothing due, and postpones it.
const APPEND: &str = r"
    WITH batch AS MATERIALIZED (
        SELECT *, (updated + 999) / 1000 AS changed, string_to_array(lines, E'\n') AS terms
        FROM unnest($1::int8[], $2::text[], $3::text[], $4::int4[], $5::text[], $6::bool[], $7::int8[], $8::int8[],
                    $9::int8[], $10::bytea[], $11::text[], $12::bytea[], $14::int8[], $15::bytea[], $16::bytea[], $17::bytea[])
            AS batch (serial, id, game, version, phase, over, updated, previous, wake, roster, lines, record, not_after,
                      status, result, start)
        WHERE not_after IS NULL OR not_after >= (SELECT (extract(epoch FROM clock_timestamp()) * 1000)::int8)
    ), repeated AS MATERIALIZED (
        SELECT ARRAY(SELECT serial FROM batch WHERE start IS NOT NULL AND (SELECT true FROM croupier_past_starts WHERE key = start)) AS starts
    ), started AS (
        INSERT INTO croupier_games (serial, id, game, version, updated_at, phase, over, changed, wake, roster, terms, status, start_key)
        SELECT serial, id, game, version, updated, phase, over, changed, wake, roster, terms, status, start
        FROM batch, repeated WHERE version = 1 AND serial <> ALL (starts) ORDER BY id
        ON CONFLICT DO NOTHING
        RETURNING serial
    ), moved AS (
        UPDATE croupier_games AS stored
        SET version = batch.version, updated_at = batch.updated, phase = batch.phase, over = batch.over,
            changed = CASE WHEN batch.wake IS NULL THEN batch.changed ELSE stored.changed END, status = batch.status,
            wake = CASE WHEN stored.wake BETWEEN (updated + batch.wake) / 2 AND batch.wake THEN stored.wake ELSE batch.wake END,
            roster = coalesce(batch.roster, stored.roster), terms = coalesce(batch.terms, stored.terms)
        FROM batch
        WHERE stored.serial = ANY (ARRAY[batch.serial]) AND stored.version = batch.version - 1 AND stored.updated_at = batch.previous
        RETURNING stored.serial
    ), won AS MATERIALIZED (
        SELECT ARRAY(SELECT serial FROM started UNION ALL SELECT serial FROM moved) AS serials
    ), logged AS (
        INSERT INTO croupier_log (game, version, record)
        SELECT serial, version, record FROM batch, won WHERE serial = ANY (serials)
    ), ended AS (
        INSERT INTO croupier_endings (ended, game, result)
        SELECT updated, serial, result FROM batch, won WHERE result IS NOT NULL AND serial = ANY (serials)
    )
    SELECT serials, starts,
           (SELECT count(pg_notify('croupier', payload)) FROM unnest($13::text[]) AS payload)
           + (SELECT count(croupier_relist(id, (SELECT terms FROM croupier_games WHERE serial = batch.serial), terms, over))
              FROM batch WHERE terms IS NOT NULL AND serial = ANY (serials))
           + (SELECT count(croupier_check_start(start)) FROM batch WHERE start IS NOT NULL AND serial = ANY (serials))
    FROM won, repeated";

fn column<'a, Row, T>(rows: &[&'a Row], value: impl Fn(&'a Row) -> T) -> Vec<T> {
    rows.iter().map(|&row| value(row)).collect()
}

fn outcome(serial: Serial, won: &[Serial]) -> WriteOutcome {
    if won.contains(&serial) { WriteOutcome::Done } else { WriteOutcome::Conflict }
}

impl Batched for Append {
    type Answer = WriteOutcome;

    fn game(&self) -> i64 {
        // A start is keyed by its game's id, since each try has a new serial but waits on the same row of the index.
        if self.head.version == 1 { crc32fast::hash(self.id.as_bytes()).into() } else { self.serial }
    }

    async fn run(database: &Database, batch: &[&Self]) -> Result<Vec<WriteOutcome>, Failure> {
        let mut rows: Vec<&Append> = batch.to_vec();
        rows.sort_unstable_by_key(|row| row.serial);
        let mut payloads: Vec<String> = Vec::new();
        for row in &rows {
            let sign = if row.finished { "\n!" } else { "\n+" };
            match payloads.last_mut().filter(|payload| payload.len() + row.id.len() < LONGEST_PAYLOAD) {
                Some(payload) => payload.extend([sign, &row.id]),
                None => payloads.push(format!("{}{sign}{}", database.tag.text(), row.id)),
            }
        }
        let answer = database
            .try_query(
                APPEND,
                &[
                    &column(&rows, |row| row.serial),
                    &column(&rows, |row| &*row.id),
                    &column(&rows, |row| &*row.game),
                    &column(&rows, |row| row.head.version as i32),
                    &column(&rows, |row| row.phase),
                    &column(&rows, |row| row.finished),
                    &column(&rows, |row| row.head.updated.0),
                    &column(&rows, |row| row.previous.0),
                    &column(&rows, |row| row.wake.map(|wake| wake.0)),
                    &column(&rows, |row| row.seats.as_ref().map(|seats| &seats.roster)),
                    &column(&rows, |row| row.seats.as_ref().map(|seats| &seats.terms)),
                    &column(&rows, |row| &row.block.bytes),
                    &payloads,
                    &column(&rows, |row| row.not_after.map(|time| time.0)),
                    &column(&rows, |row| format::encode_status(row.status)),
                    &column(&rows, |row| row.result.as_ref().map(|result| &result.bytes)),
                    &column(&rows, |row| row.start.as_ref().map(|key| &key.0[..])),
                ],
            )
            .await
            .inspect_err(|_| database.tag.renew())?;
        let serials = |column: usize| answer.first().map_or(Ok(Vec::<Serial>::new()), |row| row.try_get(column));
        let (won, repeated) = (serials(0)?, serials(1)?);
        let outcome_of =
            |serial| if repeated.contains(&serial) { WriteOutcome::StartedBefore } else { outcome(serial, &won) };
        Ok(batch.iter().map(|row| outcome_of(row.serial)).collect())
    }
}

/// Adds whole games, and returns how many. It passes over any whose id is taken, or whose start was made before.
pub const INSERT: &str = r"
    WITH batch AS MATERIALIZED (
        SELECT *, string_to_array(lines, E'\n') AS terms, string_to_array(gone, E'\n') AS leavers,
               (SELECT true FROM croupier_past_starts WHERE key = start) IS NOT NULL AS repeated
        FROM unnest($1::int8[], $2::text[], $3::text[], $4::int4[], $5::int8[], $6::text[], $7::bool[], $8::int8[], $9::bytea[],
                    $10::text[], $11::bytea[], $12::bytea[], $13::text[])
            AS batch (serial, id, game, version, updated, phase, over, wake, roster, lines, status, start, gone)
    ), added AS (
        INSERT INTO croupier_games (serial, id, game, version, updated_at, phase, over, changed, wake, roster, terms, status, start_key)
        SELECT serial, id, game, version, updated, phase, over, (updated + 999) / 1000, wake, roster, terms, status, start
        FROM batch WHERE NOT repeated
        ON CONFLICT DO NOTHING
        RETURNING serial, start_key
    ), logged AS (
        INSERT INTO croupier_log (game, version, record)
        SELECT * FROM unnest($14::int8[], $15::int4[], $16::bytea[]) AS block (serial, first, record)
        WHERE (serial IN (SELECT serial FROM added)) IS TRUE
    ), listed AS (
        INSERT INTO croupier_listings (term, id, finished, departed)
        SELECT term, id, over, term = ANY (leavers) FROM batch, unnest(terms || leavers || ''::text) AS term
        WHERE (serial IN (SELECT serial FROM added)) IS TRUE
        ON CONFLICT DO NOTHING
    )
    SELECT count(croupier_check_start(start_key)), (SELECT bool_or(repeated) FROM batch),
           (SELECT count(pg_notify('croupier', payload)) FROM unnest($17::text[]) AS payload)
    FROM added";

/// The parameters of [`INSERT`].
pub struct Columns<'a>([Box<dyn ToSql + Send + Sync + 'a>; 17]);

impl<'a> Columns<'a> {
    pub fn new(games: &'a [WholeGame], notices: Vec<String>) -> Self {
        let rows = Vec::from_iter(games);
        let blocks = || games.iter().flat_map(|game| &game.blocks);
        Self([
            Box::new(column(&rows, |row| row.serial)),
            Box::new(column(&rows, |row| &*row.id)),
            Box::new(column(&rows, |row| &row.game)),
            Box::new(column(&rows, |row| row.head.version as i32)),
            Box::new(column(&rows, |row| row.head.updated.0)),
            Box::new(column(&rows, |row| &row.phase)),
            Box::new(column(&rows, |row| row.finished)),
            Box::new(column(&rows, |row| row.wake.map(|wake| wake.0))),
            Box::new(column(&rows, |row| &row.seats.roster)),
            Box::new(column(&rows, |row| &row.seats.terms)),
            Box::new(column(&rows, |row| &row.status)),
            Box::new(column(&rows, |row| row.start.as_ref().map(|key| &key.0[..]))),
            Box::new(column(&rows, |row| row.departed.join("\n"))),
            Box::new(Vec::from_iter(games.iter().flat_map(|game| game.blocks.iter().map(|_| game.serial)))),
            Box::new(Vec::from_iter(blocks().map(|block| block.first as i32))),
            Box::new(Vec::from_iter(blocks().map(|block| &block.bytes))),
            Box::new(notices),
        ])
    }

    pub fn parameters(&self) -> Vec<&(dyn ToSql + Sync)> {
        self.0.iter().map(|column| &**column as _).collect()
    }
}

pub async fn insert(database: &Database, game: &WholeGame) -> Result<WriteOutcome, Unavailable> {
    // With no tag, so that this replica hears of it even if it is told that the write has failed.
    let columns = Columns::new(std::slice::from_ref(game), vec![format!("\n+{}", game.id)]);
    let rows = database.query(INSERT, &columns.parameters()).await?;
    match database.read(&rows, |row| Ok((row.try_get::<_, i64>(0)?, row.try_get(1)?)))?[..] {
        [(_, true)] => Ok(WriteOutcome::StartedBefore),
        [(1, _)] => Ok(WriteOutcome::Done),
        _ => Ok(WriteOutcome::Conflict),
    }
}

impl Batched for Deletion {
    type Answer = WriteOutcome;

    /// In records, each of which is a row to delete.
    const HEAVIEST: usize = 10_000;

    fn game(&self) -> i64 {
        self.serial
    }

    fn weight(&self) -> usize {
        self.version.max(40) as usize
    }

    async fn run(database: &Database, batch: &[&Self]) -> Result<Vec<WriteOutcome>, Failure> {
        const DELETE: &str = "
            WITH deleted AS (
                DELETE FROM croupier_games AS game
                USING unnest($1::int8[], $2::int4[], $3::int8[], $4::bytea[], $5::bytea[])
                    AS doomed (serial, version, ended, result, starts)
                WHERE game.serial = ANY (ARRAY[doomed.serial]) AND game.version = doomed.version
                RETURNING doomed.serial, result, coalesce(ended, updated_at) AS ended, coalesce(nullif(starts, ''), start_key) AS starts
            ), ended AS (
                INSERT INTO croupier_endings (ended, game, result) SELECT ended, serial, result FROM deleted WHERE result IS NOT NULL
            ), remembered AS (
                INSERT INTO croupier_past_starts
                SELECT substr(starts, place, 16), ended FROM deleted, generate_series(1, length(starts), 16) AS place
                ON CONFLICT DO NOTHING
            )
            SELECT serial FROM deleted";
        let mut rows = batch.to_vec();
        rows.sort_unstable_by_key(|row| row.serial);
        let (serials, versions) = (column(&rows, |row| row.serial), column(&rows, |row| row.version as i32));
        let times = column(&rows, |row| {
            row.result.as_ref().map(|result| result.ended.0).or(row.starts.first().map(|start| start.ended.0))
        });
        let results = column(&rows, |row| row.result.as_ref().map(|result| &result.bytes));
        let starts = column(&rows, |row| Vec::from_iter(row.starts.iter().flat_map(|start| start.key.0)));
        let deleted = database.try_query(DELETE, &[&serials, &versions, &times, &results, &starts]).await?;
        let deleted: Vec<Serial> = deleted.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
        Ok(batch.iter().map(|row| outcome(row.serial, &deleted)).collect())
    }
}

pub struct Postponement {
    pub serial: Serial,
    pub version: u32,
    pub wake: Time,
}

impl Batched for Postponement {
    type Answer = ();

    fn game(&self) -> i64 {
        self.serial
    }

    async fn run(database: &Database, batch: &[&Self]) -> Result<Vec<()>, Failure> {
        const POSTPONE: &str = "
            UPDATE croupier_games AS game SET wake = later.wake
            FROM unnest($1::int8[], $2::int4[], $3::int8[]) AS later (serial, version, wake)
            WHERE game.serial = ANY (ARRAY[later.serial]) AND game.version = later.version AND game.wake + 0 IS NOT NULL";
        let (serials, versions) = (column(batch, |row| row.serial), column(batch, |row| row.version as i32));
        database.try_query(POSTPONE, &[&serials, &versions, &column(batch, |row| row.wake.0)]).await?;
        Ok(vec![(); batch.len()])
    }
}

pub async fn claim(
    database: &Database,
    serials: &[Serial],
    before: Time,
    now: Time,
) -> Result<Vec<Serial>, Unavailable> {
    const CLAIM: &str = "
        UPDATE croupier_games SET wake = $3 WHERE serial = ANY (ARRAY(
            SELECT serial FROM croupier_games WHERE serial = ANY ($1) AND wake + 0 <= $2 FOR UPDATE SKIP LOCKED))
        RETURNING serial";
    database.read(&database.query(CLAIM, &[&serials, &before.0, &now.0]).await?, |row| row.try_get(0))
}
