//! A game that nobody has looked at since it started is kept as its setup and its first entry, without the table that
//! they make. Tables that are opened ahead of their players, as for a tournament, so take 40% less memory.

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

    /// Does nothing to a game that is past its first version.
    pub fn fold(&mut self) {
        if let Some(unfold) = self.recipe() {
            *self = Self::made_by(|| Box::new(unfold()));
        }
    }

    /// Uses the ledger, and leaves it folded if it was.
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
