use rand::{RngExt, seq::IndexedRandom};

use super::{playout::Sampler, *};
use crate::{
    cards::{Key, notation::*},
    games::{
        self, Game, Phase,
        golf::{FlipMode, Golf, Options},
        lawful::Lawful,
    },
    seating::{BySeat, SeatSet},
    table::testing::*,
};

/// `own` is to move, against `rival`. `--` is face down.
fn sight(own: &str, rival: &str, top: &str) -> Sight {
    let mut grids = BySeat([[Face::DOWN; 6]; 6]);
    for (faces, text) in grids.0.iter_mut().zip([own, rival]) {
        for (face, text) in faces.iter_mut().zip(text.split(' ')).filter(|(_, text)| *text != "--") {
            *face = card(text).into();
        }
    }
    Sight { seat: Seat::HOST, seats: SeatSet::first(2), grids, top: card(top).into(), last_turns: None, turns: 8 }
}

fn normal(options: Options) -> Normal {
    let odds = || Odds::among(options.pack().into_iter().map(Face::from));
    Normal::new(options, odds(), odds())
}

/// What the normal bot does with a drawn card.
fn placing(options: Options, drawn: &str, own: &str, rival: &str) -> Move {
    normal(options).choose(&sight(own, rival, "QS"), Asked::Place(card(drawn).into()))
}

fn swap(index: u8) -> Move {
    Move::Swap(index.try_into().unwrap())
}

#[test]
fn the_normal_bot_pairs_its_nines_but_not_its_twos() {
    let standard = Options::standard(2);
    assert_eq!(placing(standard, "9H", "KC 9C -- -- -- --", "--"), swap(4));
    assert_ne!(placing(standard, "2H", "KC 2C -- -- -- --", "--"), swap(4));
}

#[test]
fn the_normal_bot_values_cards_by_the_house_rules() {
    let standard = Options::standard(2);
    assert_eq!(placing(standard, "TH", "8C KC AC 3D KD --", "--"), Move::Discard);
    assert_eq!(placing(Options { ten_penny: true, ..standard }, "TH", "8C KC AC 3D KD --", "--"), swap(0));
}

#[test]
fn the_normal_bot_goes_out_when_ahead_and_not_when_clearly_behind() {
    let (standard, own) = (Options::standard(2), "3C 4C QC 4D 3D --");
    assert_eq!(placing(standard, "QH", own, "TC JC -- -- -- --"), swap(5));
    assert_ne!(placing(standard, "QH", own, "KC 2C 5C KD AC 5D"), swap(5));
}

#[test]
fn the_normal_bot_does_not_discard_into_a_flip_that_puts_it_out_far_behind() {
    let (standard, own, rival) = (Options::standard(2), "JC 9C TD 8C 7C --", "KC KD AC KH KS --");
    assert_eq!(placing(standard, "QC", own, rival), Move::Discard);
    let choice = placing(Options { flip_mode: FlipMode::Always, ..standard }, "QC", own, rival);
    assert!([swap(0), swap(2)].contains(&choice), "{choice:?}");
}

#[test]
fn the_normal_bot_knows_the_bonuses_and_the_knock() {
    let (standard, hidden) = (Options::standard(2), "-- -- -- -- -- --");
    let kings = "KC KD 9C KH AC --";
    assert_eq!(placing(standard, "KS", kings, hidden), swap(2));
    assert_eq!(placing(Options { four_of_a_kind: true, ..standard }, "KS", kings, hidden), swap(4));

    let (on_21, low) = ("9C 5C AC KD 3D --", "KC AD 3C KH AH --");
    assert_ne!(placing(standard, "3H", on_21, low), swap(5));
    assert_eq!(placing(Options { blackjack: true, ..standard }, "3H", on_21, low), swap(5));

    let (own, level) = ("3C KC AC KD AD --", "3D KH AH KS AS --");
    assert_eq!(placing(Options { knock_bonus: true, ..standard }, "5H", own, level), swap(5));
    assert_ne!(placing(Options { knock_penalty: true, ..standard }, "5H", own, level), swap(5));

    let start = |options| normal(options).choose(&sight("KC KD AC KH -- --", "QC 9C TC 8D -- --", "7S"), Asked::Start);
    assert_eq!(start(Options { knock_early: true, ..standard }), Move::Knock);
}

/// `b` has gone out on 11. `a` is to move and shows 5, with one card down and a five on the pile.
fn last_turn_of_the_first_round(rounds: u8) -> Fixture {
    let pack = cards("KC KD AC AD 9C 8C 9D 8D 9H 8H 5C JC TC 3C KH AH AS 6C 3D KS QC");
    let mut game = Fixture::stacked(games::Options::Golf(Options { rounds, ..Options::standard(2) }), 2, &pack);
    let flips =
        ["a", "b"].into_iter().flat_map(|player| [0, 1].map(|slot| (player, Move::Flip(slot.try_into().unwrap()))));
    let turns =
        (0..7).flat_map(|turn| [Move::Draw, swap(2 + turn / 2)].map(|play| (["b", "a"][usize::from(turn % 2)], play)));
    flips.chain(turns).for_each(|(player, play)| game.play(player, games::Move::Golf(play)).unwrap());
    game
}

#[test]
fn a_certain_win_of_the_game_is_taken_over_a_better_average() {
    for (skill, seed) in
        [Skill::Normal, Skill::Strong].into_iter().flat_map(|skill| (0..5).map(move |seed| (skill, seed)))
    {
        let choice = |rounds| {
            last_turn_of_the_first_round(rounds)
                .table
                .view(Some(Seat::HOST))
                .choose(skill, &mut Key::from_seed(seed).stream(0))
        };
        assert_eq!(choice(1), Some(games::Move::Golf(Move::TakeDiscard(5.try_into().unwrap()))), "{skill:?}");
        assert_eq!(choice(9), Some(games::Move::Golf(Move::Draw)), "{skill:?}");
    }
}

#[test]
fn after_a_reshuffle_a_draw_is_judged_by_the_old_pile() {
    let games::View::Golf(mut view) = last_turn_of_the_first_round(9).table.view(Some(Seat::HOST)) else {
        unreachable!()
    };
    view.memory.restocked = Some(Tally::of(&cards("QC QD TS TD")));
    assert_eq!(
        choose(&view, Skill::Normal, &mut Key::from_seed(1).stream(0)),
        Some(Move::TakeDiscard(5.try_into().unwrap()))
    );
}

#[test]
fn the_search_tries_no_move_that_spoils_the_grid_or_goes_out_far_behind() {
    let tried = |own, rival, drawn| {
        let (normal, sight, asked) =
            (normal(Options::standard(2)), sight(own, rival, "QS"), Asked::Place(card(drawn).into()));
        Vec::from_iter((0..6).filter(|&slot| strong::is_sensible(&normal, &sight, asked, swap(slot))))
    };
    assert_eq!(tried("4C 9C 7C KD -- --", "-- -- -- -- -- --", "7H"), [1, 2, 4, 5]);
    assert_eq!(tried("QC 9C TC JD 8D --", "KC KD AC KH KS --", "7H"), [0, 1, 2, 3, 4]);
    assert_eq!(tried("QC 6C -- -- -- --", "-- -- -- -- -- --", "QH"), [0, 3]);
}

fn random_table(seed: i64) -> (Fixture, impl Rng) {
    let mut rng = Key::from_seed(seed).stream(0);
    let (options, players) = Golf::random_options(&mut rng);
    (Fixture::from(crate::table::Setup { key: Key::from_seed(seed), ..setup(options, players, vec![]) }), rng)
}

#[test]
fn every_bot_finishes_its_rounds_under_any_house_rules() {
    for (skill, tables) in [(Skill::Easy, 300), (Skill::Normal, 300), (Skill::Strong, 4)] {
        for seed in 0..tables {
            let (mut game, _) = random_table(seed);
            while let Some(seat) = game.table.waiting_for().iter().next() {
                game.run(game.table.move_for(seat, game.table.thought(seat, skill)().unwrap())).unwrap();
                assert!(game.table.version() < 400, "{skill:?} dawdles at table {seed}");
            }
        }
    }
}

/// Given the true hidden cards, each move takes a playout where it takes the real round.
#[test]
fn a_playout_follows_the_real_rules_and_a_guess_uses_the_real_cards() {
    let sorted = |faces: Vec<Face>| {
        let mut indexes: Vec<_> = faces.into_iter().map(Face::index).collect();
        indexes.sort_unstable();
        indexes
    };
    let mut reshuffled = 0;
    for seed in 0..200 {
        let (mut game, mut rng) = random_table(seed);
        while let Some(seat) = game.table.waiting_for().iter().next() {
            let (Game::Golf(Golf { round, .. }), games::View::Golf(view)) =
                (game.table.game().clone(), game.table.view(Some(seat)))
            else {
                unreachable!()
            };
            let moves = view.legal_moves();
            let play = if rng.random() { moves[0] } else { *moves.choose(&mut rng).unwrap() };
            game.run(game.table.move_for(seat, games::Move::Golf(play))).unwrap();
            if view.opening || round.stock.is_empty() {
                continue;
            }

            let guess = Sampler::new(&view, Sight::of(&view, seat), view.to_move.unwrap().1.into()).deal(&mut rng);
            let mut playout = guess.clone();
            playout.stock = round.stock.iter().map(|&card| card.into()).collect();
            round.grids(view.seating).for_each(|(seat, grid)| playout.hidden[seat] = grid.cards().map(Face::from));
            let [guessed, real] =
                [&guess, &playout].map(|each| sorted([each.hidden.0.as_flattened(), &each.stock].concat()));
            assert_eq!(guessed, real);
            if round.reshuffles > 0 {
                assert_eq!(sorted(guess.stock), sorted(playout.stock.clone()));
                reshuffled += 1;
            }

            playout.play(&view.options, play, &mut rng);
            let games::View::Golf(after) = game.table.view(game.table.turn()) else { unreachable!() };
            assert_eq!(playout.asked, after.to_move.map(|(_, step)| step.into()));
            assert_eq!(playout.sight, Sight::of(&after, game.table.turn().unwrap_or(seat)));
            if matches!(game.table.phase(), Phase::RoundOver | Phase::GameOver) {
                assert!(
                    playout
                        .scores(&view.options)
                        .iter()
                        .all(|score| score.total() == after.scorecard.total(score.seat))
                );
            }
        }
    }
    assert!(reshuffled > 100);
}

#[test]
fn every_line_of_play_under_one_guess_meets_the_same_cards() {
    let games::View::Golf(view) = last_turn_of_the_first_round(9).table.view(Some(Seat::HOST)) else { unreachable!() };
    let (mut rng, hidden) = (Key::from_seed(1).stream(0), "-- -- -- -- -- --");
    let guess = Sampler::new(&view, sight(hidden, hidden, "5H"), Asked::Start).deal(&mut rng);
    let mut after = |moves: &[Move]| {
        let mut playout = guess.clone();
        for &play in moves {
            playout.share_luck(play);
            playout.play(&view.options, play, &mut rng);
        }
        (playout.sight.top, playout.stock.last().copied())
    };
    let take = |index: u8| Move::TakeDiscard(index.try_into().unwrap());
    assert_eq!([after(&[take(3)]), after(&[Move::Draw, swap(5)])], [after(&[take(0)]); 2]);
}
