//! Why a table says no.

use crate::games::Refusal;

/// Ids are quoted with `{:?}`, so that they stay text wherever the message goes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableRefusal {
    #[error("this request_id was used for a different request; give each request an id of its own")]
    RequestIdReused,
    #[error("the game is at version {actual}, not {expected}; look at its state and choose again")]
    VersionMismatch { expected: u32, actual: u32 },
    #[error("the game is in turn {actual}, not {expected}; look at its state and choose again")]
    TurnPassed { expected: u32, actual: u32 },
    #[error("the game is at version {actual}, and has no version {asked}; ask for {actual} or earlier")]
    VersionAhead { asked: u32, actual: u32 },
    #[error(
        "version {0} was made at another time, so the game has gone another way, as after a restore; watch it afresh"
    )]
    HistoryChanged(u32),
    #[error("player {0:?} is not seated at this game; name one of its players")]
    PlayerNotFound(String),
    #[error(
        "player {0:?} holds another seat, or did in this deal; choose another successor, or wait for the next deal"
    )]
    PlayerExists(String),
    #[error("player {0:?} is already seated at this game")]
    AlreadySeated(String),
    #[error("player {0:?} has resigned from this game, and cannot come back to it")]
    HasResigned(String),
    #[error("the side of {0:?} has resigned, so its seats stay with their bots")]
    SideResigned(String),
    #[error("names {0:?}, whose side is not named whole, has resigned, or has only stand-ins")]
    NotAWholeSide(String),
    #[error("the table has its limit of {0} players; wait for one to leave")]
    TableFull(usize),
    #[error("the game is over; start a new one")]
    GameOver,
    #[error("the game is paused; wait for it to be resumed")]
    Paused,
    #[error("the game is already paused")]
    AlreadyPaused,
    #[error("the game is not paused")]
    NotPaused,
    #[error("a player can join only between rounds; wait for this one to be scored")]
    NotBetweenRounds,
    #[error("this game was not started with verifiable deals, so its deck is never cut")]
    NotVerifiable,
    #[error("the deal that this cut is for has been made or given up; cut the next, with its own commitment")]
    CutTooLate,
    #[error("this seat has cut the deck already; wait for the deal")]
    AlreadyCut,
    #[error("the rules have a fault: {0}; nothing was changed, and repeating the call will not help")]
    RulesFault(&'static str),
    #[error("it is not your turn; the game is waiting for {0}")]
    WaitingFor(String),
    /// A move in words.
    #[error("{why}; your legal moves are: {legal}")]
    NotAmong { why: Refusal, legal: String },
    #[error(transparent)]
    Rules(#[from] Refusal),
}
