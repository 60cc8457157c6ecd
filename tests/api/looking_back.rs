//! Past states, hints and their chances, and watches that resume in another history.

use crate::support::*;

crate::stores::suite!([a_past_state_is_the_one_in_its_viewers_replay, a_past_hint_is_the_one_that_was_given_then] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

async fn a_past_state_is_the_one_in_its_viewers_replay(place: Place) {
    let client = serve(&["--store", &place.store, "--cache-games", "0"]).await.client;
    for request in every_game() {
        let game = Game::start(&client, request).await;
        game.steps(4).await;
        game.replace("b", person("heir")).await.unwrap();
        game.steps(4).await;
        for viewer in ["", "a", "b", "heir"] {
            let mut replay = game.watch(viewer, Some(0)).await.unwrap();
            for version in 1..=10 {
                assert_eq!(&game.state_at(viewer, version).await.unwrap(), replay.one().await.state());
            }
        }
        let refusals =
            [("stranger", 1), ("a", 0), ("a", -1), ("a", 11)].map(|(viewer, version)| game.state_at(viewer, version));
        let reasons = Vec::from_iter(futures_util::future::join_all(refusals).await.into_iter().map(reason));
        assert_eq!(reasons, ["PLAYER_NOT_FOUND", "INVALID_FIELD", "INVALID_FIELD", "VERSION_AHEAD"]);
    }
}

async fn a_past_hint_is_the_one_that_was_given_then(place: Place) {
    let client = serve(&["--store", &place.store]).await.client;
    for request in every_game() {
        let (game, mut turns) = (Game::start(&client, request).await, Vec::new());
        while turns.len() < 3 {
            let state = game.state("").await;
            if state.waiting_for.is_empty() {
                game.step().await;
                continue;
            }
            let request = game.some_move(&state).await.unwrap();
            let legal = game.state(&request.player_id).await.legal_moves;
            turns.push((game.hint(&request.player_id, None).await.unwrap(), request.clone(), legal));
            game.send(request).await.unwrap();
        }
        game.declare(&[]).await.unwrap();
        for (then, MakeMoveRequest { player_id, r#move: made, .. }, legal) in turns {
            assert_eq!((&then.choices[0].r#move, then.choices.len()), (&then.r#move, legal.len().min(16)));
            assert!(then.choices.iter().all(|choice| legal.contains(choice.r#move.as_ref().unwrap())));
            assert!(then.choices.is_sorted_by(|one, other| one.win_chance >= other.win_chance));
            assert!((0.02..0.98).contains(&then.choices[0].win_chance), "{then:?}");

            let mut later = game.hint(&player_id, Some(then.version)).await.unwrap();
            assert_eq!(later.choices.iter().filter(|choice| choice.r#move == made).count(), 1);
            later.choices.retain(|choice| choice.r#move != made || then.choices.contains(choice));
            assert_eq!(later, then);
            assert_eq!(reason(game.hint(&player_id, None).await), "GAME_OVER");
        }
    }
}

#[tokio::test]
async fn a_past_hint_is_only_for_somebody_who_was_to_move() {
    let game = start(golf_in_play()).await;
    game.steps(3).await;
    let refusals =
        [("a", 1), ("stranger", 1), ("b", 0), ("b", 9)].map(|(player, version)| game.hint(player, Some(version)));
    let reasons = Vec::from_iter(futures_util::future::join_all(refusals).await.into_iter().map(reason));
    assert_eq!(reasons, ["NOT_YOUR_TURN", "PLAYER_NOT_FOUND", "INVALID_FIELD", "VERSION_AHEAD"]);
}

#[tokio::test]
async fn a_past_hint_has_its_players_own_move_and_never_a_successors() {
    for is_replaced in [false, true] {
        // Nines and eights can take aces in more ways than a hint weighs.
        let game = start(stacked("9C 9D 9H 9S 8C 8D 8H 8S AC AD AH AS", pasur(2, 62))).await;
        let (weighed, legal) = (game.hint("b", None).await.unwrap(), game.state("b").await.legal_moves);
        let unweighed =
            legal.into_iter().find(|play| weighed.choices.iter().all(|choice| choice.r#move.as_ref() != Some(play)));
        game.replace(if is_replaced { "b" } else { "a" }, person("heir")).await.unwrap();
        game.play(if is_replaced { "heir" } else { "b" }, unweighed.clone().unwrap()).await.unwrap();
        let SuggestMoveResponse { r#move: best, choices, .. } = game.hint("b", Some(1)).await.unwrap();
        assert!(best == weighed.r#move && weighed.choices.iter().all(|choice| choices.contains(choice)));
        assert_eq!(choices.iter().any(|choice| choice.r#move == unweighed), !is_replaced);
    }
}

#[tokio::test]
async fn a_chance_is_of_the_game_and_not_of_the_round() {
    let far_apart = [
        (hokm(7), [6, 0]),
        (pasur(2, 62), [55, 5]),
        (golf(&["a", "b"], 2), [0, 60]),
        (kit("spades", 4, &[]), [450, -100]),
    ];
    for (request, scores) in far_apart {
        let game = start(StartGameRequest { starting_scores: scores.into(), seed: Some(1), ..request }).await;
        let mut chances = std::collections::BTreeMap::new();
        while chances.len() < 2 {
            for player in game.state("").await.waiting_for {
                chances.insert(
                    ["a", "c"].contains(&&*player),
                    game.hint(&player, None).await.unwrap().choices[0].win_chance,
                );
            }
            game.step().await;
        }
        assert!(chances[&true] > 0.85 && chances[&false] < 0.15, "{chances:?} at {scores:?}");
    }
}

#[tokio::test]
async fn a_lead_in_spades_is_no_safer_than_it_is_among_strong_bots() {
    let mut sum = 0.0;
    // The first to bid is `b`. With the same cards ahead as behind, their worth cancels out.
    for (seed, (scores, sign)) in (1..=8).flat_map(|seed| [([0, 200], 1.0), ([200, 0], -1.0)].map(|each| (seed, each)))
    {
        let request = StartGameRequest { starting_scores: scores.into(), seed: Some(seed), ..kit("spades", 4, &[]) };
        sum += sign * start(request).await.hint("b", None).await.unwrap().choices[0].win_chance;
    }
    // With strong bots' rounds it wins 76% of games, and with the habit's 87%.
    let chance = 0.5 + sum / 16.0;
    assert!((0.72..0.80).contains(&chance), "{chance}");
}

#[tokio::test]
async fn a_watch_is_told_that_the_version_it_saw_has_been_made_again() {
    let (time, game) = (PausedTime::start(), start(golf_in_play()).await);
    let backup = game.export().await;
    let seen = game.play("b", draw()).await.unwrap().state().update_time;
    let resume = async |after_version, after_update_time| {
        let game_id = game.id.clone();
        let of_game =
            WatchGameRequest { game_id: game_id.clone(), after_version, after_update_time, ..Default::default() };
        let of_table = WatchTableRequest { game_id, after_version, after_update_time, ..Default::default() };
        let (mut one, mut other) = (game.client.clone(), game.client.clone());
        [one.watch_game(of_game).await.map(drop), other.watch_table(of_table).await.map(drop)]
    };
    assert!(resume(Some(2), seen).await.iter().all(Result::is_ok));
    assert_eq!(resume(None, seen).await.map(reason), ["INVALID_FIELD"; 2]);
    assert_eq!(resume(Some(0), seen).await.map(reason), ["INVALID_FIELD"; 2]);

    game.delete().await.unwrap();
    Game::import(&game.client, &backup, "", None).await.unwrap();
    assert_eq!(resume(Some(2), seen).await.map(reason), ["VERSION_AHEAD"; 2]);
    time.advance(5).await;
    game.play("b", take_discard(0)).await.unwrap();
    let refusals = resume(Some(2), seen).await;
    assert!(refusals.iter().all(|refusal| refusal.as_ref().is_err_and(|status| status.code() == Code::OutOfRange)));
    assert_eq!(refusals.map(reason), ["HISTORY_CHANGED"; 2]);
}
