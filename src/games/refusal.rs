//! Why the rules say no.

use std::borrow::Cow;

use super::kit::{Fault, Missing};
use crate::cards::{Card, Suit};

/// Neither the variant nor its text may depend on a card that the player cannot see. The text gives
/// the fact; which call would help is for the API to add.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("this is a game of {0}, which has no such call or move")]
    WrongGame(Cow<'static, str>),
    #[error("no cards have been dealt yet")]
    NotDealt,
    #[error("the cards have been dealt")]
    AlreadyDealt,
    #[error("the round is over")]
    RoundOver,
    #[error("the round is not over")]
    RoundNotOver,
    /// Any other move that belongs to another part of the round.
    #[error("{0}")]
    WrongPhase(&'static str),
    #[error("it is not your turn")]
    NotYourTurn,
    #[error("you do not hold the {0}; play a card from your hand")]
    CardNotInHand(Card),
    #[error("you hold {led}, so you must follow suit")]
    MustFollowSuit { led: Suit },
    #[error("{0}")]
    IllegalMove(&'static str),
    #[error("this engine has {}, so the game can be read or ended but not played", match .0 {
        Missing::TooNew => "no rules for this game, or only an earlier edition",
        Missing::Retired => "other rules for this game than it was started under",
    })]
    RulesMissing(Missing),
    #[error("the game's rules have a fault, which the log describes; nothing was changed")]
    Fault(Fault),
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}
