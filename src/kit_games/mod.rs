//! The games that ship on the kit. They use only its public API, as a team's own would: `tests/api/kit/` compiles
//! these same files outside the crate.

mod hearts;
mod shelem;
mod spades;

pub use hearts::Hearts;
pub use shelem::Shelem;
pub use spades::Spades;
