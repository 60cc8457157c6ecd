use super::{playout::Referee, sampler::Sampler, *};
use crate::{
    cards::{Key, Suit, notation::*},
    games::hokm::Options,
    seating::{BySeat, BySide, Seat, SeatSet, Sides},
};

/// The view of the seat to move, which holds `held` after `played`. The host is Hakem, and spades are trump.
fn view(played: &str, held: &str) -> View {
    let (mut board, mut tricks) = (Board::new(Trump::Suit(Suit::Spades), Seat::HOST, Sides::new(4)), Vec::new());
    let mut hand_sizes = BySeat([13; 4]);
    for card in cards(played) {
        hand_sizes[board.trick.turn()] -= 1;
        board.play(card);
        if let Some((winner, _)) = board.trick.winning().filter(|_| board.trick.is_complete()) {
            tricks.push(board.trick);
            board.settle(winner);
        }
    }
    View {
        options: Options::default(),
        sides: board.sides(),
        pack: CardSet::DECK,
        phase: Phase::Playing,
        hakem: Seat::HOST,
        trump: Some(board.trump),
        thrown: CardSet::EMPTY,
        offered: None,
        to_move: Some(board.trick.turn()),
        hand: hand(held),
        hand_sizes,
        deck_count: 0,
        board: Some(board),
        tricks,
        points: Default::default(),
        contenders: SeatSet::first(4),
    }
}

fn choice(played: &str, held: &str) -> Card {
    let Some(Move::PlayCard(card)) = choose(&view(played, held), Skill::Normal, &mut Key::from_seed(1).stream(0))
    else {
        unreachable!()
    };
    card
}

fn seat(number: usize) -> Seat {
    Seat::HOST.after::<4>(number)
}

#[test]
fn trump_is_named_on_length_then_strength() {
    assert_eq!(opening::name_trump(hand("5H 7H 9H AS 2C"), Options::default()), Trump::Suit(Suit::Hearts));
    assert_eq!(opening::name_trump(hand("2H 3H AD KD 9C"), Options::default()), Trump::Suit(Suit::Diamonds));
}

#[test]
fn no_trump_is_called_on_the_best_cards_of_several_suits() {
    let options = Options { no_trump_calls: true, ..Options::default() };
    assert_eq!(opening::name_trump(hand("2H 3H 2D 9D 9C"), options), Trump::None(NoTrump::Naras));
    assert_eq!(opening::name_trump(hand("2H 3H 2D 9D 9C"), Options::default()), Trump::Suit(Suit::Diamonds));
}

#[test]
fn it_trumps_its_partners_card_only_if_that_can_be_beaten() {
    assert_eq!(choice("AH 3H", "2S 9S 4C"), card("4C"));
    assert_eq!(choice("3H 9H 5H", "2S 9S 4C"), card("4C"));
    assert_eq!(choice("5H 3H", "2S 9S 4C"), card("2S"));
}

#[test]
fn it_trumps_an_opponents_winner_cheaply() {
    assert_eq!(choice("3H 5H AH", "2S 9S 4C"), card("2S"));
}

#[test]
fn it_remembers_that_the_ace_has_gone() {
    assert_eq!(choice("AH 2H 3H 4H", "KH 5H 3D 2D"), card("KH"));
}

#[test]
fn third_hand_plays_high_but_no_higher_than_it_must() {
    assert_eq!(choice("4H 2H", "KH QH 3H"), card("QH"));
    assert_eq!(choice("4H 6H", "KH 9H 3H"), card("KH"));
    assert_eq!(choice("JH 2H", "KH QH 3H"), card("3H"));
}

#[test]
fn a_card_that_falls_shows_that_its_player_has_none_lower() {
    let lacks = |played: &str, number| {
        let view = view(played, "2C");
        Reading::of(&view, &view.board.unwrap(), |_, _, _| ()).lacks(seat(number))
    };
    assert_eq!(lacks("AH 2H 3H 5H", 3), hand("2H 3H 4H 5H"));
    assert_eq!(lacks("QH 2H 3H 5H", 3), hand("2H 3H 4H 5H KH AH"));
    assert_eq!(lacks("AH 2H 3H 5H KH 6H 7H 4H", 3), hand(""), "it has played a card that it should not have had");
    // The last player's queen fell, so the king would be trumped.
    assert_eq!(choice("AH 2H 3H QH", "KH 5H 3D 2D"), card("2D"));
}

#[test]
fn the_search_tries_no_card_that_is_thrown_away() {
    let tried = |played, held| candidates::sensible(&view(played, held).board.unwrap(), hand(held));
    assert_eq!(tried("AH JH 2C", "KH 8H 3S"), hand("8H"));
    assert_eq!(tried("AH 9S", "KC 3D 7D 2S 5S JS QS AS"), hand("3D JS AS"));
    assert_eq!(tried("4H 2H", "KH 9H 3H"), hand("9H KH"));
    assert_eq!(tried("4H 9H 5H", "2H 8H TH KH"), hand("2H TH"));
}

#[test]
fn the_weights_are_for_todays_features() {
    habit::WEIGHTS.into_iter().for_each(habit::Network::check);
}

#[test]
fn the_last_to_play_takes_the_opponents_trick_and_leaves_its_partners() {
    let usual = |played, held| candidates::usual(&view(played, held).board.unwrap(), hand(held));
    assert_eq!(usual("7C AC 2C", "8S 3D 4H"), hand("3D 4H"));
    assert_eq!(usual("7C 9C 2C", "KC 3C"), hand("3C"));
    assert_eq!(usual("7C 2C 9C", "AC QC 3C"), hand("QC"));
    assert_eq!(usual("7C 2C 9C", "8S 9S 3D"), hand("8S"));
}

#[test]
fn a_trump_that_only_a_partner_can_follow_is_led_only_to_win_the_hand() {
    let usual = |held| candidates::usual(&view("AS 2H 2S 2D", held).board.unwrap(), hand(held));
    assert_eq!(usual("KS 5S 4C"), hand("4C"));
    assert_eq!(usual("KS QS JS TS 9S 8S 4C"), hand("8S 4C"));
}

/// Eleven tricks have gone, with the host on lead. The others hold the last six cards, and one of those is a trump below the jack.
#[test]
fn both_bots_find_the_certain_win_of_the_last_two_tricks() {
    let mut view = view("", "JS AH");
    let board = view.board.as_mut().unwrap();
    for trick in 0..11 {
        board.settle(seat(trick % 2));
    }
    board.gone = CardSet::DECK - hand("JS AH 3S 4H 5H 6C 7C 8C");
    view.hand_sizes = BySeat([2; 4]);
    let reading = Reading::new(Seat::HOST);
    // At five tricks to six it needs both, so the trump must be drawn first.
    view.board.as_mut().unwrap().tricks.0.swap(0, 1);
    let board = view.board.unwrap();
    assert!(
        matches!(ending::solve(&view, &board, &reading, card("AH")), Some(Verdict::Certain(it)) if it == card("JS"))
    );
    for skill in [Skill::Normal, Skill::Strong] {
        assert_eq!(choose(&view, skill, &mut Key::from_seed(1).stream(0)), Some(Move::PlayCard(card("JS"))));
    }
}

#[test]
fn with_the_hand_won_the_last_two_tricks_are_played_for_the_baam() {
    let mut view = View { options: Options { baam: true, ..Options::default() }, ..view("", "JS AH") };
    let board = view.board.as_mut().unwrap();
    (0..11).for_each(|_| board.settle(Seat::HOST));
    board.gone = CardSet::DECK - hand("JS AH 3S 4H 5H 6C 7C 8C");
    view.hand_sizes = BySeat([2; 4]);
    let verdict = ending::solve(&view, &view.board.unwrap(), &Reading::new(Seat::HOST), card("AH"));
    assert!(matches!(verdict, Some(Verdict::Certain(it)) if it == card("JS")));
}

#[test]
fn no_guess_gives_a_seat_a_suit_that_it_has_failed_to_follow() {
    let view = view("AH 2C 2H 2D", "KH QH JH TH AS KS QS AC KC AD KD QD");
    let (board, rng) = (view.board.unwrap(), &mut Key::from_seed(1).stream(0));
    let (mut sampler, _) = Sampler::new(&view, Seat::HOST, &board);
    for hands in (0..200).map(|_| sampler.guess(rng).hands) {
        assert_eq!(hands[seat(2)].of_suit(Suit::Hearts), hand("3H 4H 5H 6H 7H 8H 9H"));
        assert_eq!(hands.0.map(CardSet::len), [12; 4]);
        assert_eq!(hands.0.into_iter().flatten().collect::<CardSet>(), CardSet::DECK - board.gone);
    }
}

#[test]
fn a_seat_whose_play_makes_no_sense_is_taken_to_play_at_random() {
    // The second seat throws its honours under aces, and then shows that it had lower cards.
    let view = view("AH QH 2H 3H AD QD 2D 3D AC QC 2C 3C KH 4H 5H 6H KD 4D 5D 6D KC 4C 5C 6C", "2S 3S 4S 5S 7H 7D 7C");
    let ((mut sampler, _), rng) =
        (Sampler::new(&view, Seat::HOST, &view.board.unwrap()), &mut Key::from_seed(1).stream(0));
    let mut erratic = |number| (0..200).filter(|_| sampler.guess(rng).erratic.contains(seat(number))).count();
    assert!(erratic(1) > 100 && erratic(3) < 10);
}

#[test]
fn a_kot_is_worth_more_than_a_plain_win_only_while_the_game_needs_it() {
    let kot_over_win = |points: [u8; 3]| {
        let referee = Referee::new(
            &View { points: BySide(points), ..view("", "2C") },
            Seat::HOST,
            crate::games::search::Measure::Worth,
        );
        let chances = referee.chances.0[0];
        chances[2] - chances[1]
    };
    assert_eq!(kot_over_win([6, 3, 0]), 0.0);
    assert!(kot_over_win([5, 6, 0]) > 1.5 * kot_over_win([0, 0, 0]) && kot_over_win([0, 0, 0]) > 0.3);
}
