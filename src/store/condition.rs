//! Whether a store is working, and since when.

use std::{
    fmt::Display,
    sync::atomic::{AtomicI64, Ordering},
};

use tokio::sync::watch;

use super::Unavailable;
use crate::table::Time;

pub struct Condition {
    working: watch::Sender<bool>,
    resumed: AtomicI64,
}

impl Condition {
    pub fn working_since(resumed: Time) -> Self {
        Self { working: watch::Sender::new(true), resumed: resumed.0.into() }
    }

    /// While a store is down, calls are refused at once rather than each waiting to find out.
    pub fn check(&self) -> Result<(), Unavailable> {
        if *self.working.borrow() { Ok(()) } else { Err(Unavailable) }
    }

    /// When the latest outage ended: the last time that no player could have moved.
    pub fn resumed(&self) -> Time {
        Time(self.resumed.load(Ordering::Acquire))
    }

    pub fn subscribe(&self) -> watch::Receiver<bool> {
        self.working.subscribe()
    }

    pub(super) fn fail(&self, cause: impl Display) -> Unavailable {
        if self.working.send_if_modified(|working| std::mem::replace(working, false)) {
            tracing::error!(cause = cause.to_string(), "the store has failed; changes are refused until it returns");
        }
        Unavailable
    }

    pub(super) fn note_resumed(&self, resumed: Time) {
        self.resumed.fetch_max(resumed.0, Ordering::Release);
    }

    pub(super) fn recover(&self, resumed: Time) {
        self.note_resumed(resumed);
        if self.working.send_if_modified(|working| !std::mem::replace(working, true)) {
            tracing::info!("the store is working again");
        }
    }
}
