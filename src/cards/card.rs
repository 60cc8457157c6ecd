//! One playing card, in one byte.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A suit.
#[allow(missing_docs, reason = "the names say it all")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

impl Suit {
    /// From clubs to spades.
    pub const ALL: [Self; 4] = [Self::Clubs, Self::Diamonds, Self::Hearts, Self::Spades];
}

impl fmt::Display for Suit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["clubs", "diamonds", "hearts", "spades"][*self as usize])
    }
}

/// Two to ten by their pips, then jack, queen, king, ace and joker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Rank(u8);

#[allow(missing_docs, reason = "the names say it all")]
impl Rank {
    pub const TWO: Self = Self(2);
    pub const THREE: Self = Self(3);
    pub const FOUR: Self = Self(4);
    pub const FIVE: Self = Self(5);
    pub const SIX: Self = Self(6);
    pub const SEVEN: Self = Self(7);
    pub const EIGHT: Self = Self(8);
    pub const NINE: Self = Self(9);
    pub const TEN: Self = Self(10);
    pub const JACK: Self = Self(11);
    pub const QUEEN: Self = Self(12);
    pub const KING: Self = Self(13);
    pub const ACE: Self = Self(14);
    pub const JOKER: Self = Self(15);
}

impl Rank {
    /// From two to ace, without the joker.
    pub const ALL: [Self; 13] = {
        use Rank as R;
        [
            R::TWO,
            R::THREE,
            R::FOUR,
            R::FIVE,
            R::SIX,
            R::SEVEN,
            R::EIGHT,
            R::NINE,
            R::TEN,
            R::JACK,
            R::QUEEN,
            R::KING,
            R::ACE,
        ]
    };

    /// The rank with this [number](Self::number), if there is one.
    pub fn new(number: u8) -> Option<Self> {
        (2..=15).contains(&number).then_some(Self(number))
    }

    /// 2 to 10, and then 11 for a jack, 12 a queen, 13 a king, 14 an ace and 15 a joker.
    #[inline]
    pub const fn number(self) -> u8 {
        self.0
    }
}

impl From<Rank> for u8 {
    fn from(rank: Rank) -> Self {
        rank.0
    }
}

impl TryFrom<u8> for Rank {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Self::new(number).ok_or("no such rank")
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            pips @ ..=10 => pips.fmt(f),
            higher => f.write_str(["jack", "queen", "king", "ace", "joker"][usize::from(higher - 11)]),
        }
    }
}

/// A playing card. Cards are ordered by suit and then by rank, and are written like `TD`, `AS`, or `XX` for a joker.
// Its byte is `16 * suit + rank`, which is also its bit in a `CardSet`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Card(pub(super) u8);

impl Card {
    /// All jokers are alike.
    pub const JOKER: Self = Self(Rank::JOKER.0);

    /// A joker has no suit, so `suit` is ignored for one.
    #[inline]
    pub const fn new(rank: Rank, suit: Suit) -> Self {
        if rank.0 == Rank::JOKER.0 { Self::JOKER } else { Self((suit as u8) << 4 | rank.0) }
    }

    /// Its rank.
    #[inline]
    pub fn rank(self) -> Rank {
        Rank(self.0 & 15)
    }

    /// Meaningless for a joker, so ask about that first.
    #[inline]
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
            rank => write!(f, "{rank} of {}", self.suit()),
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

impl FromStr for Card {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = super::deck().chain([Self::JOKER]).find(|card| format!("{card:?}") == text);
        found.ok_or_else(|| format!("{text:?} is no card; write one like TD, AS or XX"))
    }
}
