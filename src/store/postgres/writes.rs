//! The statements that write.

use std::sync::Arc;

use super::{pool::Database, reads::phase_name};
use crate::{
    store::{Deletion, Keep, Serial, Unavailable, Verdict, record},
    table::{Change, Event, Receipt, Time},
};

/// Games claimed or expired by one statement.
const SWEEP: i64 = 256;
/// PostgreSQL refuses a notification of 8,000 bytes.
const LONGEST_PAYLOAD: usize = 7_900;

pub struct Append {
    serial: Serial,
    id: Arc<str>,
    game: &'static str,
    version: i32,
    phase: &'static str,
    over: bool,
    /// When this version was made, and the one before.
    updated: i64,
    previous: i64,
    wake: Option<i64>,
    /// The players encoded, and their ids a line each; only when they have changed.
    seats: Option<(Vec<u8>, String)>,
    record: Vec<u8>,
}

impl Append {
    pub fn new(serial: Serial, change: &Change, receipt: Option<Receipt>) -> Self {
        let Change { table, entry } = change;
        let seats = (table.version() == 1 || entry.events.iter().any(Event::changes_seats)).then(|| {
            let players: Vec<_> = table.seated().collect();
            let ids: Vec<&str> = players.iter().map(|player| &*player.id).collect();
            (postcard::to_stdvec(&players).expect("a Vec takes any bytes"), ids.join("\n"))
        });
        Self {
            serial,
            id: table.id().clone(),
            game: table.game_name(),
            version: table.version() as i32,
            phase: phase_name(table.phase()),
            over: table.is_over(),
            updated: table.updated().0,
            previous: (table.updated() + -entry.elapsed).0,
            wake: table.chores().map(|(at, _)| at.0).min(),
            seats,
            record: record::encode(change, receipt),
        }
    }
}

/// Returns the serials of those that won. Its one notification costs far less than one for each game.
///
/// The time of the version before is checked with its number: after a failover that lost writes, a
/// cache may hold another version of that number. `changed` is that time in seconds, rounded up; it
/// is indexed, and moves within one second need not touch the index.
const APPEND: &str = r"
    WITH batch AS MATERIALIZED (
        SELECT *, (updated + 999) / 1000 AS changed, string_to_array(ids, E'\n') AS seated
        FROM unnest($1::int8[], $2::text[], $3::text[], $4::int4[], $5::text[], $6::bool[], $7::int8[], $8::int8[],
                    $9::int8[], $10::bytea[], $11::text[], $12::bytea[])
            AS batch (serial, id, game, version, phase, over, updated, previous, wake, players, ids, record)
    ), started AS (
        INSERT INTO croupier_games
        SELECT serial, id, game, version, updated, phase, over, changed, wake, players, seated
        FROM batch WHERE version = 1 ORDER BY id
        ON CONFLICT DO NOTHING
        RETURNING serial
    ), moved AS (
        UPDATE croupier_games AS kept
        SET version = batch.version, updated = batch.updated, phase = batch.phase, over = batch.over,
            changed = batch.changed, wake = batch.wake,
            players = coalesce(batch.players, kept.players), seated = coalesce(batch.seated, kept.seated)
        FROM batch
        WHERE kept.serial = batch.serial AND kept.serial = ANY ($1)
          AND kept.version = batch.version - 1 AND kept.updated = batch.previous
        RETURNING kept.serial
    ), won AS MATERIALIZED (
        SELECT ARRAY(SELECT serial FROM started UNION ALL SELECT serial FROM moved) AS serials
    ), logged AS (
        INSERT INTO croupier_log SELECT serial, version, record FROM batch, won WHERE serial = ANY (serials)
    )
    SELECT serials, (SELECT count(pg_notify('croupier', payload)) FROM unnest($13::text[]) AS payload) FROM won";

fn column<'a, Row, T>(rows: &[&'a Row], value: impl Fn(&'a Row) -> T) -> Vec<T> {
    rows.iter().map(|&row| value(row)).collect()
}

fn verdicts(serials: impl Iterator<Item = Serial>, won: &[Serial]) -> Vec<Verdict> {
    serials.map(|serial| if won.contains(&serial) { Verdict::Done } else { Verdict::Outraced }).collect()
}

pub async fn append(database: Arc<Database>, batch: Vec<Append>) -> Result<Vec<Verdict>, Unavailable> {
    let mut rows: Vec<&Append> = batch.iter().collect();
    rows.sort_unstable_by_key(|row| row.serial);
    let mut payloads: Vec<String> = Vec::new();
    for row in rows.iter().filter(|row| row.version > 1) {
        match payloads.last_mut().filter(|payload| payload.len() + row.id.len() < LONGEST_PAYLOAD) {
            Some(payload) => payload.extend(["\n+", &row.id]),
            None => payloads.push(format!("{}\n+{}", database.tag, row.id)),
        }
    }
    let won = database
        .query(
            APPEND,
            &[
                &column(&rows, |row| row.serial),
                &column(&rows, |row| &*row.id),
                &column(&rows, |row| row.game),
                &column(&rows, |row| row.version),
                &column(&rows, |row| row.phase),
                &column(&rows, |row| row.over),
                &column(&rows, |row| row.updated),
                &column(&rows, |row| row.previous),
                &column(&rows, |row| row.wake),
                &column(&rows, |row| row.seats.as_ref().map(|(players, _)| players)),
                &column(&rows, |row| row.seats.as_ref().map(|(_, ids)| ids)),
                &column(&rows, |row| &row.record),
                &payloads,
            ],
        )
        .await?;
    let won: Vec<Vec<Serial>> = database.read(&won, |row| row.try_get(0))?;
    Ok(verdicts(batch.iter().map(|row| row.serial), &won.concat()))
}

pub async fn delete(database: Arc<Database>, batch: Vec<Deletion>) -> Result<Vec<Verdict>, Unavailable> {
    const DELETE: &str = "
        DELETE FROM croupier_games AS game USING unnest($1::int8[], $2::int4[]) AS doomed (serial, version)
        WHERE game.serial = doomed.serial AND game.serial = ANY ($1) AND game.version = coalesce(doomed.version, game.version)
        RETURNING game.serial";
    let mut rows: Vec<&Deletion> = batch.iter().collect();
    rows.sort_unstable_by_key(|row| row.serial);
    let versions = column(&rows, |row| (!row.regardless).then_some(row.version as i32));
    let deleted = database.query(DELETE, &[&column(&rows, |row| row.serial), &versions]).await?;
    Ok(verdicts(batch.iter().map(|row| row.serial), &database.read(&deleted, |row| row.try_get(0))?))
}

/// Moving `wake` up to now keeps other replicas off a game for as long again.
pub async fn claim_overdue(database: &Database, before: Time, now: Time) -> Result<Vec<String>, Unavailable> {
    const CLAIM: &str = "
        UPDATE croupier_games SET wake = $2 WHERE serial = ANY (ARRAY(
            SELECT serial FROM croupier_games WHERE wake < $1 ORDER BY wake LIMIT $3 FOR UPDATE SKIP LOCKED))
        RETURNING id";
    database.read(&database.query(CLAIM, &[&before.0, &now.0, &SWEEP]).await?, |row| row.try_get(0))
}

pub async fn expire(database: &Database, keep: Keep, now: Time) -> Result<usize, Unavailable> {
    const EXPIRE: &str = "
        DELETE FROM croupier_games WHERE serial = ANY (ARRAY(
            SELECT serial FROM croupier_games WHERE wake IS NULL AND over = $1 AND changed <= $2
            ORDER BY changed LIMIT $3 FOR UPDATE SKIP LOCKED))
        RETURNING serial";
    let mut expired = 0;
    for (over, keep) in [(false, keep.idle), (true, keep.finished)] {
        if let Some(keep) = keep {
            expired += database.query(EXPIRE, &[&over, &(now + -keep).0.div_euclid(1_000), &SWEEP]).await?.len();
        }
    }
    Ok(expired)
}
