//! Putting the parts together, serving, and shutting down.

mod accept;
mod config;
mod transport;

mod connections;
mod reload;

pub mod program;

use std::{
    ffi::OsString,
    net::SocketAddr,
    pin::pin,
    sync::{Arc, OnceLock},
    time::Duration,
};

use tokio::{net::TcpListener, sync::watch, task::JoinSet, time::timeout};
use tokio_util::sync::CancellationToken;

use self::{
    accept::Tls,
    config::{Config, Source},
};
use crate::{
    engine::{Engine, Sources},
    games::{Game, kit::Registry},
    grpc::{Gate, Health, Tokens},
    store::Storage,
    system::clock::Clock,
    telemetry::{self, Metrics},
};

/// How long shutdown waits. tonic would wait for ever on a client that neither reads nor hangs up.
const DRAIN: Duration = Duration::from_secs(3);

/// Why a server could not start or go on, in one line for a person to read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ServerError(pub(crate) String);

/// An engine that has its port and its store, ready to [serve](Self::serve).
pub struct Server {
    engine: Running,
    gate: Gate,
    /// What health and `/readyz` say.
    serving: watch::Sender<bool>,
    tls: Option<Tls>,
    listener: Listener,
    max_connection_age: Option<Duration>,
    metrics_address: Option<SocketAddr>,
    /// The metrics' pages, and the following of files. They end with the server.
    _helpers: JoinSet<()>,
}

/// Stops the engine's background tasks when it is dropped, whether or not it was ever served.
struct Running(Arc<Engine>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.halt();
    }
}

struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    async fn bind(flag: &str, address: SocketAddr) -> Result<Self, String> {
        let bound =
            TcpListener::bind(address).await.and_then(|socket| Ok(Self { address: socket.local_addr()?, socket }));
        bound.map_err(|error| format!("{flag} {address}: {error}"))
    }
}

impl Server {
    /// Binds the port and opens the store. `flags` are the program's own, such as
    /// `["--listen", "127.0.0.1:0"]`; the environment is not read, and logging is left to the caller.
    pub async fn bind(flags: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<Self, ServerError> {
        program::Program::new().bind(flags).await
    }

    /// A change of `reload` has the token and TLS files read again at once.
    pub(crate) async fn open(config: &Config, games: Registry, reload: watch::Receiver<()>) -> Result<Self, String> {
        games.check(&Game::TYPED)?;
        let (metrics, mut helpers) = (Arc::new(Metrics::new()), JoinSet::new());
        let (tokens, tls) = credentials(config, &reload, &metrics, &mut helpers)?;
        config.check_exposure()?;
        let listener = Listener::bind("--listen", config.listen).await?;

        let (opened, serving) = (Arc::new(OnceLock::new()), watch::Sender::new(false));
        let mut metrics_address = None;
        if let Some(address) = config.metrics_listen {
            let Listener { socket, address } = Listener::bind("--metrics-listen", address).await?;
            let pages = telemetry::pages(metrics.clone(), opened.clone(), serving.subscribe());
            helpers.spawn(async { axum::serve(accept::ShortLived(socket), pages).await.unwrap_or(()) });
            metrics_address = Some(address);
        }

        let (clock, limits, max_connection_age) = (Clock::start(), config.limits(), config.max_connection_age());
        let (storage, inventory) =
            Storage::open(&config.store, &|name| config.variable(name), clock.clone(), limits.max_memory)
                .await
                .map_err(|cause| format!("--store: {cause}"))?;
        let start = || Engine::start_with(Sources::REAL, games, storage, inventory, clock, limits);
        let engine = Running(opened.get_or_init(start).clone());
        let gate = Gate::new(engine.0.clone(), Health(serving.subscribe()), tokens, &metrics);
        let gate = gate.map_err(|error| error.to_string())?;
        Ok(Self { engine, gate, serving, tls, listener, max_connection_age, metrics_address, _helpers: helpers })
    }

    /// The address of the gRPC service.
    pub fn local_addr(&self) -> SocketAddr {
        self.listener.address
    }

    /// The address of `/metrics`, `/livez` and `/readyz`, under `--metrics-listen`.
    pub fn metrics_addr(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// Serves until `shutdown` completes. Health then turns to `NOT_SERVING`, the changes under way
    /// are finished and the watches ended, all within three seconds.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) -> Result<(), ServerError> {
        let Self { engine: running, gate, serving, tls, listener, max_connection_age, metrics_address, _helpers } =
            self;
        let engine = &running.0;
        let hang_up = CancellationToken::new();
        let _hang_up_regardless = hang_up.drop_guard_ref();
        serving.send_replace(true);
        if let Some(address) = metrics_address {
            tracing::info!(%address, "metrics are at /metrics");
        }
        tracing::info!(address = %listener.address, "listening; {}", engine.storage());
        let accepted = accept::grpc_connections(transport::connections(listener.socket), tls);
        let mut calls = pin!(connections::serve(accepted, gate, max_connection_age, &hang_up));
        tokio::select! {
            () = &mut calls => return Err(ServerError("serving failed: the port has closed".into())),
            () = follow_store(engine, &serving) => {}
            () = shutdown => {}
        }

        tracing::info!("shutting down");
        serving.send_replace(false);
        let finish = async {
            engine.shut_down().await;
            // This ends the watches of health.
            drop(serving);
            hang_up.cancel();
        };
        if timeout(DRAIN, async { tokio::join!(finish, calls) }).await.is_err() {
            tracing::warn!("some calls were still open, and are cut off");
        }
        Ok(())
    }
}

/// Reads the tokens and the TLS files, and has `helpers` keep both up to date.
fn credentials(
    config: &Config,
    reload: &watch::Receiver<()>,
    metrics: &Arc<Metrics>,
    helpers: &mut JoinSet<()>,
) -> Result<(Arc<Tokens>, Option<Tls>), String> {
    let (tokens, files) = (Arc::new(Tokens::default()), config.token_files()?);
    tokens.set(&files.parse()?);
    if config.token_file.is_some() {
        let tokens = tokens.clone();
        helpers.spawn(reload::follow(files, reload.clone(), metrics.clone(), move |listed| tokens.set(&listed)));
    }
    let Some(files) = config.tls_files() else { return Ok((tokens, None)) };
    let (install, tls) = watch::channel(Arc::new(files.parse()?));
    helpers.spawn(reload::follow(files, reload.clone(), metrics.clone(), move |config| {
        drop(install.send_replace(Arc::new(config)))
    }));
    Ok((tokens, Some(tls)))
}

async fn follow_store(engine: &Engine, serving: &watch::Sender<bool>) {
    let mut working = engine.storage().health().subscribe();
    loop {
        serving.send_replace(*working.borrow_and_update());
        if working.changed().await.is_err() {
            return;
        }
    }
}
