//! One game in progress, whichever game it is: players, rounds, versions, clocks and history.
//! Like the rules it is pure; the time and the shuffles are passed in.

mod attendance;
mod change;
mod chores;
mod clock;
mod deadlines;
mod downtime;
mod draft;
mod events;
mod hints;
mod history;
mod import;
mod ledger;
mod players;
mod proof;
mod receipts;
mod refusal;
mod replay;
mod setup;
mod standings;
mod state;
mod summary;
#[cfg(any(test, fuzzing))]
pub mod testing;
#[cfg(test)]
mod tests;
mod time;
mod verdict;

pub use change::{Change, Command};
pub use chores::{Chore, TIME_TO_THINK};
pub use clock::Stoppage;
pub use downtime::{Downtime, Outage};
pub use draft::MAX_VERSION;
pub use events::{Actor, Departures, EndReason, Ending, Entry, Event, Pause};
pub use hints::Sequel;
pub use import::{Inspector, LaterShuffles, check_setup};
pub use ledger::{Cursor, Footprint, Ledger};
pub use players::{ENGINE_PREFIX, Exit, Player};
pub use proof::{Cut, Proof};
pub use receipts::{RECEIPTS_REMEMBERED, Receipt};
pub use refusal::TableRefusal;
pub use setup::{Absence, Clocks, Imported, LONGEST_TEXT, Labels, MOST_LABELS, Setup};
pub use standings::{GameResult, Standing};
pub use state::Table;
pub use summary::{Roster, Status, Summary};
pub use time::{Millis, Time};
