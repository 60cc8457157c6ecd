//! The engine's pure modules, compiled into a benchmark, so that the library need not export them.

#![allow(unused, reason = "a benchmark uses only part of them")]

#[path = "../../src/cards/mod.rs"]
pub mod cards;
#[path = "../../src/games/mod.rs"]
pub mod games;
#[path = "../../src/kit/mod.rs"]
pub mod kit;
#[path = "../../src/kit_games/mod.rs"]
pub mod kit_games;
#[path = "../../src/seating/mod.rs"]
pub mod seating;
#[path = "../../src/table/mod.rs"]
pub mod table;

use games::{Options, Skill};
use table::{Change, Clocks, Player, Setup, Table, Time};

/// A kit game with its default options.
pub fn on_the_kit<G: kit::Game>(players: usize) -> Options {
    let game = games::kit::Registered::of::<G>();
    Options::Kit(game.plan(players, game.settings().map(|(_, spec)| spec.default).collect()).expect("sound rules"))
}

/// Starts a seeded game with one of these bots in each seat.
pub fn start(options: Options, seed: i64, bots: &[Skill]) -> Change {
    let player =
        |(seat, &bot): (usize, &Skill)| Player { id: seat.to_string().into(), name: Box::default(), bot: Some(bot) };
    let setup = Setup {
        id: "bench".into(),
        players: bots.iter().enumerate().map(player).collect(),
        options,
        draw_for_dealer: false,
        starting_scores: Box::default(),
        key: cards::Key::from_seed(seed),
        is_seeded: true,
        fixed_deal: true,
        decks: Vec::new(),
        verifiable_deals: false,
        clocks: Clocks::default(),
        absence: Default::default(),
        labels: Default::default(),
        imported: None,
    };
    Table::start(setup.into(), Time(0))
}
