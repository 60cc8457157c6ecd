//! A round as everybody sees it. The rules and the bots' playouts share it.

use super::{Move, Options, capture::JACKS, deal::FOUR};
use crate::{
    cards::CardSet,
    seating::{BySide, Seat, Sides},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Board {
    pub sides: Sides,
    pub turn: Seat,
    pub pool: CardSet,
    pub captured: BySide<CardSet>,
    /// After cancelling.
    pub surs: BySide<u8>,
    pub last_capturer: Option<Seat>,
    /// In the hands and the deck.
    pub to_play: usize,
    /// The sides that began the round under the limit.
    scores_surs: BySide<bool>,
    surs_stand: bool,
}

impl Board {
    /// Before the pool is laid, with the sides on `points`.
    pub fn new(options: Options, sides: Sides, points: BySide<i32>) -> Self {
        Self {
            sides,
            turn: Seat::HOST,
            pool: CardSet::EMPTY,
            captured: BySide::default(),
            surs: BySide::default(),
            last_capturer: None,
            to_play: CardSet::DECK.len() - FOUR,
            scores_surs: BySide(points.0.map(|points| points < options.sur_limit.into())),
            surs_stand: options.surs_stand,
        }
    }

    /// Every card that has been face up.
    pub fn seen(&self) -> CardSet {
        self.captured.0.into_iter().fold(self.pool, |seen, cards| seen | cards)
    }

    pub fn is_last_batch(&self) -> bool {
        self.to_play <= FOUR * self.sides.players()
    }

    /// Whether the seat to move would get a sur by emptying the pool with anything but a jack.
    pub fn sur_is_open(&self) -> bool {
        !self.is_last_batch() && self.scores_surs[self.sides.of(self.turn)]
    }

    pub fn is_sur(&self, play: Move) -> bool {
        play.captured == self.pool && !self.pool.is_empty() && !JACKS.contains(play.card) && self.sur_is_open()
    }

    /// Whether every side has a sur, so that each is to lose one.
    pub fn surs_cancel(&self) -> bool {
        !self.surs_stand && self.sides.all().all(|side| self.surs[side] > 0)
    }

    pub fn play(&mut self, seat: Seat, Move { card, captured }: Move) {
        if captured.is_empty() {
            self.pool |= card.into();
        } else {
            self.take(seat, captured | card.into());
            self.last_capturer = Some(seat);
        }
        self.to_play = self.to_play.saturating_sub(1);
        self.turn = self.sides.after(seat, 1);
    }

    pub fn take(&mut self, seat: Seat, cards: CardSet) {
        self.pool -= cards;
        self.captured[self.sides.of(seat)] |= cards;
    }

    pub fn add_sur(&mut self, seat: Seat) {
        let surs = &mut self.surs[self.sides.of(seat)];
        *surs = surs.saturating_add(1);
    }

    pub fn cancel_surs(&mut self) {
        self.surs.0 = self.surs.0.map(|surs| surs.saturating_sub(1));
    }

    /// For a bot's playout: the board after a move and all that follows from it, the final sweep included.
    pub fn after(mut self, play: Move) -> Self {
        if self.is_sur(play) {
            self.add_sur(self.turn);
            if self.surs_cancel() {
                self.cancel_surs();
            }
        }
        self.play(self.turn, play);
        if let (0, Some(seat)) = (self.to_play, self.last_capturer) {
            self.take(seat, self.pool);
        }
        self
    }
}
