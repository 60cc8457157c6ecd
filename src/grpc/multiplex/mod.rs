//! Multiplex: many tables' moves and watches on one stream.
//!
//! A stream has no task and no queue of replies. When the transport asks for a response, it starts the commands that have
//! come, takes a version from each watch that has one, in turn, and answers with whatever that gave. So a client that
//! stops reading stops being read from.

mod batch;
mod commands;
mod halts;
mod queue;
mod request;
mod tags;
#[cfg(test)]
mod tests;

use std::{
    future::{pending, ready},
    sync::Arc,
};

pub use batch::FULL as FULL_BATCH;
pub use commands::{Meters, Runner};
use futures_util::{
    FutureExt, StreamExt,
    future::BoxFuture,
    stream::{self, BoxStream, Fuse, FuturesUnordered},
};
pub use request::Commands;
use tokio::{
    sync::OwnedSemaphorePermit,
    task::{JoinSet, coop},
};
use tonic::Status;

use self::{
    batch::Batch,
    commands::{Command, Done, Kind, OpenWatch},
    halts::{Halts, Pass},
    queue::Queue,
    tags::Tags,
};
use super::{admission::STREAM_BYTES, codec, method::Method, wire::Encoded};
use crate::{
    engine::{Charge, Error, Update},
    proto::MultiplexResponse,
};

/// After each command, this many watches may give a version: enough for all who watch a table.
const WATCHES_A_TURN: usize = 8;
/// A batch is sent after this many turns, even if few of them have made a reply.
const TURNS: usize = 1_024;

type Requests = BoxStream<'static, Result<Commands, Status>>;
type Response = Result<Encoded<MultiplexResponse>, Status>;
/// A watch, and what it has to send next; `Ok(None)` if it has ended.
type Delivery = (Box<OpenWatch>, Result<Option<Update>, Error>);
type Watches = FuturesUnordered<BoxFuture<'static, Delivery>>;

/// What is remembered of a command while it runs.
struct Started {
    tag: i64,
    game: Arc<str>,
    pass: Option<Pass>,
}

struct Multiplex {
    runner: Arc<Runner>,
    /// They end when the client has finished, or the engine begins to shut down.
    requests: Fuse<Requests>,
    /// The rest of the latest of them.
    unread: Commands,
    tags: Tags,
    queue: Queue,
    halts: Halts,
    under_way: JoinSet<(Started, Result<Done, Status>)>,
    /// Each gives one version, and then goes to the back.
    watches: Watches,
    batch: Batch,
    /// What ends the stream, once the batch has gone.
    failure: Option<Status>,
    _place: OwnedSemaphorePermit,
    charge: Charge,
}

/// The responses to `requests`.
pub fn open(runner: Runner, requests: Requests) -> Result<BoxStream<'static, Response>, Error> {
    let (_place, charge) = runner.admission.multiplex()?;
    let multiplex = Box::new(Multiplex {
        requests: requests.take_until(runner.engine.shutdown_begins()?).boxed().fuse(),
        runner: Arc::new(runner),
        unread: Commands::default(),
        tags: Tags::default(),
        queue: Queue::default(),
        halts: Halts::default(),
        under_way: JoinSet::new(),
        watches: FuturesUnordered::new(),
        batch: Batch::default(),
        failure: None,
        _place,
        charge,
    });
    Ok(stream::unfold(multiplex, async |mut multiplex| Some((multiplex.respond().await?, multiplex))).boxed())
}

impl Multiplex {
    /// `None` once every command has had its last reply.
    async fn respond(&mut self) -> Option<Response> {
        if self.failure.is_none() {
            self.failure = self.fill_batch().await.err();
        }
        self.tags.release();
        if let Some(batch) = self.batch.take() {
            return Some(Ok(batch));
        }
        // A client whose commands went unread must not take them to have been answered.
        let shutting_down = || self.runner.engine.shutdown_begins().err().map(Status::from);
        self.failure.clone().or_else(shutting_down).map(Err)
    }

    /// Waits for one reply, and then adds those that need no waiting for.
    async fn fill_batch(&mut self) -> Result<(), Status> {
        while self.batch.is_empty() && !self.is_finished() {
            self.recharge();
            coop::consume_budget().await;
            // A whole turn costs one unit of Tokio's budget, so that the budget cannot run out between watches.
            coop::unconstrained(self.take_turn()).await?;
        }
        for _ in 0..TURNS {
            if self.batch.is_full() {
                break;
            }
            let Some(outcome) = coop::unconstrained(self.take_turn()).now_or_never() else { break };
            outcome?;
        }
        self.recharge();
        Ok(())
    }

    fn is_finished(&self) -> bool {
        self.requests.is_done() && self.unread.is_empty() && self.tags.is_empty()
    }

    fn recharge(&mut self) {
        self.charge.set(STREAM_BYTES + self.queue.bytes() + self.halts.bytes());
    }

    /// Waits until there is something to do, does it, and lets the watches send what they have. It is safe to cancel.
    async fn take_turn(&mut self) -> Result<(), Status> {
        let (has_room, can_start) = (self.queue.has_room(self.runner.admission.memory.has_room()), self.can_start());
        tokio::select! {
            biased;
            Some(joined) = self.under_way.join_next(), if !self.under_way.is_empty() => {
                let (started, outcome) = joined.map_err(Error::from)?;
                self.finish(started, outcome)?;
            }
            () = ready(()), if has_room && !self.unread.is_empty() => self.read_command()?,
            request = self.requests.next(), if has_room && !self.requests.is_done() => {
                if let Some(commands) = request.transpose().map_err(|status| codec::as_documented(Method::Multiplex, status))? {
                    self.tags.check(commands.tags()?)?;
                    self.unread = commands;
                }
                self.read_command()?;
            }
            () = ready(()), if can_start => self.start_command()?,
            Some(deliveries) = ready_deliveries(&mut self.watches) => {
                self.deliver(deliveries);
                return Ok(());
            }
            else => pending().await,
        }
        if let Some(deliveries) = ready_deliveries(&mut self.watches).now_or_never().flatten() {
            self.deliver(deliveries);
        }
        Ok(())
    }

    fn can_start(&self) -> bool {
        self.queue.has_next() && self.runner.admission.lets_stream_add_to(self.under_way.len())
    }

    /// Reading comes before starting, so that one game's backlog holds up no other game's commands.
    fn read_command(&mut self) -> Result<(), Status> {
        if let Some(asked) = self.unread.take()?
            && let Some(command) = self.tags.claim(asked)?
        {
            self.queue.push(command);
        }
        if self.can_start() { self.start_command() } else { Ok(()) }
    }

    /// In memory a command is done at once. One that has to wait gets a task, since it may be given a game's lock,
    /// and must not hold that for as long as this client fails to read.
    fn start_command(&mut self) -> Result<(), Status> {
        let Some(Command { tag, game, mut kind, mut pass, .. }) = self.queue.pop() else { return Ok(()) };
        if let Some(Err(halted)) = pass.map(|pass| self.halts.check(&game, pass)) {
            (kind, pass) = (Kind::Move(Err(halted)), None);
        }
        let mut running = Box::pin(self.runner.clone().run(tag, game.clone(), kind));
        let started = Started { tag, game, pass };
        if let Some(outcome) = running.as_mut().now_or_never() {
            return self.finish(started, outcome);
        }
        self.queue.hold(started.game.clone());
        self.under_way.spawn(async move { (started, running.await) });
        Ok(())
    }

    fn finish(&mut self, Started { tag, game, pass }: Started, outcome: Result<Done, Status>) -> Result<(), Status> {
        if let (Some(pass), Err(failure)) = (pass, &outcome) {
            self.halts.note(&game, pass, failure)?;
        }
        self.queue.finished(game);
        match outcome {
            Ok(Done::Cancelled) => {}
            Ok(Done::Opened(watch)) => self.follow(watch),
            Ok(Done::Moved(version)) => {
                self.batch.moved(tag, version);
                self.tags.end(tag);
            }
            Err(status) => self.fail(tag, &status),
        }
        Ok(())
    }

    fn follow(&mut self, mut watch: Box<OpenWatch>) {
        self.watches.push(Box::pin(async move {
            let next = tokio::select! {
                biased;
                _ = &mut watch.cancel => Ok(None),
                next = watch.watching.watch.next() => next,
            };
            (watch, next)
        }));
    }

    fn deliver(&mut self, deliveries: Vec<Delivery>) {
        for (watch, next) in deliveries {
            match next {
                Ok(Some(update)) => match self.batch.update(&watch, &update) {
                    Ok(()) => self.follow(watch),
                    Err(error) => self.fail(watch.tag, &error.into()),
                },
                Ok(None) => {
                    self.batch.ended(watch.tag);
                    self.tags.end(watch.tag);
                }
                Err(error) => self.fail(watch.tag, &error.into()),
            }
        }
    }

    fn fail(&mut self, tag: i64, status: &Status) {
        self.batch.error(tag, status);
        self.tags.end(tag);
    }
}

/// Waits for a turn's deliveries. No watch gives more than one, however far behind it is. `None` if there are no watches.
async fn ready_deliveries(watches: &mut Watches) -> Option<Vec<Delivery>> {
    watches.ready_chunks(WATCHES_A_TURN).next().await
}
