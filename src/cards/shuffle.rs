//! The shuffle. A seed must give the same deal in every release, so nothing here leans on
//! `rand`'s ranges or shuffles, which may change. `docs/api.md` specifies it.

use std::fmt;

use rand::{Rng, SeedableRng, rngs::ChaCha20Rng};

/// The secret that all of one game's chance comes from.
#[derive(Clone)]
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

    pub fn expose(&self) -> &[u8; 32] {
        &self.0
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
