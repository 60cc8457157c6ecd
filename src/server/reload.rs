//! Following the token and TLS files as they change.
//!
//! It reads them and compares, rather than ask the system to watch them. That works alike for a file that is edited, one
//! that is renamed over, and the moved symlink by which Kubernetes changes a secret.

use std::{sync::Arc, time::Duration};

use tokio::{sync::watch, task::spawn_blocking, time::timeout};

use super::config::Source;
use crate::telemetry::Metrics;

/// A change is taken up once two looks in a row have found it, so that a file is not caught while it is being written.
const LOOK_EVERY: Duration = Duration::from_secs(2);

/// Gives `install` each new setting that the files make, and never ends. A change of `asked` has them read at once.
pub async fn follow<S: Source>(
    in_force: S,
    mut asked: watch::Receiver<()>,
    metrics: Arc<Metrics>,
    install: impl Fn(S::Setting),
) {
    let (mut seen, mut tried) = (in_force.clone(), in_force);
    metrics.set_reload_failed(S::LABEL, false);
    loop {
        let was_asked = timeout(LOOK_EVERY, asking(&mut asked)).await.is_ok();
        let last = seen.clone();
        let Ok(files) = spawn_blocking(move || last.reread()).await else { continue };
        let is_settled = std::mem::replace(&mut seen, files) == seen;
        if was_asked || is_settled && seen != tried {
            tried = seen.clone();
            let setting = seen.parse();
            metrics.set_reload_failed(S::LABEL, setting.is_err());
            match setting {
                Ok(setting) => {
                    install(setting);
                    tracing::info!("{} have been read again", S::WHAT);
                }
                Err(cause) => tracing::error!(cause, "{} cannot be used, and the last good ones stay", S::WHAT),
            }
        }
    }
}

async fn asking(asked: &mut watch::Receiver<()>) {
    if asked.changed().await.is_err() {
        std::future::pending().await
    }
}
