//! Why the engine says no.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use futures_util::FutureExt;
use tokio::task::JoinError;

use crate::{
    format::{BadExport, Unreadable},
    games::kit::Fault,
    store::{ResultCursor, Unavailable},
    table::TableRefusal,
};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("there is no game {0:?}; it may have been deleted or have expired")]
    GameNotFound(Arc<str>),
    #[error("there is already a game {0:?}; give this one another id")]
    GameExists(Arc<str>),
    #[error(
        "this request_id has already started or imported the game {0:?}, which has since been deleted or has expired"
    )]
    GameStartedBefore(Arc<str>),
    #[error("the stored game {0:?} is damaged: {1}; restore it from a backup, or delete it")]
    GameDamaged(Arc<str>, Unreadable),
    #[error("the game {0:?} was stored by a newer release: {1}; repeat the call on a replica that runs one")]
    NeedsNewerRelease(Arc<str>, Unreadable),
    #[error(
        "results after this cursor have been dropped, or it is not from this store's history; \
         settle from your own records, and watch again with no cursor"
    )]
    CursorExpired,
    #[error("{count} of the results, from the next on, cannot be read")]
    ResultsDamaged { count: usize, last: ResultCursor },
    #[error("the next result was stored by a newer release; resume on a replica that runs one")]
    ResultNeedsNewerRelease,
    #[error("the export {0}")]
    BadExport(#[from] BadExport),
    #[error(
        "the game {0:?} is still being played here, and a copy would show its cards; end it, or import into another engine"
    )]
    OriginalInPlay(Arc<str>),
    #[error("this game's rules have recorded more than an export can hold")]
    TooLargeToExport,
    #[error(transparent)]
    Refused(#[from] TableRefusal),
    #[error("{0}")]
    LimitReached(String),
    #[error(transparent)]
    StoreUnavailable(#[from] Unavailable),
    #[error("the engine is shutting down; repeat the call, with the same request_id, when one is serving")]
    ShuttingDown,
    #[error("the engine has met a fault of its own, which its log describes; repeating the call will not help")]
    Internal,
}

/// Turns a panic into an error, for `work` that changes nothing which outlives it. The panic has been printed by then.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| Error::Internal)
}

/// The same for a whole call.
pub fn contain_call<T, E: From<Error>>(call: impl Future<Output = Result<T, E>>) -> impl Future<Output = Result<T, E>> {
    AssertUnwindSafe(call).catch_unwind().map(|outcome| outcome.unwrap_or_else(|_| Err(Error::Internal.into())))
}

/// A task is cancelled only when the runtime stops.
impl From<JoinError> for Error {
    fn from(error: JoinError) -> Self {
        if error.is_panic() { Self::Internal } else { Self::ShuttingDown }
    }
}

impl Error {
    /// For a fault in the kit game with this `name`, before there is a table. It is logged here.
    pub fn from_rules(name: &str, fault: Fault) -> Self {
        tracing::error!(rules = name, cause = ?fault.0, "the rules have failed");
        TableRefusal::Rules(fault.into()).into()
    }

    pub(super) fn unreadable(id: &Arc<str>, why: &Unreadable) -> Self {
        match why {
            Unreadable::Damaged { .. } => Self::GameDamaged(id.clone(), why.clone()),
            Unreadable::NeedsNewerRelease { .. } => Self::NeedsNewerRelease(id.clone(), why.clone()),
        }
    }
}
