//! Pasur, as a client meets it.

use crate::support::{pasur_event::Kind, *};

fn taking(card: &str, captured: &str) -> Move {
    let play = PasurMove { card: cards(card).pop(), captured: cards(captured).into_iter().collect() };
    Move { game: Some(r#move::Game::Pasur(play)) }
}

fn told(view: &View) -> Vec<&Kind> {
    let of_pasur =
        |kind| if let &event::Kind::Pasur(PasurEvent { kind: Some(ref kind) }) = kind { Some(kind) } else { None };
    view.kinds().into_iter().filter_map(of_pasur).collect()
}

/// `b` holds an ace, which clears the pool.
const DEAL: &str = "AH 9D 2S 5D 3H 3S KD KC 4C 2C AC 3C";

#[tokio::test]
async fn a_capture_may_be_listed_in_any_order_and_its_events_tell_the_sur() {
    let game = start(stacked(DEAL, pasur(2, 62))).await;
    let before = game.state("b").await;
    let table = pasur_of(&before);
    assert_eq!((&table.pool, &table.hand, table.deck_count), (&cards("4C 2C AC 3C"), &cards("KD 3H AH 2S"), 40));
    assert_eq!(table.rules, Some(PasurRules { target_points: Some(62), sur_limit: Some(50), surs_stand: false }));
    assert!(before.legal_moves.contains(&taking("AH", "2C 3C 4C AC")));
    assert_eq!(cards_in(&game.history("").await), cards("2C 3C 4C AC"));

    let reply = game.play("b", taking("AH", "3C AC 4C 2C")).await.unwrap();
    let (player_id, card, captured) = (String::from("b"), cards("AH").pop(), cards("2C 3C 4C AC"));
    let played = Kind::CardPlayed(pasur_event::CardPlayed { player_id: player_id.clone(), card, captured });
    assert_eq!(told(&reply), [&played, &Kind::SurMade(pasur_event::SurMade { player_id })]);
    let team = PasurTeam { player_ids: vec!["b".into()], captured_count: 5, clubs: 4, surs: 1, ..Default::default() };
    assert_eq!((&pasur_of(reply.state()).teams[1], &pasur_of(reply.state()).hand_sizes), (&team, &vec![4, 3]));
}

#[tokio::test]
async fn a_wrong_move_is_told_why() {
    let game = start(stacked(DEAL, pasur(2, 62))).await;
    let odd_card = PasurMove { card: cards("AH").pop(), captured: [Card { rank: 99, suit: 1 }].into_iter().collect() };
    for (play, expected, words) in [
        (taking("AH", ""), "ILLEGAL_MOVE", "so it must"),
        (taking("AH", "2C 3C"), "ILLEGAL_MOVE", "adds up to 11"),
        (taking("AH", "TS"), "ILLEGAL_MOVE", "in the pool"),
        (taking("9D", "2C"), "CARD_NOT_IN_HAND", "9 of diamonds"),
        (taking("AH", "2C 3C 4C AC AC"), "INVALID_FIELD", "move.pasur.captured lists the ace of clubs twice"),
        (taking("", "2C"), "INVALID_FIELD", "move.pasur.card is required"),
        (Move { game: Some(r#move::Game::Pasur(odd_card)) }, "INVALID_FIELD", "move.pasur.captured.rank is 99"),
        (draw(), "WRONG_GAME", "pasur"),
    ] {
        let refusal = game.play("b", play).await;
        assert!(refusal.as_ref().unwrap_err().message().contains(words), "{refusal:?}");
        assert_eq!(reason(refusal), expected);
    }
}

#[tokio::test]
async fn a_start_is_refused_for_a_misdeal_or_an_option_out_of_range() {
    let client = &serve(&[]).await.client;
    let limit =
        |limit| Some(start_game_request::Rules::Pasur(PasurRules { sur_limit: Some(limit), ..Default::default() }));
    for (request, expected) in [
        (stacked("2C 3C 4C 5C 6C 7C 8C 9C JS", pasur(2, 62)), "INVALID_DECK"),
        (pasur(1, 62), "WRONG_PLAYER_COUNT"),
        (pasur(2, 0), "INVALID_FIELD"),
        (pasur(2, 251), "INVALID_FIELD"),
        (StartGameRequest { rules: limit(1_000), ..pasur(2, 62) }, "INVALID_FIELD"),
    ] {
        assert_eq!(reason(Game::try_start(client, request).await.map(drop)), expected);
    }
    Game::start(client, StartGameRequest { rules: limit(999), ..pasur(4, 250) }).await;
}

#[tokio::test]
async fn a_round_is_scored_item_by_item() {
    let game = start(StartGameRequest { seed: Some(1), ..pasur(4, 250) }).await;
    let end = game.finish_round().await;
    let history = game.history("").await;
    let Some(Kind::RoundScored(scored)) = told(history.last().unwrap()).pop() else { panic!() };
    let sum = |item: fn(&PasurScore) -> i32| scored.scores.iter().map(item).sum::<i32>();
    let items =
        [sum(|s| s.clubs), sum(|s| s.ten_of_diamonds), sum(|s| s.two_of_clubs), sum(|s| s.aces), sum(|s| s.jacks)];
    assert_eq!(items, [7, 3, 2, 4, 4]);
    for (score, team) in scored.scores.iter().zip(&pasur_of(&end).teams) {
        assert_eq!(
            (&score.player_ids, score.surs, vec![score.score]),
            (&team.player_ids, 5 * team.surs, team.round_scores.clone())
        );
        assert_eq!((score.clubs == 7, score.score), (team.clubs >= 7, team.points));
    }
    assert_eq!(scored.scores[0].player_ids, ["a", "c"]);
}
