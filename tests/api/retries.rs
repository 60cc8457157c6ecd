//! Races and repeats.

use futures_util::future::join_all;
use prost::Message;

use crate::support::*;

/// Makes the calls at once, from as many tasks.
pub async fn race(calls: impl IntoIterator<Item = (Game, MakeMoveRequest)>) -> Vec<Result<View, Status>> {
    let tasks = calls.into_iter().map(|(game, request)| tokio::spawn(async move { game.send(request).await }));
    join_all(tasks).await.into_iter().map(Result::unwrap).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn opening_flips_sent_at_once_all_succeed() {
    let game = start(golf(&FOUR, 1)).await;
    let flips = FOUR.iter().flat_map(|player| [0, 1].map(|slot| (game.clone(), game.move_request(player, flip(slot)))));
    let mut versions: Vec<_> = race(flips).await.into_iter().map(|reply| reply.unwrap().state().version).collect();
    versions.sort_unstable();
    assert_eq!((versions, game.state("").await.phase()), ((2..=9).collect(), Phase::Playing));
}

#[tokio::test(flavor = "multi_thread")]
async fn one_request_sent_eight_times_at_once_draws_one_card() {
    let game = start(golf_in_play()).await;
    let request = MakeMoveRequest { request_id: "draw".into(), ..game.move_request("b", draw()) };
    let replies: Vec<_> = race(vec![(game.clone(), request); 8]).await.into_iter().map(Result::unwrap).collect();
    assert!(replies.iter().all(|reply| reply.encode_to_vec() == replies[0].encode_to_vec()));
    let state = game.state("b").await;
    assert_eq!((state.version, golf_of(&state).stock_count, &state), (2, 38, replies[0].state()));
}

#[tokio::test(flavor = "multi_thread")]
async fn of_two_moves_racing_for_one_turn_exactly_one_lands() {
    let client = serve(&[]).await.client;
    for _ in 0..50 {
        let game = Game::start(&client, golf_in_play()).await;
        let replies = race([draw(), take_discard(0)].map(|play| (game.clone(), game.move_request("b", play)))).await;
        assert_eq!((replies.iter().flatten().count(), game.version().await), (1, 2));
    }
}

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

/// Gives up on each move after a little longer than the last, and then sends it again.
pub async fn impatient_calls_happen_whole_or_not_at_all(client: &Client) {
    let game = Game::start(client, golf(&FOUR, 99)).await;
    for turn in 0..150 {
        let before = game.state("").await;
        if before.waiting_for.is_empty() {
            game.step().await;
            continue;
        }
        let request = MakeMoveRequest { request_id: turn.to_string(), ..game.some_move(&before).await.unwrap() };
        let limit = std::time::Duration::from_micros(turn * 10);
        let mut hurried = tonic::Request::new(request.clone());
        let mut client = client.clone();
        if turn % 2 == 0 {
            hurried.set_timeout(limit);
            client.make_move(hurried).await.ok();
        } else {
            let call = tokio::spawn(async move { client.make_move(hurried).await });
            tokio::task::spawn_blocking(move || std::thread::sleep(limit)).await.unwrap();
            call.abort();
        }
        let reply = game.send(request).await.unwrap();
        assert_eq!((reply.state().version, game.version().await), (before.version + 1, before.version + 1));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancelled_call_happens_whole_or_not_at_all() {
    impatient_calls_happen_whole_or_not_at_all(&serve(&[]).await.client).await;
}
