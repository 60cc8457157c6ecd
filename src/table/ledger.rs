//! A table with its whole history, from which any past version can be made again.

use std::sync::Arc;

use super::{
    Change, Entry, Event, Receipt, Setup, Table, TableRefusal, Time,
    history::{History, Mark},
    receipts::Receipts,
};

/// Resuming a watch and repeating a request replay from the latest checkpoint before them, and both
/// are nearly always about recent versions, so the last two checkpoints are enough.
const CHECKPOINT_EVERY: u32 = 1_024;

#[derive(Debug)]
pub struct Ledger {
    table: Table,
    history: History,
    checkpoints: Box<[Cursor]>,
    receipts: Receipts,
}

/// A position in a history. It holds one table, however far behind it is.
#[derive(Clone, Debug)]
pub struct Cursor {
    table: Table,
    mark: Mark,
}

impl Cursor {
    pub fn table(&self) -> &Table {
        &self.table
    }
}

impl Ledger {
    pub fn open(first: &Change, receipt: Option<Receipt>) -> Self {
        let mut ledger = Self::empty(first.table.setup.clone());
        ledger.append(&first.entry, receipt);
        ledger
    }

    /// A ledger at version 0, for its versions to be appended to.
    pub fn empty(setup: Arc<Setup>) -> Self {
        Self {
            table: Table::new(setup),
            history: History::default(),
            checkpoints: Box::default(),
            receipts: Receipts::default(),
        }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn renew_clock(&mut self, resumed: Time) {
        self.table.renew_clock(resumed);
    }

    /// Adds the next version. Live play, replay and recovery all come this way.
    pub fn append(&mut self, entry: &Entry, receipt: Option<Receipt>) {
        self.table.apply(entry);
        self.history.push(entry);
        if self.table.version.is_multiple_of(CHECKPOINT_EVERY) {
            self.checkpoints = [self.latest()].into_iter().chain(self.checkpoints.first().cloned()).collect();
        }
        if let Some(receipt) = receipt {
            self.receipts.add(receipt, self.table.version);
        }
    }

    /// The change that this request made, if it has been accepted before.
    pub fn repeat(&self, receipt: Option<Receipt>) -> Result<Option<Change>, TableRefusal> {
        let Some(receipt) = receipt else { return Ok(None) };
        let Some(version) = self.receipts.version_of(&receipt)? else { return Ok(None) };
        let mut cursor = self.cursor_at(version - 1)?;
        Ok(self.advance(&mut cursor).map(|entry| Change { table: cursor.table, entry }))
    }

    fn latest(&self) -> Cursor {
        Cursor { table: self.table.clone(), mark: self.history.end() }
    }

    pub fn cursor_at(&self, version: u32) -> Result<Cursor, TableRefusal> {
        if version > self.table.version {
            return Err(TableRefusal::VersionAhead { after: version, actual: self.table.version });
        }
        if version == self.table.version {
            return Ok(self.latest());
        }
        let checkpoint = self.checkpoints.iter().find(|checkpoint| checkpoint.table.version <= version).cloned();
        let start = || Cursor { table: Table::new(self.table.setup.clone()), mark: Mark::default() };
        let mut cursor = checkpoint.unwrap_or_else(start);
        for _ in cursor.table.version..version {
            self.advance(&mut cursor);
        }
        Ok(cursor)
    }

    /// Moves `cursor` on by one version, unless it is at the latest.
    pub fn advance(&self, cursor: &mut Cursor) -> Option<Entry> {
        let entry = self.history.read(&mut cursor.mark)?;
        cursor.table.apply(&entry);
        Some(entry)
    }

    pub fn has_seated(&self, id: &str) -> bool {
        let mut mark = Mark::default();
        let mut events = std::iter::from_fn(|| self.history.read(&mut mark)).flat_map(|entry| entry.events);
        self.table.setup.players.iter().any(|player| *player.id == *id)
            || events.any(|event| matches!(event, Event::PlayerReplaced { successor, .. } if *successor.id == *id))
    }
}
