//! What must be done at once when an outage comes to be known, or the clock has jumped.

use std::{sync::Arc, time::Duration};

use crate::engine::{cache::loader::Loader, feeds::Feeds, timers::Timers, watch::Watchers};

const CHECK_SYSTEM_CLOCK: Duration = Duration::from_secs(1);

pub struct Timekeeper {
    pub loader: Arc<Loader>,
    pub timers: Arc<Timers>,
    pub watchers: Arc<Watchers>,
    pub feeds: Arc<Feeds>,
}

impl Timekeeper {
    /// A game allows for an outage when it is next read. This wakes the timers and watches, so that they read theirs.
    pub fn follow_outages(self) -> impl Future<Output = ()> {
        let mut downtime = self.loader.storage.health().subscribe_to_downtime();
        let mut known = downtime.borrow_and_update().setback();
        async move {
            while downtime.changed().await.is_ok() {
                let latest = downtime.borrow_and_update().setback();
                if let Some(setback) = latest.filter(|_| latest != known) {
                    self.timers.bring_forward(-setback.length());
                }
                known = latest;
                self.watchers.wake();
                self.feeds.recheck();
            }
        }
    }
}

/// For when there is no store to keep the time.
pub async fn follow_system_clock(loader: Arc<Loader>) {
    loop {
        tokio::time::sleep(CHECK_SYSTEM_CLOCK).await;
        loader.storage.health().follow_system_clock(&loader.clock);
    }
}
