//! What a round is worth.

use serde::{Deserialize, Serialize};

use super::{
    board::Board,
    capture::{ACES, JACKS},
};
use crate::{
    cards::{Card, CardSet, Rank, Suit},
    seating::{BySide, Side},
};

pub const MOST_CLUBS: u8 = 7;
pub const SUR: u8 = 5;

/// One side's points, item by item.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub side: Side,
    pub clubs: u8,
    pub ten_of_diamonds: u8,
    pub two_of_clubs: u8,
    pub aces: u8,
    pub jacks: u8,
    pub surs: u8,
}

impl Score {
    pub fn of(board: &Board, side: Side) -> Self {
        let has_most_clubs = board.sides.with_most(clubs(board)) == Some(side);
        let cards = board.captured[side];
        Self {
            side,
            clubs: MOST_CLUBS * u8::from(has_most_clubs),
            ten_of_diamonds: ten_of_diamonds(cards),
            two_of_clubs: two_of_clubs(cards),
            aces: (cards & ACES).len() as u8,
            jacks: (cards & JACKS).len() as u8,
            surs: SUR.saturating_mul(board.surs[side]),
        }
    }

    pub fn total(self) -> i32 {
        let Self { side: _, clubs, ten_of_diamonds, two_of_clubs, aces, jacks, surs } = self;
        [clubs, ten_of_diamonds, two_of_clubs, aces, jacks, surs].map(i32::from).iter().sum()
    }
}

fn ten_of_diamonds(cards: CardSet) -> u8 {
    3 * u8::from(cards.contains(Card::new(Rank::TEN, Suit::Diamonds)))
}

fn two_of_clubs(cards: CardSet) -> u8 {
    2 * u8::from(cards.contains(Card::new(Rank::TWO, Suit::Clubs)))
}

/// What `cards` score by themselves, apart from the clubs among them.
pub fn card_points(cards: CardSet) -> u8 {
    ten_of_diamonds(cards) + two_of_clubs(cards) + (cards & (ACES | JACKS)).len() as u8
}

/// The same for one card, without counting.
pub fn points_of(card: Card) -> u8 {
    ten_of_diamonds(card.into()) + two_of_clubs(card.into()) + u8::from((ACES | JACKS).contains(card))
}

/// How many each side has captured.
pub fn clubs(board: &Board) -> BySide<u8> {
    BySide(board.captured.0.map(|cards| cards.of_suit(Suit::Clubs).len() as u8))
}
