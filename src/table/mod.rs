//! One game in progress, whichever game it is: players, rounds, versions, clocks and history.
//! Like the rules it is pure; the time and the game's key are passed in.

mod allowance;
mod change;
mod chores;
mod downtime;
mod events;
mod history;
mod ledger;
mod players;
mod receipts;
mod refusal;
mod setup;
mod state;
#[cfg(any(test, fuzzing))]
pub mod testing;
#[cfg(test)]
mod tests;
mod time;

pub use change::{Change, Command};
pub use chores::Chore;
pub use downtime::{Downtime, Outage};
pub use events::{Actor, EndReason, Ending, Entry, Event};
pub use ledger::{Cursor, Ledger};
pub use players::{ENGINE_PREFIX, Player};
pub use receipts::{RECEIPTS_REMEMBERED, Receipt};
pub use refusal::TableRefusal;
pub use setup::{Clocks, Setup};
pub use state::{Summary, Table};
pub use time::{Millis, Time};
