//! A block: one or more consecutive versions of a game, between a format number and a checksum.

use prost::Message;

use super::{v1, v2};
use crate::table::{Change, RECEIPTS_REMEMBERED, Receipt};

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT: u8 = 2;

#[derive(Clone, Debug, Hash, PartialEq)]
pub struct Block {
    /// The first version that it holds.
    pub first: u32,
    pub bytes: Vec<u8>,
}

/// Why a stored game cannot be played here.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unreadable {
    #[error("at version {version}, {cause}")]
    Damaged { version: u32, cause: &'static str },
    /// The bytes are as they were written, and say something that this release does not know.
    #[error("version {version} holds something that this release does not know")]
    NeedsNewerRelease { version: u32 },
}

/// It covers the game's id and the version, so that a block cannot pass for another.
pub fn checksum(id: &str, first: u32, bytes: &[u8]) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(id.as_bytes());
    crc.update(&first.to_le_bytes());
    crc.update(bytes);
    crc.finalize().to_le_bytes()
}

impl Block {
    pub(super) fn seal(id: &str, first: u32, body: &v2::Body) -> Self {
        let mut bytes = Vec::with_capacity(body.encoded_len() + 5);
        bytes.push(FORMAT);
        body.encode_raw(&mut bytes);
        bytes.extend(checksum(id, first, &bytes));
        Self { first, bytes }
    }

    /// Whether this is, undamaged, a block of that game.
    pub fn belongs_to(&self, id: &str) -> bool {
        self.bytes.split_last_chunk().is_some_and(|(bytes, sum)| *sum == checksum(id, self.first, bytes))
    }
}

/// The block of one version.
pub fn encode(change: &Change, receipt: Option<Receipt>) -> Block {
    let Change { table, entry } = change;
    let record = v2::record((table.version() == 1).then(|| table.setup()), entry);
    let receipts = receipt.map(|receipt| v2::receipt(table.version(), receipt)).into_iter().collect();
    Block::seal(table.id(), table.version(), &v2::Body { records: vec![record.encode_to_vec()], receipts })
}

/// Checks and joins `blocks`, of any format, which must follow version `after` without a gap.
pub(super) fn open(id: &str, after: u32, blocks: &[Block]) -> Result<v2::Body, Unreadable> {
    let (mut joined, mut upgrader) = (v2::Body::default(), v1::Upgrader::default());
    for block in blocks {
        let version = after.saturating_add(joined.records.len() as u32 + 1);
        let damaged = |cause| Unreadable::Damaged { version, cause };
        if block.first != version {
            return Err(damaged("the record is missing"));
        }
        if !block.belongs_to(id) {
            return Err(damaged("the record fails its checksum"));
        }
        let mut body = match &block.bytes[..block.bytes.len() - 4] {
            [1, bytes @ ..] => upgrader.upgrade(version, bytes).ok_or(damaged(v2::UNDECODABLE))?,
            [2, bytes @ ..] => v2::decode(bytes).map_err(|problem| problem.at(version))?,
            [3..=u8::MAX, ..] => return Err(Unreadable::NeedsNewerRelease { version }),
            [] | [0, ..] => return Err(damaged(v2::UNDECODABLE)),
        };
        joined.records.append(&mut body.records);
        joined.receipts.append(&mut body.receipts);
    }
    Ok(joined)
}

impl v2::Problem {
    pub(super) fn at(self, version: u32) -> Unreadable {
        match self {
            Self::Unknown => Unreadable::NeedsNewerRelease { version },
            Self::Malformed => Unreadable::Damaged { version, cause: v2::UNDECODABLE },
        }
    }
}

/// Makes one block of several, and drops the receipts that a game would no longer remember. It does
/// not look inside the records, so it loses nothing that a newer release wrote.
pub fn merge(id: &str, blocks: &[Block]) -> Result<Block, Unreadable> {
    let first = blocks.first().map_or(1, |block| block.first.max(1));
    let mut body = open(id, first - 1, blocks)?;
    let of_start = usize::from(body.receipts.first().is_some_and(|receipt| receipt.version == 1));
    body.receipts.drain(of_start..body.receipts.len().saturating_sub(RECEIPTS_REMEMBERED).max(of_start));
    Ok(Block::seal(id, first, &body))
}
