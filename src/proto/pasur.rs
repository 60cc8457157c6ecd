//! `PasurMove`, written by hand so that it and [`Move`](super::Move) are `Copy`, `Eq` and `Hash`.

use std::fmt;

use prost::{
    DecodeError, Message,
    bytes::{Buf, BufMut},
    encoding::{DecodeContext, WireType, message, skip_field},
};

use super::Card;

const CARD: u32 = 1;
const CAPTURED: u32 = 2;

/// One move of Pasur.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PasurMove {
    /// The card played from the hand.
    pub card: Option<Card>,
    /// What it takes from the pool; empty when it joins the pool.
    pub captured: Captured,
}

/// A list of cards whose order does not matter. Collect one from any iterator of cards.
///
/// Of the cards that are repeated or are not of the deck, it keeps only the first, which is enough for the
/// engine to say what is wrong.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Captured {
    /// For each suit, a bit for each rank.
    suits: [u16; 4],
    stray: Option<Card>,
}

impl Captured {
    /// Adds a card.
    pub fn push(&mut self, card: Card) {
        match card {
            Card { rank: rank @ 2..=14, suit: suit @ 1..=4 } if self.suits[suit as usize - 1] >> rank & 1 == 0 => {
                self.suits[suit as usize - 1] |= 1 << rank;
            }
            _ => self.stray = self.stray.or(Some(card)),
        }
    }

    /// By suit and then from two to ace, with any that is repeated or not of the deck last.
    pub fn iter(&self) -> impl Iterator<Item = Card> + use<> {
        let of_suit = |(suit, ranks): (i32, u16)| {
            (2..=14).filter(move |rank| ranks >> rank & 1 == 1).map(move |rank| Card { rank, suit })
        };
        (1..).zip(self.suits).filter(|&(_, ranks)| ranks != 0).flat_map(of_suit).chain(self.stray)
    }

    /// How many cards it lists.
    pub fn len(&self) -> usize {
        self.iter().count()
    }

    /// Whether it lists none.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl FromIterator<Card> for Captured {
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Self {
        let mut captured = Self::default();
        cards.into_iter().for_each(|card| captured.push(card));
        captured
    }
}

impl fmt::Debug for Captured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl PasurMove {
    fn fields(&self) -> impl Iterator<Item = (u32, Card)> {
        self.card.map(|card| (CARD, card)).into_iter().chain(self.captured.iter().map(|card| (CAPTURED, card)))
    }
}

impl Message for PasurMove {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        self.fields().for_each(|(tag, card)| message::encode(tag, &card, buffer));
    }

    fn merge_field(
        &mut self,
        tag: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        match tag {
            CARD => message::merge(wire_type, self.card.get_or_insert_default(), buffer, context),
            CAPTURED => {
                let mut card = Card::default();
                message::merge(wire_type, &mut card, buffer, context).map(|()| self.captured.push(card))
            }
            _ => skip_field(wire_type, tag, buffer, context),
        }
    }

    fn encoded_len(&self) -> usize {
        self.fields().map(|(tag, card)| message::encoded_len(tag, &card)).sum()
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}
