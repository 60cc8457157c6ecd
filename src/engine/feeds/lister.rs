//! Finding games without loading them.

use std::{collections::VecDeque, sync::Arc};

use crate::{
    engine::cache::{game::Content, loader::Loader},
    store::{EVERY_GAME, Range, Unavailable, label_terms},
    table::{Labels, Summary},
};

/// The fewest ids that are read from a list at once.
const LEAST_READ: usize = 100;

/// Which games are wanted.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub player: Option<String>,
    /// Whether `player` may have left.
    pub departed: bool,
    pub labels: Labels,
    pub finished: Option<bool>,
}

impl Filter {
    fn terms(&self) -> Vec<String> {
        let terms: Vec<String> = self.player.iter().cloned().chain(label_terms(&self.labels)).collect();
        if terms.is_empty() { vec![EVERY_GAME.into()] } else { terms }
    }

    /// Whether a game that the lists gave still matches. It may have changed since they were read.
    fn still_admits(&self, game: &Summary) -> bool {
        let is_seated = |id: &String| game.roster.players.iter().any(|player| *player.id == **id);
        (self.departed || self.player.as_ref().is_none_or(is_seated))
            && game.roster.labels.include(&self.labels)
            && self.finished.is_none_or(|finished| finished == game.is_over())
    }
}

/// One list, read a piece at a time as it is skipped through.
struct List {
    range: Range,
    ahead: VecDeque<Arc<str>>,
    ended: bool,
}

#[derive(Clone)]
pub struct Lister(pub Arc<Loader>);

impl Lister {
    /// The first `limit` games whose ids sort after `after`.
    pub async fn page(&self, filter: &Filter, after: &str, limit: usize) -> Result<Vec<Summary>, Unavailable> {
        let Filter { finished, departed, .. } = *filter;
        let range = |term| Range { term, finished, departed, from: String::new(), limit: limit.max(LEAST_READ) };
        let list = |term| List { range: range(term), ahead: VecDeque::new(), ended: false };
        let mut lists: Vec<List> = filter.terms().into_iter().map(list).collect();
        let (mut games, mut last) = (Vec::new(), Arc::from(after));
        // A game may go or change after its lists have been read; others then fill the page.
        loop {
            let mut ids = Vec::new();
            while games.len() + ids.len() < limit
                && let Some(id) = self.next_in_all(&mut lists, &last).await?
            {
                last = id.clone();
                ids.push(id);
            }
            if ids.is_empty() {
                games.sort_by(|one: &Summary, other| one.id.cmp(&other.id));
                return Ok(games);
            }
            games.extend(self.summaries(&ids).await?.into_iter().filter(|game| filter.still_admits(game)));
        }
    }

    /// Each list skips to the furthest id that any has reached, until they agree. So the shortest sets the cost.
    async fn next_in_all(&self, lists: &mut [List], after: &str) -> Result<Option<Arc<str>>, Unavailable> {
        // No id holds a control character, so none lies between the two.
        let (mut candidate, mut agreed) = (Arc::from(format!("{after}\u{1}")), 0);
        for nth in (0..lists.len()).cycle() {
            let Some(next) = self.skip_to(&mut lists[nth], &candidate).await? else { break };
            agreed = if next == candidate { agreed + 1 } else { 1 };
            candidate = next;
            if agreed == lists.len() {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    /// The first id of `list` from `id` on.
    async fn skip_to(&self, list: &mut List, id: &str) -> Result<Option<Arc<str>>, Unavailable> {
        list.ahead.drain(..list.ahead.partition_point(|ahead| **ahead < *id));
        if list.ahead.is_empty() && !list.ended {
            tokio::task::coop::consume_budget().await;
            list.range.from = id.into();
            let ids = match self.0.storage.store() {
                Some(store) => store.listed(&list.range).await?,
                None => self.0.cache.listed(&list.range),
            };
            list.ended = ids.len() < list.range.limit;
            // Only a damaged list can go backwards, and it must not be followed round for ever.
            list.ahead = ids.into_iter().filter(|found| **found >= *id).collect();
        }
        Ok(list.ahead.front().cloned())
    }

    /// Of those of the games that exist, in any order, with every change acknowledged so far.
    pub async fn summaries(&self, ids: &[Arc<str>]) -> Result<Vec<Summary>, Unavailable> {
        let Loader { storage, clock, .. } = &*self.0;
        let (mut found, mut uncached) = (Vec::with_capacity(ids.len()), Vec::new());
        for id in ids {
            match self.cached(id) {
                Some(summary) => found.push(summary),
                None => uncached.push(id.clone()),
            }
        }
        if let Some(store) = storage.store().filter(|_| !uncached.is_empty()) {
            let mut stored = store.summaries(&uncached).await?;
            let (downtime, now) = (storage.health().downtime(), clock.now());
            stored.iter_mut().for_each(|summary| summary.allow_for(&downtime, now));
            found.append(&mut stored);
        }
        Ok(found)
    }

    /// It does not count as a use, or a list would keep every game in the cache.
    fn cached(&self, id: &str) -> Option<Summary> {
        let Loader { cache, storage, clock, .. } = &*self.0;
        let game = cache.get(id).filter(|_| storage.shared().is_none())?;
        let Content::Game(ledger) = &mut game.state.lock().content else { return None };
        ledger.allow_for(&storage.health().downtime(), || clock.now());
        Some(ledger.table().summary())
    }
}
