//! The `croupier` program: arguments, logs, signals and an exit code around a [`Server`].

use std::{ffi::OsString, io, process::ExitCode, time::Duration};

use clap::{Parser, Subcommand, builder::NonEmptyStringValueParser};
use tokio::{runtime::Runtime, sync::watch};

use super::{
    Server, ServerError,
    config::{self, Config},
};
use crate::{cli, engine::built_in_games, games::kit::Registry, kit::Game, store, telemetry};

/// An authoritative card-game engine behind gRPC. With no arguments it serves on loopback, from memory.
#[derive(Parser)]
#[command(
    name = "croupier",
    version,
    args_conflicts_with_subcommands = true,
    after_help = "CROUPIER_TOKEN sets a bearer token, and RUST_LOG the log's levels. Token and TLS files are read again when they change, and on SIGHUP."
)]
struct Arguments {
    #[command(subcommand)]
    job: Option<Job>,
    #[command(flatten)]
    config: Config,
}

#[derive(Subcommand)]
enum Job {
    #[command(flatten)]
    Client(Box<cli::Command>),
    /// Copy a stopped store into an empty one. Each is a folder's path or a postgres:// URL
    Copy {
        /// It is left as it is
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        from: String,
        /// It cannot be served until the copy has finished
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        to: String,
    },
}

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
        let (cause, code) = match Arguments::try_parse() {
            Ok(arguments) => match self.carry_out(arguments) {
                Ok(()) => return ExitCode::SUCCESS,
                Err(cause) => (cause, 1),
            },
            Err(error) if error.use_stderr() => (config::one_line(&error), 2),
            Err(help) => help.exit(),
        };
        eprintln!("croupier: {cause}");
        ExitCode::from(code)
    }

    fn carry_out(self, Arguments { job, config }: Arguments) -> Result<(), String> {
        let config = config.with_environment();
        if !matches!(job, Some(Job::Client(_))) {
            telemetry::start_logging(config.log_format)?;
        }
        let runtime = Runtime::new().map_err(|error| format!("threads cannot be started: {error}"))?;
        let outcome = match job {
            None => runtime.block_on(serve(&config, self.games)),
            Some(Job::Client(command)) => runtime.block_on(self.run_client(*command)),
            Some(Job::Copy { from, to }) => runtime.block_on(copy(&from, &to, &config)),
        };
        runtime.shutdown_timeout(Duration::from_millis(500));
        outcome
    }

    async fn run_client(self, mut command: cli::Command) -> Result<(), String> {
        if let Some(remote) = command.wants_engine() {
            let server = self.bind(["--listen", "127.0.0.1:0"]).await.map_err(|error| error.0)?;
            remote.point_at(server.local_addr());
            tokio::spawn(server.serve(std::future::pending()));
        }
        match command.run().await {
            Ok(()) | Err(cli::Failure::Unread) => Ok(()),
            Err(cli::Failure::Cause(cause)) => Err(cause),
        }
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

async fn serve(config: &Config, games: Registry) -> Result<(), String> {
    let signals = stop_signal().and_then(|stop| Ok((stop, reload_signal()?)));
    let (stop, reload) = signals.map_err(|error| format!("signals cannot be handled: {error}"))?;
    let mut stop = std::pin::pin!(stop);
    let server = tokio::select! {
        opened = Server::open(config, games, reload) => opened?,
        () = &mut stop => return Ok(()),
    };
    server.serve(stop).await.map_err(|error| error.0)
}

async fn copy(from: &str, to: &str, config: &Config) -> Result<(), String> {
    let copied = store::copy(from, to, &|name| config.variable(name)).await?;
    if copied.damaged_games > 0 {
        tracing::warn!(
            games = copied.damaged_games,
            "some games are damaged in the source, and have been copied as they are"
        );
    }
    tracing::info!(games = copied.games, results = copied.results, "the copy is whole, and can be served");
    Ok(())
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
