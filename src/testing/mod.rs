//! What tests the whole engine from inside. None of it is in the program.

pub mod fuzzing;
#[cfg(test)]
mod laws;
#[cfg(test)]
mod layers;
#[cfg(test)]
pub mod scripted_store;
#[cfg(test)]
mod simulation;

type Rng = rand::rngs::Xoshiro256PlusPlus;
