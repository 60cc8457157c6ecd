//! Format 2: protobuf messages of the store's own, apart from the API's and from the domain's types.
//!
//! It grows by new tags and new numbers. None is ever reused, and a new field's default must mean what
//! its absence did, since defaults are not written. A release that meets a tag or a number that it
//! does not know reports [`Problem::Unknown`].

#[macro_use]
mod values;

pub mod golf;
pub mod hokm;
mod kit;
mod pasur;
mod proof;

pub mod setup;

pub mod table;

mod result;
mod summary;

pub use summary::{Roster, Status};
pub use table::{Body, read_receipt, read_record, receipt, record};
pub use values::{BatchDealt, Problem, SeatCard, SeatCards, Stored, UNDECODABLE, decode};
