//! A server inside the test's own runtime, on a real socket.

use std::net::SocketAddr;

use tonic::transport::{Channel, Endpoint};

use super::*;

pub struct Embedded {
    pub address: SocketAddr,
    pub client: Client,
}

pub fn channel(address: SocketAddr) -> Channel {
    Endpoint::from_shared(format!("http://{address}")).unwrap().connect_lazy()
}

pub async fn serve(flags: &[&str]) -> Embedded {
    let server = croupier::Server::bind(["--listen", "127.0.0.1:0"].iter().chain(flags)).await.unwrap();
    let address = server.local_addr();
    tokio::spawn(server.serve(std::future::pending()));
    Embedded { address, client: Client::new(channel(address)) }
}

/// A game on a server of its own.
pub async fn start(request: StartGameRequest) -> Game {
    Game::start(&serve(&[]).await.client, request).await
}
