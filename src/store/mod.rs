//! Where games are kept. Play always runs from memory, and a change counts only once its store has it.

mod health;
mod lists;
mod progress;

mod pulse;
mod results;

mod contract;

mod copy;

mod folder;
mod postgres;

mod storage;

pub use contract::*;
pub use health::{StoreHealth, Unavailable};
pub use lists::{EVERY_GAME, Range, Seats, label_terms, summary, terms};
pub use postgres::Environment;
pub use results::{Logged, MemoryResults, NewResult, PastStart, ResultCursor, ResultLog, StartKey};
pub use storage::{MEMORY, Storage, copy};
