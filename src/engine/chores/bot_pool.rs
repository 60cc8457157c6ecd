//! The blocking threads on which bots think.

use std::{num::NonZero, sync::Arc, thread};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{engine::Error, games::Move};

const HINTS_WAITING: usize = 256;

pub struct BotPool {
    bots: Arc<Semaphore>,
    /// Lets one table of bots alone into the queue for those threads at a time.
    turnstile: Semaphore,
    /// Hints have threads of their own, so that a person never waits behind tables of bots.
    hints: Arc<Semaphore>,
    hints_waiting: Semaphore,
    /// So does the clock, in a game whose normal bot searches, since it must not wait behind strong bots.
    brief: Arc<Semaphore>,
}

/// The right to use one thread.
pub struct Thread(OwnedSemaphorePermit);

impl BotPool {
    pub fn new() -> Self {
        let threads = (thread::available_parallelism().map_or(1, NonZero::get) / 2).max(1);
        Self {
            bots: Arc::new(Semaphore::new(threads)),
            turnstile: Semaphore::new(1),
            hints: Arc::new(Semaphore::new(threads)),
            hints_waiting: Semaphore::new(HINTS_WAITING),
            brief: Arc::new(Semaphore::new(threads)),
        }
    }

    /// Waits for a thread for a bot; `None` once the pool has closed.
    pub async fn thread(&self) -> Option<Thread> {
        self.bots.clone().acquire_owned().await.ok().map(Thread)
    }

    /// The same, for a table with no person at it. Only one of these queues at a time, so people's tables come first.
    pub async fn thread_for_bots_alone(&self) -> Option<Thread> {
        let _first_in_line = self.turnstile.acquire().await.ok()?;
        self.thread().await
    }

    /// `None` if the bot has failed.
    pub async fn hint<T: Send + 'static>(
        &self,
        thought: impl FnOnce() -> Option<T> + Send + 'static,
    ) -> Result<Option<T>, Error> {
        let _waiting = self.hints_waiting.try_acquire().map_err(|_| {
            Error::LimitReached(format!("{HINTS_WAITING} suggestions are already waiting; ask again in a moment"))
        })?;
        let permit = self.hints.clone().acquire_owned().await.map_err(|_| Error::ShuttingDown)?;
        Ok(Thread(permit).think(thought).await)
    }

    /// `None` if the bot has failed.
    pub async fn search_briefly(&self, thought: impl FnOnce() -> Option<Move> + Send + 'static) -> Option<Move> {
        Thread(self.brief.clone().acquire_owned().await.ok()?).think(thought).await
    }

    /// Turns away the bots that are waiting.
    pub fn close(&self) {
        self.bots.close();
    }
}

impl Thread {
    /// The thread itself keeps the permit, so that a caller who gives up cannot start more than are allowed.
    pub async fn think<T: Send + 'static>(self, thought: impl FnOnce() -> Option<T> + Send + 'static) -> Option<T> {
        let thinking = tokio::task::spawn_blocking(move || {
            let Self(_permit) = self;
            thought()
        });
        thinking.await.ok().flatten()
    }
}
