//! The shuffle. A seed must give the same deal in every release, so nothing here leans on
//! `rand`'s ranges or shuffles, which may change. `docs/deals.md` specifies it.

use std::fmt;

use rand::{Rng, SeedableRng, rngs::ChaCha20Rng};
use serde::{Deserialize, Serialize};

use super::{Digest, Seed, sha256};

/// The secret that a shuffle, a verifiable deal, a game's bots or the whole of a seeded game takes its chance from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Key([u8; 32]);

impl Key {
    pub fn new(secret: [u8; 32]) -> Self {
        Self(secret)
    }

    pub fn from_seed(seed: i64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(key)
    }

    /// The odds that a random key passes for one are 1 in 2^192.
    pub fn is_from_seed(&self) -> bool {
        self.0[8..] == [0; 24]
    }

    pub fn expose(&self) -> &[u8; 32] {
        &self.0
    }

    /// It binds the holder to this key, and tells nothing of it.
    pub fn commitment(&self) -> Digest {
        sha256([&self.0[..]])
    }

    /// `None` if there are no cuts.
    pub fn seed<'a>(&self, cuts: impl Iterator<Item = &'a [u8]>) -> Option<Seed> {
        Seed::new(&self.0, cuts)
    }

    /// Each use of chance takes a stream of its own, so there is no generator state to keep or lose.
    pub fn stream(&self, number: u64) -> ChaCha20Rng {
        let mut rng = ChaCha20Rng::from_seed(self.0);
        rng.set_stream(number);
        rng
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

/// A uniform number in `0..bound`, by Lemire's method; 0 if `bound` is 0.
pub fn below(bound: usize, rng: &mut impl Rng) -> usize {
    let bound = bound as u32;
    loop {
        let product = u64::from(rng.next_u32()) * u64::from(bound);
        let low = product as u32;
        if low >= bound || low >= bound.wrapping_neg() % bound {
            return (product >> 32) as usize;
        }
    }
}

/// Fisher–Yates, from the last card to the second.
pub fn shuffle<T>(cards: &mut [T], rng: &mut impl Rng) {
    for last in (1..cards.len()).rev() {
        cards.swap(last, below(last + 1, rng));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    const CARDS: usize = 52;

    /// Pearson's statistic for how evenly each card reaches each position, in standard deviations above its mean.
    fn unevenness(shuffle_deal: impl Fn(&mut [usize], u32)) -> f64 {
        const DEALS: u32 = 20_000;
        let mut counts = [[0.0; CARDS]; CARDS];
        for deal in 0..DEALS {
            let mut pack: [usize; CARDS] = std::array::from_fn(|card| card);
            shuffle_deal(&mut pack, deal);
            pack.into_iter().enumerate().for_each(|(position, card)| counts[card][position] += 1.0);
        }
        let (n, expected) = (CARDS as f64, f64::from(DEALS) / CARDS as f64);
        let sum: f64 = counts.as_flattened().iter().map(|count: &f64| (count - expected).powi(2) / expected).sum();
        // For permutations the sum is n / (n - 1) times a chi-squared with (n - 1)² degrees of freedom.
        (sum - n * (n - 1.0)) / (n * 2_f64.sqrt())
    }

    fn is_fair_and_would_not_be_if_off_by_one<R: Rng>(words_of_deal: impl Fn(u32) -> R) {
        let fair = unevenness(|pack, deal| shuffle(pack, &mut words_of_deal(deal)));
        assert!(fair.abs() < 4.0, "{fair}");
        // No card may stay where it is; or the last swap is never made.
        for (lowest, extra) in [(1, 0), (2, 1)] {
            let planted = unevenness(|pack, deal| {
                let rng = &mut words_of_deal(deal);
                (lowest..CARDS).rev().for_each(|last| pack.swap(last, below(last + extra, rng)));
            });
            assert!(planted > 4.0, "{planted}");
        }
    }

    #[test]
    fn the_ordinary_shuffle_takes_each_card_to_each_position_evenly() {
        is_fair_and_would_not_be_if_off_by_one(|deal| Key::from_seed(1).stream(u64::from(deal) << 32));
    }

    #[test]
    fn the_verifiable_shuffle_is_even_when_only_the_cut_differs() {
        let seed = |deal: u32| Key::from_seed(1).seed([&deal.to_le_bytes()[..]].into_iter()).unwrap();
        is_fair_and_would_not_be_if_off_by_one(|deal| seed(deal).words(0));
    }

    #[test]
    fn every_order_is_equally_likely() {
        let mut rng = Key::from_seed(1).stream(0);
        let mut counts = HashMap::new();
        for _ in 0..24_000 {
            let mut order = [0, 1, 2, 3];
            shuffle(&mut order, &mut rng);
            *counts.entry(order).or_insert(0.0) += 1.0;
        }
        let chi_squared: f64 = counts.values().map(|count: &f64| (count - 1000.0).powi(2) / 1000.0).sum();
        assert_eq!(counts.len(), 24);
        assert!(chi_squared < 49.7, "{chi_squared} is past the 99.9th percentile for 23 degrees of freedom");
    }
}
