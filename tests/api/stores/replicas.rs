//! What only PostgreSQL must do: several real processes, one database.

use futures_util::future::join_all;
use tokio::process::Command;

use crate::support::*;

/// They start together, on an empty database.
async fn two(place: &Place) -> (Process, Process) {
    tokio::join!(place.run(&[]), place.run(&[]))
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn replicas_that_start_together_share_one_schema_and_one_retry() {
    let place = Place::postgres().await;
    let replicas = join_all((0..6).map(|_| place.run(&[]))).await;
    let request = StartGameRequest { request_id: "start".into(), ..golf(&FOUR, 1) };
    let replies =
        join_all(replicas.iter().map(async |replica| replica.client.clone().start_game(request.clone()).await)).await;
    let replies: Vec<_> = replies.into_iter().map(|reply| reply.unwrap().into_inner()).collect();
    assert!(replies.iter().all(|reply| *reply == replies[0]));
    assert_eq!(place.records().await, 1);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn two_replicas_play_one_game_turn_about() {
    let place = Place::postgres().await;
    let (one, other) = two(&place).await;
    let game = Game::start(&one.client, hokm(2)).await;
    let sides = [game.on(&other), game.clone()];
    let watch = tokio::spawn(sides[0].watch("a", Some(0)).await.unwrap().rest());
    // Each move is chosen at one replica and sent to the other, whose cache has not seen the move before.
    for turn in 0.. {
        let (reader, writer) = (&sides[turn % 2], &sides[(turn + 1) % 2]);
        let state = reader.state("").await;
        assert_eq!(state.version as usize, turn + 1);
        if !state.waiting_for.is_empty() {
            writer.send(reader.some_move(&state).await.unwrap()).await.unwrap();
        } else if writer.step().await.is_none() {
            break;
        }
    }
    assert_eq!(watch.await.unwrap(), game.history("a").await);

    game.delete().await.unwrap();
    Game::start(&one.client, StartGameRequest { game_id: game.id.clone(), ..golf_in_play() }).await;
    assert_eq!(sides[0].play("b", draw()).await.unwrap().state().version, 2);
    assert_eq!(place.records().await, 2);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn two_replicas_racing_for_one_move_make_it_once() {
    let place = Place::postgres().await;
    let (one, other) = two(&place).await;
    join_all((0..100).map(async |number| {
        let game = Game::start(&one.client, golf_in_play()).await;
        game.on(&other).state("").await;
        let request_id = if number % 2 == 0 { "same" } else { "" };
        let request = MakeMoveRequest { request_id: request_id.into(), ..game.move_request("b", draw()) };
        match &race([(game.clone(), request.clone()), (game.on(&other), request)]).await[..] {
            [Ok(first), Ok(second)] => assert_eq!((first, request_id), (second, "same")),
            [Ok(_), lost] | [lost, _] => assert_eq!((&*reason(lost.clone()), request_id), ("ILLEGAL_MOVE", "")),
            _ => unreachable!(),
        }
        assert_eq!(game.version().await, 2);
    }))
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn another_replica_runs_the_clocks_and_bots_of_one_that_is_killed() {
    let place = Place::postgres().await;
    let (mut doomed, heir) = two(&place).await;
    let clocked = StartGameRequest { turn_timeout: millis(20), auto_advance: millis(0), ..never_pausing(hokm(1)) };
    let botted =
        StartGameRequest { players: bots(Bot::Strong), turn_timeout: None, bot_delay: millis(20), ..clocked.clone() };
    let (watched, unwatched) = (Game::start(&doomed.client, clocked).await, Game::start(&doomed.client, botted).await);
    let mut watch = watched.on(&heir).watch("", Some(0)).await.unwrap();
    watch.until(4).await;
    doomed.stop("KILL").await;

    let over = async || heir.client.clone().list_games(ListGamesRequest::default()).await.unwrap().into_inner().games;
    eventually("both games to end", async || {
        over().await.iter().all(|game| game.phase() == Phase::GameOver).then_some(())
    })
    .await;
    assert_eq!(watch.rest().await, watched.on(&heir).history("").await[4..]);
    for game in [watched, unwatched] {
        let history = game.on(&heir).history("").await;
        let pauses =
            history.windows(2).map(|pair| instant(pair[1].state().update_time) - instant(pair[0].state().update_time));
        assert!((2_000..10_000).contains(&pauses.max().unwrap()), "the promise is ten seconds");
        assert_eq!(cards_in(&history).len(), history.len() - 3, "each version after trump plays one new card");
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_prompt_move_writes_to_no_index_of_the_games() {
    let place = Place::postgres().await;
    let replica = place.run(&[]).await;
    let clocked = || StartGameRequest { turn_timeout: millis(3_600_000), ..golf_in_play() };
    let games = join_all((0..200).map(|_| Game::start(&replica.client, clocked()))).await;
    // These are the indexed columns that a move could change, and both would only rise.
    let indexed = "SELECT sum(wake + changed)::bigint FROM croupier_games";
    let before = place.count(indexed).await;
    // `changed` is in whole seconds.
    wait(1_000).await;
    for play in [draw(), discard()] {
        let replies = race(games.iter().map(|game| (game.clone(), game.move_request("b", play.clone())))).await;
        assert!(replies.iter().all(Result::is_ok));
    }
    assert_eq!(place.count("SELECT min(version)::bigint FROM croupier_games").await, 3);
    assert_eq!(place.count(indexed).await, before);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_batch_looks_each_game_up_and_compares_it_with_no_other() {
    let place = Place::postgres().await;
    let settings = [
        "session_preload_libraries = auto_explain",
        "auto_explain.log_min_duration = 0",
        "auto_explain.log_analyze = on",
    ];
    for setting in settings {
        place.tamper("", &format!("ALTER DATABASE {} SET {setting}", place.database_name())).await;
    }
    let replica = place.run(&[]).await;
    let games = join_all((0..200).map(|_| Game::start(&replica.client, golf_in_play()))).await;
    let replies = race(games.iter().map(|game| (game.clone(), game.move_request("b", draw())))).await;
    assert!(replies.iter().all(Result::is_ok));

    let log = std::fs::read(format!("{}/log", setting("CROUPIER_TEST_POSTGRES_DIR"))).unwrap();
    let log = String::from_utf8_lossy(&log);
    let plans =
        Vec::from_iter(log.split("Query Text:").filter(|plan| plan.contains("Update on croupier_games stored")));
    assert!(!plans.is_empty());
    // A plan has this line when it has tried pairs of a move and a game that do not belong together.
    assert_eq!(plans.iter().find(|plan| plan.contains("Rows Removed by Join Filter")), None);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_replica_that_looks_too_early_leaves_the_clock_to_the_games_own() {
    let place = Place::postgres().await;
    let (mut doomed, heir) = two(&place).await;
    let request = StartGameRequest { turn_timeout: millis(10_000), ..never_pausing(golf_in_play()) };
    let game = Game::start(&doomed.client, request).await;
    wait(4_000).await;
    let deadline = instant(game.play("b", take_discard(0)).await.unwrap().state().turn_deadline);
    doomed.stop("KILL").await;
    assert!(place.count("SELECT wake FROM croupier_games").await <= deadline);
    let by_clock = game.on(&heir).watch("", Some(2)).await.unwrap().one().await;
    assert_eq!(by_clock.actor(), Actor::Clock);
    // Had it taken the game over at its first look, it would not have waited for the other.
    assert!(instant(by_clock.state().update_time) >= deadline + 2_000);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_watch_catches_up_when_no_notice_comes() {
    let place = Place::postgres().await;
    let replica = place.run(&[]).await;
    let game = Game::start(&replica.client, golf_in_play()).await;
    save(&place, "before").await;
    let reply = game.play("b", draw()).await.unwrap();
    save(&place, "after").await;
    let mut ahead = game.watch("b", Some(2)).await.unwrap();
    go_back_to(&place, "before").await;
    assert_eq!(reason(ahead.next().await), "STORE_UNAVAILABLE");

    let mut watch = game.watch("b", Some(1)).await.unwrap();
    go_back_to(&place, "after").await;
    assert_eq!(watch.one().await, reply);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_release_serves_on_a_newer_schema_that_only_adds() {
    let place = Place::postgres().await;
    let running = place.run(&[]).await;
    let game = Game::start(&running.client, golf_in_play()).await;
    let add = "ALTER TABLE croupier_games ADD novel int4; ALTER TABLE croupier_log ADD novel int4; UPDATE croupier_meta SET schema = 1000";
    place.tamper("", add).await;
    let restarted = place.run(&[]).await;
    game.play("b", draw()).await.unwrap();
    assert_eq!(game.on(&restarted).play("b", discard()).await.unwrap().state().version, 3);
    let schema = connect(&place.store).await.query_one("SELECT schema FROM croupier_meta", &[]).await.unwrap();
    assert_eq!(schema.get::<_, i32>(0), 1000);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_move_is_synced_even_where_the_database_would_not() {
    let place = Place::postgres().await;
    let name = place.database_name();
    place.tamper("", &format!("ALTER DATABASE {name} SET synchronous_commit = off")).await;
    let replica = place.run(&[]).await;
    place.tamper("", "ALTER TABLE croupier_log ADD synced text DEFAULT current_setting('synchronous_commit')").await;
    Game::start(&replica.client, golf_in_play()).await.play("b", draw()).await.unwrap();
    let settings =
        connect(&place.store).await.query_one("SELECT array_agg(synced) FROM croupier_log", &[]).await.unwrap();
    assert_eq!(settings.get::<_, Vec<&str>>(0), ["on", "on"]);
}

async fn save(place: &Place, name: &str) {
    place
        .tamper(
            "",
            &format!(
                "CREATE TABLE {name}_games AS TABLE croupier_games; CREATE TABLE {name}_log AS TABLE croupier_log"
            ),
        )
        .await;
}

/// Changes the database without a word to any replica, as a failover would.
async fn go_back_to(place: &Place, name: &str) {
    let replace =
        |table: &str| format!("DELETE FROM croupier_{table}; INSERT INTO croupier_{table} TABLE {name}_{table};");
    place.tamper("", &format!("SET session_replication_role = replica; {} {}", replace("games"), replace("log"))).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_cache_that_holds_a_write_which_the_database_lost_is_not_believed() {
    let place = Place::postgres().await;
    let (stale, other) = two(&place).await;
    let games = join_all([(); 3].map(|()| Game::start(&stale.client, golf_in_play()))).await;
    save(&place, "before").await;
    for game in &games {
        game.play("b", draw()).await.unwrap();
    }
    go_back_to(&place, "before").await;
    for game in &games {
        game.on(&other).play("b", take_discard(0)).await.unwrap();
    }
    games[2].on(&other).play("a", take_discard(0)).await.unwrap();

    assert_eq!(reason(games[0].play("b", discard()).await), "NOT_YOUR_TURN");
    for game in &games {
        assert_eq!(game.history("b").await, game.on(&other).history("b").await);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_game_longer_than_one_statement_reads_is_loaded_whole() {
    let place = Place::postgres().await;
    let (one, other) = two(&place).await;
    let game =
        Game::start(&one.client, StartGameRequest { players: bots(Bot::Easy), auto_advance: millis(0), ..hokm(40) })
            .await;
    let live = game.watch("a", Some(0)).await.unwrap().rest().await;
    assert!(live.len() > 2_100);
    for after in [0, 1_023, 1_024, 2_047, 2_048, live.len() - 1] {
        assert_eq!(game.on(&other).watch("a", Some(after as i32)).await.unwrap().rest().await, live[after..]);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_move_that_the_database_held_up_does_not_cost_its_turn() {
    let place = Place::postgres().await;
    let replica = place.run(&[]).await;
    let game = Game::start(&replica.client, StartGameRequest { turn_timeout: millis(3_000), ..golf_in_play() }).await;
    let blocker = connect(&place.store).await;
    blocker.batch_execute("BEGIN; LOCK croupier_log").await.unwrap();
    let request = MakeMoveRequest { request_id: "draw".into(), ..game.move_request("b", draw()) };
    assert_eq!(reason(game.send(request.clone()).await), "STORE_UNAVAILABLE");
    eventually("health to say so", async || (!is_serving(channel(replica.address)).await).then_some(())).await;
    drop(blocker);

    // A replica that starts later leaves the fresh clock as it is.
    let renewed = eventually("service to return", async || game.try_state("").await.ok()).await;
    let latecomer = place.run(&[]).await;
    assert_eq!(game.on(&latecomer).state("").await, renewed);
    assert_eq!(game.send(request).await.unwrap().state().version, 2);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn max_games_bounds_the_cache_and_not_the_games() {
    let place = Place::postgres().await;
    let server = serve(&["--store", &place.store, "--max-games", "5"]).await;
    let mut games = vec![Game::start(&server.client, hokm(1)).await];
    let mut watch = games[0].watch("", Some(1)).await.unwrap();
    for _ in 0..30 {
        games.push(Game::start(&server.client, hokm(1)).await);
    }
    for version in 2..5 {
        for game in games.iter().rev() {
            assert_eq!(game.step().await.unwrap().state().version, version);
        }
        assert_eq!(
            (watch.one().await.state().version, server.metric(r#"croupier_games{kind="hokm"}"#).await),
            (version, Some(5))
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn service_returns_by_itself_when_postgres_is_restarted_mid_game() {
    let control =
        async |order: &str| assert!(Command::new(".ci/postgres").arg(order).status().await.unwrap().success());
    let place = Place::postgres_alone().await;
    let mut replica = Process::start(program(&["--store", &place.store]).env("RUST_LOG", "trace")).await;
    let game = Game::start(&replica.client, hokm(1)).await;
    let watch = tokio::spawn(game.watch("a", Some(0)).await.unwrap().rest());
    game.steps(10).await;
    let request = MakeMoveRequest { request_id: "move".into(), ..game.some_move(&game.state("").await).await.unwrap() };

    control("down").await;
    let refused = game.send(request.clone()).await;
    eventually("health to say so", async || (!is_serving(channel(replica.address)).await).then_some(())).await;
    let refused_start = refusal(&mut program(&["--store", &place.store])).await;
    control("up").await;
    assert_eq!(reason(refused), "STORE_UNAVAILABLE");
    assert!(refused_start.contains("cannot be reached"), "{refused_start}");

    eventually("health to return", async || is_serving(channel(replica.address)).await.then_some(())).await;
    assert_eq!(game.send(request).await.unwrap().state().version, 12);
    game.finish().await;
    assert_eq!(watch.await.unwrap(), game.history("a").await);
    replica.stop("TERM").await;
    assert!(!(replica.log() + &refused_start).contains(place.password()));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_commit_whose_answer_is_cut_off_is_found_by_its_retry() {
    let place = Place::postgres().await;
    let proxy = Proxy::to(&place).await;
    let replica = Process::start(&mut program(&["--store", &proxy.store])).await;
    let game = Game::start(&replica.client, golf_in_play()).await;
    let mut watch = game.watch("b", Some(1)).await.unwrap();

    // A row of three columns, the first of them an array of one int8, is the answer to an append.
    proxy.set(Faults { cut_at: Some(b"\0\x03\0\0\0\x20\0\0\0\x01"), ..Default::default() });
    let request = MakeMoveRequest { request_id: "draw".into(), ..game.move_request("b", draw()) };
    assert_eq!(reason(game.send(request.clone()).await), "STORE_UNAVAILABLE");
    assert_eq!(place.records().await, 2);
    let reply = eventually("service to return", async || game.send(request.clone()).await.ok()).await;
    assert_eq!((reply.state().version, &watch.one().await, place.records().await), (2, &reply, 2));
}
