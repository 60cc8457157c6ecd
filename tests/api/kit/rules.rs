//! Each rule of Hearts, Spades and Shelem, by example.

use croupier::kit::{TestGame, check};

use super::outside_the_crate::{Hearts, Shelem, Spades};

const CLUBS: &str = "2C 3C 4C 5C 6C 7C 8C 9C TC JC QC KC AC";

fn suit(letter: &str) -> String {
    CLUBS.replace('C', letter)
}

/// Makes each move for whoever is first in `waiting_for`.
#[track_caller]
fn play(game: &mut TestGame, moves: &str) {
    for words in moves.split(", ") {
        assert_eq!(game.play(game.waiting_for()[0], words), Ok(()), "{words}");
    }
}

/// Everybody plays their first legal move.
fn play_out(game: &mut TestGame) {
    while let Some(&seat) = game.waiting_for().first() {
        game.play(seat, &game.legal_moves(seat)[0]).unwrap();
    }
}

fn a_suit_each(game: &mut TestGame) {
    game.deal(&[CLUBS, &suit("D"), &suit("H"), &suit("S")], "");
}

#[test]
fn they_keep_the_laws() {
    check::<Hearts>();
    check::<Spades>();
    check::<Shelem>();
}

/// At the fourth round, which has no pass.
fn hearts_without_a_pass(options: &[(&str, &str)]) -> (TestGame, Vec<i32>) {
    let mut game = TestGame::new::<Hearts>(4, options);
    for _ in 0..3 {
        game.deal(&[], "");
        play_out(&mut game);
    }
    let totals = game.totals();
    (game, totals)
}

fn gains(game: &TestGame, before: &[i32]) -> Vec<i32> {
    game.totals().iter().zip(before).map(|(now, then)| now - then).collect()
}

#[test]
fn hearts_passes_left_then_right_then_across_and_the_two_of_clubs_leads() {
    let mut game = TestGame::new::<Hearts>(4, &[]);
    for leader in [1, 3, 2] {
        a_suit_each(&mut game);
        play(&mut game, "pass 2C, pass 3C, pass 4C");
        assert_eq!(game.waiting_for(), [1, 2, 3]);
        assert_eq!(game.legal_moves(leader).len(), 13, "nobody gets a card until all are in");
        play(&mut game, "pass 2D, pass 3D, pass 4D, pass 2H, pass 3H, pass 4H, pass 2S, pass 3S, pass 4S");
        assert_eq!((game.waiting_for(), game.legal_moves(leader)), (vec![leader], vec!["play 2C".into()]));
        play_out(&mut game);
    }
    a_suit_each(&mut game);
    assert_eq!(game.legal_moves(0), ["play 2C"]);
}

#[test]
fn hearts_keeps_points_off_the_first_trick_and_hearts_from_the_lead_until_broken() {
    let (mut game, _) = hearts_without_a_pass(&[]);
    let hands = [
        "2C 3C 4C 5C 6C 7C 8C 9C TC JC QC KC 2D",
        "AC 2H 3H 4H 5H 3D 4D 5D 6D 7D 8D 9D TD",
        "QS 6H 7H 8H 9H TH JH QH KH AH JD QD KD",
        "2S 3S 4S 5S 6S 7S 8S 9S TS JS KS AS AD",
    ];
    game.deal(&hands, "");
    play(&mut game, "play 2C, play AC");
    assert_eq!(game.legal_moves(2), ["play JD", "play QD", "play KD"]);
    play(&mut game, "play JD, play AD");
    assert!(game.play(1, "play 2H").is_err());
    play(&mut game, "play 3D, play KD, play 2S, play 2D");
    assert_eq!(game.legal_moves(2), ["play QD", "play QS"]);
    play(&mut game, "play QD, play 3S, play 3C, play 4D, play QS, play 4S, play 4C, play 5D");
    assert!(game.legal_moves(2).contains(&"play 6H".into()));
}

#[test]
fn hearts_gives_the_others_26_for_a_moon_and_the_jack_counts_on_top() {
    for (jack, shooter) in [("no", 0), ("yes", -10)] {
        let (mut game, before) = hearts_without_a_pass(&[("jack_of_diamonds", jack)]);
        a_suit_each(&mut game);
        play_out(&mut game);
        assert_eq!(gains(&game, &before), [shooter, 26, 26, 26]);
    }
}

#[test]
fn hearts_goes_on_past_the_target_while_the_lowest_is_shared() {
    let (mut ties, mut ends) = (0, 0);
    for first in ["", "AS", "AH", "KD 2H", "QS 3C 9H", "2D 2H 2S", "AC AD AH"] {
        let mut game = TestGame::new::<Hearts>(4, &[("target_points", "1")]);
        game.deal(&[], first);
        play_out(&mut game);
        let totals = game.totals();
        let lowest = Vec::from_iter((0..4).filter(|&seat| totals.iter().min() == Some(&totals[seat])));
        assert_eq!(game.winners(), (lowest.len() == 1).then(|| lowest.clone()));
        *if lowest.len() == 1 { &mut ends } else { &mut ties } += 1;
    }
    assert!(ties > 0 && ends > 0, "{ties} ties and {ends} ends");
}

/// Seat 3 holds the spades, and so takes every trick. The bids start from the seat after the dealer.
fn spades_round(game: &mut TestGame, bids: &str) -> Vec<i32> {
    a_suit_each(game);
    play(game, bids);
    play_out(game);
    game.totals()[..2].into()
}

#[test]
fn spades_scores_bids_bags_and_nils() {
    let totals = |options, bids| spades_round(&mut TestGame::new::<Spades>(4, options), bids);
    assert_eq!(totals(&[], "bid 2, bid 1, bid 6, bid 2"), [-30, 85]);
    assert_eq!(totals(&[], "bid 0, bid 0, bid 13, bid 1"), [90, 230]);
    // Thirteen bags, of which ten are paid for.
    assert_eq!(totals(&[], "bid 5, bid 1, bid 0, bid 1"), [-20, -100 - 50 + 13 - 100]);
    assert_eq!(totals(&[("nil_tricks_count", "yes")], "bid 5, bid 1, bid 0, bid 1"), [-20, -100 + 50 + 8]);
}

#[test]
fn spades_counts_bags_through_the_game_and_ends_at_minus_200() {
    let mut game = TestGame::new::<Spades>(4, &[]);
    assert_eq!(spades_round(&mut game, "bid 1, bid 6, bid 6, bid 6"), [-120, 76]);
    assert_eq!(game.winners(), None);
    assert_eq!(spades_round(&mut game, "bid 4, bid 6, bid 4, bid 1"), [-200, 76 + 76 - 100]);
    assert_eq!(game.winners(), Some(vec![1, 3]));
}

#[test]
fn spades_are_not_led_until_broken() {
    let mut game = TestGame::new::<Spades>(4, &[]);
    game.deal(&[CLUBS, &suit("D").replace("AD", "2S"), &suit("H"), &suit("S").replace("2S", "AD")], "");
    play(&mut game, "bid 1, bid 1, bid 1, bid 1");
    assert!(game.play(1, "play 2S").is_err());
    play(&mut game, "play 2D, play 2H, play AD, play 2C");
    assert_eq!(game.legal_moves(3).len(), 12, "a player who has only spades may lead one");
}

/// Everybody has a suit but for its two, so whoever leads takes every trick.
fn shelem(options: &[(&str, &str)]) -> TestGame {
    let mut game = TestGame::new::<Shelem>(4, options);
    game.deal(&["C", "D", "H", "S"].map(suit).each_ref().map(|cards| &cards[3..]), "");
    game
}

#[test]
fn shelem_has_an_auction_in_which_a_pass_is_for_good() {
    let mut game = shelem(&[]);
    play(&mut game, "pass, bid 150, bid 160, pass");
    assert_eq!(game.legal_moves(2), ["pass", "bid 165"]);
    play(&mut game, "pass");
    assert_eq!((game.waiting_for(), game.legal_moves(3).len()), (vec![3], 16));

    let mut game = shelem(&[]);
    play(&mut game, "pass, pass, pass");
    game.deal(&[], "");
    assert_eq!((game.board().round(), game.waiting_for()), (1, vec![1]));
}

#[test]
fn shelem_scores_a_clean_sweep_a_bid_and_a_failure() {
    const SWEEP: &str = "discard 2C, discard 2D, discard 2H, discard 2S, play AD";
    // The two of clubs makes seat 0's suit trump.
    const BLUNDER: &str = "discard AD, discard TD, discard 2H, discard 2S, play 2C";
    for (bid_only, bid, then, expected) in [
        ("no", 120, SWEEP, [0, 330]),
        ("yes", 120, SWEEP, [0, 120]),
        ("yes", 165, SWEEP, [0, 330]),
        ("no", 120, BLUNDER, [140, -240]),
    ] {
        let mut game = shelem(&[("bid_only", bid_only), ("target_points", "350")]);
        play(&mut game, &format!("bid {bid}, pass, pass, pass, {then}"));
        play_out(&mut game);
        assert_eq!(game.totals()[..2], expected);
        assert_eq!(game.winners(), (then == BLUNDER).then(|| vec![0, 2]), "a lead of the target wins");
    }
}
