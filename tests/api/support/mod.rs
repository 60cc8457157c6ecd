//! What the tests share.

mod game;
mod messages;
mod pki;
mod place;
mod process;
mod server;

pub use croupier::proto::*;
pub use game::*;
pub use messages::*;
pub use pki::*;
pub use place::*;
pub use process::*;
pub use server::*;
pub use tonic::{Code, Status};
