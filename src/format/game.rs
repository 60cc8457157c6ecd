//! Reading a game back. Its events are applied as they were recorded: no rule decides or judges anything here.

use std::sync::Arc;

use super::{
    block::{self, Block, Unreadable},
    v2,
};
use crate::{
    games::{Options, kit::Registry},
    table::{Entry, Event, Ledger, Receipt, Setup, Table, Time},
};

/// Where a game's history ends. A store keeps this apart from the blocks, so that each checks the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Head {
    pub version: u32,
    /// When that version was made.
    pub updated: Time,
}

impl Head {
    /// Before a game's first version.
    const START: Self = Self { version: 0, updated: Time(0) };

    pub fn of(table: &Table) -> Self {
        Self { version: table.version(), updated: table.updated() }
    }
}

/// Consecutive versions of a game, decoded.
pub struct Versions {
    /// If they begin with the first.
    setup: Option<Setup>,
    entries: Vec<(Entry, Option<Receipt>)>,
    end: Head,
}

impl Versions {
    /// The versions in `blocks`, which must lead from `start` exactly to `end`.
    pub fn between(id: &str, start: Head, blocks: &[Block], end: Head) -> Result<Self, Unreadable> {
        let versions = Self::after(id, start, blocks)?;
        if versions.end.version != end.version {
            let version = versions.end.version.min(end.version).saturating_add(1);
            return Err(Unreadable::Damaged { version, cause: "the record is missing" });
        }
        if versions.end != end {
            return Err(Unreadable::Damaged {
                version: end.version,
                cause: "the records do not add up to the game's row",
            });
        }
        Ok(versions)
    }

    fn after(id: &str, start: Head, blocks: &[Block]) -> Result<Self, Unreadable> {
        let body = block::open(id, start.version, blocks)?;
        let mut receipts = body.receipts.into_iter().peekable();
        let mut versions = Self { setup: None, entries: Vec::with_capacity(body.records.len()), end: start };
        for bytes in &body.records {
            let version = versions.end.version.saturating_add(1);
            let (setup, entry) = v2::read_record(bytes).map_err(|problem| problem.at(version))?;
            if setup.as_ref().map(|setup| &*setup.id) != (version == 1).then_some(id) {
                return Err(Unreadable::Damaged { version, cause: "the record is out of place" });
            }
            let receipt = receipts.next_if(|receipt| receipt.version == version).map(v2::read_receipt).transpose();
            versions.setup = versions.setup.or(setup);
            versions.end = Head { version, updated: versions.end.updated + entry.elapsed };
            versions.entries.push((entry, receipt.map_err(|problem| problem.at(version))?));
        }
        Ok(versions)
    }

    pub fn append_to(&self, ledger: &mut Ledger) {
        self.entries.iter().for_each(|(entry, receipt)| ledger.append(entry, *receipt));
    }
}

/// A whole game from all of its blocks. `end` is where its store says that it ends, if the store says.
/// A kit game comes back without its rules, which is enough to read it.
pub fn restore(id: &str, blocks: &[Block], end: Option<Head>) -> Result<Ledger, Unreadable> {
    restore_to_play(id, blocks, end, &Registry::default())
}

/// The same, with a kit game's rules if they are among `games`.
pub fn restore_to_play(id: &str, blocks: &[Block], end: Option<Head>, games: &Registry) -> Result<Ledger, Unreadable> {
    let mut versions = match end {
        Some(end) => Versions::between(id, Head::START, blocks, end)?,
        None => Versions::after(id, Head::START, blocks)?,
    };
    let mut setup = versions.setup.take().ok_or(Unreadable::Damaged { version: 1, cause: "the record is missing" })?;
    if let Options::Kit(plan) = &mut setup.options {
        *plan = games.reunite(plan);
    }
    let mut ledger = Ledger::empty(Arc::new(setup));
    versions.append_to(&mut ledger);

    // Its cards are checked against the pack that it was dealt, since today's rules may use another.
    let mut events = versions.entries.iter().flat_map(|(entry, _)| &entry.events).rev();
    let pack = events.find_map(|event| if let Event::PackGathered(pack) = event { Some(pack.expose()) } else { None });
    let (table, version) = (ledger.table(), versions.end.version);
    if !table.accounts_for(pack.unwrap_or_default()) {
        return Err(Unreadable::Damaged { version, cause: "the cards do not add up to the pack" });
    }
    if !table.is_over() && !table.seating().open().contains(table.seating().dealer()) {
        return Err(Unreadable::Damaged { version, cause: "the dealer is not at the table" });
    }
    if !table.has_seats_to_play() {
        return Err(Unreadable::NeedsNewerRelease { version });
    }
    Ok(ledger)
}
