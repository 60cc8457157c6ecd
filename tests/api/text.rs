//! Moves in words, and tables as text.

use crate::support::*;

fn said(text: &str) -> Move {
    Move { game: Some(r#move::Game::Text(text.into())) }
}

async fn text_of(game: &Game, viewer: &str) -> String {
    let request = GetStateRequest { game_id: game.id.clone(), player_id: viewer.into(), as_text: true, version: None };
    game.client.clone().get_state(request).await.unwrap().into_inner().text
}

#[tokio::test]
async fn every_game_can_be_played_from_its_text_alone() {
    for request in every_game() {
        // The twin is sent the moves themselves.
        let request = StartGameRequest { seed: Some(1), verifiable_deals: false, ..request };
        let (game, twin) = (start(request.clone()).await, start(request).await);
        for turn in 0..70 {
            let Some(player) = game.state("").await.waiting_for.pop() else {
                game.step().await;
                twin.step().await;
                continue;
            };
            let (text, legal) = (text_of(&game, &player).await, game.state(&player).await.legal_moves);
            let listed = Vec::from_iter(text.split_once("Your moves:").unwrap().1.split(',').map(str::trim));
            assert!(listed.len() == legal.len() || text.ends_with("more\n"), "{text}");
            let nth = turn % listed.len().min(12);
            let request = MakeMoveRequest {
                request_id: turn.to_string(),
                ..game.move_request(&player, said(&listed[nth].to_uppercase()))
            };
            let reply = game.send(request.clone()).await.unwrap();
            assert_eq!((&reply.state().viewer_id, reply.actor()), (&player, Actor::Player));
            assert_eq!(reply.events, twin.play(&player, legal[nth].clone()).await.unwrap().events);
            assert_eq!(game.send(request).await.unwrap(), reply);
        }
    }
}

#[tokio::test]
async fn a_refusal_gives_its_reason_with_the_legal_moves_or_whose_turn_it_is() {
    let game = start(StartGameRequest { seed: Some(42), ..hokm(1) }).await;
    let refusal = async |player: &str, text: &str| {
        let refused = game.play(player, said(text)).await;
        format!("{}: {}", reason(refused.clone()), refused.unwrap_err().message())
    };
    assert!(refusal("b", "trump hearts").await.starts_with("WRONG_PHASE"));
    game.deal(false).await.unwrap();
    assert_eq!(
        refusal("a", "trump hearts").await,
        r#"NOT_YOUR_TURN: it is not your turn; the game is waiting for "b""#
    );
    assert!(game.hint("a", None).await.unwrap_err().message().ends_with(r#"waiting for "b""#));
    let all_calls = "your legal moves are: trump clubs, trump diamonds, trump hearts, trump spades";
    assert_eq!(
        refusal("b", "trump").await,
        format!("ILLEGAL_MOVE: that does not name just one of your legal moves; {all_calls}")
    );
    for text in [" ", &"x".repeat(1_025)] {
        assert!(refusal("b", text).await.starts_with("INVALID_FIELD: move.text"));
    }
    game.play("b", said("HEARTS")).await.unwrap();
    assert!(refusal("b", "play AS").await.starts_with("CARD_NOT_IN_HAND"));
    game.play("b", said("a♣")).await.unwrap();
    assert!(
        refusal("c", "7S")
            .await
            .starts_with("MUST_FOLLOW_SUIT: you hold clubs, so you must follow suit; your legal moves are: play ")
    );
    assert_eq!(game.version().await, 4);
}

#[tokio::test]
async fn a_table_as_text_has_its_viewers_cards_and_nobody_elses() {
    let mut request = StartGameRequest { seed: Some(42), ..hokm(1) };
    request.players[0].name = "\u{202e}Nora".into();
    let game = start(request).await;
    game.deal(false).await.unwrap();
    let table = "\
Hokm to 1, round 1: trump selection. Version 2
  a (\u{fffd}Nora, dealer)  5 cards, 0 tricks, 0 points
> b                  5 cards, 0 tricks, 0 points, Hakem
  c                  5 cards, 0 tricks, 0 points
  d                  5 cards, 0 tricks, 0 points
Partners: a and c; b and d
Deck: 32 cards
";
    assert_eq!(text_of(&game, "").await, format!("{table}Waiting for b\n"));
    let own = "Your hand: AC 4D 7H QH 9S\nYour moves: trump clubs, trump diamonds, trump hearts, trump spades\n";
    assert_eq!(text_of(&game, "b").await, format!("{table}{own}"));
}
