//! What a store holds of a game, and its conversion to and from a table's types. `docs/storage.md` describes it.

mod v1;
mod v2;

mod block;

mod game;
mod summary;
#[cfg(test)]
mod tests;

pub use block::{Block, FORMAT, Unreadable, checksum, encode, merge};
pub use game::{Head, Versions, restore};
pub use summary::{
    decode_downtime, decode_roster, encode_downtime, encode_roster, parse_phase, phase_name, upgrade_roster,
};
