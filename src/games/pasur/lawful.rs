//! What the laws need to know of Pasur.

use rand::{Rng, RngExt};

use super::{Event, Move, Options, Pasur, deal};
use crate::{
    cards::{self, Card, CardSet},
    games::{self, GameEvent, lawful::Lawful},
    seating::{Seat, Sides},
};

impl Lawful for Pasur {
    fn random_options(rng: &mut impl Rng) -> (games::Options, usize) {
        let sur_limit = [0, 10, 50][rng.random_range(0..3)];
        let options = Options { target_points: rng.random_range(1..=40), sur_limit, surs_stand: rng.random() };
        (games::Options::Pasur(options), rng.random_range(Sides::PLAYERS))
    }

    /// Every card with no capture, and each card held with every set of the six newest in the pool and of itself.
    fn moves_to_try(view: &games::View) -> Vec<games::Move> {
        let games::View::Pasur(view) = view else { unreachable!() };
        let alone = cards::deck().chain([Card::JOKER]).map(|card| Move { card, captured: CardSet::EMPTY });
        let sets = view.pool.iter().rev().take(6).fold(vec![CardSet::EMPTY], |sets, &card| {
            sets.into_iter().flat_map(|set| [set, set | card.into()]).collect()
        });
        let with = |card: Card| sets.iter().copied().chain([card.into()]).map(move |captured| Move { card, captured });
        alone.chain(view.hand.into_iter().flat_map(with)).map(games::Move::Pasur).collect()
    }

    fn never_shown(
        _: &games::Options,
        shuffles: &[&[Card]],
        events: &[&GameEvent],
        viewer: Option<Seat>,
    ) -> Vec<Vec<usize>> {
        let (mut shown, mut pool) = (CardSet::EMPTY, 0..0);
        for event in events {
            let GameEvent::Pasur(event) = event else { unreachable!() };
            match event {
                Event::BatchDealt(batch) => {
                    pool = deal::pool_places(Sides::new(batch.cards.len() / deal::FOUR));
                    shown |= batch.cards.iter().filter(|it| Some(it.seat) == viewer).map(|it| it.card).collect();
                }
                Event::CardPlayed { play, .. } => shown |= play.card.into(),
                _ => {}
            }
        }
        // All of a misdeal is unseen, but its pool must stay, or it would not be one.
        let hidden = |(nth, pack): (usize, &&[Card])| {
            let is_shown =
                |place: usize| pool.contains(&place) || nth + 1 == shuffles.len() && shown.contains(pack[place]);
            (0..pack.len()).filter(|&place| !is_shown(place)).collect()
        };
        shuffles.iter().enumerate().map(hidden).collect()
    }
}
