//! A migration's lines in the log.

use std::time::{Duration, Instant};

const EVERY: Duration = Duration::from_secs(2);

pub struct Progress {
    games: usize,
    done: usize,
    reported: Instant,
}

impl Progress {
    pub fn begin(games: usize) -> Self {
        tracing::info!(games, "migrating the store from an earlier release; it is safe to stop, and will start over");
        Self { games, done: 0, reported: Instant::now() }
    }

    pub fn advance(&mut self, games: usize) {
        self.done += games;
        if self.reported.elapsed() >= EVERY {
            self.reported = Instant::now();
            tracing::info!(done = self.done, games = self.games, "migrating the store");
        }
    }

    pub fn finish(self) {
        tracing::info!(games = self.done, "the store's games have been migrated");
    }
}
