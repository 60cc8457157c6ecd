//! What a game declares: its piles, tallies, options and words.

use std::{marker::PhantomData, ops::RangeInclusive};

use super::value::{Value, Word};
use crate::seating::Seat;

/// Declares a game's words, piles, tallies and options as constants, and lists them all in a constant `LAYOUT`.
/// Clients see each name in lower case.
///
/// ```
/// use croupier::kit::*;
///
/// layout! {
///     words: DRAW, PLAY;
///
///     HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
///     DISCARDS: Pile = Pile::stack().top_card_up();
///     TRUMP: Tally<Option<Suit>> = Tally::for_the_round();
///     ROUNDS: Setting<i32> = Setting::number(5, 1..=20, "How many rounds are played.");
/// }
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __kit_layout {
    (words: $($word:ident),+ $(,)?; $($(#[$doc:meta])* $name:ident: $type:ty = $part:expr;)*) => {
        #[allow(non_camel_case_types, dead_code, clippy::upper_case_acronyms)]
        enum PartNumber { STOCK, $($word,)+ $($name,)* }

        $(const $word: $crate::kit::Word = $crate::kit::Word::numbered(PartNumber::$word as u8);)+
        $($(#[$doc])* const $name: $type = <$type>::numbered($part, PartNumber::$name as u8);)*

        const LAYOUT: &[$crate::kit::Part] =
            &[$crate::kit::STOCK.part("STOCK"), $($word.part(stringify!($word)),)+ $($name.part(stringify!($name)),)*];
    };
}

/// One line of a [`layout!`](crate::kit::layout).
#[derive(Debug)]
pub struct Part {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) setting: Option<SettingSpec>,
}

/// What is stored of a part, besides its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Pile { owner: Owner, lay: Lay, shown: Shown },
    Tally { owner: Owner, for_the_game: bool },
    Setting,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Table,
    Side,
    Seat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lay {
    Hand,
    Heap,
    Stack,
    Row,
    Trick,
}

impl Lay {
    #[inline]
    pub fn has_order(self) -> bool {
        !matches!(self, Self::Hand | Self::Heap)
    }
}

/// Who is shown a pile's cards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    ToNobody,
    ToOwner,
    /// The last three are public: everybody sees each card come and go. They differ in what a state lists.
    FaceUp,
    TopCard,
    InPassing,
}

impl Shown {
    #[inline]
    pub fn is_public(self) -> bool {
        !matches!(self, Self::ToNobody | Self::ToOwner)
    }
}

impl Word {
    #[doc(hidden)]
    pub const fn numbered(number: u8) -> Self {
        Self(number)
    }

    #[doc(hidden)]
    pub const fn part(self, name: &'static str) -> Part {
        Part { name, kind: Kind::Word, setting: None }
    }
}

/// A place for cards. **Nobody sees them unless you say so.** Everybody sees how many there are.
#[derive(Clone, Copy, Debug)]
pub struct Pile {
    pub(super) number: u8,
    pub(super) seat: Seat,
    owner: Owner,
    lay: Lay,
    shown: Shown,
}

/// The face-down stack where the shuffled pack lies as each deal begins. Every game has it.
pub const STOCK: Pile = Pile::stack();

impl Pile {
    const fn laid(lay: Lay) -> Self {
        Self { number: 0, seat: Seat::HOST, owner: Owner::Table, lay, shown: Shown::ToNobody }
    }

    /// Cards that are held, in no order.
    pub const fn hand() -> Self {
        Self::laid(Lay::Hand)
    }

    /// Cards that are put aside in no order, such as those taken in tricks. It has no top card.
    pub const fn heap() -> Self {
        Self::laid(Lay::Heap)
    }

    /// Cards on top of one another.
    pub const fn stack() -> Self {
        Self::laid(Lay::Stack)
    }

    /// Cards side by side, in order. The latest counts as the top.
    pub const fn row() -> Self {
        Self::laid(Lay::Row)
    }

    /// A row whose cards say who played them.
    pub const fn trick() -> Self {
        Self::laid(Lay::Trick)
    }

    /// The seat or side that it belongs to sees its cards.
    pub const fn seen_by_owner(self) -> Self {
        Self { shown: Shown::ToOwner, ..self }
    }

    /// Everybody sees its cards.
    pub const fn face_up(self) -> Self {
        Self { shown: Shown::FaceUp, ..self }
    }

    /// Everybody sees each card come and go, so the rules and the bots may read it all. A state lists only the top card.
    pub const fn top_card_up(self) -> Self {
        Self { shown: Shown::TopCard, ..self }
    }

    /// Everybody sees each card come and go, so the rules and the bots may read it all. A state lists none.
    pub const fn seen_in_passing(self) -> Self {
        Self { shown: Shown::InPassing, ..self }
    }

    /// Gives every seat a pile like this.
    pub const fn for_each_seat(self) -> Each<Self> {
        Each(Self { owner: Owner::Seat, ..self })
    }

    /// Gives every side a pile like this.
    pub const fn for_each_side(self) -> Each<Self> {
        Each(Self { owner: Owner::Side, ..self })
    }

    #[doc(hidden)]
    pub const fn numbered(self, number: u8) -> Self {
        Self { number, ..self }
    }

    #[doc(hidden)]
    pub const fn part(self, name: &'static str) -> Part {
        Part { name, kind: Kind::Pile { owner: self.owner, lay: self.lay, shown: self.shown }, setting: None }
    }
}

/// Something that **everybody sees**, such as a bid or the trump suit. See [`Valued`](crate::kit::Valued) for its types.
#[derive(Clone, Copy, Debug)]
pub struct Tally<T> {
    pub(super) number: u8,
    pub(super) seat: Seat,
    owner: Owner,
    for_the_game: bool,
    holds: PhantomData<T>,
}

impl<T: Copy> Tally<T> {
    /// One that is cleared before each deal.
    pub const fn for_the_round() -> Self {
        Self { number: 0, seat: Seat::HOST, owner: Owner::Table, for_the_game: false, holds: PhantomData }
    }

    /// One that is kept from round to round.
    pub const fn for_the_game() -> Self {
        Self { for_the_game: true, ..Self::for_the_round() }
    }

    /// Gives every seat a tally like this.
    pub const fn for_each_seat(self) -> Each<Self> {
        Each(Self { owner: Owner::Seat, ..self })
    }

    /// Gives every side a tally like this.
    pub const fn for_each_side(self) -> Each<Self> {
        Each(Self { owner: Owner::Side, ..self })
    }

    #[doc(hidden)]
    pub const fn numbered(self, number: u8) -> Self {
        Self { number, ..self }
    }

    #[doc(hidden)]
    pub const fn part(self, name: &'static str) -> Part {
        Part { name, kind: Kind::Tally { owner: self.owner, for_the_game: self.for_the_game }, setting: None }
    }
}

/// A pile or a tally that every seat, or every side, has one of.
#[derive(Clone, Copy, Debug)]
pub struct Each<T>(pub(super) T);

impl Each<Pile> {
    /// The pile of `seat`, or of its side.
    #[inline]
    pub const fn of(self, seat: Seat) -> Pile {
        Pile { seat, ..self.0 }
    }

    #[doc(hidden)]
    pub const fn numbered(self, number: u8) -> Self {
        Self(self.0.numbered(number))
    }

    #[doc(hidden)]
    pub const fn part(self, name: &'static str) -> Part {
        self.0.part(name)
    }
}

impl<T: Copy> Each<Tally<T>> {
    /// The tally of `seat`, or of its side.
    #[inline]
    pub const fn of(self, seat: Seat) -> Tally<T> {
        Tally { seat, ..self.0 }
    }

    #[doc(hidden)]
    pub const fn numbered(self, number: u8) -> Self {
        Self(self.0.numbered(number))
    }

    #[doc(hidden)]
    pub const fn part(self, name: &'static str) -> Part {
        self.0.part(name)
    }
}

/// An option, which StartGame may set.
#[derive(Clone, Copy, Debug)]
pub struct Setting<T> {
    pub(super) number: u8,
    spec: SettingSpec,
    holds: PhantomData<T>,
}

#[derive(Clone, Copy, Debug)]
pub struct SettingSpec {
    pub default: Value,
    pub values: Values,
    pub help: &'static str,
}

/// Those that an option may have.
#[derive(Clone, Copy, Debug)]
pub enum Values {
    Numbers { least: i32, most: i32 },
    Flags,
    Words(&'static [Word]),
}

impl Setting<i32> {
    /// A whole number within `range`. DescribeGames gives `help` to clients.
    pub const fn number(default: i32, range: RangeInclusive<i32>, help: &'static str) -> Self {
        let (least, most) = (*range.start(), *range.end());
        assert!(least <= default && default <= most, "an option's default must be within its range");
        Self::new(Value::Number(default), Values::Numbers { least, most }, help)
    }
}

impl Setting<bool> {
    /// One that is off unless it is turned on.
    pub const fn switch(help: &'static str) -> Self {
        Self::new(Value::Flag(false), Values::Flags, help)
    }
}

impl Setting<Word> {
    /// One of `words`. The first is the default.
    pub const fn one_of(words: &'static [Word], help: &'static str) -> Self {
        Self::new(Value::Word(words[0]), Values::Words(words), help)
    }
}

impl<T: Copy> Setting<T> {
    const fn new(default: Value, values: Values, help: &'static str) -> Self {
        Self { number: 0, spec: SettingSpec { default, values, help }, holds: PhantomData }
    }

    #[doc(hidden)]
    pub const fn numbered(self, number: u8) -> Self {
        Self { number, ..self }
    }

    #[doc(hidden)]
    pub const fn part(self, name: &'static str) -> Part {
        Part { name, kind: Kind::Setting, setting: Some(self.spec) }
    }
}

impl Values {
    pub fn iter(self) -> Box<dyn Iterator<Item = Value>> {
        match self {
            Self::Numbers { least, most } => Box::new((least..=most).map(Value::Number)),
            Self::Flags => Box::new([false, true].into_iter().map(Value::Flag)),
            Self::Words(words) => Box::new(words.iter().copied().map(Value::Word)),
        }
    }

    pub fn include(self, value: Value) -> bool {
        match (self, value) {
            (Self::Numbers { least, most }, Value::Number(number)) => (least..=most).contains(&number),
            (Self::Flags, Value::Flag(_)) => true,
            (Self::Words(words), Value::Word(word)) => words.contains(&word),
            _ => false,
        }
    }
}
