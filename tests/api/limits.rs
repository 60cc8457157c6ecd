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
    let request = SuggestMoveRequest { game_id: game.id.clone(), player_id: "b".into() };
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
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let frame = |kind: u8, flags: u8, stream: u32, payload: &[u8]| {
        [&(payload.len() as u32).to_be_bytes()[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
    };
    // Written by hand, so that they all arrive before any is read: SETTINGS, a call, 5,000 small DATA frames, a PING.
    let path = b"/croupier.v1.GameEngine/GetState";
    let headers = [&[0x83, 0x86, 0x04, path.len() as u8], &path[..]].concat();
    let mut burst =
        [&b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..], &frame(4, 0, 0, &[]), &frame(1, 4, 1, &headers)].concat();
    burst.extend(frame(0, 0, 1, &[0, 0, 1, 0, 0]));
    burst.extend(frame(0, 0, 1, &[0]).repeat(5_000));
    burst.extend(frame(6, 0, 0, b"alive???"));
    let mut socket = tokio::net::TcpStream::connect(serve(&[]).await.address).await.unwrap();
    socket.write_all(&burst).await.unwrap();
    let mut heard = Vec::new();
    while !heard.windows(8).any(|bytes| bytes == b"alive???") {
        assert_ne!(socket.read_buf(&mut heard).await.unwrap(), 0, "{}", String::from_utf8_lossy(&heard));
    }
}
