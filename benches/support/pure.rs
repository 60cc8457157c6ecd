//! The engine's pure modules, compiled into a benchmark, so that the library need not export them.

#![allow(unused, reason = "a benchmark uses only part of them")]

#[path = "../../src/cards/mod.rs"]
pub mod cards;
#[path = "../../src/games/mod.rs"]
pub mod games;
#[path = "../../src/seating/mod.rs"]
pub mod seating;
#[path = "../../src/table/mod.rs"]
pub mod table;

use games::{Options, Skill};
use table::{Change, Clocks, Player, Setup, Table, Time};

/// Starts a seeded game of four bots, with `sides[0]` in the even seats and `sides[1]` in the odd.
pub fn start(options: Options, seed: i64, sides: [Skill; 2]) -> Change {
    let player = |seat: usize| Player { id: seat.to_string().into(), name: Box::default(), bot: Some(sides[seat % 2]) };
    let setup = Setup {
        id: "bench".into(),
        players: (0..4).map(player).collect(),
        options,
        draw_for_dealer: false,
        key: cards::Key::from_seed(seed),
        fixed_deal: true,
        decks: Vec::new(),
        verifiable_deals: false,
        clocks: Clocks::default(),
        absence: Default::default(),
        labels: Default::default(),
    };
    Table::start(setup.into(), Time(0))
}
