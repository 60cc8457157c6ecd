//! What each store deletes by itself, and what it remembers of a game that has gone.

use crate::support::*;

super::suite!(
    [
        the_log_says_what_will_be_deleted,
        a_paused_game_outlives_those_that_expire,
        a_late_retry_starts_no_second_game,
        a_start_is_forgotten_with_its_result,
    ] on memory, folder, #[ignore = "needs PostgreSQL"] postgres
);

async fn the_log_says_what_will_be_deleted(place: Place) {
    let games = match &*place.store {
        "memory" => "idle games are deleted after 1day, finished games are deleted after 1h",
        _ => "idle games are kept for ever, finished games are kept for ever",
    };
    let log = place.run(&[]).await.log();
    assert!(log.contains(&format!("{games}, and results are deleted after 7days")), "{log}");
}

async fn a_paused_game_outlives_those_that_expire(place: Place) {
    let mut server = place.run(&["--keep-idle", "2s", "--keep-finished", "2s"]).await;
    let start = async || Game::start(&server.client, hokm(1)).await;
    let paused = start().await;
    paused.pause().await.unwrap();
    let (idle, finished) = (start().await, start().await);
    finished.declare(&[]).await.unwrap();
    let is_gone = async |game: &Game| game.try_state("").await.err().map(drop);
    eventually("the others to expire", async || is_gone(&idle).await.and(is_gone(&finished).await)).await;
    paused.resume().await.unwrap();
    eventually("it to expire, now that it is idle", async || is_gone(&paused).await).await;

    server.stop("TERM").await;
    let (log, counts) = (server.log(), ["idle=", "finished="]);
    let count = |text: &str| text.split_whitespace().next().unwrap().parse::<u32>().unwrap();
    assert_eq!(counts.map(|field| log.split(field).skip(1).map(count).sum::<u32>()), [2, 1], "{log}");
}

fn start_request(game_id: &str, request_id: &str) -> StartGameRequest {
    StartGameRequest { game_id: game_id.into(), request_id: request_id.into(), ..hokm(1) }
}

async fn a_late_retry_starts_no_second_game(place: Place) {
    let mut server = place.run(&["--keep-finished", "1s"]).await;
    let requests = [start_request("deleted", "one"), start_request("expired", "one"), start_request("", "one")];
    for request in requests.clone() {
        let game = Game::start(&server.client, request).await;
        if game.id == "expired" {
            game.declare(&[]).await.unwrap();
            eventually("it to expire", async || game.try_state("").await.err()).await;
        } else {
            game.delete().await.unwrap();
        }
    }
    if place.store != "memory" {
        server.stop("KILL").await;
        server = place.run(&[]).await;
    }
    for request in requests {
        assert_eq!(reason(Game::try_start(&server.client, request).await.map(drop)), "GAME_EXISTS");
    }
    assert_eq!(Results::so_far(&server.client, "").await.len(), 3);
    for request_id in ["two", "", ""] {
        Game::start(&server.client, start_request("deleted", request_id)).await.delete().await.unwrap();
    }
}

async fn a_start_is_forgotten_with_its_result(place: Place) {
    let server = place.run(&["--keep-results", "2s"]).await;
    let start = async || Game::try_start(&server.client, start_request("game", "one")).await;
    start().await.unwrap().delete().await.unwrap();
    eventually("the request to be taken for a new one", async || start().await.ok()).await;
    assert!(Results::so_far(&server.client, "").await.iter().all(|(result, _)| result.game_id != "game"));
}

/// The retry's statement begins before the deletion is committed, and so cannot see it.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_retry_that_races_the_deletion_starts_no_second_game() {
    let place = Place::postgres().await;
    let (first, second) = (place.run(&[]).await, place.run(&[]).await);
    let game = Game::start(&first.client, start_request("game", "one")).await;
    let linger =
        "CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.2); RETURN NULL; END';
                  CREATE TRIGGER linger AFTER DELETE ON croupier_games FOR EACH ROW EXECUTE FUNCTION linger()";
    place.tamper("", linger).await;
    let retry = async {
        let asleep =
            "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()";
        while place.count(asleep).await == 0 && place.count("SELECT count(*) FROM croupier_games").await > 0 {}
        Game::try_start(&second.client, start_request("game", "one")).await.ok();
    };
    tokio::join!(game.delete(), retry).0.unwrap();
    assert_eq!(reason(game.on(&second).try_state("").await), "GAME_NOT_FOUND");
}

mod durable {
    use super::*;
    super::super::suite!([a_damaged_game_is_not_started_again] on folder, #[ignore = "needs PostgreSQL"] postgres);

    async fn a_damaged_game_is_not_started_again(place: Place) {
        let mut server = place.run(&[]).await;
        let game = Game::start(&server.client, start_request("game", "one")).await;
        server.stop("TERM").await;
        place.tamper("DELETE FROM archive", "DELETE FROM croupier_log").await;
        let server = place.run(&[]).await;
        game.on(&server).delete().await.unwrap();
        assert_eq!(
            reason(Game::try_start(&server.client, start_request("game", "one")).await.map(drop)),
            "GAME_EXISTS"
        );
    }
}
