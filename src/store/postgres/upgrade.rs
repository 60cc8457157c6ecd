//! The part of a migration that has to read each game. Its records stay as they are, since every release reads them.

use std::collections::BTreeMap;

use tokio_postgres::{Client, Row};

use super::failure::Failure;
use crate::{
    format::{self, Block},
    store::{Serial, progress::Progress},
};

/// Games whose records come to about this many are read together.
const RECORDS_AT_ONCE: i32 = 50_000;

/// Gives each game's row and listings all that this release keeps there. One that cannot be read keeps what it had.
pub async fn describe_games(transaction: &Client, schema: usize, mut progress: Progress) -> Result<(), Failure> {
    const NEXT: &str = "
        SELECT serial, id, roster FROM (
            SELECT *, sum(version) OVER (ORDER BY serial) - version AS records_before
            FROM (SELECT serial, id, roster, version FROM croupier_games WHERE serial >= $1 ORDER BY serial LIMIT 2000) AS page
        ) AS page WHERE records_before < $2::int4 ORDER BY serial";
    let mut from = Some(Serial::MIN);
    while let Some(first) = from {
        let games = transaction.query(NEXT, &[&first, &RECORDS_AT_ONCE]).await?;
        let serials: Vec<Serial> = games.iter().map(|game| game.try_get(0)).collect::<Result<_, _>>()?;
        describe(transaction, schema, &games, &serials).await?;
        progress.advance(games.len());
        from = serials.last().and_then(|last| last.checked_add(1));
    }
    progress.finish();
    Ok(())
}

async fn describe(transaction: &Client, schema: usize, games: &[Row], serials: &[Serial]) -> Result<(), Failure> {
    const RECORDS: &str = "SELECT game, version, record FROM croupier_log WHERE game = ANY ($1) ORDER BY game, version";
    const REWRITE: &str = "
        WITH listed AS (
            INSERT INTO croupier_listings (term, id, finished, departed)
            SELECT term, id, over, true FROM unnest($4::int8[], $5::text[]) AS gone (serial, term) JOIN croupier_games USING (serial)
            ON CONFLICT DO NOTHING
        )
        UPDATE croupier_games AS game SET roster = new.roster, status = new.status
        FROM unnest($1::int8[], $2::bytea[], $3::bytea[]) AS new (serial, roster, status)
        WHERE game.serial = ANY (ARRAY[new.serial])";
    let mut blocks: BTreeMap<Serial, Vec<Block>> = BTreeMap::new();
    for row in transaction.query(RECORDS, &[&serials]).await? {
        let block = Block { first: row.try_get::<_, i32>(1)? as u32, bytes: row.try_get(2)? };
        blocks.entry(row.try_get(0)?).or_default().push(block);
    }
    let (mut rosters, mut statuses, mut left_games, mut leavers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (game, serial) in games.iter().zip(serials) {
        let Ok(ledger) = format::restore(game.try_get(1)?, &blocks.remove(serial).unwrap_or_default(), None) else {
            rosters.push(if schema == 1 { format::upgrade_roster(game.try_get(2)?) } else { game.try_get(2)? });
            statuses.push(Vec::new());
            continue;
        };
        rosters.push(format::encode_roster(&ledger.table().roster()));
        statuses.push(format::encode_status(ledger.table().status()));
        for id in ledger.departed() {
            left_games.push(serial);
            leavers.push(id.to_string());
        }
    }
    Ok(transaction.execute(REWRITE, &[&serials, &rosters, &statuses, &left_games, &leavers]).await.map(drop)?)
}
