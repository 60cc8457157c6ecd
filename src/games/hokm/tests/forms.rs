//! Hokm for two and for three, no-trump calls and baam.

use super::*;
use crate::{
    games::Skill,
    seating::Side,
    table::{EndReason, Exit, testing::setup},
};

fn make(game: &mut Fixture, player: &str, play: Move) -> Result<(), TableRefusal> {
    game.play(player, games::Move::Hokm(play))
}

fn dealt(options: Options, players: usize, top: &[Card]) -> Fixture {
    let mut game = Fixture::stacked(games::Options::Hokm(options), players, top);
    game.run(Command::Deal { redeal: false }).unwrap();
    game
}

/// Gives out tricks, a digit for each seat. Returns how many had been played when the hand ended, and who won it.
fn hand_ends(players: usize, baam: bool, tricks: &str) -> Option<(usize, u8, Board)> {
    let mut board = Board::new(Trump::Suit(Suit::Spades), Seat::HOST, Sides::new(players));
    tricks.bytes().filter(u8::is_ascii_digit).zip(1..).find_map(|(digit, played)| {
        board.settle((digit - b'0').try_into().unwrap());
        Some((played, board.winners(baam)?.into(), board))
    })
}

fn end_for_three(tricks: &str) -> Option<(usize, u8)> {
    hand_ends(3, false, tricks).map(|(played, winner, _)| (played, winner))
}

#[test]
fn three_play_without_the_two_of_hearts_and_get_five_and_then_three_fours() {
    let mut game = dealt(Options::default(), 3, &[]);
    assert_eq!((view(&game, "b").hand_sizes.0, view(&game, "b").deck_count), ([5, 5, 5, 0], 36));
    name_trump(&mut game, "b", Suit::Clubs).unwrap();
    let hands = ["a", "b", "c"].map(|id| view(&game, id).hand);
    assert_eq!((hands.map(CardSet::len), game.events.len()), ([17; 3], 4));
    assert_eq!(CardSet::DECK - hands[0] - hands[1] - hands[2], hand("2H"));
}

#[test]
fn of_three_seven_tricks_do_not_win_while_a_rival_can_still_reach_seven() {
    assert_eq!(end_for_three("1 0000000 2"), None);
    assert_eq!(end_for_three("1111 2222 0000000"), Some((15, 0)));
    assert_eq!(end_for_three("11111 222 0000000"), None);
    assert_eq!(end_for_three("1111111 0 00000 0"), Some((7, 1)), "the first seven are a kot");
    assert_eq!(end_for_three("1 2 000000000"), Some((11, 0)));
    assert_eq!(end_for_three("1 2 00000000"), None, "eight can be equalled");
}

#[test]
fn of_three_the_third_wins_when_two_tie_for_most() {
    assert_eq!(end_for_three("01 01 01 01 01 01 01 222"), Some((17, 2)));
    assert_eq!(end_for_three("12 12 12 12 12 12 12 12 0"), Some((17, 0)));
    assert_eq!(end_for_three("012 012 012 012 012 02"), Some((17, 1)));
}

#[test]
fn a_kot_among_three_scores_as_among_four() {
    let (_, _, board) = hand_ends(3, false, "1111111").unwrap();
    let points =
        |hakem: u8| scoring::points(Options::default(), &board, Side::try_from(1).unwrap(), hakem.try_into().unwrap());
    assert_eq!([0, 1, 2].map(points), [3, 2, 3]);
}

#[test]
fn under_baam_a_kot_plays_on_until_it_loses_a_trick_and_still_scores() {
    for players in [2, 3, 4] {
        let (played, winner, board) = hand_ends(players, true, "000000000 1").unwrap();
        let winners = winner.try_into().unwrap();
        assert_eq!((played, winner, scoring::points(Options::default(), &board, winners, Seat::HOST)), (10, 0, 2));
        assert_eq!(hand_ends(players, true, &"0".repeat(17)).unwrap().0, if players == 3 { 17 } else { 13 });
    }
    assert_eq!(hand_ends(4, true, "1 0000000 00").unwrap().0, 8, "it was no kot");
}

#[test]
fn a_baam_wins_the_game_outright() {
    let mut game = one_suit_each(Options { baam: true, ..Options::default() }, 0);
    play_out(&mut game, Suit::Diamonds);
    assert_eq!(
        (view(&game, "a").tricks.len(), view(&game, "a").points.0, game.winners()),
        (13, [3, 0, 0], "ac".into())
    );
}

#[test]
fn a_no_trump_call_ranks_the_suit_led_and_no_other() {
    let winners = |trick| NoTrump::ALL.map(|order| winner_under(trick, Trump::None(order)));
    assert_eq!(winners("KH 2H AH 9H"), ["AH", "2H", "AH"].map(card));
    assert_eq!(winners("AH KH 3H 2S"), ["AH", "3H", "AH"].map(card));
    assert_eq!(winners("KH QH 2H AS"), ["KH", "2H", "2H"].map(card));
    assert_eq!(winners("AH KH 2C 2S"), ["AH", "KH", "AH"].map(card));
}

#[test]
fn no_trump_may_be_called_only_where_it_is_played() {
    let call = Move::SelectTrump(Trump::None(NoTrump::Naras));
    let refusal = make(&mut dealt(Options::default(), 4, &[]), "b", call);
    assert!(matches!(refusal, Err(TableRefusal::Rules(Refusal::IllegalMove(_)))));
    let mut game = dealt(Options { no_trump_calls: true, ..Options::default() }, 4, &[]);
    assert_eq!(view(&game, "b").legal_moves().len(), 7);
    make(&mut game, "b", call).unwrap();
    assert_eq!((game.table.phase(), view(&game, "a").trump), (Phase::Playing, Some(Trump::None(NoTrump::Naras))));
}

/// The Hakem, `b`, has had `fives`' odd cards, and both have laid their first ones aside.
fn drawing(call: Trump, fives: &str, deck: &str) -> Fixture {
    let (fives, options) = (cards(fives), Options { no_trump_calls: true, ..Options::default() });
    let mut game = dealt(options, 2, &[fives.clone(), cards(deck)].concat());
    assert_eq!((view(&game, "b").hand_sizes.0, view(&game, "b").deck_count), ([5, 5, 0, 0], 42));
    make(&mut game, "b", Move::SelectTrump(call)).unwrap();
    for (player, &card) in ["b", "a"].into_iter().cycle().zip(&fives[..5]) {
        assert_eq!((game.table.phase(), game.table.turns()), (Phase::Discarding, 2));
        make(&mut game, player, Move::Discard(card)).unwrap();
    }
    game
}

const SPADES: Trump = Trump::Suit(Suit::Spades);
const FIVES: &str = "2C 3C 4C 5C 6C 7C 8C 9C TC JC";

#[test]
fn two_players_discard_at_once_and_no_more_than_they_owe() {
    let mut game = dealt(Options::default(), 2, &[]);
    name_trump(&mut game, "b", Suit::Spades).unwrap();
    assert_eq!(game.waiting_for(), "ab");
    assert_eq!(make(&mut game, "a", Move::Discard(card("2C"))), Err(Refusal::CardNotInHand(card("2C")).into()));
    for text in ["3C", "5C"] {
        make(&mut game, "a", Move::Discard(card(text))).unwrap();
    }
    assert_eq!(make(&mut game, "a", Move::Discard(card("7C"))), Err(Refusal::NotYourTurn.into()));
    assert!(matches!(make(&mut game, "b", Move::Keep), Err(TableRefusal::Rules(Refusal::WrongPhase(_)))));
}

#[test]
fn keeping_throws_the_next_card_away_and_declining_takes_it() {
    let mut game = drawing(SPADES, FIVES, "AS KS AH KH");
    assert_eq!(["b", "a", "spectator"].map(|id| view(&game, id).offered), [Some(card("AS")), None, None]);
    make(&mut game, "b", Move::Keep).unwrap();
    make(&mut game, "a", Move::Decline).unwrap();
    assert_eq!((view(&game, "b").hand, view(&game, "b").thrown), (hand("8C TC AS"), hand("2C 4C 6C KS")));
    assert_eq!((view(&game, "a").hand, view(&game, "a").thrown), (hand("7C 9C JC KH"), hand("3C 5C AH")));
    for player in ["b", "a"].into_iter().cycle().take(19) {
        make(&mut game, player, Move::Keep).unwrap();
    }
    assert_eq!((game.table.phase(), game.waiting_for()), (Phase::Playing, "b".into()));
    assert_eq!((view(&game, "a").hand_sizes.0, view(&game, "a").deck_count), ([13, 13, 0, 0], 0));
}

fn bots_choice(game: &Fixture, skill: Skill) -> Move {
    let Some(games::Move::Hokm(play)) = game.table.thought(game.table.turn().unwrap(), skill)() else { panic!() };
    play
}

#[test]
fn a_bot_keeps_what_is_strong_under_the_call() {
    for skill in [Skill::Normal, Skill::Strong] {
        let answers = |call| ["AS", "2H"].map(|offered| bots_choice(&drawing(call, FIVES, offered), skill));
        assert_eq!(answers(SPADES), [Move::Keep, Move::Decline]);
        assert_eq!(answers(Trump::None(NoTrump::Naras)), [Move::Decline, Move::Keep]);
    }
}

#[test]
fn a_bot_remembers_the_ace_that_it_threw_away() {
    let lead = |fives: &str| {
        // The Hakem keeps the king of hearts and low diamonds, and throws low hearts and trumps away.
        let (kept, thrown) = (cards("KH 2D 3D 4D 5D 6D 7D 8D 9D TD JD"), cards("2H 3H 4H 5H 6H 2S 3S 4S 5S 6S 7S"));
        let rest = Vec::from_iter(CardSet::DECK - hand(fives) - kept.iter().chain(&thrown).copied().collect());
        let turns = (0..11)
            .flat_map(|turn| [kept[turn], thrown[turn]].into_iter().chain(rest.iter().copied().skip(2 * turn).take(2)));
        let mut game = drawing(SPADES, fives, &String::from_iter(turns.map(|card| format!("{card:?} "))));
        while game.table.phase() == Phase::Drawing {
            let player = game.waiting_for();
            make(&mut game, &player, Move::Keep).unwrap();
        }
        bots_choice(&game, Skill::Normal)
    };
    assert_eq!(lead("AH 3C 4C 5C 6C 7C 8C AC TC AD"), Move::PlayCard(card("KH")));
    assert_ne!(lead("3C AH 4C 5C 6C 7C 8C AC TC AD"), Move::PlayCard(card("KH")));
}

#[test]
fn of_three_a_side_that_has_resigned_plays_on_as_a_bot_and_cannot_win() {
    // `b` holds every club, the ace to the queen of diamonds and the ace of hearts, and takes the first seven tricks.
    let (best, rest): (Vec<Card>, Vec<Card>) = deal::pack(Sides::new(3))
        .into_iter()
        .partition(|&card| (CardSet::suit(Suit::Clubs) | hand("AD KD QD AH")).contains(card));
    let pack: Vec<Card> =
        best.iter().zip(rest.chunks(2)).flat_map(|(&ours, theirs)| [ours, theirs[0], theirs[1]]).collect();
    let mut game = dealt(Options { target_points: 1, ..Options::default() }, 3, &pack);
    game.run(Command::Resign { player: "b".into() }).unwrap();
    play_out(&mut game, Suit::Clubs);
    assert_eq!((game.table.phase(), view(&game, "a").points.0), (Phase::RoundOver, [0, 2, 0]));

    game.run(Command::Resign { player: "c".into() }).unwrap();
    let standings = Vec::from_iter(
        game.table.result().unwrap().standings.into_iter().map(|each| (each.side, each.rank, each.exit)),
    );
    assert_eq!((game.table.ending().unwrap().reason, game.winners()), (EndReason::Resigned, "a".into()));
    assert_eq!(standings[..2], [(0, 1, Exit::Stayed), (2, 2, Exit::Resigned)]);
    assert_eq!(standings[2..], [(1, 3, Exit::Resigned), (1, 0, Exit::Stayed)]);
}

#[test]
fn with_two_or_three_the_hakem_stays_after_winning_and_otherwise_the_chip_moves_on_one_seat() {
    for players in [2, 3] {
        let options = games::Options::Hokm(Options { target_points: 99, ..Options::default() });
        let (mut game, mut stays) = (Fixture::from(setup(options, players, vec![])), Vec::new());
        for _ in 0..12 {
            game.run(Command::Deal { redeal: false }).unwrap();
            let before = view(&game, "a");
            while game.table.phase() != Phase::RoundOver {
                let player = &game.waiting_for()[..1];
                let first = view(&game, player).legal_moves()[0];
                make(&mut game, player, first).unwrap();
            }
            let side = before.sides.of(before.hakem);
            let won = view(&game, "a").points[side] > before.points[side];
            game.next_round();
            assert_eq!(view(&game, "a").hakem, before.sides.after(before.hakem, usize::from(!won)));
            stays.push(won);
        }
        assert!(stays.contains(&true) && stays.contains(&false));
    }
}
