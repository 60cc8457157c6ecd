//! What a store holds of a game, and its conversion to and from a table's types. `docs/storage.md` describes it.

mod v1;
mod v2;

mod block;

mod export;
mod game;
mod result;
mod summary;
#[cfg(test)]
mod tests;

pub use block::{Block, FORMAT, Unreadable, checksum, encode, merge};
#[cfg(any(test, fuzzing))]
pub use export::forge_export;
pub use export::{BadExport, Export, ExportWriter, LARGEST_EXPORT};
pub use game::{Head, Versions, restore, restore_to_play};
pub use result::{decode_result, encode_result};
pub use summary::{
    decode_downtime, decode_roster, decode_status, encode_downtime, encode_roster, encode_status, parse_phase,
    phase_name, upgrade_roster,
};
pub use v2::Problem;
