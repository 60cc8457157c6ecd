//! A table with its whole history, from which any past version can be made again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Change, Entry, Event, Receipt, Setup, Table, TableRefusal, Time, receipts::Receipts};

#[derive(Debug)]
pub struct Ledger {
    table: Table,
    /// Every entry, encoded end to end: some nine bytes a move.
    history: Vec<u8>,
    receipts: Receipts,
}

/// All that a store must keep of one version.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    /// With version 1 alone.
    pub setup: Option<Arc<Setup>>,
    pub receipt: Option<Receipt>,
    pub entry: Entry,
}

impl Record {
    pub fn of(change: &Change, receipt: Option<Receipt>) -> Self {
        let setup = (change.table.version == 1).then(|| change.table.setup.clone());
        Self { setup, receipt, entry: change.entry.clone() }
    }
}

/// Why a stored game cannot be read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("at version {version}, {cause}")]
pub struct Damage {
    pub version: u32,
    pub cause: &'static str,
}

/// A position in a history. It holds one table, however far behind it is.
#[derive(Debug)]
pub struct Cursor {
    table: Table,
    offset: usize,
}

impl Cursor {
    pub fn table(&self) -> &Table {
        &self.table
    }
}

impl Ledger {
    pub fn open(first: &Change, receipt: Option<Receipt>) -> Self {
        let mut ledger = Self::empty(first.table.setup.clone());
        ledger.install(first, receipt);
        ledger
    }

    /// A ledger at version 0, for stored records to be [restored](Self::restore) into.
    pub fn empty(setup: Arc<Setup>) -> Self {
        Self { table: Table::new(setup), history: Vec::new(), receipts: Receipts::default() }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn renew_clock(&mut self, resumed: Time) {
        self.table.renew_clock(resumed);
    }

    /// `change` must have been decided on the present table.
    pub fn install(&mut self, change: &Change, receipt: Option<Receipt>) {
        self.table = change.table.clone();
        self.note(&change.entry, receipt);
    }

    pub fn restore(&mut self, record: &Record) {
        self.table.apply(&record.entry);
        self.note(&record.entry, record.receipt);
    }

    fn note(&mut self, entry: &Entry, receipt: Option<Receipt>) {
        postcard::to_io(entry, &mut self.history).expect("a Vec takes any bytes");
        if let Some(receipt) = receipt {
            self.receipts.add(receipt, self.table.version);
        }
        if self.table.is_over() {
            self.history.shrink_to_fit();
        }
    }

    /// The change that this request made, if it has been accepted before.
    pub fn repeat(&self, receipt: Option<Receipt>) -> Result<Option<Change>, TableRefusal> {
        let Some(receipt) = receipt else { return Ok(None) };
        let Some(version) = self.receipts.version_of(&receipt)? else { return Ok(None) };
        let mut cursor = self.cursor_at(version - 1)?;
        Ok(self.advance(&mut cursor).map(|entry| Change { table: cursor.table, entry }))
    }

    pub fn cursor_at(&self, version: u32) -> Result<Cursor, TableRefusal> {
        if version > self.table.version {
            return Err(TableRefusal::VersionAhead { after: version, actual: self.table.version });
        }
        if version == self.table.version {
            return Ok(Cursor { table: self.table.clone(), offset: self.history.len() });
        }
        let mut cursor = Cursor { table: Table::new(self.table.setup.clone()), offset: 0 };
        for _ in 0..version {
            self.advance(&mut cursor);
        }
        Ok(cursor)
    }

    /// Moves `cursor` on by one version, unless it is at the latest.
    pub fn advance(&self, cursor: &mut Cursor) -> Option<Entry> {
        let entry = self.read(&mut cursor.offset)?;
        cursor.table.apply(&entry);
        Some(entry)
    }

    pub fn has_seated(&self, id: &str) -> bool {
        let mut offset = 0;
        let mut events = std::iter::from_fn(|| self.read(&mut offset)).flat_map(|entry| entry.events);
        self.table.setup.players.iter().any(|player| *player.id == *id)
            || events.any(|event| matches!(event, Event::PlayerReplaced { successor, .. } if *successor.id == *id))
    }

    fn read(&self, offset: &mut usize) -> Option<Entry> {
        let (entry, rest) = postcard::take_from_bytes(self.history.get(*offset..)?).ok()?;
        *offset = self.history.len() - rest.len();
        Some(entry)
    }
}
