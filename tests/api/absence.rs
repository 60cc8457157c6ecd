//! What a table does by itself about people who are not there.

use crate::support::*;

const TURN: u64 = 1_000;

/// Bots wait for an hour, so that nothing moves but the clock and the test.
async fn table(request: StartGameRequest, absence: Absence) -> Game {
    let (turn_timeout, bot_delay) = (millis(TURN as i64), millis(3_600_000));
    start(StartGameRequest { turn_timeout, bot_delay, absence: Some(absence), seed: Some(1), ..request }).await
}

fn after(max_timeouts: i32, what: OnTimeouts) -> Absence {
    Absence { max_timeouts, on_timeouts: what.into(), ..Default::default() }
}

async fn pass(game: &Game, player: &str) {
    game.play(player, draw()).await.unwrap();
    game.play(player, discard()).await.unwrap();
}

fn timeouts(state: &GameState) -> Vec<(&str, i32)> {
    state.standings.iter().map(|each| (&each.player_id[..], each.timeouts)).collect()
}

#[tokio::test]
async fn only_turns_lost_in_a_row_count_and_the_last_brings_the_resignation() {
    let time = PausedTime::start();
    let game = table(golf_in_play(), after(2, OnTimeouts::Resign)).await;
    time.advance(TURN + 1).await;
    pass(&game, "a").await;
    pass(&game, "b").await;
    pass(&game, "a").await;
    // A turn that is begun and left is lost all the same.
    game.play("b", draw()).await.unwrap();
    time.advance(TURN + 1).await;
    pass(&game, "a").await;
    game.replace("b", person("b")).await.unwrap();
    time.advance(TURN + 1).await;

    let last = game.history("").await.pop().unwrap();
    assert!(
        last.actor() == Actor::Clock
            && matches!(last.kinds()[..], [event::Kind::Golf(_), .., event::Kind::Resigned(_), _])
    );
    assert_eq!((last.state().end_reason(), timeouts(last.state())), (EndReason::Resigned, vec![("a", 0), ("b", 3)]));
}

#[tokio::test]
async fn by_default_the_absent_go_on_autopilot_and_start_afresh_when_they_come_back() {
    let time = PausedTime::start();
    let game = table(golf_in_play(), after(2, OnTimeouts::Unspecified)).await;
    for (on_autopilot, back) in [(0, false), (1, true), (0, false), (1, false)] {
        time.advance(TURN + 1).await;
        assert_eq!(game.state("").await.autopilot_ids.len(), on_autopilot);
        if back {
            game.replace("b", person("b")).await.unwrap();
        }
        pass(&game, "a").await;
    }
}

#[tokio::test]
async fn the_opening_flips_are_one_turn_of_each_player() {
    let time = PausedTime::start();
    let game = table(golf(&["a", "b", "c"], 9), after(1, OnTimeouts::Resign)).await;
    for (player, slot) in [("a", 0), ("b", 0), ("b", 1), ("c", 0), ("c", 1)] {
        game.play(player, flip(slot)).await.unwrap();
    }
    time.advance(TURN + 1).await;
    assert_eq!(game.state("").await.players, [person("b"), person("c")]);
    assert_eq!(timeouts(game.declare(&["b"]).await.unwrap().state()), [("b", 0), ("c", 0), ("a", 1)]);
}

#[tokio::test]
async fn when_nobody_is_heard_from_the_table_pauses_and_nobody_resigns() {
    let time = PausedTime::start();
    // In the opening flips, everybody loses a turn at once.
    for (request, max_timeouts, turns) in [(golf_in_play(), 2, 2), (golf(&FOUR, 9), 1, 1), (golf_in_play(), 0, 2)] {
        let game = table(request, Absence { pause_when_empty: true, ..after(max_timeouts, OnTimeouts::Resign) }).await;
        for _ in 0..5 {
            time.advance(TURN + 1).await;
        }
        let state = game.state("").await;
        assert_eq!((state.paused, state.turn, state.autopilot_ids.len()), (true, turns + 1, state.players.len()));
        assert_eq!(state.phase(), Phase::Playing);

        let back = game.replace("a", person("a")).await.unwrap();
        assert!(matches!(back.kinds()[..], [event::Kind::PlayerReplaced(_), event::Kind::GameResumed(_)]));
        assert_eq!(instant(back.state().turn_deadline) - instant(back.state().update_time), TURN as i64);
    }
}

#[tokio::test]
async fn one_persons_silence_is_their_own() {
    let time = PausedTime::start();
    let request = StartGameRequest { players: vec![bot("a", Bot::Easy), person("b")], ..golf_in_play() };
    let game = table(request, Absence { pause_when_empty: true, ..after(1, OnTimeouts::Resign) }).await;
    time.advance(TURN + 1).await;
    assert_eq!(game.state("").await.winner_ids, ["a"]);
}

#[tokio::test]
async fn an_empty_table_pauses_until_somebody_comes_back_unless_the_gateway_takes_the_pause_over() {
    let _time = PausedTime::start();
    let game = table(golf(&["a", "b", "c"], 9), Absence { pause_when_empty: true, ..Default::default() }).await;
    let paused = |reply: Result<View, Status>| reply.unwrap().state().paused;
    assert!(!paused(game.replace("a", bot("a", Bot::Normal)).await));
    assert!(!paused(game.replace("b", bot("b", Bot::Normal)).await));
    assert!(paused(game.remove("c").await));
    assert!(!paused(game.replace("a", person("a")).await));
    assert!(paused(game.replace("a", bot("a", Bot::Normal)).await));
    assert!(!paused(game.resume().await));
    assert!(!paused(game.replace("a", person("a")).await));
    assert!(paused(game.replace("a", bot("a", Bot::Normal)).await));
    assert!(paused(game.pause().await));
    assert!(paused(game.replace("b", person("b")).await));
    assert!(!paused(game.resume().await));
}

#[tokio::test]
async fn a_game_that_the_clock_plays_out_is_not_resigned_by_that_move() {
    let time = PausedTime::start();
    let probe = table(hokm(1), Absence::default()).await;
    let versions = probe.finish().await.version;
    let game = table(hokm(1), after(1, OnTimeouts::Resign)).await;
    game.steps(versions as usize - 2).await;
    time.advance(TURN + 1).await;
    let end = game.state("").await;
    assert_eq!(
        (end.end_reason(), end.standings.iter().map(|each| each.timeouts).sum::<i32>()),
        (EndReason::PlayedOut, 1)
    );
}
