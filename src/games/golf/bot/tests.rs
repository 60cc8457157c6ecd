use rand::{RngExt, seq::IndexedRandom};

use super::{normal::Normal, playout::Sampler, sight::Sight, *};
use crate::{
    cards::{Key, notation::*},
    games::{
        self, Game, Phase,
        golf::{Golf, Options},
        lawful::Lawful,
    },
    seating::{BySeat, SeatSet},
    table::testing::*,
};

/// What the normal bot does with a drawn card. `--` is face down.
fn placing(options: Options, drawn: &str, own: &str, rival: &str) -> Move {
    let mut grids = BySeat([[Face::DOWN; 6]; 6]);
    for (faces, text) in grids.0.iter_mut().zip([own, rival]) {
        for (face, text) in faces.iter_mut().zip(text.split(' ')).filter(|(_, text)| *text != "--") {
            *face = card(text).into();
        }
    }
    let sight =
        Sight { seat: Seat::HOST, seats: SeatSet::first(2), grids, top: Face::DOWN, last_turns: None, turns: 8 };
    Normal::new(&options).choose(&sight, Asked::Place(card(drawn).into()))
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
    assert_eq!(placing(standard, "TH", "8C KC -- -- -- --", "--"), Move::Discard);
    assert_eq!(placing(Options { ten_penny: true, ..standard }, "TH", "8C KC -- -- -- --", "--"), swap(0));
}

#[test]
fn the_normal_bot_goes_out_when_ahead_and_not_when_clearly_behind() {
    let (standard, own) = (Options::standard(2), "3C 4C QC 4D 3D --");
    assert_eq!(placing(standard, "QH", own, "TC JC -- -- -- --"), swap(5));
    assert_ne!(placing(standard, "QH", own, "KC 2C 5C KD AC 5D"), swap(5));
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
