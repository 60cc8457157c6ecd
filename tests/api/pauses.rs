//! PauseGame and ResumeGame.

use crate::support::*;

#[tokio::test]
async fn a_pause_stops_the_clock_and_gives_the_turn_back_what_it_had_left() {
    let time = PausedTime::start();
    let game = start(StartGameRequest { turn_timeout: millis(10_000), ..golf_in_play() }).await;
    time.advance(4_000).await;
    game.pause().await.unwrap();
    let GameState { paused, turn, turn_deadline, waiting_for, legal_moves, .. } = game.state("b").await;
    assert_eq!((paused, turn, turn_deadline, waiting_for.len(), legal_moves.len()), (true, 1, None, 0, 0));
    time.advance(60_000).await;
    game.replace("a", person("z")).await.unwrap();
    time.advance(60_000).await;

    let state = game.resume().await.unwrap().state.unwrap();
    let left = instant(state.turn_deadline) - instant(state.update_time);
    assert_eq!((state.version, state.paused, state.turn, left), (4, false, 1, 6_000));
    time.advance(6_010).await;
    assert_eq!(game.state("").await.turn, 2);
}

#[tokio::test]
async fn a_turn_that_begins_during_a_pause_has_its_whole_clock() {
    let time = PausedTime::start();
    let rules = GolfRules { initial_flips: Some(0), ..Default::default() };
    let game = start(StartGameRequest { turn_timeout: millis(10_000), ..golf_with(&FOUR, rules) }).await;
    time.advance(9_000).await;
    game.pause().await.unwrap();
    assert_eq!(game.remove("b").await.unwrap().state().turn_deadline, None);
    time.advance(5_000).await;
    let state = game.resume().await.unwrap().state.unwrap();
    assert_eq!((state.turn, instant(state.turn_deadline) - instant(state.update_time)), (2, 10_000));
}

#[tokio::test]
async fn bots_and_auto_advance_stand_still_too() {
    let time = PausedTime::start();
    let game = start(StartGameRequest {
        players: bots(Bot::Easy),
        bot_delay: millis(1_000),
        auto_advance: millis(1_000),
        ..hokm(1)
    })
    .await;
    for actor in [Actor::AutoAdvance, Actor::Bot] {
        time.advance(600).await;
        let version = game.pause().await.unwrap().state().version;
        time.advance(5_000).await;
        game.resume().await.unwrap();
        time.advance(390).await;
        assert_eq!(game.version().await, version + 1);
        time.advance(20).await;
        assert_eq!(game.history("").await[version as usize + 1].actor(), actor);
    }
}

#[tokio::test]
async fn play_is_refused_during_a_pause_after_the_player_and_the_kind_of_game() {
    let game = start(hokm(7)).await;
    assert_eq!(reason(game.resume().await), "WRONG_PHASE");
    game.pause().await.unwrap();
    let hint = game
        .client
        .clone()
        .suggest_move(SuggestMoveRequest { game_id: game.id.clone(), player_id: "b".into(), ..Default::default() })
        .await;
    let refused = [game.deal(false).await, game.next_round(true).await, game.select_trump("a", Suit::Clubs).await];
    assert_eq!((refused.map(reason), reason(hint)), (["GAME_PAUSED"; 3].map(String::from), "GAME_PAUSED".into()));
    let others = [game.pause().await, game.play("a", draw()).await, game.select_trump("z", Suit::Clubs).await];
    assert_eq!(others.map(reason), ["WRONG_PHASE", "WRONG_GAME", "PLAYER_NOT_FOUND"]);
    game.declare(&[]).await.unwrap();
    assert_eq!([game.pause().await, game.resume().await].map(reason), ["GAME_OVER"; 2]);
}

#[tokio::test]
async fn a_paused_game_is_kept_until_it_is_resumed() {
    let time = PausedTime::start();
    let game = Game::start(&serve(&["--keep-idle", "1m"]).await.client, golf_in_play()).await;
    game.pause().await.unwrap();
    time.advance(60_010).await;
    game.resume().await.unwrap();
    time.advance(60_010).await;
    assert_eq!(reason(game.try_state("").await), "GAME_NOT_FOUND");
}
