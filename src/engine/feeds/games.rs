//! A watch of many games' summaries. It remembers what its reader has been told, so that whenever it may
//! have missed something it can compare that with the store, and send only the difference.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::Arc,
};

use tokio::time::sleep;

use super::{Feeds, Kind, RETRY, Reader, inbox::Inbox};
use crate::{
    engine::{Error, Filter},
    store::Unavailable,
    table::{Labels, Summary, Time},
};

/// So many of the largest summaries come to under 2 MB.
const GAMES_IN_A_MESSAGE: usize = 256;
/// Finished games may be kept for ever, so only the latest are followed until they go.
const FINISHED_FOLLOWED: usize = 10_000;
/// What remembering a game takes, about.
const BYTES_PER_GAME: usize = 160;

#[derive(Default)]
pub struct News {
    pub games: Vec<Arc<Summary>>,
    pub removed: Vec<Arc<str>>,
    pub caught_up: bool,
}

/// Enough of a summary to tell it from a game's other ones.
#[derive(Clone, Copy, PartialEq)]
struct Told {
    version: u32,
    updated: Time,
    deadline: Option<Time>,
    over: bool,
}

enum Stage {
    /// Going through the unfinished games. `unseen` are those that the reader has, and this has not met.
    Listing { after: Arc<str>, unseen: BTreeSet<Arc<str>> },
    /// Finding out what became of those.
    Tracing(Vec<Arc<str>>),
    /// Passing on what was taken from the inbox.
    Following { games: Vec<(Arc<str>, Option<Arc<Summary>>)>, recheck: bool },
}

pub struct GamesWatch {
    reader: Reader,
    inbox: Arc<Inbox>,
    stage: Stage,
    told: HashMap<Arc<str>, Told>,
    /// In the order that they were told in.
    finished: VecDeque<Arc<str>>,
    caught_up: bool,
}

impl Feeds {
    pub fn watch_games(self: &Arc<Self>, labels: Labels) -> Result<GamesWatch, Error> {
        // Listening starts before looking, so that no change can slip between the two.
        let (reader, inbox) = (self.admit(Kind::Games)?, Arc::new(Inbox::new(labels)));
        let mut inboxes = self.inboxes.lock();
        inboxes.retain(|inbox| inbox.strong_count() > 0);
        inboxes.push(Arc::downgrade(&inbox));
        let stage = Stage::Listing { after: Arc::default(), unseen: BTreeSet::new() };
        Ok(GamesWatch { reader, inbox, stage, told: HashMap::new(), finished: VecDeque::new(), caught_up: false })
    }
}

impl GamesWatch {
    /// Waits until there is something to tell, through any outage.
    pub async fn next(&mut self) -> Result<News, Error> {
        let closed = self.reader.feeds.closed.clone();
        let next = async {
            let mut news = News::default();
            while news.games.is_empty() && news.removed.is_empty() && !news.caught_up {
                tokio::task::coop::consume_budget().await;
                if self.step(&mut news).await.is_err() {
                    sleep(RETRY).await;
                }
            }
            self.reader.charge(self.told.len() * BYTES_PER_GAME);
            news
        };
        closed.run_until_cancelled(next).await.ok_or(Error::ShuttingDown)
    }

    /// Adds at most a message's worth to `news`. If it fails, it has changed nothing.
    async fn step(&mut self, news: &mut News) -> Result<(), Unavailable> {
        let lister = &self.reader.feeds.lister;
        let lot = |length: usize| length.saturating_sub(GAMES_IN_A_MESSAGE);
        let latest: Vec<(Arc<str>, Option<Arc<Summary>>)> = match &mut self.stage {
            Stage::Listing { after, unseen } => {
                let filter = Filter { labels: self.inbox.labels.clone(), finished: Some(false), ..Filter::default() };
                let page = lister.page(&filter, after, GAMES_IN_A_MESSAGE).await?;
                page.iter().for_each(|game| _ = unseen.remove(&game.id));
                match page.get(GAMES_IN_A_MESSAGE - 1) {
                    Some(last) => *after = last.id.clone(),
                    None => self.stage = Stage::Tracing(std::mem::take(unseen).into_iter().collect()),
                }
                page.into_iter().map(|game| (game.id.clone(), Some(game.into()))).collect()
            }
            Stage::Tracing(ids) if !ids.is_empty() => {
                let found = lister.summaries(&ids[lot(ids.len())..]).await?;
                let wanted = found.into_iter().filter(|game| game.roster.labels.include(&self.inbox.labels));
                let mut latest: HashMap<_, _> = ids.drain(lot(ids.len())..).map(|id| (id, None)).collect();
                latest.extend(wanted.map(|game| (game.id.clone(), Some(game.into()))));
                latest.into_iter().collect()
            }
            Stage::Tracing(_) => {
                news.caught_up = !std::mem::replace(&mut self.caught_up, true);
                self.stage = Stage::Following { games: Vec::new(), recheck: false };
                Vec::new()
            }
            Stage::Following { games, .. } if !games.is_empty() => {
                // A summary may have waited in the inbox while a later one was listed.
                let is_stale = |game: &Arc<Summary>| {
                    self.told
                        .get(&game.id)
                        .is_some_and(|told| game.version < told.version && game.updated <= told.updated)
                };
                games.drain(lot(games.len())..).filter(|(_, game)| !game.as_ref().is_some_and(is_stale)).collect()
            }
            Stage::Following { recheck: true, .. } => {
                self.stage = Stage::Listing { after: Arc::default(), unseen: self.told.keys().cloned().collect() };
                Vec::new()
            }
            Stage::Following { .. } => {
                let waiting = self.inbox.take().await;
                self.stage = Stage::Following { games: waiting.games.into_iter().collect(), recheck: waiting.recheck };
                Vec::new()
            }
        };
        for (id, game) in latest {
            match game {
                Some(game) => self.tell(game, news),
                None => news.removed.extend(self.told.remove(&id).map(|_| id)),
            }
        }
        Ok(())
    }

    fn tell(&mut self, game: Arc<Summary>, news: &mut News) {
        let told =
            Told { version: game.version, updated: game.updated, deadline: game.deadline(), over: game.is_over() };
        if self.told.insert(game.id.clone(), told) == Some(told) {
            return;
        }
        self.finished.extend(told.over.then(|| game.id.clone()));
        if self.finished.len() > FINISHED_FOLLOWED
            && let Some(oldest) = self.finished.pop_front()
            && self.told.get(&oldest).is_some_and(|told| told.over)
        {
            self.told.remove(&oldest);
        }
        news.games.push(game);
    }

    /// How many games it holds anything of.
    #[cfg(test)]
    pub fn held(&self) -> usize {
        self.told.len() + self.inbox.len()
    }
}
