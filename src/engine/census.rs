//! How many games are in memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::room::Holding;
use crate::games::Game;

const DAMAGED: &str = "damaged";

pub struct Census {
    /// Includes the places reserved for games that are being started.
    places: AtomicUsize,
    kinds: Vec<(&'static str, AtomicUsize)>,
}

impl Census {
    pub(super) fn new() -> Self {
        Self { places: 0.into(), kinds: Game::NAMES.iter().chain(&[DAMAGED]).map(|&name| (name, 0.into())).collect() }
    }

    pub fn by_kind(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.kinds.iter().map(|(name, count)| (*name, count.load(Relaxed)))
    }

    pub(super) fn places(&self) -> usize {
        self.places.load(Relaxed)
    }

    /// Reserves a place for an empty room, unless `limit` are taken.
    pub(super) fn reserve(&self, holding: &mut Holding, limit: usize) -> bool {
        let reserved = self.places.fetch_update(Relaxed, Relaxed, |taken| (taken < limit).then(|| taken + 1)).is_ok();
        if reserved {
            *holding = Holding::Reserved;
        }
        reserved
    }

    /// Changes what a room holds, and the counts with it.
    pub(super) fn replace(&self, holding: &mut Holding, new: Holding) -> Holding {
        let takes_place = |holding: &Holding| !matches!(holding, Holding::Nothing | Holding::Closed);
        match (takes_place(holding), takes_place(&new)) {
            (false, true) => self.places.fetch_add(1, Relaxed),
            (true, false) => self.places.fetch_sub(1, Relaxed),
            _ => 0,
        };
        self.counter(holding).map(|count| count.fetch_sub(1, Relaxed));
        self.counter(&new).map(|count| count.fetch_add(1, Relaxed));
        std::mem::replace(holding, new)
    }

    fn counter(&self, holding: &Holding) -> Option<&AtomicUsize> {
        let kind = match holding {
            Holding::Game(ledger) => ledger.table().game_name(),
            Holding::Damaged(_) => DAMAGED,
            Holding::Nothing | Holding::Reserved | Holding::Closed => return None,
        };
        self.kinds.iter().find(|(name, _)| *name == kind).map(|(_, count)| count)
    }
}
