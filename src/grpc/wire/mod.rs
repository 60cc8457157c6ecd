//! Between the API's messages and the domain's values. Each file imports only from the groups above its own.

// What all games share.
pub mod cursor;
mod encoded;

mod status;

pub mod fields;
mod unknown;

mod cards;
mod timing;

mod viewpoint;

// A file for each game.
mod golf;
mod hokm;
mod kit;
mod pasur;

// The list of them.
mod games;

// Whole requests and replies.
mod descriptions;
mod open_hands;
pub mod render;
pub mod requests;
pub mod text;

pub mod paging;
mod state;

mod table_views;

pub use descriptions::{describe_games, option_number};
pub use encoded::Encoded;
#[cfg(any(test, fuzzing))]
pub use games::render_rules;
pub use status::{Invalid, status};
pub use table_views::table_views;
pub use unknown::{DESCRIPTOR, Shape};
pub use viewpoint::Viewpoint;
