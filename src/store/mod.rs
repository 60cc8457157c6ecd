//! Where games are kept. Play always runs from memory; a store decides what counts as having happened.

mod contract;
mod health;
mod progress;

mod folder;
mod postgres;

mod location;
mod storage;

pub use contract::*;
pub use health::StoreHealth;
pub use postgres::Environment;
pub use storage::Storage;
