//! Asking the store for the games that no timer here will ring for: those old enough to expire, and
//! those whose replica has let a chore go undone.

use std::{collections::HashSet, sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};

use super::scheduler::{Cause, Scheduler};
use crate::{
    engine::Error,
    store::{Found, Scan, Serial, Unavailable},
    table::{Millis, Time},
};

const EVERY: Duration = Duration::from_secs(1);
/// A game's chores fall to the replica that last changed it. After this long, any other steps in.
const GRACE: Millis = 2_000;
const PAGE: usize = 256;
const GAMES_AT_ONCE: usize = 64;
/// How long a game is passed over, before it is given another try.
const PASS_OVER_FOR: Millis = 600_000;

#[derive(Clone, Copy)]
pub enum Search {
    Expired { finished: bool },
    Overdue,
}

pub struct Scanner {
    scheduler: Arc<Scheduler>,
    search: Search,
    /// The games to skip. Those that this replica cannot read or play are left to other replicas, and those that are old but
    /// paused cannot expire until they change.
    passed_over: HashSet<(Time, Serial)>,
    passed_over_since: Time,
}

impl Scanner {
    pub fn new(scheduler: Arc<Scheduler>, search: Search) -> Self {
        Self { search, passed_over: HashSet::new(), passed_over_since: scheduler.now(), scheduler }
    }

    /// A scan that the store fails is left for the next.
    pub async fn run(mut self) {
        loop {
            tokio::time::sleep(EVERY).await;
            let now = self.scheduler.now();
            if now.since(self.passed_over_since) > PASS_OVER_FOR {
                (self.passed_over, self.passed_over_since) = (HashSet::new(), now);
            }
            let mut after = Some(Scan::START);
            while let Some(position) = after {
                after = self.page(position, now).await.unwrap_or(None);
            }
        }
    }

    /// Sees to one page of games. Returns where the next begins, if there may be one.
    async fn page(&mut self, after: (Time, Serial), now: Time) -> Result<Option<(Time, Serial)>, Unavailable> {
        let mut games = self.find(after, now).await?;
        let next = games.get(PAGE - 1).map(|last| last.position);
        games.retain(|game| !self.passed_over.contains(&self.key(game)));
        let cause = match self.search {
            Search::Expired { .. } => Cause::Age,
            Search::Overdue => {
                self.claim(&mut games, now).await?;
                Cause::Takeover
            }
        };
        let attend = |game: Found| {
            let task = tokio::spawn(self.scheduler.clone().attend(game.id.clone(), cause));
            async move { (game, task.await) }
        };
        let outcomes: Vec<_> = stream::iter(games).map(attend).buffer_unordered(GAMES_AT_ONCE).collect().await;
        for (game, outcome) in outcomes {
            if matches!(outcome, Ok(Ok(true) | Err(Error::GameDamaged(..) | Error::NeedsNewerRelease(..)))) {
                self.passed_over.insert(self.key(&game));
            }
        }
        Ok(next)
    }

    /// A game's key in `passed_over`. An overdue game's time is left out, since each claim changes it.
    fn key(&self, game: &Found) -> (Time, Serial) {
        match self.search {
            Search::Expired { .. } => game.position,
            Search::Overdue => (Time::default(), game.serial()),
        }
    }

    async fn find(&self, after: (Time, Serial), now: Time) -> Result<Vec<Found>, Unavailable> {
        let Scheduler { loader, keep, .. } = &*self.scheduler;
        let until = |until: Time| Scan { after, until, limit: PAGE };
        match self.search {
            Search::Expired { finished } if let Some((store, age)) = loader.storage.store().zip(keep.of(finished)) => {
                let last_change = store.health().downtime().before(now, age);
                store.unchanged(finished, until(last_change)).await
            }
            Search::Overdue if let Some(store) = loader.storage.shared() => store.overdue(until(now + -GRACE)).await,
            _ => Ok(Vec::new()),
        }
    }

    /// Leaves only the games that no other replica has claimed first.
    async fn claim(&self, games: &mut Vec<Found>, now: Time) -> Result<(), Unavailable> {
        if let Some(store) = self.scheduler.loader.storage.shared().filter(|_| !games.is_empty()) {
            let serials: Vec<Serial> = games.iter().map(Found::serial).collect();
            let claimed = store.claim(&serials, now + -GRACE, self.scheduler.now()).await?;
            games.retain(|game| claimed.contains(&game.serial()));
        }
        Ok(())
    }
}
