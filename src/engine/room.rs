//! One game's place in memory, and everything that changes what it holds.

use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Engine, Error};
use crate::{
    store::Serial,
    table::{Change, Damage, Event, Ledger, Receipt, Table, Time},
};

pub struct Room {
    pub id: Arc<str>,
    /// Held for the whole of a change, the store's write included, so changes take turns.
    pub door: Arc<tokio::sync::Mutex<()>>,
    /// Held only for moments, so readers never wait for a disk. It has nothing that is not yet durable.
    pub state: Mutex<RoomState>,
    /// Tells watchers to look again.
    pub bell: Notify,
}

#[derive(Default)]
pub struct RoomState {
    pub holding: Holding,
    pub serial: Serial,
    /// How often this room has turned out to hold writes that the store lost. A watch cannot go on across that.
    pub rewinds: u32,
    /// When this room's one entry in the alarm queue falls due.
    pub alarm: Option<Time>,
    /// Whether a strong bot is choosing a move here.
    pub thinking: bool,
    /// Whether another replica made the latest version, and so is first in line for its chores.
    pub standby: bool,
    /// When the latest look at a shared store began that found, or made, this room up to date.
    pub checked: Option<Instant>,
    /// Whether the game has been used since the cache last looked for one to evict.
    pub used: bool,
}

#[derive(Default)]
#[expect(clippy::large_enum_variant, reason = "nearly every room holds a game")]
pub enum Holding {
    #[default]
    Nothing,
    /// Nothing yet, but counted against `--max-games`.
    Reserved,
    Game(Ledger),
    Damaged(Damage),
    /// Out of the registry: whoever finds this must look the id up again.
    Closed,
}

impl Room {
    pub fn new(id: Arc<str>) -> Self {
        Self { id, door: Arc::default(), state: Mutex::default(), bell: Notify::new() }
    }
}

impl Engine {
    /// The room's game, with its clock made good after any outage.
    pub(super) fn ledger<'a>(&self, room: &Room, state: &'a mut RoomState) -> Result<&'a Ledger, Error> {
        state.used = true;
        match &mut state.holding {
            Holding::Game(ledger) => {
                // One outage after another, so that every replica arrives at the same deadline.
                if let Some(deadline) = ledger.table().deadline() {
                    self.store
                        .condition()
                        .resumptions_since(deadline)
                        .into_iter()
                        .for_each(|at| ledger.renew_clock(at));
                }
                Ok(ledger)
            }
            Holding::Damaged(damage) => Err(Error::GameDamaged(room.id.clone(), damage.clone())),
            Holding::Nothing | Holding::Reserved | Holding::Closed => Err(Error::GameNotFound(room.id.clone())),
        }
    }

    /// Puts a whole game into a room that has none.
    pub(super) fn move_in(
        &self,
        room: &Arc<Room>,
        state: &mut RoomState,
        serial: Serial,
        game: Result<Ledger, Damage>,
    ) {
        let holding = match game {
            Ok(ledger) => {
                self.index_seats(room, None, Some(ledger.table()));
                Holding::Game(ledger)
            }
            Err(damage) => {
                tracing::error!(game = ?room.id, %damage, "a stored game is damaged, and cannot be played");
                Holding::Damaged(damage)
            }
        };
        state.serial = serial;
        self.census.replace(&mut state.holding, holding);
        self.set_alarm(room, state);
        room.bell.notify_waiters();
    }

    /// Installs and announces a change that the store has taken.
    pub(super) fn install(&self, room: &Arc<Room>, serial: Serial, change: &Change, receipt: Option<Receipt>) {
        let mut state = room.state.lock();
        state.standby = false;
        let Holding::Game(ledger) = &mut state.holding else {
            return self.move_in(room, &mut state, serial, Ok(Ledger::open(change, receipt)));
        };
        if change.entry.events.iter().any(Event::changes_seats) {
            self.index_seats(room, Some(ledger.table()), Some(&change.table));
        }
        ledger.append(&change.entry, receipt);
        self.set_alarm(room, &mut state);
        drop(state);
        room.bell.notify_waiters();
    }

    /// Takes the game out of a room, with its alarm and its index entries.
    pub(super) fn move_out(&self, room: &Room, state: &mut RoomState, leaving: Holding) -> Option<Ledger> {
        self.clear_alarm(state);
        room.bell.notify_waiters();
        let Holding::Game(ledger) = self.census.replace(&mut state.holding, leaving) else { return None };
        self.index_seats(room, Some(ledger.table()), None);
        Some(ledger)
    }

    /// Frees all that a room holds. Only the holder of its door may.
    pub(super) fn close(&self, room: &Room) {
        let mut state = room.state.lock();
        self.move_out(room, &mut state, Holding::Closed);
        self.registry.remove(&room.id);
    }

    fn index_seats(&self, room: &Room, before: Option<&Table>, after: Option<&Table>) {
        // A replica's store has the index.
        if !self.is_replica() {
            self.registry.reseat(&room.id, before, after);
        }
    }
}
