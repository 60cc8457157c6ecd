//! Resigning, the gateway's verdict, and the standings that a game ends with.

use crate::support::*;

fn ending(view: &View) -> (EndReason, Vec<String>) {
    (view.state().end_reason(), view.state().winner_ids.clone())
}

fn scores(state: &GameState) -> Vec<(String, i32)> {
    golf_of(state).grids.iter().map(|grid| (grid.player_id.clone(), grid.total_score)).collect()
}

#[tokio::test]
async fn a_resignation_gives_hokm_to_the_other_side_at_once() {
    let game = start(hokm(7)).await;
    game.steps(3).await;
    game.pause().await.unwrap();
    let end = game.resign("c").await.unwrap();
    assert_eq!(ending(&end), (EndReason::Resigned, vec!["b".into(), "d".into()]));
    assert_eq!(table_of(&end.state().standings), ["b 1 1 Stayed", "d 1 1 Stayed", "a 0 2 Stayed", "c 0 2 Resigned"]);
    assert!(matches!(end.kinds()[..], [event::Kind::Resigned(who), event::Kind::GameEnded(_)] if who.player_id == "c"));
    assert_eq!((end.state().paused, end.state().players.len()), (false, 4));
    assert_eq!(
        (reason(game.resign("b").await), reason(game.resign("z").await)),
        ("GAME_OVER".into(), "PLAYER_NOT_FOUND".into())
    );
}

#[tokio::test]
async fn quitters_rank_last_and_their_stand_ins_not_at_all() {
    let game = start(StartGameRequest { bot_delay: millis(3_600_000), ..hokm(7) }).await;
    game.remove("a").await.unwrap();
    game.remove("c").await.unwrap();
    game.replace("b", person("z")).await.unwrap();
    game.replace("d", bot("d", Bot::Strong)).await.unwrap();
    assert_eq!(reason(game.declare(&["croupier:bot-2", "croupier:bot-3"]).await), "INVALID_FIELD");
    let end = game.declare(&["z", "d"]).await.unwrap();
    assert_eq!(
        table_of(&end.state().standings),
        [
            "z 1 1 Stayed",
            "d 1 1 Stayed",
            "b 1 2 Replaced",
            "c 0 3 Left",
            "a 0 4 Left",
            "croupier:bot-2 0 0 Stayed",
            "croupier:bot-3 0 0 Stayed"
        ]
    );
    assert_eq!(Vec::from_iter(end.state().standings.iter().map(|each| each.bot)), [0, 0, 0, 0, 0, 2, 2]);
}

#[tokio::test]
async fn a_side_whose_rivals_have_all_left_has_won_however_its_game_then_ends() {
    let client = serve(&[]).await.client;
    let mut results = Results::open(&client, "").await.unwrap();
    for how in [EndReason::Deserted, EndReason::Resigned, EndReason::Deleted, EndReason::PlayedOut] {
        let request = StartGameRequest { auto_advance: millis(0), ..hokm(1) };
        let game = Game::start(&client, request).await;
        for leaver in ["a", "c", "b"] {
            game.remove(leaver).await.unwrap();
        }
        match how {
            EndReason::Deserted => drop(game.remove("d").await.unwrap()),
            EndReason::Resigned => drop(game.resign("d").await.unwrap()),
            EndReason::Deleted => game.delete().await.unwrap(),
            // Having won, d need not be there for the rest.
            _ => drop((game.replace("d", bot("d", Bot::Easy)).await.unwrap(), game.resume().await.unwrap())),
        }
        let (mut result, _) = results.next().await.unwrap();
        if how != EndReason::Deleted {
            let listed = list(&client, ListGamesRequest::default()).await.remove(0);
            assert_eq!([&listed.winner_ids, &game.state("").await.winner_ids], [&result.winner_ids; 2]);
            game.delete().await.unwrap();
        }
        result.winner_ids.sort();
        assert_eq!((result.end_reason(), result.winner_ids.concat()), (how, "bd".into()));
    }
}

#[tokio::test]
async fn autopilot_wins_nothing_for_somebody_who_was_never_there() {
    let game = start(StartGameRequest { seed: Some(3), bot_delay: millis(0), ..pasur(2, 1) }).await;
    game.replace("a", bot("a", Bot::Strong)).await.unwrap();
    let mut watch = game.watch("b", None).await.unwrap();
    while let Some(view) = watch.next().await.unwrap() {
        if let Some(play) = view.state().legal_moves.first().cloned() {
            game.play("b", play).await.unwrap();
        }
    }
    let standings = game.state("").await.standings;
    assert!(standings[1].score > standings[0].score, "autopilot had the more points");
    assert_eq!(table_of(&standings), ["b 1 1 Stayed", "a 0 2 Absent"]);
}

#[tokio::test]
async fn golf_goes_on_until_one_player_is_left() {
    let game = start(StartGameRequest { seed: Some(1), ..golf(&["a", "b", "c", "d", "e"], 9) }).await;
    let after_one = scores(&game.finish_round().await);
    game.resign("b").await.unwrap();
    game.remove("c").await.unwrap();
    game.resign("a").await.unwrap();
    assert_eq!(reason(game.replace("d", person("b")).await), "PLAYER_EXISTS");
    let after_two = scores(&game.finish_round().await);
    let end = game.resign("e").await.unwrap();
    assert_eq!(ending(&end), (EndReason::Resigned, vec!["d".into()]));
    assert_eq!(
        table_of(&end.state().standings),
        ["d 3 1 Stayed", "e 4 2 Resigned", "a 0 3 Resigned", "c 2 4 Left", "b 1 5 Resigned"]
    );
    let expected = [&after_two[0], &after_two[1], &after_one[0], &after_one[2], &after_one[1]].map(Clone::clone);
    assert_eq!(Vec::from_iter(end.state().standings.iter().map(|each| (each.player_id.clone(), each.score))), expected);
}

#[tokio::test]
async fn when_the_last_person_resigns_the_best_bot_wins_and_a_lone_players_game_has_no_winner() {
    let players = vec![person("a"), bot("b", Bot::Easy), bot("c", Bot::Easy)];
    let game = start(StartGameRequest { players, seed: Some(1), bot_delay: millis(3_600_000), ..golf(&[], 9) }).await;
    let mut bots = scores(&game.finish_round().await).split_off(1);
    bots.sort_by_key(|&(_, score)| score);
    assert_ne!(bots[0].1, bots[1].1);
    assert_eq!(ending(&game.resign("a").await.unwrap()), (EndReason::Resigned, vec![bots[0].0.clone()]));

    let end = start(golf(&["a"], 9)).await.resign("a").await.unwrap();
    assert_eq!(
        (ending(&end), table_of(&end.state().standings)),
        ((EndReason::Resigned, vec![]), vec!["a 0 0 Resigned".into()])
    );
}

#[tokio::test]
async fn under_leaving_resigns_the_player_who_stays_wins() {
    let absence = Some(Absence { leaving_resigns: true, ..Default::default() });
    let end = start(StartGameRequest { absence, ..golf(&["a", "b"], 9) }).await.remove("a").await.unwrap();
    assert_eq!(table_of(&end.state().standings), ["b 1 1 Stayed", "a 0 2 Resigned"]);

    let game = start(golf(&["a", "b"], 9)).await;
    game.remove("a").await.unwrap();
    assert_eq!(table_of(&game.remove("b").await.unwrap().state().standings), ["b 1 1 Left", "a 0 2 Left"]);
}

#[tokio::test]
async fn a_verdict_names_whole_sides_or_voids_the_game() {
    let game = start(hokm(7)).await;
    assert_eq!(reason(game.declare(&["a"]).await), "INVALID_FIELD");
    assert_eq!(reason(game.declare(&["a", "c", "z"]).await), "PLAYER_NOT_FOUND");
    assert_eq!(game.state("").await.standings, []);
    let void = game.declare(&[]).await.unwrap();
    assert_eq!(ending(&void), (EndReason::Declared, vec![]));
    assert!(void.state().standings.iter().map(|each| each.rank).eq([0; 4]));
    assert_eq!(reason(game.declare(&[]).await), "GAME_OVER");

    let tie = start(golf(&["a", "b", "c"], 9)).await.declare(&["c", "a"]).await.unwrap();
    assert_eq!(table_of(&tie.state().standings), ["a 0 1 Stayed", "c 2 1 Stayed", "b 1 3 Stayed"]);
}

#[tokio::test]
async fn the_losers_rank_by_score_whichever_way_the_game_counts() {
    let end = start(StartGameRequest { seed: Some(2), ..golf(&FOUR, 1) }).await.finish().await;
    let ranked = Vec::from_iter(end.standings.iter().map(|each| (each.rank, each.score)));
    assert!(
        ranked.iter().all(|&(rank, score)| rank == 1 + ranked.iter().filter(|other| other.1 < score).count() as i32),
        "{ranked:?}"
    );
    assert_eq!(ranked[3].0, 4);

    let end = start(hokm(2)).await.finish().await;
    for standing in &end.standings {
        let points = hokm_of(&end).teams[standing.side as usize].points;
        assert_eq!((standing.score, standing.rank), (points, if points >= 2 { 1 } else { 2 }));
    }
}

#[tokio::test]
async fn the_standings_are_bounded_and_never_drop_a_starter() {
    let game = start(hokm(7)).await;
    let ids = Vec::from_iter(["a".into()].into_iter().chain((1..=100).map(|nth: i32| nth.to_string())));
    for pair in ids.windows(2) {
        game.replace(&pair[0], person(&pair[1])).await.unwrap();
    }
    let standings = game.declare(&["b", "d"]).await.unwrap().state.unwrap().standings;
    let kept = ["b", "d", "100", "c"].into_iter().chain(ids[36..100].iter().rev().map(String::as_str)).chain(["a"]);
    assert_eq!(Vec::from_iter(standings.iter().map(|each| &each.player_id[..])), Vec::from_iter(kept));
}

#[tokio::test]
async fn a_tap_counts_for_its_turn_whoever_else_comes_and_goes() {
    let game = start(golf(&["a", "b"], 9)).await;
    let tap = async |player, play, turn| {
        game.send(MakeMoveRequest { expected_turn: Some(turn), ..game.move_request(player, play) }).await
    };
    game.replace("a", person("a")).await.unwrap();
    for (player, slot) in [("a", 0), ("b", 0), ("a", 1)] {
        assert_eq!(tap(player, flip(slot), 1).await.unwrap().state().turn, 1);
    }
    assert_eq!(tap("b", flip(1), 1).await.unwrap().state().turn, 2);
    assert_eq!(tap("b", draw(), 2).await.unwrap().state().turn, 2);
    assert_eq!(tap("b", discard(), 2).await.unwrap().state().turn, 3);
    let late = tap("z", draw(), 2).await;
    assert_eq!((late.as_ref().unwrap_err().code(), &*reason(late)), (Code::Aborted, "TURN_PASSED"));
    let both = MakeMoveRequest { expected_version: Some(1), expected_turn: Some(1), ..game.move_request("a", draw()) };
    assert_eq!(reason(game.send(both).await), "VERSION_MISMATCH");

    // A redeal asks the same player the same question, in a turn of its own.
    let game = start(hokm(7)).await;
    let turns = [
        game.state("").await.turn,
        game.deal(false).await.unwrap().state().turn,
        game.deal(true).await.unwrap().state().turn,
    ];
    let request = SelectTrumpRequest {
        game_id: game.id.clone(),
        player_id: "b".into(),
        suit: 1,
        expected_turn: Some(1),
        ..Default::default()
    };
    assert_eq!((turns, reason(game.client.clone().select_trump(request).await)), ([0, 1, 2], "TURN_PASSED".into()));
}

#[tokio::test]
async fn endings_and_lost_turns_are_counted() {
    let (time, server) = (PausedTime::start(), serve(&[]).await);
    let ended = async |reason: &str| server.metric(&format!("croupier_games_ended_total{{reason=\"{reason}\"}}")).await;
    assert_eq!((ended("resigned").await, server.metric("croupier_turn_timeouts_total").await), (Some(0), Some(0)));
    let game =
        Game::start(&server.client, never_pausing(StartGameRequest { turn_timeout: millis(1_000), ..golf_in_play() }))
            .await;
    for _ in 0..3 {
        time.advance(1_001).await;
    }
    game.resign("a").await.unwrap();
    game.delete().await.unwrap();
    Game::start(&server.client, hokm(1)).await.delete().await.unwrap();
    assert_eq!(
        [ended("resigned").await, ended("deleted").await, ended("played_out").await],
        [Some(1), Some(1), Some(0)]
    );
    assert_eq!(server.metric("croupier_turn_timeouts_total").await, Some(3));
}
