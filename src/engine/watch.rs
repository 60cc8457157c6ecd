//! A watch is a position in a game's history. It has no queue, so a reader that stalls costs one
//! table's worth of memory and delays nobody; and live play reaches it just as a replay does.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;

use super::{
    Engine, Error,
    room::{Holding, Room},
    visit::Tenancy,
};
use crate::{
    store::{Serial, Unavailable},
    table::{Cursor, Entry, Table, TableRefusal},
};

const WATCHES_PER_GAME: usize = 10_000;

/// The rooms that are being watched, and by how many.
#[derive(Default)]
pub struct Audience {
    rooms: Mutex<HashMap<Serial, (Arc<Room>, usize)>>,
    dismissed: AtomicBool,
}

impl Audience {
    fn join(&self, serial: Serial, room: &Arc<Room>) -> Result<(), Error> {
        let mut rooms = self.rooms.lock();
        let (_, watches) = rooms.entry(serial).or_insert_with(|| (room.clone(), 0));
        if *watches >= WATCHES_PER_GAME {
            let limit = format!("this game has its limit of {WATCHES_PER_GAME} watches; share one among spectators");
            return Err(Error::LimitReached(limit));
        }
        *watches += 1;
        Ok(())
    }

    fn leave(&self, serial: Serial) {
        let mut rooms = self.rooms.lock();
        match rooms.get_mut(&serial) {
            Some((_, watches)) if *watches > 1 => *watches -= 1,
            _ => drop(rooms.remove(&serial)),
        }
    }

    pub fn watches(&self, serial: Serial) -> bool {
        self.rooms.lock().contains_key(&serial)
    }

    pub fn total(&self) -> usize {
        self.rooms.lock().values().map(|(_, watches)| watches).sum()
    }

    pub fn rooms(&self) -> Vec<Arc<Room>> {
        self.rooms.lock().values().map(|(room, _)| room.clone()).collect()
    }

    /// Ends each watch once it has sent all that there is.
    pub fn dismiss(&self) {
        self.dismissed.store(true, Ordering::SeqCst);
        self.rooms().iter().for_each(|room| room.bell.notify_waiters());
    }
}

pub struct Watch {
    engine: Arc<Engine>,
    room: Arc<Room>,
    serial: Serial,
    rewinds: u32,
    cursor: Cursor,
    /// The watch ends when this player has left.
    viewer: Option<String>,
    /// Whether the version at the cursor is itself still to be sent.
    opening: bool,
}

impl Engine {
    /// Watches from the version after `after`, or else from the present one.
    pub async fn watch(self: &Arc<Self>, id: &str, viewer: Option<String>, after: Option<u32>) -> Result<Watch, Error> {
        self.check_open()?;
        self.with_latest(id, |room, Tenancy { serial, rewinds }, ledger| {
            let may_watch = |id: &str| ledger.table().find(id).is_some() || after.is_some() && ledger.has_seated(id);
            if let Some(stranger) = viewer.as_ref().filter(|id| !may_watch(id)) {
                return Err(TableRefusal::PlayerNotFound(stranger.clone()).into());
            }
            let cursor = ledger.cursor_at(after.unwrap_or(ledger.table().version()))?;
            self.audience.join(serial, room)?;
            Ok(Watch {
                engine: self.clone(),
                room: room.clone(),
                serial,
                rewinds,
                cursor,
                viewer,
                opening: after.is_none(),
            })
        })
        .await
    }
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
            let bell = self.room.bell.notified();
            let dismissed = self.engine.audience.dismissed.load(Ordering::SeqCst);
            {
                let state = self.room.state.lock();
                let entry = match &state.holding {
                    _ if state.rewinds != self.rewinds => return Err(Unavailable.into()),
                    Holding::Game(ledger) if state.serial == self.serial => ledger.advance(&mut self.cursor),
                    Holding::Damaged(damage) => return Err(Error::GameDamaged(self.room.id.clone(), damage.clone())),
                    _ => return Err(Error::GameNotFound(self.room.id.clone())),
                };
                if entry.is_some() {
                    return Ok(Some(entry));
                }
            }
            let table = self.cursor.table();
            if table.is_over() || self.viewer.as_ref().is_some_and(|viewer| table.find(viewer).is_none()) {
                return Ok(None);
            }
            if dismissed {
                return Err(Error::ShuttingDown);
            }
            bell.await;
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.engine.audience.leave(self.serial);
    }
}
