//! The request ids that a game remembers.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::TableRefusal;

/// How many are remembered besides that of StartGame.
const REMEMBERED: usize = 64;

/// Digests of a request's id and of its content. The reply is not kept: the history can make it again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub request: [u8; 16],
    pub content: [u8; 8],
}

#[derive(Debug, Default)]
pub(super) struct Receipts {
    start: Option<Receipt>,
    recent: VecDeque<(Receipt, u32)>,
}

impl Receipts {
    pub fn add(&mut self, receipt: Receipt, version: u32) {
        if version == 1 {
            self.start = Some(receipt);
            return;
        }
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back((receipt, version));
    }

    /// The version that this request made, if it has been accepted before.
    pub fn version_of(&self, receipt: &Receipt) -> Result<Option<u32>, TableRefusal> {
        let mut known = self.start.map(|start| (start, 1)).into_iter().chain(self.recent.iter().copied());
        match known.find(|(known, _)| known.request == receipt.request) {
            Some((known, _)) if known.content != receipt.content => Err(TableRefusal::RequestIdReused),
            found => Ok(found.map(|(_, version)| version)),
        }
    }
}
