//! The trick-taking part of a hand, as everybody sees it. The rules and the bots' playouts share it.

use serde::{Deserialize, Serialize};

use super::{Hands, SEATS, Trick};
use crate::{
    cards::{Card, CardSet, Suit},
    seating::{Seat, SeatSet},
};

const TRICKS_TO_WIN: u8 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Team {
    /// Seats 0 and 2.
    Even,
    /// Seats 1 and 3.
    Odd,
}

impl Team {
    pub const BOTH: [Self; 2] = [Self::Even, Self::Odd];

    pub fn of(seat: Seat) -> Self {
        if seat.number().is_multiple_of(2) { Self::Even } else { Self::Odd }
    }

    pub fn other(self) -> Self {
        if self == Self::Even { Self::Odd } else { Self::Even }
    }

    pub fn seats(self) -> SeatSet {
        SeatSet::first(SEATS).iter().filter(|&seat| Self::of(seat) == self).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Board {
    pub trump: Suit,
    pub trick: Trick,
    /// Every card played so far, those of `trick` included.
    pub gone: CardSet,
    /// The suits that each seat has failed to follow.
    pub lacks: Hands,
    tricks: [u8; 2],
}

impl Board {
    pub fn new(trump: Suit, hakem: Seat) -> Self {
        Self { trump, trick: Trick::led_by(hakem), gone: CardSet::EMPTY, lacks: Hands::default(), tricks: [0; 2] }
    }

    pub fn tricks(&self, team: Team) -> u8 {
        self.tricks[team as usize]
    }

    /// The team with seven tricks.
    pub fn winners(&self) -> Option<Team> {
        Team::BOTH.into_iter().find(|&team| self.tricks(team) >= TRICKS_TO_WIN)
    }

    pub fn play(&mut self, card: Card) {
        if let Some(led) = self.trick.led() {
            self.lacks[self.trick.turn()] |= CardSet::suit(led) - CardSet::suit(card.suit());
        }
        self.gone |= card.into();
        self.trick.add(card, self.trump);
    }

    /// Gives the trick to `winner`, who leads the next.
    pub fn settle(&mut self, winner: Seat) {
        let tricks = &mut self.tricks[Team::of(winner) as usize];
        *tricks = tricks.saturating_add(1);
        self.trick = Trick::led_by(winner);
    }

    /// Plays `hands` out, asking `choose` for each card, until a team has seven tricks or no card is chosen.
    pub fn play_out(&mut self, mut hands: Hands, mut choose: impl FnMut(&Self, CardSet) -> Option<Card>) {
        while self.winners().is_none() {
            while !self.trick.is_complete() {
                let hand = &mut hands[self.trick.turn()];
                let Some(card) = choose(self, *hand) else { return };
                *hand -= card.into();
                self.play(card);
            }
            let Some((winner, _)) = self.trick.winning() else { return };
            self.settle(winner);
        }
    }
}
