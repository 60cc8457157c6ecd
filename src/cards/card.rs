//! One playing card, in one byte.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

impl Suit {
    pub const ALL: [Self; 4] = [Self::Clubs, Self::Diamonds, Self::Hearts, Self::Spades];
}

impl fmt::Display for Suit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["clubs", "diamonds", "hearts", "spades"][*self as usize])
    }
}

/// Two to ten by their pips, then jack, queen, king, ace and joker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u8);

impl Rank {
    pub const TWO: Self = Self(2);
    pub const TEN: Self = Self(10);
    pub const JACK: Self = Self(11);
    pub const QUEEN: Self = Self(12);
    pub const KING: Self = Self(13);
    pub const ACE: Self = Self(14);
    pub const JOKER: Self = Self(15);

    pub fn new(number: u8) -> Option<Self> {
        (2..=15).contains(&number).then_some(Self(number))
    }

    pub fn number(self) -> u8 {
        self.0
    }
}

/// A card's byte is `16 * suit + rank`, which is also its bit in a [`CardSet`](super::CardSet).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Card(pub(super) u8);

impl Card {
    pub const JOKER: Self = Self(Rank::JOKER.0);

    /// A joker has no suit, so `suit` is ignored for one.
    pub fn new(rank: Rank, suit: Suit) -> Self {
        if rank == Rank::JOKER { Self::JOKER } else { Self((suit as u8) << 4 | rank.0) }
    }

    pub fn rank(self) -> Rank {
        Rank(self.0 & 15)
    }

    /// Meaningless for a joker.
    pub fn suit(self) -> Suit {
        match self.0 >> 4 & 3 {
            0 => Suit::Clubs,
            1 => Suit::Diamonds,
            2 => Suit::Hearts,
            _ => Suit::Spades,
        }
    }
}

impl From<Card> for u8 {
    fn from(card: Card) -> Self {
        card.0
    }
}

impl TryFrom<u8> for Card {
    type Error = &'static str;

    fn try_from(byte: u8) -> Result<Self, Self::Error> {
        let in_deck = byte < 64 && (2..=14).contains(&(byte & 15));
        if in_deck || byte == Self::JOKER.0 { Ok(Self(byte)) } else { Err("no such card") }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rank() {
            Rank::JOKER => f.write_str("joker"),
            Rank::ACE => write!(f, "ace of {}", self.suit()),
            Rank::KING => write!(f, "king of {}", self.suit()),
            Rank::QUEEN => write!(f, "queen of {}", self.suit()),
            Rank::JACK => write!(f, "jack of {}", self.suit()),
            Rank(pips) => write!(f, "{pips} of {}", self.suit()),
        }
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rank = b"??23456789TJQKAX"[usize::from(self.rank().0)];
        let suit = if *self == Self::JOKER { b'X' } else { b"CDHS"[self.suit() as usize] };
        write!(f, "{}{}", char::from(rank), char::from(suit))
    }
}
