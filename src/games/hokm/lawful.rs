//! What the laws need to know of Hokm.

use rand::{Rng, RngExt};

use super::{Event, Hokm, Move, Options, Trump};
use crate::{
    cards::{self, Card, CardSet},
    games::{self, GameEvent, Private, lawful::Lawful},
    seating::{Seat, Sides},
};

impl Lawful for Hokm {
    fn random_options(rng: &mut impl Rng) -> (games::Options, usize) {
        let no_kot = rng.random();
        let options = Options {
            target_points: rng.random_range(1..=3),
            no_kot,
            rotate_every_round: rng.random(),
            no_trump_calls: rng.random(),
            baam: !no_kot && rng.random(),
        };
        (games::Options::Hokm(options), rng.random_range(Sides::PLAYERS))
    }

    fn moves_to_try(_: &games::View) -> Vec<games::Move> {
        let cards = cards::deck().chain([Card::JOKER]).flat_map(|card| [Move::PlayCard(card), Move::Discard(card)]);
        let others = Trump::calls(true).map(Move::SelectTrump).chain([Move::Keep, Move::Decline]);
        cards.chain(others).map(games::Move::Hokm).collect()
    }

    fn with_cards_exchanged(play: games::Move, exchange: impl Fn(Card) -> Card) -> games::Move {
        match play {
            games::Move::Hokm(Move::Discard(card)) => games::Move::Hokm(Move::Discard(exchange(card))),
            play => play,
        }
    }

    fn never_shown(
        _: &games::Options,
        shuffles: &[&[Card]],
        events: &[&GameEvent],
        viewer: Option<Seat>,
    ) -> Vec<Vec<usize>> {
        let mut shown = CardSet::EMPTY;
        let own = |cards: &[Private]| cards.iter().filter(|it| Some(it.seat) == viewer).map(|it| it.card).collect();
        for event in events {
            let GameEvent::Hokm(event) = event else { unreachable!() };
            shown |= match *event {
                Event::BatchDealt(ref batch) => own(&batch.cards),
                Event::CardOffered(offer) => own(&[offer]),
                Event::OfferAnswered { taken, thrown, .. } => own(&[taken, thrown]),
                Event::CardPlayed { card, .. } => card.into(),
                _ => CardSet::EMPTY,
            };
        }
        shuffles.iter().map(|pack| (0..pack.len()).filter(|&place| !shown.contains(pack[place])).collect()).collect()
    }
}
