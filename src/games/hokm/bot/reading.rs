//! Reading the cards: what a play says about the rest of a hand, if its player is sensible.

use crate::{
    cards::{Card, CardSet},
    games::{
        Hands,
        hokm::{Board, View, trump::higher_or_trump},
    },
    seating::{Seat, SeatSet},
};

#[derive(Clone, Copy)]
pub struct Reading {
    pub hakem: Seat,
    /// The whole of each suit that a seat has led, and of each that it has played when it could not follow.
    pub led: Hands,
    pub discarded: Hands,
    /// The cards that each seat probably lacks. Unlike [`Board::lacks`], it can be wrong.
    lacks: Hands,
    /// Those who have played a card that they were thought to lack. Nothing more is read into their play.
    misread: SeatSet,
}

impl Reading {
    pub fn new(hakem: Seat) -> Self {
        let (led, discarded, lacks) = Default::default();
        Self { hakem, led, discarded, lacks, misread: SeatSet::EMPTY }
    }

    /// From this hand's play so far. `each` is shown every card, with the board and the reading that it was played to.
    pub fn of(view: &View, board: &Board, mut each: impl FnMut(&Board, &Self, Card)) -> Self {
        let (mut past, mut reading) =
            (super::remembered(view, Board::new(board.trump, view.hakem, view.sides)), Self::new(view.hakem));
        for (player, card) in view.tricks.iter().chain([&board.trick]).flat_map(|trick| trick.plays()) {
            if past.trick.is_complete() {
                past.settle(player);
            }
            each(&past, &reading, card);
            reading.note(&past, card);
            past.play(card);
        }
        reading
    }

    pub fn lacks(&self, seat: Seat) -> CardSet {
        if self.misread.contains(seat) { CardSet::EMPTY } else { self.lacks[seat] }
    }

    /// Nobody loses with a higher card than they must, or wins with one; and after second hand, nobody leaves an
    /// opponent a trick that they could take.
    #[inline]
    pub fn note(&mut self, board: &Board, card: Card) {
        let (trick, sides, seat) = (&board.trick, board.sides(), board.trick.turn());
        if self.lacks[seat].contains(card) {
            self.misread = self.misread.union(seat.into());
        }
        let Some(((winner, best), led)) = trick.winning().zip(trick.led()) else {
            return self.led[seat] |= CardSet::suit(card.suit());
        };
        self.discarded[seat] |= CardSet::suit(card.suit()) - CardSet::suit(led);
        let (is_last, follows) = (trick.played() + 1 == sides.players(), card.suit() == led);
        let beating = higher_or_trump(best, board.trump.cards());
        let lower = CardSet::suit(card.suit()) - CardSet::above(card);
        self.lacks[seat] |= if beating.contains(card) {
            if is_last || !follows { lower & beating } else { CardSet::EMPTY }
        } else if sides.partner(seat) == Some(winner) || trick.played() == 1 && !is_last {
            lower
        } else {
            lower | if follows { beating.of_suit(led) } else { beating }
        };
    }
}
