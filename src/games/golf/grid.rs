//! One player's six cards.

use std::array;

use serde::{Deserialize, Serialize};

use crate::cards::Card;

pub const SLOTS: usize = 6;
pub const COLUMNS: usize = 3;

/// A position in a grid. The columns are (0,3), (1,4) and (2,5).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Slot(u8);

impl Slot {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..SLOTS as u8).map(Self)
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The other slot of this column.
    pub fn mate(self) -> Self {
        Self(((self.index() + COLUMNS) % SLOTS) as u8)
    }
}

impl From<Slot> for u8 {
    fn from(slot: Slot) -> Self {
        slot.0
    }
}

impl TryFrom<u8> for Slot {
    type Error = &'static str;

    fn try_from(index: u8) -> Result<Self, Self::Error> {
        if usize::from(index) < SLOTS { Ok(Self(index)) } else { Err("no such position") }
    }
}

/// A grid as everybody sees it, its owner included: `None` is face down.
pub type Showing = [Option<Card>; SLOTS];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    cards: [Card; SLOTS],
    up: [bool; SLOTS],
}

impl Grid {
    pub fn face_down(cards: [Card; SLOTS]) -> Self {
        Self { cards, up: [false; SLOTS] }
    }

    pub fn cards(&self) -> [Card; SLOTS] {
        self.cards
    }

    pub fn card(&self, slot: Slot) -> Card {
        self.cards[slot.index()]
    }

    pub fn is_up(&self, slot: Slot) -> bool {
        self.up[slot.index()]
    }

    pub fn down(self) -> impl Iterator<Item = Slot> {
        Slot::all().filter(move |&slot| !self.is_up(slot))
    }

    pub fn down_count(&self) -> usize {
        self.up.iter().filter(|&&up| !up).count()
    }

    pub fn showing(&self) -> Showing {
        array::from_fn(|index| self.up[index].then_some(self.cards[index]))
    }

    /// Leaves `card` face up at `slot`, whatever lay there.
    pub fn place(&mut self, slot: Slot, card: Card) {
        self.cards[slot.index()] = card;
        self.up[slot.index()] = true;
    }
}
