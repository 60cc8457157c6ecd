//! How values are converted, and those that every game shares.

use std::ops::RangeInclusive;

use prost::Message;

use crate::{
    cards::{Card, Suit},
    games::{Batch, FaceDown, Private},
    seating::{Seat, SeatSet, Side},
};

pub const UNDECODABLE: &str = "the record cannot be decoded";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    /// A newer release could have written this.
    Unknown,
    /// No release could have.
    Malformed,
}

/// Decodes a message, unless it has a field that this release does not know, at any depth. prost
/// skips such a field, and so what it has read would be written in fewer bytes.
pub fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, Problem> {
    let message = M::decode(bytes).map_err(|_| Problem::Malformed)?;
    if message.encoded_len() == bytes.len() { Ok(message) } else { Err(Problem::Unknown) }
}

/// A domain value that is stored `As` something else.
pub trait Stored: Sized {
    type As;

    fn store(&self) -> Self::As;
    fn restore(stored: Self::As) -> Result<Self, Problem>;
}

/// [`Stored::restore`], with the type left to inference.
pub fn restore<T: Stored>(stored: T::As) -> Result<T, Problem> {
    T::restore(stored)
}

/// Gives each variant of an enum the number that it is stored as.
macro_rules! numbered {
    ($type:ty { $($variant:ident = $number:literal),+ $(,)? }) => {
        impl Stored for $type {
            type As = u32;

            fn store(&self) -> u32 {
                match self { $(Self::$variant => $number),+ }
            }

            fn restore(number: u32) -> Result<Self, Problem> {
                match number { $($number => Ok(Self::$variant),)+ _ => Err(Problem::Unknown) }
            }
        }
    };
}

/// Stores a type as the byte that it converts to and from.
macro_rules! byte_sized {
    ($($type:ty),+) => {$(
        impl Stored for $type {
            type As = u32;

            fn store(&self) -> u32 {
                u8::from(*self).into()
            }

            fn restore(number: u32) -> Result<Self, Problem> {
                u8::try_from(number).ok().and_then(|byte| Self::try_from(byte).ok()).ok_or(Problem::Unknown)
            }
        }
    )+};
}

/// Numbers a game's on-off options, which are stored as a list of those that are on, and names its
/// other options. An option that is in neither list does not compile.
macro_rules! house_rules {
    ($options:ty { $($rule:ident = $number:literal),+ ; $($other:ident),+ }) => {
        fn store_house_rules(options: &$options) -> Vec<u32> {
            type Domain = $options;
            let Domain { $($rule,)+ $($other: _),+ } = *options;
            [$(($rule, $number)),+].into_iter().filter_map(|(on, number)| on.then_some(number)).collect()
        }

        /// Turns on the listed rules, and turns off the rest.
        fn restore_house_rules(mut options: $options, numbers: &[u32]) -> Result<$options, Problem> {
            $(options.$rule = numbers.contains(&$number);)+
            if numbers.iter().all(|number| [$($number),+].contains(number)) { Ok(options) } else { Err(Problem::Unknown) }
        }
    };
}

byte_sized!(u8, Seat, SeatSet, Side, Card);
numbered!(Suit { Clubs = 0, Diamonds = 1, Hearts = 2, Spades = 3 });

/// An option's number. One that is out of range counts as unknown, since a newer release may allow it.
pub fn within<T: TryFrom<u32> + PartialOrd>(range: RangeInclusive<T>, number: u32) -> Result<T, Problem> {
    T::try_from(number).ok().filter(|number| range.contains(number)).ok_or(Problem::Unknown)
}

pub fn array<const N: usize>(bytes: Vec<u8>) -> Result<[u8; N], Problem> {
    bytes.try_into().map_err(|_| Problem::Malformed)
}

impl<T: Stored> Stored for Vec<T> {
    type As = Vec<T::As>;

    fn store(&self) -> Self::As {
        self.iter().map(T::store).collect()
    }

    fn restore(stored: Self::As) -> Result<Self, Problem> {
        stored.into_iter().map(T::restore).collect()
    }
}

impl<T: Stored> Stored for Option<T> {
    type As = Option<T::As>;

    fn store(&self) -> Self::As {
        self.as_ref().map(T::store)
    }

    fn restore(stored: Self::As) -> Result<Self, Problem> {
        stored.map(T::restore).transpose()
    }
}

/// A byte for each.
pub fn store_cards(cards: impl IntoIterator<Item = Card>) -> Vec<u8> {
    cards.into_iter().map(u8::from).collect()
}

pub fn restore_cards<T: FromIterator<Card>>(bytes: Vec<u8>) -> Result<T, Problem> {
    bytes.into_iter().map(|byte| Card::restore(byte.into())).collect()
}

impl Stored for FaceDown {
    type As = Vec<u8>;

    fn store(&self) -> Vec<u8> {
        store_cards(self.expose().iter().copied())
    }

    fn restore(bytes: Vec<u8>) -> Result<Self, Problem> {
        restore_cards(bytes)
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct SeatCard {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(uint32, tag = 2)]
    pub card: u32,
}

impl SeatCard {
    pub fn new(seat: Seat, card: Card) -> Self {
        Self { seat: seat.store(), card: card.store() }
    }
}

impl Stored for Private {
    type As = SeatCard;

    fn store(&self) -> SeatCard {
        SeatCard::new(self.seat, self.expose())
    }

    fn restore(SeatCard { seat, card }: SeatCard) -> Result<Self, Problem> {
        Ok(Self::new(restore(seat)?, restore(card)?))
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct BatchDealt {
    #[prost(uint32, tag = 1)]
    pub batch: u32,
    #[prost(message, optional, tag = 2)]
    pub cards: Option<SeatCards>,
}

impl Stored for Batch {
    type As = BatchDealt;

    fn store(&self) -> BatchDealt {
        let cards = SeatCards::new(self.cards.iter().map(|dealt| (dealt.seat, dealt.expose())));
        BatchDealt { batch: self.number.store(), cards: Some(cards) }
    }

    fn restore(BatchDealt { batch, cards }: BatchDealt) -> Result<Self, Problem> {
        Ok(Self { number: restore(batch)?, cards: cards.unwrap_or_default().restore(Private::new)? })
    }
}

/// Cards in order, each with the seat that it went to.
#[derive(Clone, PartialEq, Message)]
pub struct SeatCards {
    #[prost(bytes = "vec", tag = 1)]
    pub seats: Vec<u8>,
    #[prost(bytes = "vec", tag = 2)]
    pub cards: Vec<u8>,
}

impl SeatCards {
    pub fn new(pairs: impl Iterator<Item = (Seat, Card)>) -> Self {
        let (seats, cards) = pairs.map(|(seat, card)| (u8::from(seat), u8::from(card))).unzip();
        Self { seats, cards }
    }

    pub fn restore<T>(self, pair: impl Fn(Seat, Card) -> T) -> Result<Vec<T>, Problem> {
        if self.seats.len() != self.cards.len() {
            return Err(Problem::Malformed);
        }
        let pairs = self.seats.into_iter().zip(self.cards);
        pairs.map(|(seat, card)| Ok(pair(restore(seat.into())?, restore(card.into())?))).collect()
    }
}
