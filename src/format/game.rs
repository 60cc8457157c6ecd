//! Reading a game back. Its events are applied as they were recorded: no rule decides or judges anything here.

use std::sync::Arc;

use super::{
    block::{self, Block, Unreadable},
    v2,
};
use crate::{
    games::kit::Registry,
    table::{Entry, Event, Ledger, Receipt, Setup, Table, Time},
};

/// Where a game's history ends. A store keeps this apart from the blocks, so that each checks the other.
#[derive(Clone, Copy, Debug, Hash, PartialEq)]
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

/// Decodes the versions in `blocks`, which must follow `start`, and gives each to `take`. The first of a game comes with its setup.
/// They must lead exactly to `end`, if that is given.
fn read(
    id: &str,
    (start, end): (Head, Option<Head>),
    blocks: &[Block],
    mut take: impl FnMut(Option<Setup>, Entry, Option<Receipt>),
) -> Result<(), Unreadable> {
    let (body, mut head) = (block::open(id, start.version, blocks)?, start);
    let mut receipts = body.receipts.into_iter().peekable();
    for bytes in body.records {
        let version = head.version.saturating_add(1);
        let (setup, entry) = v2::read_record(&bytes).map_err(|problem| problem.at(version))?;
        if setup.as_ref().map(|setup| &*setup.id) != (version == 1).then_some(id) {
            return Err(Unreadable::Damaged { version, cause: "the record is out of place" });
        }
        let receipt = receipts.next_if(|receipt| receipt.version == version).map(v2::read_receipt).transpose();
        head = Head { version, updated: head.updated + entry.elapsed };
        take(setup, entry, receipt.map_err(|problem| problem.at(version))?);
    }
    match end {
        Some(end) if end.version != head.version => Err(Unreadable::Damaged {
            version: head.version.min(end.version).saturating_add(1),
            cause: "the record is missing",
        }),
        Some(end) if end != head => {
            Err(Unreadable::Damaged { version: end.version, cause: "the records do not add up to the game's row" })
        }
        _ => Ok(()),
    }
}

/// Consecutive versions of a game, decoded.
pub struct Versions(Vec<(Entry, Option<Receipt>)>);

impl Versions {
    /// The versions in `blocks`, which must lead from `start` exactly to `end`.
    pub fn between(id: &str, start: Head, blocks: &[Block], end: Head) -> Result<Self, Unreadable> {
        let mut entries = Vec::new();
        read(id, (start, Some(end)), blocks, |_, entry, receipt| entries.push((entry, receipt)))?;
        Ok(Self(entries))
    }

    pub fn append_to(&self, ledger: &mut Ledger) {
        self.0.iter().for_each(|(entry, receipt)| ledger.append(entry, *receipt));
    }
}

/// A whole game from all of its blocks. `end` is where its store says that it ends, if the store says.
/// A kit game comes back without its rules, which is enough to read it.
pub fn restore(id: &str, blocks: &[Block], end: Option<Head>) -> Result<Ledger, Unreadable> {
    restore_to_play(id, blocks, end, &Registry::default())
}

/// The same, with a kit game's rules if they are among `games`.
pub fn restore_to_play(id: &str, blocks: &[Block], end: Option<Head>, games: &Registry) -> Result<Ledger, Unreadable> {
    let (mut ledger, mut pack) = (None, None);
    read(id, (Head::START, end), blocks, |setup, entry, receipt| {
        if let Some(setup) = setup {
            ledger = Some(Ledger::empty(Arc::new(setup.with_rules_from(games))));
        }
        if let Some(ledger) = &mut ledger {
            ledger.append(&entry, receipt);
        }
        let gathered = |event| if let Event::PackGathered(pack) = event { Some(pack) } else { None };
        pack = entry.events.into_iter().filter_map(gathered).next_back().or(pack.take());
    })?;
    let ledger = ledger.ok_or(Unreadable::Damaged { version: 1, cause: "the record is missing" })?;

    // Its cards are checked against the pack that it was dealt, since today's rules may use another.
    let (table, version) = (ledger.table(), ledger.table().version());
    if !table.accounts_for(pack.as_ref().map_or(&[], |pack| pack.expose())) {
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
