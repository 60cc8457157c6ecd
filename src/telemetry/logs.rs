//! Where logs go, and which.

use tracing::{Level, level_filters::LevelFilter};
use tracing_subscriber::{
    filter::{Targets, filter_fn},
    fmt,
    prelude::*,
};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Logs to standard error, at the levels that `RUST_LOG` gives.
pub fn start_logging(format: LogFormat) -> Result<(), String> {
    let levels = match std::env::var("RUST_LOG").unwrap_or_default().trim() {
        "" => Targets::new().with_default(Level::INFO),
        levels => levels.parse().map_err(|error| format!("RUST_LOG {levels:?}: {error}"))?,
    };
    // Below `info`, libraries log frames and headers, which hold cards and tokens.
    let discreet = filter_fn(|line| line.target().starts_with("croupier") || *line.level() <= LevelFilter::INFO);
    let lines = fmt::layer().with_writer(std::io::stderr);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(discreet).with(levels).try_init().map_err(|error| error.to_string())
}
