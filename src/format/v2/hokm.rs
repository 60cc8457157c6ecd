//! Hokm as it is stored.

use prost::{Message, Oneof};

use super::values::{BatchDealt, Problem, SeatCard, Stored, restore, within};
use crate::games::hokm;

#[derive(Clone, PartialEq, Message)]
pub struct Options {
    #[prost(uint32, tag = 1)]
    pub target_points: u32,
    #[prost(uint32, repeated, tag = 2)]
    pub house_rules: Vec<u32>,
}

house_rules!(hokm::Options {
    no_kot = 0,
    rotate_every_round = 1,
    no_trump_calls = 2,
    baam = 3;
    target_points
});

numbered!(hokm::NoTrump { Saras = 4, Naras = 5, TakNaras = 6 });

/// The no-trump calls are numbered on from the suits.
impl Stored for hokm::Trump {
    type As = u32;

    fn store(&self) -> u32 {
        match self {
            Self::Suit(suit) => suit.store(),
            Self::None(order) => order.store(),
        }
    }

    fn restore(number: u32) -> Result<Self, Problem> {
        restore(number).map(Self::Suit).or_else(|_| restore(number).map(Self::None))
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct Event {
    #[prost(oneof = "Kind", tags = "1, 2, 3, 4, 5, 6, 7, 8")]
    pub kind: Option<Kind>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Kind {
    #[prost(message, tag = 1)]
    BatchDealt(BatchDealt),
    #[prost(message, tag = 2)]
    TrumpSelected(TrumpSelected),
    #[prost(message, tag = 3)]
    CardPlayed(SeatCard),
    #[prost(message, tag = 4)]
    TrickWon(SeatCard),
    #[prost(message, tag = 5)]
    RoundScored(RoundScored),
    #[prost(message, tag = 6)]
    Discarded(SeatCard),
    #[prost(message, tag = 7)]
    CardOffered(SeatCard),
    #[prost(message, tag = 8)]
    OfferAnswered(OfferAnswered),
}

#[derive(Clone, PartialEq, Message)]
pub struct OfferAnswered {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(bool, tag = 2)]
    pub kept: bool,
    #[prost(uint32, tag = 3)]
    pub taken: u32,
    #[prost(uint32, tag = 4)]
    pub thrown: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct TrumpSelected {
    #[prost(uint32, tag = 1)]
    pub hakem: u32,
    #[prost(uint32, tag = 2)]
    pub trump: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct RoundScored {
    #[prost(uint32, tag = 1)]
    pub winners: u32,
    #[prost(uint32, tag = 2)]
    pub points: u32,
    #[prost(bool, tag = 3)]
    pub baam: bool,
}

impl Stored for hokm::Options {
    type As = Options;

    fn store(&self) -> Options {
        Options { target_points: self.target_points.store(), house_rules: store_house_rules(self) }
    }

    fn restore(stored: Options) -> Result<Self, Problem> {
        let options = Self { target_points: within(Self::TARGET_POINTS, stored.target_points)?, ..Self::default() };
        restore_house_rules(options, &stored.house_rules)
    }
}

impl Stored for hokm::Event {
    type As = Event;

    fn store(&self) -> Event {
        let kind = match *self {
            Self::BatchDealt(ref batch) => Kind::BatchDealt(batch.store()),
            Self::Discarded(card) => Kind::Discarded(card.store()),
            Self::CardOffered(card) => Kind::CardOffered(card.store()),
            Self::OfferAnswered { kept, taken, thrown } => {
                let (SeatCard { seat, card: taken }, thrown) = (taken.store(), thrown.store().card);
                Kind::OfferAnswered(OfferAnswered { seat, kept, taken, thrown })
            }
            Self::TrumpSelected { hakem, trump } => {
                Kind::TrumpSelected(TrumpSelected { hakem: hakem.store(), trump: trump.store() })
            }
            Self::CardPlayed { seat, card } => Kind::CardPlayed(SeatCard::new(seat, card)),
            Self::TrickWon { seat, card } => Kind::TrickWon(SeatCard::new(seat, card)),
            Self::RoundScored { winners, points, baam } => {
                Kind::RoundScored(RoundScored { winners: winners.store(), points: points.store(), baam })
            }
        };
        Event { kind: Some(kind) }
    }

    fn restore(stored: Event) -> Result<Self, Problem> {
        Ok(match stored.kind.ok_or(Problem::Malformed)? {
            Kind::BatchDealt(batch) => Self::BatchDealt(restore(batch)?),
            Kind::Discarded(card) => Self::Discarded(restore(card)?),
            Kind::CardOffered(card) => Self::CardOffered(restore(card)?),
            Kind::OfferAnswered(OfferAnswered { seat, kept, taken, thrown }) => {
                let private = |card: u32| restore(SeatCard { seat, card });
                Self::OfferAnswered { kept, taken: private(taken)?, thrown: private(thrown)? }
            }
            Kind::TrumpSelected(TrumpSelected { hakem, trump }) => {
                Self::TrumpSelected { hakem: restore(hakem)?, trump: restore(trump)? }
            }
            Kind::CardPlayed(SeatCard { seat, card }) => {
                Self::CardPlayed { seat: restore(seat)?, card: restore(card)? }
            }
            Kind::TrickWon(SeatCard { seat, card }) => Self::TrickWon { seat: restore(seat)?, card: restore(card)? },
            Kind::RoundScored(RoundScored { winners, points, baam }) => {
                Self::RoundScored { winners: restore(winners)?, points: restore(points)?, baam }
            }
        })
    }
}
