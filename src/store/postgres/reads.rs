//! The statements that read.

use std::sync::Arc;

use tokio_postgres::Row;

use super::pool::Database;
use crate::{
    games::{Game, Phase},
    store::{Listing, Serial, Tail, Unavailable, record::Stored},
    table::{Summary, Time},
};

const PHASES: [(Phase, &str); 7] = [
    (Phase::AwaitingDeal, "awaiting_deal"),
    (Phase::TrumpSelection, "trump_selection"),
    (Phase::InitialFlip, "initial_flip"),
    (Phase::Playing, "playing"),
    (Phase::FinalTurn, "final_turn"),
    (Phase::RoundOver, "round_over"),
    (Phase::GameOver, "game_over"),
];

/// A phase with no name of its own is listed as `playing`.
pub fn phase_name(phase: Phase) -> &'static str {
    PHASES.iter().find(|(known, _)| *known == phase).map_or("playing", |(_, name)| name)
}

pub struct Fetch {
    pub id: Arc<str>,
    pub known: Option<(Serial, u32)>,
}

/// The most records of one game that one statement reads, so that long games cannot run it past its deadline.
pub const PAGE: usize = 1_000;

/// A row for each record that is wanted; for a game that is up to date, one row without a record.
const FETCH: &str = "
    SELECT wanted.nth, game.serial, game.version, log.version, log.record, game.updated
    FROM unnest($1::text[], $2::int8[], $3::int4[]) WITH ORDINALITY AS wanted (id, serial, version, nth)
    CROSS JOIN LATERAL (SELECT serial, version, updated FROM croupier_games WHERE id = wanted.id OFFSET 0) AS game
    LEFT JOIN LATERAL (
        SELECT version, record FROM croupier_log
        WHERE croupier_log.game = game.serial AND version > CASE WHEN game.serial = wanted.serial THEN wanted.version ELSE 0 END
        ORDER BY version LIMIT $4
    ) AS log ON true
    ORDER BY wanted.nth, log.version";

pub async fn fetch(database: Arc<Database>, batch: Vec<Fetch>) -> Result<Vec<Option<Tail>>, Unavailable> {
    let ids: Vec<&str> = batch.iter().map(|wanted| &*wanted.id).collect();
    let known = batch.iter().map(|wanted| wanted.known.map(|(serial, version)| (serial, version as i32)).unzip());
    let (serials, versions): (Vec<_>, Vec<_>) = known.unzip();
    let mut tails: Vec<Option<Tail>> = batch.iter().map(|_| None).collect();
    database.read(&database.query(FETCH, &[&ids, &serials, &versions, &(PAGE as i64)]).await?, |row| {
        let (nth, serial, version): (i64, _, i32) = (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
        let tail = tails[nth as usize - 1].get_or_insert(Tail {
            serial,
            version: version as u32,
            updated: Time(row.try_get(5)?),
            records: Vec::new(),
        });
        if let Some(version) = row.try_get::<_, Option<i32>>(3)? {
            tail.records.push(Stored { version: version as u32, bytes: row.try_get(4)? });
        }
        Ok(())
    })?;
    Ok(tails)
}

pub async fn list(database: &Database, listing: &Listing) -> Result<Vec<Summary>, Unavailable> {
    const ALL: &str = "SELECT id, game, version, phase, players FROM croupier_games WHERE id > $1 ORDER BY id LIMIT $2";
    // Materialized, so that it starts from the player's index and not from the ids'.
    const OF_PLAYER: &str = "
        WITH theirs AS MATERIALIZED (SELECT id, game, version, phase, players FROM croupier_games WHERE seated @> ARRAY[$3])
        SELECT * FROM theirs WHERE id > $1 ORDER BY id LIMIT $2";
    let limit = listing.limit as i64;
    let rows = match &listing.player {
        None => database.query(ALL, &[&listing.after, &limit]).await?,
        Some(player) => database.query(OF_PLAYER, &[&listing.after, &limit, player]).await?,
    };
    database.read(&rows, summary)
}

fn summary(row: &Row) -> Result<Summary, tokio_postgres::Error> {
    let (id, game, phase): (&str, &str, &str) = (row.try_get(0)?, row.try_get(1)?, row.try_get(3)?);
    let players = postcard::from_bytes(row.try_get(4)?).unwrap_or_else(|_| {
        tracing::error!(game = id, "a game's line in the list is damaged, and is shown without its players");
        Vec::new()
    });
    Ok(Summary {
        id: id.into(),
        game: Game::NAMES.iter().find(|&&name| name == game).unwrap_or(&""),
        version: row.try_get::<_, i32>(2)? as u32,
        phase: PHASES.iter().find(|(_, name)| *name == phase).map_or(Phase::Playing, |&(phase, _)| phase),
        players,
    })
}
