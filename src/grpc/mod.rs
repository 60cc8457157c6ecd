//! The edge: requests are parsed into domain values here, and views and refusals rendered for the wire.

pub mod wire;

mod auth;
mod codec;
mod cutoff;
mod flow;
mod health;
mod scope;
mod watching;

mod admission;

mod multiplex;

pub mod service;

mod gate;

pub use auth::{Token, Tokens};
pub use gate::Gate;
pub use health::Health;
pub use scope::Scope;

pub mod generated {
    use super::codec::Codec;

    /// What the service is given and answers with. A reply that holds a state is written straight into bytes.
    pub mod messages {
        pub use crate::proto::*;
        use crate::{grpc::wire::Encoded, proto};

        pub type MultiplexRequest = crate::grpc::multiplex::Commands;

        macro_rules! encoded {
            ($($reply:ident),+) => { $(pub type $reply = Encoded<proto::$reply>;)+ };
        }

        encoded! {
            StartGameResponse, CutDeckResponse, DealFirstBatchResponse, SelectTrumpResponse, MakeMoveResponse,
            StartNextRoundResponse, RemovePlayerResponse, ReplacePlayerResponse, AddPlayerResponse, ResignResponse,
            EndGameResponse, PauseGameResponse, ResumeGameResponse, GetStateResponse, WatchGameResponse,
            WatchTableResponse, MultiplexResponse, ListGamesResponse
        }
    }

    include!(concat!(env!("OUT_DIR"), "/server/croupier.v1.rs"));
}

pub use generated::game_engine_server::SERVICE_NAME;
