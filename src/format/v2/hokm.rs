//! Hokm as it is stored.

use prost::{Message, Oneof};

use super::values::{Problem, SeatCard, SeatCards, Stored, restore, within};
use crate::games::{Private, hokm};

#[derive(Clone, PartialEq, Message)]
pub struct Options {
    #[prost(uint32, tag = 1)]
    pub target_points: u32,
    #[prost(uint32, repeated, tag = 2)]
    pub house_rules: Vec<u32>,
}

house_rules!(hokm::Options {
    no_kot = 0,
    rotate_every_round = 1;
    target_points
});

numbered!(hokm::Team { Even = 0, Odd = 1 });

#[derive(Clone, PartialEq, Message)]
pub struct Event {
    #[prost(oneof = "Kind", tags = "1, 2, 3, 4, 5")]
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
}

#[derive(Clone, PartialEq, Message)]
pub struct BatchDealt {
    #[prost(uint32, tag = 1)]
    pub batch: u32,
    #[prost(message, optional, tag = 2)]
    pub cards: Option<SeatCards>,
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
            Self::BatchDealt { batch, ref cards } => Kind::BatchDealt(BatchDealt {
                batch: batch.store(),
                cards: Some(SeatCards::new(cards.iter().map(|dealt| (dealt.seat, dealt.expose())))),
            }),
            Self::TrumpSelected { hakem, trump } => {
                Kind::TrumpSelected(TrumpSelected { hakem: hakem.store(), trump: trump.store() })
            }
            Self::CardPlayed { seat, card } => Kind::CardPlayed(SeatCard::new(seat, card)),
            Self::TrickWon { seat, card } => Kind::TrickWon(SeatCard::new(seat, card)),
            Self::RoundScored { winners, points } => {
                Kind::RoundScored(RoundScored { winners: winners.store(), points: points.store() })
            }
        };
        Event { kind: Some(kind) }
    }

    fn restore(stored: Event) -> Result<Self, Problem> {
        Ok(match stored.kind.ok_or(Problem::Malformed)? {
            Kind::BatchDealt(BatchDealt { batch, cards }) => {
                Self::BatchDealt { batch: restore(batch)?, cards: cards.unwrap_or_default().restore(Private::new)? }
            }
            Kind::TrumpSelected(TrumpSelected { hakem, trump }) => {
                Self::TrumpSelected { hakem: restore(hakem)?, trump: restore(trump)? }
            }
            Kind::CardPlayed(SeatCard { seat, card }) => {
                Self::CardPlayed { seat: restore(seat)?, card: restore(card)? }
            }
            Kind::TrickWon(SeatCard { seat, card }) => Self::TrickWon { seat: restore(seat)?, card: restore(card)? },
            Kind::RoundScored(RoundScored { winners, points }) => {
                Self::RoundScored { winners: restore(winners)?, points: restore(points)? }
            }
        })
    }
}
