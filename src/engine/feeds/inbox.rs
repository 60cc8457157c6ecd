//! What has changed since one reader last looked: the latest of each game, and no more than so many games.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    engine::{Charge, MemoryBudget},
    table::{Labels, Summary},
};

/// Past this, or when memory is short, a reader that has fallen behind is left to compare what it knows with the store.
const GAMES_WAITING: usize = 10_000;

#[derive(Default)]
pub struct Waiting {
    /// `None` for a game that has gone.
    pub games: HashMap<Arc<str>, Option<Arc<Summary>>>,
    /// Whether there may be changes besides those.
    pub recheck: bool,
    /// For `games`.
    pub charge: Option<Charge>,
}

pub struct Inbox {
    pub labels: Labels,
    waiting: Mutex<Waiting>,
    filled: Notify,
    memory: Arc<MemoryBudget>,
}

impl Inbox {
    pub fn new(labels: Labels, memory: Arc<MemoryBudget>) -> Self {
        Self { labels, waiting: Mutex::default(), filled: Notify::new(), memory }
    }

    /// An id that is in both has been deleted, and then taken by another game.
    pub fn deliver(&self, deleted: &[Arc<str>], found: &[Arc<Summary>]) {
        let wanted = found.iter().filter(|game| game.roster.labels.include(&self.labels));
        let news = deleted.iter().map(|id| (id, None)).chain(wanted.map(|game| (&game.id, Some(game))));
        let Waiting { games, recheck, charge } = &mut *self.waiting.lock();
        for (id, game) in news {
            if let Some(waiting) = games.get_mut(id) {
                *waiting = game.cloned();
            } else if games.len() < GAMES_WAITING && self.memory.has_room() {
                games.insert(id.clone(), game.cloned());
                charge.get_or_insert_with(|| self.memory.charge(0)).add(game.map_or(0, |game| game.footprint()));
            } else {
                *recheck = true;
            }
        }
        if !games.is_empty() || *recheck {
            self.filled.notify_one();
        }
    }

    pub fn order_recheck(&self) {
        self.waiting.lock().recheck = true;
        self.filled.notify_one();
    }

    pub fn take(&self) -> Waiting {
        std::mem::take(&mut self.waiting.lock())
    }

    /// It may return with nothing to take.
    pub async fn filled(&self) {
        self.filled.notified().await;
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.waiting.lock().games.len()
    }
}
