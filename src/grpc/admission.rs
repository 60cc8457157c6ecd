//! How much may be under way at once, for separate calls and for the commands of Multiplex alike.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::engine::Error;

/// Calls and commands that have yet to be answered. An open watch is not one.
const CALLS_AT_ONCE: usize = 10_000;
/// Once this many are under way, each Multiplex stream keeps to an even share of them.
const SHARED_BY_STREAMS: usize = 4_000;
/// A stream that opened when there were fewer keeps its larger share for a while, so past this many none adds to its own.
const OPEN_TO_STREAMS: usize = 8_000;
/// The most commands of one stream that wait for the store or a lock.
const COMMANDS_AT_ONCE: usize = 1_024;
/// A page can be a thousand times the size of any other reply, so these count until it has been sent.
const LISTS_AT_ONCE: usize = 256;
/// Each can hold a few megabytes of commands.
const STREAMS_AT_ONCE: usize = 1_024;

pub struct Admission {
    calls: Semaphore,
    lists: Arc<Semaphore>,
    streams: Arc<Semaphore>,
}

fn busy(limit: usize, what: &str) -> Error {
    Error::LimitReached(format!("{limit} {what} are already under way; try again in a moment"))
}

impl Admission {
    pub fn new() -> Self {
        let (lists, streams) = (Semaphore::new(LISTS_AT_ONCE).into(), Semaphore::new(STREAMS_AT_ONCE).into());
        Self { calls: Semaphore::new(CALLS_AT_ONCE), lists, streams }
    }

    pub fn call(&self) -> Result<SemaphorePermit<'_>, Error> {
        self.calls.try_acquire().map_err(|_| busy(CALLS_AT_ONCE, "calls"))
    }

    /// Whether a stream with this many commands under way may start another. It always may with none, so one of its own
    /// will wake it. Streams that wait here leave room for calls, and shed no move that later ones depend on.
    pub fn lets_stream_add_to(&self, under_way: usize) -> bool {
        let calls = CALLS_AT_ONCE - self.calls.available_permits();
        let streams = STREAMS_AT_ONCE - self.streams.available_permits();
        let is_within_share = calls < SHARED_BY_STREAMS || under_way * streams < SHARED_BY_STREAMS;
        under_way == 0 || (under_way < COMMANDS_AT_ONCE && calls < OPEN_TO_STREAMS && is_within_share)
    }

    pub fn list(&self) -> Result<OwnedSemaphorePermit, Error> {
        self.lists.clone().try_acquire_owned().map_err(|_| busy(LISTS_AT_ONCE, "lists"))
    }

    pub fn multiplex(&self) -> Result<OwnedSemaphorePermit, Error> {
        self.streams.clone().try_acquire_owned().map_err(|_| busy(STREAMS_AT_ONCE, "Multiplex streams"))
    }
}
