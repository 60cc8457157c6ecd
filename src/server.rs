//! Putting the parts together, serving, and shutting down.

use std::{ffi::OsString, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use tokio::{net::TcpListener, time::timeout};
use tokio_util::sync::CancellationToken;
use tonic_health::{ServingStatus, server::HealthReporter};

use crate::{
    accept,
    clock::Clock,
    config::{self, Config},
    engine::Engine,
    grpc::{Gate, SERVICE_NAME, Tokens},
    store::Storage,
    telemetry::Metrics,
    transport,
};

/// How long shutdown waits. tonic would wait for ever on a client that neither reads nor hangs up.
const DRAIN: Duration = Duration::from_secs(3);
/// Health's entry for the whole server does not follow a named service's, so both are set.
const HEALTH_NAMES: [&str; 2] = ["", SERVICE_NAME];

/// Why a server could not start or go on, in one line for a person to read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ServerError(pub(crate) String);

/// An engine that has its port and its store, ready to [serve](Self::serve).
pub struct Server {
    engine: Running,
    gate: Gate,
    health: HealthReporter,
    tls: Option<rustls::ServerConfig>,
    listener: Listener,
    metrics: Option<(Listener, Metrics)>,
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
        let config = Config::from_flags(flags).map_err(|error| ServerError(config::one_line(&error)))?;
        Self::open(&config).await.map_err(ServerError)
    }

    pub(crate) async fn open(config: &Config) -> Result<Self, String> {
        let tokens = Tokens::new(&config.tokens()?);
        let tls = config.tls()?;
        config.check_exposure()?;
        let listener = Listener::bind("--listen", config.listen).await?;
        let metrics = Metrics::new();
        let metrics_listener = match config.metrics_listen {
            Some(address) => Some(Listener::bind("--metrics-listen", address).await?),
            None => None,
        };

        let (clock, limits) = (Clock::start(), config.limits());
        let (storage, inventory) =
            Storage::open(&config.store, &|name| config.variable(name), clock.clone(), limits.max_memory)
                .await
                .map_err(|cause| format!("--store: {cause}"))?;
        let engine = Running(Engine::start(storage, inventory, clock, limits));
        let health = HealthReporter::new();
        report(&health, true).await;
        let gate = Gate::new(engine.0.clone(), health.clone(), tokens, &metrics).map_err(|error| error.to_string())?;
        Ok(Self { engine, gate, health, tls, listener, metrics: metrics_listener.zip(Some(metrics)) })
    }

    /// The address of the gRPC service.
    pub fn local_addr(&self) -> SocketAddr {
        self.listener.address
    }

    /// The address of `/metrics`, under `--metrics-listen`.
    pub fn metrics_addr(&self) -> Option<SocketAddr> {
        self.metrics.as_ref().map(|(listener, _)| listener.address)
    }

    /// Serves until `shutdown` completes. Health then turns to `NOT_SERVING`, the changes under way
    /// are finished and the watches ended, all within three seconds.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) -> Result<(), ServerError> {
        let Self { engine: running, gate, mut health, tls, listener, metrics } = self;
        let engine = &running.0;
        let hang_up = CancellationToken::new();
        let _hang_up_regardless = hang_up.drop_guard_ref();
        if let Some((Listener { socket, address }, metrics)) = metrics {
            tracing::info!(%address, "metrics are at /metrics");
            let page = axum::serve(accept::ShortLived(socket), metrics.page(engine.clone()));
            tokio::spawn(hang_up.clone().run_until_cancelled_owned(page.into_future()));
        }
        tracing::info!(address = %listener.address, "listening; {}", engine.storage());
        let connections = accept::grpc_connections(transport::connections(listener.socket), tls);
        let mut serving =
            pin!(transport::server().serve_with_incoming_shutdown(gate, connections, hang_up.cancelled()));
        tokio::select! {
            ended = &mut serving => return ended.map_err(|error| ServerError(format!("serving failed: {error:?}"))),
            () = follow_store(engine, &health) => {}
            () = shutdown => {}
        }

        tracing::info!("shutting down");
        report(&health, false).await;
        let finish = async {
            engine.shut_down().await;
            // This ends the watches of health.
            for name in HEALTH_NAMES {
                health.clear_service_status(name).await;
            }
            hang_up.cancel();
        };
        if timeout(DRAIN, async { tokio::join!(finish, serving) }).await.is_err() {
            tracing::warn!("some calls were still open, and are cut off");
        }
        Ok(())
    }
}

async fn report(health: &HealthReporter, serving: bool) {
    for name in HEALTH_NAMES {
        health.set_service_status(name, if serving { ServingStatus::Serving } else { ServingStatus::NotServing }).await;
    }
}

/// Keeps health in step with the store.
async fn follow_store(engine: &Engine, health: &HealthReporter) {
    let mut working = engine.storage().health().subscribe();
    let mut reported = true;
    while working.wait_for(|&working| working != reported).await.is_ok() {
        reported = !reported;
        report(health, reported).await;
    }
}
