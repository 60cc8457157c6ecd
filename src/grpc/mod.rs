//! The edge: requests are parsed into domain values here, and views and refusals rendered for the wire.

pub mod wire;

mod health;
mod method;
mod watching;

mod codec;

mod scope;

mod admission;
mod auth;

mod multiplex;

pub mod service;

mod gate;

pub use auth::{Token, Tokens};
pub use gate::Gate;
pub use health::Health;
pub use scope::Scope;

pub mod generated {
    use super::codec::Codec;

    /// What the service is given and answers with: prost's types, but for four large ones that stay encoded.
    pub mod messages {
        pub use crate::proto::*;
        use crate::{grpc::wire::Encoded, proto};

        pub type MultiplexRequest = crate::grpc::multiplex::Commands;
        pub type MultiplexResponse = Encoded<proto::MultiplexResponse>;
        pub type WatchTableResponse = Encoded<proto::WatchTableResponse>;
        pub type ListGamesResponse = Encoded<proto::ListGamesResponse>;
    }

    include!(concat!(env!("OUT_DIR"), "/server/croupier.v1.rs"));
}

pub use generated::game_engine_server::SERVICE_NAME;
