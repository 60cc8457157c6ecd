//! Noticing that the process has been frozen, when there is no store whose silence would show it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::health::{STALL, StoreHealth};
use crate::{
    system::clock::Clock,
    table::{Millis, Outage},
};

const EVERY: Duration = Duration::from_millis(250);

pub struct Pulse {
    health: Arc<StoreHealth>,
    clock: Clock,
    started: Instant,
    /// The last sign of life, since `started`. Every freeze up to then has been noted.
    alive: AtomicI64,
    noting: Mutex<()>,
}

impl Pulse {
    /// It has a thread of its own, which ends with it, so that a busy runtime is not taken for a frozen one.
    pub fn start(health: Arc<StoreHealth>, clock: Clock) -> std::io::Result<Arc<Self>> {
        let pulse =
            Arc::new(Self { health, clock, started: Instant::now(), alive: 0.into(), noting: Mutex::default() });
        let weak = Arc::downgrade(&pulse);
        thread::Builder::new().name("pulse".into()).spawn(move || {
            while weak.upgrade().map(|pulse| pulse.beat()).is_some() {
                thread::sleep(EVERY);
            }
        })?;
        Ok(pulse)
    }

    /// After a freeze, any thread may be the first to wake.
    pub fn check(&self) {
        if self.age() - self.alive.load(SeqCst) > STALL {
            self.beat();
        }
    }

    fn age(&self) -> Millis {
        self.started.elapsed().as_millis() as Millis
    }

    fn beat(&self) {
        let _alone = self.noting.lock();
        let (age, now) = (self.age(), self.clock.now());
        let gap = age - self.alive.load(SeqCst);
        if gap > STALL {
            self.health.note(Outage { from: now + -gap, to: now });
        }
        self.alive.store(age, SeqCst);
    }
}
