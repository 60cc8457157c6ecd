//! What is settled when a game starts, and never changes.

use std::sync::Arc;

use super::{Millis, Player};
use crate::{
    cards::Key,
    games::{FaceDown, Options},
};

#[derive(Debug)]
pub struct Setup {
    pub id: Arc<str>,
    /// As first seated.
    pub players: Vec<Player>,
    pub options: Options,
    pub draw_for_dealer: bool,
    pub key: Key,
    /// Whether the caller chose the key or a deck.
    pub fixed_deal: bool,
    /// The packs of the first deals.
    pub decks: Vec<FaceDown>,
    pub clocks: Clocks,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Clocks {
    pub turn_timeout: Option<Millis>,
    pub bot_delay: Millis,
    pub auto_advance: Option<Millis>,
}
