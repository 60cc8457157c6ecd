//! The normal bot's moves before the first lead: its call and, in Hokm for two, its discards and draws.

use crate::{
    cards::{Card, CardSet, Suit},
    games::hokm::{NoTrump, Options, Trump},
};

/// The longest suit; among equals the strongest. Top cards can make up for one card of length.
/// With no long suit and three of the best cards, it calls no trump if it may.
pub fn name_trump(hand: CardSet, options: Options) -> Trump {
    let worth =
        |&suit: &Suit| hand.of_suit(suit).into_iter().map(|card| 12 + u32::from(card.rank().number())).sum::<u32>();
    let suit = Suit::ALL.into_iter().max_by_key(worth).unwrap_or(Suit::Spades);
    let has_the_best = |order: &NoTrump| (hand.map(|card| order.mirror(card)) & CardSet::ranks(13..=14)).len() >= 3;
    let calls = NoTrump::ALL.into_iter().filter(|_| options.no_trump_calls && hand.of_suit(suit).len() < 3);
    calls.filter(has_the_best).map(Trump::None).next().unwrap_or(Trump::Suit(suit))
}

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
