mod forms;

use super::*;
use crate::{
    cards::{self, CardSet, Suit, notation::*},
    games::{self, Phase, Refusal},
    seating::{Seat, Sides},
    table::{Command, TableRefusal, testing::Fixture},
};

fn view(game: &Fixture, player: &str) -> View {
    let games::View::Hokm(view) = game.table.view(game.table.find(player)) else { unreachable!() };
    view
}

fn name_trump(game: &mut Fixture, player: &str, trump: Suit) -> Result<(), TableRefusal> {
    game.play(player, games::Move::Hokm(Move::SelectTrump(Trump::Suit(trump))))
}

fn play(game: &mut Fixture, player: &str, text: &str) -> Result<(), TableRefusal> {
    game.play(player, games::Move::Hokm(Move::PlayCard(card(text))))
}

/// The Hakem is dealt all the clubs, and the next seats the diamonds, the hearts and the spades.
fn one_suit_each(options: Options, abandoned_rounds: usize) -> Fixture {
    let mut pack: Vec<Card> = cards::deck().collect();
    pack.sort_by_key(|card| card.rank());
    let mut game = Fixture::stacked(games::Options::Hokm(options), 4, &pack);
    (0..abandoned_rounds).for_each(|_| game.next_round());
    game.run(Command::Deal { redeal: false }).unwrap();
    game
}

/// Whoever holds `trump` takes every trick.
fn play_out(game: &mut Fixture, trump: Suit) {
    name_trump(game, &game.waiting_for(), trump).unwrap();
    while game.table.phase() == Phase::Playing {
        let player = game.waiting_for();
        game.play(&player, games::Move::Hokm(view(game, &player).legal_moves()[0])).unwrap();
    }
}

fn winning_card(trick: &str, trump: Suit) -> Card {
    winner_under(trick, Trump::Suit(trump))
}

fn winner_under(trick: &str, trump: Trump) -> Card {
    let mut played = Trick::led_by(Seat::HOST, Sides::new(4));
    cards(trick).into_iter().for_each(|card| played.add(card, trump));
    played.winning().unwrap().1
}

#[test]
fn a_ten_beats_a_nine_and_an_ace_a_king() {
    assert_eq!(winning_card("9H TH 2H 3H", Suit::Spades), card("TH"));
    assert_eq!(winning_card("KH QH AH JH", Suit::Spades), card("AH"));
}

#[test]
fn an_off_suit_king_wins_nothing() {
    assert_eq!(winning_card("2H KC KD 3H", Suit::Spades), card("3H"));
}

#[test]
fn the_lowest_trump_beats_the_ace_led_and_a_higher_trump_beats_that() {
    assert_eq!(winning_card("AH KH 2S 9H", Suit::Spades), card("2S"));
    assert_eq!(winning_card("AH 5C 6C 3C", Suit::Clubs), card("6C"));
}

#[test]
fn five_cards_each_then_a_pause_then_thirteen() {
    let mut game = one_suit_each(Options::default(), 0);
    let paused = view(&game, "b");
    assert_eq!((paused.hand, paused.hand_sizes.0, paused.deck_count), (hand("2C 3C 4C 5C 6C"), [5; 4], 32));
    assert_eq!(view(&game, "spectator").hand, CardSet::EMPTY);
    assert!(matches!(play(&mut game, "b", "2C"), Err(TableRefusal::Rules(Refusal::WrongPhase(_)))));

    name_trump(&mut game, "b", Suit::Clubs).unwrap();
    let dealt = view(&game, "b");
    assert_eq!((dealt.hand, dealt.hand_sizes.0, dealt.deck_count), (CardSet::suit(Suit::Clubs), [13; 4], 0));
}

#[test]
fn only_the_hakem_names_trump_and_only_once() {
    let mut game = one_suit_each(Options::default(), 0);
    assert_eq!(name_trump(&mut game, "d", Suit::Hearts), Err(Refusal::NotYourTurn.into()));
    name_trump(&mut game, "b", Suit::Clubs).unwrap();
    assert!(matches!(name_trump(&mut game, "b", Suit::Hearts), Err(TableRefusal::Rules(Refusal::WrongPhase(_)))));
    assert_eq!(view(&game, "b").trump, Some(Trump::Suit(Suit::Clubs)));
}

#[test]
fn a_player_who_can_follow_suit_may_not_trump() {
    let mut game = Fixture::stacked(games::Options::Hokm(Options::default()), 4, &cards("AH 2H 3H 4H AS KS"));
    game.run(Command::Deal { redeal: false }).unwrap();
    name_trump(&mut game, "b", Suit::Spades).unwrap();
    play(&mut game, "b", "AH").unwrap();
    assert_eq!(play(&mut game, "c", "KS"), Err(Refusal::MustFollowSuit { led: Suit::Hearts }.into()));
    assert_eq!(play(&mut game, "c", "3H"), Err(Refusal::CardNotInHand(card("3H")).into()));
}

#[test]
fn the_fourth_card_settles_the_trick_so_no_fifth_can_join_it() {
    let mut game = one_suit_each(Options::default(), 0);
    name_trump(&mut game, "b", Suit::Hearts).unwrap();
    for (player, card) in [("b", "AC"), ("c", "2D"), ("d", "2H"), ("a", "2S")] {
        play(&mut game, player, card).unwrap();
    }
    let settled = view(&game, "a");
    assert_eq!((settled.board.unwrap().trick.played(), settled.tricks[0].played()), (0, 4));
    assert_eq!(play(&mut game, "b", "KC"), Err(Refusal::NotYourTurn.into()));
    assert_eq!(game.waiting_for(), "d");
}

#[test]
fn a_kot_scores_two_for_the_hakem_and_three_against() {
    let no_kot = Options { no_kot: true, ..Options::default() };
    let standard = Options::default();
    for (options, trump, points) in
        [(standard, Suit::Clubs, [0, 2]), (standard, Suit::Spades, [3, 0]), (no_kot, Suit::Spades, [1, 0])]
    {
        let mut game = one_suit_each(options, 0);
        play_out(&mut game, trump);
        assert_eq!(view(&game, "a").points.0[..2], points);
        assert_eq!(view(&game, "spectator").hand, CardSet::EMPTY, "unplayed cards stay private");
    }
}

#[test]
fn the_hakem_stays_while_winning_unless_the_deal_always_rotates() {
    for (rotate_every_round, dealer) in [(false, "a"), (true, "b")] {
        let mut game = one_suit_each(Options { rotate_every_round, ..Options::default() }, 0);
        play_out(&mut game, Suit::Hearts);
        game.next_round();
        assert_eq!(game.dealer(), dealer);
        assert_eq!((view(&game, "b").board, view(&game, "b").hand), (None, CardSet::EMPTY));
    }
}

#[test]
fn when_the_hakem_in_the_last_seat_loses_the_first_seat_becomes_hakem() {
    let mut game = one_suit_each(Options::default(), 2);
    assert_eq!(game.waiting_for(), "d");
    play_out(&mut game, Suit::Diamonds);
    game.next_round();
    assert_eq!((game.dealer(), view(&game, "a").hakem), ("d", Seat::HOST));
}

#[test]
fn reaching_the_target_wins_the_game_for_both_partners() {
    let mut game = one_suit_each(Options { target_points: 3, ..Options::default() }, 0);
    play_out(&mut game, Suit::Diamonds);
    assert_eq!((game.table.phase(), game.winners()), (Phase::GameOver, "ac".into()));
}
