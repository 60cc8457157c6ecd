//! Hokm for two and for three, and its house rules, as a client meets them.

use crate::support::{hokm_move::Kind, *};

#[tokio::test]
async fn with_two_players_no_thrown_card_shows_to_the_other() {
    let game = start(stacked("AS 2H", hokm_for(2, HokmRules::default()))).await;
    game.deal(false).await.unwrap();
    let discarding = game.select_trump("b", Suit::Spades).await.unwrap().state.unwrap();
    assert_eq!(
        (discarding.phase(), hokm_of(&discarding).trump(), discarding.legal_moves.len()),
        (Phase::Discarding, Suit::Spades, 5)
    );
    game.steps(5).await;
    let (offer, onlooker) = (game.state("b").await, game.state("a").await);
    assert_eq!(
        (offer.phase(), hokm_of(&offer).offered_card, hokm_of(&onlooker).offered_card),
        (Phase::Drawing, cards("TC").pop(), None)
    );
    assert_eq!(
        offer.legal_moves,
        [Kind::Keep(hokm_move::Keep {}), Kind::Decline(hokm_move::Decline {})].map(hokm_move)
    );
    game.steps(21).await;

    let mut seen = Vec::new();
    for (player, count) in [("b", 27), ("a", 25)] {
        let (state, in_events) =
            (game.state(player).await, game.history(player).await.into_iter().map(|view| View { state: None, ..view }));
        let own = [&hokm_of(&state).hand[..], &hokm_of(&state).thrown_cards].concat();
        assert_eq!((state.phase(), hokm_of(&state).hand.len(), own.len()), (Phase::Playing, 13, count));
        for shown in [cards_in(&Vec::from_iter(in_events)), cards_in(&game.history(player).await)] {
            assert!(shown.len() == count && shown.iter().all(|card| own.contains(card) && !seen.contains(card)));
        }
        seen = own;
    }
    assert_eq!(cards_in(&game.history("").await), []);
}

#[tokio::test]
async fn one_clock_covers_both_players_discards() {
    let time = PausedTime::start();
    let game =
        start(StartGameRequest { turn_timeout: millis(1_000), ..never_pausing(hokm_for(2, HokmRules::default())) })
            .await;
    game.steps(2).await;
    time.advance(900).await;
    game.step().await;
    time.advance(110).await;
    eventually("the clock to discard", async || (game.version().await >= 8).then_some(())).await;
    let offer = game.history("").await.pop().unwrap();
    assert_eq!((offer.state().phase(), offer.actor(), offer.state().turn), (Phase::Drawing, Actor::Clock, 3));
}

#[tokio::test]
async fn a_no_trump_call_leaves_trump_unspecified() {
    let rules = HokmRules { no_trump_calls: true, baam: true, target_points: Some(7), ..Default::default() };
    let game = start(hokm_for(3, rules)).await;
    game.deal(false).await.unwrap();
    assert_eq!(reason(game.play("b", hokm_move(Kind::SelectNoTrump(0))).await), "INVALID_FIELD");
    let reply = game.play("b", hokm_move(Kind::SelectNoTrump(NoTrump::TakNaras.into()))).await.unwrap();
    let table = hokm_of(reply.state());
    assert_eq!((table.trump(), table.no_trump(), table.rules), (Suit::Unspecified, NoTrump::TakNaras, Some(rules)));
    assert_eq!((&table.hand_sizes, table.teams.len()), (&vec![17; 3], 3));
    let call = hokm_event::TrumpSelected { player_id: "b".into(), suit: 0, no_trump: NoTrump::TakNaras.into() };
    assert_eq!(reply.kinds()[0], &event::Kind::Hokm(HokmEvent { kind: Some(hokm_event::Kind::TrumpSelected(call)) }));
}

#[tokio::test]
async fn baam_needs_a_kot_and_three_players_a_pack_without_the_two_of_hearts() {
    let client = &serve(&[]).await.client;
    let both = hokm_for(4, HokmRules { baam: true, no_kot: true, ..Default::default() });
    assert!(client.clone().start_game(both).await.unwrap_err().message().starts_with("hokm.baam"));
    assert_eq!(reason(client.clone().start_game(stacked("", hokm_for(3, HokmRules::default()))).await), "INVALID_DECK");
}
