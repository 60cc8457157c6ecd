//! Whether a store is working, and when it was not.

use std::{
    fmt::Display,
    sync::atomic::{AtomicI64, Ordering},
    time::Duration,
};

use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use crate::{
    system::clock::Clock,
    table::{Downtime, Millis, Outage, Time},
};

/// A store that gives no sign of life for this long has had an outage.
pub const STALL: Millis = 2_000;
/// How long the list of outages is trusted for after the store's last sign of life. It is shorter than a [`STALL`].
pub const LEASE: Millis = 1_500;
/// How long a change waits for the next sign of life.
const PATIENCE: Duration = Duration::from_secs(5);
/// A smaller difference from the system's clock is not followed.
const SMALLEST_STEP: Millis = 250;

/// The outcome of a write that got this may be unknown.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the store is unavailable, so the outcome may be unknown; repeat the call with the same request_id")]
pub struct Unavailable;

pub struct StoreHealth {
    working: watch::Sender<bool>,
    downtime: watch::Sender<Downtime>,
    /// Until when `downtime` is known to be complete.
    lease: AtomicI64,
}

impl StoreHealth {
    pub fn working() -> Self {
        Self { working: watch::Sender::new(true), downtime: watch::Sender::default(), lease: i64::MAX.into() }
    }

    /// While a store is down, calls are refused at once rather than each waiting to find out.
    pub fn check(&self) -> Result<(), Unavailable> {
        if *self.working.borrow() { Ok(()) } else { Err(Unavailable) }
    }

    /// Whether every outage up to `now` is known. Until it is, no clock may run out and no game expire.
    pub fn check_lease(&self, now: Time) -> Result<(), Unavailable> {
        if now.0 <= self.lease.load(Ordering::Acquire) { Ok(()) } else { Err(Unavailable) }
    }

    pub async fn wait_for_lease(&self, time: Time) -> Result<(), Unavailable> {
        let wait = async {
            while self.check_lease(time).is_err() {
                self.check()?;
                sleep(Duration::from_millis(20)).await;
            }
            Ok(())
        };
        timeout(PATIENCE, wait).await.unwrap_or(Err(Unavailable))
    }

    /// It must not be held across an `await`.
    pub fn downtime(&self) -> watch::Ref<'_, Downtime> {
        self.downtime.borrow()
    }

    pub fn subscribe(&self) -> watch::Receiver<bool> {
        self.working.subscribe()
    }

    pub fn subscribe_to_downtime(&self) -> watch::Receiver<Downtime> {
        self.downtime.subscribe()
    }

    pub fn fail(&self, cause: impl Display) {
        if self.working.send_if_modified(|working| std::mem::replace(working, false)) {
            tracing::error!(cause = cause.to_string(), "the store has failed; changes are refused until it returns");
        }
    }

    /// The outage must have been noted first.
    pub fn recover(&self) {
        if self.working.send_if_modified(|working| !std::mem::replace(working, true)) {
            tracing::info!("the store is working again");
        }
    }

    /// `alive` is the latest sign of life, up to which every outage has been noted.
    pub fn renew_lease(&self, alive: Time) {
        self.lease.store((alive + LEASE).0, Ordering::Release);
    }

    pub fn note(&self, outage: Outage) {
        log(outage);
        self.downtime.send_modify(|downtime| downtime.add(outage));
    }

    /// Takes a shared store's list of outages, and sets the clock to that store's time. Readers see both changes together.
    pub fn adopt(&self, account: Downtime, clock: &Clock, step: Millis) {
        self.downtime.send_if_modified(|downtime| {
            clock.step(step);
            std::mem::replace(downtime, account) != *downtime
        });
    }

    /// If the system's clock has jumped, follows it, and counts the jump as an outage. Returns whether it had.
    pub fn follow_system_clock(&self, clock: &Clock) -> bool {
        let lead = clock.system_lead();
        lead.abs() >= SMALLEST_STEP
            && self.downtime.send_if_modified(|downtime| {
                tracing::warn!(millis = lead, "the system's clock has jumped; turns keep their time");
                let from = clock.now();
                clock.step(lead);
                downtime.add(Outage { from, to: from + lead });
                true
            })
    }
}

pub fn log(outage: Outage) {
    let seconds = outage.length() / 1_000;
    if outage.length() > STALL {
        tracing::info!(seconds, "there was no service for a time, which counts against no turn and no game's age");
    } else if outage.length() < -STALL {
        tracing::warn!(seconds = -seconds, "the clock is behind the time in the store; turns under way start afresh");
    }
}
