//! The statements that write.

use std::sync::Arc;

use super::pool::Database;
use crate::{
    store::{Append, Deletion, Serial, Unavailable, WriteOutcome},
    table::Time,
};

/// PostgreSQL refuses a notification of 8,000 bytes.
const LONGEST_PAYLOAD: usize = 7_900;

/// Returns the serials of those that won. Its one notification costs far less than one for each game.
///
/// The time of the version before is checked with its number: after a failover that lost writes, a
/// cache may hold another version of that number. `changed` is that time in seconds, rounded up; it
/// is indexed, and moves within one second need not touch the index.
const APPEND: &str = r"
    WITH batch AS MATERIALIZED (
        SELECT *, (updated + 999) / 1000 AS changed, string_to_array(lines, E'\n') AS terms
        FROM unnest($1::int8[], $2::text[], $3::text[], $4::int4[], $5::text[], $6::bool[], $7::int8[], $8::int8[],
                    $9::int8[], $10::bytea[], $11::text[], $12::bytea[])
            AS batch (serial, id, game, version, phase, over, updated, previous, wake, roster, lines, record)
    ), started AS (
        INSERT INTO croupier_games (serial, id, game, version, updated_at, phase, over, changed, wake, roster, terms)
        SELECT serial, id, game, version, updated, phase, over, changed, wake, roster, terms
        FROM batch WHERE version = 1 ORDER BY id
        ON CONFLICT DO NOTHING
        RETURNING serial
    ), moved AS (
        UPDATE croupier_games AS stored
        SET version = batch.version, updated_at = batch.updated, phase = batch.phase, over = batch.over,
            changed = batch.changed, wake = batch.wake,
            roster = coalesce(batch.roster, stored.roster), terms = coalesce(batch.terms, stored.terms)
        FROM batch
        WHERE stored.serial = batch.serial AND stored.serial = ANY ($1)
          AND stored.version = batch.version - 1 AND stored.updated_at = batch.previous
        RETURNING stored.serial
    ), won AS MATERIALIZED (
        SELECT ARRAY(SELECT serial FROM started UNION ALL SELECT serial FROM moved) AS serials
    ), logged AS (
        INSERT INTO croupier_log (game, version, record)
        SELECT serial, version, record FROM batch, won WHERE serial = ANY (serials)
    )
    SELECT serials,
           (SELECT count(pg_notify('croupier', payload)) FROM unnest($13::text[]) AS payload)
           + (SELECT count(croupier_relist(id, (SELECT terms FROM croupier_games WHERE serial = batch.serial), terms))
              FROM batch WHERE terms IS NOT NULL AND serial = ANY (serials))
    FROM won";

fn column<'a, Row, T>(rows: &[&'a Row], value: impl Fn(&'a Row) -> T) -> Vec<T> {
    rows.iter().map(|&row| value(row)).collect()
}

fn outcomes(serials: impl Iterator<Item = Serial>, won: &[Serial]) -> Vec<WriteOutcome> {
    serials.map(|serial| if won.contains(&serial) { WriteOutcome::Done } else { WriteOutcome::Conflict }).collect()
}

pub async fn append(database: Arc<Database>, batch: Vec<Append>) -> Result<Vec<WriteOutcome>, Unavailable> {
    let mut rows: Vec<&Append> = batch.iter().collect();
    rows.sort_unstable_by_key(|row| row.serial);
    let mut payloads: Vec<String> = Vec::new();
    for row in rows.iter().filter(|row| row.head.version > 1) {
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
            ],
        )
        .await?;
    let won: Vec<Vec<Serial>> = database.read(&won, |row| row.try_get(0))?;
    Ok(outcomes(batch.iter().map(|row| row.serial), &won.concat()))
}

pub async fn delete(database: Arc<Database>, batch: Vec<Deletion>) -> Result<Vec<WriteOutcome>, Unavailable> {
    const DELETE: &str = "
        DELETE FROM croupier_games AS game USING unnest($1::int8[], $2::int4[]) AS doomed (serial, version)
        WHERE game.serial = doomed.serial AND game.serial = ANY ($1) AND game.version = coalesce(doomed.version, game.version)
        RETURNING game.serial";
    let mut rows: Vec<&Deletion> = batch.iter().collect();
    rows.sort_unstable_by_key(|row| row.serial);
    let versions = column(&rows, |row| (!row.regardless).then_some(row.version as i32));
    let deleted = database.query(DELETE, &[&column(&rows, |row| row.serial), &versions]).await?;
    Ok(outcomes(batch.iter().map(|row| row.serial), &database.read(&deleted, |row| row.try_get(0))?))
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
