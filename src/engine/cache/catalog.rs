//! The ids of the games in memory: with a store, in the order of eviction, and with none, in their lists.
//! A move touches none of this.

use std::{
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
    ops::Bound::{Excluded, Unbounded},
    sync::Arc,
};

use crate::{
    store::{self, Range},
    table::{Ledger, Table},
};

/// A term and a game that is listed under it, with whether the term is a player who has left.
type Lists = BTreeMap<(Arc<str>, Arc<str>), bool>;

#[derive(Default)]
pub struct Catalog {
    pub games: BTreeSet<Arc<str>>,
    /// Of the games in play, and of those that are over.
    lists: [Lists; 2],
    /// Where [`Self::next_in_turn`] has got to.
    cursor: Arc<str>,
}

/// The first is the empty one, which every game is under.
fn terms(table: &Table) -> impl Iterator<Item = Arc<str>> {
    [Arc::default()].into_iter().chain(store::terms(table))
}

impl Catalog {
    fn add(&mut self, table: &Table, terms: impl Iterator<Item = Arc<str>>, departed: bool) {
        self.lists[usize::from(table.is_over())].extend(terms.map(|term| ((term, table.id().clone()), departed)));
    }

    pub fn list(&mut self, ledger: &Ledger) {
        self.add(ledger.table(), terms(ledger.table()), false);
        self.add(ledger.table(), ledger.departed().cloned(), true);
    }

    pub fn unlist(&mut self, ledger: &Ledger) {
        let table = ledger.table();
        for term in terms(table).chain(ledger.departed().cloned()) {
            self.lists[usize::from(table.is_over())].remove(&(term, table.id().clone()));
        }
    }

    /// Follows a game to its `next` version, which changes its seats or ends it.
    pub fn relist(&mut self, ledger: &Ledger, next: &Table) {
        if next.is_over() {
            self.unlist(ledger);
            self.add(next, ledger.departed().cloned(), true);
        }
        self.add(next, ledger.table().seated().map(|player| player.id.clone()), true);
        self.add(next, terms(next), false);
    }

    /// Each game in turn, round and round.
    pub fn next_in_turn(&mut self) -> Option<Arc<str>> {
        let mut later = self.games.range::<str, _>((Excluded(&*self.cursor), Unbounded));
        self.cursor = later.next().or(self.games.first())?.clone();
        Some(self.cursor.clone())
    }

    pub fn listed(&self, range: &Range) -> Vec<Arc<str>> {
        let Ok(ids) = range.merge::<Infallible>(|finished| {
            let from = self.lists[usize::from(finished)].range((range.term[..].into(), range.from[..].into())..);
            let under_term = from.take_while(|((term, _), _)| **term == range.term);
            let wanted = under_term.filter(|&(_, &departed)| range.departed || !departed);
            Ok(wanted.take(range.limit).map(|((_, id), _)| id.clone()).collect())
        });
        ids
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.games.is_empty() && self.lists.iter().all(Lists::is_empty)
    }
}
