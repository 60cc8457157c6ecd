//! What tests the whole engine from inside. None of it is in the program.

pub mod fuzzing;
#[cfg(test)]
mod imports;
#[cfg(test)]
mod kit;
mod kit_games;
#[cfg(test)]
mod laws;
#[cfg(test)]
mod layers;
#[cfg(test)]
pub mod scripted_store;
#[cfg(test)]
mod simulation;

use crate::games::{Options, golf::Golf, hokm::Hokm, kit::Kit, lawful::Lawful, pasur::Pasur};

type Rng = rand::rngs::Xoshiro256PlusPlus;

/// Any table of any game, and its number of players.
fn random_table(rng: &mut Rng) -> (Options, usize) {
    let games = [Golf::random_options, Hokm::random_options, Pasur::random_options, Kit::random_options];
    games[crate::cards::below(games.len(), rng)](rng)
}

/// The laws spend a quarter of their time in the system's allocator.
#[cfg(test)]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
