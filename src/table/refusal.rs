//! Why a table says no.

use crate::games::Refusal;

/// Ids are quoted with `{:?}`, so that they stay text wherever the message goes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableRefusal {
    #[error("this request_id was used for a different request; give each request an id of its own")]
    RequestIdReused,
    #[error("the game is at version {actual}, not {expected}; look at its state and choose again")]
    VersionMismatch { expected: u32, actual: u32 },
    #[error("the game is at version {actual}, so nothing follows {after}; watch from {actual} or earlier")]
    VersionAhead { after: u32, actual: u32 },
    #[error("player {0:?} is not seated at this game; name one of its players")]
    PlayerNotFound(String),
    #[error(
        "player {0:?} holds another seat, or did in this deal; choose another successor, or wait for the next deal"
    )]
    PlayerExists(String),
    #[error("the game is over; start a new one")]
    GameOver,
    #[error(transparent)]
    Rules(#[from] Refusal),
}
