//! The edge: requests are parsed into domain values here, and views and refusals rendered for the wire.

pub mod wire;

mod auth;
mod codec;
mod flow;

pub mod service;

mod gate;

pub use auth::Tokens;
pub use gate::Gate;

pub mod generated {
    use super::codec::Codec;

    include!(concat!(env!("OUT_DIR"), "/server/croupier.v1.rs"));
}

pub use generated::game_engine_server::SERVICE_NAME;
