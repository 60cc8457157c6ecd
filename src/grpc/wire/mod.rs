//! Between the API's messages and the domain's values. Each file imports only from the groups above its own.

// What all games share.
pub mod cursor;

mod status;

pub mod fields;

mod cards;

mod viewpoint;

// A file for each game.
mod golf;
mod hokm;
mod pasur;

// The list of them.
mod games;

// Whole requests and replies.
mod open_hands;
pub mod render;
pub mod requests;

pub mod paging;

pub use games::render_move;
#[cfg(any(test, fuzzing))]
pub use games::render_rules;
pub use open_hands::expose_hidden_cards;
pub use status::status;
pub use viewpoint::Viewpoint;
