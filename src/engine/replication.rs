//! Bringing other replicas' changes to this one's watches. None of it talks to another replica.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};

use super::{loader::Loader, watch::Watchers};
use crate::store::SharedStore;

const POLL: Duration = Duration::from_secs(1);
const LOADS_AT_ONCE: usize = 256;

pub struct Follower {
    pub store: Arc<dyn SharedStore>,
    pub loader: Arc<Loader>,
    pub watchers: Arc<Watchers>,
}

impl Follower {
    pub async fn run(self) {
        tokio::join!(biased; self.follow_notices(), self.poll());
    }

    /// Wakes watches as soon as another replica says that their game has changed.
    async fn follow_notices(&self) {
        let notices = stream::unfold((), |()| async { Some((self.store.notice().await?, ())) });
        let follow = notices.for_each_concurrent(LOADS_AT_ONCE, async |notice| {
            if self.loader.cache.get(&notice.id).is_some_and(|game| notice.deleted || game.state.lock().pins > 0) {
                self.refresh(&notice.id).await;
            }
        });
        follow.await;
    }

    /// Makes up for lost notices.
    async fn poll(&self) {
        loop {
            tokio::time::sleep(POLL).await;
            let games = stream::iter(self.watchers.games());
            games.for_each_concurrent(LOADS_AT_ONCE, async |game| self.refresh(&game.id).await).await;
        }
    }

    /// A failure is left for the next poll.
    async fn refresh(&self, id: &str) {
        let lock = self.loader.cache.lock(id).await;
        if lock.state.lock().content.is_loaded() {
            self.loader.catch_up(&lock).await.ok();
        }
    }
}
