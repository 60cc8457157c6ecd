//! Getting into a room. Whoever holds a [`Visit`] is the only one who can change its game.

use std::{sync::Arc, time::Instant};

use tokio::sync::OwnedMutexGuard;

use super::{
    Engine, Error,
    room::{Holding, Room},
};
use crate::{store::Serial, table::Ledger};

/// Which history a room holds. While this stays the same, the history only grows.
pub struct Tenancy {
    pub serial: Serial,
    pub rewinds: u32,
}

pub struct Visit {
    pub engine: Arc<Engine>,
    pub room: Arc<Room>,
    _door: OwnedMutexGuard<()>,
}

impl Drop for Visit {
    /// However a visit ends, it leaves no empty room behind.
    fn drop(&mut self) {
        if matches!(self.room.state.lock().holding, Holding::Nothing | Holding::Reserved) {
            self.engine.close(&self.room);
        }
    }
}

impl Visit {
    pub fn with_ledger<T>(&self, look: impl FnOnce(Serial, &Ledger) -> Result<T, Error>) -> Result<T, Error> {
        let mut state = self.room.state.lock();
        look(state.serial, self.engine.ledger(&self.room, &mut state)?)
    }
}

impl Engine {
    /// Enters a game's room. A replica opens one for a game that it has yet to load.
    pub(super) async fn visit(self: &Arc<Self>, id: &str) -> Result<Visit, Error> {
        while let Some(room) = self.registry.get(id) {
            if let Some(visit) = self.enter(room).await {
                return Ok(visit);
            }
        }
        if self.is_replica() { Ok(self.visit_or_open(&id.into()).await) } else { Err(Error::GameNotFound(id.into())) }
    }

    pub(super) async fn visit_or_open(self: &Arc<Self>, id: &Arc<str>) -> Visit {
        loop {
            let visit = match self.registry.get_or_open(id) {
                (room, Some(door)) => self.admit(room, door),
                (room, None) => self.enter(room).await,
            };
            if let Some(visit) = visit {
                return visit;
            }
        }
    }

    /// `None` if the room has closed.
    pub(super) async fn enter(self: &Arc<Self>, room: Arc<Room>) -> Option<Visit> {
        let door = room.door.clone().lock_owned().await;
        self.admit(room, door)
    }

    /// `None` also if somebody is in there.
    pub(super) fn try_enter(self: &Arc<Self>, room: Arc<Room>) -> Option<Visit> {
        let door = room.door.clone().try_lock_owned().ok()?;
        self.admit(room, door)
    }

    fn admit(self: &Arc<Self>, room: Arc<Room>, door: OwnedMutexGuard<()>) -> Option<Visit> {
        let closed = matches!(room.state.lock().holding, Holding::Closed);
        (!closed).then(|| Visit { engine: self.clone(), room, _door: door })
    }

    /// Calls `look` on a game that has every change acknowledged so far, by any replica.
    pub(super) async fn with_latest<T>(
        self: &Arc<Self>,
        id: &str,
        look: impl FnOnce(&Arc<Room>, Tenancy, &Ledger) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let look_in = |room: &Arc<Room>| {
            let mut state = room.state.lock();
            look(room, Tenancy { serial: state.serial, rewinds: state.rewinds }, self.ledger(room, &mut state)?)
        };
        if !self.is_replica() {
            return look_in(&self.registry.get(id).ok_or_else(|| Error::GameNotFound(id.into()))?);
        }
        let arrived = Instant::now();
        let visit = self.visit(id).await?;
        // A crowd of readers shares one look at the store, so that moves do not queue behind one each.
        if visit.room.state.lock().checked.is_none_or(|checked| checked <= arrived) {
            visit.catch_up().await?;
        }
        look_in(&visit.room)
    }
}
