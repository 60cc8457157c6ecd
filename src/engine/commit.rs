//! The one path by which a game changes, for callers, bots and clocks alike: decide, store, install, announce.

use std::sync::Arc;

use super::{Engine, Error, room::Holding, visit::Visit};
use crate::{
    store::{Deletion, Reach, Serial, Unavailable, Verdict},
    table::{Actor, Change, Command, Receipt, Setup, Table, TableRefusal},
};

/// Each lost race is another replica's progress, so only a table of bots at full tilt could use these up.
const ATTEMPTS: usize = 1_000;

pub struct Request {
    pub command: Command,
    pub actor: Actor,
    pub receipt: Option<Receipt>,
    pub expected_version: Option<u32>,
}

/// A change is boxed, since each future on the way to the store would otherwise hold a copy.
enum Decision {
    New(Serial, Box<Change>),
    /// This request has been accepted before.
    Repeat(Box<Change>),
}

impl Engine {
    pub async fn start_game(self: &Arc<Self>, setup: Setup, receipt: Option<Receipt>) -> Result<Box<Change>, Error> {
        let setup = Arc::new(setup);
        let visit = self.visit_or_open(&setup.id).await;
        self.see_through(async move { visit.settle(receipt, || visit.decide_start(&setup, receipt)).await }).await
    }

    pub async fn change(self: &Arc<Self>, id: &str, request: Request) -> Result<Box<Change>, Error> {
        let visit = self.visit(id).await?;
        self.see_through(async move { visit.settle(request.receipt, || visit.decide(&request)).await }).await
    }

    pub async fn delete_game(self: &Arc<Self>, id: &str) -> Result<(), Error> {
        let visit = self.visit(id).await?;
        self.see_through(async move {
            loop {
                visit.catch_up().await?;
                // A damaged game can be deleted too.
                if let Err(missing @ Error::GameNotFound(_)) = visit.with_ledger(|_, _| Ok(())) {
                    return Err(missing);
                }
                if visit.delete(true).await? == Verdict::Done {
                    return Ok(());
                }
            }
        })
        .await
    }

    /// Runs a write to its end even if the caller goes away, since between the store and memory there
    /// is no safe place to stop.
    pub(super) async fn see_through<T: Send + 'static>(
        &self,
        write: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        if self.store.reach() == Reach::Volatile {
            // This store never waits, so the write finishes in the poll that starts it.
            self.check_open()?;
            return write.await;
        }
        // Counted first, so that shutdown either waits for this write or is seen by it.
        let _counted = self.commits.token();
        self.check_open()?;
        self.commits.spawn(write).await.unwrap_or(Err(Error::ShuttingDown))
    }
}

impl Visit {
    /// A replica decides on its cache, and lets the store say whether that was stale. Anything but a
    /// write that succeeds is therefore believed only after catching up.
    async fn settle(
        &self,
        receipt: Option<Receipt>,
        decide: impl Fn() -> Result<Decision, Error>,
    ) -> Result<Box<Change>, Error> {
        let mut current = !self.engine.is_replica();
        for _ in 0..ATTEMPTS {
            match decide() {
                Ok(Decision::New(serial, change)) => match self.commit(serial, &change, receipt).await? {
                    Verdict::Done => return Ok(change),
                    Verdict::Outraced => {}
                },
                Ok(Decision::Repeat(change)) if current => return Ok(change),
                Err(error) if current => return Err(error),
                _ => {}
            }
            self.catch_up().await?;
            current = true;
        }
        Err(Unavailable.into())
    }

    fn decide(&self, request: &Request) -> Result<Decision, Error> {
        self.with_ledger(|serial, ledger| {
            if let Some(change) = ledger.repeat(request.receipt)? {
                return Ok(Decision::Repeat(change.into()));
            }
            let actual = ledger.table().version();
            if let Some(expected) = request.expected_version.filter(|&expected| expected != actual) {
                return Err(TableRefusal::VersionMismatch { expected, actual }.into());
            }
            Ok(Decision::New(
                serial,
                ledger.table().decide(&request.command, request.actor, self.engine.clock.now())?.into(),
            ))
        })
    }

    fn decide_start(&self, setup: &Arc<Setup>, receipt: Option<Receipt>) -> Result<Decision, Error> {
        match self.with_ledger(|_, ledger| Ok(ledger.repeat(receipt)?)) {
            Ok(Some(change)) => Ok(Decision::Repeat(change.into())),
            Ok(None) => Err(Error::GameExists(setup.id.clone())),
            Err(Error::GameNotFound(_)) => {
                self.reserve()?;
                Ok(Decision::New(rand::random(), Table::start(setup.clone(), self.engine.clock.now()).into()))
            }
            Err(error) => Err(error),
        }
    }

    fn reserve(&self) -> Result<(), Error> {
        let Engine { census, limits, .. } = &*self.engine;
        if self.engine.is_replica() {
            self.engine.make_room();
        } else if !census.reserve(&mut self.room.state.lock().holding, limits.max_games) {
            let limit = limits.max_games;
            return Err(Error::LimitReached(format!(
                "the engine holds its limit of {limit} games; delete some, wait for some to expire, or raise --max-games"
            )));
        }
        Ok(())
    }

    /// Nobody can see `change` until the store has it.
    pub(super) async fn commit(
        &self,
        serial: Serial,
        change: &Change,
        receipt: Option<Receipt>,
    ) -> Result<Verdict, Error> {
        let verdict = self.engine.store.append(serial, change, receipt).await?;
        if verdict == Verdict::Done {
            self.engine.install(&self.room, serial, change, receipt);
        }
        Ok(verdict)
    }

    /// Unless `regardless`, only if no other replica has changed the game meanwhile.
    pub(super) async fn delete(&self, regardless: bool) -> Result<Verdict, Error> {
        let version = self.with_ledger(|_, ledger| Ok(ledger.table().version())).unwrap_or(1);
        let serial = self.room.state.lock().serial;
        let verdict = self.engine.store.delete(Deletion { serial, version, regardless }).await?;
        if verdict == Verdict::Done {
            self.engine.move_out(&self.room, &mut self.room.state.lock(), Holding::Nothing);
        }
        Ok(verdict)
    }
}
