//! The `croupier` program: arguments, logs, signals and an exit code around a [`Server`].

use std::{ffi::OsString, io, process::ExitCode, time::Duration};

use tokio::sync::watch;

use super::{
    Server, ServerError,
    config::{self, Config},
};
use crate::{engine::built_in_games, games::kit::Registry, kit::Game, telemetry};

/// The `croupier` program, to which you can add [games of your own](crate::kit).
#[derive(Clone, Debug)]
pub struct Program {
    games: Registry,
}

impl Default for Program {
    fn default() -> Self {
        Self::new()
    }
}

impl Program {
    /// With the six games that Croupier ships.
    pub fn new() -> Self {
        Self { games: built_in_games() }
    }

    /// Adds a game. Add several editions of one to let games that are under way finish; a new game gets the latest.
    #[must_use]
    pub fn game<G: Game>(self) -> Self {
        Self { games: self.games.with::<G>() }
    }

    /// Runs the whole program, with its flags, its log and a runtime of its own, until SIGTERM or Ctrl-C.
    pub fn run(self) -> ExitCode {
        let (cause, code) = match Config::from_process() {
            Ok(config) => match serve(&config, self.games) {
                Ok(()) => return ExitCode::SUCCESS,
                Err(cause) => (cause, 1),
            },
            Err(error) if error.use_stderr() => (config::one_line(&error), 2),
            Err(help) => help.exit(),
        };
        eprintln!("croupier: {cause}");
        ExitCode::from(code)
    }

    /// Like [`Server::bind`], with this program's games.
    pub async fn bind(
        self,
        flags: impl IntoIterator<Item = impl Into<OsString> + Clone>,
    ) -> Result<Server, ServerError> {
        let config = Config::from_flags(flags).map_err(|error| ServerError(config::one_line(&error)))?;
        Server::open(&config, self.games, watch::channel(()).1).await.map_err(ServerError)
    }
}

/// Runs the program with no games but its own: [`Program::run`].
pub fn run() -> ExitCode {
    Program::new().run()
}

fn serve(config: &Config, games: Registry) -> Result<(), String> {
    telemetry::start_logging(config.log_format)?;
    let runtime = tokio::runtime::Runtime::new().map_err(|error| format!("threads cannot be started: {error}"))?;
    let outcome = runtime.block_on(async {
        let signals = stop_signal().and_then(|stop| Ok((stop, reload_signal()?)));
        let (stop, reload) = signals.map_err(|error| format!("signals cannot be handled: {error}"))?;
        let mut stop = std::pin::pin!(stop);
        let server = tokio::select! {
            opened = Server::open(config, games, reload) => opened?,
            () = &mut stop => return Ok(()),
        };
        server.serve(stop).await.map_err(|error| error.0)
    });
    runtime.shutdown_timeout(Duration::from_millis(500));
    outcome
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// It changes at each SIGHUP.
#[cfg(unix)]
fn reload_signal() -> io::Result<watch::Receiver<()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut hang_ups, (ask, asked)) = (signal(SignalKind::hangup())?, watch::channel(()));
    tokio::spawn(async move { while hang_ups.recv().await.is_some() && ask.send(()).is_ok() {} });
    Ok(asked)
}

#[cfg(not(unix))]
fn reload_signal() -> io::Result<watch::Receiver<()>> {
    Ok(watch::channel(()).1)
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { tokio::signal::ctrl_c().await.unwrap_or(()) })
}
