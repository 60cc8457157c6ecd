//! WatchResults: exactly one result for each game, in one order, whatever happens.

use std::{collections::BTreeMap, sync::Mutex};

use futures_util::future::join_all;

use super::sample::install;
use crate::support::*;

super::suite!([
    every_way_of_ending_gives_one_result,
    a_verdict_that_races_bots_and_clocks_leaves_one_ending,
    a_cursor_expires_only_when_something_after_it_has_been_dropped,
] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

mod durable {
    use super::*;
    super::super::suite!([
        results_are_read_once_each_through_kills_of_engine_and_reader,
        a_restored_backup_never_reuses_a_cursor,
        downtime_does_not_age_a_result,
        games_of_earlier_releases_get_results_if_they_had_not_ended,
        damage_is_told_and_can_be_passed,
        a_result_that_has_vanished_is_told_of,
    ] on folder, #[ignore = "needs PostgreSQL"] postgres);
}

fn ids(results: &[(GameResult, String)]) -> Vec<&str> {
    results.iter().map(|(result, _)| &result.game_id[..]).collect()
}

/// Starts a game and voids it.
async fn void(client: &Client, id: &str) {
    Game::start(client, StartGameRequest { game_id: id.into(), ..hokm(1) }).await.declare(&[]).await.unwrap();
}

async fn every_way_of_ending_gives_one_result(place: Place) {
    let client = &serve(&["--store", &place.store, "--keep-idle", "3s"]).await.client;
    let (mut live, stake) = (Results::open(client, "").await.unwrap(), labels(&[("stake", "50")]));
    let players = FOUR.map(|id| Player { name: "Secret".into(), ..person(id) }).to_vec();
    let start = async |request| {
        Game::start(client, StartGameRequest { labels: stake.clone(), players: players.clone(), ..request }).await
    };

    let game = start(hokm(1)).await;
    let (start_time, end) = (game.state("").await.update_time, game.finish().await);
    let GameState { game_id, version, update_time: end_time, end_reason, winner_ids, standings, .. } = end;
    let expected = GameResult {
        game_id,
        game: "hokm".into(),
        labels: stake.clone(),
        version,
        start_time,
        end_time,
        end_reason,
        winner_ids,
        standings,
        waiting_for: vec![],
        paused: false,
    };
    assert_eq!(live.next().await.unwrap().0, expected);
    game.delete().await.unwrap();

    for reason in [EndReason::Deleted, EndReason::Expired] {
        let game = start(golf(&[], 9)).await;
        let totals = Vec::from_iter(golf_of(&game.finish_round().await).grids.iter().map(|grid| grid.total_score));
        game.steps(3).await;
        if reason == EndReason::Deleted {
            game.pause().await.unwrap();
            game.delete().await.unwrap();
        }
        let (result, _) = live.next().await.unwrap();
        assert_eq!((&result.game_id, result.end_reason(), &result.labels), (&game.id, reason, &stake));
        assert_eq!((&result.waiting_for[..], result.winner_ids.len()), (&["b", "c", "d"].map(String::from)[..], 0));
        assert!(
            result.standings.len() == 4
                && result.standings.iter().all(|each| (each.rank, each.score) == (0, totals[each.side as usize]))
        );
        assert_eq!(result.paused, reason == EndReason::Deleted);
        assert!(!format!("{result:?}").contains("Secret"));
    }
    let all = Results::so_far(client, "").await;
    assert_eq!((all.len(), &all[0].0), (3, &expected));
    assert_eq!(Results::so_far(client, &all[0].1).await[..2], all[1..]);
    assert_eq!(reason(Results::open(client, "nonsense").await), "INVALID_FIELD");
}

async fn a_verdict_that_races_bots_and_clocks_leaves_one_ending(place: Place) {
    let client = &serve(&["--store", &place.store]).await.client;
    let mut request = StartGameRequest { turn_timeout: millis(1), auto_advance: millis(0), ..never_pausing(hokm(1)) };
    (request.players[0], request.players[1]) = (bot("a", Bot::Normal), bot("b", Bot::Easy));
    let race = async |nth: i32| {
        let game = Game::start(client, request.clone()).await;
        // From the first card to well past the last.
        let mut watch = game.watch("", Some(0)).await.unwrap();
        while watch.next().await.unwrap().is_some_and(|view| view.state().version < 2 * nth) {}
        let verdict = game.declare(&[]).await.map_err(|refusal| reason(Err::<(), _>(refusal)));
        let history = game.history("").await;
        let endings = history.iter().flat_map(Viewed::kinds).filter(|kind| matches!(kind, event::Kind::GameEnded(_)));
        let end = history.last().unwrap();
        assert_eq!(endings.count(), 1);
        assert_eq!(
            verdict,
            if end.state().end_reason() == EndReason::Declared { Ok(end.clone()) } else { Err("GAME_OVER".into()) }
        );
        (game.id, end.state().end_reason())
    };
    let ended = BTreeMap::from_iter(join_all((0..40).map(race)).await);
    assert!(
        [EndReason::Declared, EndReason::PlayedOut].iter().all(|reason| ended.values().any(|other| other == reason))
    );
    let mut results = Vec::from_iter(
        Results::so_far(client, "").await.into_iter().map(|(result, _)| (result.game_id.clone(), result.end_reason())),
    );
    results.sort();
    assert_eq!(results, Vec::from_iter(ended));
}

async fn a_cursor_expires_only_when_something_after_it_has_been_dropped(place: Place) {
    let client = &serve(&["--store", &place.store, "--keep-results", "2s"]).await.client;
    let mut live = Results::open(client, "").await.unwrap();
    void(client, "first").await;
    let first = live.next().await.unwrap().1;
    void(client, "second").await;
    let second = live.next().await.unwrap().1;
    let refusal = eventually("both to be dropped", async || Results::open(client, &first).await.err()).await;
    assert_eq!((refusal.code(), &*reason(Err::<(), _>(refusal))), (Code::OutOfRange, "CURSOR_EXPIRED"));

    let readers = [live, Results::open(client, &second).await.unwrap(), Results::open(client, "").await.unwrap()];
    void(client, "third").await;
    for mut reader in readers {
        assert_eq!(reader.next().await.unwrap().0.game_id, "third");
    }
}

#[tokio::test]
async fn a_memory_store_knows_no_cursor_of_the_last_one() {
    let mut cursors = Vec::new();
    for _ in 0..2 {
        let client = &serve(&[]).await.client;
        void(client, "g").await;
        cursors.push(Results::so_far(client, "").await.remove(0).1);
        assert_eq!(Results::open(client, &cursors[0]).await.is_ok(), cursors.len() == 1);
    }
}

/// On PostgreSQL there are three replicas, and all the while one ending is held in an open transaction.
async fn results_are_read_once_each_through_kills_of_engine_and_reader(place: Place) {
    const GAMES: usize = 600;
    let mut servers = join_all((0..if place.is_postgres() { 3 } else { 1 }).map(|_| place.run(&[]))).await;
    let clients = Mutex::new(Vec::from_iter(servers.iter().map(|server| server.client.clone())));
    let any = || {
        let clients = clients.lock().unwrap();
        clients[rand::random_range(0..clients.len())].clone()
    };
    let read = Mutex::new(Vec::<(GameResult, String)>::new());
    let count = || read.lock().unwrap().len();

    // What a replica's statement would do, had it stopped short of committing.
    void(&any(), "held").await;
    let held = if place.is_postgres() { Some(connect(&place.store).await) } else { None };
    if let Some(database) = &held {
        let take = "WITH taken AS (DELETE FROM croupier_endings RETURNING *) SELECT ended, game, result FROM taken";
        let take_numbered = "WITH taken AS (DELETE FROM croupier_results WHERE number > 0 RETURNING *) SELECT ended, 0::int8, result FROM taken";
        let row = [database.query(take, &[]).await.unwrap(), database.query(take_numbered, &[]).await.unwrap()]
            .concat()
            .remove(0);
        database.batch_execute("BEGIN").await.unwrap();
        let (ended, game, result): (i64, i64, Vec<u8>) = (row.get(0), row.get(1), row.get(2));
        database.execute("INSERT INTO croupier_endings VALUES ($1, $2, $3)", &[&ended, &game, &result]).await.unwrap();
    }

    let play = async |lane: usize| {
        for nth in (lane..GAMES).step_by(8) {
            let (game_id, request_id) = (nth.to_string(), String::from("start"));
            let start = StartGameRequest { game_id: game_id.clone(), request_id, ..hokm(1) };
            eventually("a start", async || any().start_game(start.clone()).await.ok()).await;
            let end = EndGameRequest { game_id: game_id.clone(), request_id: "end".into(), ..Default::default() };
            let delete = async || any().delete_game(DeleteGameRequest { game_id: game_id.clone() }).await.map(drop);
            if nth % 3 > 0 {
                eventually("an end", async || any().end_game(end.clone()).await.ok()).await;
            }
            if nth % 3 < 2 {
                eventually("a deletion", async || {
                    delete().await.err().is_none_or(|error| error.code() == Code::NotFound).then_some(())
                })
                .await;
            }
            wait(10).await;
        }
    };
    // The reader keeps nothing but what it has committed, and drops its stream at any point.
    let reader = async {
        let next_few = async || {
            let cursor = read.lock().unwrap().last().map(|(_, cursor)| cursor.clone()).unwrap_or_default();
            let mut stream = Results::open(&any(), &cursor).await?;
            for _ in 0..rand::random_range(1..20).min(GAMES + 1 - count()) {
                if let (GAMES, Some(database)) = (count(), &held) {
                    database.batch_execute("COMMIT").await.unwrap();
                }
                let next = stream.next().await?;
                read.lock().unwrap().push(next);
            }
            Ok::<_, Status>(())
        };
        eventually("every result", async || {
            assert!(next_few().await.err().is_none_or(|error| error.code() != Code::OutOfRange));
            (count() == GAMES + 1).then_some(())
        })
        .await;
    };
    let killer = async {
        for kill in 1..5 {
            eventually("progress", async || (count() > kill * 100).then_some(())).await;
            let nth = kill % servers.len();
            servers[nth].stop("KILL").await;
            servers[nth] = place.run(&[]).await;
            clients.lock().unwrap()[nth] = servers[nth].client.clone();
        }
    };
    tokio::join!(join_all((0..8).map(play)), reader, killer);

    let read = read.into_inner().unwrap();
    assert_eq!(ids(&read)[if place.is_postgres() { GAMES } else { 0 }], "held");
    let mut numbers = Vec::from_iter(ids(&read).into_iter().filter_map(|id| id.parse::<usize>().ok()));
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(0..GAMES));
    for (nth, server) in servers.iter().enumerate() {
        let again = Results::so_far(&server.client, "").await;
        assert_eq!((&again[..=GAMES], again.len()), (&read[..], GAMES + 1 + nth));
    }
}

async fn a_restored_backup_never_reuses_a_cursor(place: Place) {
    let mut server = place.run(&[]).await;
    void(&server.client, "before").await;
    let game = Game::start(&server.client, hokm(1)).await;
    let before = Results::open(&server.client, "").await.unwrap().next().await.unwrap().1;
    server.stop("TERM").await;
    let backup = if place.is_postgres() { Place::postgres().await } else { Place::folder().await };
    if place.is_postgres() {
        let (name, original) = (backup.database_name(), place.database_name());
        let admin = connect(&format!("{}/postgres", setting("CROUPIER_TEST_POSTGRES"))).await;
        admin.batch_execute(&format!("DROP DATABASE {name}")).await.unwrap();
        admin.batch_execute(&format!("CREATE DATABASE {name} TEMPLATE {original}")).await.unwrap();
    } else {
        std::fs::create_dir_all(&backup.store).unwrap();
        place.sqlite().execute("VACUUM INTO ?1", [backup.database_file()]).unwrap();
    }

    // The same game ends in the same way, and in the same place in the order, in both histories.
    let mut cursors: Vec<String> = Vec::new();
    for place in [&place, &backup] {
        let server = place.run(&[]).await;
        let refused = async || {
            for lost in &cursors {
                assert_eq!(reason(Results::open(&server.client, lost).await), "CURSOR_EXPIRED");
            }
        };
        refused().await;
        game.on(&server).declare(&[]).await.unwrap();
        let (result, cursor) = Results::open(&server.client, &before).await.unwrap().next().await.unwrap();
        refused().await;
        assert_eq!(result.game_id, game.id);
        cursors.push(cursor);
    }
}

async fn downtime_does_not_age_a_result(place: Place) {
    let flags = ["--keep-results", "4s"];
    let mut server = place.run(&flags).await;
    void(&server.client, "g").await;
    server.stop("KILL").await;
    wait(4_500).await;
    let server = place.run(&flags).await;
    wait(1_500).await;
    assert_eq!(ids(&Results::so_far(&server.client, "").await), ["g"]);
}

async fn games_of_earlier_releases_get_results_if_they_had_not_ended(place: Place) {
    let other = if place.is_postgres() { Place::postgres().await } else { Place::folder().await };
    for (place, format) in [(place, 1), (other, 2)] {
        install(&place, format).await;
        let client =
            &serve(&["--store", &place.store, "--keep-idle", "forever", "--keep-finished", "forever"]).await.client;
        let listed = list(client, ListGamesRequest::default()).await;
        let (mut expected, mut departures) = (BTreeMap::new(), 0);
        for summary in listed {
            let game = Game { client: client.clone(), id: summary.game_id.clone() };
            assert_eq!(summary, summary_of(&game.state("").await, &[]));
            let end = game.finish().await;
            for standing in &end.standings {
                let request = ListGamesRequest {
                    player_id: standing.player_id.clone(),
                    include_departed: true,
                    finished: Some(true),
                    ..Default::default()
                };
                assert!(list(client, request).await.iter().any(|found| found.game_id == game.id), "{standing:?}");
                departures += usize::from(standing.exit() != Exit::Stayed);
            }
            assert!(end.standings.len() >= summary.players.len());
            expected.extend((summary.phase() != Phase::GameOver).then_some((game.id, end.standings)));
        }
        let results = Results::so_far(client, "").await;
        assert!(departures > 0 && results.len() == expected.len());
        assert_eq!(
            BTreeMap::from_iter(results.into_iter().map(|(result, _)| (result.game_id, result.standings))),
            expected
        );
    }
}

async fn damage_is_told_and_can_be_passed(place: Place) {
    let mut server = place.run(&[]).await;
    void(&server.client, "garbled").await;
    let game = Game::start(&server.client, StartGameRequest { labels: labels(&[("stake", "50")]), ..hokm(1) }).await;
    let start_time = game.state("").await.update_time;
    Results::open(&server.client, "").await.unwrap().next().await.unwrap();
    server.stop("TERM").await;
    let folder = "UPDATE results SET result = substr(result, 2) WHERE number = 1; DELETE FROM archive";
    place.tamper(folder, &folder.replace(" results", " croupier_results").replace("archive", "croupier_log")).await;

    let server = place.run(&[]).await;
    Game { id: "garbled".into(), ..game.on(&server) }.delete().await.unwrap();
    game.on(&server).delete().await.unwrap();
    let refusal = Results::open(&server.client, "").await.unwrap().next().await.unwrap_err();
    assert_eq!(refusal.code(), Code::DataLoss);
    let [(result, _)] = &Results::so_far(&server.client, refusal.message().rsplit(' ').next().unwrap()).await[..]
    else {
        panic!()
    };
    assert_eq!(
        (&result.game_id, result.end_reason(), result.start_time, result.labels.len()),
        (&game.id, EndReason::Deleted, start_time, 1)
    );
}

/// The transaction that ends this game waits, as it commits, for advisory lock 1, which the connection returned holds.
async fn hold_up_ending(place: &Place, id: &str) -> tokio_postgres::Client {
    let hold = format!(
        "CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0
             AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
         CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON croupier_endings INITIALLY DEFERRED
             FOR EACH ROW WHEN (position('{id}' IN NEW.result) > 0) EXECUTE FUNCTION hold();
         SELECT pg_advisory_lock(1)"
    );
    let holder = connect(&place.store).await;
    holder.batch_execute(&hold).await.unwrap();
    holder
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn an_ending_that_lands_after_its_call_has_failed_reaches_that_replicas_readers() {
    let place = Place::postgres().await;
    let server = place.run(&[]).await;
    let game = Game::start(&server.client, StartGameRequest { game_id: "late".into(), ..hokm(1) }).await;
    let (mut mirror, holder) = (Mirror::open(&server.client, &[]).await, hold_up_ending(&place, "late").await);
    assert_eq!(game.declare(&[]).await.unwrap_err().code(), Code::Unavailable);
    // The replica looks once on failing, and finds nothing. Getting the lock back waits for the commit.
    wait(300).await;
    holder.batch_execute("SELECT pg_advisory_unlock(1); SELECT pg_advisory_lock(1)").await.unwrap();
    mirror.reach(&list(&server.client, ListGamesRequest::default()).await).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn an_ending_that_commits_late_holds_up_no_other_and_is_not_skipped() {
    let place = Place::postgres().await;
    let (slow, other) = tokio::join!(place.run(&[]), place.run(&[]));
    let holder = hold_up_ending(&place, "late").await;
    let meanwhile = async {
        let waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND NOT granted";
        eventually("the ending to wait", async || (place.count(waiting).await > 0).then_some(())).await;
        void(&other.client, "prompt").await;
        let first = Results::open(&other.client, "").await.unwrap().next().await.unwrap();
        drop(holder);
        first
    };
    let ((), (prompt, cursor)) = tokio::join!(void(&slow.client, "late"), meanwhile);
    let (late, _) = Results::open(&other.client, &cursor).await.unwrap().next().await.unwrap();
    assert!(prompt.game_id == "prompt" && late.game_id == "late" && instant(late.end_time) < instant(prompt.end_time));
}

async fn a_result_that_has_vanished_is_told_of(place: Place) {
    let mut server = place.run(&[]).await;
    for id in ["first", "lost", "last"] {
        void(&server.client, id).await;
        Results::so_far(&server.client, "").await;
    }
    server.stop("TERM").await;
    let remove = "DELETE FROM results WHERE number IN (2, 3, 4)";
    place.tamper(remove, &remove.replace("results", "croupier_results")).await;

    let server = place.run(&[]).await;
    let mut stream = Results::open(&server.client, "").await.unwrap();
    assert_eq!(stream.next().await.unwrap().0.game_id, "first");
    let refusal = stream.next().await.unwrap_err();
    assert!(refusal.code() == Code::DataLoss && refusal.message().starts_with("3 of the results"), "{refusal:?}");
    let mut rest = Results::open(&server.client, refusal.message().rsplit(' ').next().unwrap()).await.unwrap();
    assert_eq!(rest.next().await.unwrap().0.game_id, "last");
}
