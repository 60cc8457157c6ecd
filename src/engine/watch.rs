//! A watch is a position in a game's history. It has no queue, so a reader that stalls costs one
//! table's worth of memory and delays nobody; and live play reaches it just as a replay does.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;

use super::{Error, cache::Pin, cached::CachedGame, loader::Loader};
use crate::{
    store::{Serial, Unavailable},
    table::{Cursor, Entry, Table, TableRefusal},
};

const WATCHES_PER_GAME: usize = 10_000;

/// The games that are being watched, and by how many.
#[derive(Default)]
pub struct Watchers {
    games: Mutex<BTreeMap<Serial, (Arc<CachedGame>, usize)>>,
    closed: AtomicBool,
}

impl Watchers {
    /// Watches from the version after `after`, or else from the present one.
    pub async fn open(
        self: &Arc<Self>,
        loader: &Loader,
        id: &str,
        viewer: Option<String>,
        after: Option<u32>,
    ) -> Result<Watch, Error> {
        let open = loader.read(id, |game, state| {
            let (serial, rewinds) = (state.serial, state.rewinds);
            let ledger = loader.ledger(game, state)?;
            let may_watch = |id: &str| ledger.table().find(id).is_some() || after.is_some() && ledger.has_seated(id);
            if let Some(stranger) = viewer.as_ref().filter(|id| !may_watch(id)) {
                return Err(TableRefusal::PlayerNotFound(stranger.clone()).into());
            }
            let cursor = ledger.cursor_at(after.unwrap_or(ledger.table().version()))?;
            self.join(serial, game)?;
            let game = loader.cache.pin(game, state);
            Ok(Watch { watchers: self.clone(), game, serial, rewinds, cursor, viewer, opening: after.is_none() })
        });
        open.await
    }

    fn join(&self, serial: Serial, game: &Arc<CachedGame>) -> Result<(), Error> {
        let mut games = self.games.lock();
        let (_, watches) = games.entry(serial).or_insert_with(|| (game.clone(), 0));
        if *watches >= WATCHES_PER_GAME {
            let limit = format!("this game has its limit of {WATCHES_PER_GAME} watches; share one among spectators");
            return Err(Error::LimitReached(limit));
        }
        *watches += 1;
        Ok(())
    }

    fn leave(&self, serial: Serial) {
        let mut games = self.games.lock();
        match games.get_mut(&serial) {
            Some((_, watches)) if *watches > 1 => *watches -= 1,
            _ => drop(games.remove(&serial)),
        }
    }

    pub fn total(&self) -> usize {
        self.games.lock().values().map(|(_, watches)| watches).sum()
    }

    pub fn games(&self) -> Vec<Arc<CachedGame>> {
        self.games.lock().values().map(|(game, _)| game.clone()).collect()
    }

    /// Ends each watch once it has sent all that there is.
    pub fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        self.games().iter().for_each(|game| game.changed.notify_waiters());
    }
}

pub struct Watch {
    watchers: Arc<Watchers>,
    game: Pin,
    /// Which history this is a position in. While both stay the same, it only grows.
    serial: Serial,
    rewinds: u32,
    cursor: Cursor,
    /// The watch ends when this player has left.
    viewer: Option<String>,
    /// Whether the version at the cursor is itself still to be sent.
    opening: bool,
}

impl Watch {
    pub fn viewer(&self) -> Option<&str> {
        self.viewer.as_deref()
    }

    /// The table at the version that [`Self::next`] last reached.
    pub fn table(&self) -> &Table {
        self.cursor.table()
    }

    /// Moves on to the next version, waiting for it if need be, and returns what led to it; for the
    /// opening state, nothing did. `Ok(None)` is the end.
    pub async fn next(&mut self) -> Result<Option<Option<Entry>>, Error> {
        if std::mem::take(&mut self.opening) {
            return Ok(Some(None));
        }
        loop {
            // Listening starts before looking, so that no change can slip between the two.
            let changed = self.game.changed.notified();
            let closed = self.watchers.closed.load(Ordering::SeqCst);
            {
                let mut state = self.game.state.lock();
                if state.serial != self.serial {
                    return Err(Error::GameNotFound(self.game.id.clone()));
                }
                if state.rewinds != self.rewinds {
                    return Err(Unavailable.into());
                }
                if let Some(entry) = state.content.ledger(&self.game.id)?.advance(&mut self.cursor) {
                    return Ok(Some(Some(entry)));
                }
            }
            let table = self.cursor.table();
            if table.is_over() || self.viewer.as_ref().is_some_and(|viewer| table.find(viewer).is_none()) {
                return Ok(None);
            }
            if closed {
                return Err(Error::ShuttingDown);
            }
            changed.await;
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.watchers.leave(self.serial);
    }
}
