//! How many games are in memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::game::Content;
use crate::{
    format::Unreadable,
    games::{
        Game,
        kit::{Missing, Registry},
    },
};

const DAMAGED: &str = "damaged";
const NEWER: &str = "needs_newer_release";
const RETIRED: &str = "rules_retired";

pub struct Counts {
    kinds: Vec<(&'static str, AtomicUsize)>,
}

impl Counts {
    pub fn new(games: &Registry) -> Self {
        let names = Game::TYPED.into_iter().chain(games.games().map(|game| game.name));
        Self { kinds: names.chain([DAMAGED, NEWER, RETIRED]).map(|name| (name, 0.into())).collect() }
    }

    pub fn by_kind(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.kinds.iter().map(|(name, count)| (*name, count.load(Relaxed)))
    }

    pub fn total(&self) -> usize {
        self.by_kind().map(|(_, count)| count).sum()
    }

    pub fn replace(&self, old: &Content, new: &Content) {
        if let Some(count) = self.counter(old) {
            count.fetch_sub(1, Relaxed);
        }
        if let Some(count) = self.counter(new) {
            count.fetch_add(1, Relaxed);
        }
    }

    fn counter(&self, content: &Content) -> Option<&AtomicUsize> {
        let kind = match content {
            Content::Game(ledger) => match ledger.table().missing_rules() {
                None => ledger.table().game_name(),
                Some(Missing::TooNew) => NEWER.into(),
                Some(Missing::Retired) => RETIRED.into(),
            },
            Content::Unreadable { why: Unreadable::Damaged { .. }, .. } => DAMAGED.into(),
            Content::Unreadable { why: Unreadable::NeedsNewerRelease { .. }, .. } => NEWER.into(),
            Content::Empty | Content::Removed => return None,
        };
        self.kinds.iter().find(|(name, _)| *name == kind).map(|(_, count)| count)
    }
}
