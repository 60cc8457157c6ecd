//! The kit, as a team meets it.

mod editions;
mod faults;
mod rules;
mod serving;
mod toys;
mod tutorial;

/// Compiled here, the three games that ship can use nothing that a team's own could not.
#[path = "../../../src/kit_games/mod.rs"]
mod outside_the_crate;

use croupier::Program;

use crate::support::*;

async fn serve_with(program: Program, flags: &[&str]) -> (Client, impl AsyncFnOnce() + use<>) {
    let server = program.bind(["--listen", "127.0.0.1:0"].iter().chain(flags)).await.unwrap();
    let (client, (stop, stopped)) = (Client::new(channel(server.local_addr())), tokio::sync::oneshot::channel::<()>());
    let serving = tokio::spawn(server.serve(async { stopped.await.unwrap_or(()) }));
    let shut_down = async move || {
        drop(stop);
        serving.await.unwrap().unwrap();
    };
    (client, shut_down)
}
