//! How two players get from five cards to thirteen: they discard, and then draw in turn.

use super::{Event, Trump};
use crate::{
    cards::Card,
    games::Private,
    seating::{BySeat, Seat, SeatSet, Seating},
};

/// How many of their five cards a player lays aside. The Hakem lays more, and so has the extra turn at the deck.
pub fn discards(is_hakem: bool) -> u8 {
    if is_hakem { 3 } else { 2 }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    /// Top card first. A card on offer is still here.
    pub deck: Vec<Card>,
    pub hakem: Seat,
    pub trump: Trump,
    pub step: Step,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// With how many cards each has still to lay aside.
    Discarding(BySeat<u8, 2>),
    /// Never outlasts a change: the next offer follows.
    Answered(Seat),
    Offered(Private),
}

impl Draw {
    pub fn new(deck: Vec<Card>, hakem: Seat, trump: Trump) -> Self {
        let mut owed = BySeat([discards(false); 2]);
        owed[hakem] = discards(true);
        Self { deck, hakem, trump, step: Step::Discarding(owed) }
    }

    pub fn waiting_for(&self, seating: Seating) -> SeatSet {
        match self.step {
            Step::Discarding(owed) => seating.open().iter().filter(|&seat| owed[seat] > 0).collect(),
            Step::Answered(_) => SeatSet::EMPTY,
            Step::Offered(offer) => offer.seat.into(),
        }
    }

    pub fn offer(&self) -> Option<Private> {
        if let Step::Offered(offer) = self.step { Some(offer) } else { None }
    }

    pub fn next_offer(&self, seating: Seating) -> Option<Event> {
        let seat = match self.step {
            Step::Discarding(BySeat([0, 0])) => self.hakem,
            Step::Answered(seat) => seating.next(seat),
            Step::Discarding(_) | Step::Offered(_) => return None,
        };
        Some(Event::CardOffered(Private { seat, card: *self.deck.first()? }))
    }

    /// Keeping the card on offer throws the next away. Declining throws it away, and takes the next.
    pub fn answer(&self, kept: bool) -> Option<Event> {
        let offer = self.offer()?;
        let next = Private { seat: offer.seat, card: *self.deck.get(1)? };
        let (taken, thrown) = if kept { (offer, next) } else { (next, offer) };
        Some(Event::OfferAnswered { kept, taken, thrown })
    }

    pub fn evolve(&mut self, event: &Event) {
        match (&mut self.step, event) {
            (Step::Discarding(owed), Event::Discarded(card)) => owed[card.seat] = owed[card.seat].saturating_sub(1),
            (step, &Event::CardOffered(offer)) => *step = Step::Offered(offer),
            (step, Event::OfferAnswered { taken, .. }) => {
                self.deck.drain(..self.deck.len().min(2));
                *step = Step::Answered(taken.seat);
            }
            _ => {}
        }
    }
}
