//! Why the rules say no.

use crate::cards::{Card, Suit};

/// Neither the variant nor its text may depend on a card that the player cannot see.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("this is a game of {0}, which has no such call or move; choose from legal_moves")]
    WrongGame(&'static str),
    #[error("{0}")]
    WrongPhase(&'static str),
    #[error("it is not your turn; wait until waiting_for lists you")]
    NotYourTurn,
    #[error("you do not hold the {0}; play a card from your hand")]
    CardNotInHand(Card),
    #[error("you hold {led}, so you must follow suit")]
    MustFollowSuit { led: Suit },
    #[error("{0}")]
    IllegalMove(&'static str),
}

impl Refusal {
    pub const NOT_DEALT: Self = Self::WrongPhase("no cards have been dealt yet; DealFirstBatch deals them");
    pub const ROUND_OVER: Self = Self::WrongPhase("the round is over; StartNextRound opens the next");
}
