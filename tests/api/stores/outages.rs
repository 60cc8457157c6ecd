//! Time that players did not have is not counted against them.

use futures_util::future::join_all;
use tokio::process::Command;

use crate::support::*;

super::suite!([
    a_turn_gets_back_what_a_restart_took,
    downtime_is_not_idleness,
    no_clock_plays_for_a_process_that_was_frozen,
] on folder, #[ignore = "needs PostgreSQL"] postgres);

mod wrong_clock {
    use super::*;
    super::super::suite!([a_process_with_a_fast_clock_freezes_nobodys]
        on #[ignore = "needs libfaketime"] folder, #[ignore = "needs libfaketime and PostgreSQL"] postgres);
}

mod corrected_clock {
    use super::*;
    super::super::suite!([a_jump_of_the_systems_clock_is_followed]
        on #[ignore = "needs libfaketime"] memory, #[ignore = "needs libfaketime"] folder);
}

const HOUR: i64 = 3_600_000;

fn clocked(timeout: i64) -> StartGameRequest {
    StartGameRequest { turn_timeout: millis(timeout), ..golf_in_play() }
}

async fn a_turn_gets_back_what_a_restart_took(place: Place) {
    let mut server = place.run(&[]).await;
    let game = Game::start(&server.client, clocked(HOUR)).await;
    let before = game.state("").await;
    wait(3_000).await;
    server.stop("KILL").await;
    let stopped = now();
    wait(1_500).await;
    let down = now() - stopped;

    let server = place.run(&[]).await;
    let (game, at_most) = (game.on(&server), now() - stopped + 2_000);
    let after = game.state("").await;
    assert!(
        (down..at_most).contains(&(instant(after.turn_deadline) - instant(before.turn_deadline))),
        "{down}: {after:?}"
    );

    // Only a watch that asks is told, and the next version has the new deadline for everybody.
    let (mut told, mut plain) = (game.watch_deadlines(1).await, game.watch("", Some(1)).await.unwrap());
    assert_eq!(told.one().await, View { state: Some(after.clone()), events: vec![] });
    game.play("b", draw()).await.unwrap();
    let next = plain.one().await;
    assert_eq!((next.state().version, next.state().turn_deadline, &told.one().await), (2, after.turn_deadline, &next));
}

async fn downtime_is_not_idleness(place: Place) {
    let flags = ["--keep-idle", "4s", "--keep-finished", "4s"];
    let mut server = place.run(&flags).await;
    let (idle, finished) =
        (Game::start(&server.client, hokm(1)).await, Game::start(&server.client, golf(&["a"], 1)).await);
    finished.remove("a").await.unwrap();
    server.stop("TERM").await;
    wait(4_500).await;
    // The account of the outage must itself outlast a restart.
    let mut server = place.run(&flags).await;
    wait(300).await;
    server.stop("KILL").await;

    let server = serve(&[&flags[..], &["--store", &place.store]].concat()).await;
    wait(1_500).await;
    let expired =
        async |state: &str| server.metric(&format!("croupier_games_expired_total{{state=\"{state}\"}}")).await;
    assert_eq!((pages(&server.client, "", 0).await[0].len(), expired("idle").await), (2, Some(0)));
    eventually("both to expire", async || {
        ((expired("idle").await, expired("finished").await) == (Some(1), Some(1))).then_some(())
    })
    .await;
    assert_eq!(reason(Game { client: server.client, ..idle }.try_state("").await), "GAME_NOT_FOUND");
}

/// Twenty tables' turns run out, one after another, while `freeze` lasts.
async fn no_clock_plays_during(server: &Process, freeze: impl AsyncFnOnce() -> i64) {
    let games = join_all((0..20).map(|nth| Game::start(&server.client, clocked(2_000 + 150 * nth)))).await;
    let watches = join_all(games.iter().map(|game| game.watch_deadlines(1))).await;
    let thawed = freeze().await;
    for (mut watch, nth) in watches.into_iter().zip(0..) {
        let mut told = vec![watch.one().await];
        while told.last().unwrap().events.is_empty() {
            told.push(watch.one().await);
        }
        let [.., renewed, played] = &told[..] else { panic!("the clock played for table {nth}") };
        assert!(instant(renewed.state().turn_deadline) >= thawed + 1_900 + 150 * nth, "{renewed:?}");
        assert!(instant(played.state().update_time) >= instant(renewed.state().turn_deadline));
    }
}

async fn no_clock_plays_for_a_process_that_was_frozen(place: Place) {
    let server = place.run(&[]).await;
    no_clock_plays_during(&server, async || {
        server.signal("STOP").await;
        wait(5_000).await;
        let thawed = now();
        server.signal("CONT").await;
        thawed
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn no_clock_plays_while_the_database_is_frozen() {
    for length in [4_900, 10_000] {
        let place = Place::postgres().await;
        let proxy = Proxy::to(&place).await;
        let server = Process::start(&mut program(&["--store", &proxy.store])).await;
        no_clock_plays_during(&server, async || {
            // Late enough that the first clocks run out before the replica can know.
            wait(1_200).await;
            proxy.set(Faults { frozen: true, ..Default::default() });
            wait(length).await;
            proxy.set(Faults::default());
            now()
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_move_that_is_sent_during_an_outage_costs_its_turn_nothing() {
    let place = Place::postgres().await;
    let proxy = Proxy::to(&place).await;
    let server = Process::start(&mut program(&["--store", &proxy.store])).await;
    // The first is over before the store is given up on, and the second is not.
    for length in [4_000, 9_000] {
        let game = Game::start(&server.client, clocked(HOUR)).await;
        let (before, request) = (game.state("").await, game.move_request("b", draw()));
        let request = MakeMoveRequest { request_id: "draw".into(), ..request };
        wait(1_000).await;
        proxy.set(Faults { frozen: true, ..Default::default() });
        let outage = async {
            wait(length).await;
            proxy.set(Faults::default());
        };
        let retries = async {
            wait(3_000).await;
            eventually("the move to be taken", async || game.send(request.clone()).await.ok()).await
        };
        let ((), drawn) = tokio::join!(outage, retries);
        let given_back = instant(drawn.state().turn_deadline) - instant(before.turn_deadline);
        assert!(given_back >= length as i64 - 100, "{given_back} ms of {length}");
    }
}

/// The program, with its system clock set by an offset such as `+1h` in `file`.
fn with_clock_from(file: &str, place: &Place) -> Command {
    let library = format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
    let mut command = program(&["--store", &place.store]);
    command.env("LD_PRELOAD", library).env("FAKETIME_TIMESTAMP_FILE", file);
    command.env("FAKETIME_NO_CACHE", "1").env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    command
}

async fn a_process_with_a_fast_clock_freezes_nobodys(place: Place) {
    let files = Files::new();
    let mut fast = Process::start(&mut with_clock_from(&files.write("clock", "+1h"), &place)).await;
    let game = Game::start(&fast.client, clocked(1_500)).await;
    let lead = instant(game.state("").await.update_time) - now();
    assert_eq!((lead > HOUR / 2, fast.log().contains("clock differs")), (!place.is_postgres(), place.is_postgres()));
    fast.stop("KILL").await;

    let server = place.run(&[]).await;
    clock_plays_on_time(&game.on(&server)).await;
    clock_plays_on_time(&Game::start(&server.client, clocked(500)).await).await;
}

/// Nothing loads the game meanwhile, so the engine must find it by itself.
async fn clock_plays_on_time(game: &Game) {
    let version = async || {
        let games = game.client.clone().list_games(ListGamesRequest::default()).await.unwrap().into_inner().games;
        games.iter().find(|listed| listed.game_id == game.id).unwrap().version
    };
    let before = version().await;
    eventually("the clock to play", async || (version().await > before + 1).then_some(())).await;
    assert!((instant(game.state("").await.update_time) - now()).abs() < HOUR / 2);
}

/// `set` moves the clock that the engine follows, by that many hours from the true time.
async fn follows_jumps(server: &Process, set: impl AsyncFn(i64)) {
    let game = Game::start(&server.client, clocked(HOUR / 2)).await;
    let mut watch = game.watch_deadlines(1).await;
    set(1).await;
    let moved = watch.one().await;
    assert!(moved.events.is_empty() && instant(moved.state().turn_deadline) > now() + HOUR + HOUR / 4, "{moved:?}");

    let quick = Game::start(&server.client, clocked(1_500)).await;
    assert!(instant(quick.state("").await.update_time) > now() + HOUR / 2, "the jump was not followed");
    set(0).await;
    let back = watch.one().await;
    assert!(
        back.events.is_empty() && (instant(back.state().turn_deadline) - now() - HOUR / 2).abs() < HOUR / 4,
        "{back:?}"
    );
    clock_plays_on_time(&quick).await;
}

async fn a_jump_of_the_systems_clock_is_followed(place: Place) {
    let files = Files::new();
    let server = Process::start(&mut with_clock_from(&files.write("clock", "+0"), &place)).await;
    follows_jumps(&server, async |hours| {
        std::fs::rename(files.write("next", format!("+{hours}h")), files.path("clock")).unwrap()
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_jump_of_the_databases_clock_is_followed() {
    let place = Place::postgres().await;
    let own_clock = format!(
        "CREATE TABLE lead AS SELECT 0 AS hours;
         CREATE FUNCTION clock_timestamp() RETURNS timestamptz LANGUAGE sql
             AS 'SELECT pg_catalog.clock_timestamp() + make_interval(hours => hours) FROM lead';
         ALTER DATABASE {} SET search_path = public, pg_catalog",
        place.database_name()
    );
    place.tamper("", &own_clock).await;
    follows_jumps(&place.run(&[]).await, async |hours| {
        place.tamper("", &format!("UPDATE lead SET hours = {hours}")).await
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_turn_that_an_outage_made_longer_is_claimed_once() {
    let place = Place::postgres().await;
    let mut server = place.run(&[]).await;
    let game = Game::start(&server.client, clocked(HOUR)).await;
    server.stop("KILL").await;
    // As if the turn had run out meanwhile.
    place.tamper("", "UPDATE croupier_games SET wake = 0").await;
    let server = place.run(&[]).await;
    let deadline = instant(game.on(&server).state("").await.turn_deadline);
    eventually("its true time", async || {
        (place.count("SELECT wake FROM croupier_games").await == deadline).then_some(())
    })
    .await;
}
