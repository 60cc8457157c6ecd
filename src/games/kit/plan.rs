//! What is settled when a kit game starts. It is stored with the game, which can then be read without its code.

use std::{borrow::Cow, sync::Arc};

use super::{
    Code,
    parts::{Kind, Lay, Owner, Shown},
    value::{Choices, Value, Word},
};
use crate::{
    cards::Cards,
    seating::{BySeat, MAX_SEATS, Seat, SeatSet},
};

/// What every table of one edition of a game has in common.
#[derive(Debug, PartialEq)]
pub struct Layout {
    pub name: Cow<'static, str>,
    pub edition: u32,
    pub lowest_wins: bool,
    /// By their numbers. The first is the stock.
    pub parts: Vec<(String, Kind)>,
}

impl Layout {
    /// With six seats, no more than this many piles, or tallies, can be numbered in a byte.
    pub const MOST_OF_A_KIND: usize = 40;

    /// Why a table cannot be laid out like this, if it cannot.
    pub fn problem(&self) -> Option<String> {
        let count = |is_of_kind: fn(&Kind) -> bool| self.parts.iter().filter(|(_, kind)| is_of_kind(kind)).count();
        let most =
            count(|kind| matches!(kind, Kind::Pile { .. })).max(count(|kind| matches!(kind, Kind::Tally { .. })));
        let stock = Kind::Pile { owner: Owner::Table, lay: Lay::Stack, shown: Shown::ToNobody };
        if self.parts.first().is_none_or(|&(_, kind)| kind != stock) {
            return Some("its LAYOUT must be the one that layout! makes".into());
        }
        if most > Self::MOST_OF_A_KIND || self.parts.len() > u8::MAX.into() {
            return Some(format!("it may have {0} piles, {0} tallies and 255 names in all", Self::MOST_OF_A_KIND));
        }
        self.parts.iter().find_map(|(name, kind)| match *kind {
            Kind::Pile { owner: Owner::Table, shown: Shown::ToOwner, .. } => {
                Some(format!("the pile {name:?} is seen by its owner, but belongs to no seat or side"))
            }
            Kind::Pile { lay, shown: Shown::TopCard, .. } if !lay.has_order() => {
                Some(format!("the pile {name:?} has no order, and so no top card to show"))
            }
            _ => None,
        })
    }

    /// Empty for a number that is no part's.
    pub fn name_of(&self, part: u8) -> &str {
        self.parts.get(usize::from(part)).map_or("", |(name, _)| name)
    }

    pub fn owner_of(&self, part: u8) -> Owner {
        match self.parts.get(usize::from(part)) {
            Some(&(_, Kind::Pile { owner, .. } | Kind::Tally { owner, .. })) => owner,
            _ => Owner::Table,
        }
    }

    /// Empty for one that is not declared, such as the stage of a game that sets none.
    pub fn word(&self, Word(number): Word) -> &str {
        if let Some((name, Kind::Word)) = self.parts.get(usize::from(number)) { name } else { "" }
    }

    /// A move's `choice`.
    pub fn choice(&self, choices: Choices) -> Cow<'_, str> {
        match choices {
            [Some(first), Some(second)] => format!("{} {}", self.text(first), self.text(second)).into(),
            [only, _] => only.map(|choice| self.text(choice)).unwrap_or_default(),
        }
    }

    pub fn text(&self, value: Value) -> Cow<'_, str> {
        match value {
            Value::Number(number) => number.to_string().into(),
            Value::Flag(flag) => if flag { "yes" } else { "no" }.into(),
            Value::Suit(suit) => suit.to_string().into(),
            Value::Rank(rank) => rank.to_string().into(),
            Value::Card(card) => format!("{card:?}").into(),
            Value::Seat(seat) => seat.number().to_string().into(),
            Value::Word(word) => self.word(word).into(),
        }
    }
}

/// Why this program has no code for a stored game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// Its name is unknown, or its edition is later than any that is known.
    TooNew,
    Retired,
}

/// One table's game.
#[derive(Debug, PartialEq)]
pub struct Plan {
    pub layout: Arc<Layout>,
    pub code: Result<Code, Missing>,
    pub players: usize,
    /// Seat `n` is on side `n % sides`.
    pub sides: usize,
    /// In the order of the layout.
    pub settings: Box<[Value]>,
    pub pack: Cards,
    /// Every pile and tally at the table. One's index here is its *place*.
    pub(super) piles: Box<[PilePlan]>,
    pub(super) tallies: Box<[TallyPlan]>,
    /// By part, and then by seat.
    places: Box<[BySeat<u8>]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PilePlan {
    pub part: u8,
    /// Nobody, for the table's.
    pub owners: SeatSet,
    pub lay: Lay,
    pub shown: Shown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TallyPlan {
    pub part: u8,
    pub owners: SeatSet,
    pub for_the_game: bool,
}

impl PilePlan {
    /// A spectator is `None`.
    #[inline]
    pub fn is_seen_by(self, viewer: Option<Seat>) -> bool {
        self.shown.is_public() || self.shown == Shown::ToOwner && viewer.is_some_and(|seat| self.owners.contains(seat))
    }
}

impl Plan {
    /// Two decks and some jokers. A bot numbers the cards in a `u128`.
    pub const MOST_CARDS: usize = 120;

    /// The layout must have no [problem](Layout::problem), and there must be 1 to `players` sides.
    pub fn new(
        layout: Arc<Layout>,
        code: Result<Code, Missing>,
        (players, sides): (usize, usize),
        settings: Box<[Value]>,
        pack: Cards,
    ) -> Self {
        let (mut piles, mut tallies, mut places, mut options) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let groups = |owner: Owner| -> Vec<SeatSet> {
            let in_turn = |count: usize| (0..count).map(|nth| Self::every(count, nth, players)).collect();
            match owner {
                Owner::Table => vec![SeatSet::EMPTY],
                Owner::Side => in_turn(sides),
                Owner::Seat => in_turn(players),
            }
        };
        for (&(_, kind), part) in layout.parts.iter().zip(0..=u8::MAX) {
            let (first, end) = match kind {
                Kind::Word => (0, 1),
                Kind::Setting => {
                    options += 1;
                    (options - 1, options)
                }
                Kind::Pile { owner, lay, shown } => {
                    let first = piles.len();
                    piles.extend(groups(owner).into_iter().map(|owners| PilePlan { part, owners, lay, shown }));
                    (first, piles.len())
                }
                Kind::Tally { owner, for_the_game } => {
                    let first = tallies.len();
                    tallies.extend(groups(owner).into_iter().map(|owners| TallyPlan { part, owners, for_the_game }));
                    (first, tallies.len())
                }
            };
            places.push(BySeat::<u8, MAX_SEATS>(std::array::from_fn(|seat| (first + seat % (end - first)) as u8)));
        }
        let (piles, tallies, places) = (piles.into(), tallies.into(), places.into());
        Self { layout, code, players, sides, settings, pack, piles, tallies, places }
    }

    /// Every `count`th seat, from seat `nth`.
    fn every(count: usize, nth: usize, players: usize) -> SeatSet {
        SeatSet::first(players).iter().filter(|seat| seat.number() % count == nth).collect()
    }

    /// The place of a part for a seat. It is 0 for a part that there is not, which only a damaged store can name.
    #[inline]
    pub(super) fn place(&self, part: u8, seat: Seat) -> u8 {
        self.places.get(usize::from(part)).map_or(0, |places| places[seat])
    }

    /// A place that there is not is taken for the stock.
    #[inline]
    pub fn pile(&self, place: u8) -> PilePlan {
        *self.piles.get(usize::from(place)).unwrap_or(&self.piles[0])
    }

    pub fn tally(&self, place: u8) -> Option<TallyPlan> {
        self.tallies.get(usize::from(place)).copied()
    }

    /// The seat and the place that each card of a deal into `part` goes to.
    pub fn dealing(&self, part: u8, dealer: Seat) -> impl Iterator<Item = (Seat, u8)> {
        let seats = std::iter::successors(Some(self.next(dealer)), |&seat| Some(self.next(seat)));
        seats.map(move |seat| (seat, self.place(part, seat)))
    }

    #[inline]
    pub(super) fn next(&self, seat: Seat) -> Seat {
        if seat.number() + 1 < self.players { seat.after::<MAX_SEATS>(1) } else { Seat::HOST }
    }

    pub fn side_of(&self, seat: Seat) -> usize {
        seat.number() % self.sides
    }

    pub fn seats_of(&self, side: usize) -> SeatSet {
        Self::every(self.sides, side, self.players)
    }

    /// Each option's name and value.
    pub fn options(&self) -> impl Iterator<Item = (&str, Value)> {
        let names = self.layout.parts.iter().filter(|(_, kind)| *kind == Kind::Setting);
        names.map(|(name, _)| name.as_str()).zip(self.settings.iter().copied())
    }
}
