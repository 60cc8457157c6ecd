//! Where games are kept. Play always runs from memory; a store decides what counts as having happened.

mod condition;
mod folder;
mod memory;
mod postgres;
pub mod record;

use std::{fmt::Display, path::PathBuf, sync::Arc};

pub use condition::Condition;
use record::Stored;

use crate::clock::Clock;
use crate::table::{Change, Damage, Ledger, Millis, Receipt, Summary, Time};

/// Tells a game from an earlier one that had the same id.
pub type Serial = i64;

/// A game's chores fall to the replica that last changed it. After this long, any other steps in.
pub const GRACE: Millis = 2_000;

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

#[derive(Clone, Copy, Debug)]
pub struct Deletion {
    pub serial: Serial,
    /// The latest version that this process knows of.
    pub version: u32,
    /// Whether to delete the game even if another replica has taken it further.
    pub regardless: bool,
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
    /// The latest version, and when it was made.
    pub version: u32,
    pub updated: Time,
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

    async fn delete(&self, deletion: Deletion) -> Result<Verdict, Unavailable>;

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

    /// Deletes some games that have been kept long enough, and returns how many.
    async fn expire(&self, _keep: Keep, _now: Time) -> Result<usize, Unavailable> {
        Ok(0)
    }

    /// Waits for the next notice; `None` if there will be no more.
    async fn notice(&self) -> Option<Notice> {
        None
    }
}

/// Opens the store that `--store` names. One that is not shared comes with all its games.
pub async fn open(name: &str, clock: Clock) -> Result<(Box<dyn Store>, Vec<Kept>), String> {
    if name == "memory" {
        Ok((Box::new(memory::Memory::new()), Vec::new()))
    } else if name.starts_with("postgres://") || name.starts_with("postgresql://") {
        let store = postgres::Postgres::open(name, clock).await.map_err(|problem| format!("PostgreSQL {problem}"))?;
        Ok((Box::new(store), Vec::new()))
    } else if name.is_empty() || name.contains("://") || name.contains("password=") {
        // It is not quoted, and no folder is named after it: it may hold a password.
        Err("give memory, a folder's path, or a URL that begins postgres://".into())
    } else {
        let path = PathBuf::from(name);
        let opened = tokio::task::spawn_blocking(move || folder::Folder::open(&path, clock)).await;
        let (store, kept) =
            opened.map_err(|error| error.to_string())?.map_err(|problem| format!("{name:?} {problem}"))?;
        Ok((Box::new(store), kept))
    }
}
