//! An export: a whole game as one string of bytes. `docs/storage.md` gives its layout.

use std::ops::Range;

use prost::{Message, decode_length_delimiter};

use super::{
    block::{Block, FORMAT, checksum},
    v2::{self, Problem},
};
use crate::table::{Entry, Ledger, MAX_VERSION, Receipt, Setup};

pub const LARGEST_EXPORT: usize = 60 << 20;
const LARGEST_RECORD: usize = 1 << 20;
/// More than its receipts take.
const LARGEST_HEADER: usize = 4_096;

const MAGIC: &[u8] = b"croupier";
/// Where the format and the length are, and where they end.
const FORMAT_AT: usize = MAGIC.len();
const LENGTH_AT: Range<usize> = FORMAT_AT + 1..FORMAT_AT + 5;
const CHECKSUM: usize = 4;

#[derive(Message)]
struct Header {
    #[prost(string, tag = 1)]
    id: String,
    #[prost(message, repeated, tag = 2)]
    receipts: Vec<v2::table::Receipt>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BadExport {
    #[error("is not an export; send the bytes that ExportGame gave, unchanged")]
    NotOne,
    #[error("is {0} bytes long; the most is {LARGEST_EXPORT}")]
    TooLarge(usize),
    #[error("has been cut short, to {found} of its {whole} bytes")]
    CutShort { found: usize, whole: usize },
    #[error("fails its checksum, so it has been altered since it was exported")]
    Altered,
    #[error("is not a game that an engine could have made: at version {version}, {cause}")]
    Forged { version: u32, cause: &'static str },
    #[error("holds something that only a newer release knows")]
    NeedsNewerRelease,
}

impl Problem {
    fn in_export(self, version: u32) -> BadExport {
        match self {
            Self::Unknown => BadExport::NeedsNewerRelease,
            Self::Malformed => BadExport::Forged { version, cause: v2::UNDECODABLE },
        }
    }
}

pub struct ExportWriter(Vec<u8>);

impl ExportWriter {
    /// It must then be given each version that `ledger` now has.
    pub fn new(ledger: &Ledger) -> Self {
        let receipts = ledger.receipts().map(|(receipt, version)| v2::receipt(version, receipt)).collect();
        Self::with(&Header { id: ledger.table().id().to_string(), receipts })
    }

    fn with(header: &Header) -> Self {
        Self([MAGIC, &[FORMAT], &[0; 4], &header.encode_length_delimited_to_vec()].concat())
    }

    /// `setup` goes with the first. Returns the size so far; `None` if the game is too large to be imported.
    pub fn push(&mut self, setup: Option<&Setup>, entry: &Entry) -> Option<usize> {
        let record = v2::record(setup, entry).encode_length_delimited_to_vec();
        self.0.extend_from_slice(&record);
        (record.len() <= LARGEST_RECORD && self.0.len() + CHECKSUM <= LARGEST_EXPORT).then_some(self.0.len())
    }

    pub fn finish(self) -> Vec<u8> {
        let Self(mut bytes) = self;
        let length = (bytes.len() + CHECKSUM) as u32;
        bytes[LENGTH_AT].copy_from_slice(&length.to_le_bytes());
        bytes.extend(checksum("", 0, &bytes));
        bytes
    }
}

/// An export that is whole and unaltered. Its records are decoded one at a time, since each can then take many times its size.
pub struct Export {
    pub id: String,
    /// In order, each with the version that it made.
    pub receipts: Vec<(Receipt, u32)>,
    bytes: Vec<u8>,
    records: Vec<Range<usize>>,
}

impl Export {
    pub fn open(bytes: Vec<u8>) -> Result<Self, BadExport> {
        let body = Self::check(&bytes)?;
        let mut parts = parts(&bytes[..body.end], body.start);
        let header = parts.next().flatten().filter(|header| header.len() <= LARGEST_HEADER);
        let header = header.ok_or(Problem::Malformed).and_then(|header| v2::decode(&bytes[header]));
        let Header { id, receipts } = header.map_err(|problem| problem.in_export(1))?;
        let receipts = receipts.into_iter().map(|stored| {
            let version = stored.version;
            Ok((v2::read_receipt(stored).map_err(|problem| problem.in_export(version))?, version))
        });
        let mut records = Vec::new();
        for (version, record) in (1..).zip(parts) {
            let forged = |cause| BadExport::Forged { version, cause };
            match record.ok_or(forged(v2::UNDECODABLE))? {
                _ if version > MAX_VERSION => return Err(forged("it has more versions than a game can")),
                record if record.len() > LARGEST_RECORD => return Err(forged("the record is too large")),
                record => records.push(record),
            }
        }
        if records.is_empty() {
            return Err(BadExport::Forged { version: 1, cause: "the record is missing" });
        }
        Ok(Self { id, receipts: receipts.collect::<Result<_, _>>()?, bytes, records })
    }

    /// Returns where the header and the records are.
    fn check(bytes: &[u8]) -> Result<Range<usize>, BadExport> {
        let found = bytes.len();
        if found > LARGEST_EXPORT {
            return Err(BadExport::TooLarge(found));
        }
        let length =
            bytes.get(LENGTH_AT).and_then(|length| length.try_into().ok()).filter(|_| bytes.starts_with(MAGIC));
        let whole = u32::from_le_bytes(length.ok_or(BadExport::NotOne)?) as usize;
        let body = LENGTH_AT.end..found - CHECKSUM;
        match bytes[FORMAT_AT] {
            _ if found < whole => Err(BadExport::CutShort { found, whole }),
            _ if body.is_empty() || bytes[body.end..] != checksum("", 0, &bytes[..body.end]) => Err(BadExport::Altered),
            FORMAT => Ok(body),
            format if format > FORMAT => Err(BadExport::NeedsNewerRelease),
            _ => Err(BadExport::NotOne),
        }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn largest_record(&self) -> usize {
        self.records.iter().map(Range::len).max().unwrap_or(0)
    }

    pub fn versions(&self) -> u32 {
        self.records.len() as u32
    }

    pub fn setup(&self) -> Result<Setup, BadExport> {
        let (setup, _) =
            v2::read_record(&self.bytes[self.records[0].clone()]).map_err(|problem| problem.in_export(1))?;
        let out_of_place = BadExport::Forged { version: 1, cause: "the record is out of place" };
        setup.filter(|setup| *setup.id == self.id).ok_or(out_of_place)
    }

    /// Each with its version.
    pub fn entries(&self) -> impl Iterator<Item = Result<(u32, Entry), BadExport>> {
        (1..).zip(&self.records).map(|(version, record)| match v2::read_record(&self.bytes[record.clone()]) {
            Ok((Some(_), _)) if version > 1 => Err(BadExport::Forged { version, cause: "the record is out of place" }),
            read => read.map(|(_, entry)| (version, entry)).map_err(|problem| problem.in_export(version)),
        })
    }

    /// The one block of a game that has been made from this export's first versions, under a setup of its own.
    pub fn block(&self, ledger: &Ledger, first: &Entry) -> Block {
        let table = ledger.table();
        let later = self.records[1..table.version() as usize].iter().map(|record| self.bytes[record.clone()].to_vec());
        let records = [v2::record(Some(table.setup()), first).encode_to_vec()].into_iter().chain(later).collect();
        let receipts = ledger.receipts().map(|(receipt, version)| v2::receipt(version, receipt)).collect();
        Block::seal(table.id(), 1, &v2::Body { records, receipts })
    }
}

/// Where each of the parts lies that follow `at`, each behind its length; `None` for one that runs past the end.
fn parts(bytes: &[u8], mut at: usize) -> impl Iterator<Item = Option<Range<usize>>> {
    std::iter::from_fn(move || {
        let mut rest = bytes.get(at..).filter(|rest| !rest.is_empty())?;
        let length = decode_length_delimiter(&mut rest).ok().filter(|&length| length <= rest.len());
        let part = length.map(|length| bytes.len() - rest.len()..bytes.len() - rest.len() + length);
        at = part.as_ref().map_or(bytes.len(), |part| part.end);
        Some(part)
    })
}

/// An export of any `records`, under a good checksum.
#[cfg(any(test, fuzzing))]
pub fn forge_export(id: &str, records: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    let mut writer = ExportWriter::with(&Header { id: id.into(), receipts: Vec::new() });
    for record in records {
        prost::encoding::encode_varint(record.len() as u64, &mut writer.0);
        writer.0.extend(record);
    }
    writer.finish()
}
