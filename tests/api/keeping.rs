//! Listing games, and how many are kept for how long.

use futures_util::future::join_all;

use crate::support::*;

async fn start_many(client: &Client, count: usize) {
    for batch in Vec::from_iter(0..count).chunks(500) {
        join_all(batch.iter().map(|_| Game::start(client, golf(&FOUR, 1)))).await;
    }
}

#[tokio::test]
async fn pages_have_a_default_size_a_largest_size_and_checked_tokens() {
    let mut client = serve(&[]).await.client;
    start_many(&client, 1_001).await;
    for (asked, first, count) in [(0, 100, 11), (1_000, 1_000, 2), (1_001, 1_000, 2), (i32::MAX, 1_000, 2)] {
        let pages = pages(&client, "", asked).await;
        assert_eq!((pages[0].len(), pages.len()), (first, count));
    }
    let token = client.list_games(ListGamesRequest::default()).await.unwrap().into_inner().next_page_token;
    for (player, page_size, token) in
        [("", -1, ""), ("", 0, "nonsense"), ("", 0, "ééééééééé"), ("", 0, &token[2..]), ("a", 0, &token)]
    {
        let request =
            ListGamesRequest { player_id: player.into(), page_size, page_token: token.into(), ..Default::default() };
        assert_eq!(reason(client.list_games(request).await), "INVALID_FIELD");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn past_max_games_a_start_is_refused_and_no_game_is_dropped() {
    let client = serve(&["--max-games", "20"]).await.client;
    let started = join_all((0..100).map(|_| Game::try_start(&client, hokm(1)))).await;
    let (games, refused): (Vec<_>, Vec<_>) = started.into_iter().partition(Result::is_ok);
    assert_eq!((games.len(), pages(&client, "", 0).await[0].len()), (20, 20));
    assert!(refused.into_iter().all(|refusal| reason(refusal.map(drop)) == "LIMIT_REACHED"));
    games[0].as_ref().unwrap().delete().await.unwrap();
    Game::start(&client, hokm(1)).await;
}

#[tokio::test]
async fn ten_thousand_untouched_games_all_expire() {
    let time = PausedTime::start();
    let server = serve(&["--keep-idle", "10s", "--max-games", "10001"]).await;
    start_many(&server.client, 10_000).await;
    let mut watch = Game::start(&server.client, hokm(1)).await.watch("a", Some(1)).await.unwrap();
    let games = async || server.metric(r#"croupier_games{kind="golf"}"#).await;
    time.advance(9_990).await;
    assert_eq!(games().await, Some(10_000));

    time.advance(20).await;
    eventually("the games to expire", async || (games().await == Some(0)).then_some(())).await;
    assert_eq!(reason(watch.next().await), "GAME_NOT_FOUND");
    assert_eq!((pages(&server.client, "", 0).await, pages(&server.client, "a", 0).await), (vec![vec![]], vec![vec![]]));
    assert_eq!(server.metric("croupier_watches").await, Some(0));
    start_many(&server.client, 10_001).await;
}

#[tokio::test]
async fn a_game_is_kept_from_its_last_change_and_for_as_long_as_a_clock_runs() {
    let time = PausedTime::start();
    let client = serve(&["--keep-idle", "10s", "--keep-finished", "3s"]).await.client;
    let start = async |id: &str, turn_timeout| {
        Game::start(&client, StartGameRequest { game_id: id.into(), turn_timeout, ..golf_in_play() }).await
    };
    let (read, played, finished) =
        (start("read", None).await, start("played", None).await, start("finished", None).await);
    start("clocked", millis(3_600_000)).await;
    time.advance(4_000).await;
    read.state("a").await;
    played.step().await;
    finished.finish().await;
    for (wait, kept) in [
        (2_900, "clocked finished played read"),
        (200, "clocked played read"),
        (3_000, "clocked played"),
        (4_000, "clocked"),
    ] {
        time.advance(wait).await;
        assert_eq!(pages(&client, "", 0).await[0].join(" "), kept);
    }
}
