//! What the tests share.

mod credentials;
mod feeds;
mod frames;
mod game;
mod messages;
mod multiplex;
mod pki;
mod place;
mod process;
mod proxy;
mod server;

pub use credentials::*;
pub use croupier::proto::*;
pub use feeds::*;
pub use frames::*;
pub use game::*;
pub use messages::*;
pub use multiplex::*;
pub use pki::*;
pub use place::*;
pub use process::*;
pub use proxy::*;
pub use server::*;
pub use tonic::{Code, Status};
