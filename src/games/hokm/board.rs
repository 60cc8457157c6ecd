//! The trick-taking part of a hand, as everybody sees it. The rules and the bots' playouts share it.

use super::{Trick, Trump};
use crate::{
    cards::{Card, CardSet},
    games::Hands,
    seating::{BySide, Seat, Side, Sides},
};

const SEVEN: u8 = 7;

/// Each player's cards when play begins, and so the tricks in a hand.
pub fn hand_size(sides: Sides) -> u8 {
    if sides.players() == 3 { 17 } else { 13 }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Board {
    pub trump: Trump,
    pub trick: Trick,
    /// Every card played so far, those of `trick` included.
    pub gone: CardSet,
    /// The suits that each seat has failed to follow.
    pub lacks: Hands,
    pub tricks: BySide<u8>,
    settled: u8,
    /// The side that took the first seven tricks.
    pub kot: Option<Side>,
}

impl Board {
    pub fn new(trump: Trump, hakem: Seat, sides: Sides) -> Self {
        let (trick, (lacks, tricks)) = (Trick::led_by(hakem, sides), Default::default());
        Self { trump, trick, gone: CardSet::EMPTY, lacks, tricks, settled: 0, kot: None }
    }

    pub fn sides(&self) -> Sides {
        self.trick.sides
    }

    /// Who has won the hand, once it is over. Under `baam` a kot is played on, for as long as it loses no trick.
    #[inline]
    pub fn winners(&self, baam: bool) -> Option<Side> {
        if self.settled < SEVEN {
            return None;
        }
        let (sides, tricks) = (self.sides(), self.tricks);
        let left = hand_size(sides).saturating_sub(self.settled);
        let out_of_reach =
            |&side: &Side| sides.rivals(side).all(|rival| tricks[side] > tricks[rival].saturating_add(left));
        match self.kot {
            Some(side) => (!baam || self.conceded_by(side) > 0 || left == 0).then_some(side),
            None if sides.count() == 2 => sides.all().find(|&side| tricks[side] >= SEVEN),
            None if left > 0 => sides.all().find(out_of_reach),
            None => sides.with_most(tricks),
        }
    }

    /// The tricks that other sides have taken.
    pub fn conceded_by(&self, side: Side) -> u8 {
        self.settled - self.tricks[side]
    }

    pub fn has_taken_every_trick(&self, side: Side) -> bool {
        self.tricks[side] == hand_size(self.sides())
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
        let side = self.sides().of(winner);
        self.tricks[side] = self.tricks[side].saturating_add(1);
        self.settled = self.settled.saturating_add(1);
        if self.settled == SEVEN && self.tricks[side] == SEVEN {
            self.kot = Some(side);
        }
        self.trick = Trick::led_by(winner, self.sides());
    }

    /// Plays `hands` out, asking `choose` for each card, and returns the winners. It stops if no card is chosen.
    pub fn play_out(
        &mut self,
        mut hands: Hands,
        baam: bool,
        mut choose: impl FnMut(&Self, CardSet) -> Option<Card>,
    ) -> Option<Side> {
        loop {
            if let Some(winners) = self.winners(baam) {
                return Some(winners);
            }
            while !self.trick.is_complete() {
                let hand = &mut hands[self.trick.turn()];
                let card = choose(self, *hand)?;
                *hand -= card.into();
                self.play(card);
            }
            self.settle(self.trick.winning()?.0);
        }
    }
}
