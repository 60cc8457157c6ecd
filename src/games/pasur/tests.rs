use rand::seq::IndexedRandom;

use super::{board::Board, *};
use crate::{
    cards::{self, Card, CardSet, Key, notation::*},
    games::{self, Chance, Game, GameEvent, Phase, Refusal, Rules, Skill},
    seating::{BySide, Seat, Seating, Sides},
    table::{self, Command, Setup, TableRefusal, testing::*},
};

pub fn view(game: &Fixture, player: &str) -> View {
    let games::View::Pasur(view) = game.table.view(game.table.find(player)) else { unreachable!() };
    view
}

pub fn board_with(players: usize, pool: &str) -> Board {
    let mut board = Board::new(Options::default(), Sides::new(players), BySide::default());
    board.pool = hand(pool);
    board
}

fn taking(played: &str, captured: &str) -> Move {
    Move { card: card(played), captured: hand(captured) }
}

fn play(game: &mut Fixture, played: &str, captured: &str) -> Result<(), TableRefusal> {
    game.play(&game.waiting_for(), games::Move::Pasur(taking(played, captured)))
}

/// The first batch goes round singly, from `b`; the pool follows.
fn dealt(options: Options, players: usize, top: &str) -> Fixture {
    Fixture::stacked(games::Options::Pasur(options), players, &cards(top))
}

fn events(game: &Fixture) -> Vec<&Event> {
    let of_pasur =
        |event| if let &table::Event::Game(GameEvent::Pasur(ref event)) = event { Some(event) } else { None };
    game.events.iter().filter_map(of_pasur).collect()
}

fn captures(played: &str, pool: &str) -> Vec<CardSet> {
    capture::moves(hand(played), hand(pool)).into_iter().map(|play| play.captured).collect()
}

#[track_caller]
fn complaint(played: &str, captured: &str, pool: &str) -> &'static str {
    let Err(Refusal::IllegalMove(why)) = capture::check(taking(played, captured), hand(pool)) else { panic!() };
    why
}

#[test]
fn a_jack_takes_all_but_the_queens_and_kings() {
    assert_eq!(captures("JH", "2C QD KS JC AH"), [hand("2C JC AH")]);
    assert_eq!(captures("JH", "QD KS"), [CardSet::EMPTY]);
    assert!(complaint("JH", "2C QD", "2C QD").contains("but the queens and kings"));
    assert!(complaint("JH", "2C", "2C 3C").contains("every card"));
}

#[test]
fn a_queen_takes_one_queen_of_the_players_choice() {
    assert_eq!(captures("QH", "QC QD KS AH"), [hand("QC"), hand("QD")]);
    assert!(complaint("QH", "QC QD", "QC QD").contains("exactly one"));
    assert!(complaint("QH", "KS", "QC KS").contains("its own rank"));
}

#[test]
fn a_card_takes_one_set_that_makes_eleven_and_never_two() {
    assert_eq!(captures("4H", "7C 3D 4D AS 6S JC"), [hand("7C"), hand("3D 4D"), hand("6S AS")]);
    assert_eq!(captures("AH", "TC QC"), [hand("TC")]);
    assert!(complaint("4H", "7C 3D 4D", "7C 3D 4D").contains("one set"));
    assert!(complaint("4H", "7D", "7C").contains("in the pool"));
}

#[test]
fn a_card_that_can_capture_must_but_another_may_be_played() {
    for (played, pool) in [("4H", "7C"), ("KH", "KC"), ("JH", "9C")] {
        assert!(complaint(played, "", pool).contains("so it must"));
    }
    let mut game = dealt(Options::default(), 2, "4H 2C 9H 2D KH 2H QH 2S 7C 8C 8D 9C");
    assert!(matches!(play(&mut game, "4H", ""), Err(TableRefusal::Rules(Refusal::IllegalMove(_)))));
    assert_eq!(play(&mut game, "2C", "9C"), Err(Refusal::CardNotInHand(card("2C")).into()));
    play(&mut game, "KH", "").unwrap();
    assert_eq!(view(&game, "a").pool, cards("7C 8C 8D 9C KH"));
}

#[test]
fn a_pool_with_a_jack_three_queens_or_three_kings_is_a_misdeal() {
    for (pool, is_misdeal) in
        [("2C 3C 4C JD", true), ("QC QD 2C QS", true), ("KC KD KH KS", true), ("QC QD KC KD", false)]
    {
        for players in Sides::PLAYERS {
            let mut pack = Vec::from_iter(CardSet::DECK - hand(pool));
            pack.splice(4 * players..4 * players, cards(pool));
            assert_eq!(Pasur::new(Options::default(), players).misdeal(&pack).is_some(), is_misdeal, "{pool}");
        }
    }
}

#[test]
fn a_misdeal_is_followed_by_the_deals_next_shuffle_of_the_starting_order() {
    let (options, mut misdeals) = (games::Options::Pasur(Options::default()), 0);
    for key in (0..30).map(Key::from_seed) {
        let shuffle = |nth| Chance { shuffler: &key, deal: 1, seed: None }.reshuffle(nth, cards::deck().collect());
        let (nth, pack) =
            (0..).map(shuffle).enumerate().find(|(_, pack)| Game::new(&options, 3).misdeal(pack).is_none()).unwrap();
        let game = Fixture::from(Setup { key: key.clone(), ..setup(options.clone(), 3, vec![]) });
        assert_eq!((&view(&game, "a").pool[..], game.events.len()), (&pack[12..16], 4));
        misdeals += nth;
    }
    assert!(misdeals > 5);
}

#[test]
fn a_sur_needs_no_jack_an_earlier_batch_and_a_side_under_the_limit() {
    let (board, sweep) = (board_with(2, "7C"), taking("4H", "7C"));
    assert!(board.is_sur(sweep) && !board.is_sur(taking("JH", "7C")) && !board_with(2, "7C KC").is_sur(sweep));
    assert!(!board_with(2, "").is_sur(taking("4H", "")));
    for (players, to_play, is_sur) in [(2, 9, true), (2, 8, false), (3, 13, true), (3, 12, false), (4, 16, false)] {
        let mut late = board_with(players, "7C");
        late.to_play = to_play;
        assert_eq!(late.is_sur(sweep), is_sur, "{players} players, {to_play} cards");
    }
    for (points, is_sur) in [([49, 50, 0], true), ([50, 0, 0], false)] {
        let mut board = Board::new(Options::default(), Sides::new(2), BySide(points));
        board.pool = hand("7C");
        assert_eq!(board.is_sur(sweep), is_sur);
    }
}

#[test]
fn surs_cancel_once_every_side_has_one_unless_they_stand() {
    for (surs_stand, surs) in [(false, [0, 1, 0]), (true, [1, 2, 0])] {
        let mut game = dealt(Options { surs_stand, ..Options::default() }, 2, "AH 9D 2S 5D 3H 3S KD KC AC 2C 3C 4C");
        for (played, captured) in [("AH", "AC 2C 3C 4C"), ("9D", ""), ("2S", "9D"), ("5D", ""), ("3H", "")] {
            play(&mut game, played, captured).unwrap();
        }
        assert_eq!(view(&game, "a").board.surs.0, [0, 2, 0]);
        play(&mut game, "3S", "5D 3H").unwrap();
        let told = (events(&game)[1], events(&game).contains(&&Event::SursCancelled));
        assert_eq!((view(&game, "a").board.surs.0, told), (surs, (&Event::SurMade { seat: Seat::HOST }, !surs_stand)));
    }
}

#[test]
fn of_three_sides_surs_cancel_only_when_all_have_one() {
    let mut board = board_with(3, "");
    let surs = [0, 0, 1, 2, 2].map(|seat: u8| {
        (board.turn, board.pool) = (seat.try_into().unwrap(), hand("7C"));
        board = board.after(taking("4H", "7C"));
        board.surs.0
    });
    assert_eq!(surs, [[1, 0, 0], [2, 0, 0], [2, 1, 0], [1, 0, 0], [1, 0, 1]]);
}

#[test]
fn each_item_scores_and_of_three_the_third_has_the_clubs_when_two_tie() {
    let mut board = board_with(3, "");
    board.captured = BySide([hand("2C 3C 4C 5C 6C TD"), hand("7C 8C 9C TC JC AH AS JD"), hand("QC KC AC")]);
    board.surs = BySide([0, 2, 0]);
    let totals = |board: &Board| Vec::from_iter(board.sides.all().map(|side| Score::of(board, side).total()));
    assert_eq!(totals(&board), [2 + 3, 2 + 2 + 10, 7 + 1]);
    board.captured.0[2] = hand("KC AC");
    board.captured.0[0] |= hand("QC");
    assert_eq!(totals(&board), [7 + 2 + 3, 14, 1]);
}

#[test]
fn the_last_sweep_goes_to_whoever_captured_last_and_is_no_sur() {
    let (rng, mut not_the_last_player) = (&mut Key::from_seed(1).stream(0), 0);
    for (seed, players) in (0..30).zip(Sides::PLAYERS.cycle()) {
        let options = games::Options::Pasur(Options { surs_stand: true, ..Options::default() });
        let mut game = Fixture::from(Setup { key: Key::from_seed(seed), ..setup(options, players, vec![]) });
        let (mut capturer, mut surs, mut left) = (None, 0, CardSet::EMPTY);
        for played in 1..=48 {
            let (seat, before) = (game.table.turn(), view(&game, &game.waiting_for()));
            let chosen = *before.legal_moves().choose(rng).unwrap();
            game.play(&game.waiting_for(), games::Move::Pasur(chosen)).unwrap();
            left = if chosen.captured.is_empty() {
                before.board.pool | chosen.card.into()
            } else {
                before.board.pool - chosen.captured
            };
            capturer = seat.filter(|_| !chosen.captured.is_empty()).or(capturer);
            surs += i32::from(left.is_empty() && before.deck_count > 0 && !capture::JACKS.contains(chosen.card));
            let was_dealt = events(&game).iter().any(|event| matches!(event, Event::BatchDealt(_)));
            assert_eq!(was_dealt, played % (4 * players) == 0 && played < 48);
        }
        let sweep = Event::PoolSwept { seat: capturer.unwrap(), cards: left };
        assert_eq!(events(&game).contains(&&sweep), !left.is_empty());
        assert_eq!(view(&game, "a").scorecard.points.0.iter().sum::<i32>(), 20 + 5 * surs);
        not_the_last_player += usize::from(!left.is_empty() && capturer != Some(Seat::HOST));
    }
    assert!(not_the_last_player > 5);
}

/// The winners after a round that leaves the sides on `points`, if the `resigned` seats have given up.
fn winners(points: &[u8], resigned: &[u8]) -> Option<Vec<usize>> {
    let (mut game, mut seating) = (Pasur::new(Options::default(), points.len()), Seating::new(points.len()));
    resigned.iter().for_each(|&seat| seating.resign(Seat::try_from(seat).unwrap().into()));
    game.take_pack(&[]);
    game.evolve(seating, &Event::PoolLaid(Vec::new()));
    let score = |(side, &surs)| Score { surs, ..Score::of(&board_with(2, ""), side) };
    game.evolve(seating, &Event::RoundScored(Sides::new(points.len()).all().zip(points).map(score).collect()));
    game.winners(seating).map(|seats| seats.iter().map(Seat::number).collect())
}

#[test]
fn a_tie_at_the_target_does_not_end_the_game() {
    assert_eq!([winners(&[62, 62], &[]), winners(&[70, 10, 70], &[]), winners(&[61, 3], &[])], [None, None, None]);
    assert_eq!([winners(&[62, 61], &[]), winners(&[63, 63, 64], &[])], [Some(vec![0]), Some(vec![2])]);
}

#[test]
fn a_side_that_has_resigned_counts_for_neither_the_target_nor_the_lead() {
    assert_eq!([winners(&[90, 10, 20], &[0]), winners(&[90, 62, 20], &[0])], [None, Some(vec![1])]);
}

#[test]
fn the_chip_passes_every_round_and_an_abandoned_one_scores_nothing() {
    let mut game = Fixture::from(setup(games::Options::Pasur(Options::default()), 3, vec![]));
    assert_eq!(game.run(Command::Deal { redeal: true }), Err(Refusal::WrongGame("pasur".into()).into()));
    game.next_round();
    assert_eq!((game.dealer(), &*game.waiting_for(), game.table.phase()), ("b", "c", Phase::Playing));
    assert_eq!(*view(&game, "a").scorecard.rounds, [BySide::default()]);
}

/// The most moves that any hand can have, over every pool that has these `counts` of each number of pips, and
/// others of `lowest` pips or more that could have joined it. `ways[sum]` counts its sets with that sum.
fn most_moves(counts: &mut [usize; 11], ways: [usize; 11], lowest: usize, first_cards: usize) -> usize {
    let mut each = [0; 40];
    let outside = (1..=10).flat_map(|pips| std::iter::repeat_n(ways[11 - pips].max(2), 4 - counts[pips]));
    each.iter_mut().zip(outside).for_each(|(slot, moves)| *slot = moves);
    let mut most = each.select_nth_unstable(35).2.iter().sum();
    // The first four cards lie there whatever they add up to. A later one stays only if it captures nothing.
    if first_cards > 0 {
        most = most_moves(counts, ways, 1, 0);
    }
    for pips in lowest..=10 {
        if counts[pips] < 4 && (first_cards > 0 || ways[11 - pips] == 0) {
            let more = std::array::from_fn(|sum| ways[sum] + sum.checked_sub(pips).map_or(0, |rest| ways[rest]));
            counts[pips] += 1;
            most = most.max(most_moves(counts, more, pips, first_cards.saturating_sub(1)));
            counts[pips] -= 1;
        }
    }
    most
}

/// This is the figure in `docs/rules/pasur.md`.
#[test]
fn the_longest_list_of_moves_is_400_for_four_aces_and_a_pool_of_all_the_even_cards() {
    assert_eq!(most_moves(&mut [0; 11], std::array::from_fn(|sum| usize::from(sum == 0)), 1, 4), 400);

    let evens = "2C 2D 2H 2S 4C 4D 4H 4S 6C 6D 6H 6S 8C 8D 8H 8S TC TD TH TS";
    let mut game = dealt(Options::default(), 2, &format!("{evens} AC 3C AD 3D AH 3H AS 3S"));
    for _ in 0..16 {
        let (player, first) = (game.waiting_for(), view(&game, &game.waiting_for()).legal_moves()[0]);
        game.play(&player, games::Move::Pasur(first)).unwrap();
    }
    let moves = view(&game, "b").legal_moves();
    let sums_to_ten = |play: &Move| play.captured.into_iter().flat_map(capture::pips).sum::<u8>() == 10;
    let distinct = std::collections::BTreeSet::from_iter(
        moves.iter().map(|play| (play.card, Vec::<Card>::from_iter(play.captured))),
    );
    assert!(moves.len() == 400 && distinct.len() == 400 && moves.iter().all(sums_to_ten));
    let Some(games::Move::Pasur(hint)) = game.table.thought(game.table.turn().unwrap(), Skill::Strong)() else {
        panic!()
    };
    assert!(moves.contains(&hint));
}
