//! Bringing other replicas' changes to this one's watches. None of it talks to another replica.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use tokio::{sync::Notify, time::sleep};

use super::{
    cache::{game::CachedGame, loader::Loader},
    feeds::{Feeds, Happened},
    watch::Watchers,
};
use crate::store::{Notice, SharedStore};

const LOADS_AT_ONCE: usize = 256;
/// A notice can be lost without a sign, so watched games are also checked: this many at a time, with a
/// pause after each lot, and a longer one after them all.
const POLLED_AT_ONCE: usize = 256;
const BETWEEN_LOTS: Duration = Duration::from_millis(500);
const BETWEEN_POLLS: Duration = Duration::from_secs(5);

pub struct Follower {
    pub store: Arc<dyn SharedStore>,
    pub loader: Arc<Loader>,
    pub watchers: Arc<Watchers>,
    pub feeds: Arc<Feeds>,
}

impl Follower {
    pub async fn run(self) {
        let missed = Notify::new();
        tokio::join!(biased; self.follow_notices(&missed), self.make_up_for(&missed), self.poll());
    }

    /// Wakes watches as soon as another replica says that their game has changed.
    async fn follow_notices(&self, missed: &Notify) {
        let notices = stream::unfold((), |()| async { Some((self.store.notice().await?, ())) });
        let follow = notices.for_each_concurrent(LOADS_AT_ONCE, async |notice| {
            let (id, happened) = match notice {
                Notice::Changed(id) => (id, Happened::Change),
                Notice::Ended(id) => (id, Happened::End),
                Notice::Deleted(id) => (id, Happened::Deletion),
                Notice::Missed => return missed.notify_one(),
            };
            self.feeds.note(&id, happened);
            let game = self.loader.cache.get(&id);
            let game = game.filter(|game| happened == Happened::Deletion || game.state.lock().pins > 0);
            self.refresh_all(game.as_slice()).await;
        });
        follow.await;
    }

    async fn make_up_for(&self, missed: &Notify) {
        loop {
            missed.notified().await;
            self.feeds.recheck();
            self.refresh_all(&self.watchers.games()).await;
            sleep(BETWEEN_LOTS).await;
        }
    }

    async fn poll(&self) {
        loop {
            sleep(BETWEEN_POLLS).await;
            for lot in self.watchers.games().chunks(POLLED_AT_ONCE) {
                self.refresh_all(lot).await;
                sleep(BETWEEN_LOTS).await;
            }
        }
    }

    /// A failure is left for the next poll.
    async fn refresh_all(&self, games: &[Arc<CachedGame>]) {
        let refresh = async |id: Arc<str>| {
            let lock = self.loader.cache.lock(&id).await;
            if lock.state.lock().content.is_loaded() {
                self.loader.catch_up(&lock).await.ok();
            }
        };
        let ids: Vec<Arc<str>> = games.iter().map(|game| game.id.clone()).collect();
        stream::iter(ids).for_each_concurrent(LOADS_AT_ONCE, refresh).await;
    }
}
