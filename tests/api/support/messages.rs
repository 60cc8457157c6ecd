//! Short ways to write requests and read replies.

use std::fmt::Debug;

use tonic_types::StatusExt;

use super::{start_game_request::Rules, *};

pub const FOUR: [&str; 4] = ["a", "b", "c", "d"];

pub fn person(id: &str) -> Player {
    Player { id: id.into(), ..Default::default() }
}

pub fn bot(id: &str, bot: Bot) -> Player {
    Player { bot: bot.into(), ..person(id) }
}

pub fn golf_with(ids: &[&str], rules: GolfRules) -> StartGameRequest {
    let players = ids.iter().map(|id| person(id)).collect();
    StartGameRequest { players, rules: Some(Rules::Golf(rules)), ..Default::default() }
}

pub fn golf(ids: &[&str], rounds: i32) -> StartGameRequest {
    golf_with(ids, GolfRules { rounds: Some(rounds), ..Default::default() })
}

/// With no opening flips, so that `b` is to draw at version 1.
pub fn golf_in_play() -> StartGameRequest {
    golf_with(&["a", "b"], GolfRules { initial_flips: Some(0), ..Default::default() })
}

pub fn hokm(target_points: i32) -> StartGameRequest {
    let rules = Rules::Hokm(HokmRules { target_points: Some(target_points), ..Default::default() });
    StartGameRequest { players: FOUR.map(person).into(), rules: Some(rules), ..Default::default() }
}

/// Clubs, diamonds, hearts and spades, each from two to ace.
pub fn pack() -> Vec<Card> {
    (1..=4).flat_map(|suit| (2..=14).map(move |rank| Card { rank, suit })).collect()
}

pub fn golf_move(kind: golf_move::Kind) -> Move {
    Move { game: Some(r#move::Game::Golf(GolfMove { kind: Some(kind) })) }
}

pub fn hokm_move(kind: hokm_move::Kind) -> Move {
    Move { game: Some(r#move::Game::Hokm(HokmMove { kind: Some(kind) })) }
}

pub fn flip(position: i32) -> Move {
    golf_move(golf_move::Kind::Flip(position))
}

pub fn draw() -> Move {
    golf_move(golf_move::Kind::Draw(golf_move::Draw {}))
}

pub fn discard() -> Move {
    golf_move(golf_move::Kind::Discard(golf_move::Discard {}))
}

pub fn take_discard(position: i32) -> Move {
    golf_move(golf_move::Kind::TakeDiscard(position))
}

pub fn millis(millis: i64) -> Option<prost_types::Duration> {
    Some(prost_types::Duration { seconds: millis / 1_000, nanos: (millis % 1_000) as i32 * 1_000_000 })
}

pub fn golf_of(state: &GameState) -> &GolfState {
    let Some(game_state::Game::Golf(golf)) = &state.game else { panic!("not Golf: {state:?}") };
    golf
}

pub fn hokm_of(state: &GameState) -> &HokmState {
    let Some(game_state::Game::Hokm(hokm)) = &state.game else { panic!("not Hokm: {state:?}") };
    hokm
}

#[track_caller]
pub fn reason<T: Debug>(outcome: Result<T, Status>) -> String {
    let status = outcome.expect_err("a refusal");
    let info = status.get_details_error_info().unwrap_or_else(|| panic!("no ErrorInfo in {status:?}"));
    assert_eq!(info.domain, "croupier");
    info.reason
}

/// Every card anywhere in a message, whatever field it is in.
pub fn cards_in(views: &[View]) -> Vec<Card> {
    let text = format!("{views:?}");
    pack().into_iter().filter(|card| text.contains(&format!("{card:?}"))).collect()
}

pub fn instant(time: Option<prost_types::Timestamp>) -> i64 {
    time.map(|time| time.seconds * 1_000 + i64::from(time.nanos) / 1_000_000).expect("a time")
}

pub fn bots(skill: Bot) -> Vec<Player> {
    FOUR.map(|id| bot(id, skill)).into()
}

/// The clock and the bots then play an empty table on.
pub fn never_pausing(request: StartGameRequest) -> StartGameRequest {
    StartGameRequest { absence: Some(Absence { pause_when_empty: Some(false), ..Default::default() }), ..request }
}

pub fn verifiable(request: StartGameRequest) -> StartGameRequest {
    StartGameRequest { verifiable_deals: true, ..request }
}

pub fn sha256(bytes: &[u8]) -> Vec<u8> {
    aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, bytes).as_ref().into()
}

/// Shuffles one deck by `docs/deals.md`, apart from the engine's code.
pub fn pack_from_seed(seed: &[u8]) -> Vec<Card> {
    let bytes = Vec::from_iter((0..20_u32).flat_map(|block| sha256(&[seed, &[0; 4], &block.to_le_bytes()].concat())));
    let (mut words, mut pack) = (bytes.as_chunks().0.iter().map(|&word| u64::from(u32::from_le_bytes(word))), pack());
    for count in (2..=52).rev() {
        let product = words.by_ref().map(|word| word * count).find(|product| product % (1 << 32) >= (1 << 32) % count);
        pack.swap(count as usize - 1, (product.unwrap() >> 32) as usize);
    }
    pack
}

/// Checks a proof of one deck.
#[track_caller]
pub fn assert_proven(proof: &DealProof) {
    let cuts = proof.cuts.iter().flat_map(|cut| sha256(&cut.cut));
    let seed = sha256(&Vec::from_iter(proof.key.iter().copied().chain(cuts)));
    assert_eq!((&proof.commitment, &proof.pack), (&sha256(&proof.key), &pack_from_seed(&seed)));
}

/// For the first so many of [`FOUR`].
pub fn pasur(players: usize, target_points: i32) -> StartGameRequest {
    let rules = Rules::Pasur(PasurRules { target_points: Some(target_points), ..Default::default() });
    StartGameRequest { rules: Some(rules), ..hokm_for(players, HokmRules::default()) }
}

pub fn hokm_for(players: usize, rules: HokmRules) -> StartGameRequest {
    let players = FOUR[..players].iter().map(|id| person(id)).collect();
    StartGameRequest { players, rules: Some(Rules::Hokm(rules)), ..Default::default() }
}

pub fn pasur_of(state: &GameState) -> &PasurState {
    let Some(game_state::Game::Pasur(pasur)) = &state.game else { panic!("not Pasur: {state:?}") };
    pasur
}

/// Rank and then suit, as in `TD AS`.
pub fn cards(text: &str) -> Vec<Card> {
    let number = |names: &str, name: u8| names.bytes().position(|other| other == name).unwrap() as i32;
    let card = |text: &[u8]| Card { rank: 2 + number("23456789TJQKA", text[0]), suit: 1 + number("CDHS", text[1]) };
    text.split_whitespace().map(str::as_bytes).map(card).collect()
}

/// `top`, and then the rest of the pack in order.
pub fn stacked(top: &str, request: StartGameRequest) -> StartGameRequest {
    let rest = pack().into_iter().filter(|card| !cards(top).contains(card));
    StartGameRequest { decks: vec![Deck { cards: cards(top).into_iter().chain(rest).collect() }], ..request }
}

/// For the first so many of [`FOUR`].
pub fn kit(game: &str, players: usize, options: &[(&str, prost_types::Value)]) -> StartGameRequest {
    let fields = options.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
    let rules = Rules::Kit(KitRules { game: game.into(), options: Some(prost_types::Struct { fields }) });
    StartGameRequest { rules: Some(rules), ..hokm_for(players, HokmRules::default()) }
}

pub fn kit_move(action: &str, held: &str, choice: &str) -> Move {
    Move { game: Some(r#move::Game::Kit(KitMove { action: action.into(), cards: cards(held), choice: choice.into() })) }
}

pub fn kit_of(state: &GameState) -> &KitState {
    let Some(game_state::Game::Kit(kit)) = &state.game else { panic!("not on the kit: {state:?}") };
    kit
}

/// A short game of each kind.
pub fn every_game() -> Vec<StartGameRequest> {
    let no_trump = HokmRules { target_points: Some(1), no_trump_calls: true, ..Default::default() };
    let on_the_kit = ["hearts", "spades", "shelem"].map(|game| kit(game, 4, &[]));
    [golf(&FOUR, 2), hokm(2), hokm_for(2, no_trump), verifiable(pasur(2, 21))].into_iter().chain(on_the_kit).collect()
}
