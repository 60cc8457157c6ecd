//! A watch of many games' summaries. It remembers what its reader has been told, so that whenever it may
//! have missed something it can compare that with the store, and send only the difference.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::Arc,
};

use tokio::time::sleep;

use super::{
    Feeds, Kind, RETRY, Reader,
    inbox::{Inbox, Waiting},
};
use crate::{
    engine::{Charge, Error, Filter},
    store::Unavailable,
    table::{Labels, Summary, Time},
};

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

/// How far a comparison with the store has got.
enum Check {
    /// Going through the unfinished games. `unseen` are those that the reader has, and this has not met.
    Listing { after: Arc<str>, unseen: BTreeSet<Arc<str>> },
    /// Finding out what became of those.
    Tracing(Vec<Arc<str>>),
}

/// Games, each with its summary unless it has gone.
type Latest = Vec<(Arc<str>, Option<Arc<Summary>>)>;

pub struct GamesWatch {
    reader: Reader,
    inbox: Arc<Inbox>,
    /// What has been taken from the inbox, and not yet passed on.
    taken: Latest,
    taken_charge: Option<Charge>,
    check: Option<Check>,
    check_wanted: bool,
    told: HashMap<Arc<str>, Told>,
    /// In the order that they were told in.
    finished: VecDeque<Arc<str>>,
    caught_up: bool,
}

impl Feeds {
    pub fn watch_games(self: &Arc<Self>, labels: Labels) -> Result<GamesWatch, Error> {
        // Listening starts before looking, so that no change can slip between the two.
        let (reader, inbox) =
            (self.admit(Kind::Games)?, Arc::new(Inbox::new(labels, self.loader().cache.memory().clone())));
        self.open_inboxes().push(Arc::downgrade(&inbox));
        let (taken, told, finished) = Default::default();
        Ok(GamesWatch {
            reader,
            inbox,
            taken,
            taken_charge: None,
            check: None,
            check_wanted: true,
            told,
            finished,
            caught_up: false,
        })
    }
}

impl GamesWatch {
    /// Waits until there is something to tell, through any outage. It fails if there is no room to remember more games.
    pub async fn next(&mut self) -> Result<News, Error> {
        let closed = self.reader.feeds.closed.clone();
        let next = async {
            let (mut news, known) = (News::default(), self.told.len());
            while news.games.is_empty() && news.removed.is_empty() && !news.caught_up {
                tokio::task::coop::consume_budget().await;
                if self.step(&mut news).await.is_err() {
                    sleep(RETRY).await;
                }
            }
            self.taken_charge.take_if(|_| self.taken.is_empty());
            // The message stays in memory until it has been read.
            let message: usize = news.games.iter().map(|game| game.footprint()).sum();
            self.reader.charge(self.told.len() * BYTES_PER_GAME + message);
            if self.told.len() > known {
                self.reader.feeds.loader().cache.memory().check_room()?;
            }
            Ok(news)
        };
        closed.run_until_cancelled(next).await.ok_or(Error::ShuttingDown)?
    }

    /// Adds at most a message's worth to `news`. If it fails, nothing has been lost.
    async fn step(&mut self, news: &mut News) -> Result<(), Unavailable> {
        let latest = if self.taken.is_empty() {
            let compared = self.compare().await?;
            news.caught_up = compared.is_none() && !std::mem::replace(&mut self.caught_up, true);
            if compared.is_none() && !news.caught_up {
                self.inbox.filled().await;
            }
            // Live changes wait for the first comparison with the store, but not for later ones.
            if self.caught_up {
                let Waiting { games, recheck, charge } = self.inbox.take();
                self.taken_charge = charge;
                self.taken.extend(games);
                self.check_wanted |= recheck;
            }
            compared.unwrap_or_default()
        } else {
            // A summary may have waited in the inbox while a later one was listed.
            let is_stale = |game: &Arc<Summary>| {
                self.told.get(&game.id).is_some_and(|told| game.version < told.version && game.updated <= told.updated)
            };
            let lot = self.taken.drain(self.taken.len().saturating_sub(self.reader.lot())..);
            lot.filter(|(_, game)| !game.as_ref().is_some_and(is_stale)).collect()
        };
        for (id, game) in latest {
            match game {
                Some(game) => self.tell(game, news),
                None => news.removed.extend(self.told.remove(&id).map(|_| id)),
            }
        }
        Ok(())
    }

    /// The next lot of a comparison with the store; `None` if none is under way or wanted.
    async fn compare(&mut self) -> Result<Option<Latest>, Unavailable> {
        if self.check.is_none() && std::mem::take(&mut self.check_wanted) {
            self.check = Some(Check::Listing { after: Arc::default(), unseen: self.told.keys().cloned().collect() });
        }
        let (lister, labels, at_once) = (&self.reader.feeds.lister, &self.inbox.labels, self.reader.lot());
        let with_id = |game: Summary| (game.id.clone(), Some(Arc::new(game)));
        match &mut self.check {
            None => Ok(None),
            Some(Check::Listing { after, unseen }) => {
                let filter = Filter { labels: labels.clone(), finished: Some(false), ..Filter::default() };
                let page = lister.page(&filter, after, at_once).await?;
                page.iter().for_each(|game| _ = unseen.remove(&game.id));
                match page.get(at_once - 1) {
                    Some(last) => *after = last.id.clone(),
                    None => self.check = Some(Check::Tracing(std::mem::take(unseen).into_iter().collect())),
                }
                Ok(Some(page.into_iter().map(with_id).collect()))
            }
            Some(Check::Tracing(ids)) => {
                let lot = ids.len().saturating_sub(at_once)..;
                let found = lister.summaries(&ids[lot.clone()]).await?;
                let mut latest: HashMap<_, _> = ids.drain(lot).map(|id| (id, None)).collect();
                latest.extend(found.into_iter().filter(|game| game.roster.labels.include(labels)).map(with_id));
                if ids.is_empty() {
                    self.check = None;
                }
                Ok(Some(latest.into_iter().collect()))
            }
        }
    }

    fn tell(&mut self, game: Arc<Summary>, news: &mut News) {
        let told =
            Told { version: game.version, updated: game.updated, deadline: game.deadline(), over: game.is_over() };
        if self.told.insert(game.id.clone(), told) == Some(told) {
            return;
        }
        if told.over {
            self.finished.push_back(game.id.clone());
        }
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
