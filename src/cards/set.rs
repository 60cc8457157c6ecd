//! A set of cards from one deck, as a bitboard.

use std::{
    fmt,
    hint::select_unpredictable,
    ops::{BitAnd, BitOr, BitOrAssign, RangeInclusive, Sub, SubAssign},
};

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{Card, Suit, below};

/// Sixteen bits a suit, so the order is by suit and then from two to ace.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CardSet(u64);

const TWO_TO_ACE: u64 = 0x7ffc;
const EVERY_SUIT: u64 = 0x0001_0001_0001_0001;

const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;

/// `NTH_BIT[byte][n]` is where that byte's nth set bit is.
const NTH_BIT: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
        }
        entry += 1;
    }
    table
};

/// `SPREAD[byte]` has each bit of `byte` in a byte of its own.
const SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        table[byte] |= (byte as u64 >> bit & 1) << (8 * bit);
        entry += 1;
    }
    table
};

impl CardSet {
    pub const EMPTY: Self = Self(0);
    pub const DECK: Self = Self(TWO_TO_ACE * EVERY_SUIT);

    pub fn suit(suit: Suit) -> Self {
        Self(TWO_TO_ACE << (16 * suit as u8))
    }

    /// The cards of every suit whose ranks have these numbers, from 2 to 14.
    pub const fn ranks(numbers: RangeInclusive<u8>) -> Self {
        Self((u64::MAX << *numbers.start() & !(!1 << *numbers.end()) & TWO_TO_ACE) * EVERY_SUIT)
    }

    /// The same, for the number of each bit that is set.
    pub const fn of_ranks(numbers: u16) -> Self {
        Self((numbers as u64 & TWO_TO_ACE) * EVERY_SUIT)
    }

    /// The higher cards of `card`'s suit.
    pub fn above(card: Card) -> Self {
        Self(!1 << card.0) & Self::suit(card.suit())
    }

    pub fn of_suit(self, suit: Suit) -> Self {
        self & Self::suit(suit)
    }

    pub fn contains(self, card: Card) -> bool {
        self.0 >> card.0 & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// How many there are of each rank, by its number.
    #[inline]
    pub fn by_rank(self) -> [u8; 16] {
        let bytes = self.0.to_le_bytes();
        let half = |first: usize| (0..4).map(|suit| SPREAD[usize::from(bytes[2 * suit + first])]).sum::<u64>();
        (u128::from(half(1)) << 64 | u128::from(half(0))).to_le_bytes()
    }

    /// Each byte is the number of cards in that byte of the set.
    fn count_by_byte(self) -> u64 {
        let pairs = self.0 - (self.0 >> 1 & (0x55 * EVERY_BYTE));
        let nibbles = (pairs & (0x33 * EVERY_BYTE)) + (pairs >> 2 & (0x33 * EVERY_BYTE));
        (nibbles + (nibbles >> 4)) & (0x0f * EVERY_BYTE)
    }

    pub fn map(self, change: impl FnMut(Card) -> Card) -> Self {
        self.into_iter().map(change).collect()
    }

    /// This set, or `other` if it is empty.
    pub fn or(self, other: Self) -> Self {
        select_unpredictable(self.is_empty(), other, self)
    }

    /// The first card in the set's order: within one suit, the lowest.
    pub fn first(self) -> Option<Card> {
        (!self.is_empty()).then(|| Card(self.0.trailing_zeros() as u8))
    }

    /// The last card in the set's order: within one suit, the highest.
    pub fn last(self) -> Option<Card> {
        self.0.checked_ilog2().map(|bit| Card(bit as u8))
    }

    /// A card at random. It has no loop, whose unforeseeable end would cost a playout most of its time.
    #[inline]
    pub fn pick(self, rng: &mut impl Rng) -> Option<Card> {
        // Each byte counts the cards in that byte of the set and in all below it.
        let running = self.count_by_byte().wrapping_mul(EVERY_BYTE);
        let nth = below((running >> 56) as usize, rng) as u64;
        // A byte's top bit comes on if its count is more than `nth`; the first such byte has the card.
        let shift = ((running + (127 - nth) * EVERY_BYTE) & (0x80 * EVERY_BYTE)).trailing_zeros() & 56;
        let (byte, before) = (self.0 >> shift & 0xff, running << 8 >> shift & 0xff);
        (!self.is_empty()).then(|| Card(shift as u8 + NTH_BIT[byte as usize][(nth - before) as usize % 8]))
    }

    /// A card of the lowest rank, whatever its suit.
    pub fn lowest(self) -> Option<Card> {
        let ranks = self.0 | self.0 >> 32;
        let ranks = (ranks | ranks >> 16) & TWO_TO_ACE;
        Self(self.0 & ((ranks & ranks.wrapping_neg()) * EVERY_SUIT)).first()
    }

    /// A card of the highest rank, whatever its suit.
    pub fn highest(self) -> Option<Card> {
        let ranks = self.0 | self.0 >> 32;
        Self(self.0 & EVERY_SUIT << ((ranks | ranks >> 16) & TWO_TO_ACE).checked_ilog2()?).last()
    }
}

impl From<Card> for CardSet {
    fn from(card: Card) -> Self {
        Self(1 << card.0)
    }
}

impl BitAnd for CardSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for CardSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for CardSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for CardSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl SubAssign for CardSet {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl FromIterator<Card> for CardSet {
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Self {
        cards.into_iter().fold(Self::EMPTY, |set, card| set | card.into())
    }
}

pub struct Iter(CardSet);

impl Iterator for Iter {
    type Item = Card;

    fn next(&mut self) -> Option<Card> {
        let card = self.0.first()?;
        self.0.0 &= self.0.0 - 1;
        Some(card)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl IntoIterator for CardSet {
    type Item = Card;
    type IntoIter = Iter;

    fn into_iter(self) -> Iter {
        Iter(self)
    }
}

impl fmt::Debug for CardSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(*self).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cards::notation::*;

    #[test]
    fn a_hand_is_sorted_by_suit_then_rank() {
        assert_eq!(Vec::from_iter(hand("AS 9H TH 2S KC")), cards("KC 9H TH 2S AS"));
    }

    #[test]
    fn the_lowest_and_highest_cards_may_be_of_any_suit() {
        assert_eq!(hand("KC 9H 3S AS").lowest(), Some(card("3S")));
        assert_eq!(hand("KC 9H 3S QS").highest(), Some(card("KC")));
        assert_eq!((CardSet::EMPTY.lowest(), CardSet::EMPTY.highest()), (None, None));
    }

    #[test]
    fn a_pick_is_the_card_that_counting_would_reach() {
        let key = crate::cards::Key::from_seed(1);
        for stream in 0..2_000 {
            let set = CardSet(key.stream(stream).next_u64() >> (stream % 60)) & CardSet::DECK;
            let nth = below(set.len(), &mut key.stream(!stream));
            assert_eq!(set.pick(&mut key.stream(!stream)), set.into_iter().nth(nth));
        }
        assert_eq!(CardSet::EMPTY.pick(&mut key.stream(0)), None);
    }

    #[test]
    fn ranks_are_counted_over_every_suit() {
        assert_eq!(hand("2C 2S 9C 9D 9H 9S AH").by_rank(), [0, 0, 2, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 1, 0]);
    }

    #[test]
    fn nothing_is_above_an_ace() {
        assert_eq!(CardSet::above(card("QD")), hand("KD AD"));
        assert_eq!(CardSet::above(card("AS")), CardSet::EMPTY);
    }
}
