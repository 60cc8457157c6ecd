//! The folder's account of when it was not serving: stopped, failed, stalled, or under a clock that jumped.

use std::sync::Arc;

use rusqlite::Connection;

use crate::{
    format,
    store::{StoreHealth, health::STALL},
    system::clock::Clock,
    table::{Outage, Time},
};

pub struct Uptime {
    pub health: Arc<StoreHealth>,
    pub clock: Clock,
    /// The last moment at which changes are known to have been accepted.
    alive: Time,
    unsaved: bool,
}

impl Uptime {
    /// `marked` is the mark's time, which after a kill is later than the database's.
    pub fn resume(database: &Connection, marked: Option<Time>, clock: Clock) -> rusqlite::Result<Self> {
        let (alive, outages): (Option<i64>, Vec<u8>) =
            database.query_row("SELECT alive, outages FROM meta", [], |row| row.try_into())?;
        let (health, now) = (Arc::new(StoreHealth::working()), clock.now());
        health.adopt(format::decode_downtime(&outages), &clock, 0);
        if let Some(from) = marked.or(alive.map(Time)) {
            health.note(Outage { from, to: now });
        }
        health.renew_lease(now);
        Ok(Self { health, clock, alive: now, unsaved: true })
    }

    pub fn alive(&self) -> Time {
        self.alive
    }

    /// Called between any two pieces of work, and several times a second.
    pub fn tick(&mut self, database: &Connection) {
        if self.health.check().is_ok() {
            let now = self.clock.now();
            if now.since(self.alive) > STALL {
                self.note_outage();
            }
            self.unsaved |= self.health.follow_system_clock(&self.clock);
            self.alive = self.clock.now();
            // If this fails, so will the next change, and the account is saved once the store has recovered.
            if std::mem::take(&mut self.unsaved) {
                self.save(database).ok();
            }
        }
        self.health.renew_lease(self.clock.now());
    }

    pub fn recover(&mut self) {
        self.note_outage();
        self.health.recover();
    }

    fn note_outage(&mut self) {
        let now = self.clock.now();
        self.health.note(Outage { from: self.alive, to: now });
        (self.alive, self.unsaved) = (now, true);
    }

    pub fn save(&self, database: &Connection) -> rusqlite::Result<()> {
        let outages = format::encode_downtime(&self.health.downtime());
        database.execute("UPDATE meta SET alive = ?1, outages = ?2", (self.alive.0, outages)).map(drop)
    }
}
