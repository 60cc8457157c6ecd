//! The request ids that a game remembers.

use std::collections::VecDeque;

use super::TableRefusal;

/// How many are remembered besides that of StartGame.
pub const RECEIPTS_REMEMBERED: usize = 64;

/// Digests of a request's id and of its content. The reply is not kept: the history can make it again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Receipt {
    pub request: [u8; 16],
    pub content: [u8; 8],
}

impl Receipt {
    pub fn repeats(&self, known: Self) -> Result<bool, TableRefusal> {
        match self.request == known.request {
            true if self.content != known.content => Err(TableRefusal::RequestIdReused),
            is_same => Ok(is_same),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Receipts {
    start: Option<Receipt>,
    /// Oldest first, each with the version that it made.
    recent: VecDeque<(Receipt, u32)>,
}

impl Receipts {
    pub fn start(&self) -> Option<Receipt> {
        self.start
    }

    /// In order, each with the version that it made.
    pub fn all(&self) -> impl Iterator<Item = (Receipt, u32)> {
        self.start.map(|start| (start, 1)).into_iter().chain(self.recent.iter().copied())
    }

    /// Returns how many bytes it had to allocate.
    pub fn add(&mut self, receipt: Receipt, version: u32) -> usize {
        if version == 1 {
            self.start = Some(receipt);
            return 0;
        }
        if self.recent.len() == RECEIPTS_REMEMBERED {
            self.recent.pop_front();
        }
        let room = self.recent.capacity();
        self.recent.push_back((receipt, version));
        (self.recent.capacity() - room) * size_of::<(Receipt, u32)>()
    }

    /// The version that this request made, if it has been accepted before.
    pub fn version_of(&self, receipt: &Receipt) -> Result<Option<u32>, TableRefusal> {
        for (known, version) in self.all() {
            if receipt.repeats(known)? {
                return Ok(Some(version));
            }
        }
        Ok(None)
    }
}
