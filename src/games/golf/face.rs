//! Cards as Golf's scoring tells them apart.

use std::iter;

use crate::cards::{Card, Rank, Suit};

/// A card's rank, except that the one-eyed jacks are a face of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Face(u8);

pub const FACES: usize = 16;

impl Face {
    /// The back of a card. Only bots reckon with it.
    pub const DOWN: Self = Self(0);
    pub const ONE_EYED_JACK: Self = Self(1);

    /// Every face but the back.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..FACES as u8).map(Self)
    }

    pub fn rank(self) -> Rank {
        Rank::new(self.0).unwrap_or(Rank::JACK)
    }

    pub fn index(self) -> usize {
        usize::from(self.0) % FACES
    }
}

impl From<Card> for Face {
    fn from(card: Card) -> Self {
        match (card.rank(), card.suit()) {
            (Rank::JACK, Suit::Hearts | Suit::Spades) => Self::ONE_EYED_JACK,
            (rank, _) => Self(rank.number()),
        }
    }
}

/// How many cards of each face there are, in no order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally([u8; FACES]);

impl Tally {
    pub fn of(cards: &[Card]) -> Self {
        let mut tally = Self::default();
        for &card in cards {
            let count = &mut tally.0[Face::from(card).index()];
            *count = count.saturating_add(1);
        }
        tally
    }

    pub fn remove(&mut self, card: Card) {
        let count = &mut self.0[Face::from(card).index()];
        *count = count.saturating_sub(1);
    }

    pub fn faces(self) -> impl Iterator<Item = Face> {
        Face::all().flat_map(move |face| iter::repeat_n(face, usize::from(self.0[face.index()])))
    }
}
