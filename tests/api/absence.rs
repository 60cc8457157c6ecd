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

fn time_left(state: &GameState) -> i64 {
    instant(state.turn_deadline) - instant(state.update_time)
}

#[tokio::test]
async fn only_an_own_move_ends_a_run_of_lost_turns_and_anothers_brings_the_resignation() {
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
    game.replace("b", bot("b", Bot::Normal)).await.unwrap();
    game.replace("b", person("b")).await.unwrap();
    time.advance(TURN + 1).await;
    assert_eq!(game.state("").await.phase(), Phase::Playing);

    let last = game.play("a", draw()).await.unwrap();
    assert!(matches!(last.kinds()[..], [event::Kind::Golf(_), event::Kind::Resigned(_), _]));
    assert_eq!((last.state().end_reason(), timeouts(last.state())), (EndReason::Resigned, vec![("a", 0), ("b", 3)]));
    assert_eq!(
        Vec::from_iter(last.state().standings.iter().map(|each| (each.turns, each.turns_away))),
        [(3, 0), (4, 3)]
    );
}

#[tokio::test]
async fn by_default_the_absent_go_on_autopilot_and_an_own_move_takes_them_off_it() {
    let time = PausedTime::start();
    let game = table(golf_in_play(), after(2, OnTimeouts::Unspecified)).await;
    for (on_autopilot, back) in [(0, false), (1, true), (1, false)] {
        time.advance(TURN + 1).await;
        assert_eq!(game.state("").await.autopilot_ids.len(), on_autopilot);
        if back {
            game.replace("b", person("b")).await.unwrap();
        }
        pass(&game, "a").await;
    }
    assert!(game.play("b", draw()).await.unwrap().state().autopilot_ids.is_empty());
}

#[tokio::test]
async fn the_opening_flips_are_one_turn_of_each_player() {
    let time = PausedTime::start();
    let game = table(golf(&["a", "b", "c"], 9), after(1, OnTimeouts::Resign)).await;
    for (player, slot) in [("a", 0), ("b", 0), ("b", 1), ("c", 0), ("c", 1)] {
        game.play(player, flip(slot)).await.unwrap();
    }
    time.advance(TURN + 1).await;
    assert_eq!(game.play("b", draw()).await.unwrap().state().players, [person("b"), person("c")]);
    assert_eq!(timeouts(game.declare(&["b"]).await.unwrap().state()), [("b", 0), ("c", 0), ("a", 1)]);
}

#[tokio::test]
async fn when_nobody_is_heard_from_the_table_pauses_on_the_last_persons_turn() {
    let time = PausedTime::start();
    let against_a_bot = StartGameRequest { players: vec![bot("a", Bot::Easy), person("b")], ..golf_in_play() };
    // In the opening flips everybody runs out at once. Alone, b loses a turn first, and the clock then plays for the slow bot.
    for (request, turn, waiting_for) in [(golf_in_play(), 2, "a"), (golf(&FOUR, 9), 1, "abcd"), (against_a_bot, 3, "b")]
    {
        let game = table(request, after(2, OnTimeouts::Resign)).await;
        for _ in 0..5 {
            time.advance(TURN + 1).await;
        }
        let state = game.state(&waiting_for[..1]).await;
        assert_eq!((state.paused, state.turn, &*state.waiting_for.concat()), (true, turn, waiting_for));
        assert_eq!((state.turn_deadline, state.autopilot_ids.len()), (None, 0));

        let moved = game.play(&state.viewer_id, state.legal_moves[0].clone()).await.unwrap();
        assert!(matches!(moved.kinds()[..], [event::Kind::GameResumed(_), event::Kind::Golf(_), ..]));
        assert_eq!((moved.state().paused, time_left(moved.state())), (false, TURN as i64));
    }
}

#[tokio::test]
async fn a_turn_that_was_lost_to_an_outage_is_forgiven_once_the_table_pauses() {
    let time = PausedTime::start();
    let game = table(golf_in_play(), after(2, OnTimeouts::Resign)).await;
    for _ in 0..3 {
        time.advance(TURN + 1).await;
        time.advance(TURN + 1).await;
        assert!(game.state("").await.paused);
        pass(&game, "a").await;
    }
    assert_eq!(game.state("").await.phase(), Phase::Playing);
}

#[tokio::test]
async fn at_max_pause_the_last_to_have_moved_wins_before_the_game_can_expire() {
    let time = PausedTime::start();
    let client = serve(&["--keep-idle", "5s"]).await.client;
    let absence = Some(Absence { max_pause: millis(60_000), ..Default::default() });
    let request = StartGameRequest { turn_timeout: millis(TURN as i64), absence, ..golf_in_play() };
    let (played, untouched) = (Game::start(&client, request.clone()).await, Game::start(&client, request).await);
    pass(&played, "b").await;
    for wait in [TURN + 1, TURN + 1, 40_000] {
        time.advance(wait).await;
    }
    // To reconnect without moving does not start the wait again.
    played.replace("a", person("a")).await.unwrap();
    for wait in [TURN + 1, TURN + 1, 17_000] {
        time.advance(wait).await;
    }
    assert!(played.state("").await.paused);
    time.advance(3_100).await;
    let end = played.state("").await;
    assert_eq!(
        (end.end_reason(), table_of(&end.standings)),
        (EndReason::Deserted, vec!["b 1 1 Stayed".into(), "a 0 2 Left".into()])
    );
    assert_eq!(table_of(&untouched.state("").await.standings), ["a 0 0 Left", "b 1 0 Left"]);
}

#[tokio::test]
async fn to_stall_when_a_rival_has_lost_a_turn_wins_nothing_whoever_leads() {
    let time = PausedTime::start();
    for (staller, rival) in [("a", "b"), ("b", "a")] {
        let game = table(golf(&["a", "b"], 9), Absence { max_pause: millis(60_000), ..Default::default() }).await;
        while game.state("").await.round < 2 {
            game.steps(1).await;
        }
        game.steps(4).await;
        let state = game.state("").await;
        assert_ne!(golf_of(&state).grids[0].total_score, golf_of(&state).grids[1].total_score);
        if state.waiting_for == [rival] {
            pass(&game, rival).await;
        }
        pass(&game, staller).await;
        for wait in [TURN + 1, TURN + 1, 60_001] {
            time.advance(wait).await;
        }
        let end = game.state("").await;
        assert_eq!((end.end_reason(), end.winner_ids), (EndReason::Deserted, vec![rival.to_owned()]));
    }
}

#[tokio::test]
async fn an_empty_table_goes_on_for_the_others_when_the_one_that_it_waits_for_goes() {
    let time = PausedTime::start();
    for leaves in [true, false] {
        let game = table(pasur(2, 62), Absence::default()).await;
        time.advance(TURN + 1).await;
        time.advance(TURN + 1).await;
        let state = game.state("").await;
        let awaited = &state.waiting_for[0];
        let after = match leaves {
            true => game.remove(awaited).await,
            false => game.replace(awaited, bot(awaited, Bot::Normal)).await,
        };
        assert_eq!((state.paused, after.unwrap().state().paused), (true, false));
    }
}

#[tokio::test]
async fn a_limit_of_zero_is_refused() {
    let client = serve(&[]).await.client;
    let unset = Absence::default();
    for absence in [Absence { max_pause: millis(0), ..unset }, Absence { max_away: millis(0), ..unset }] {
        let refused = Game::try_start(&client, StartGameRequest { absence: Some(absence), ..hokm(1) }).await;
        assert_eq!(reason(refused.map(drop)), "INVALID_FIELD");
    }
}

#[tokio::test]
async fn time_on_autopilot_adds_up_until_an_own_move() {
    let time = PausedTime::start();
    let absence = Some(Absence { max_away: millis(10_000), ..Default::default() });
    let game = start(StartGameRequest { absence, bot_delay: millis(3_600_000), ..golf_in_play() }).await;
    for (play, phase) in [(draw(), Phase::Playing), (discard(), Phase::GameOver)] {
        game.replace("a", person("a")).await.unwrap();
        game.replace("a", bot("a", Bot::Normal)).await.unwrap();
        time.advance(6_000).await;
        game.pause().await.unwrap();
        time.advance(60_000).await;
        game.resume().await.unwrap();
        assert_eq!(game.play("b", play).await.unwrap().state().phase(), phase);
    }
}

#[tokio::test]
async fn an_empty_table_pauses_until_somebody_comes_back_unless_the_gateway_takes_the_pause_over() {
    let _time = PausedTime::start();
    let game = table(golf(&["a", "b", "c"], 9), Absence::default()).await;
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
async fn a_setting_that_can_have_no_effect_is_refused() {
    let client = serve(&[]).await.client;
    let with = |absence| StartGameRequest { absence: Some(absence), ..hokm(1) };
    for (request, field) in [
        (with(after(2, OnTimeouts::Unspecified)), "absence.max_timeouts"),
        (with(after(0, OnTimeouts::Resign)), "absence.on_timeouts"),
        (
            with(Absence { pause_when_empty: Some(false), max_pause: millis(1), ..Default::default() }),
            "absence.max_pause",
        ),
        (StartGameRequest { time_bank: millis(1), ..hokm(1) }, "time_bank"),
        (StartGameRequest { turn_timeout: millis(1), time_increment: millis(1), ..hokm(1) }, "time_increment"),
    ] {
        let refused = Game::try_start(&client, request).await.map(drop);
        assert!(refused.as_ref().unwrap_err().message().starts_with(&format!("{field} has no effect")), "{refused:?}");
        assert_eq!(reason(refused), "INVALID_FIELD");
    }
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
