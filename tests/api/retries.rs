//! Races and repeats.

use futures_util::future::join_all;
use prost::Message;

use crate::support::*;

#[tokio::test]
async fn a_repeat_gets_the_first_reply_even_after_the_game_has_ended() {
    let game = start(StartGameRequest { turn_timeout: millis(3_600_000), ..golf_in_play() }).await;
    let request =
        MakeMoveRequest { request_id: "draw".into(), expected_version: Some(1), ..game.move_request("b", draw()) };
    let first = game.send(request.clone()).await.unwrap();
    game.replace("b", person("z")).await.unwrap();
    let end = game.finish().await;
    assert_eq!(game.send(request.clone()).await.unwrap().encode_to_vec(), first.encode_to_vec());
    assert_eq!(reason(game.send(MakeMoveRequest { player_id: "a".into(), ..request }).await), "REQUEST_ID_REUSED");
    assert_eq!(game.state("").await, end);
}

#[tokio::test]
async fn a_refused_request_does_not_use_up_its_id() {
    let game = start(golf_in_play()).await;
    let named = |player| MakeMoveRequest { request_id: "once".into(), ..game.move_request(player, draw()) };
    assert_eq!(reason(game.send(named("a")).await), "NOT_YOUR_TURN");
    assert_eq!(game.send(named("b")).await.unwrap().state().version, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn start_game_is_safe_to_repeat_with_or_without_a_game_id() {
    let client = serve(&["--max-games", "2"]).await.client;
    for game_id in ["", "named"] {
        let request = StartGameRequest { game_id: game_id.into(), request_id: "start".into(), ..golf(&FOUR, 1) };
        let send =
            async |request: StartGameRequest| client.clone().start_game(request).await.map(|reply| reply.into_inner());
        let replies: Vec<_> =
            join_all(vec![request.clone(); 8].into_iter().map(send)).await.into_iter().map(Result::unwrap).collect();
        Game { client: client.clone(), id: replies[0].state.clone().unwrap().game_id }.finish().await;
        let late = send(request.clone()).await.unwrap();
        assert!(replies.iter().all(|reply| *reply == late));
        assert_eq!(reason(send(StartGameRequest { seed: Some(1), ..request }).await), "REQUEST_ID_REUSED");
    }
}

#[tokio::test]
async fn a_late_move_does_not_count_for_a_later_turn() {
    let game = start(golf_in_play()).await;
    let at = |version, player| MakeMoveRequest {
        expected_version: Some(version),
        ..game.move_request(player, take_discard(0))
    };
    game.send(at(1, "b")).await.unwrap();
    game.send(at(2, "a")).await.unwrap();
    for stale in [at(1, "b"), at(0, "b"), at(4, "b"), at(1, "stranger")] {
        assert_eq!(reason(game.send(stale).await), "VERSION_MISMATCH");
    }
    assert_eq!(game.version().await, 3);
}
