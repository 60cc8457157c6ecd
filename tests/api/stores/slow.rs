//! On PostgreSQL one slow thing stays one slow thing.

use std::process::Stdio;

use futures_util::future::join_all;

use crate::support::*;

async fn start_games(replica: &Process, count: usize, request: StartGameRequest) -> Vec<Game> {
    join_all((0..count).map(|_| Game::start(&replica.client, request.clone()))).await
}

/// Other games are played, each move being accepted, for as long as a move at `slow` takes to fail.
async fn only_this_game_fails(replica: &Process, slow: &Game) {
    let others = start_games(replica, 8, golf(&FOUR, 99)).await;
    let play_on = join_all(others.iter().map(async |game| while game.step().await.is_some() {}));
    tokio::select! {
        refused = slow.play("b", draw()) => assert_eq!(reason(refused), "STORE_UNAVAILABLE"),
        _ = play_on => panic!("the slow move was never answered"),
    }
    assert!(
        is_serving(channel(replica.address)).await && !replica.log().contains("store has failed"),
        "{}",
        replica.log()
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_locked_row_costs_one_game_its_calls_and_not_its_turn() {
    let place = Place::postgres().await;
    let replica = place.run(&[]).await;
    let game = Game::start(&replica.client, StartGameRequest { turn_timeout: millis(4_000), ..golf_in_play() }).await;
    let blocker = connect(&place.store).await;
    blocker.batch_execute("BEGIN; SELECT FROM croupier_games FOR UPDATE").await.unwrap();
    only_this_game_fails(&replica, &game).await;
    blocker.batch_execute("ROLLBACK").await.unwrap();
    assert_eq!(game.play("b", draw()).await.unwrap().state().version, 2);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn no_replicas_clock_plays_before_the_deadline_that_a_failed_move_was_given() {
    let place = Place::postgres().await;
    let replicas = [place.run(&[]).await, place.run(&[]).await];
    let request = StartGameRequest { turn_timeout: millis(9_000), ..golf_in_play() };
    let games = start_games(&replicas[0], 2, request).await;
    let games = [games[0].on(&replicas[0]), games[1].on(&replicas[1])];
    let blocker = connect(&place.store).await;
    blocker.batch_execute("BEGIN; SELECT FROM croupier_games FOR UPDATE").await.unwrap();
    join_all(games.iter().map(async |game| assert_eq!(reason(game.play("b", draw()).await), "STORE_UNAVAILABLE")))
        .await;
    blocker.batch_execute("ROLLBACK").await.unwrap();
    join_all(games.iter().map(async |game| {
        let shown = game.state("").await.turn_deadline;
        let played = game.watch("", Some(1)).await.unwrap().one().await;
        assert!(instant(played.state().update_time) >= instant(shown));
    }))
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_slow_statement_costs_one_game_its_calls() {
    let place = Place::postgres().await;
    let replica = place.run(&[]).await;
    let game = Game::start(&replica.client, StartGameRequest { game_id: "slow".into(), ..golf_in_play() }).await;
    let dawdle = "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(20); RETURN NEW; END';
                  CREATE TRIGGER dawdle BEFORE UPDATE ON croupier_games FOR EACH ROW WHEN (NEW.id = 'slow') EXECUTE FUNCTION dawdle()";
    place.tamper("", dawdle).await;
    only_this_game_fails(&replica, &game).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_refused_or_dropped_connection_is_no_outage_even_with_every_table_published() {
    let place = Place::postgres().await;
    let proxy = Proxy::to(&place).await;
    let replica = Process::start(&mut program(&["--store", &proxy.store])).await;
    place.tamper("", "CREATE PUBLICATION everything FOR ALL TABLES").await;
    proxy.set(Faults { refusing: true, ..Default::default() });
    assert_eq!(reason(Game::try_start(&replica.client, hokm(1)).await.map(drop)), "STORE_UNAVAILABLE");
    proxy.set(Faults::default());
    let game = Game::start(&replica.client, hokm(1)).await;

    let others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'";
    place.tamper("", &format!("SELECT pg_terminate_backend(pid) FROM {others}")).await;
    let dropped = now();
    eventually("a heartbeat", async || {
        (place.count("SELECT alive_at FROM croupier_meta").await > dropped + 1_000).then_some(())
    })
    .await;
    game.finish().await;
    game.delete().await.unwrap();
    assert!(!replica.log().contains("store has failed"), "{}", replica.log());
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn each_new_cause_of_an_outage_is_logged() {
    let place = Place::postgres().await;
    let replica = place.run(&[]).await;
    for (table, back) in [("meta", ""), ("log", "ALTER TABLE hidden_meta RENAME TO croupier_meta")] {
        place.tamper("", &format!("ALTER TABLE croupier_{table} RENAME TO hidden_{table}; {back}")).await;
        eventually("the cause", async || {
            replica.log().contains(&format!("croupier_{table}\\\" does not exist")).then_some(())
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn long_games_are_deleted_a_few_at_a_time() {
    let place = Place::postgres().await;
    let replica = place.run(&["--cache-games", "0"]).await;
    let games = start_games(&replica, 64, hokm(1)).await;
    let count_by_transaction = "
        UPDATE croupier_games SET version = 5000;
        CREATE TABLE deletions (transaction int8 PRIMARY KEY, games int8);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
            INSERT INTO deletions VALUES (txid_current(), 1) ON CONFLICT (transaction) DO UPDATE SET games = deletions.games + 1;
            RETURN NULL;
        END';
        CREATE TRIGGER note AFTER DELETE ON croupier_games FOR EACH ROW EXECUTE FUNCTION note()";
    place.tamper("", count_by_transaction).await;
    join_all(games.iter().map(async |game| game.delete().await.unwrap())).await;
    assert_eq!(place.count("SELECT max(games) FROM deletions").await, 2);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_damaged_game_is_read_and_logged_and_claimed_once() {
    let place = Place::postgres().await;
    let mut first = place.run(&[]).await;
    let game = Game::start(&first.client, StartGameRequest { turn_timeout: millis(3_600_000), ..golf_in_play() }).await;
    first.stop("TERM").await;
    place.tamper("", "UPDATE croupier_log SET record = 'garbled'; UPDATE croupier_games SET wake = 0").await;
    let replica = place.run(&[]).await;
    let wake = async || place.count("SELECT wake FROM croupier_games").await;
    eventually("the damage to be found", async || replica.log().contains("damaged").then_some(())).await;

    // Were the records read again, their cause would be another.
    place.tamper("", "DELETE FROM croupier_log").await;
    let claimed = wake().await;
    for _ in 0..50 {
        assert!(game.on(&replica).try_state("").await.unwrap_err().message().contains("checksum"));
        wait(100).await;
    }
    assert_eq!((wake().await, replica.log().matches("damaged").count()), (claimed, 1));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_quiet_watch_is_seldom_polled() {
    let place = Place::postgres().await;
    let proxy = Proxy::to(&place).await;
    let replica = Process::start(&mut program(&["--store", &proxy.store])).await;
    let game = Game::start(&replica.client, hokm(1)).await;
    let _watch = game.watch("", None).await.unwrap();
    let began = now();
    proxy.count_sent("");
    wait(7_000).await;
    assert!((1..=2 + (now() - began) / 5_000).contains(&(proxy.count_sent(&game.id) as i64)));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn with_no_standby_nothing_is_acknowledged_and_no_connection_leaks() {
    let place = Place::postgres_alone().await;
    place.tamper("", &format!("ALTER DATABASE {} SET synchronous_commit = off", place.database_name())).await;
    let replica = place.run(&[]).await;
    let game = Game::start(&replica.client, golf_in_play()).await;
    let request = MakeMoveRequest { request_id: "draw".into(), ..game.move_request("b", draw()) };
    let stuck = async {
        let began = now();
        while now() < began + 17_000 {
            assert_eq!(
                reason(game.send(request.clone()).await),
                "STORE_UNAVAILABLE",
                "it is not safe until a standby has it"
            );
            wait(50).await;
        }
        place.count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'croupier'").await
    };
    let connections = place.with_settings(&[("synchronous_standby_names", "nobody".into())], stuck).await;
    assert!(connections <= 1, "{connections} connections, where only the heartbeat's should be");
    assert_eq!(
        eventually("service to return", async || game.send(request.clone()).await.ok()).await.state().version,
        2
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_frozen_host_is_passed_over_at_start_up_and_later() {
    let place = Place::postgres().await;
    let hosts = [Proxy::to(&place).await, Proxy::to(&place).await];
    let url = hosts[0].store.replace(&hosts[0].address, &format!("{},{}", hosts[0].address, hosts[1].address));
    hosts[0].set(Faults { frozen: true, ..Default::default() });
    let replica = Process::start(&mut program(&["--store", &url])).await;
    let game = Game::start(&replica.client, golf_in_play()).await;

    hosts[0].set(Faults::default());
    hosts[1].set(Faults { frozen: true, ..Default::default() });
    assert_eq!(eventually("the other host", async || game.play("b", draw()).await.ok()).await.state().version, 2);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_replica_that_falls_silent_while_migrating_is_not_waited_for_for_ever() {
    let place = Place::postgres().await;
    super::sample::install(&place, 1).await;
    let proxy = Proxy::to(&place).await;
    proxy.set(Faults { freeze_after: Some("ALTER TABLE croupier_games"), ..Default::default() });
    let _silent = program(&["--store", &proxy.store]).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    eventually("the migration to begin", async || proxy.is_frozen().then_some(())).await;

    let replica = tokio::time::timeout(PATIENCE, place.run(&[])).await.expect("it never started");
    assert!(replica.log().contains("start-up is waiting"), "{}", replica.log());
    assert_eq!(pages(&replica.client, "", 0).await[0].len(), 12);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_frozen_replica_does_not_hold_up_vacuum() {
    let place = Place::postgres_alone().await;
    let replica = place.run(&[]).await;
    replica.signal("STOP").await;
    place
        .tamper("", "SELECT pg_notify('croupier', repeat('x', 7000) || nth) FROM generate_series(1, 3000) AS nth")
        .await;
    let blocked =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'ClientWrite'";
    eventually("its backend to block", async || (place.count(blocked).await == 1).then_some(())).await;
    eventually("the database to give up on it", async || (place.count(blocked).await == 0).then_some(())).await;
    replica.signal("CONT").await;
    eventually("it to serve again", async || Game::try_start(&replica.client, hokm(1)).await.ok()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL 17"]
async fn on_postgres_17_a_migration_outlasts_the_transaction_timeout() {
    let place = Place::postgres().await;
    let other = connect(&place.store).await;
    other.batch_execute("SELECT pg_advisory_lock(7165912507287692658)").await.unwrap();
    place.tamper("", &format!("ALTER DATABASE {} SET transaction_timeout = '1s'", place.database_name())).await;
    let finish_migrating = async {
        wait(3_000).await;
        drop(other);
    };
    let (replica, ()) = tokio::join!(place.run(&[]), finish_migrating);
    Game::start(&replica.client, hokm(1)).await;
}
