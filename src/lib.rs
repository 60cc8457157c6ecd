//! An authoritative card-game engine behind gRPC, with six-card Golf, Hokm, Pasur, Hearts, Spades and Shelem.
//!
//! Most people run the `croupier` program. This library has a [`kit`] to write your own game on, the generated
//! client, in [`proto`], and a [`Server`] to embed, in a Rust gateway or in its tests:
//!
//! ```
//! use croupier::proto::{game_engine_client::GameEngineClient, start_game_request::Rules, *};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = croupier::Server::bind(["--listen", "127.0.0.1:0"]).await?;
//! let url = format!("http://{}", server.local_addr());
//! tokio::spawn(server.serve(std::future::pending()));
//!
//! let request = StartGameRequest {
//!     players: vec![Player { id: "north".into(), ..Default::default() }],
//!     rules: Some(Rules::Golf(GolfRules::default())),
//!     ..Default::default()
//! };
//! let reply = GameEngineClient::connect(url).await?.start_game(request).await?.into_inner();
//! assert_eq!(reply.state.unwrap().dealer_id, "north");
//! # Ok(())
//! # }
//! ```

// So that the kit's games can be written just as a team's own are.
extern crate self as croupier;

// Each module imports only from the groups above its own.

mod cards;

mod seating;

mod games;

pub mod kit;

pub mod kit_games;
mod table;

mod format;
mod system;

mod store;

mod engine;

pub mod proto;
mod telemetry;

mod grpc;

mod cli;

mod server;

#[cfg(any(test, fuzzing))]
mod testing;

pub use server::{
    Server, ServerError,
    program::{Program, run},
};
#[cfg(fuzzing)]
pub use testing::fuzzing;
