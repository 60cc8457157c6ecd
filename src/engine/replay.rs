//! A position in a game's history. The game is locked for one step at a time, so a long history holds up nobody.

use std::sync::Arc;

use super::{
    Error,
    cache::{
        Pin,
        game::{CachedGame, State},
        loader::Loader,
    },
};
use crate::{
    store::{Serial, Unavailable},
    table::{Cursor, Entry, Ledger, Table},
};

pub struct Replay {
    pub game: Pin,
    /// Which history this is a position in. While both stay the same, it only grows.
    pub serial: Serial,
    rewinds: u32,
    cursor: Cursor,
}

impl Replay {
    /// It must not be dropped while `state` is locked.
    pub fn new(loader: &Loader, game: &Arc<CachedGame>, state: &mut State, cursor: Cursor) -> Self {
        Self { game: loader.cache.pin(game, state), serial: state.serial, rewinds: state.rewinds, cursor }
    }

    pub fn table(&self) -> &Table {
        self.cursor.table()
    }

    /// Calls `step` with the game locked, unless that now has another history.
    pub fn with_ledger<T>(
        &mut self,
        loader: &Loader,
        step: impl FnOnce(&Ledger, &mut Cursor) -> T,
    ) -> Result<T, Error> {
        let mut state = self.game.state.lock();
        if state.serial != self.serial {
            return Err(Error::GameNotFound(self.game.id.clone()));
        }
        if state.rewinds != self.rewinds {
            return Err(Unavailable.into());
        }
        Ok(step(loader.ledger(&self.game, &mut state)?, &mut self.cursor))
    }

    /// Moves on by one version, unless it is at the latest. Now and then it lets other tasks run.
    pub async fn next(&mut self, loader: &Loader) -> Result<Option<Entry>, Error> {
        tokio::task::coop::consume_budget().await;
        self.with_ledger(loader, Ledger::advance)
    }
}
