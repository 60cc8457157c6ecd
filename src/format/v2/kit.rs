//! Every kit game as it is stored. Its layout is stored with it, so that it can be read without its code.

use std::sync::Arc;

use prost::{Message, Oneof};

use super::values::{Problem, Stored, restore, restore_cards, store_cards, within};
use crate::{
    cards::{Card, Cards, Rank},
    games::kit::{self, Audience, Lay, Layout, Missing, Owner, Plan, Shown, Word},
    seating::MAX_SEATS,
};

#[derive(Clone, PartialEq, Message)]
pub struct Options {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(uint32, tag = 2)]
    pub edition: u32,
    #[prost(bool, tag = 3)]
    pub lowest_wins: bool,
    #[prost(message, repeated, tag = 4)]
    pub parts: Vec<Part>,
    #[prost(uint32, tag = 5)]
    pub players: u32,
    #[prost(uint32, tag = 6)]
    pub sides: u32,
    #[prost(message, repeated, tag = 7)]
    pub settings: Vec<Value>,
    #[prost(bytes = "vec", tag = 8)]
    pub pack: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Part {
    #[prost(string, tag = 1)]
    pub name: String,
    /// 0 for a word, 1 a pile, 2 a tally and 3 an option.
    #[prost(uint32, tag = 2)]
    pub kind: u32,
    #[prost(uint32, tag = 3)]
    pub owner: u32,
    #[prost(uint32, tag = 4)]
    pub lay: u32,
    #[prost(uint32, tag = 5)]
    pub shown: u32,
    #[prost(bool, tag = 6)]
    pub for_the_game: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Value {
    /// From 0: a number, a flag, a suit, a rank, a card, a seat or a word.
    #[prost(uint32, tag = 1)]
    pub kind: u32,
    #[prost(sint32, tag = 2)]
    pub number: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Event {
    #[prost(message, repeated, tag = 1)]
    pub steps: Vec<Step>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Step {
    #[prost(oneof = "Kind", tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12")]
    pub kind: Option<Kind>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Kind {
    #[prost(message, tag = 1)]
    MoveMade(MoveMade),
    /// `from` is the dealer, and `to` the part.
    #[prost(message, tag = 2)]
    Dealt(Moved),
    #[prost(message, tag = 3)]
    Moved(Moved),
    #[prost(message, tag = 4)]
    Shown(OfPile),
    #[prost(message, tag = 5)]
    Told(OfPile),
    #[prost(message, tag = 6)]
    Shuffled(OfPile),
    #[prost(message, tag = 7)]
    TallySet(TallySet),
    /// The word.
    #[prost(uint32, tag = 8)]
    StageSet(u32),
    /// A bit for each seat.
    #[prost(uint32, tag = 9)]
    TurnGiven(u32),
    /// The seat.
    #[prost(uint32, tag = 10)]
    TurnFinished(u32),
    #[prost(message, tag = 11)]
    Scored(Scored),
    #[prost(message, tag = 12)]
    ThrownIn(()),
}

#[derive(Clone, PartialEq, Message)]
pub struct MoveMade {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(uint32, tag = 2)]
    pub action: u32,
    #[prost(bytes = "vec", tag = 3)]
    pub cards: Vec<u8>,
    #[prost(message, repeated, tag = 4)]
    pub choices: Vec<Value>,
    /// A bit for each seat that is shown the cards; unset for everybody.
    #[prost(uint32, optional, tag = 5)]
    pub audience: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Moved {
    #[prost(uint32, tag = 1)]
    pub from: u32,
    #[prost(uint32, tag = 2)]
    pub to: u32,
    #[prost(bytes = "vec", tag = 3)]
    pub cards: Vec<u8>,
    #[prost(bool, tag = 4)]
    pub from_top: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct OfPile {
    #[prost(uint32, tag = 1)]
    pub pile: u32,
    #[prost(bytes = "vec", tag = 2)]
    pub cards: Vec<u8>,
    #[prost(uint32, optional, tag = 3)]
    pub audience: Option<u32>,
    #[prost(bool, tag = 4)]
    pub holds: bool,
    #[prost(bytes = "vec", tag = 5)]
    pub all_of: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct TallySet {
    #[prost(uint32, tag = 1)]
    pub tally: u32,
    #[prost(message, optional, tag = 2)]
    pub value: Option<Value>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Scored {
    #[prost(message, repeated, tag = 1)]
    pub points: Vec<Points>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Points {
    #[prost(uint32, tag = 1)]
    pub side: u32,
    #[prost(uint32, tag = 2)]
    pub name: u32,
    #[prost(sint32, tag = 3)]
    pub points: i32,
}

numbered!(Owner { Table = 0, Side = 1, Seat = 2 });
numbered!(Lay { Hand = 0, Heap = 1, Stack = 2, Row = 3, Trick = 4 });
numbered!(Shown { ToNobody = 0, ToOwner = 1, FaceUp = 2, TopCard = 3, InPassing = 4 });

fn restore_unordered(bytes: Vec<u8>) -> Result<Cards, Problem> {
    let cards: Vec<Card> = restore_cards(bytes)?;
    cards.into_iter().try_fold(Cards::NONE, |all, card| all.checked_add(card.into())).ok_or(Problem::Unknown)
}

/// It comes back without its code, which only the running program can supply.
impl Stored for Arc<Plan> {
    type As = Options;

    fn store(&self) -> Options {
        let Layout { name, edition, lowest_wins, parts } = &*self.layout;
        Options {
            name: name.to_string(),
            edition: *edition,
            lowest_wins: *lowest_wins,
            parts: parts.store(),
            players: self.players as u32,
            sides: self.sides as u32,
            settings: self.settings.to_vec().store(),
            pack: store_cards(self.pack),
        }
    }

    fn restore(stored: Options) -> Result<Self, Problem> {
        let Options { name, edition, lowest_wins, parts, players, sides, settings, pack } = stored;
        let layout = Layout { name: name.into(), edition, lowest_wins, parts: restore(parts)? };
        let (players, pack) = (within(2..=MAX_SEATS, players)?, restore_unordered(pack)?);
        if layout.problem().is_some() || pack.len() > Plan::MOST_CARDS {
            return Err(Problem::Unknown);
        }
        if settings.len() != layout.parts.iter().filter(|(_, kind)| *kind == kit::Kind::Setting).count() {
            return Err(Problem::Malformed);
        }
        let (sides, settings) = (within(1..=players, sides)?, restore::<Vec<_>>(settings)?.into());
        Ok(Plan::new(layout.into(), Err(Missing::TooNew), (players, sides), settings, pack).into())
    }
}

impl Stored for (String, kit::Kind) {
    type As = Part;

    fn store(&self) -> Part {
        let word = Part { name: self.0.clone(), ..Part::default() };
        match self.1 {
            kit::Kind::Word => word,
            kit::Kind::Pile { owner, lay, shown } => {
                Part { kind: 1, owner: owner.store(), lay: lay.store(), shown: shown.store(), ..word }
            }
            kit::Kind::Tally { owner, for_the_game } => Part { kind: 2, owner: owner.store(), for_the_game, ..word },
            kit::Kind::Setting => Part { kind: 3, ..word },
        }
    }

    fn restore(Part { name, kind, owner, lay, shown, for_the_game }: Part) -> Result<Self, Problem> {
        let kind = match kind {
            0 => kit::Kind::Word,
            1 => kit::Kind::Pile { owner: restore(owner)?, lay: restore(lay)?, shown: restore(shown)? },
            2 => kit::Kind::Tally { owner: restore(owner)?, for_the_game },
            3 => kit::Kind::Setting,
            _ => return Err(Problem::Unknown),
        };
        Ok((name, kind))
    }
}

impl Stored for Word {
    type As = u32;

    fn store(&self) -> u32 {
        self.0.store()
    }

    fn restore(number: u32) -> Result<Self, Problem> {
        restore(number).map(Self)
    }
}

impl Stored for kit::Value {
    type As = Value;

    fn store(&self) -> Value {
        let (kind, number) = match *self {
            Self::Number(number) => return Value { kind: 0, number },
            Self::Flag(flag) => (1, flag.into()),
            Self::Suit(suit) => (2, suit.store()),
            Self::Rank(rank) => (3, rank.number().into()),
            Self::Card(card) => (4, card.store()),
            Self::Seat(seat) => (5, seat.store()),
            Self::Word(word) => (6, word.store()),
        };
        Value { kind, number: number.cast_signed() }
    }

    fn restore(Value { kind, number }: Value) -> Result<Self, Problem> {
        let code = number.cast_unsigned();
        Ok(match kind {
            0 => Self::Number(number),
            1 => Self::Flag(number != 0),
            2 => Self::Suit(restore(code)?),
            3 => Self::Rank(Rank::new(restore(code)?).ok_or(Problem::Unknown)?),
            4 => Self::Card(restore(code)?),
            5 => Self::Seat(restore(code)?),
            6 => Self::Word(restore(code)?),
            _ => return Err(Problem::Unknown),
        })
    }
}

impl Stored for Audience {
    type As = Option<u32>;

    fn store(&self) -> Option<u32> {
        if let Self::Only(seats) = self { Some(seats.store()) } else { None }
    }

    fn restore(seats: Option<u32>) -> Result<Self, Problem> {
        seats.map_or(Ok(Self::Everybody), |seats| restore(seats).map(Self::Only))
    }
}

impl Stored for kit::Points {
    type As = Points;

    fn store(&self) -> Points {
        Points { side: self.side.store(), name: self.name.store(), points: self.points }
    }

    fn restore(Points { side, name, points }: Points) -> Result<Self, Problem> {
        Ok(Self { side: restore(side)?, name: restore(name)?, points })
    }
}

impl Stored for kit::Event {
    type As = Event;

    fn store(&self) -> Event {
        Event { steps: self.0.store() }
    }

    fn restore(stored: Event) -> Result<Self, Problem> {
        restore(stored.steps).map(Self)
    }
}

impl Stored for kit::Step {
    type As = Step;

    fn store(&self) -> Step {
        let of_pile = |pile: &u8, cards: Vec<u8>| OfPile { pile: pile.store(), cards, ..OfPile::default() };
        let kind = match self {
            Self::MoveMade { seat, action, cards, choices, audience } => Kind::MoveMade(MoveMade {
                seat: seat.store(),
                action: action.store(),
                cards: cards.store(),
                choices: choices.iter().flatten().map(Stored::store).collect(),
                audience: audience.store(),
            }),
            Self::Dealt { part, dealer, cards } => {
                Kind::Dealt(Moved { from: dealer.store(), to: part.store(), cards: cards.store(), from_top: false })
            }
            Self::Moved { from, to, from_top, cards } => {
                Kind::Moved(Moved { from: from.store(), to: to.store(), cards: cards.store(), from_top: *from_top })
            }
            Self::Shown { pile, cards, all_of, audience } => Kind::Shown(OfPile {
                audience: audience.store(),
                all_of: store_cards(*all_of),
                ..of_pile(pile, cards.store())
            }),
            Self::Told { pile, among, holds } => {
                Kind::Told(OfPile { holds: *holds, ..of_pile(pile, store_cards(*among)) })
            }
            Self::Shuffled { pile, cards } => Kind::Shuffled(of_pile(pile, cards.store())),
            Self::TallySet { tally, value } => Kind::TallySet(TallySet { tally: tally.store(), value: value.store() }),
            Self::StageSet(stage) => Kind::StageSet(stage.store()),
            Self::TurnGiven(seats) => Kind::TurnGiven(seats.store()),
            Self::TurnFinished(seat) => Kind::TurnFinished(seat.store()),
            Self::Scored(points) => Kind::Scored(Scored { points: points.store() }),
            Self::ThrownIn => Kind::ThrownIn(()),
        };
        Step { kind: Some(kind) }
    }

    fn restore(stored: Step) -> Result<Self, Problem> {
        Ok(match stored.kind.ok_or(Problem::Malformed)? {
            Kind::MoveMade(MoveMade { seat, action, cards, choices, audience }) => Self::MoveMade {
                seat: restore(seat)?,
                action: restore(action)?,
                cards: restore(cards)?,
                choices: match restore::<Vec<_>>(choices)?[..] {
                    [_, _, _, ..] => return Err(Problem::Unknown),
                    ref choices => [choices.first().copied(), choices.get(1).copied()],
                },
                audience: restore(audience)?,
            },
            Kind::Dealt(Moved { from, to, cards, .. }) => {
                Self::Dealt { part: restore(to)?, dealer: restore(from)?, cards: restore(cards)? }
            }
            Kind::Moved(Moved { from, to, cards, from_top }) => {
                Self::Moved { from: restore(from)?, to: restore(to)?, from_top, cards: restore(cards)? }
            }
            Kind::Shown(OfPile { pile, cards, all_of, audience, .. }) => Self::Shown {
                pile: restore(pile)?,
                cards: restore(cards)?,
                all_of: restore_unordered(all_of)?,
                audience: restore(audience)?,
            },
            Kind::Told(OfPile { pile, cards, holds, .. }) => {
                Self::Told { pile: restore(pile)?, among: restore_unordered(cards)?, holds }
            }
            Kind::Shuffled(OfPile { pile, cards, .. }) => {
                Self::Shuffled { pile: restore(pile)?, cards: restore(cards)? }
            }
            Kind::TallySet(TallySet { tally, value }) => {
                Self::TallySet { tally: restore(tally)?, value: restore(value)? }
            }
            Kind::StageSet(stage) => Self::StageSet(restore(stage)?),
            Kind::TurnGiven(seats) => Self::TurnGiven(restore(seats)?),
            Kind::TurnFinished(seat) => Self::TurnFinished(restore(seat)?),
            Kind::Scored(Scored { points }) => Self::Scored(restore(points)?),
            Kind::ThrownIn(()) => Self::ThrownIn,
        })
    }
}
