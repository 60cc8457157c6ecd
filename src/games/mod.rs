//! The games. Each implements [`Rules`] in a folder of its own, and they meet in [`Game`].

mod advice;
mod any;
mod batch;
mod chance;
pub mod golf;
pub mod hokm;
pub mod kit;
#[cfg(any(test, fuzzing))]
pub mod lawful;
pub mod network;
pub mod pasur;
mod refusal;
mod rules;
mod search;
mod secret;
mod words;

pub use advice::Choice;
pub use any::{Game, GameEvent, Move, Options, View};
pub use batch::{Batch, Hands};
pub use chance::{Chance, Rerun, Shuffler, Shuffles, bot_generator};
pub use refusal::Refusal;
pub use rules::{MOST_POINTS, Phase, Rules, Skill, Slate};
pub use secret::{FaceDown, HiddenCards, Private};
pub use words::{card_in_words, find_move, with_typed_card};
