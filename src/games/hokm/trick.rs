//! One trick: what may be played to it, and who wins it.

use std::hint::select_unpredictable;

use super::Trump;
use crate::{
    cards::{Card, CardSet, Suit},
    seating::{Seat, Sides},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trick {
    pub sides: Sides,
    leader: Seat,
    len: u8,
    /// Which of `cards` is winning.
    best: u8,
    /// In order of play; those from `len` on mean nothing.
    cards: [Card; Sides::MAX_PLAYERS],
}

impl Trick {
    pub fn led_by(leader: Seat, sides: Sides) -> Self {
        Self { sides, leader, len: 0, best: 0, cards: [Card::JOKER; Sides::MAX_PLAYERS] }
    }

    pub fn leader(&self) -> Seat {
        self.leader
    }

    pub fn played(&self) -> usize {
        usize::from(self.len)
    }

    pub fn is_complete(&self) -> bool {
        self.played() >= self.sides.players()
    }

    pub fn turn(&self) -> Seat {
        self.sides.after(self.leader, self.played())
    }

    pub fn led(&self) -> Option<Suit> {
        (self.len > 0).then(|| self.cards[0].suit())
    }

    pub fn plays(self) -> impl Iterator<Item = (Seat, Card)> {
        (0..self.played()).map(move |nth| self.play(nth))
    }

    /// Who is winning so far, and with what.
    pub fn winning(&self) -> Option<(Seat, Card)> {
        (self.len > 0).then(|| self.play(usize::from(self.best)))
    }

    /// Follow suit if you can; otherwise play anything.
    pub fn playable(&self, hand: CardSet) -> CardSet {
        self.led().map_or(hand, |led| hand.of_suit(led).or(hand))
    }

    /// A complete trick takes no further card.
    pub fn add(&mut self, card: Card, trump: Trump) {
        if self.is_complete() {
            return;
        }
        let wins = self.winning().is_some_and(|(_, best)| trump.beating(best).contains(card));
        self.best = select_unpredictable(wins, self.len, self.best);
        self.cards[self.played() % Sides::MAX_PLAYERS] = card;
        self.len += 1;
    }

    /// `change` must keep the cards' order of strength.
    pub fn map(self, change: impl FnMut(Card) -> Card) -> Self {
        Self { cards: self.cards.map(change), ..self }
    }

    fn play(&self, nth: usize) -> (Seat, Card) {
        (self.sides.after(self.leader, nth), self.cards[nth % Sides::MAX_PLAYERS])
    }
}
