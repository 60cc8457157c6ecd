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
