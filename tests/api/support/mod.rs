//! What the tests share.

mod game;
mod messages;
mod server;

pub use croupier::proto::*;
pub use game::*;
pub use messages::*;
pub use server::*;
pub use tonic::{Code, Status};
