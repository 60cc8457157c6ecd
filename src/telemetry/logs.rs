//! Where logs go, and which.

use tracing::level_filters::LevelFilter;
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

/// Whatever `setting` does not name stays at `info`, so that no slip, nor a setting meant for another program, silences errors.
fn levels(setting: &str) -> Result<Targets, String> {
    let given = setting.split(',').map(str::trim).filter(|directive| !directive.is_empty());
    let directives: Vec<&str> = ["info"].into_iter().chain(given).collect();
    directives.join(",").parse().map_err(|error| format!("RUST_LOG {setting:?}: {error}"))
}

/// Logs to standard error, at the levels that `RUST_LOG` gives.
pub fn start_logging(format: LogFormat) -> Result<(), String> {
    let levels = levels(&std::env::var("RUST_LOG").unwrap_or_default())?;
    // Below `info`, libraries log frames and headers, which hold cards and tokens.
    let discreet = filter_fn(|line| line.target().starts_with("croupier") || *line.level() <= LevelFilter::INFO);
    let lines = fmt::layer().with_writer(std::io::stderr);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(discreet).with(levels).try_init().map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use tracing::Level;

    #[test]
    fn only_off_silences_errors() {
        let all = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG];
        for (setting, shown) in [
            ("", 3),
            ("warning", 3),
            ("WARN", 2),
            ("croupier=Warn", 2),
            ("error", 1),
            ("verbose", 3),
            ("gateway=debug", 3),
            ("error, croupier=debug,", 4),
            ("off", 0),
        ] {
            let levels = super::levels(setting).unwrap();
            assert_eq!(
                all.iter().filter(|level| levels.would_enable("croupier::engine", level)).count(),
                shown,
                "{setting}"
            );
        }
    }
}
