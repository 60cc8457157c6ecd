use super::{face::Face, scoring::score_round, *};
use crate::{
    cards::{Card, notation::*},
    games::{self, Phase, Refusal},
    seating::{Seat, SeatSet},
    table::{TableRefusal, testing::*},
};

const STANDARD: fn() -> Options = || Options::standard(4);

fn slot(index: u8) -> Slot {
    index.try_into().unwrap()
}

fn table(players: usize, options: Options) -> Fixture {
    Fixture::stacked(games::Options::Golf(options), players, &[])
}

/// With no opening flips, and `flip_as_action` to hurry a round along.
fn quick_table(players: usize, options: Options) -> Fixture {
    table(players, Options { initial_flips: 0, flip_as_action: true, ..options })
}

fn view(game: &Fixture, player: &str) -> View {
    let games::View::Golf(view) = game.table.view(game.table.find(player)) else { unreachable!() };
    view
}

fn play(game: &mut Fixture, player: &str, play: Move) -> Result<(), TableRefusal> {
    game.play(player, games::Move::Golf(play))
}

fn pass(game: &mut Fixture) {
    let player = game.waiting_for();
    play(game, &player, Move::Draw).unwrap();
    play(game, &player, Move::Discard).unwrap();
}

/// `b` turns up `flips` cards, while everybody else passes.
fn flip_as_b(game: &mut Fixture, flips: u8) {
    for index in 0..flips {
        while game.waiting_for() != "b" {
            pass(game);
        }
        play(game, "b", Move::Flip(slot(index))).unwrap();
    }
}

fn is_illegal(outcome: Result<(), TableRefusal>) -> bool {
    matches!(outcome, Err(TableRefusal::Rules(Refusal::IllegalMove(_))))
}

/// The first grid's player went out.
fn scores(options: Options, grids: &[&str]) -> Vec<i32> {
    let faces = |grid: &&str| <[Card; SLOTS]>::try_from(cards(grid)).unwrap().map(Face::from);
    let seated = SeatSet::first(grids.len()).iter().zip(grids.iter().map(faces));
    score_round(&options, seated, Some(Seat::HOST)).iter().map(Score::total).collect()
}

#[test]
fn cards_go_round_one_at_a_time_and_their_owners_do_not_see_them() {
    let mut game = table(2, STANDARD());
    assert_eq!(view(&game, "b").grids.0, [[None; SLOTS]; 6]);
    assert_eq!((view(&game, "b").pile, view(&game, "b").stock_count), (cards("AC"), 39));
    play(&mut game, "b", Move::Flip(slot(0))).unwrap();
    play(&mut game, "a", Move::Flip(slot(5))).unwrap();
    let shown: Vec<Card> = view(&game, "a").grids.0.into_iter().flatten().flatten().collect();
    assert_eq!(shown, cards("KC 2C"));
}

#[test]
fn only_its_holder_sees_a_drawn_card() {
    let mut game = quick_table(2, STANDARD());
    play(&mut game, "b", Move::Draw).unwrap();
    assert_eq!(["b", "a", "spectator"].map(|viewer| view(&game, viewer).drawn_card()), [Some(card("2D")), None, None]);
    assert!(view(&game, "a").holds_drawn_card);
}

#[test]
fn the_opening_flips_are_two_different_cards() {
    let mut game = table(2, STANDARD());
    play(&mut game, "a", Move::Flip(slot(0))).unwrap();
    assert!(is_illegal(play(&mut game, "a", Move::Flip(slot(0)))));
    assert!(matches!(play(&mut game, "a", Move::Draw), Err(TableRefusal::Rules(Refusal::WrongPhase(_)))));
    play(&mut game, "a", Move::Flip(slot(1))).unwrap();
    assert_eq!(play(&mut game, "a", Move::Flip(slot(2))), Err(Refusal::NotYourTurn.into()));
    assert_eq!((game.table.phase(), game.waiting_for()), (Phase::InitialFlip, "b".into()));
}

#[test]
fn a_player_neither_flips_without_drawing_nor_draws_while_owing_a_flip() {
    let mut game = table(2, Options { initial_flips: 0, flip_mode: FlipMode::Always, ..STANDARD() });
    assert!(is_illegal(play(&mut game, "b", Move::Flip(slot(0)))));
    pass(&mut game);
    for refused in [Move::Draw, Move::TakeDiscard(slot(0)), Move::SkipFlip] {
        assert!(is_illegal(play(&mut game, "b", refused)), "{refused:?}");
    }
    play(&mut game, "b", Move::Flip(slot(0))).unwrap();
    assert_eq!(game.waiting_for(), "a");
}

#[test]
fn the_endgame_flip_is_offered_once_anybody_is_down_to_one_card() {
    let mut game = quick_table(2, Options { flip_mode: FlipMode::Endgame, ..STANDARD() });
    flip_as_b(&mut game, 5);
    pass(&mut game);
    assert!(view(&game, "a").legal_moves().contains(&Move::SkipFlip));
    play(&mut game, "a", Move::SkipFlip).unwrap();
    assert_eq!(game.waiting_for(), "b");
}

#[test]
fn a_knock_needs_one_or_two_cards_face_down() {
    for (flips, allowed) in [(3, false), (4, true)] {
        let mut game = quick_table(2, Options { knock_early: true, ..STANDARD() });
        flip_as_b(&mut game, flips);
        pass(&mut game);
        assert_eq!(play(&mut game, "b", Move::Knock).is_ok(), allowed);
        assert_eq!(game.table.phase() == Phase::FinalTurn, allowed);
    }
}

#[test]
fn an_empty_stock_is_made_again_from_all_but_the_top_of_the_pile() {
    let mut game = quick_table(2, STANDARD());
    (0..39).for_each(|_| pass(&mut game));
    play(&mut game, "a", Move::Draw).unwrap();
    assert_eq!((view(&game, "a").pile, view(&game, "a").stock_count), (cards("AS"), 38));
}

#[test]
fn each_other_player_gets_one_last_turn_which_turns_their_cards_up() {
    let mut game = quick_table(3, STANDARD());
    flip_as_b(&mut game, 6);
    pass(&mut game);
    let face_up = view(&game, "a").grids.0.map(|grid| grid.iter().flatten().count());
    assert_eq!((game.table.phase(), &face_up[..3]), (Phase::FinalTurn, &[0, 6, 6][..]));
    pass(&mut game);
    assert_eq!(game.table.phase(), Phase::RoundOver);
}

#[test]
fn play_starts_when_the_last_player_yet_to_flip_leaves() {
    let mut game = table(3, Options { initial_flips: 1, ..STANDARD() });
    play(&mut game, "a", Move::Flip(slot(0))).unwrap();
    play(&mut game, "c", Move::Flip(slot(0))).unwrap();
    game.remove("b");
    assert_eq!((game.table.phase(), game.waiting_for()), (Phase::Playing, "c".into()));
}

#[test]
fn a_drawn_card_leaves_with_its_holder() {
    let mut game = quick_table(3, STANDARD());
    play(&mut game, "b", Move::Draw).unwrap();
    let before = view(&game, "c");
    game.remove("b");
    let after = view(&game, "c");
    assert_eq!((after.holds_drawn_card, after.drawn_card(), after.legal_moves()[0]), (false, None, Move::Draw));
    assert_eq!((after.pile, after.stock_count), (before.pile, before.stock_count));
}

#[test]
fn last_turns_outlast_the_finisher_and_nobody_gets_the_knock() {
    let mut game = quick_table(4, Options { knock_bonus: true, knock_penalty: true, ..STANDARD() });
    flip_as_b(&mut game, 6);
    game.remove("b");
    assert_eq!((view(&game, "a").finisher, game.waiting_for()), (None, "c".into()));
    game.remove("d");
    pass(&mut game);
    game.remove("a");
    let Some(crate::table::Event::Game(games::GameEvent::Golf(Event::RoundScored(scores)))) = game.events.last() else {
        panic!("the round should end when nobody is owed a turn: {:?}", game.events)
    };
    assert_eq!((scores.len(), scores[0].adjustments.len()), (1, 0));
}

#[test]
fn an_abandoned_round_counts_but_wins_nothing() {
    let mut game = table(2, Options { rounds: 2, ..STANDARD() });
    game.next_round();
    game.next_round();
    let over = view(&game, "a");
    assert_eq!((game.table.round(), game.winners()), (2, String::new()));
    assert_eq!((over.scorecard.scores(Seat::HOST), over.scorecard.rounds_won(Seat::HOST)), (&[0, 0][..], 0));
    assert_eq!(over.grids.0, [[None; SLOTS]; 6]);
}

#[test]
fn a_tie_shares_the_win() {
    let options = Options { rounds: 1, initial_flips: 0, flip_as_action: true, ..STANDARD() };
    let mut game = Fixture::stacked(games::Options::Golf(options), 2, &cards("2C 2D 3C 3D 4C 4D 5C 5D 6C 6D 7C 7D"));
    flip_as_b(&mut game, 6);
    pass(&mut game);
    assert_eq!((game.table.phase(), game.winners()), (Phase::GameOver, "ab".into()));
}

#[test]
fn cards_and_columns_count_by_the_house_rules() {
    let with = |change: fn(&mut Options)| {
        let mut options = Options { jokers: Jokers::Standard, ..STANDARD() };
        change(&mut options);
        options
    };
    for (options, grid, score) in [
        (with(|_| {}), "AC 2C TC JC QC KC", 29),
        (with(|_| {}), "9C 2C XX 9D 2D XX", 0),
        (with(|_| {}), "9C 9D XX 3C 4C KC", 23),
        (with(|o| o.jokers = Jokers::LuckySwing), "XX KC KD KH KC KD", -5),
        (with(|o| o.eagle_eye = true), "XX XX 5C XX 3C 5D", 1),
        (with(|o| o.super_kings = true), "KC KD 5C 4C KH 5D", 2),
        (with(|o| o.ten_penny = true), "TC 5C 6C 3C 5D 6D", 4),
        (with(|o| o.one_eyed_jacks = true), "JH JS JC AC AD AH", 13),
        (with(|o| o.negative_pairs_keep_value = true), "2C XX 9C 2D XX 9D", -8),
        (with(|o| o.wolfpack = true), "JC JD AC JH JS KC", -19),
        (with(|o| o.wolfpack = true), "QC QD AC QH QS KC", 1),
        (with(|o| o.four_of_a_kind = true), "QC QD QC QH QS QD", -20),
        (with(|o| (o.wolfpack, o.four_of_a_kind) = (true, true)), "JC JD AC JH JS KC", -39),
        (with(|o| o.blackjack = true), "TC TD AC KC KD KH", 0),
    ] {
        assert_eq!(scores(options, &[grid]), [score], "{grid}");
    }
}

#[test]
fn each_bonus_and_penalty_sees_the_scores_that_the_last_one_left() {
    let (eight, five, thirteen) = ("8C KC KD KH KC KD", "5C KC KD KH KC KD", "TC 3C KD KH KC KD");
    let knock = Options { knock_penalty: true, knock_bonus: true, ..STANDARD() };
    assert_eq!(scores(knock, &[five, five]), [0, 5], "a tie does not beat the finisher");
    assert_eq!(scores(knock, &[eight, five]), [13, 5]);
    let all = Options { underdog_bonus: true, tied_shame: true, ..knock };
    assert_eq!(scores(all, &[eight, five, thirteen]), [18, 2, 18]);
}
