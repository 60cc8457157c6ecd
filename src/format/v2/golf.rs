//! Golf as it is stored.

use prost::{Message, Oneof};

use super::values::{Problem, SeatCard, Stored, restore, within};
use crate::{cards::Card, games::golf, seating::Seat};

#[derive(Clone, PartialEq, Message)]
pub struct Options {
    #[prost(uint32, tag = 1)]
    pub rounds: u32,
    #[prost(uint32, tag = 2)]
    pub decks: u32,
    #[prost(uint32, tag = 3)]
    pub initial_flips: u32,
    #[prost(uint32, tag = 4)]
    pub flip_mode: u32,
    #[prost(uint32, tag = 5)]
    pub jokers: u32,
    #[prost(uint32, repeated, tag = 6)]
    pub house_rules: Vec<u32>,
}

house_rules!(golf::Options {
    flip_as_action = 0,
    knock_early = 1,
    eagle_eye = 2,
    super_kings = 3,
    ten_penny = 4,
    one_eyed_jacks = 5,
    negative_pairs_keep_value = 6,
    wolfpack = 7,
    four_of_a_kind = 8,
    blackjack = 9,
    knock_penalty = 10,
    knock_bonus = 11,
    underdog_bonus = 12,
    tied_shame = 13,
    pack_grows = 14;
    rounds, decks, initial_flips, flip_mode, jokers
});

numbered!(golf::FlipMode { Never = 0, Always = 1, Endgame = 2 });
numbered!(golf::Jokers { None = 0, Standard = 1, LuckySwing = 2 });
numbered!(golf::AfterDiscard { Done = 0, MustFlip = 1, MayFlip = 2 });
numbered!(golf::HouseRule {
    Wolfpack = 0,
    FourOfAKind = 1,
    Blackjack = 2,
    KnockPenalty = 3,
    KnockBonus = 4,
    UnderdogBonus = 5,
    TiedShame = 6,
});
byte_sized!(golf::Slot);

#[derive(Clone, PartialEq, Message)]
pub struct Event {
    #[prost(oneof = "Kind", tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15")]
    pub kind: Option<Kind>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Kind {
    #[prost(message, tag = 1)]
    GridsDealt(Grids),
    #[prost(uint32, tag = 2)]
    PileStarted(u32),
    #[prost(uint32, tag = 3)]
    TurnStarted(u32),
    #[prost(message, tag = 4)]
    Flipped(Placing),
    #[prost(bytes = "vec", tag = 5)]
    Reshuffled(Vec<u8>),
    #[prost(message, tag = 6)]
    Drew(SeatCard),
    #[prost(message, tag = 7)]
    Swapped(Placing),
    #[prost(message, tag = 8)]
    TookDiscard(Placing),
    #[prost(message, tag = 9)]
    Discarded(Discarded),
    #[prost(uint32, tag = 10)]
    SkippedFlip(u32),
    #[prost(uint32, tag = 11)]
    Knocked(u32),
    #[prost(message, tag = 12)]
    Revealed(Placing),
    #[prost(uint32, tag = 13)]
    WentOut(u32),
    #[prost(message, tag = 14)]
    RoundScored(Scores),
    /// The number of decks.
    #[prost(uint32, tag = 15)]
    PackEnlarged(u32),
}

#[derive(Clone, PartialEq, Message)]
pub struct Grids {
    #[prost(message, repeated, tag = 1)]
    pub grids: Vec<Grid>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Grid {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(bytes = "vec", tag = 2)]
    pub cards: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Placing {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(uint32, tag = 2)]
    pub slot: u32,
    #[prost(uint32, tag = 3)]
    pub card: u32,
    /// 0 for a card that was only turned up.
    #[prost(uint32, tag = 4)]
    pub discarded: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Discarded {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(uint32, tag = 2)]
    pub card: u32,
    #[prost(uint32, tag = 3)]
    pub then: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Scores {
    #[prost(message, repeated, tag = 1)]
    pub scores: Vec<Score>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Score {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(sint32, repeated, tag = 2)]
    pub columns: Vec<i32>,
    #[prost(message, repeated, tag = 3)]
    pub adjustments: Vec<Adjustment>,
    #[prost(bool, tag = 4)]
    pub won: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Adjustment {
    #[prost(uint32, tag = 1)]
    pub rule: u32,
    #[prost(sint32, tag = 2)]
    pub points: i32,
}

impl Stored for golf::Options {
    type As = Options;

    fn store(&self) -> Options {
        Options {
            rounds: self.rounds.store(),
            decks: self.decks.store(),
            initial_flips: self.initial_flips.store(),
            flip_mode: self.flip_mode.store(),
            jokers: self.jokers.store(),
            house_rules: store_house_rules(self),
        }
    }

    fn restore(stored: Options) -> Result<Self, Problem> {
        let options = Self {
            rounds: within(Self::ROUNDS, stored.rounds)?,
            decks: within(Self::DECKS, stored.decks)?,
            initial_flips: within(Self::INITIAL_FLIPS, stored.initial_flips)?,
            flip_mode: restore(stored.flip_mode)?,
            jokers: restore(stored.jokers)?,
            ..Self::default()
        };
        restore_house_rules(options, &stored.house_rules)
    }
}

impl Placing {
    fn new(seat: Seat, slot: golf::Slot, card: Card, discarded: Option<Card>) -> Self {
        Self { seat: seat.store(), slot: slot.store(), card: card.store(), discarded: discarded.store().unwrap_or(0) }
    }
}

impl Stored for golf::Event {
    type As = Event;

    fn store(&self) -> Event {
        let kind = match *self {
            Self::GridsDealt(ref grids) => Kind::GridsDealt(Grids {
                grids: grids.iter().map(|(seat, cards)| Grid { seat: seat.store(), cards: cards.store() }).collect(),
            }),
            Self::PileStarted { card } => Kind::PileStarted(card.store()),
            Self::TurnStarted { seat } => Kind::TurnStarted(seat.store()),
            Self::Flipped { seat, slot, card } => Kind::Flipped(Placing::new(seat, slot, card, None)),
            Self::Reshuffled { ref stock } => Kind::Reshuffled(stock.store()),
            Self::Drew(drawn) => Kind::Drew(drawn.store()),
            Self::Swapped { seat, slot, card, discarded } => {
                Kind::Swapped(Placing::new(seat, slot, card, Some(discarded)))
            }
            Self::TookDiscard { seat, slot, card, discarded } => {
                Kind::TookDiscard(Placing::new(seat, slot, card, Some(discarded)))
            }
            Self::Discarded { seat, card, then } => {
                Kind::Discarded(Discarded { seat: seat.store(), card: card.store(), then: then.store() })
            }
            Self::SkippedFlip { seat } => Kind::SkippedFlip(seat.store()),
            Self::Knocked { seat } => Kind::Knocked(seat.store()),
            Self::Revealed { seat, slot, card } => Kind::Revealed(Placing::new(seat, slot, card, None)),
            Self::WentOut { seat } => Kind::WentOut(seat.store()),
            Self::RoundScored(ref scores) => Kind::RoundScored(Scores { scores: scores.store() }),
            Self::PackEnlarged { decks } => Kind::PackEnlarged(decks.store()),
        };
        Event { kind: Some(kind) }
    }

    fn restore(stored: Event) -> Result<Self, Problem> {
        Ok(match stored.kind.ok_or(Problem::Malformed)? {
            Kind::GridsDealt(Grids { grids }) => {
                let grids = grids.into_iter().map(|Grid { seat, cards }| Ok((restore(seat)?, restore(cards)?)));
                Self::GridsDealt(grids.collect::<Result<_, _>>()?)
            }
            Kind::PileStarted(card) => Self::PileStarted { card: restore(card)? },
            Kind::TurnStarted(seat) => Self::TurnStarted { seat: restore(seat)? },
            Kind::Flipped(Placing { seat, slot, card, .. }) => {
                Self::Flipped { seat: restore(seat)?, slot: restore(slot)?, card: restore(card)? }
            }
            Kind::Reshuffled(stock) => Self::Reshuffled { stock: restore(stock)? },
            Kind::Drew(drawn) => Self::Drew(restore(drawn)?),
            Kind::Swapped(Placing { seat, slot, card, discarded }) => Self::Swapped {
                seat: restore(seat)?,
                slot: restore(slot)?,
                card: restore(card)?,
                discarded: restore(discarded)?,
            },
            Kind::TookDiscard(Placing { seat, slot, card, discarded }) => Self::TookDiscard {
                seat: restore(seat)?,
                slot: restore(slot)?,
                card: restore(card)?,
                discarded: restore(discarded)?,
            },
            Kind::Discarded(Discarded { seat, card, then }) => {
                Self::Discarded { seat: restore(seat)?, card: restore(card)?, then: restore(then)? }
            }
            Kind::SkippedFlip(seat) => Self::SkippedFlip { seat: restore(seat)? },
            Kind::Knocked(seat) => Self::Knocked { seat: restore(seat)? },
            Kind::Revealed(Placing { seat, slot, card, .. }) => {
                Self::Revealed { seat: restore(seat)?, slot: restore(slot)?, card: restore(card)? }
            }
            Kind::WentOut(seat) => Self::WentOut { seat: restore(seat)? },
            Kind::RoundScored(Scores { scores }) => Self::RoundScored(restore(scores)?),
            Kind::PackEnlarged(decks) => Self::PackEnlarged { decks: within(golf::Options::DECKS, decks)? },
        })
    }
}

impl Stored for golf::Score {
    type As = Score;

    fn store(&self) -> Score {
        let adjustment =
            |&(rule, points): &(golf::HouseRule, i8)| Adjustment { rule: rule.store(), points: points.into() };
        Score {
            seat: self.seat.store(),
            columns: self.columns.map(i32::from).into(),
            adjustments: self.adjustments.iter().map(adjustment).collect(),
            won: self.won,
        }
    }

    fn restore(stored: Score) -> Result<Self, Problem> {
        let points = |points: i32| i8::try_from(points).map_err(|_| Problem::Unknown);
        let columns: Vec<i8> = stored.columns.into_iter().map(points).collect::<Result<_, _>>()?;
        let adjustments = stored.adjustments.into_iter().map(|each| Ok((restore(each.rule)?, points(each.points)?)));
        Ok(Self {
            seat: restore(stored.seat)?,
            columns: columns.try_into().map_err(|_| Problem::Unknown)?,
            adjustments: adjustments.collect::<Result<_, _>>()?,
            won: stored.won,
        })
    }
}
