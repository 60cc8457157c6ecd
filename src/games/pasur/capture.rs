//! What a card takes from the pool. Hints, bots and validation all go by [`each_move`].

use serde::{Deserialize, Serialize};

use crate::{
    cards::{Card, CardSet, Rank},
    games::Refusal,
};

pub const ELEVEN: u8 = 11;
pub const JACKS: CardSet = CardSet::ranks(11..=11);
pub const QUEENS_AND_KINGS: CardSet = CardSet::ranks(12..=13);
pub const ACES: CardSet = CardSet::ranks(14..=14);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub card: Card,
    /// Empty when the card joins the pool.
    pub captured: CardSet,
}

/// An ace counts 1. A picture has no pips.
pub fn pips(card: Card) -> Option<u8> {
    match card.rank() {
        Rank::ACE => Some(1),
        rank => (rank <= Rank::TEN).then_some(rank.number()),
    }
}

/// The four cards with so many `pips`, from 1 to 10.
pub fn with_pips(pips: u8) -> CardSet {
    if pips == 1 { ACES } else { CardSet::ranks(pips..=pips) }
}

/// The aces to tens whose pips are the number of a bit that is set in `pips`.
pub fn with_pips_among(pips: u32) -> CardSet {
    CardSet::of_ranks((pips & 0x7fc | (pips & 2) << 13) as u16)
}

pub fn of_rank(card: Card) -> CardSet {
    CardSet::ranks(card.rank().number()..=card.rank().number())
}

/// Calls `found` with each way of playing each card of `hand`. A card that can capture must.
pub fn each_move(hand: CardSet, pool: CardSet, found: &mut impl FnMut(Move)) {
    for card in hand {
        let mut captures = false;
        let mut capture = |captured: CardSet| {
            captures = true;
            found(Move { card, captured });
        };
        match pips(card) {
            Some(pips) => each_set(pool, ELEVEN - pips, CardSet::EMPTY, &mut capture),
            // With nothing to take, this is the jack joining the pool.
            None if card.rank() == Rank::JACK => capture(pool - QUEENS_AND_KINGS),
            None => (pool & of_rank(card)).into_iter().for_each(|twin| capture(twin.into())),
        }
        if !captures {
            found(Move { card, captured: CardSet::EMPTY });
        }
    }
}

/// Calls `found` with `chosen` and each set of `cards` whose pips add up to `sum`.
fn each_set(cards: CardSet, sum: u8, chosen: CardSet, found: &mut impl FnMut(CardSet)) {
    let mut rest = cards & (ACES | CardSet::ranks(2..=sum));
    for card in rest {
        rest -= card.into();
        match sum - pips(card).unwrap_or(sum) {
            0 => found(chosen | card.into()),
            left => each_set(rest, left, chosen | card.into(), found),
        }
    }
}

pub fn moves(hand: CardSet, pool: CardSet) -> Vec<Move> {
    let mut moves = Vec::new();
    each_move(hand, pool, &mut |play| moves.push(play));
    moves
}

pub fn check(play: Move, pool: CardSet) -> Result<(), Refusal> {
    let mut is_legal = false;
    each_move(play.card.into(), pool, &mut |legal| is_legal |= legal == play);
    if is_legal {
        return Ok(());
    }
    Err(Refusal::IllegalMove(match play.card.rank() {
        _ if play.captured.is_empty() => "that card can capture, so it must; list the cards that it takes",
        _ if !(play.captured - pool).is_empty() => "only cards that are in the pool can be captured",
        Rank::JACK => "a jack takes every card in the pool but the queens and kings",
        Rank::QUEEN | Rank::KING => "a queen or a king takes exactly one card, of its own rank",
        _ => "an ace to a ten takes one set of aces to tens that adds up to 11 with it",
    }))
}
