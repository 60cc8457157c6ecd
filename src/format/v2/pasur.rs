//! Pasur as it is stored.

use prost::{Message, Oneof};

use super::values::{BatchDealt, Problem, Stored, restore, restore_cards, store_cards, within};
use crate::games::pasur;

#[derive(Clone, PartialEq, Message)]
pub struct Options {
    #[prost(uint32, tag = 1)]
    pub target_points: u32,
    #[prost(uint32, tag = 2)]
    pub sur_limit: u32,
    #[prost(uint32, repeated, tag = 3)]
    pub house_rules: Vec<u32>,
}

house_rules!(pasur::Options {
    surs_stand = 0;
    target_points, sur_limit
});

#[derive(Clone, PartialEq, Message)]
pub struct Event {
    #[prost(oneof = "Kind", tags = "1, 2, 3, 4, 5, 6, 7")]
    pub kind: Option<Kind>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Kind {
    #[prost(message, tag = 1)]
    BatchDealt(BatchDealt),
    #[prost(bytes = "vec", tag = 2)]
    PoolLaid(Vec<u8>),
    #[prost(message, tag = 3)]
    CardPlayed(Capture),
    /// The seat.
    #[prost(uint32, tag = 4)]
    SurMade(u32),
    #[prost(message, tag = 5)]
    SursCancelled(()),
    /// With no card.
    #[prost(message, tag = 6)]
    PoolSwept(Capture),
    #[prost(message, tag = 7)]
    RoundScored(Scores),
}

#[derive(Clone, PartialEq, Message)]
pub struct Capture {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(uint32, tag = 2)]
    pub card: u32,
    #[prost(bytes = "vec", tag = 3)]
    pub captured: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Scores {
    #[prost(message, repeated, tag = 1)]
    pub scores: Vec<Score>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Score {
    #[prost(uint32, tag = 1)]
    pub side: u32,
    /// The points for clubs, the ten of diamonds, the two of clubs, aces, jacks and surs.
    #[prost(bytes = "vec", tag = 2)]
    pub items: Vec<u8>,
}

impl Stored for pasur::Options {
    type As = Options;

    fn store(&self) -> Options {
        let (target_points, sur_limit) = (self.target_points.into(), self.sur_limit.into());
        Options { target_points, sur_limit, house_rules: store_house_rules(self) }
    }

    fn restore(stored: Options) -> Result<Self, Problem> {
        let target_points = within(Self::TARGET_POINTS, stored.target_points)?;
        let sur_limit = within(Self::SUR_LIMIT, stored.sur_limit)?;
        restore_house_rules(Self { target_points, sur_limit, ..Self::default() }, &stored.house_rules)
    }
}

impl Stored for pasur::Score {
    type As = Score;

    fn store(&self) -> Score {
        let Self { side, clubs, ten_of_diamonds, two_of_clubs, aces, jacks, surs } = *self;
        Score { side: side.store(), items: vec![clubs, ten_of_diamonds, two_of_clubs, aces, jacks, surs] }
    }

    fn restore(Score { side, items }: Score) -> Result<Self, Problem> {
        let [clubs, ten_of_diamonds, two_of_clubs, aces, jacks, surs] = items[..] else { return Err(Problem::Unknown) };
        Ok(Self { side: restore(side)?, clubs, ten_of_diamonds, two_of_clubs, aces, jacks, surs })
    }
}

impl Stored for pasur::Event {
    type As = Event;

    fn store(&self) -> Event {
        let kind = match *self {
            Self::BatchDealt(ref batch) => Kind::BatchDealt(batch.store()),
            Self::PoolLaid(ref cards) => Kind::PoolLaid(store_cards(cards.iter().copied())),
            Self::CardPlayed { seat, play } => Kind::CardPlayed(Capture {
                seat: seat.store(),
                card: play.card.store(),
                captured: store_cards(play.captured),
            }),
            Self::SurMade { seat } => Kind::SurMade(seat.store()),
            Self::SursCancelled => Kind::SursCancelled(()),
            Self::PoolSwept { seat, cards } => {
                Kind::PoolSwept(Capture { seat: seat.store(), card: 0, captured: store_cards(cards) })
            }
            Self::RoundScored(ref scores) => Kind::RoundScored(Scores { scores: scores.store() }),
        };
        Event { kind: Some(kind) }
    }

    fn restore(stored: Event) -> Result<Self, Problem> {
        Ok(match stored.kind.ok_or(Problem::Malformed)? {
            Kind::BatchDealt(batch) => Self::BatchDealt(restore(batch)?),
            Kind::PoolLaid(cards) => Self::PoolLaid(restore_cards(cards)?),
            Kind::CardPlayed(Capture { seat, card, captured }) => Self::CardPlayed {
                seat: restore(seat)?,
                play: pasur::Move { card: restore(card)?, captured: restore_cards(captured)? },
            },
            Kind::SurMade(seat) => Self::SurMade { seat: restore(seat)? },
            Kind::SursCancelled(()) => Self::SursCancelled,
            Kind::PoolSwept(Capture { seat, captured, .. }) => {
                Self::PoolSwept { seat: restore(seat)?, cards: restore_cards(captured)? }
            }
            Kind::RoundScored(Scores { scores }) => Self::RoundScored(restore(scores)?),
        })
    }
}
