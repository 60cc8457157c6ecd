//! Format 1, which release 1 wrote. It is only read, by turning it into format 2, and never changes.

mod types;
mod upgrade;

pub use upgrade::{Upgrader, upgrade_roster};
