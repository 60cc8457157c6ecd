//! The bytes of one stored version. `docs/storage.md` describes the format.

use crate::table::{Change, Damage, Ledger, Receipt, Record};

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT: u8 = 1;

pub fn newer_format(found: i64) -> String {
    format!("it is in format {found}, and this release reads up to {FORMAT}; run a newer release")
}

pub struct Stored {
    pub version: u32,
    pub bytes: Vec<u8>,
}

/// The checksum covers the game's id and the version, so a record cannot pass for another.
pub fn checksum(id: &str, version: u32, body: &[u8]) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(id.as_bytes());
    crc.update(&version.to_le_bytes());
    crc.update(body);
    crc.finalize().to_le_bytes()
}

pub fn encode(change: &Change, receipt: Option<Receipt>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    bytes.push(FORMAT);
    postcard::to_io(&Record::of(change, receipt), &mut bytes).expect("a Vec takes any bytes");
    bytes.extend(checksum(change.table.id(), change.table.version(), &bytes));
    bytes
}

/// Whether `bytes` are, undamaged, that version of that game.
pub fn belongs(id: &str, version: u32, bytes: &[u8]) -> bool {
    bytes.split_last_chunk().is_some_and(|(body, sum)| *sum == checksum(id, version, body))
}

fn decode(id: &str, version: u32, bytes: &[u8]) -> Result<Record, &'static str> {
    if !belongs(id, version, bytes) {
        return Err("the record fails its checksum");
    }
    match bytes[..bytes.len() - 4].split_first().map(|(&format, rest)| (format, postcard::take_from_bytes(rest))) {
        Some((FORMAT, Ok((record, [])))) => Ok(record),
        Some((FORMAT, _)) | None => Err("the record cannot be decoded"),
        Some(_) => Err("the record is in a format that this release does not know"),
    }
}

/// Adds the next stored version to a game that is being read; to `None`, its first.
pub fn restore(ledger: &mut Option<Ledger>, id: &str, version: u32, bytes: &[u8]) -> Result<(), Damage> {
    let expected = ledger.as_ref().map_or(1, |ledger| ledger.table().version() + 1);
    let damage = |cause| Damage { version: expected, cause };
    if version != expected {
        return Err(damage("the record is missing"));
    }
    let record = decode(id, version, bytes).map_err(damage)?;
    let ledger = match (ledger.as_mut(), record.setup) {
        (Some(ledger), None) => ledger,
        (None, Some(setup)) if *setup.id == *id => ledger.insert(Ledger::empty(setup)),
        _ => return Err(damage("the record is out of place")),
    };
    ledger.append(&record.entry, record.receipt);
    Ok(())
}

/// Ends the reading of a game that should have reached `version`, and checks that it can be played on.
pub fn finish(ledger: Option<Ledger>, version: u32) -> Result<Ledger, Damage> {
    let reached = ledger.as_ref().map_or(0, |ledger| ledger.table().version());
    let ledger = ledger.filter(|_| reached == version);
    let ledger = ledger.ok_or(Damage { version: reached.min(version) + 1, cause: "the record is missing" })?;
    ledger.table().audit().map_err(|cause| Damage { version, cause })?;
    Ok(ledger)
}
