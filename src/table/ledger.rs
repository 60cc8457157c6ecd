//! A table with its whole history, from which any past version can be made again.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    Change, Downtime, Entry, Event, Outage, Receipt, Setup, Table, TableRefusal, Time,
    history::{History, Mark},
    receipts::Receipts,
};

/// Resuming a watch and repeating a request replay from the latest checkpoint before them, under the
/// game's lock. This keeps that to about a tenth of a millisecond.
const CHECKPOINT_EVERY: u32 = 1_024;

#[derive(Debug)]
pub struct Ledger {
    table: Table,
    history: History,
    /// In order.
    checkpoints: Vec<Cursor>,
    receipts: Receipts,
    /// Everybody who has come to the table since it started.
    latecomers: BTreeSet<Arc<str>>,
    footprint: Footprint,
}

/// About how many bytes of memory a game takes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// From its start.
    pub setup: u32,
    /// Since then.
    pub play: u32,
}

impl Footprint {
    /// With its place in the engine's indexes.
    const GAME: usize = 2_000;
    const LATECOMER: usize = 150;
    const LABEL: usize = 200;
    const CHECKPOINT: usize = 1_024;
    const RECEIPTS: usize = 2_048;
    /// What an allocation takes besides its contents.
    const ALLOCATION: usize = 48;

    /// With its share of the deals and scores.
    const MOVE: u32 = 20;

    fn of(table: &Table) -> Self {
        let setup = &table.setup;
        let texts = setup.players.iter().map(|player| player.id.len() + 2 * player.name.len());
        let shuffles = setup.imported.iter().flat_map(|imported| imported.shuffles.values());
        let decks = setup.decks.iter().chain(shuffles).map(|deck| 3 * deck.count() / 2 + Self::ALLOCATION);
        let labels = setup.labels.iter().map(|(key, value)| 2 * (key.len() + value.len()) + Self::LABEL);
        let contents: usize = texts.chain(decks).chain(labels).sum();
        Self { setup: (Self::GAME + 2 * setup.id.len() + contents) as u32, play: 0 }
    }

    /// What `play` is likely to come to at this table, at most.
    pub fn played_out(table: &Table) -> u32 {
        Self::RECEIPTS as u32 + table.game.length(table.seating.open().len()) * Self::MOVE
    }

    fn grow(&mut self, bytes: usize) {
        self.play = self.play.saturating_add(bytes as u32);
    }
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
        let table = Table::new(setup);
        Self {
            footprint: Footprint::of(&table),
            latecomers: BTreeSet::new(),
            table,
            history: History::default(),
            checkpoints: Vec::new(),
            receipts: Receipts::default(),
        }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Of the requests that imported the game and that started it.
    pub fn first_receipts(&self) -> impl Iterator<Item = Receipt> {
        self.table.setup.imported.iter().flat_map(|imported| imported.receipt).chain(self.receipts.start())
    }

    /// Those that it remembers, in order, each with the version that it made.
    pub fn receipts(&self) -> impl Iterator<Item = (Receipt, u32)> {
        self.receipts.all()
    }

    pub fn footprint(&self) -> Footprint {
        self.footprint
    }

    pub fn allow_for(&mut self, downtime: &Downtime, now: impl FnOnce() -> Time) {
        self.table.allow_for(downtime, now);
    }

    pub fn note_failed_write(&mut self, attempt: Outage) {
        self.table.note_failed_write(attempt);
    }

    /// Adds the next version. Live play, replay and recovery all come this way.
    pub fn append(&mut self, entry: &Entry, receipt: Option<Receipt>) {
        self.table.apply(entry);
        self.footprint.grow(self.history.push(entry));
        if self.table.version.is_multiple_of(CHECKPOINT_EVERY) {
            self.checkpoints.push(self.latest());
            self.footprint.grow(Footprint::CHECKPOINT + self.table.footprint());
        }
        if let Some(receipt) = receipt {
            self.footprint.grow(self.receipts.add(receipt, self.table.version));
        }
        for event in &entry.events {
            let newcomer = match event {
                Event::PlayerReplaced { predecessor, successor, .. } if *predecessor != successor.id => &successor.id,
                Event::PlayerAdded { player, .. } => &player.id,
                _ => continue,
            };
            if self.latecomers.insert(newcomer.clone()) {
                self.footprint.grow(newcomer.len() + Footprint::LATECOMER);
            }
        }
    }

    /// The change that this request made, if it has been accepted before.
    pub fn repeat(&self, receipt: Option<Receipt>) -> Result<Option<Change>, TableRefusal> {
        let Some(receipt) = receipt else { return Ok(None) };
        let Some(version) = self.receipts.version_of(&receipt)? else { return Ok(None) };
        let mut cursor = self.cursor_at(version - 1)?;
        Ok(self.advance(&mut cursor).map(|entry| Change { table: cursor.table, entry }))
    }

    /// The table as it arrived, if this request imported it.
    pub fn repeat_import(&self, receipt: Option<Receipt>) -> Result<Option<Table>, TableRefusal> {
        let Some(imported) = &self.table.setup.imported else { return Ok(None) };
        let Some((receipt, known)) = receipt.zip(imported.receipt) else { return Ok(None) };
        let mut table = self.replay_to(imported.version)?.table;
        table.allow_for(&Downtime::default(), || imported.time);
        Ok(receipt.repeats(known)?.then_some(table))
    }

    /// Like [`Self::cursor_at`], but even the latest version is as it was made, with no later outage allowed for.
    pub fn replay_to(&self, version: u32) -> Result<Cursor, TableRefusal> {
        if version > self.table.version {
            return Err(TableRefusal::VersionAhead { asked: version, actual: self.table.version });
        }
        let mut cursor = self.checkpoint_before(version);
        for _ in cursor.table.version..version {
            self.advance(&mut cursor);
        }
        Ok(cursor)
    }

    pub fn latest(&self) -> Cursor {
        Cursor { table: self.table.clone(), mark: self.history.end() }
    }

    pub fn cursor_at(&self, version: u32) -> Result<Cursor, TableRefusal> {
        if version == self.table.version { Ok(self.latest()) } else { self.replay_to(version) }
    }

    pub(super) fn checkpoint_before(&self, version: u32) -> Cursor {
        let checkpoint = self.checkpoints.iter().rfind(|checkpoint| checkpoint.table.version <= version).cloned();
        checkpoint.unwrap_or_else(|| Cursor { table: Table::new(self.table.setup.clone()), mark: Mark::default() })
    }

    /// Moves `cursor` on by one version, unless it is at the latest.
    pub fn advance(&self, cursor: &mut Cursor) -> Option<Entry> {
        let entry = self.history.read(&mut cursor.mark)?;
        cursor.table.apply(&entry);
        // A cursor that has caught up need not keep its own copies of what can be shared.
        if cursor.table.version == self.table.version {
            let Table { players, register, game, .. } = &self.table;
            (cursor.table.players, cursor.table.register) = (players.clone(), register.clone());
            cursor.table.game = game.clone();
        }
        Some(entry)
    }

    /// Refuses an id that has never held a seat.
    pub fn check_has_seated(&self, id: &str) -> Result<(), TableRefusal> {
        if self.has_seated(id) { Ok(()) } else { Err(TableRefusal::PlayerNotFound(id.into())) }
    }

    pub fn has_seated(&self, id: &str) -> bool {
        self.latecomers.contains(id) || self.table.setup.players.iter().any(|player| *player.id == *id)
    }

    /// Every id that has held a seat, and holds none now.
    pub fn departed(&self) -> impl Iterator<Item = &Arc<str>> {
        let starters = self.table.setup.players.iter().map(|player| &player.id);
        let ever = starters.filter(|&id| !self.latecomers.contains(id)).chain(&self.latecomers);
        ever.filter(|id| self.table.find(id).is_none())
    }
}
