//! Tables that run themselves: turn clocks, bots and `auto_advance`.

use crate::support::*;

fn time_left(state: &GameState) -> i64 {
    instant(state.turn_deadline) - instant(state.update_time)
}

#[tokio::test]
async fn the_clock_finishes_a_whole_golf_turn_at_its_deadline_and_not_before() {
    let time = PausedTime::start();
    let game = start(StartGameRequest { turn_timeout: millis(10_000), ..golf_in_play() }).await;
    time.advance(4_000).await;
    assert_eq!(time_left(game.play("b", draw()).await.unwrap().state()), 6_000);
    time.advance(5_990).await;
    assert_eq!(game.version().await, 2);

    time.advance(20).await;
    let finished = game.watch("", Some(2)).await.unwrap().one().await;
    assert_eq!(
        (finished.actor(), &finished.state().current_player_id[..], time_left(finished.state())),
        (Actor::Clock, "a", 10_000)
    );
}

#[tokio::test]
async fn a_move_brings_a_new_deadline_and_the_old_timer_does_nothing() {
    let time = PausedTime::start();
    let game = start(StartGameRequest { turn_timeout: millis(10_000), ..golf_in_play() }).await;
    time.advance(9_000).await;
    let reply = game.play("b", take_discard(0)).await.unwrap();
    assert_eq!((reply.actor(), time_left(reply.state())), (Actor::Player, 10_000));
    time.advance(9_000).await;
    assert_eq!(time_left(game.replace("a", person("z")).await.unwrap().state()), 1_000);
    assert_eq!(game.version().await, 3);
}

#[tokio::test]
async fn one_clock_makes_all_the_opening_flips_that_are_missing() {
    let time = PausedTime::start();
    let game = start(never_pausing(StartGameRequest { turn_timeout: millis(5_000), ..golf(&FOUR, 1) })).await;
    time.advance(3_000).await;
    game.play("c", flip(4)).await.unwrap();
    time.advance(2_010).await;
    let flips = game.watch("", Some(2)).await.unwrap().until(9).await;
    assert!(flips.iter().all(|flip| flip.actor() == Actor::Clock));
    assert_eq!(
        (flips[6].state().phase(), time_left(flips[6].state()), game.version().await),
        (Phase::Playing, 5_000, 9)
    );
}

#[tokio::test]
async fn a_bot_waits_its_delay_but_has_a_clock_like_anybody() {
    let time = PausedTime::start();
    let client = serve(&[]).await.client;
    for (bot_delay, actor) in [(2_000, Actor::Bot), (9_000, Actor::Clock)] {
        let request = StartGameRequest {
            players: bots(Bot::Normal),
            bot_delay: millis(bot_delay),
            turn_timeout: millis(3_000),
            ..hokm(1)
        };
        let game = Game::start(&client, request).await;
        game.deal(false).await.unwrap();
        time.advance(bot_delay.min(3_000) as u64 - 10).await;
        assert_eq!(game.version().await, 2);
        time.advance(20).await;
        assert_eq!((game.watch("", Some(2)).await.unwrap().one().await.actor(), game.version().await), (actor, 3));
    }
}

#[tokio::test]
async fn auto_advance_takes_one_step_after_each_pause() {
    let time = PausedTime::start();
    let game = start(StartGameRequest { auto_advance: millis(1_000), ..hokm(7) }).await;
    let mut watch = game.watch("", Some(1)).await.unwrap();
    time.advance(600).await;
    game.replace("a", person("a")).await.unwrap();
    time.advance(410).await;
    assert_eq!(watch.until(3).await[1].actor(), Actor::AutoAdvance, "a change of seats does not put it off");
    while game.step().await.unwrap().state().phase() != Phase::RoundOver {}
    for (wait, phase) in [(990, Phase::RoundOver), (20, Phase::AwaitingDeal), (1_010, Phase::TrumpSelection)] {
        time.advance(wait).await;
        assert_eq!(game.state("").await.phase(), phase);
    }
}

#[tokio::test]
async fn a_table_that_never_pauses_is_played_out_by_the_clock_and_nobody_wins() {
    let time = PausedTime::start();
    for request in [golf(&FOUR, 2), hokm(2)].map(never_pausing) {
        let game = start(StartGameRequest { turn_timeout: millis(100), auto_advance: millis(0), ..request }).await;
        let watch = tokio::spawn(game.watch("", Some(1)).await.unwrap().rest());
        while game.state("").await.phase() != Phase::GameOver {
            time.advance(101).await;
        }
        let views = watch.await.unwrap();
        assert!(views.iter().all(|view| matches!(view.actor(), Actor::Clock | Actor::AutoAdvance)));
        let end = views.last().unwrap().state();
        assert!(end.winner_ids.is_empty() && end.standings.iter().all(|each| each.exit() == Exit::Absent));
    }
}

/// Each move sets out within a few polls of its clock's running out, from just after to just before.
#[tokio::test]
async fn a_move_that_races_the_clock_counts_once() {
    let time = PausedTime::start();
    let game =
        start(StartGameRequest { turn_timeout: millis(10), auto_advance: millis(0), ..never_pausing(hokm(3)) }).await;
    let (mut accepted, mut late) = (Vec::new(), 0);
    for head_start in (-6..6).cycle() {
        let state = game.state("").await;
        if state.phase() == Phase::GameOver {
            break;
        }
        if state.waiting_for.is_empty() {
            time.advance(1).await;
            continue;
        }
        let request =
            MakeMoveRequest { expected_version: Some(state.version), ..game.some_move(&state).await.unwrap() };
        let pause = async |polls: i32| {
            for _ in 0..polls {
                tokio::task::yield_now().await;
            }
        };
        let moving = async {
            pause(-head_start).await;
            game.send(request).await
        };
        let running_out = async {
            pause(head_start).await;
            time.advance(11).await;
        };
        match tokio::join!(moving, running_out).0 {
            Ok(reply) => accepted.push(reply.state().version),
            lost => {
                assert_eq!(reason(lost), "VERSION_MISMATCH");
                late += 1;
            }
        }
    }
    assert!(accepted.len() > 3 && late > 3, "the players won {} races and the clock {late}", accepted.len());
    let history = game.history("").await;
    let by_players = history.iter().filter(|view| view.actor() == Actor::Player).map(|view| view.state().version);
    assert_eq!(Vec::from_iter(by_players), accepted);
    for pair in history.windows(2).filter(|pair| pair[1].actor() == Actor::Clock) {
        assert!(instant(pair[1].state().update_time) >= instant(pair[0].state().turn_deadline), "{pair:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_seeded_table_of_bots_plays_the_same_game_every_time() {
    let client = serve(&[]).await.client;
    let players = vec![bot("a", Bot::Strong), bot("b", Bot::Easy), bot("c", Bot::Normal), bot("d", Bot::Strong)];
    for request in [golf(&FOUR, 2), hokm(4)] {
        let request = StartGameRequest { players: players.clone(), seed: Some(7), auto_advance: millis(0), ..request };
        let play = async || {
            let views = Game::start(&client, request.clone()).await.watch("a", Some(0)).await.unwrap().rest().await;
            Vec::from_iter(views.into_iter().map(|view| view.events))
        };
        let (first, second) = tokio::join!(play(), play());
        assert!(first.len() > 40);
        assert_eq!(first, second);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_strong_bots_choice_is_dropped_when_its_person_comes_back() {
    let client = serve(&[]).await.client;
    let game = Game::start(&client, hokm(99)).await;
    for _ in 0..40 {
        if let Some(mover) = game.step().await.unwrap().state().waiting_for.first() {
            game.replace(mover, bot(mover, Bot::Strong)).await.unwrap();
            game.replace(mover, person(mover)).await.unwrap();
        }
    }
    for pair in game.history("").await.windows(2).filter(|pair| pair[1].actor() == Actor::Bot) {
        assert_eq!(pair[0].state().autopilot_ids, pair[0].state().waiting_for);
    }
}

#[tokio::test]
async fn a_suggestion_is_the_strong_bots_move_and_changes_nothing() {
    let client = serve(&[]).await.client;
    let game = Game::start(&client, StartGameRequest { seed: Some(3), ..hokm(1) }).await;
    let suggest = async |player: &str| {
        client
            .clone()
            .suggest_move(SuggestMoveRequest {
                game_id: game.id.clone(),
                player_id: player.into(),
                ..Default::default()
            })
            .await
    };
    assert_eq!(reason(suggest("b").await), "WRONG_PHASE");
    game.deal(false).await.unwrap();
    assert_eq!(
        (reason(suggest("a").await), reason(suggest("z").await)),
        ("NOT_YOUR_TURN".into(), "PLAYER_NOT_FOUND".into())
    );
    while let Some(mover) = game.state("").await.waiting_for.first() {
        let hint = suggest(mover).await.unwrap().into_inner();
        let request =
            MakeMoveRequest { expected_version: Some(hint.version), ..game.move_request(mover, hint.r#move.unwrap()) };
        game.send(request).await.unwrap();
    }
    assert_eq!(reason(suggest("b").await), "GAME_OVER");

    let twin = StartGameRequest { seed: Some(3), players: bots(Bot::Strong), auto_advance: millis(0), ..hokm(1) };
    let twin = Game::start(&client, twin).await.watch("", Some(0)).await.unwrap().rest().await;
    assert_eq!(
        Vec::from_iter(game.history("").await.iter().map(Viewed::kinds)),
        Vec::from_iter(twin.iter().map(Viewed::kinds))
    );
}

#[tokio::test]
async fn with_no_bot_delay_a_strong_bot_pauses_only_where_a_person_could_time_it() {
    let time = PausedTime::start();
    let (client, strong) = (serve(&[]).await.client, |id| bot(id, Bot::Strong));
    for (players, bot_delay, pause) in [
        (vec![person("a"), strong("b")], None, 100),
        (vec![person("a"), strong("b")], millis(0), 0),
        (vec![strong("a"), strong("b")], None, 0),
        (vec![person("a"), bot("b", Bot::Normal)], None, 0),
    ] {
        let game = Game::start(&client, StartGameRequest { players, bot_delay, ..pasur(2, 62) }).await;
        let (started, mut watch) = (game.history("").await.remove(0), game.watch("", Some(1)).await.unwrap());
        let moved = eventually("the bot's move", async || {
            time.advance(u64::from(pause > 0)).await;
            futures_util::FutureExt::now_or_never(watch.one())
        });
        let took = instant(moved.await.state().update_time) - instant(started.state().update_time);
        assert!(took >= pause && (pause > 0 || took == 0), "{took} ms, with {bot_delay:?}");
    }
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn a_frozen_engine_on_the_memory_store_costs_nobody_a_turn() {
    let server = Process::start(&mut program(&[])).await;
    let game = Game::start(&server.client, StartGameRequest { turn_timeout: millis(2_000), ..golf_in_play() }).await;
    server.signal("STOP").await;
    wait(3_000).await;
    let thawed = now();
    server.signal("CONT").await;
    let played = game.watch("", Some(1)).await.unwrap().one().await;
    assert!(instant(played.state().update_time) >= thawed + 1_900, "the turn did not get its time back");
}
