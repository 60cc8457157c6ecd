//! What every store must do.

use prost::Message;

use crate::support::*;

super::suite!([
    opening_flips_sent_at_once_all_succeed,
    one_request_sent_eight_times_at_once_draws_one_card,
    of_two_moves_racing_for_one_turn_exactly_one_lands,
    impatient_calls_happen_whole_or_not_at_all,
    games_are_listed_in_order_and_by_player,
    tables_of_bots_play_out_while_watched,
    an_id_is_free_again_once_its_game_is_deleted,
    a_game_expires_by_its_own_limit,
] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

async fn client(place: &Place) -> Client {
    serve(&["--store", &place.store]).await.client
}

async fn opening_flips_sent_at_once_all_succeed(place: Place) {
    let game = Game::start(&client(&place).await, golf(&FOUR, 1)).await;
    let flips = FOUR.iter().flat_map(|player| [0, 1].map(|slot| (game.clone(), game.move_request(player, flip(slot)))));
    let mut versions: Vec<_> = race(flips).await.into_iter().map(|reply| reply.unwrap().state().version).collect();
    versions.sort_unstable();
    assert_eq!((versions, game.state("").await.phase()), ((2..=9).collect(), Phase::Playing));
}

async fn one_request_sent_eight_times_at_once_draws_one_card(place: Place) {
    let game = Game::start(&client(&place).await, golf_in_play()).await;
    let request = MakeMoveRequest { request_id: "draw".into(), ..game.move_request("b", draw()) };
    let replies: Vec<_> = race(vec![(game.clone(), request); 8]).await.into_iter().map(Result::unwrap).collect();
    assert!(replies.iter().all(|reply| reply.encode_to_vec() == replies[0].encode_to_vec()));
    let state = game.state("b").await;
    assert_eq!((state.version, golf_of(&state).stock_count, &state), (2, 38, replies[0].state()));
}

async fn of_two_moves_racing_for_one_turn_exactly_one_lands(place: Place) {
    let client = client(&place).await;
    for _ in 0..50 {
        let game = Game::start(&client, golf_in_play()).await;
        let replies = race([draw(), take_discard(0)].map(|play| (game.clone(), game.move_request("b", play)))).await;
        assert_eq!((replies.iter().flatten().count(), game.version().await), (1, 2));
    }
}

/// Gives up on each move after a little longer than the last, and then sends it again.
async fn impatient_calls_happen_whole_or_not_at_all(place: Place) {
    let client = &client(&place).await;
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

async fn games_are_listed_in_order_and_by_player(place: Place) {
    let client = &client(&place).await;
    let mut games = Vec::new();
    for (id, players) in [("é", ["p", "q"]), ("b", ["p", "r"]), ("Z", ["q", "r"]), ("a", ["p", "pq"])] {
        games.push(Game::start(client, StartGameRequest { game_id: id.into(), ..golf(&players, 1) }).await);
    }
    assert_eq!(pages(client, "", 2).await, [["Z", "a"], ["b", "é"]]);
    assert_eq!(pages(client, "p", 2).await, [&["a", "b"][..], &["é"]]);

    games[0].remove("p").await.unwrap();
    games[1].delete().await.unwrap();
    games[2].replace("q", Player { name: "Π".into(), ..person("p") }).await.unwrap();
    assert_eq!(pages(client, "p", 0).await, [["Z", "a"]]);
    assert_eq!(pages(client, "q", 0).await, [["é"]]);

    games[2].step().await;
    assert_eq!(list(client, ListGamesRequest::default()).await[0], summary_of(&games[2].state("").await, &[]));
}

async fn tables_of_bots_play_out_while_watched(place: Place) {
    let client = client(&place).await;
    for (request, skill) in [(golf(&FOUR, 2), Bot::Normal), (hokm(1), Bot::Strong)] {
        let game =
            Game::start(&client, StartGameRequest { players: bots(skill), auto_advance: millis(0), ..request }).await;
        let live = game.watch("a", Some(0)).await.unwrap().rest().await;
        assert_eq!(live.last().unwrap().state().end_reason(), EndReason::PlayedOut);
        assert_eq!(live, game.history("a").await);
    }
}

async fn an_id_is_free_again_once_its_game_is_deleted(place: Place) {
    let client = client(&place).await;
    let named = |request| StartGameRequest { game_id: "g".into(), ..request };
    let game = Game::start(&client, named(hokm(1))).await;
    game.steps(5).await;
    assert_eq!(reason(Game::try_start(&client, named(golf_in_play())).await.map(drop)), "GAME_EXISTS");
    game.delete().await.unwrap();
    assert_eq!(
        (reason(game.try_state("").await), reason(game.delete().await)),
        ("GAME_NOT_FOUND".into(), "GAME_NOT_FOUND".into())
    );
    assert_eq!(Game::start(&client, named(golf_in_play())).await.play("b", draw()).await.unwrap().state().version, 2);
}

async fn a_game_expires_by_its_own_limit(place: Place) {
    let client = serve(&["--store", &place.store, "--keep-idle", "forever", "--keep-finished", "1ms"]).await.client;
    let (idle, finished) = (Game::start(&client, hokm(1)).await, Game::start(&client, golf(&["a"], 1)).await);
    finished.remove("a").await.unwrap();
    eventually("the game to expire", async || finished.try_state("").await.err()).await;
    assert_eq!(pages(&client, "", 0).await, [[idle.id]]);
}
