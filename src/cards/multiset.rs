//! Cards in no order, from up to two decks and any jokers.

use std::{
    fmt,
    iter::Sum,
    ops::{Add, Sub},
    str::FromStr,
};

use serde::{Deserialize, Serialize};

use super::{Card, CardSet, Rank, Suit};

/// Some cards, in no order. It can hold two of each card, and any number of jokers.
///
/// A [`Card`], a [`Suit`] or a [`Rank`] can stand for the cards that it names:
///
/// ```
/// use croupier::kit::{Cards, Rank, Suit};
///
/// let hand: Cards = "8C 2H 2H KH".parse()?;
/// assert_eq!(hand.only(Suit::Hearts).len(), 3);
/// assert_eq!(hand.only(Suit::Spades).or(hand.only(Rank::EIGHT)).to_string(), "8C");
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cards {
    /// Those of which there is at least one, and those of which there are two. Neither has a joker.
    once: CardSet,
    twice: CardSet,
    jokers: u8,
}

impl Cards {
    /// No cards.
    pub const NONE: Self = Self::jokers(0);
    /// The 52 cards of one deck.
    pub const DECK: Self = Self::of(CardSet::DECK);

    const fn of(once: CardSet) -> Self {
        Self { once, twice: CardSet::EMPTY, jokers: 0 }
    }

    /// So many jokers.
    pub const fn jokers(count: u8) -> Self {
        Self { once: CardSet::EMPTY, twice: CardSet::EMPTY, jokers: count }
    }

    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.once.len() + self.twice.len() + usize::from(self.jokers)
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.once.is_empty() && self.jokers == 0
    }

    /// Whether any of `wanted` is among them.
    #[inline]
    pub fn has(self, wanted: impl Into<Self>) -> bool {
        !self.only(wanted).is_empty()
    }

    /// Those that are among `wanted`, with every copy of each.
    #[inline]
    pub fn only(self, wanted: impl Into<Self>) -> Self {
        let Self { once, jokers, .. } = wanted.into();
        Self { once: self.once & once, twice: self.twice & once, jokers: if jokers > 0 { self.jokers } else { 0 } }
    }

    /// Those that are not among `unwanted`. To take away a single copy, subtract.
    #[inline]
    pub fn except(self, unwanted: impl Into<Self>) -> Self {
        let Self { once, jokers, .. } = unwanted.into();
        Self { once: self.once - once, twice: self.twice - once, jokers: if jokers > 0 { 0 } else { self.jokers } }
    }

    /// Those that pass `test`.
    pub fn filter(self, test: impl Fn(Card) -> bool) -> Self {
        self.iter().filter(|&card| test(card)).collect()
    }

    /// These cards, or `others` if there are none.
    #[inline]
    pub fn or(self, others: Self) -> Self {
        std::hint::select_unpredictable(self.is_empty(), others, self)
    }

    /// Those of `card`'s suit that are higher than it, with aces high.
    #[inline]
    pub fn above(self, card: Card) -> Self {
        self.only(Self::of(CardSet::above(card)))
    }

    /// Those of `card`'s suit that are lower than it.
    #[inline]
    pub fn below(self, card: Card) -> Self {
        self.only(card.suit()).except(card).except(self.above(card))
    }

    /// A card of the lowest rank. Aces are high, and jokers higher.
    #[inline]
    pub fn lowest(self) -> Option<Card> {
        self.once.lowest().or((self.jokers > 0).then_some(Card::JOKER))
    }

    /// A card of the highest rank.
    #[inline]
    pub fn highest(self) -> Option<Card> {
        (self.jokers > 0).then_some(Card::JOKER).or(self.once.highest())
    }

    /// By suit, then from two to ace, and then the jokers.
    #[inline]
    pub fn iter(self) -> Iter {
        Iter(self)
    }

    /// One of each.
    #[inline]
    pub(crate) fn distinct(self) -> Self {
        Self { jokers: self.jokers.min(1), ..Self::of(self.once) }
    }

    /// The order that a shuffle starts from: deck after deck, and then the jokers.
    pub(crate) fn as_pack(self) -> Vec<Card> {
        self.once.into_iter().chain(self.twice).chain(Self::jokers(self.jokers)).collect()
    }

    /// One of the distinct cards, at random.
    #[inline]
    pub(crate) fn pick(self, rng: &mut impl rand::Rng) -> Option<Card> {
        let joker = if self.jokers > 0 { Card::JOKER.into() } else { CardSet::EMPTY };
        (self.once | joker).pick(rng)
    }

    /// Like `+`; `None` if that would make three of a card.
    #[inline]
    pub(crate) fn checked_add(self, more: Self) -> Option<Self> {
        (self.twice & more.once | self.once & more.twice).is_empty().then(|| self.saturating_add(more))
    }

    /// Like `+`, but a third copy is dropped.
    #[inline]
    pub(crate) fn saturating_add(self, more: Self) -> Self {
        Self {
            once: self.once | more.once,
            twice: self.twice | more.twice | self.once & more.once,
            jokers: self.jokers.saturating_add(more.jokers),
        }
    }
}

impl From<Card> for Cards {
    #[inline]
    fn from(card: Card) -> Self {
        Self { jokers: (card == Card::JOKER).into(), ..Self::of(CardSet::from(card) & CardSet::DECK) }
    }
}

impl From<Suit> for Cards {
    #[inline]
    fn from(suit: Suit) -> Self {
        Self::of(CardSet::suit(suit))
    }
}

impl From<Rank> for Cards {
    #[inline]
    fn from(rank: Rank) -> Self {
        Self { jokers: (rank == Rank::JOKER).into(), ..Self::of(CardSet::ranks(rank.number()..=rank.number())) }
    }
}

/// Both lots together. It panics if that makes three of a card.
impl<More: Into<Self>> Add<More> for Cards {
    type Output = Self;

    #[inline]
    fn add(self, more: More) -> Self {
        self.checked_add(more.into()).expect("Cards can hold only two of each card")
    }
}

/// What is left when a copy is taken away for each that is subtracted.
impl<Less: Into<Self>> Sub<Less> for Cards {
    type Output = Self;

    #[inline]
    fn sub(self, less: Less) -> Self {
        let less = less.into();
        Self {
            once: (self.once - less.once) | (self.twice - less.twice),
            twice: self.twice - less.once,
            jokers: self.jokers.saturating_sub(less.jokers),
        }
    }
}

impl Sum for Cards {
    fn sum<I: Iterator<Item = Self>>(lots: I) -> Self {
        lots.fold(Self::NONE, Add::add)
    }
}

impl FromIterator<Card> for Cards {
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Self {
        cards.into_iter().fold(Self::NONE, Add::add)
    }
}

/// The cards of a [`Cards`], one by one.
#[derive(Clone)]
pub struct Iter(Cards);

impl Iterator for Iter {
    type Item = Card;

    #[inline]
    fn next(&mut self) -> Option<Card> {
        let Cards { once, twice, jokers } = &mut self.0;
        let Some(card) = once.first() else {
            *jokers = jokers.checked_sub(1)?;
            return Some(Card::JOKER);
        };
        (*once, *twice) = (*once - (CardSet::from(card) - *twice), *twice - card.into());
        Some(card)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl IntoIterator for Cards {
    type Item = Card;
    type IntoIter = Iter;

    #[inline]
    fn into_iter(self) -> Iter {
        Iter(self)
    }
}

/// From cards such as `"TD AS"`.
impl FromStr for Cards {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_whitespace().map(str::parse::<Card>).collect()
    }
}

/// As in `TD AS`.
impl fmt::Display for Cards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.iter().map(|card| format!("{card:?}"))).join(" "))
    }
}

impl fmt::Debug for Cards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{self}]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cards(text: &str) -> Cards {
        text.parse().unwrap()
    }

    #[test]
    fn subtracting_takes_one_copy_and_except_takes_all() {
        let hand = cards("XX 2H AS 2H XX");
        assert_eq!((hand.to_string(), hand.len()), ("2H 2H AS XX XX".into(), 5));
        assert_eq!(hand - cards("2H XX 3C"), cards("2H AS XX"));
        assert_eq!(hand - cards("2H 2H"), cards("AS XX XX"));
        assert_eq!(hand.except(cards("2H XX")), cards("AS"));
    }

    #[test]
    fn a_joker_is_of_no_suit() {
        let hand = cards("XX 5C");
        assert_eq!((hand.only(Suit::Clubs), hand.only(Rank::JOKER)), (cards("5C"), cards("XX")));
        assert_eq!((hand.lowest(), hand.highest()), ("5C".parse().ok(), Some(Card::JOKER)));
    }

    #[test]
    #[should_panic = "only two of each card"]
    fn a_third_deck_is_not_dropped_in_silence() {
        let _ = Cards::DECK + Cards::DECK + Cards::DECK;
    }
}
