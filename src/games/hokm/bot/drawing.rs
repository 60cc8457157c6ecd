//! The normal bot's discards and draws, in Hokm for two.

use crate::{
    cards::{Card, CardSet},
    games::hokm::Trump,
};

/// The cards that are better than an unknown one.
pub fn wanted(trump: Trump) -> CardSet {
    match trump {
        Trump::Suit(_) => trump.cards() | CardSet::ranks(12..=14),
        Trump::None(_) => CardSet::ranks(9..=14),
    }
}

pub fn keeps(offered: Card, trump: Trump) -> bool {
    wanted(trump).contains(offered)
}

pub fn least_wanted(hand: CardSet, trump: Trump) -> Option<Card> {
    (hand - trump.cards()).or(hand).lowest()
}

/// What is left of `hand` after that many discards, with what is drawn from `deck`, two cards to a turn.
pub fn final_hand(mut hand: CardSet, discards: u8, deck: &[Card], trump: Trump) -> CardSet {
    for _ in 0..discards {
        hand -= least_wanted(hand, trump).into_iter().collect();
    }
    let drawn = deck.as_chunks().0.iter().map(|&[offered, next]| if keeps(offered, trump) { offered } else { next });
    hand | drawn.collect()
}
