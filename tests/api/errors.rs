//! Refusals: each has its reason, names its cause, and changes nothing.

use tonic_types::StatusExt;

use crate::support::*;

/// The reason, and the field that the `BadRequest` names.
fn complaint<T: std::fmt::Debug>(outcome: Result<T, Status>) -> String {
    let status = outcome.as_ref().unwrap_err().clone();
    assert_eq!(status.code(), Code::InvalidArgument);
    let field = status.get_details_bad_request().unwrap().field_violations.remove(0).field;
    assert!(status.message().starts_with(&field), "{status:?}");
    format!("{} {field}", reason(outcome))
}

fn golf_rules(change: impl FnOnce(&mut GolfRules)) -> StartGameRequest {
    let mut rules = GolfRules::default();
    change(&mut rules);
    golf_with(&["a"], rules)
}

fn hokm_but(change: impl FnOnce(&mut StartGameRequest)) -> StartGameRequest {
    let mut request = hokm(7);
    change(&mut request);
    request
}

fn with_deck(change: impl FnOnce(&mut Vec<Card>)) -> StartGameRequest {
    let mut cards = pack();
    change(&mut cards);
    hokm_but(|request| request.decks = vec![Deck { cards: pack() }, Deck { cards }])
}

const WEEK: i64 = 7 * 24 * 3_600_000;

#[tokio::test]
async fn start_game_takes_each_limit_at_its_edge() {
    let client = serve(&[]).await.client;
    for request in [
        hokm(1),
        hokm(99),
        golf(&["a", "b", "c", "d", "e", "f"], 99),
        golf_rules(|r| (r.decks, r.initial_flips) = (Some(3), Some(0))),
        hokm_but(|r| {
            (r.game_id, r.request_id, r.players[0].name) = ("x".repeat(128), "x".repeat(128), "x".repeat(128))
        }),
        hokm_but(|r| (r.turn_timeout, r.bot_delay, r.auto_advance) = (millis(WEEK), millis(WEEK), millis(WEEK))),
        hokm_but(|r| r.seed = Some(i64::MIN)),
        hokm_but(|r| r.decks = vec![Deck { cards: pack() }; 800]),
    ] {
        assert_eq!(Game::start(&client, request).await.version().await, 1);
    }
}

#[tokio::test]
async fn start_game_names_the_field_that_is_past_its_limit() {
    let mut client = serve(&[]).await.client;
    let forever = Some(prost_types::Duration { seconds: i64::MAX, nanos: i32::MAX });
    for (request, expected) in [
        (hokm_but(|r| r.rules = None), "INVALID_FIELD rules"),
        (hokm_but(|r| r.game_id = "x".repeat(129)), "INVALID_FIELD game_id"),
        (hokm_but(|r| r.game_id = "x".repeat(200_000)), "INVALID_FIELD game_id"),
        (hokm_but(|r| r.game_id = "croupier:1".into()), "INVALID_FIELD game_id"),
        (hokm_but(|r| r.request_id = "a\nb".into()), "INVALID_FIELD request_id"),
        (hokm_but(|r| r.players[1].id.clear()), "INVALID_FIELD players[1].id"),
        (hokm_but(|r| r.players[1].id = "croupier:bot-2".into()), "INVALID_FIELD players[1].id"),
        (hokm_but(|r| r.players[2].name = "é".repeat(65)), "INVALID_FIELD players[2].name"),
        (hokm_but(|r| r.players[2].name = "\u{85}".into()), "INVALID_FIELD players[2].name"),
        (hokm_but(|r| r.players[3].bot = 4), "INVALID_FIELD players[3].bot"),
        (hokm_but(|r| r.players[3].id = "a".into()), "DUPLICATE_PLAYER players[3].id"),
        (hokm_but(|r| r.players.truncate(1)), "WRONG_PLAYER_COUNT players"),
        (hokm_but(|r| r.first_dealer = -1), "INVALID_FIELD first_dealer"),
        (hokm_but(|r| r.turn_timeout = millis(WEEK + 1)), "INVALID_FIELD turn_timeout"),
        (hokm_but(|r| r.bot_delay = millis(-1)), "INVALID_FIELD bot_delay"),
        (hokm_but(|r| r.auto_advance = forever), "INVALID_FIELD auto_advance"),
        (
            hokm_but(|r| r.labels = (0..17).map(|nth| (nth.to_string(), String::new())).collect()),
            "INVALID_FIELD labels",
        ),
        (hokm_but(|r| r.labels = labels(&[("", "x")])), "INVALID_FIELD labels.key"),
        (hokm_but(|r| r.labels = labels(&[("a\tb", "x")])), "INVALID_FIELD labels.key"),
        (hokm_but(|r| r.labels = labels(&[("cup", &"x".repeat(129))])), r#"INVALID_FIELD labels["cup"]"#),
        (hokm_but(|r| r.absence.get_or_insert_default().max_timeouts = -1), "INVALID_FIELD absence.max_timeouts"),
        (hokm_but(|r| r.absence.get_or_insert_default().on_timeouts = 9), "INVALID_FIELD absence.on_timeouts"),
        (hokm(0), "INVALID_FIELD hokm.target_points"),
        (hokm(100), "INVALID_FIELD hokm.target_points"),
        (hokm(256 + 7), "INVALID_FIELD hokm.target_points"),
        (with_deck(|cards| cards.truncate(51)), "INVALID_DECK decks[1]"),
        (with_deck(|cards| cards[0] = cards[1]), "INVALID_DECK decks[1]"),
        (with_deck(|cards| cards[5].rank = 1), "INVALID_FIELD decks[1].cards[5].rank"),
        (with_deck(|cards| cards[5].rank = 15), "INVALID_FIELD decks[1].cards[5].suit"),
        (golf(&[], 9), "WRONG_PLAYER_COUNT players"),
        (golf(&["a"; 7], 9), "WRONG_PLAYER_COUNT players"),
        (golf(&["a"; 40_000], 9), "WRONG_PLAYER_COUNT players"),
        (golf(&["a"], 0), "INVALID_FIELD golf.rounds"),
        (golf(&["a"], 100), "INVALID_FIELD golf.rounds"),
        (golf(&["a"], i32::MIN), "INVALID_FIELD golf.rounds"),
        (golf_rules(|r| r.decks = Some(4)), "INVALID_FIELD golf.decks"),
        (golf_rules(|r| r.initial_flips = Some(3)), "INVALID_FIELD golf.initial_flips"),
        (golf_rules(|r| r.flip_mode = 9), "INVALID_FIELD golf.flip_mode"),
        (golf_rules(|r| r.jokers = 9), "INVALID_FIELD golf.jokers"),
        (golf_rules(|r| r.eagle_eye = true), "INVALID_FIELD golf.eagle_eye"),
    ] {
        assert_eq!(complaint(client.start_game(request).await), expected);
    }
    assert_eq!(client.list_games(ListGamesRequest::default()).await.unwrap().into_inner().games, []);
}

#[tokio::test]
async fn a_request_past_256_kib_is_refused_by_the_transport() {
    let mut client = serve(&[]).await.client;
    // The field's tag and length take four bytes.
    for (length, code) in [(262_140, Code::InvalidArgument), (262_141, Code::OutOfRange), (3 << 20, Code::OutOfRange)] {
        let request = GetStateRequest { game_id: "x".repeat(length), ..Default::default() };
        assert_eq!(client.get_state(request).await.unwrap_err().code(), code);
    }
}

#[tokio::test]
async fn a_malformed_request_is_refused_before_its_game_is_looked_for() {
    let game = Game { client: serve(&[]).await.client, id: "missing".into() };
    let play_card = |rank, suit| hokm_move(hokm_move::Kind::PlayCard(Card { rank, suit }));
    for (play, field) in [
        (Move::default(), "move"),
        (Move { game: Some(r#move::Game::Golf(GolfMove::default())) }, "move.golf"),
        (flip(6), "move.golf.flip"),
        (take_discard(-1), "move.golf.take_discard"),
        (hokm_move(hokm_move::Kind::SelectTrump(5)), "move.hokm.select_trump"),
        (play_card(258, 1), "move.hokm.play_card.rank"),
        (play_card(14, 0), "move.hokm.play_card.suit"),
    ] {
        assert_eq!(complaint(game.play("a", play).await), format!("INVALID_FIELD {field}"));
    }
    assert_eq!(complaint(game.play("", draw()).await), "INVALID_FIELD player_id");
    assert_eq!(complaint(game.select_trump("a", Suit::Unspecified).await), "INVALID_FIELD suit");
    assert_eq!(complaint(game.replace("a", person("croupier:x")).await), "INVALID_FIELD successor.id");
    assert_eq!(complaint(game.watch("a", Some(-1)).await), "INVALID_FIELD after_version");
    assert_eq!(reason(game.play("a", draw()).await), "GAME_NOT_FOUND");
}

async fn every_view(game: &Game) -> Vec<GameState> {
    futures_util::future::join_all(["", "a", "b"].map(|viewer| game.state(viewer))).await
}

#[tokio::test]
async fn a_refused_hokm_call_changes_nothing() {
    let game = start(StartGameRequest { game_id: "g".into(), decks: vec![Deck { cards: pack() }], ..hokm(7) }).await;
    let play = |index: usize| hokm_move(hokm_move::Kind::PlayCard(pack()[index]));
    assert_eq!(reason(game.select_trump("b", Suit::Clubs).await), "WRONG_PHASE");
    game.deal(false).await.unwrap();

    let before = every_view(&game).await;
    assert_eq!(reason(game.select_trump("a", Suit::Clubs).await), "NOT_YOUR_TURN");
    assert_eq!(reason(game.select_trump("z", Suit::Clubs).await), "PLAYER_NOT_FOUND");
    assert_eq!(reason(game.play("a", draw()).await), "WRONG_GAME");
    assert_eq!(reason(game.play("a", play(0)).await), "WRONG_PHASE");
    assert_eq!(reason(game.deal(false).await), "WRONG_PHASE");
    assert_eq!(reason(game.next_round(false).await), "WRONG_PHASE");
    assert_eq!(reason(game.replace("a", person("b")).await), "PLAYER_EXISTS");
    assert_eq!(
        reason(Game::try_start(&game.client, StartGameRequest { game_id: "g".into(), ..hokm(7) }).await.map(drop)),
        "GAME_EXISTS"
    );
    assert_eq!(every_view(&game).await, before);

    game.select_trump("b", Suit::Spades).await.unwrap();
    game.play("b", play(0)).await.unwrap();
    let before = every_view(&game).await;
    assert_eq!(reason(game.play("c", play(2)).await), "CARD_NOT_IN_HAND");
    assert_eq!(reason(game.play("c", play(49)).await), "MUST_FOLLOW_SUIT");
    assert_eq!(every_view(&game).await, before);
}

#[tokio::test]
async fn a_refused_golf_call_changes_nothing() {
    let game = start(StartGameRequest { seed: Some(1), ..golf_in_play() }).await;
    let before = every_view(&game).await;
    assert_eq!(reason(game.play("a", take_discard(0)).await), "NOT_YOUR_TURN");
    assert_eq!(reason(game.play("b", flip(0)).await), "ILLEGAL_MOVE");
    assert_eq!(reason(game.play("b", discard()).await), "ILLEGAL_MOVE");
    assert_eq!(reason(game.deal(true).await), "WRONG_GAME");
    assert_eq!(reason(game.select_trump("b", Suit::Clubs).await), "WRONG_GAME");
    assert_eq!(every_view(&game).await, before);

    game.finish().await;
    assert_eq!(reason(game.select_trump("b", Suit::Clubs).await), "GAME_OVER");
    assert_eq!(reason(game.remove("b").await), "GAME_OVER");
    game.delete().await.unwrap();
    assert_eq!(reason(game.delete().await), "GAME_NOT_FOUND");
}

#[tokio::test]
async fn validate_only_checks_a_start_and_starts_nothing() {
    let mut client = serve(&[]).await.client;
    let reply = client.start_game(hokm_but(|r| r.validate_only = true)).await;
    assert_eq!(reply.unwrap().into_inner(), StartGameResponse::default());
    let short = client.start_game(hokm_but(|r| (r.validate_only, r.players) = (true, vec![]))).await;
    assert_eq!(complaint(short), "WRONG_PLAYER_COUNT players");
    assert_eq!(pages(&client, "", 0).await, [[""; 0]]);
}
