//! Finding rooms: by id, in order, and by player.

use std::{
    collections::{BTreeSet, HashMap},
    hash::{BuildHasher, RandomState},
    ops::Bound::{Excluded, Unbounded},
    sync::Arc,
};

use parking_lot::{Mutex, RwLock};
use tokio::sync::OwnedMutexGuard;

use super::room::{Holding, Room};
use crate::{
    store::Listing,
    table::{Summary, Table},
};

/// Enough that a shard's growing pauses its games for well under a millisecond, even among a million.
const SHARDS: usize = 256;

type Shard = RwLock<HashMap<Arc<str>, Arc<Room>>>;

/// Locks are taken in this order: a room's state, a shard, the catalogue.
pub struct Registry {
    hasher: RandomState,
    shards: Box<[Shard]>,
    catalogue: Mutex<Catalogue>,
}

/// A move touches none of this.
#[derive(Default)]
struct Catalogue {
    games: BTreeSet<Arc<str>>,
    /// A player's id, and a game at which they are seated.
    seats: BTreeSet<(Arc<str>, Arc<str>)>,
    /// Where [`Registry::next_in_turn`] has got to.
    hand: Arc<str>,
}

impl Registry {
    pub fn new() -> Self {
        let shards = (0..SHARDS).map(|_| Shard::default()).collect();
        Self { hasher: RandomState::new(), shards, catalogue: Mutex::default() }
    }

    fn shard(&self, id: &str) -> &Shard {
        &self.shards[self.hasher.hash_one(id) as usize % SHARDS]
    }

    pub fn get(&self, id: &str) -> Option<Arc<Room>> {
        self.shard(id).read().get(id).cloned()
    }

    /// A room that this opens comes with its door held, so that an empty room always has somebody to close it.
    pub fn get_or_open(&self, id: &Arc<str>) -> (Arc<Room>, Option<OwnedMutexGuard<()>>) {
        let mut shard = self.shard(id).write();
        if let Some(room) = shard.get(id) {
            return (room.clone(), None);
        }
        let room = Arc::new(Room::new(id.clone()));
        let door = room.door.clone().try_lock_owned().ok();
        shard.insert(id.clone(), room.clone());
        self.catalogue.lock().games.insert(id.clone());
        (room, door)
    }

    pub fn remove(&self, id: &str) {
        let mut shard = self.shard(id).write();
        shard.remove(id);
        if shard.len() < shard.capacity() / 8 {
            shard.shrink_to_fit();
        }
        self.catalogue.lock().games.remove(id);
    }

    pub fn reseat(&self, game: &Arc<str>, before: Option<&Table>, after: Option<&Table>) {
        let seats = &mut self.catalogue.lock().seats;
        for player in before.into_iter().flat_map(Table::seated) {
            seats.remove(&(player.id.clone(), game.clone()));
        }
        seats.extend(after.into_iter().flat_map(Table::seated).map(|player| (player.id.clone(), game.clone())));
    }

    /// Each room in turn, round and round.
    pub fn next_in_turn(&self) -> Option<Arc<Room>> {
        let mut catalogue = self.catalogue.lock();
        let mut later = catalogue.games.range::<str, _>((Excluded(&*catalogue.hand), Unbounded));
        let id = later.next().or(catalogue.games.first())?.clone();
        catalogue.hand = id.clone();
        drop(catalogue);
        self.get(&id)
    }

    /// The ids of the first `limit` rooms after `after`; with `player`, of those where they are seated.
    fn ids(&self, player: Option<&str>, after: &str, limit: usize) -> Vec<Arc<str>> {
        let catalogue = self.catalogue.lock();
        let Some(player) = player else {
            return catalogue.games.range::<str, _>((Excluded(after), Unbounded)).take(limit).cloned().collect();
        };
        let seats = catalogue.seats.range((Excluded((player.into(), after.into())), Unbounded));
        seats.take_while(|(seated, _)| **seated == *player).take(limit).map(|(_, game)| game.clone()).collect()
    }

    pub fn list(&self, listing: &Listing) -> Vec<Summary> {
        let player = listing.player.as_deref();
        let mut games = Vec::new();
        let mut after = Arc::from(listing.after.as_str());
        // A game may go, or not yet have started, between the catalogue and its room; others then fill the page.
        loop {
            let ids = self.ids(player, &after, listing.limit - games.len());
            games.extend(ids.iter().filter_map(|id| self.summary(id, player)));
            match ids.last() {
                Some(last) => after = last.clone(),
                None => return games,
            }
        }
    }

    fn summary(&self, id: &str, player: Option<&str>) -> Option<Summary> {
        let room = self.get(id)?;
        let Holding::Game(ledger) = &room.state.lock().holding else { return None };
        player.is_none_or(|player| ledger.table().find(player).is_some()).then(|| ledger.table().summary())
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        let catalogue = self.catalogue.lock();
        catalogue.games.is_empty()
            && catalogue.seats.is_empty()
            && self.shards.iter().all(|shard| shard.read().is_empty())
    }
}
