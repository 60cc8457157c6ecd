//! What the Hakem can call, and which cards then beat which.

use serde::{Deserialize, Serialize};

use crate::cards::{Card, CardSet, Rank, Suit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trump {
    Suit(Suit),
    None(NoTrump),
}

/// Which card of the suit led wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NoTrump {
    /// The highest.
    Saras,
    /// The lowest, so the two is best and the ace worst.
    Naras,
    /// The lowest, with the ace as 1.
    TakNaras,
}

impl NoTrump {
    pub const ALL: [Self; 3] = [Self::Saras, Self::Naras, Self::TakNaras];

    /// The card of the same suit that is as strong when high cards win. Mirroring twice gives `card` back.
    pub fn mirror(self, card: Card) -> Card {
        let rank = match (self, card.rank()) {
            (Self::Saras, _) | (Self::TakNaras, Rank::ACE) => return card,
            (Self::Naras, rank) => 16 - rank.number(),
            (Self::TakNaras, rank) => 15 - rank.number(),
        };
        Rank::new(rank).map_or(card, |rank| Card::new(rank, card.suit()))
    }

    #[inline(never)]
    fn stronger_than(self, card: Card) -> CardSet {
        let above = CardSet::above(self.mirror(card));
        if self == Self::Saras { above } else { above.map(|stronger| self.mirror(stronger)) }
    }
}

impl Trump {
    /// The suits first.
    pub fn calls(no_trump_calls: bool) -> impl Iterator<Item = Self> {
        let no_trumps = NoTrump::ALL.into_iter().filter(move |_| no_trump_calls);
        Suit::ALL.into_iter().map(Self::Suit).chain(no_trumps.map(Self::None))
    }

    #[inline]
    pub fn cards(self) -> CardSet {
        match self {
            Self::Suit(suit) => CardSet::suit(suit),
            Self::None(_) => CardSet::EMPTY,
        }
    }

    /// The cards that beat `best`: the stronger ones of its suit and, unless it is one itself, every trump.
    #[inline]
    pub fn beating(self, best: Card) -> CardSet {
        match self {
            Self::Suit(suit) => higher_or_trump(best, CardSet::suit(suit)),
            Self::None(order) => order.stronger_than(best),
        }
    }
}

/// The cards that beat `best` when high cards win.
pub fn higher_or_trump(best: Card, trumps: CardSet) -> CardSet {
    CardSet::above(best) | (trumps - CardSet::suit(best.suit()))
}
