//! The one queue of deadlines. A room has at most one entry, which says only "look at me".

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::room::Room;
use crate::{clock::Clock, store::Serial, table::Time};

#[derive(Default)]
pub struct Alarms {
    queue: Mutex<BTreeMap<(Time, Serial), Arc<Room>>>,
    new_first: Notify,
}

impl Alarms {
    pub fn add(&self, at: Time, serial: Serial, room: Arc<Room>) {
        let mut queue = self.queue.lock();
        let first = queue.first_key_value().is_none_or(|(&(earliest, _), _)| at < earliest);
        queue.insert((at, serial), room);
        drop(queue);
        if first {
            self.new_first.notify_one();
        }
    }

    pub fn remove(&self, at: Time, serial: Serial) {
        self.queue.lock().remove(&(at, serial));
    }

    /// Waits for the earliest alarm, and takes it off the queue.
    pub async fn next(&self, clock: Clock) -> Arc<Room> {
        loop {
            let earliest = match self.queue.lock().first_entry() {
                Some(alarm) if alarm.key().0 <= clock.now() => return alarm.remove(),
                Some(alarm) => alarm.key().0,
                None => Time(i64::MAX),
            };
            tokio::select! {
                () = clock.sleep_towards(earliest) => {}
                () = self.new_first.notified() => {}
            }
        }
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.queue.lock().is_empty()
    }
}
