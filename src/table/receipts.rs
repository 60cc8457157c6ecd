//! The request ids that a game remembers.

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
    fn tag(&self) -> u16 {
        u16::from_le_bytes([self.request[0], self.request[1]])
    }
}

#[derive(Debug, Default)]
pub(super) struct Receipts {
    start: Option<Receipt>,
    recent: Option<Box<Ring>>,
}

#[derive(Debug)]
struct Ring {
    count: usize,
    /// Nearly every id is new, and these show it in two cache lines rather than thirty.
    tags: [u16; RECEIPTS_REMEMBERED],
    /// Each with the version that it made.
    receipts: [(Receipt, u32); RECEIPTS_REMEMBERED],
}

impl Receipts {
    pub fn start(&self) -> Option<Receipt> {
        self.start
    }

    /// Returns whether this is the one that it had to make room for.
    pub fn add(&mut self, receipt: Receipt, version: u32) -> bool {
        if version == 1 {
            self.start = Some(receipt);
            return false;
        }
        let blank = || {
            Box::new(Ring {
                count: 0,
                tags: [0; RECEIPTS_REMEMBERED],
                receipts: [Default::default(); RECEIPTS_REMEMBERED],
            })
        };
        let ring = self.recent.get_or_insert_with(blank);
        let oldest = ring.count % RECEIPTS_REMEMBERED;
        (ring.tags[oldest], ring.receipts[oldest]) = (receipt.tag(), (receipt, version));
        ring.count += 1;
        ring.count == 1
    }

    /// The version that this request made, if it has been accepted before.
    pub fn version_of(&self, receipt: &Receipt) -> Result<Option<u32>, TableRefusal> {
        let recent = self.recent.iter().flat_map(|ring| ring.tags.iter().zip(&ring.receipts).take(ring.count));
        let alike = recent.filter(|&(&tag, _)| tag == receipt.tag()).map(|(_, &known)| known);
        let mut known = self.start.map(|start| (start, 1)).into_iter().chain(alike);
        match known.find(|(known, _)| known.request == receipt.request) {
            Some((known, _)) if known.content != receipt.content => Err(TableRefusal::RequestIdReused),
            found => Ok(found.map(|(_, version)| version)),
        }
    }
}
