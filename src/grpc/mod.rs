//! The edge: requests are parsed into domain values here, and views and refusals rendered for the wire.

mod auth;
mod cards;
mod codec;
mod fields;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod gate;
mod golf;
mod hokm;
#[cfg(test)]
mod laws;
mod paging;
mod render;
mod requests;
mod service;
mod status;

pub use auth::Tokens;
pub use gate::Gate;

mod generated {
    use super::codec::Codec;

    include!(concat!(env!("OUT_DIR"), "/server/croupier.v1.rs"));
}

pub use generated::game_engine_server::SERVICE_NAME;
