//! The chance of a verifiable deal. It takes nothing but SHA-256, so that any language can check it.
//! `docs/deals.md` specifies it, and it is fixed for good.

use std::{convert::Infallible, fmt, iter};

use aws_lc_rs::digest::{Context, SHA256};
use rand::{Rng, TryRng, rand_core::utils};

pub type Digest = [u8; 32];

/// Of the parts, end to end.
pub fn sha256(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> Digest {
    let mut context = Context::new(&SHA256);
    parts.into_iter().for_each(|part| context.update(part.as_ref()));
    let digest = context.finish();
    std::array::from_fn(|index| digest.as_ref()[index])
}

/// A deal's key and its cuts, as one. It is as secret as the key.
#[derive(Clone, Copy)]
pub struct Seed(Digest);

impl Seed {
    /// `None` without a cut: the seed would then be the digest of the key alone, which is the public commitment.
    pub(super) fn new<'a>(key: &[u8; 32], cuts: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let mut cuts = cuts.map(|cut| sha256([cut])).peekable();
        cuts.peek()?;
        Some(Self(sha256(iter::once(*key).chain(cuts))))
    }

    /// The seed of a deal that release 2 made with no cut. It is no secret, and serves only to finish such a deal so
    /// that its proof holds.
    pub fn of_uncut_deal(commitment: Digest) -> Self {
        Self(commitment)
    }

    /// The generator for the deal's shuffle `nth`.
    pub fn words(self, nth: u32) -> impl Rng {
        Words { seed: self, nth, read: 0, block: Digest::default() }
    }
}

impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Seed(..)")
    }
}

struct Words {
    seed: Seed,
    nth: u32,
    /// How many words have been taken, eight from each block.
    read: u32,
    block: Digest,
}

impl TryRng for Words {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        let (block, word) = (self.read / 8, self.read % 8);
        if word == 0 {
            self.block = sha256([&self.seed.0[..], &self.nth.to_le_bytes(), &block.to_le_bytes()]);
        }
        self.read += 1;
        Ok(u32::from_le_bytes(self.block.as_chunks().0[word as usize]))
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_u64_via_u32(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}
