//! One game in memory.

use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    engine::Error,
    format::{Head, Unreadable},
    store::Serial,
    table::{Ledger, Time},
};

pub struct CachedGame {
    pub id: Arc<str>,
    /// Held for the whole of a change or a load, the wait for the store included, so that they take turns.
    pub write_lock: Arc<tokio::sync::Mutex<()>>,
    /// Held only for moments, so readers never wait for a disk. It has nothing that is not yet durable.
    pub state: Mutex<State>,
    /// Tells watches to look again.
    pub changed: Notify,
}

#[derive(Default)]
pub struct State {
    pub content: Content,
    pub serial: Serial,
    /// How often the store has turned out to have lost versions that were cached, as in a failover. Each time ends the watches.
    pub rewinds: u32,
    /// How many watches and thinking bots keep the game in memory.
    pub pins: u32,
    /// Whether the game has been used since the cache last looked for one to evict.
    pub used: bool,
    /// When the content was last checked against the store, as of the start of that check.
    pub checked: Option<Instant>,
    /// The game's timer rings at this time or before.
    pub timer: Option<Time>,
    /// How many times in a row its chore has found nothing that the rules accept.
    pub failures: u8,
    /// Whether a strong bot is choosing a move.
    pub thinking: bool,
    /// Whether another replica made the latest version. That one runs the game's clocks and bots, and this one stands by.
    pub standby: bool,
}

#[derive(Default)]
pub enum Content {
    /// Not loaded yet, or there is no such game. Only the holder of the write lock leaves it so.
    #[default]
    Empty,
    Game(Box<Ledger>),
    Unreadable {
        why: Unreadable,
        head: Head,
        found: Instant,
    },
    /// Out of the cache: whoever finds this must look the id up again.
    Removed,
}

impl CachedGame {
    pub fn new(id: Arc<str>) -> Self {
        Self { id, write_lock: Arc::default(), state: Mutex::default(), changed: Notify::new() }
    }
}

impl Content {
    pub fn is_loaded(&self) -> bool {
        !matches!(self, Self::Empty | Self::Removed)
    }

    pub fn head(&self) -> Option<Head> {
        match self {
            Self::Game(ledger) => Some(Head::of(ledger.table())),
            Self::Unreadable { head, .. } => Some(*head),
            Self::Empty | Self::Removed => None,
        }
    }

    pub fn ledger(&mut self, id: &Arc<str>) -> Result<&mut Ledger, Error> {
        match self {
            Self::Game(ledger) => Ok(ledger),
            Self::Unreadable { why, .. } => Err(Error::unreadable(id, why)),
            Self::Empty | Self::Removed => Err(Error::GameNotFound(id.clone())),
        }
    }
}
