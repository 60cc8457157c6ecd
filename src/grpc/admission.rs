//! How much may be under way at once, for separate calls and for the commands of Multiplex alike.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit},
    time::timeout,
};

use super::scope::Scope;
use crate::engine::{Charge, Error, MemoryBudget};

/// Calls and commands that have yet to be answered. An open watch is not one.
const MOST_CALLS: usize = 10_000;
/// This percentage of the memory is kept for calls, so that a move is never refused because games have filled the rest.
const SHARE_FOR_CALLS: usize = 8;
const CALL_BYTES: usize = 4_000;
/// The most commands of one stream that wait for the store or a lock.
const COMMANDS_AT_ONCE: usize = 1_024;

/// A page can be a thousand times the size of any other reply, so these count until it has been sent.
const LISTS_AT_ONCE: usize = 256;
/// Pages wait for room in this percentage of the memory, for as long as others keep being made.
const SHARE_FOR_PAGES: usize = 10;
const PAGE_PATIENCE: Duration = Duration::from_secs(5);

const STREAMS_AT_ONCE: usize = 1_024;
/// What a Multiplex stream takes when its client has stopped reading: its window, its largest request, and a
/// full batch of replies.
pub const STREAM_BYTES: usize = 768 * 1_024;

/// For each scope of token. They are allowed even when memory is short, so that an operator can always use grpcurl.
const REFLECTIONS_AT_ONCE: usize = 32;
const REFLECTION_BYTES: usize = 192 * 1_024;

pub struct Admission {
    pub memory: Arc<MemoryBudget>,
    most_calls: usize,
    calls: Semaphore,
    lists: Arc<Semaphore>,
    /// A permit is a kilobyte.
    page_room: Arc<Semaphore>,
    pages_begun: AtomicUsize,
    streams: Arc<Semaphore>,
    reflections: [Arc<Semaphore>; 2],
}

/// The memory of one page of games.
pub struct PageRoom {
    kilobytes: OwnedSemaphorePermit,
    charge: Charge,
}

impl PageRoom {
    /// Keeps only what the finished page takes.
    pub fn shrink_to(&mut self, bytes: usize) {
        drop(self.kilobytes.split(self.kilobytes.num_permits().saturating_sub(bytes.div_ceil(1_000))));
        self.charge.set(bytes);
    }
}

fn busy(limit: usize, what: &str) -> Error {
    Error::LimitReached(format!("{limit} {what} are already under way; try again in a moment"))
}

impl Admission {
    pub fn new(memory: &Arc<MemoryBudget>) -> Self {
        let most_calls = (memory.share(SHARE_FOR_CALLS) / CALL_BYTES).clamp(100, MOST_CALLS);
        Self {
            memory: memory.clone(),
            most_calls,
            calls: Semaphore::new(most_calls),
            lists: Semaphore::new(LISTS_AT_ONCE).into(),
            page_room: Semaphore::new(Self::bytes_for_pages(memory) / 1_000).into(),
            pages_begun: 0.into(),
            streams: Semaphore::new(STREAMS_AT_ONCE).into(),
            reflections: [REFLECTIONS_AT_ONCE; 2].map(|places| Semaphore::new(places).into()),
        }
    }

    pub fn call(&self) -> Result<SemaphorePermit<'_>, Error> {
        self.calls.try_acquire().map_err(|_| busy(self.most_calls, "calls"))
    }

    /// Whether a stream with this many commands under way may start another. If not, it waits for one of its own to finish,
    /// which leaves room for ordinary calls. It is never refused, since its later moves depend on its earlier ones.
    pub fn lets_stream_add_to(&self, under_way: usize) -> bool {
        // Once `shared` calls are under way, each stream is held to an even share of that. A stream may be over its share
        // from when there were fewer streams, so `open_to_streams` limits them all together.
        let (shared, open_to_streams) = (self.most_calls * 2 / 5, self.most_calls * 4 / 5);
        let calls = self.most_calls - self.calls.available_permits();
        let streams = STREAMS_AT_ONCE - self.streams.available_permits();
        let is_within_share = calls < shared || under_way * streams < shared;
        under_way == 0 || (under_way < COMMANDS_AT_ONCE && calls < open_to_streams && is_within_share)
    }

    pub fn list(&self) -> Result<OwnedSemaphorePermit, Error> {
        self.lists.clone().try_acquire_owned().map_err(|_| busy(LISTS_AT_ONCE, "lists"))
    }

    pub fn bytes_for_pages(memory: &MemoryBudget) -> usize {
        memory.share(SHARE_FOR_PAGES).clamp(1_000_000, 4_000_000_000)
    }

    /// Waits for room to make a page in.
    pub async fn page(&self, bytes: usize) -> Result<PageRoom, Error> {
        let kilobytes = bytes.min(Self::bytes_for_pages(&self.memory)) / 1_000;
        let mut room = std::pin::pin!(self.page_room.clone().acquire_many_owned(kilobytes as u32));
        loop {
            let begun = self.pages_begun.load(Relaxed);
            if let Ok(kilobytes) = timeout(PAGE_PATIENCE, &mut room).await {
                self.pages_begun.fetch_add(1, Relaxed);
                return Ok(PageRoom {
                    kilobytes: kilobytes.map_err(|_| Error::ShuttingDown)?,
                    charge: self.memory.charge(bytes),
                });
            }
            if begun == self.pages_begun.load(Relaxed) {
                let why = "the memory for pages is taken by some that are not being read; try again, or ask for a smaller one";
                return Err(Error::LimitReached(why.into()));
            }
        }
    }

    pub fn reflection(&self, scope: Scope) -> Result<(OwnedSemaphorePermit, Charge), Error> {
        let places = self.reflections[usize::from(scope == Scope::Full)].clone();
        let place = places.try_acquire_owned().map_err(|_| busy(REFLECTIONS_AT_ONCE, "reflection streams"))?;
        Ok((place, self.memory.charge(REFLECTION_BYTES)))
    }

    pub fn multiplex(&self) -> Result<(OwnedSemaphorePermit, Charge), Error> {
        let place = self.streams.clone().try_acquire_owned().map_err(|_| busy(STREAMS_AT_ONCE, "Multiplex streams"))?;
        Ok((place, self.memory.try_charge(STREAM_BYTES)?))
    }
}
