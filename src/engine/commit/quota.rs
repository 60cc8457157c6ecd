//! `--max-games`, on the memory store.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::engine::Error;

pub struct Quota {
    /// Includes the games that are being started.
    games: AtomicUsize,
    limit: usize,
}

/// A place for a new game. It is given back unless it is kept.
pub struct Place<'a>(&'a Quota);

impl Quota {
    pub fn new(limit: usize) -> Self {
        Self { games: 0.into(), limit }
    }

    pub fn reserve(&self) -> Result<Place<'_>, Error> {
        let limit = self.limit;
        match self.games.fetch_update(Relaxed, Relaxed, |games| (games < limit).then(|| games + 1)) {
            Ok(_) => Ok(Place(self)),
            Err(_) => Err(Error::LimitReached(format!(
                "the engine holds its limit of {limit} games; delete some, wait for some to expire, or raise --max-games"
            ))),
        }
    }

    pub fn release(&self) {
        self.games.fetch_update(Relaxed, Relaxed, |games| games.checked_sub(1)).ok();
    }
}

impl Place<'_> {
    pub fn keep(self) {
        std::mem::forget(self);
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.release();
    }
}
