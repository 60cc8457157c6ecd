//! The flags, and the files that they name.

mod credentials;
mod tokens;

use std::{
    ffi::OsString,
    net::{SocketAddr, ToSocketAddrs},
    path::PathBuf,
    time::Duration,
};

use clap::{
    CommandFactory, FromArgMatches, Parser,
    builder::{BoolishValueParser, NonEmptyStringValueParser},
};
pub use credentials::Source;

use crate::{
    engine::{Limits, Retention},
    store, system,
    table::Millis,
    telemetry::LogFormat,
};

#[derive(Parser)]
pub struct Config {
    /// Where to serve; port 0 picks a free one
    #[arg(long, env = "CROUPIER_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051", value_parser = address)]
    pub listen: SocketAddr,

    /// Where games are kept: memory, a folder's path, or a postgres:// URL
    #[arg(long, env = "CROUPIER_STORE", hide_env_values = true, default_value = store::MEMORY, value_parser = NonEmptyStringValueParser::new())]
    pub store: String,

    /// The most games to hold in memory; a folder or PostgreSQL keeps any number more
    #[arg(long, env = "CROUPIER_MAX_GAMES", value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(1..))]
    max_games: u32,

    /// With a folder or PostgreSQL, how many games that nobody is watching stay in memory
    #[arg(long, env = "CROUPIER_CACHE_GAMES", value_name = "N", default_value_t = 100_000)]
    cache_games: u32,

    /// The memory to stay within, such as 512MB or 4GiB [default: the container's limit, or else the machine's memory]
    #[arg(long, env = "CROUPIER_MAX_MEMORY", value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,

    /// How long an unfinished game with no clock running is kept after its last change: 90s, 15m, 7d, forever [default: forever; 24h on the memory store]
    #[arg(long, env = "CROUPIER_KEEP_IDLE", value_name = "TIME", value_parser = lifetime)]
    keep_idle: Option<Lifetime>,

    /// How long a finished game is kept [default: forever; 1h on the memory store]
    #[arg(long, env = "CROUPIER_KEEP_FINISHED", value_name = "TIME", value_parser = lifetime)]
    keep_finished: Option<Lifetime>,

    /// How long a game's result is kept for WatchResults
    #[arg(long, env = "CROUPIER_KEEP_RESULTS", value_name = "TIME", default_value = "7d", value_parser = lifetime)]
    keep_results: Lifetime,

    /// Ask a client to reconnect after this long, so that new replicas get traffic; its streams end up to 10s later
    #[arg(long, env = "CROUPIER_MAX_CONNECTION_AGE", value_name = "TIME", default_value = "forever", value_parser = connection_age)]
    max_connection_age: Lifetime,

    /// Bearer tokens, of which every call but health must carry one. Each line is TOKEN [name=NAME] [scope=full|public]
    #[arg(long, env = "CROUPIER_TOKEN_FILE", value_name = "PATH")]
    pub token_file: Option<PathBuf>,

    /// Has no flag, since any user of a machine can read another's arguments.
    #[arg(skip)]
    token: Option<OsString>,

    /// Whether the `PG` variables are read.
    #[arg(skip)]
    reads_environment: bool,

    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "CROUPIER_TLS_CERT", value_name = "PATH", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's PEM private key
    #[arg(long, env = "CROUPIER_TLS_KEY", value_name = "PATH", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Require a client certificate signed by an authority in this PEM file
    #[arg(long, env = "CROUPIER_TLS_CLIENT_CA", value_name = "PATH", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,

    /// Listen beyond loopback with neither a token nor mutual TLS
    #[arg(long, env = "CROUPIER_ALLOW_UNAUTHENTICATED", value_parser = BoolishValueParser::new())]
    allow_unauthenticated: bool,

    /// Serve Prometheus metrics at /metrics, and the probes /livez and /readyz, on this address
    #[arg(long, env = "CROUPIER_METRICS_LISTEN", value_name = "ADDR", value_parser = address)]
    pub metrics_listen: Option<SocketAddr>,

    /// The form of the log, which goes to standard error
    #[arg(long, env = "CROUPIER_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy)]
struct Lifetime(Option<Millis>);

fn lifetime(text: &str) -> Result<Lifetime, &'static str> {
    if text == "forever" {
        return Ok(Lifetime(None));
    }
    let length = humantime::parse_duration(text).map_err(|_| "give a time such as 90s, 15m, 24h or 7d, or forever")?;
    Ok(Lifetime(Some(length.as_millis().try_into().unwrap_or(Millis::MAX))))
}

fn connection_age(text: &str) -> Result<Lifetime, &'static str> {
    match lifetime(text)? {
        Lifetime(Some(..1_000)) => Err("give at least 1s, or forever"),
        age => Ok(age),
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::parse_size(text.trim()).ok().filter(|&bytes| bytes >= 32_000_000);
    bytes.ok_or("give a size of at least 32MB, with its unit, such as 512MB or 4GiB")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("give a host and a port, such as 127.0.0.1:50051 or [::]:50051")
}

/// The cause alone, without clap's usage and tips.
pub fn one_line(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    cause.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Config {
    /// Adds the settings that only the environment has.
    pub fn with_environment(self) -> Self {
        Self { token: std::env::var_os("CROUPIER_TOKEN"), reads_environment: true, ..self }
    }

    /// From `flags` alone.
    pub fn from_flags(flags: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<Self, clap::Error> {
        let command = Self::command().no_binary_name(true).mut_args(|flag| flag.env(None));
        Self::from_arg_matches(&command.try_get_matches_from(flags)?)
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok().filter(|_| self.reads_environment)
    }

    pub fn max_connection_age(&self) -> Option<Duration> {
        self.max_connection_age.0.map(|age| Duration::from_millis(age.unsigned_abs()))
    }

    /// By default, only the memory store deletes old games.
    pub fn limits(&self) -> Limits {
        const HOUR: Millis = 3_600_000;
        let keep = |given: Option<Lifetime>, in_memory: Millis| {
            given.map_or((self.store == store::MEMORY).then_some(in_memory), |Lifetime(time)| time)
        };
        Limits {
            max_games: self.max_games as usize,
            cache_games: self.cache_games as usize,
            max_memory: self.max_memory.or_else(system::memory::limit).unwrap_or(u64::MAX),
            keep: Retention { idle: keep(self.keep_idle, 24 * HOUR), finished: keep(self.keep_finished, HOUR) },
            keep_results: self.keep_results.0,
        }
    }

    /// Whoever can call the engine can see every hand, so it does not listen openly by accident.
    pub fn check_exposure(&self) -> Result<(), String> {
        let guarded = self.token.is_some() || self.token_file.is_some() || self.tls_client_ca.is_some();
        if guarded || self.allow_unauthenticated || self.listen.ip().to_canonical().is_loopback() {
            return Ok(());
        }
        Err(format!(
            "--listen {} is not loopback, so anybody could read every hand; \
             set --token-file, CROUPIER_TOKEN or --tls-client-ca, or pass --allow-unauthenticated",
            self.listen
        ))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_size_may_be_written_as_docker_and_kubernetes_write_it() {
        let sizes = ["512MB", "512m", "512Mi", "1.5 GiB", "64000000", "512", "1GBs", "-1G", "G"]
            .map(|text| super::size(text).ok());
        let known = [512_000_000, 512_000_000, 512 << 20, 3 << 29, 64_000_000].map(Some);
        assert_eq!(sizes[..], [&known[..], &[None; 4]].concat());
    }
}
