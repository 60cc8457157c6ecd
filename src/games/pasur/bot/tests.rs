use super::*;
use crate::{
    cards::{Key, notation::*},
    games::{
        self,
        pasur::{Options, Score, board::Board, capture, tests::*},
        search::Measure,
    },
    seating::Side,
    table::{Setup, testing::*},
};

/// The card that the normal bot plays from `held`, early in a round for two.
fn choice(pool: &str, held: &str) -> Move {
    let board = board_with(2, pool);
    habit::play(habit::network(board.sides), &board, &Reading::default(), hand(held), &mut 0).unwrap()
}

#[test]
fn it_prefers_clubs_scoring_cards_and_surs() {
    assert_eq!(choice("5H 5C KD QD", "6S").captured, hand("5C"));
    assert_eq!(choice("TC TD KD QD", "AS").captured, hand("TD"));
    assert_eq!(choice("4H 3H 8C", "3S 4D").card, card("3S"));
    assert_eq!(choice("4C 3H", "7C 4D").card, card("4D"));
}

#[test]
fn it_saves_a_jack_for_a_pool_that_is_worth_one() {
    assert_eq!(choice("9H 8S KD", "JH QS 7D 6D").captured, hand(""));
    assert_eq!(choice("9C TD 2C", "JH QS 7D 6D").card, card("JH"));
}

#[test]
fn it_avoids_leaving_a_pool_that_one_card_can_clear() {
    assert_eq!(choice("4H", "2D 9S").card, card("9S"));
    assert_eq!(choice("KH 5S", "6D 9S").card, card("9S"));
}

#[test]
fn it_keeps_the_ten_of_diamonds_back_while_it_has_a_worthless_card() {
    assert_ne!(choice("KH QS", "TD AH 9S 8S").card, card("TD"));
    let laid = Move { card: card("TD"), captured: hand("") };
    assert_eq!(["TD AH 9S", "TD AH 9C"].map(|held| habit::is_usual(laid, hand(held))), [false, true]);
}

#[test]
fn a_card_laid_down_shows_that_its_player_could_not_capture() {
    let (board, mut reading) = (board_with(2, "2H 4S KD"), Reading::default());
    reading.note(&board, Move { card: card("TS"), captured: hand("") });
    assert_eq!(reading.lacks[board.turn].of_suit(crate::cards::Suit::Clubs), hand("5C 7C 9C KC"));
}

#[test]
fn the_weights_are_for_todays_features() {
    habit::WEIGHTS.into_iter().for_each(habit::Network::check);
}

/// With no pruning.
fn best_lead(board: &Board, hands: [crate::cards::CardSet; 2], side: Side) -> i32 {
    let after = |play: Move| best_lead(&board.after(play), [hands[1], hands[0] - play.card.into()], side);
    let leads = capture::moves(hands[0], board.pool).into_iter().map(after);
    let best = if board.sides.of(board.turn) == side { leads.max() } else { leads.min() };
    let points = |side| Score::of(board, side).total();
    best.unwrap_or_else(|| board.sides.rivals(side).map(|rival| points(side) - points(rival)).sum())
}

#[test]
fn both_bots_play_the_last_batch_for_two_as_well_as_if_they_saw_both_hands() {
    let (rng, mut better_than_habit) = (&mut Key::from_seed(1).stream(0), 0);
    for seed in 0..200 {
        let options = games::Options::Pasur(Options::default());
        let mut game = Fixture::from(Setup { key: Key::from_seed(seed), ..setup(options, 2, vec![]) });
        while view(&game, "a").deck_count > 0 {
            let (player, seen) = (game.waiting_for(), view(&game, &game.waiting_for()));
            game.play(&player, games::Move::Pasur(choose(&seen, Skill::Normal, rng).unwrap())).unwrap();
        }
        let (ours, theirs) = (view(&game, "b"), view(&game, "a").hand);
        let side = ours.board.sides.of(ours.board.turn);
        let lead = |play: Move| best_lead(&ours.board.after(play), [theirs, ours.hand - play.card.into()], side);
        let best = best_lead(&ours.board, [ours.hand, theirs], side);
        assert_eq!([Skill::Normal, Skill::Strong].map(|skill| lead(choose(&ours, skill, rng).unwrap())), [best; 2]);
        let habit = habit::play(habit::network(ours.board.sides), &ours.board, &Reading::default(), ours.hand, &mut 0);
        better_than_habit += usize::from(best > lead(habit.unwrap()));
    }
    assert!(better_than_habit > 5, "{better_than_habit}");
}

#[test]
fn a_round_is_judged_by_what_it_does_to_the_game() {
    let game = Fixture::from(setup(games::Options::Pasur(Options::default()), 3, vec![]));
    let mut view = view(&game, "b");
    // The viewer's side is the second. Each ending gives it the ten of diamonds, and a rival the clubs.
    let ending = |view: &View, rival: usize| {
        let mut board = view.board;
        board.to_play = 0;
        (board.captured.0[1], board.captured.0[rival]) = (hand("TD"), hand("3C"));
        stakes::worth(view, &board, Measure::Worth)
    };
    view.scorecard.points.0 = [58, 60, 20];
    assert!(ending(&view, 0) < 0.1 && ending(&view, 2) > 0.9);
    view.scorecard.points.0 = [45, 58, 20];
    assert!(ending(&view, 0) < 0.85, "61 points have not won yet");
    view.scorecard.points.0 = [58, 60, 20];
    view.contenders = view.contenders.without(crate::seating::Seat::HOST);
    assert!(ending(&view, 0) > 0.9, "a side that has resigned cannot win");
}
