//! A game that has just been started is kept as its setup and its first entry, without the table that they make, until it
//! is used. Tables that are opened ahead of their players, as for a tournament, so take 40% less memory.

use std::{
    cell::LazyCell,
    ops::{Deref, DerefMut},
};

use crate::table::Ledger;

/// A [`Ledger`] that may be folded away. Any use unfolds it.
pub struct Foldable(LazyCell<Box<Ledger>, Box<dyn FnOnce() -> Box<Ledger> + Send>>);

impl Foldable {
    fn made_by(unfold: impl FnOnce() -> Box<Ledger> + Send + 'static) -> Self {
        Self(LazyCell::new(Box::new(unfold)))
    }

    pub fn is_folded(&self) -> bool {
        LazyCell::get(&self.0).is_none()
    }

    /// Does nothing to a game that has more to it than its first entry.
    pub fn fold(&mut self) {
        if let Some(unfold) = self.recipe() {
            *self = Self::made_by(|| Box::new(unfold()));
        }
    }

    /// Uses the ledger, and folds it again if it was folded.
    pub fn peek<T>(&mut self, look: impl FnOnce(&mut Ledger) -> T) -> T {
        let (was_folded, seen) = (self.is_folded(), look(self));
        if was_folded {
            self.fold();
        }
        seen
    }
}

impl From<Ledger> for Foldable {
    fn from(ledger: Ledger) -> Self {
        let ledger = Box::new(ledger);
        let whole = Self::made_by(|| ledger);
        LazyCell::force(&whole.0);
        whole
    }
}

impl Deref for Foldable {
    type Target = Ledger;

    fn deref(&self) -> &Ledger {
        &self.0
    }
}

impl DerefMut for Foldable {
    fn deref_mut(&mut self) -> &mut Ledger {
        &mut self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        games::{Options, golf},
        table::{Clocks, Downtime, Outage, Setup, Table, Time, testing::setup},
    };

    /// It could not be worked out again, once the clock had caught up with the game's start.
    #[test]
    fn a_deadline_that_was_moved_when_the_clock_was_put_back_is_not_folded_away() {
        let clocks = Clocks { turn_timeout: Some(60_000), ..Clocks::default() };
        let setup = Setup { clocks, ..setup(Options::Golf(golf::Options::standard(2)), 2, vec![]) };
        let mut game = Foldable::from(Ledger::open(&Table::start(setup.into(), Time(100_000)), None));
        game.fold();
        assert!(game.is_folded());
        let mut downtime = Downtime::default();
        downtime.add(Outage { from: Time(101_000), to: Time(80_000) });
        game.peek(|ledger| ledger.allow_for(&downtime, || Time(80_000)));
        assert_eq!(game.table().deadline(), Some(Time(140_000)));
    }
}
