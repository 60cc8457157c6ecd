//! Moves, as an author lists them and as a client sends them.

use std::fmt;

use arrayvec::ArrayString;
use rand::Rng;

use super::{
    fault::fault,
    plan::Layout,
    value::{Choices, Valued, Word},
};
use crate::cards::{Card, Cards, below};

/// How many moves a seat may have to choose from.
const MOST_MOVES: usize = 1_000;

/// An action, with any cards and up to two choices that go with it.
///
/// Everybody is shown its action, its choices and how many cards it has. Others are shown the cards themselves only if
/// they can see the pile that those come from or go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub(super) action: Word,
    pub(super) cards: Cards,
    pub(super) choices: Choices,
}

impl Move {
    /// A move with no cards and no choice.
    #[inline]
    pub const fn new(action: Word) -> Self {
        Self { action, cards: Cards::NONE, choices: [None; 2] }
    }

    /// The same move, with a card or with several.
    #[inline]
    pub fn with(self, cards: impl Into<Cards>) -> Self {
        Self { cards: cards.into(), ..self }
    }

    /// The same move, with one more choice: a number, a `bool`, a suit, a rank, a card, a seat or a word. Clients see them
    /// as `7`, `yes`, `spades`, `queen` or `10`, `QS`, the seat's number and the word, with a space between two.
    #[inline]
    pub fn choosing<T>(self, choice: T) -> Self
    where
        Option<T>: Valued,
    {
        let choice = Some(choice).into_value();
        match self.choices {
            [None, _] => Self { choices: [choice, None], ..self },
            [first, None] => Self { choices: [first, choice], ..self },
            _ => fault("it gave a move three choices; it may have two"),
        }
    }

    /// What kind of move it is.
    #[inline]
    pub fn action(self) -> Word {
        self.action
    }

    /// Its cards.
    #[inline]
    pub fn cards(self) -> Cards {
        self.cards
    }

    /// The card of a move that has one. It is a fault to ask this of a move that has none.
    #[inline]
    pub fn card(self) -> Card {
        self.cards.iter().next().unwrap_or_else(|| fault("it asked for the card of a move that has none"))
    }

    /// Its first choice of this type, if it has one.
    #[inline]
    pub fn choice<T>(self) -> Option<T>
    where
        Option<T>: Valued,
    {
        self.choices().next()
    }

    /// Its choices of this type, in order.
    #[inline]
    pub fn choices<T>(self) -> impl Iterator<Item = T>
    where
        Option<T>: Valued,
    {
        self.choices.into_iter().filter_map(Option::from_value)
    }

    pub(crate) fn said(self, layout: &Layout) -> Said {
        let action = Text::from(layout.word(self.action)).unwrap_or_default();
        let choice = ArrayString::from(&layout.choice(self.choices)).unwrap_or_default();
        Said { action, cards: self.cards, choice }
    }
}

impl IntoIterator for Move {
    type Item = Self;
    type IntoIter = std::iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        std::iter::once(self)
    }
}

/// The moves that a seat may choose from, 1,000 at most. One that is listed twice counts once. Collect them from an iterator, or start with [`Self::one_card`].
#[derive(Clone, Debug, Default)]
pub struct Moves {
    /// The commonest kind is kept as a set, which is what makes a bot's playouts quick.
    action: Word,
    singles: Cards,
    others: Vec<Move>,
}

impl Moves {
    /// `action` with any one of `cards`.
    #[inline]
    pub fn one_card(action: Word, cards: Cards) -> Self {
        Self { action, singles: cards.distinct(), others: Vec::new() }
    }

    /// These moves, and another or some others.
    pub fn and(mut self, more: impl IntoIterator<Item = Move>) -> Self {
        self.others.extend(more.into_iter().take(MOST_MOVES + 1));
        if self.others.len() > MOST_MOVES {
            fault(format!("it lists more than {MOST_MOVES} moves; have a player choose one card at a time"));
        }
        self
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.singles.is_empty() && self.others.is_empty()
    }

    /// Whether `play` is one of them.
    #[inline]
    pub fn contains(&self, play: Move) -> bool {
        self.is_single(play) || self.others.contains(&play)
    }

    /// One of each card that any of them has.
    #[inline]
    pub fn cards(&self) -> Cards {
        self.others.iter().fold(self.singles, |cards, play| cards.saturating_add(play.cards).distinct())
    }

    /// Each of them once.
    pub fn iter(&self) -> impl Iterator<Item = Move> {
        self.singles.iter().map(|card| Move::new(self.action).with(card)).chain(self.distinct_others())
    }

    fn distinct_others(&self) -> impl Iterator<Item = Move> {
        let is_new = |&(nth, &play): &(usize, &Move)| !self.others[..nth].contains(&play) && !self.is_single(play);
        self.others.iter().enumerate().filter(is_new).map(|(_, &play)| play)
    }

    #[inline]
    fn is_single(&self, play: Move) -> bool {
        let card = play.cards.iter().next().filter(|&card| play == Move::new(self.action).with(card));
        card.is_some_and(|card| self.singles.has(card))
    }

    /// Each of them once, in words.
    pub(super) fn said(&self, layout: &Layout) -> Vec<Said> {
        let bare = Move::new(self.action).said(layout);
        let mut all = Vec::from_iter(self.singles.iter().map(|card| Said { cards: card.into(), ..bare }));
        all.extend(self.distinct_others().map(|play| play.said(layout)));
        all
    }

    #[inline]
    pub(super) fn pick(&self, rng: &mut impl Rng) -> Option<Move> {
        let other = match self.others.is_empty() {
            true => None,
            false => self.others.get(below(self.others.len() + self.singles.len(), rng)).copied(),
        };
        other.or_else(|| Some(Move::new(self.action).with(self.singles.pick(rng)?)))
    }

    /// About how much work listing them took, where a set of single cards is 1.
    #[inline]
    pub(super) fn effort(&self) -> usize {
        1 + self.others.len() / 4
    }

    /// The one that a client means.
    pub(super) fn find(&self, said: &Said, layout: &Layout) -> Option<Move> {
        let single = said.cards.iter().next().filter(|&card| self.singles.has(card));
        let single = single.map(|card| Move::new(self.action).with(card));
        single.iter().chain(&self.others).copied().find(|play| play.cards == said.cards && play.said(layout) == *said)
    }
}

impl FromIterator<Move> for Moves {
    fn from_iter<I: IntoIterator<Item = Move>>(moves: I) -> Self {
        Self::default().and(moves)
    }
}

impl From<Move> for Moves {
    fn from(only: Move) -> Self {
        Self::from_iter(only)
    }
}

/// Room for any name in a layout.
pub type Text = ArrayString<32>;

/// A move in the words of the API, which can be read without knowing its game. Its `choice` has room for two names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Said {
    pub action: Text,
    pub cards: Cards,
    pub choice: ArrayString<65>,
}

/// As in `play 8H spades`.
impl fmt::Display for Said {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [&*self.action, &self.cards.to_string(), &self.choice];
        f.write_str(&Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" "))
    }
}
