//! What a kit game gets from the engine.

use croupier::Program;
use futures_util::future::join_all;
use tonic_types::StatusExt;

use super::{serve_with, toys::*};
use crate::support::*;

crate::stores::suite!([every_game_gets_bots_clocks_departures_proofs_and_a_result] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

fn with_toys() -> Program {
    Program::new().game::<Sets>().game::<Snap>().game::<Beg>()
}

fn pile<'a>(state: &'a GameState, name: &str, owner: &str) -> &'a KitPile {
    kit_of(state).piles.iter().find(|pile| (&*pile.name, &*pile.owner_id) == (name, owner)).unwrap()
}

fn kit_events(view: &View) -> Vec<kit_event::Kind> {
    let kind = |kind: &event::Kind| if let event::Kind::Kit(event) = kind { event.kind.clone() } else { None };
    view.kinds().into_iter().filter_map(kind).collect()
}

/// With no cache, a durable store reads each game back for every change.
async fn every_game_gets_bots_clocks_departures_proofs_and_a_result(place: Place) {
    let (client, _running) = &serve_with(with_toys(), &["--store", &place.store, "--cache-games", "0"]).await;
    let play = async |mut request: StartGameRequest| {
        // Nobody moves for themselves, so it takes a side of bots to win.
        request.players[1].set_bot(Bot::Strong);
        request.players[3].set_bot(Bot::Easy);
        let request = StartGameRequest { turn_timeout: millis(2), auto_advance: millis(1), ..never_pausing(request) };
        let game = Game::start(client, verifiable(request)).await;
        game.remove("c").await.unwrap();
        let history = game.watch("a", Some(0)).await.unwrap().rest().await;
        let end = history.last().unwrap().state().clone();
        assert_eq!((end.end_reason(), end.standings.len()), (EndReason::PlayedOut, 5));
        assert!(!end.winner_ids.is_empty() && end.winner_ids.iter().all(|id| id == "b" || id == "d"));
        assert!(history.iter().any(|view| !view.events.is_empty() && view.actor() == Actor::Clock));
        assert_eq!((end.deal_proof.as_ref().unwrap().key.len(), game.history("a").await), (32, history));
        (kit_of(&end).game.clone(), end.standings)
    };
    let short = |game| kit(game, 4, &[("target_points", 1.into())]);
    let partners = kit("sets", 4, &[("seating", "partners".into())]);
    let ended = join_all(
        [short("hearts"), kit("snap", 4, &[]), partners, short("shelem"), short("spades"), kit("beg", 4, &[])]
            .map(play),
    )
    .await;
    let results = Results::so_far(client, "").await.into_iter().map(|(result, _)| (result.game, result.standings));
    let results = Vec::from_iter(results);
    assert!(results.len() == 6 && ended.iter().all(|game| results.contains(game)), "{results:?}");
    assert!(list(client, ListGamesRequest::default()).await.iter().any(|game| game.game == "snap"));
}

#[tokio::test]
async fn a_pass_is_one_turn_and_is_seen_only_by_those_who_give_and_get_it() {
    let game = start(stacked("2D 2H 2S 2C 3D 3H 3S 3C 4D 4H 4S 4C", kit("hearts", 4, &[]))).await;
    for (player, suit) in [("b", 'D'), ("c", 'H'), ("d", 'S'), ("a", 'C')] {
        for rank in 2..=4 {
            assert_eq!(game.state("").await.turn, 1);
            game.play(player, kit_move("pass", &format!("{rank}{suit}"), "")).await.unwrap();
        }
    }
    let state = game.state("b").await;
    assert_eq!(
        (state.turn, &*kit_of(&state).stage, &state.legal_moves[..]),
        (2, "playing", &[kit_move("play", "2C", "")][..])
    );
    assert_eq!(cards_in(&game.history("").await), cards("2C"));
    let seen = cards_in(&game.history("c").await);
    assert!(seen.len() == 17 && cards("2C 2D 3D 4D").iter().all(|card| seen.contains(card)), "{seen:?}");

    let played = game.play("b", kit_move("play", "2C", "")).await.unwrap();
    let trick = pile(played.state(), "trick", "");
    assert_eq!(
        (trick.lay(), &trick.cards, &trick.played_by[..]),
        (kit_pile::Lay::Trick, &cards("2C"), &["b".into()][..])
    );
}

#[tokio::test]
async fn a_refusal_says_which_rule_was_broken() {
    let game = start(stacked("2D 3D 4D 5D 2H 3H 4H 5H", kit("spades", 4, &[]))).await;
    assert_eq!(reason(game.play("c", kit_move("bid", "", "3")).await), "NOT_YOUR_TURN");
    for (action, held, choice) in
        [("bid", "", "14"), ("bid", "", ""), ("bid", "2D", "3"), ("play", "2D", ""), ("fold", "", "")]
    {
        assert_eq!(reason(game.play("b", kit_move(action, held, choice)).await), "ILLEGAL_MOVE");
    }
    for malformed in [kit_move("", "", ""), kit_move(&"x".repeat(33), "", ""), kit_move("play", "2D 2D 2D", "")] {
        assert_eq!(reason(game.play("b", malformed).await), "INVALID_FIELD");
    }
    assert_eq!(reason(game.play("b", flip(0)).await), "WRONG_GAME");
    for player in ["b", "c", "d", "a"] {
        game.play(player, kit_move("bid", "", "3")).await.unwrap();
    }
    assert_eq!(reason(game.play("b", kit_move("play", "3D", "")).await), "CARD_NOT_IN_HAND");
    game.play("b", kit_move("play", "2D", "")).await.unwrap();
    assert_eq!(reason(game.play("c", kit_move("play", "3H", "")).await), "MUST_FOLLOW_SUIT");
}

#[tokio::test]
async fn an_unknown_game_option_or_value_is_named() {
    let client = serve(&[]).await.client;
    for (request, field) in [
        (kit("bridge", 4, &[]), "kit.game"),
        (kit("", 4, &[]), "kit.game"),
        (kit("hearts", 4, &[("rounds", 3.into())]), "kit.options.rounds"),
        (kit("hearts", 4, &[("target_points", 0.into())]), "kit.options.target_points"),
        (kit("hearts", 4, &[("target_points", 1.5.into())]), "kit.options.target_points"),
        (kit("hearts", 4, &[("target_points", f64::NAN.into())]), "kit.options.target_points"),
        (kit("hearts", 4, &[("jack_of_diamonds", "yes".into())]), "kit.options.jack_of_diamonds"),
        (kit("hearts", 3, &[]), "players"),
    ] {
        let status = Game::try_start(&client, request).await.err().unwrap();
        assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
    }
}

#[tokio::test]
async fn every_option_that_is_described_takes_its_default_and_its_bounds_and_nothing_beyond() {
    let (mut client, _running) = serve_with(with_toys(), &[]).await;
    let games = client.describe_games(DescribeGamesRequest {}).await.unwrap().into_inner().games;
    let line = |game: &GameDescription| {
        format!("{} {}-{} {}", game.name, game.min_players, game.max_players, game.options.len())
    };
    assert_eq!(
        Vec::from_iter(games.iter().map(line)).join(", "),
        "golf 1-6 19, hokm 2-4 5, pasur 2-4 3, hearts 4-4 2, spades 4-4 2, shelem 4-4 2, sets 2-6 1, snap 2-6 0, beg 3-6 0"
    );
    assert!(games.iter().flat_map(|game| &game.options).all(|option| option.help.ends_with('.')));
    let OptionDescription { default_value, min, max, .. } = &games[0].options[0];
    assert_eq!((default_value, min, max), (&Some(9.into()), &Some(1), &Some(99)));
    assert_eq!(games[0].options[3].default_value, Some("FLIP_MODE_NEVER".into()));

    for game in games.iter().filter(|game| game.kit) {
        let standard = Game::start(&client, kit(&game.name, 4, &[])).await.state("").await;
        for OptionDescription { name, default_value, min, max, choices, .. } in &game.options {
            assert_eq!(kit_of(&standard).options.as_ref().unwrap().fields.get(name), default_value.as_ref());
            let bounds = min
                .zip(*max)
                .into_iter()
                .flat_map(|(min, max)| [(min - 1, false), (min, true), (max, true), (max + 1, false)]);
            let values = bounds.map(|(number, is_allowed)| (number.into(), is_allowed));
            for (value, is_allowed) in values.chain(choices.iter().map(|choice| (choice.clone().into(), true))) {
                assert_eq!(Game::try_start(&client, kit(&game.name, 4, &[(name, value)])).await.is_ok(), is_allowed);
            }
        }
    }
}

#[tokio::test]
async fn a_deal_that_all_pass_is_dealt_again_by_the_same_dealer() {
    for verifiable_deals in [false, true] {
        let game = start(StartGameRequest { verifiable_deals, ..kit("shelem", 4, &[]) }).await;
        game.deal(false).await.ok();
        let first = game.state("b").await;
        for player in ["b", "c"] {
            game.play(player, kit_move("pass", "", "")).await.unwrap();
        }
        let thrown_in = game.play("d", kit_move("pass", "", "")).await.unwrap();
        assert!(thrown_in.kinds().iter().any(|kind| matches!(kind, event::Kind::DealThrownIn(_))));
        assert_eq!(game.deal(false).await.is_ok(), verifiable_deals);
        let second = game.state("b").await;
        assert_eq!((second.round, &*second.dealer_id, &second.waiting_for[..]), (1, "a", &["b".into()][..]));
        assert!(kit_of(&second).tallies.is_empty() && pile(&second, "hand", "b") != pile(&first, "hand", "b"));
    }
}

#[tokio::test]
async fn a_card_that_is_shown_to_one_player_reaches_nobody_else_and_the_first_claim_wins() {
    let (client, _running) = serve_with(with_toys(), &[]).await;
    let game = Game::start(&client, kit("snap", 3, &[])).await;
    game.steps(3).await;
    let snaps = [("a", "1"), ("b", "2"), ("c", "0")].map(|(player, victim)| {
        let request = game.move_request(player, kit_move("snap", "", victim));
        (game.clone(), MakeMoveRequest { expected_turn: Some(2), ..request })
    });
    let replies = race(snaps).await;
    let winners = Vec::from_iter((0..3).filter(|&seat| replies[seat].is_ok()));
    let [winner] = winners[..] else { panic!("{replies:?}") };
    let victims_hand = pile(&game.state(FOUR[(winner + 1) % 3]).await, "hand", FOUR[(winner + 1) % 3]).cards.clone();
    for viewer in ["a", "b", "c", ""] {
        let events = kit_events(game.history(viewer).await.last().unwrap());
        let kit_event::Kind::CardsShown(shown) = &events[1] else { panic!("{events:?}") };
        assert_eq!(
            (shown.count, shown.cards == victims_hand, shown.cards.is_empty()),
            (1, viewer == FOUR[winner], viewer != FOUR[winner])
        );
    }
    assert_eq!(pile(&game.finish().await, "gone", "").count, 3 * 4);
}

#[tokio::test]
async fn retries_multiplex_hints_open_hands_and_metrics_work() {
    let server = serve(&[]).await;
    let game = Game::start(&server.client, StartGameRequest { seed: Some(1), ..kit("spades", 4, &[]) }).await;
    let hint = SuggestMoveRequest { game_id: game.id.clone(), player_id: "b".into(), ..Default::default() };
    let hint = server.client.clone().suggest_move(hint).await.unwrap().into_inner().r#move.unwrap();
    let request = MakeMoveRequest { request_id: "once".into(), ..game.move_request("b", hint) };
    let first = game.send(request.clone()).await.unwrap();
    game.steps(10).await;
    assert_eq!(game.send(request).await.unwrap(), first);

    let watch = WatchTableRequest { game_id: game.id.clone(), open_hands: true, ..Default::default() };
    let stream = futures_util::stream::iter([commands([(1, Ask::WatchTable(watch))])]);
    let response =
        server.client.clone().multiplex(stream).await.unwrap().into_inner().message().await.unwrap().unwrap();
    let Some(Answer::Table(table)) = &response.replies[0].kind else { panic!("{response:?}") };
    for (nth, viewer) in FOUR.into_iter().enumerate() {
        let state = game.state(viewer).await;
        assert_eq!(table.views[nth + 1].state(), &state);
        assert_eq!(table.hidden.as_ref().unwrap().seats[nth].cards, pile(&state, "hand", viewer).cards);
    }
    assert_eq!(server.metric("croupier_games{kind=\"spades\"}").await, Some(1));
}
