//! A server inside the test's own runtime, on a real socket.

use std::{net::SocketAddr, sync::mpsc, time::Duration};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic::transport::{Channel, Endpoint};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

use super::*;

pub struct Embedded {
    pub address: SocketAddr,
    pub client: Client,
    pub metrics: SocketAddr,
}

pub fn endpoint(address: SocketAddr) -> Endpoint {
    Endpoint::from_shared(format!("http://{address}")).unwrap()
}

pub fn channel(address: SocketAddr) -> Channel {
    endpoint(address).connect_lazy()
}

pub async fn serve(flags: &[&str]) -> Embedded {
    let ports = ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"];
    let server = croupier::Server::bind(ports.iter().chain(flags)).await.unwrap();
    let (address, metrics) = (server.local_addr(), server.metrics_addr().unwrap());
    tokio::spawn(server.serve(std::future::pending()));
    Embedded { address, client: Client::new(channel(address)), metrics }
}

/// A game on a server of its own.
pub async fn start(request: StartGameRequest) -> Game {
    Game::start(&serve(&[]).await.client, request).await
}

pub async fn is_serving(channel: Channel) -> bool {
    let reply = HealthClient::new(channel).check(HealthCheckRequest::default()).await;
    reply.is_ok_and(|reply| reply.into_inner().status() == ServingStatus::Serving)
}

/// For a program that cannot say which port it has picked.
pub fn free_address() -> SocketAddr {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

/// The whole of an HTTP response.
pub async fn page(address: SocketAddr, path: &str) -> String {
    let (mut socket, mut page) = (TcpStream::connect(address).await.unwrap(), String::new());
    socket.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
    socket.read_to_string(&mut page).await.unwrap();
    page
}

/// The statuses of `/livez` and `/readyz`.
pub async fn probes(address: SocketAddr) -> [u16; 2] {
    [page(address, "/livez").await, page(address, "/readyz").await].map(|page| page[9..12].parse().unwrap())
}

impl Embedded {
    pub async fn metrics(&self) -> String {
        page(self.metrics, "/metrics").await
    }

    /// The value of one series, named with its labels.
    pub async fn metric(&self, series: &str) -> Option<i64> {
        self.metrics().await.lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok())
    }
}

/// Time that moves only when told to.
pub struct PausedTime(#[expect(dead_code, reason = "held for its drop")] mpsc::Sender<()>);

impl PausedTime {
    pub fn start() -> Self {
        tokio::time::pause();
        // Left alone, tokio would skip ahead whenever a task waits for a socket; but not while a blocking task runs.
        let (hold, held) = mpsc::channel();
        tokio::task::spawn_blocking(move || held.recv());
        Self(hold)
    }

    /// Moves on, and lets the server act on it.
    pub async fn advance(&self, millis: u64) {
        tokio::time::advance(Duration::from_millis(millis)).await;
        for _ in 0..20 {
            tokio::task::yield_now().await;
        }
    }
}
