//! The results of games, in one order; and how they are kept when there is no store.

use std::collections::{BTreeSet, HashSet, VecDeque};

use parking_lot::Mutex;

use super::health::Unavailable;
use crate::{
    cards::sha256,
    format,
    table::{GameResult, Receipt, Time},
};

/// A log always begins with a marker: the cursor of the last result that it dropped, without the result.
/// So a reader has missed nothing for exactly as long as its cursor is in the log.
#[tonic::async_trait]
pub trait ResultLog: Send + Sync {
    /// The first `limit` from the number `from` on. Nothing ever comes to lie before one that has been read. No number is
    /// left out: a result that has been lost comes as [`Logged::lost`].
    async fn results(&self, from: i64, limit: usize) -> Result<Vec<Logged>, Unavailable>;

    /// Drops some of the oldest, as far as they ended by `time`, and after them the [`PastStart`]s of that age. Returns
    /// whether it dropped any.
    async fn drop_results(&self, time: Time) -> Result<bool, Unavailable>;
}

/// The most that one call drops.
pub const DROPPED_AT_ONCE: i64 = 5_000;

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub struct ResultCursor {
    pub number: i64,
    /// Random. A store that has been restored gives out the same numbers again, but never with the same tokens.
    pub token: i64,
}

#[derive(Clone, Debug, Hash)]
pub struct Logged {
    pub cursor: ResultCursor,
    /// Empty for the marker.
    pub bytes: Vec<u8>,
}

impl Logged {
    pub fn lost(number: i64) -> Self {
        Self { cursor: ResultCursor { number, token: 0 }, bytes: Vec::new() }
    }
}

/// A result on its way into the log.
#[derive(Clone, Debug)]
pub struct NewResult {
    pub ended: Time,
    pub bytes: Vec<u8>,
}

impl From<GameResult> for NewResult {
    fn from(result: GameResult) -> Self {
        Self { ended: result.ended, bytes: format::encode_result(&result) }
    }
}

/// Stands for a game's id and the `request_id` that started it, and gives away neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StartKey(pub [u8; 16]);

impl StartKey {
    pub fn new(id: &str, receipt: Receipt) -> Self {
        let digest = sha256([id.as_bytes(), &receipt.request]);
        Self(std::array::from_fn(|index| digest[index]))
    }
}

/// What is kept of a deleted game for as long as its result is, so that a late retry cannot start it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PastStart {
    /// The time of its result.
    pub ended: Time,
    pub key: StartKey,
}

pub struct MemoryResults {
    kept: Mutex<Kept>,
    most_bytes: usize,
}

struct Kept {
    marker: ResultCursor,
    /// Each with its token. They are numbered on from the marker.
    results: VecDeque<(i64, NewResult)>,
    /// When the last to be dropped had ended.
    dropped_until: Time,
    starts: HashSet<StartKey>,
    starts_by_age: BTreeSet<PastStart>,
    bytes: usize,
}

impl MemoryResults {
    const MOST: usize = 100_000;
    /// They may take one part in this many of `--max-memory`.
    const SHARE_OF_MEMORY: u64 = 16;

    pub fn new(max_memory: u64) -> Self {
        let kept = Kept {
            marker: ResultCursor { number: 0, token: rand::random() },
            results: VecDeque::new(),
            dropped_until: Time(i64::MIN),
            starts: HashSet::new(),
            starts_by_age: BTreeSet::new(),
            bytes: 0,
        };
        Self { kept: kept.into(), most_bytes: (max_memory / Self::SHARE_OF_MEMORY).try_into().unwrap_or(usize::MAX) }
    }

    pub fn push(&self, result: NewResult) {
        let mut kept = self.kept.lock();
        kept.bytes += result.bytes.capacity();
        kept.results.push_back((rand::random(), result));
        self.trim(&mut kept);
    }

    pub fn remember(&self, start: PastStart) {
        let mut kept = self.kept.lock();
        if start.ended > kept.dropped_until && kept.starts.insert(start.key) {
            kept.starts_by_age.insert(start);
            kept.bytes += Kept::START_BYTES;
            self.trim(&mut kept);
        }
    }

    pub fn has_started(&self, key: StartKey) -> bool {
        self.kept.lock().starts.contains(&key)
    }

    fn trim(&self, kept: &mut Kept) {
        while !kept.results.is_empty() && (kept.results.len() > Self::MOST || kept.bytes > self.most_bytes) {
            kept.drop_oldest();
        }
    }
}

impl Kept {
    /// With its places in both sets.
    const START_BYTES: usize = 80;

    fn drop_oldest(&mut self) {
        if let Some((token, result)) = self.results.pop_front() {
            self.marker = ResultCursor { number: self.marker.number + 1, token };
            self.bytes -= result.bytes.capacity();
            self.dropped_until = result.ended;
        }
        while let Some(start) = self.starts_by_age.first().copied().filter(|start| start.ended <= self.dropped_until) {
            self.starts_by_age.remove(&start);
            self.starts.remove(&start.key);
            self.bytes -= Self::START_BYTES;
        }
    }
}

#[tonic::async_trait]
impl ResultLog for MemoryResults {
    async fn results(&self, from: i64, limit: usize) -> Result<Vec<Logged>, Unavailable> {
        let Kept { marker, results, .. } = &*self.kept.lock();
        let logged = |number: i64| match usize::try_from(number - marker.number - 1) {
            Ok(index) => {
                let (token, result) = results.get(index)?;
                Some(Logged { cursor: ResultCursor { number, token: *token }, bytes: result.bytes.clone() })
            }
            Err(_) => Some(Logged { cursor: *marker, bytes: Vec::new() }),
        };
        Ok((from.max(marker.number)..i64::MAX).take(limit).map_while(logged).collect())
    }

    async fn drop_results(&self, time: Time) -> Result<bool, Unavailable> {
        let mut kept = self.kept.lock();
        let old =
            kept.results.iter().take(DROPPED_AT_ONCE as usize).take_while(|(_, result)| result.ended <= time).count();
        (0..old).for_each(|_| kept.drop_oldest());
        Ok(old > 0)
    }
}
