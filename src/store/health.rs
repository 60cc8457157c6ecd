//! Whether a store is working, and since when.

use std::{
    fmt::Display,
    sync::atomic::{AtomicI64, Ordering},
};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::contract::Unavailable;
use crate::table::Time;

pub const OUTAGES_REMEMBERED: usize = 64;

pub struct StoreHealth {
    working: watch::Sender<bool>,
    /// When each of the latest outages ended, in order, and the last of them again for a quick look.
    resumptions: Mutex<Vec<Time>>,
    latest: AtomicI64,
}

impl StoreHealth {
    pub fn working() -> Self {
        Self { working: watch::Sender::new(true), resumptions: Mutex::default(), latest: i64::MIN.into() }
    }

    /// While a store is down, calls are refused at once rather than each waiting to find out.
    pub fn check(&self) -> Result<(), Unavailable> {
        if *self.working.borrow() { Ok(()) } else { Err(Unavailable) }
    }

    /// When each outage ended that did so at `time` or later.
    pub fn resumptions_since(&self, time: Time) -> Vec<Time> {
        if self.latest.load(Ordering::Acquire) < time.0 {
            return Vec::new();
        }
        self.resumptions.lock().iter().copied().filter(|&resumed| resumed >= time).collect()
    }

    pub fn subscribe(&self) -> watch::Receiver<bool> {
        self.working.subscribe()
    }

    pub fn fail(&self, cause: impl Display) -> Unavailable {
        if self.working.send_if_modified(|working| std::mem::replace(working, false)) {
            tracing::error!(cause = cause.to_string(), "the store has failed; changes are refused until it returns");
        }
        Unavailable
    }

    pub fn note_resumptions(&self, times: &[Time]) {
        let mut known = self.resumptions.lock();
        known.extend(times);
        known.sort_unstable();
        known.dedup();
        let excess = known.len().saturating_sub(OUTAGES_REMEMBERED);
        known.drain(..excess);
        self.latest.store(known.last().map_or(i64::MIN, |time| time.0), Ordering::Release);
    }

    /// `resumptions` include this one.
    pub fn recover(&self, resumptions: &[Time]) {
        self.note_resumptions(resumptions);
        if self.working.send_if_modified(|working| !std::mem::replace(working, true)) {
            tracing::info!("the store is working again");
        }
    }
}
