//! Where games are kept. Play always runs from memory; a store decides what counts as having happened.

mod condition;
mod memory;
pub mod record;

use std::{fmt::Display, sync::Arc};

pub use condition::Condition;
use record::Stored;

use crate::clock::Clock;
use crate::table::{Change, Damage, Ledger, Millis, Receipt, Summary, Time};

/// Tells a game from an earlier one that had the same id.
pub type Serial = i64;

/// The outcome of a write that got this may be unknown.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the store is unavailable, so the outcome may be unknown; repeat the call with the same request_id")]
pub struct Unavailable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// Games end with the process, and writes never wait.
    Volatile,
    /// Durable, and this process's alone: memory holds every game, and is never stale.
    Sole,
    /// Durable, and written by other replicas too: memory is a cache.
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Done,
    /// Another replica changed the game first. Nothing was written.
    Outraced,
}

/// How long a game is kept after its last change; `None` is for ever.
#[derive(Clone, Copy, Debug)]
pub struct Keep {
    pub idle: Option<Millis>,
    pub finished: Option<Millis>,
}

/// A game that a store held when it was opened.
pub struct Kept {
    pub id: Arc<str>,
    pub serial: Serial,
    pub ledger: Result<Ledger, Damage>,
}

/// What a reader lacks of a game.
pub struct Tail {
    pub serial: Serial,
    pub version: u32,
    pub records: Vec<Stored>,
}

/// Word that another replica has written a game. It is a hint, and may be lost.
pub struct Notice {
    pub id: String,
    pub deleted: bool,
}

/// Which games to list: the first `limit` whose ids sort after `after`.
pub struct Listing {
    pub player: Option<String>,
    pub after: String,
    pub limit: usize,
}

/// Its `Display` tells an operator where games are kept, and never holds a password.
#[tonic::async_trait]
pub trait Store: Display + Send + Sync {
    fn reach(&self) -> Reach;

    fn condition(&self) -> &Condition;

    /// Random bytes that last as long as the games do, and that all replicas share.
    fn secret(&self) -> &[u8];

    /// Makes `change` durable, provided that it is the game's next version.
    async fn append(&self, serial: Serial, change: &Change, receipt: Option<Receipt>) -> Result<Verdict, Unavailable>;

    /// Deletes a game; with `version`, only if it is still at that one.
    async fn delete(&self, serial: Serial, version: Option<u32>) -> Result<Verdict, Unavailable>;

    /// Lets go of files and connections, once the last write has returned.
    async fn close(&self) {}

    // Only a shared store knows anything that memory does not, so only it is asked the rest.

    /// The game's records after the `known` version; all of them if its serial is another.
    async fn fetch(&self, _id: &Arc<str>, _known: Option<(Serial, u32)>) -> Result<Option<Tail>, Unavailable> {
        Ok(None)
    }

    async fn list(&self, _listing: &Listing) -> Result<Vec<Summary>, Unavailable> {
        Ok(Vec::new())
    }

    /// Takes over some games whose chores fell due `before` then and are still undone.
    async fn claim_overdue(&self, _before: Time, _now: Time) -> Result<Vec<String>, Unavailable> {
        Ok(Vec::new())
    }

    /// Deletes some games that have been kept long enough, and returns their ids.
    async fn expire(&self, _keep: Keep, _now: Time) -> Result<Vec<String>, Unavailable> {
        Ok(Vec::new())
    }

    async fn notice(&self) -> Notice {
        std::future::pending().await
    }
}

/// Opens the store that `--store` names. One that is not shared comes with all its games.
pub async fn open(name: &str, _clock: Clock) -> Result<(Box<dyn Store>, Vec<Kept>), String> {
    match name {
        "memory" => Ok((Box::new(memory::Memory::new()), Vec::new())),
        _ => Err("the only store is memory".into()),
    }
}
