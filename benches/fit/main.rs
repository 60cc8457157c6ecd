//! Fits a bot's weights by self-play, and writes them into `src/`: `cargo bench --bench fit -- GAME PLAYERS [STEPS] [SEED]`.
//!
//! It starts from random weights and meets no opponent but itself, so the same arguments give the same file.

// The games on the kit are then built on this copy of it.
extern crate self as croupier;

mod hokm;
mod learner;
mod pasur;
#[path = "../support/pure.rs"]
mod pure;

use pure::{cards, games, kit, seating, table};

/// As the weights in `src/` were fitted.
const SEED: u64 = 1;

fn main() {
    let args = Vec::from_iter(std::env::args().skip(1).filter(|arg| arg != "--bench"));
    let number = |nth: usize| args.get(nth).map(|arg| arg.parse::<u64>().expect("a whole number"));
    let fit = match args.first().map(String::as_str) {
        Some("hokm") => learner::fit::<hokm::Hand>,
        Some("pasur") => learner::fit::<pasur::Deal>,
        _ => return println!("To fit a bot, name hokm or pasur, and 2, 3 or 4 players."),
    };
    let players = number(1).filter(|players| (2..=4).contains(players)).expect("2, 3 or 4 players");
    let weights = fit(seating::Sides::new(players as usize), number(2), number(3).unwrap_or(SEED));
    let path = format!("{}/src/games/{}/bot/weights/{players}.txt", env!("CARGO_MANIFEST_DIR"), args[0]);
    std::fs::write(&path, weights).expect("the weights are written");
    println!("Wrote {path}");
}
