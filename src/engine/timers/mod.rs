//! The one queue of deadlines. A game has at most one timer, which says only "look at this game". It
//! names the game by id, and so outlasts its eviction.

pub mod jobs;

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::Notify;

use self::jobs::{Retention, next_job};
use super::cache::game::{Content, State};
use crate::{
    system::clock::Clock,
    table::{Millis, Time},
};

pub struct Timers {
    queue: Mutex<Queue>,
    new_first: Notify,
    /// Empty with a durable store, which finds its own old games, so that they need no timer here.
    expiry: Retention,
}

#[derive(Default)]
struct Queue {
    by_time: BTreeSet<(Time, Arc<str>)>,
    by_game: HashMap<Arc<str>, Time>,
}

impl Queue {
    fn remove(&mut self, id: &Arc<str>) {
        if let Some(at) = self.by_game.remove(id) {
            self.by_time.remove(&(at, id.clone()));
        }
        if self.by_game.len() < self.by_game.capacity() / 8 {
            self.by_game.shrink_to_fit();
        }
    }
}

impl Timers {
    pub fn new(expiry: Retention) -> Self {
        Self { queue: Mutex::default(), new_first: Notify::new(), expiry }
    }

    /// Makes sure that a game's timer rings in time for its next job. One that is too early is left to
    /// ring and be set again, so most moves never touch the queue.
    pub fn schedule(&self, id: &Arc<str>, state: &mut State) {
        if let Content::Game(ledger) = &state.content
            && let Some((at, _)) = next_job(ledger.table(), state.thinking, self.expiry)
            && !state.standby
            && state.timer.is_none_or(|set| at < set)
        {
            state.timer = Some(at);
            self.ring_by(id, at);
        }
    }

    pub fn ring_by(&self, id: &Arc<str>, at: Time) {
        let mut queue = self.queue.lock();
        if queue.by_game.get(id).is_some_and(|&set| set <= at) {
            return;
        }
        if let Some(later) = queue.by_game.insert(id.clone(), at) {
            queue.by_time.remove(&(later, id.clone()));
        }
        let first = queue.by_time.first().is_none_or(|&(earliest, _)| at < earliest);
        queue.by_time.insert((at, id.clone()));
        drop(queue);
        if first {
            self.new_first.notify_one();
        }
    }

    /// For when the clock has been put back by `length`.
    pub fn bring_forward(&self, length: Millis) {
        let Queue { by_time, by_game } = &mut *self.queue.lock();
        by_game.values_mut().for_each(|at| *at = *at + -length);
        *by_time = by_game.iter().map(|(id, &at)| (at, id.clone())).collect();
        self.new_first.notify_one();
    }

    pub fn cancel(&self, id: &Arc<str>, state: &mut State) {
        state.timer = None;
        self.queue.lock().remove(id);
    }

    /// Waits for the earliest timer, and takes it off the queue.
    pub async fn next(&self, clock: &Clock) -> Arc<str> {
        loop {
            let earliest = {
                let mut queue = self.queue.lock();
                match queue.by_time.first().cloned() {
                    Some((at, id)) if at <= clock.now() => {
                        queue.remove(&id);
                        return id;
                    }
                    first => first.map_or(Time(i64::MAX), |(at, _)| at),
                }
            };
            tokio::select! {
                biased;
                () = self.new_first.notified() => {}
                () = clock.sleep_towards(earliest) => {}
            }
        }
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        let queue = self.queue.lock();
        queue.by_time.is_empty() && queue.by_game.is_empty()
    }
}
