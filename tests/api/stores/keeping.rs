//! What each store deletes by itself, and what it remembers of a game that has gone.

use crate::support::*;

super::suite!(
    [the_log_says_what_will_be_deleted, a_paused_game_outlives_those_that_expire] on memory, folder, #[ignore = "needs PostgreSQL"] postgres
);

async fn the_log_says_what_will_be_deleted(place: Place) {
    let games = match &*place.store {
        "memory" => "idle games are deleted after 1day, finished games are deleted after 1h",
        _ => "idle games are kept for ever, finished games are kept for ever",
    };
    let log = place.run(&[]).await.log();
    assert!(log.contains(&format!("{games}, and results are deleted after 7days")), "{log}");
}

#[tokio::test]
async fn by_default_a_folder_keeps_games_for_longer_than_the_memory_store_does() {
    let (time, place) = (PausedTime::start(), Place::folder().await);
    let client = serve(&["--store", &place.store]).await.client;
    let (idle, finished) = (Game::start(&client, hokm(1)).await, Game::start(&client, hokm(1)).await);
    finished.declare(&[]).await.unwrap();
    // A longer step would be an outage, which does not count toward a game's age.
    for _ in 0..4_000 {
        time.advance(1_000).await;
        client.clone().list_games(ListGamesRequest::default()).await.unwrap();
    }
    assert_eq!((idle.version().await, finished.version().await), (1, 2));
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
