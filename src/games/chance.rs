//! Which stream of a game's key each use of chance takes. Deals do not depend on the play before
//! them, so one seed gives duplicate deals. All but the bots' streams are fixed for good.

use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::{
    cards::{Card, Key, shuffle},
    seating::Seat,
};

/// Where shuffles come from. A game's key is one such source; the laws bring their own.
pub trait Shuffler {
    /// Shuffle `nth` of a deal: 0 is the pack's, and the rest are reshuffles.
    fn shuffle(&self, deal: u32, nth: u32, cards: Vec<Card>) -> Vec<Card>;
}

impl Shuffler for Key {
    fn shuffle(&self, deal: u32, nth: u32, mut cards: Vec<Card>) -> Vec<Card> {
        shuffle(&mut cards, &mut self.stream(u64::from(deal) << 32 | u64::from(nth)));
        cards
    }
}

/// The chance of one deal. Deals count from 1; deal 0 is the draw for dealer.
#[derive(Clone, Copy)]
pub struct Chance<'a> {
    pub shuffler: &'a dyn Shuffler,
    pub deal: u32,
}

impl Chance<'_> {
    pub fn shuffle(self, pack: Vec<Card>) -> Vec<Card> {
        self.reshuffle(0, pack)
    }

    /// The deal's `nth` reshuffle, from 1.
    pub fn reshuffle(self, nth: u32, cards: Vec<Card>) -> Vec<Card> {
        self.shuffler.shuffle(self.deal, nth, cards)
    }
}

/// A fast generator for one choice of one bot. It tells nothing of the key, or of any shuffle.
pub fn bot_generator(key: &Key, version: u32, seat: Seat) -> impl Rng + Send + use<> {
    let stream = 1 << 63 | u64::from(version) << 8 | seat.number() as u64;
    Xoshiro256PlusPlus::from_rng(&mut key.stream(stream))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cards::{deck, notation::cards};

    /// The vector of `docs/api.md`, worked out with an independent ChaCha20.
    #[test]
    fn a_seed_deals_the_same_in_every_release() {
        let chance = Chance { shuffler: &Key::from_seed(42), deal: 1 };
        let dealt = "AC 7S 2S 5H 4D 8S 8D 6C 7H 6S 5D TH 9S QC TS KS QH 4C QD 4H JS 6D 2D 9C 7D 5S \
                     9H 9D AH KH TD KD 6H AD 8H QS 3H 4S AS JC KC 8C 3S JD 3C 7C 3D 2H JH TC 5C 2C";
        assert_eq!(chance.shuffle(deck().collect()), cards(dealt));
        assert_eq!(chance.reshuffle(2, cards("2C 3C 4C 5C 6C 7C 8C 9C")), cards("2C 9C 8C 4C 6C 5C 3C 7C"));
    }
}
