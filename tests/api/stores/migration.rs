//! Earlier releases' stores, large enough to be killed halfway through their migration, or damaged.

use std::{process::Stdio, time::Duration};

use tokio::io::{AsyncBufReadExt, BufReader};

use super::sample::install;
use crate::support::*;

super::suite!([a_migration_survives_a_kill_at_any_point, a_game_that_was_damaged_stays_so] on folder, #[ignore = "needs PostgreSQL"] postgres);

const ORIGINAL: &str = "hokm-over";
const COPIES: i64 = 1_000;

/// A record of the original, made over for the game with this number, whose id is as long.
fn copied(number: i64, version: i32, record: &[u8]) -> (String, Vec<u8>) {
    let (id, mut bytes) = (format!("copy-{number:04}"), record[..record.len() - 4].to_vec());
    if let Some(at) = bytes.windows(id.len()).position(|window| window == ORIGINAL.as_bytes()) {
        bytes[at..][..id.len()].copy_from_slice(id.as_bytes());
    }
    let record = sealed(&id, version, &bytes);
    (id, record)
}

async fn add_copies(place: &Place) {
    let select =
        "SELECT log.version, record FROM log JOIN games ON serial = log.game WHERE id = 'hokm-over' ORDER BY 1";
    let copies = |records: Vec<(i32, Vec<u8>)>| {
        let of_version = |(version, record): (i32, Vec<u8>)| {
            (1..=COPIES).map(move |number| (number, version, copied(number, version, &record)))
        };
        records.into_iter().flat_map(of_version)
    };
    if place.is_postgres() {
        let database = connect(&place.store).await;
        let rows = database
            .query(&select.replace("FROM log JOIN games", "FROM croupier_log AS log JOIN croupier_games"), &[])
            .await
            .unwrap();
        let (serials, versions, records): (Vec<i64>, Vec<i32>, Vec<Vec<u8>>) =
            copies(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
                .map(|(number, version, (_, record))| (number, version, record))
                .collect();
        let log = "INSERT INTO croupier_log SELECT * FROM unnest($1::int8[], $2::int4[], $3::bytea[])";
        database.execute(log, &[&serials, &versions, &records]).await.unwrap();
        let games = "INSERT INTO croupier_games
                     SELECT number, 'copy-' || lpad(number::text, 4, '0'), game, version, updated, phase, over, changed, wake, players, seated
                     FROM croupier_games, generate_series(1, $1::int8) AS number WHERE id = 'hokm-over'";
        database.execute(games, &[&COPIES]).await.unwrap();
        return;
    }
    let mut database = place.sqlite();
    let transaction = database.transaction().unwrap();
    let records =
        transaction.prepare(select).unwrap().query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    for (number, version, (id, record)) in copies(records) {
        transaction
            .prepare_cached("INSERT OR IGNORE INTO games VALUES (?1, ?2)")
            .unwrap()
            .execute((number, id))
            .unwrap();
        let mut insert =
            transaction.prepare_cached("INSERT INTO log (game, version, record) VALUES (?1, ?2, ?3)").unwrap();
        insert.execute((number, version, record)).unwrap();
    }
    transaction.commit().unwrap();
}

async fn a_migration_survives_a_kill_at_any_point(place: Place) {
    install(&place, 1).await;
    add_copies(&place).await;
    survives_kills(place).await;
}

/// Unlike release 1's, this folder is migrated in place.
#[tokio::test(flavor = "multi_thread")]
async fn the_migration_of_a_folder_of_schema_2_survives_a_kill_at_any_point() {
    let place = Place::folder().await;
    install(&place, 2).await;
    let mut database = place.sqlite();
    let transaction = database.transaction().unwrap();
    let select = "SELECT block FROM archive JOIN games ON serial = archive.game WHERE id = 'hokm-over'";
    let block: Vec<u8> = transaction.query_row(select, [], |row| row.get(0)).unwrap();
    for number in 1..=COPIES {
        let (id, block) = copied(number, 1, &block);
        let row = "INSERT INTO games SELECT ?1, ?2, game, version, updated, phase, finished, wake, roster, terms, archived, blocks
                   FROM games WHERE id = 'hokm-over'";
        transaction.execute(row, (number, &id)).unwrap();
        let listings = "INSERT INTO listings SELECT term, ?2, ?1 FROM listings WHERE id = 'hokm-over'";
        transaction.execute(listings, (number, &id)).unwrap();
        transaction.execute("INSERT INTO archive VALUES (?1, 1, ?2)", (number, block)).unwrap();
    }
    transaction.commit().unwrap();
    drop(database);
    survives_kills(place).await;
}

async fn survives_kills(place: Place) {
    let flags = ["--keep-idle", "forever", "--keep-finished", "forever", "--store", &place.store];
    // Each try is killed a little later than the last, until one has nothing left to migrate.
    let mut kills = 0;
    loop {
        let mut child = program(&flags).stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let first = BufReader::new(child.stderr.as_mut().unwrap()).lines().next_line().await.unwrap().unwrap();
        if !first.contains("migrating") {
            assert!(
                ["idle games are", "no service", "clock is behind"].iter().any(|later| first.contains(later)),
                "{first}"
            );
            break child.kill().await.unwrap();
        }
        assert!(first.contains("games=1012"), "{first}");
        tokio::time::sleep(Duration::from_millis(1).mul_f64(1.4_f64.powi(kills))).await;
        child.kill().await.unwrap();
        kills += 1;
    }
    assert!(kills > 3, "it was never killed halfway");

    let server = Process::start(&mut program(&flags)).await;
    let game = |id: &str| Game { client: server.client.clone(), id: id.into() };
    let original = game(ORIGINAL).state("b").await;
    let listed = server
        .client
        .clone()
        .list_games(ListGamesRequest { player_id: "croupier:bot-3".into(), page_size: 1_000, ..Default::default() })
        .await;
    let listed = listed.unwrap().into_inner().games;
    assert_eq!((listed.len(), pages(&server.client, "", 0).await.concat().len()), (1_000, 1_012));
    for summary in listed {
        let state = GameState { game_id: summary.game_id.clone(), ..original.clone() };
        assert_eq!(summary, summary_of(&state, &[]));
        assert_eq!(game(&summary.game_id).state("b").await, state);
    }
}

async fn a_game_that_was_damaged_stays_so(place: Place) {
    install(&place, 1).await;
    let damage = "
        UPDATE log SET record = substr(record, 2) WHERE version = 3 AND game = (SELECT serial FROM games WHERE id = 'hokm-over');
        UPDATE log SET game = 7 WHERE version = 13 AND game = (SELECT serial FROM games WHERE id = 'hokm-playing');";
    place.tamper(damage, &damage.replace(" log", " croupier_log").replace(" games", " croupier_games")).await;
    let server = place.run(&["--keep-idle", "forever", "--keep-finished", "forever"]).await;
    let game = |id: &str| Game { client: server.client.clone(), id: id.into() };
    for (id, version) in [("hokm-over", "version 3,"), ("hokm-playing", "version 13,")] {
        let refusal = game(id).try_state("").await.unwrap_err();
        assert!(refusal.code() == Code::DataLoss && refusal.message().contains(version), "{refusal}");
        game(id).delete().await.unwrap();
    }
    assert_eq!(game("hokm-trump-selection").version().await, 3);
}

/// It would end games without results. These are the parts of its heartbeat and of its append that schema 3 takes away.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_running_replica_of_schema_2_can_neither_beat_nor_write_after_the_migration() {
    let place = Place::postgres().await;
    install(&place, 2).await;
    let replica = connect(&place.store).await;
    let mut statements = Vec::new();
    for sql in [
        "UPDATE croupier_meta SET alive = alive",
        "SELECT croupier_relist(id, terms, terms) FROM croupier_games WHERE false",
    ] {
        statements.push(replica.prepare(sql).await.unwrap());
        replica.execute(statements.last().unwrap(), &[]).await.unwrap();
    }
    let _newer = place.run(&[]).await;
    for statement in &statements {
        replica.execute(statement, &[]).await.unwrap_err();
    }
}
