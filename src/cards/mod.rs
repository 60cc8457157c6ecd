//! Cards, sets of cards, and the shuffle.

mod card;
mod multiset;
mod seed;
mod set;
mod shuffle;

pub use card::{Card, Rank, Suit};
pub use multiset::Cards;
pub use seed::{Digest, Seed, sha256};
pub use set::CardSet;
pub use shuffle::{Key, below, shuffle};

/// One 52-card deck as it lies before a shuffle: clubs, diamonds, hearts and spades, each from two to ace.
pub fn deck() -> impl Iterator<Item = Card> {
    CardSet::DECK.into_iter()
}

/// Whether two packs hold the same cards, in any order.
pub fn same_cards(one: &[Card], other: &[Card]) -> bool {
    let sorted = |cards: &[Card]| {
        let mut cards = cards.to_vec();
        cards.sort_unstable();
        cards
    };
    one.len() == other.len() && sorted(one) == sorted(other)
}

/// Card notation for tests: rank then suit, as in `TD` or `AS`; `XX` is a joker.
#[cfg(test)]
pub mod notation {
    use super::*;

    pub fn card(text: &str) -> Card {
        text.parse().unwrap()
    }

    pub fn cards(text: &str) -> Vec<Card> {
        text.split_whitespace().map(card).collect()
    }

    pub fn hand(text: &str) -> CardSet {
        cards(text).into_iter().collect()
    }
}
