//! ImportGame: making a game of an export, and then giving it a place as a new game gets one.

use std::sync::Arc;

use super::{ATTEMPTS, Committer};
use crate::{
    cards::Key,
    engine::{
        Error,
        cache::{GameLock, game::Content, loader::Loader, memory::Charge},
        feeds::Happened,
    },
    format::{BadExport, Block, Export},
    store::{StartKey, Storage, Unavailable, WholeGame, WriteOutcome, new_serial},
    table::{self, Imported, Inspector, Labels, LaterShuffles, Ledger, Receipt, Setup, Table, TableRefusal},
};

/// An import holds its export this many times over, while it makes a block of it and writes that.
const COPIES: usize = 3;
/// A record can take this many times its size once it is decoded.
const DECODED: usize = 100;

pub struct Import {
    pub export: Export,
    pub id: Arc<str>,
    /// To cut it back to.
    pub version: Option<u32>,
    pub receipt: Option<Receipt>,
}

/// A game that is ready to be stored.
struct Arrival {
    ledger: Ledger,
    block: Block,
    /// The ids of the games whose cards it shares.
    originals: Vec<Arc<str>>,
    _charge: Charge,
}

impl Import {
    fn is_a_copy(&self) -> bool {
        *self.id != self.export.id || self.version.is_some_and(|version| version < self.export.versions())
    }

    fn setup(&self, loader: &Loader) -> Result<Setup, Error> {
        let (mut setup, latest) = (self.export.setup()?.with_rules_from(&loader.games), self.export.versions());
        table::check_setup(&setup).map_err(|cause| BadExport::Forged { version: 1, cause })?;
        let version = self.version.unwrap_or(latest);
        if version > latest {
            return Err(TableRefusal::VersionAhead { asked: version, actual: latest }.into());
        }
        let (mut original, mut shuffles) =
            setup.imported.take().map(|imported| (imported.original, imported.shuffles)).unwrap_or_default();
        if version < latest {
            let mut later = LaterShuffles::after(version);
            self.export.entries().try_for_each(|read| read.map(|(_, entry)| later.follow(&entry)))?;
            shuffles = later.with(shuffles);
        }
        if self.is_a_copy() {
            (setup.fixed_deal, setup.labels) = (true, Labels::default());
            original.get_or_insert(setup.id.clone());
        }
        let imported = Imported { version, time: loader.clock.now(), receipt: self.receipt, original, shuffles };
        Ok(Setup { id: self.id.clone(), imported: Some(imported.into()), ..setup })
    }

    /// It can take a second, so it needs a thread of its own.
    fn build(&self, loader: &Loader) -> Result<Arrival, Error> {
        let (Self { export, .. }, memory) = (self, loader.cache.memory());
        let working = COPIES * export.size() + DECODED * export.largest_record();
        let mut charge = memory.try_charge(working)?;
        let (mut ledger, mut inspector, mut first) =
            (Ledger::empty(self.setup(loader)?.into()), Inspector::default(), None);
        // A copy has no use for the original's request ids: they were for another id, or are of versions that it will make anew.
        let mut receipts = export.receipts.iter().filter(|_| !self.is_a_copy()).peekable();
        for read in export.entries().take(self.version.unwrap_or(u32::MAX) as usize) {
            let (version, entry) = read?;
            let forged = |cause| BadExport::Forged { version, cause };
            inspector.check_entry(ledger.table(), &entry).map_err(forged)?;
            ledger.append(&entry, receipts.next_if(|&&(_, made)| made == version).map(|&(receipt, _)| receipt));
            inspector.check_table(ledger.table()).map_err(forged)?;
            charge.set(working + ledger.footprint().play as usize + ledger.table().footprint());
            memory.check_room()?;
            first.get_or_insert(entry);
        }
        ledger.allow_for(&loader.storage.health().downtime(), || loader.clock.now());
        let first_of_all = ledger.table().setup().imported.iter().flat_map(|imported| imported.original.clone());
        let originals = first_of_all.chain([export.id.as_str().into()]).filter(|id| *id != self.id).collect();
        Ok(Arrival { block: export.block(&ledger, &first.ok_or(Error::Internal)?), ledger, originals, _charge: charge })
    }
}

impl Committer {
    /// Returns the table as it arrived.
    pub async fn import(self: &Arc<Self>, import: Import) -> Result<Table, Error> {
        let (this, receipt, id) = (self.clone(), import.receipt, import.id.clone());
        if let Some(first_reply) = self.look_for(&self.loader.cache.lock(&id).await, receipt).await? {
            return Ok(first_reply);
        }
        let (turn, loader) = (self.imports.clone().acquire_owned().await, self.loader.clone());
        let build = move || {
            let _turn = turn;
            import.build(&loader)
        };
        let arrival = tokio::task::spawn_blocking(build).await??;
        for original in &arrival.originals {
            self.check_is_not_in_play(original, &arrival.ledger.table().setup().key).await?;
        }
        let lock = self.loader.cache.lock(&id).await;
        self.run_to_the_end(async move { this.place(&lock, arrival, receipt).await }).await
    }

    /// `None` if the id is free, and the first reply if this request has been made before.
    async fn look_for(&self, lock: &GameLock, receipt: Option<Receipt>) -> Result<Option<Table>, Error> {
        self.loader.make_current(lock).await?;
        match lock.state.lock().content.ledger(&lock.id) {
            Ok(ledger) => ledger.repeat_import(receipt)?.map(Some).ok_or_else(|| Error::GameExists(lock.id.clone())),
            Err(Error::GameNotFound(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Playing a copy would show the cards of a game that is still being played. A game with another key is not the original.
    async fn check_is_not_in_play(&self, id: &Arc<str>, key: &Key) -> Result<(), Error> {
        let is_in_play = |table: &Table| !table.is_over() && table.setup().key == *key;
        match self.loader.read(id, |_, state| Ok(is_in_play(state.content.ledger(id)?.table()))).await {
            Ok(true) => Err(Error::OriginalInPlay(id.clone())),
            Ok(false) | Err(Error::GameNotFound(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn place(&self, lock: &GameLock, arrival: Arrival, receipt: Option<Receipt>) -> Result<Table, Error> {
        let Arrival { ledger, block, .. } = arrival;
        // Only its own request can be a late retry. The original's start may well be a past one here.
        let start = receipt.map(|receipt| StartKey::new(&lock.id, receipt));
        for _ in 0..ATTEMPTS {
            if let Some(first_reply) = self.look_for(lock, receipt).await? {
                return Ok(first_reply);
            }
            let (place, serial) = (self.reserve_place()?, new_serial(self.loader.clock.now()));
            let outcome = match (&self.loader.storage, self.loader.storage.store()) {
                (Storage::Memory { results, .. }, _) if start.is_some_and(|key| results.has_started(key)) => {
                    WriteOutcome::StartedBefore
                }
                (_, Some(store)) => {
                    store.insert(WholeGame { start, ..WholeGame::new(serial, &ledger, vec![block.clone()]) }).await?
                }
                (_, None) => WriteOutcome::Done,
            };
            match outcome {
                WriteOutcome::Done => place.keep(),
                WriteOutcome::Conflict => continue,
                WriteOutcome::StartedBefore => return Err(Error::GameStartedBefore(lock.id.clone())),
            }
            let (table, mut state) = (ledger.table().clone(), lock.state.lock());
            (state.serial, state.standby, state.failures) = (serial, false, 0);
            self.loader.cache.set(lock, &mut state, Content::Game(ledger.into()));
            self.timers.schedule(&lock.id, &mut state);
            drop(state);
            self.feeds.note(&lock.id, Happened::Change);
            return Ok(table);
        }
        Err(Unavailable.into())
    }
}
