//! The kit's machinery: one implementation of [`Rules`](super::Rules) that plays any game made of piles and tallies.
//! [`crate::kit`] exports the part that authors use.
//!
//! An author's code changes a [`Board`] only through a [`Table`], which records each change as a [`Step`]. Steps are
//! all that is stored or shown, so nothing but deciding a move needs that code.

mod fault;
mod value;

mod parts;

mod plan;

mod steps;

mod board;
mod moves;

mod table;
mod view;

mod game;

pub mod bot;
mod registry;
mod sight;

mod state;

pub use board::Board;
pub use fault::{Fault, contain};
pub use game::{Code, Game, Habit, Totals};
pub use moves::{Move, Moves, Said};
pub use parts::{Each, Kind, Lay, Owner, Part, Pile, STOCK, Setting, SettingSpec, Shown, Tally, Values};
pub use plan::{Layout, Missing, Plan, TallyPlan};
pub use registry::{Registered, Registry};
pub use sight::{PileSight, Sight};
pub use state::Kit;
pub use steps::{Audience, Event, Points, Seen, Step};
pub use table::Table;
pub use value::{Value, Valued, Word};
pub use view::View;
