//! Time banks.

use crate::support::*;

/// Ten seconds a turn, a minute in the bank, and two seconds more for each turn played.
async fn banked(request: StartGameRequest) -> Game {
    let (turn_timeout, time_bank, time_increment) = (millis(10_000), millis(60_000), millis(2_000));
    start(StartGameRequest { turn_timeout, time_bank, time_increment, seed: Some(1), ..request }).await
}

/// Each bank, and the time to the deadline, in seconds.
fn times(state: &GameState) -> (Vec<i64>, i64) {
    let left = instant(state.turn_deadline) - instant(state.update_time);
    (state.time_banks.iter().map(|bank| bank.seconds).collect(), left / 1_000)
}

#[tokio::test]
async fn a_bank_is_spent_after_the_turn_timeout_and_grows_with_each_own_turn() {
    let time = PausedTime::start();
    let game = banked(golf_in_play()).await;
    assert_eq!(times(&game.state("").await), (vec![60, 60], 70));
    time.advance(25_000).await;
    assert_eq!(times(game.play("b", draw()).await.unwrap().state()), (vec![60, 60], 45));
    game.pause().await.unwrap();
    time.advance(500_000).await;
    game.resume().await.unwrap();
    assert_eq!(times(game.play("b", discard()).await.unwrap().state()), (vec![60, 47], 70));
    assert_eq!(times(game.play("a", take_discard(0)).await.unwrap().state()), (vec![62, 47], 57));

    time.advance(56_990).await;
    assert_eq!(game.state("").await.current_player_id, "b");
    time.advance(20).await;
    assert_eq!(times(&game.state("").await), (vec![62, 0], 72));
    assert_eq!(times(game.play("a", take_discard(0)).await.unwrap().state()), (vec![64, 0], 10));
    assert!(start(golf_in_play()).await.state("").await.time_banks.is_empty());
}

#[tokio::test]
async fn where_several_may_move_each_has_their_own_time() {
    let time = PausedTime::start();
    let game = banked(golf(&["a", "b"], 9)).await;
    time.advance(40_000).await;
    for (player, slot) in [("a", 0), ("a", 1), ("b", 0), ("b", 1)] {
        game.play(player, flip(slot)).await.unwrap();
    }
    time.advance(30_000).await;
    game.play("b", take_discard(0)).await.unwrap();
    assert_eq!(times(game.next_round(true).await.unwrap().state()), (vec![32, 14], 24));
    time.advance(24_001).await;
    let state = game.state("").await;
    assert_eq!((times(&state), state.waiting_for), ((vec![32, 0], 17), vec!["a".into()]));
}

#[tokio::test]
async fn a_bank_that_an_outage_of_the_gateway_emptied_is_given_back() {
    let time = PausedTime::start();
    let game = banked(golf_in_play()).await;
    time.advance(70_001).await;
    time.advance(70_001).await;
    assert!(game.state("").await.paused);
    assert_eq!(times(game.resume().await.unwrap().state()), (vec![60, 60], 70));
}

#[tokio::test]
async fn leaving_and_joining_again_does_not_refill_a_bank() {
    let time = PausedTime::start();
    let game = banked(golf_in_play()).await;
    time.advance(69_000).await;
    let before = game.finish_round().await.time_banks;
    game.remove("b").await.unwrap();
    assert_eq!(game.add(person("b"), None).await.unwrap().state().time_banks, before);
}
