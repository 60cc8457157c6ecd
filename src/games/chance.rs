//! Which stream of a key each use of chance takes. Deals do not depend on the play before
//! them, so one seed gives duplicate deals. The shuffles' streams are fixed for good.

use std::collections::BTreeMap;

use rand::{Rng, RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::FaceDown;
use crate::{
    cards::{Card, Key, Seed, shuffle},
    seating::Seat,
};

/// No deal's number comes near these bits, so the streams that have one are apart from every shuffle's.
const CUTS: u64 = 1 << 61;
const DEAL_KEYS: u64 = 1 << 62;
const BOTS: u64 = 1 << 63;

/// Where shuffles come from. A seeded game's key is one such source; the engine and the laws bring others.
pub trait Shuffler {
    /// Shuffle `nth` of a deal: 0 is the pack's, and the rest are reshuffles or follow misdeals. A verifiable deal has a `seed`.
    fn shuffle(&self, deal: u32, seed: Option<Seed>, nth: u32, cards: Vec<Card>) -> Vec<Card>;
    /// The key of the verifiable deal that opens at `version`. Revealing it tells nothing of any other chance.
    fn deal_key(&self, version: u32) -> Key;
    /// The engine's own cut of the verifiable deal that is made at `version`. Everybody is shown it at once.
    fn cut(&self, version: u32) -> [u8; 32];
}

impl Shuffler for Key {
    fn shuffle(&self, deal: u32, seed: Option<Seed>, nth: u32, mut cards: Vec<Card>) -> Vec<Card> {
        match seed {
            Some(seed) => shuffle(&mut cards, &mut seed.words(nth)),
            None => shuffle(&mut cards, &mut self.stream(u64::from(deal) << 32 | u64::from(nth))),
        }
        cards
    }

    fn deal_key(&self, version: u32) -> Key {
        Key::new(self.stream(DEAL_KEYS | u64::from(version)).random())
    }

    fn cut(&self, version: u32) -> [u8; 32] {
        self.stream(CUTS | u64::from(version)).random()
    }
}

/// How some shuffles came out, by their deals and their numbers.
pub type Shuffles = BTreeMap<(u32, u32), FaceDown>;

/// Repeats the shuffles of another game, for as long as the same cards are being shuffled. A verifiable deal is left to its seed.
pub struct Rerun<'a> {
    pub shuffles: &'a Shuffles,
    pub otherwise: &'a dyn Shuffler,
}

impl Shuffler for Rerun<'_> {
    fn shuffle(&self, deal: u32, seed: Option<Seed>, nth: u32, cards: Vec<Card>) -> Vec<Card> {
        match self.shuffles.get(&(deal, nth)) {
            Some(order) if seed.is_none() && order.is_order_of(&cards) => order.0.to_vec(),
            _ => self.otherwise.shuffle(deal, seed, nth, cards),
        }
    }

    fn deal_key(&self, version: u32) -> Key {
        self.otherwise.deal_key(version)
    }

    fn cut(&self, version: u32) -> [u8; 32] {
        self.otherwise.cut(version)
    }
}

/// The chance of one deal. Deals count from 1; deal 0 is the draw for dealer.
#[derive(Clone, Copy)]
pub struct Chance<'a> {
    pub shuffler: &'a dyn Shuffler,
    pub deal: u32,
    pub seed: Option<Seed>,
}

impl Chance<'_> {
    pub fn shuffle(self, pack: Vec<Card>) -> Vec<Card> {
        self.reshuffle(0, pack)
    }

    /// The deal's `nth` reshuffle, from 1.
    pub fn reshuffle(self, nth: u32, cards: Vec<Card>) -> Vec<Card> {
        self.shuffler.shuffle(self.deal, self.seed, nth, cards)
    }
}

/// A fast generator for one choice of one bot. It tells nothing of the key, or of any shuffle.
pub fn bot_generator(key: &Key, version: u32, seat: Seat) -> impl Rng + Send + use<> {
    let stream = BOTS | u64::from(version) << 8 | seat.number() as u64;
    Xoshiro256PlusPlus::from_rng(&mut key.stream(stream))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cards::{deck, notation::cards};

    /// The vector of `docs/deals.md`, worked out with an independent ChaCha20.
    #[test]
    fn a_seed_deals_the_same_in_every_release() {
        let chance = Chance { shuffler: &Key::from_seed(42), deal: 1, seed: None };
        let dealt = "AC 7S 2S 5H 4D 8S 8D 6C 7H 6S 5D TH 9S QC TS KS QH 4C QD 4H JS 6D 2D 9C 7D 5S \
                     9H 9D AH KH TD KD 6H AD 8H QS 3H 4S AS JC KC 8C 3S JD 3C 7C 3D 2H JH TC 5C 2C";
        assert_eq!(chance.shuffle(deck().collect()), cards(dealt));
        assert_eq!(chance.reshuffle(2, cards("2C 3C 4C 5C 6C 7C 8C 9C")), cards("2C 9C 8C 4C 6C 5C 3C 7C"));
    }

    /// The vector of `docs/deals.md`, worked out with bash and sha256sum.
    #[test]
    fn a_key_and_its_cuts_deal_the_same_in_every_release() {
        let key = Key::new(std::array::from_fn(|index| index as u8));
        let commitment: String = key.commitment().iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(commitment, "630dcd2966c4336691125448bbb25b4ff412a49c732db2c8abc1b8581bd710dd");
        let seed = key.seed(["north", "east"].map(str::as_bytes).into_iter());
        let chance = Chance { shuffler: &Key::from_seed(42), deal: 7, seed };
        let dealt = "3C KC 2C 7C 4H AC QS 7H JD TH JC 4D 9C 6C QC TS 5H 2D KS 6D TC QD AS KD AH 8C \
                     6S TD KH 9H 8H 4C 8D 8S 3D JH 6H 5C 7D 4S 7S 9S 2S QH 5S 2H 9D 3S 3H AD JS 5D";
        assert_eq!(chance.shuffle(deck().collect()), cards(dealt));
        assert_eq!(chance.reshuffle(2, cards("2C 3C 4C 5C 6C 7C 8C 9C")), cards("6C 9C 2C 4C 7C 8C 5C 3C"));
    }

    #[test]
    fn there_is_no_seed_without_a_cut() {
        assert!(Key::from_seed(1).seed(std::iter::empty()).is_none());
    }

    /// The first 32 bytes of a stream are all that a deal's key or cut gives away, so no other use may share them.
    #[test]
    fn a_deals_key_is_no_other_deals_nor_any_shuffles_or_bots() {
        let mut seen = std::collections::HashSet::new();
        for key in [Key::from_seed(1), Key::from_seed(2)] {
            assert!(seen.insert(*key.expose()));
            for number in 0..600 {
                let shuffles = [u64::from(number) << 32, u64::from(number + 1)];
                let bots = (0..6).map(|seat| BOTS | u64::from(number) << 8 | seat);
                assert!(shuffles.into_iter().chain(bots).all(|stream| seen.insert(key.stream(stream).random())));
                assert!(seen.insert(*key.deal_key(number).expose()));
                assert!(seen.insert(key.cut(number)));
            }
        }
    }
}
