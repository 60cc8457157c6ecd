//! What the log says about games that are deleted for their age, so that none goes without a word.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::{sync::Notify, time::sleep};

use crate::{engine::timers::jobs::Retention, table::Millis};

/// Games tend to expire together, and the first of them waits this long for the rest.
const GATHER: Duration = Duration::from_secs(1);
const AT_MOST_EVERY: Duration = Duration::from_secs(60);

/// Says, at start-up, what will be deleted and when.
pub fn announce(keep: Retention, keep_results: Option<Millis>) {
    let when = |age: Option<Millis>| match age {
        Some(age) => format!("deleted after {}", humantime::format_duration(Duration::from_millis(age.unsigned_abs()))),
        None => "kept for ever".into(),
    };
    let (idle, finished, results) = (when(keep.idle), when(keep.finished), when(keep_results));
    tracing::info!("idle games are {idle}, finished games are {finished}, and results are {results}");
}

/// Those that have yet to be logged.
#[derive(Default)]
pub struct Expiries {
    idle: AtomicU64,
    finished: AtomicU64,
    counted: Notify,
}

impl Expiries {
    pub fn count(&self, finished: bool) {
        if finished { &self.finished } else { &self.idle }.fetch_add(1, Relaxed);
        self.counted.notify_one();
    }

    pub async fn report_now_and_then(self: Arc<Self>) {
        loop {
            self.counted.notified().await;
            sleep(GATHER).await;
            self.report();
            sleep(AT_MOST_EVERY - GATHER).await;
        }
    }

    pub fn report(&self) {
        let (idle, finished) = (self.idle.swap(0, Relaxed), self.finished.swap(0, Relaxed));
        if idle + finished > 0 {
            tracing::info!(idle, finished, "games have expired, and are deleted");
        }
    }
}
