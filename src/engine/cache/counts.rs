//! How many games are in memory.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::game::Content;
use crate::{format::Unreadable, games::Game};

const DAMAGED: &str = "damaged";
const NEWER: &str = "needs_newer_release";

pub struct Counts {
    kinds: Vec<(&'static str, AtomicUsize)>,
}

impl Counts {
    pub fn new() -> Self {
        Self { kinds: Game::NAMES.iter().chain(&[DAMAGED, NEWER]).map(|&name| (name, 0.into())).collect() }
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
            Content::Game(ledger) => ledger.table().game_name(),
            Content::Unreadable { why: Unreadable::Damaged { .. }, .. } => DAMAGED,
            Content::Unreadable { why: Unreadable::NeedsNewerRelease { .. }, .. } => NEWER,
            Content::Empty | Content::Removed => return None,
        };
        self.kinds.iter().find(|(name, _)| *name == kind).map(|(_, count)| count)
    }
}
