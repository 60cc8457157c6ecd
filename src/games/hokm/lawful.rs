//! What the laws need to know of Hokm.

use rand::{Rng, RngExt};

use super::{Event, Hokm, Move, Options, SEATS};
use crate::{
    cards::{self, Card, CardSet, Suit},
    games::{self, GameEvent, lawful::Lawful},
    seating::Seat,
};

impl Lawful for Hokm {
    fn random_options(rng: &mut impl Rng) -> (games::Options, usize) {
        let options =
            Options { target_points: rng.random_range(1..=3), no_kot: rng.random(), rotate_every_round: rng.random() };
        (games::Options::Hokm(options), SEATS)
    }

    fn every_move() -> Vec<games::Move> {
        let cards = cards::deck().chain([Card::JOKER]).map(Move::PlayCard);
        cards.chain(Suit::ALL.map(Move::SelectTrump)).map(games::Move::Hokm).collect()
    }

    fn never_shown(shuffles: &[&[Card]], events: &[&GameEvent], viewer: Option<Seat>) -> Vec<Vec<usize>> {
        let mut shown = CardSet::EMPTY;
        for event in events {
            match event {
                GameEvent::Hokm(Event::BatchDealt { cards, .. }) => {
                    shown |= cards.iter().filter(|dealt| Some(dealt.seat) == viewer).map(|dealt| dealt.card).collect();
                }
                &&GameEvent::Hokm(Event::CardPlayed { card, .. }) => shown |= card.into(),
                _ => {}
            }
        }
        shuffles.iter().map(|pack| (0..pack.len()).filter(|&place| !shown.contains(pack[place])).collect()).collect()
    }
}
