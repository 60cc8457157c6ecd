//! The limits that take a crowd, or a long game, to reach.

use futures_util::{
    StreamExt,
    future::join_all,
    stream::{self, FuturesUnordered},
};
use tonic::{Request, client::Grpc};
use tonic_prost::ProstCodec;

use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_game_ends_at_version_50_000_and_can_still_be_replayed() {
    let game = start(hokm(1)).await;
    let lane = async |_| {
        let mut accepted = 0;
        loop {
            match game.replace("a", person("a")).await {
                Ok(_) => accepted += 1,
                refused => return (accepted, reason(refused)),
            }
        }
    };
    let (accepted, reasons): (Vec<i32>, Vec<_>) = join_all((0..32).map(lane)).await.into_iter().unzip();
    assert_eq!((accepted.iter().sum::<i32>(), reasons), (49_999, vec!["GAME_OVER".to_owned(); 32]));
    let end = game.state("").await;
    assert_eq!((end.version, end.end_reason(), end.winner_ids.len()), (50_000, EndReason::VersionLimit, 0));
    for after in [40_000, 49_000] {
        assert_eq!(game.watch("", Some(after)).await.unwrap().one().await.state().version, after + 1);
    }
}

#[tokio::test]
async fn past_ten_thousand_calls_at_once_more_are_refused_but_health_answers() {
    let server = serve(&[]).await;
    let game = Game::start(&server.client, hokm(1)).await;
    // A call whose request never comes stays under way.
    let connection = channel(server.address);
    let hang = |_| {
        let mut grpc = Grpc::new(connection.clone());
        async move {
            grpc.ready().await.unwrap();
            let (path, request) =
                ("/croupier.v1.GameEngine/GetState".parse().unwrap(), Request::new(stream::pending::<()>()));
            grpc.client_streaming(request, path, ProstCodec::<(), ()>::default()).await
        }
    };
    let mut calls: FuturesUnordered<_> = (0..10_003).map(hang).collect();
    for _ in 0..3 {
        assert_eq!(reason(calls.next().await.unwrap()), "LIMIT_REACHED");
    }
    assert_eq!(reason(game.try_state("").await), "LIMIT_REACHED");
    assert!(is_serving(channel(server.address)).await);
    assert_eq!(server.metric(r#"croupier_calls_total{method="GetState",code="RESOURCE_EXHAUSTED"}"#).await, Some(4));
    drop(calls);
    assert_eq!(eventually("the calls to be freed", async || game.try_state("").await.ok()).await.version, 1);
}

#[tokio::test]
async fn a_crowd_of_suggestions_is_refused_and_holds_up_no_move() {
    let game = start(hokm(1)).await;
    game.deal(false).await.unwrap();
    let request = SuggestMoveRequest { game_id: game.id.clone(), player_id: "b".into(), ..Default::default() };
    let mut calls: FuturesUnordered<_> =
        (0..2_000).map(async |_| game.client.clone().suggest_move(request.clone()).await).collect();
    let refused = loop {
        if let Err(status) = calls.next().await.unwrap() {
            break status;
        }
    };
    assert_eq!(reason(Err::<(), _>(refused)), "LIMIT_REACHED");
    assert_eq!(game.select_trump("b", Suit::Clubs).await.unwrap().state().version, 3);
}

#[tokio::test]
async fn pages_that_nobody_reads_cannot_pile_up() {
    let server = serve(&[]).await;
    join_all((0..10).map(|_| Game::start(&server.client, hokm(1)))).await;
    let mut stalled = Grpc::new(endpoint(server.address).initial_stream_window_size(100).connect_lazy());
    let mut unread = Vec::new();
    for _ in 0..256 {
        stalled.ready().await.unwrap();
        let (path, codec) = ("/croupier.v1.GameEngine/ListGames".parse().unwrap(), ProstCodec::<(), ()>::default());
        unread.push(stalled.server_streaming(Request::new(()), path, codec).await.unwrap());
    }
    let list = async || server.client.clone().list_games(ListGamesRequest::default()).await;
    assert_eq!(reason(list().await), "LIMIT_REACHED");
    Game::start(&server.client, hokm(1)).await;
    unread.pop();
    assert_eq!(eventually("a place", async || list().await.ok()).await.get_ref().games.len(), 11);
}

#[tokio::test]
async fn a_burst_of_small_frames_does_not_close_the_connection() {
    let mut connection = RawConnection::open(serve(&[]).await.address, 65_535).await;
    // In one write, so that they all arrive before any is read.
    let burst =
        [call_headers(0, "GetState"), frame(DATA, 0, 1, &[0, 0, 1, 0, 0]), frame(DATA, 0, 1, &[0]).repeat(5_000)];
    connection.send(&burst.concat()).await;
    assert!(connection.is_open().await);
}

fn watch_call(nth: u32, game: &Game, after_version: i32) -> Vec<u8> {
    let request =
        WatchGameRequest { game_id: game.id.clone(), after_version: Some(after_version), ..Default::default() };
    [call_headers(nth, "WatchGame"), call_request(nth, &request)].concat()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_connection_takes_a_hundred_thousand_streams_and_refuses_the_next() {
    const REFUSED_STREAM: [u8; 4] = [0, 0, 0, 7];
    let server = Process::start(&mut program(&["--max-memory", "16GB"])).await;
    let games = join_all((0..11).map(|_| Game::start(&server.client, hokm(1)))).await;
    let mut connection = RawConnection::open(server.address, 65_535).await;
    for lot in 0..100 {
        let calls = (lot * 1_000..(lot + 1) * 1_000).flat_map(|nth| watch_call(nth, &games[nth as usize % 11], 1));
        connection.send(&calls.collect::<Vec<_>>()).await;
        connection.replies(1_000).await;
    }
    connection.send(&watch_call(100_000, &games[0], 1)).await;
    let answer = loop {
        if let answer @ (HEADERS | RESET, _) = connection.receive().await.unwrap() {
            break answer;
        }
    };
    assert_eq!(answer, (RESET, REFUSED_STREAM.into()));

    // Cancelling one makes room for another.
    connection.send(&frame(RESET, 0, 1, &[0, 0, 0, 8])).await;
    assert!(connection.is_open().await);
    connection.send(&watch_call(100_001, &games[0], 1)).await;
    connection.replies(1).await;
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn a_replay_that_is_not_read_costs_under_32_kb() {
    const WATCHES: u32 = 1_000;
    // The reader's window is shut; or it is wide open, and the socket is not read.
    for window in [0, 1 << 24] {
        let server = Process::start(&mut program(&[])).await;
        let request = StartGameRequest { players: bots(Bot::Easy), auto_advance: millis(0), ..golf(&FOUR, 20) };
        let game = Game::start(&server.client, request).await;
        game.watch("", None).await.unwrap().rest().await;
        let (before, mut connection) = (server.resident_bytes(), RawConnection::open(server.address, window).await);
        connection.send(&(0..WATCHES).flat_map(|nth| watch_call(nth, &game, 0)).collect::<Vec<_>>()).await;

        let mut last = before;
        let each = eventually("the memory to settle", async || {
            wait(300).await;
            let resident = server.resident_bytes();
            (std::mem::replace(&mut last, resident) == resident)
                .then(|| resident.saturating_sub(before) / WATCHES as usize)
        });
        let each = each.await;
        println!("{each} bytes each, with a window of {window}");
        assert!((4_000..32_000).contains(&each), "{each} bytes each");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn near_max_memory_new_games_and_watches_are_refused_and_those_under_way_finish() {
    let stacked = StartGameRequest { decks: vec![Deck { cards: pack() }; 800], ..hokm(1) };
    for (request, fewest) in [(hokm(1), 1_500), (stacked, 150)] {
        let server = Process::start(&mut program(&["--max-memory", "64MB"])).await;
        let mut games = Vec::new();
        let refusal = loop {
            match Game::try_start(&server.client, request.clone()).await {
                Ok(game) => games.push(game),
                refused => break reason(refused.map(drop)),
            }
            assert!(games.len() < 10 * fewest);
        };
        assert!(refusal == "LIMIT_REACHED" && games.len() > fewest, "{refusal} after {}", games.len());
        // A large request is itself charged for, and so leaves room for a few small games.
        while Game::try_start(&server.client, hokm(1)).await.is_ok() {}
        assert!(server.resident_bytes() < 64_000_000);
        assert_eq!(reason(games[0].watch("", None).await), "LIMIT_REACHED");
        assert_eq!(games[0].finish().await.end_reason(), EndReason::PlayedOut);

        join_all(games[..20].iter().map(async |game| game.delete().await.unwrap())).await;
        Game::start(&server.client, request).await.watch("", None).await.unwrap();
    }
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn near_max_memory_a_stores_cache_shrinks_and_nothing_is_refused() {
    let place = Place::folder().await;
    let server = place.run(&["--max-memory", "96MB"]).await;
    let request = StartGameRequest { decks: vec![Deck { cards: pack() }; 800], ..hokm(1) };
    for _ in 0..300 {
        join_all((0..4).map(|_| Game::start(&server.client, request.clone()))).await;
    }
    assert!(server.resident_bytes() < 96_000_000);
}

/// It needs no token, and so may take none of the memory that games need.
#[tokio::test]
async fn a_request_for_health_must_be_small() {
    use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
    let mut health = HealthClient::new(channel(serve(&[]).await.address));
    let refusal = health.check(HealthCheckRequest { service: "x".repeat(2_000) }).await.unwrap_err();
    assert_eq!(refusal.code(), Code::OutOfRange);
}
