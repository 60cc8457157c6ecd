//! One trick: what may be played to it, and who wins it.

use std::hint::select_unpredictable;

use super::SEATS;
use crate::{
    cards::{Card, CardSet, Suit},
    seating::Seat,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trick {
    leader: Seat,
    len: u8,
    /// Which of `cards` is winning.
    best: u8,
    /// In order of play; those from `len` on mean nothing.
    cards: [Card; SEATS],
}

impl Trick {
    pub fn led_by(leader: Seat) -> Self {
        Self { leader, len: 0, best: 0, cards: [Card::JOKER; SEATS] }
    }

    pub fn leader(&self) -> Seat {
        self.leader
    }

    pub fn played(&self) -> usize {
        usize::from(self.len)
    }

    pub fn is_complete(&self) -> bool {
        self.played() >= SEATS
    }

    pub fn turn(&self) -> Seat {
        self.leader.after::<SEATS>(self.played())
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

    /// A complete trick takes no fifth card.
    pub fn add(&mut self, card: Card, trump: Suit) {
        if self.is_complete() {
            return;
        }
        let wins = self.winning().is_some_and(|(_, best)| beating(best, trump).contains(card));
        self.best = select_unpredictable(wins, self.len, self.best);
        self.cards[self.played()] = card;
        self.len += 1;
    }

    fn play(&self, nth: usize) -> (Seat, Card) {
        (self.leader.after::<SEATS>(nth), self.cards[nth % SEATS])
    }
}

/// The cards that beat `best`: the higher ones of its suit and, unless it is one itself, every trump.
pub fn beating(best: Card, trump: Suit) -> CardSet {
    CardSet::above(best) | (CardSet::suit(trump) - CardSet::suit(best.suit()))
}
