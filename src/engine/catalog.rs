//! The ids of the games in memory, in order and by player. A move touches none of this.

use std::{
    collections::BTreeSet,
    ops::Bound::{Excluded, Unbounded},
    sync::Arc,
};

use crate::table::Table;

#[derive(Default)]
pub struct Catalog {
    pub games: BTreeSet<Arc<str>>,
    /// A player's id, and a game at which they are seated.
    seats: BTreeSet<(Arc<str>, Arc<str>)>,
    /// Where [`Self::next_in_turn`] has got to.
    cursor: Arc<str>,
}

impl Catalog {
    pub fn seat(&mut self, table: &Table) {
        self.seats.extend(table.seated().map(|player| (player.id.clone(), table.id().clone())));
    }

    pub fn unseat(&mut self, table: &Table) {
        for player in table.seated() {
            self.seats.remove(&(player.id.clone(), table.id().clone()));
        }
    }

    /// Each game in turn, round and round.
    pub fn next_in_turn(&mut self) -> Option<Arc<str>> {
        let mut later = self.games.range::<str, _>((Excluded(&*self.cursor), Unbounded));
        self.cursor = later.next().or(self.games.first())?.clone();
        Some(self.cursor.clone())
    }

    /// The first `limit` ids after `after`; with `player`, of the games where they are seated.
    pub fn page(&self, player: Option<&str>, after: &str, limit: usize) -> Vec<Arc<str>> {
        let Some(player) = player else {
            return self.games.range::<str, _>((Excluded(after), Unbounded)).take(limit).cloned().collect();
        };
        let seats = self.seats.range((Excluded((player.into(), after.into())), Unbounded));
        seats.take_while(|(seated, _)| **seated == *player).take(limit).map(|(_, game)| game.clone()).collect()
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.games.is_empty() && self.seats.is_empty()
    }
}
