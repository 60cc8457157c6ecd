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
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

pub use batch::FULL as FULL_BATCH;
pub use commands::{Meters, Runner};
use futures_util::{
    FutureExt, Stream, StreamExt,
    future::BoxFuture,
    stream::{BoxStream, FuturesUnordered},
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
use super::{admission::STREAM_BYTES, codec, wire::Encoded};
use crate::{
    engine::{Charge, Error},
    proto::MultiplexResponse,
    table::Entry,
};

/// For each command started, this many watches have a turn: enough for all who watch a table.
const WATCHES_A_TURN: usize = 8;
/// After this many turns the thread is given up, even if they have made no reply.
const TURNS: usize = 512;

/// What [`crate::engine::Watch::next`] gave.
type Next = Result<Option<Option<Entry>>, Error>;

/// What is remembered of a command while it runs.
struct Started {
    tag: i64,
    game: Arc<str>,
    pass: Option<Pass>,
}

pub struct Multiplex {
    runner: Arc<Runner>,
    /// `None` once the client has finished, or the engine is shutting down.
    requests: Option<BoxStream<'static, Result<Commands, Status>>>,
    /// The rest of the latest of them.
    unread: Commands,
    /// `None` once it has begun.
    shutdown: Option<BoxFuture<'static, ()>>,
    tags: Tags,
    queue: Queue,
    halts: Halts,
    under_way: JoinSet<(Started, Result<Done, Status>)>,
    /// Each gives one version, and then goes to the back.
    watches: FuturesUnordered<BoxFuture<'static, (Box<OpenWatch>, Next)>>,
    batch: Batch,
    /// What ends the stream, once the batch has gone.
    failure: Option<Status>,
    _place: OwnedSemaphorePermit,
    charge: Charge,
}

impl Multiplex {
    pub fn open(runner: Runner, requests: BoxStream<'static, Result<Commands, Status>>) -> Result<Self, Error> {
        let (_place, charge) = runner.admission.multiplex()?;
        Ok(Self {
            _place,
            charge,
            shutdown: Some(runner.engine.shutdown_begins()?.boxed()),
            runner: Arc::new(runner),
            requests: Some(requests),
            unread: Commands::default(),
            tags: Tags::default(),
            queue: Queue::default(),
            halts: Halts::default(),
            under_way: JoinSet::new(),
            watches: FuturesUnordered::new(),
            batch: Batch::default(),
            failure: None,
        })
    }

    /// Does what can be done without waiting. Returns whether it stopped with more to do.
    fn fill(&mut self, context: &mut Context<'_>) -> Result<bool, Status> {
        if self.shutdown.take_if(|shutdown| shutdown.poll_unpin(context).is_ready()).is_some() {
            self.requests = None;
        }
        for _ in 0..TURNS {
            let busy = self.read(context)? | self.start()? | self.collect(context)? | self.advance_watches(context);
            if !busy || self.batch.is_full() {
                return Ok(busy);
            }
        }
        Ok(true)
    }

    /// Takes one command, if there is room. This and the next three return whether they did anything.
    fn read(&mut self, context: &mut Context<'_>) -> Result<bool, Status> {
        if !self.queue.has_room(self.runner.admission.memory.has_room()) {
            return Ok(false);
        }
        if self.unread.is_empty() {
            let Some(requests) = &mut self.requests else { return Ok(false) };
            let Poll::Ready(request) = requests.poll_next_unpin(context) else { return Ok(false) };
            match request.transpose().map_err(codec::as_documented)? {
                Some(commands) => self.unread = self.tags.check(commands.tags()?).map(|()| commands)?,
                None => self.requests = None,
            }
        }
        if let Some(asked) = self.unread.take()?
            && let Some(command) = self.tags.claim(asked)?
        {
            self.queue.push(command);
        }
        Ok(true)
    }

    /// In memory a command is done at once. One that has to wait gets a task, since it may be given a game's lock,
    /// and must not hold that for as long as this client fails to read.
    fn start(&mut self) -> Result<bool, Status> {
        if !self.runner.admission.lets_stream_add_to(self.under_way.len()) {
            return Ok(false);
        }
        let Some(Command { tag, game, mut kind, mut pass, .. }) = self.queue.pop() else { return Ok(false) };
        if let Some(Err(halted)) = pass.map(|pass| self.halts.check(&game, pass)) {
            (kind, pass) = (Kind::Move(Err(halted)), None);
        }
        let (started, mut running) = (Started { tag, game, pass }, Box::pin(self.runner.clone().run(tag, kind)));
        match running.poll_unpin(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => self.finish(started, outcome)?,
            Poll::Pending => {
                self.queue.hold(started.game.clone());
                self.under_way.spawn(async move { (started, running.await) });
            }
        }
        Ok(true)
    }

    fn collect(&mut self, context: &mut Context<'_>) -> Result<bool, Status> {
        if self.under_way.is_empty() {
            return Ok(false);
        }
        let Poll::Ready(Some(joined)) = self.under_way.poll_join_next(context) else { return Ok(false) };
        let (started, outcome) = joined.map_err(Error::from)?;
        self.finish(started, outcome).map(|()| true)
    }

    fn finish(&mut self, Started { tag, game, pass }: Started, outcome: Result<Done, Status>) -> Result<(), Status> {
        if let (Some(pass), Err(failure)) = (pass, &outcome) {
            self.halts.note(&game, pass, failure)?;
        }
        self.queue.finished(game);
        match outcome {
            Ok(Done::Cancelled) => return Ok(()),
            Ok(Done::Opened(watch)) => {
                self.watches.push(next_version(watch));
                return Ok(());
            }
            Ok(Done::Moved(version)) => self.batch.moved(tag, version),
            Err(status) => self.batch.error(tag, &status),
        }
        self.tags.end(tag);
        Ok(())
    }

    /// No watch gives more than one version in a turn, however far behind it is.
    fn advance_watches(&mut self, context: &mut Context<'_>) -> bool {
        let (mut advanced, mut any) = ([const { None }; WATCHES_A_TURN], false);
        for place in &mut advanced {
            let Poll::Ready(Some((watch, next))) = self.watches.poll_next_unpin(context) else { break };
            any = true;
            match next.and_then(|next| next.map(|entry| self.batch.version(&watch, entry.as_ref())).transpose()) {
                Ok(Some(())) => {
                    *place = Some(watch);
                    continue;
                }
                Ok(None) => self.batch.ended(watch.tag),
                Err(error) => self.batch.error(watch.tag, &error.into()),
            }
            self.tags.end(watch.tag);
        }
        self.watches.extend(advanced.into_iter().flatten().map(next_version));
        any
    }
}

fn next_version(mut watch: Box<OpenWatch>) -> BoxFuture<'static, (Box<OpenWatch>, Next)> {
    Box::pin(async move {
        let next = tokio::select! {
            biased;
            _ = &mut watch.cancel => Ok(None),
            next = watch.watching.watch.next() => next,
        };
        (watch, next)
    })
}

impl Stream for Multiplex {
    type Item = Result<Encoded<MultiplexResponse>, Status>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if let Some(failure) = &self.failure {
            return Poll::Ready(Some(Err(failure.clone())));
        }
        // A batch counts as one step of the task's budget. Were that to run out within one, each watch would be put off in turn.
        let budget = std::task::ready!(coop::poll_proceed(context));
        let fill = coop::unconstrained(std::future::poll_fn(|context| Poll::Ready(self.fill(context))));
        let has_more = std::task::ready!(std::pin::pin!(fill).poll(context));
        budget.made_progress();

        self.tags.release();
        let bytes = STREAM_BYTES + self.queue.bytes() + self.halts.bytes();
        self.charge.set(bytes);
        let is_finished = self.requests.is_none() && self.unread.is_empty() && self.tags.is_empty();
        self.failure = match &has_more {
            Err(status) => Some(status.clone()),
            Ok(_) => (is_finished && self.shutdown.is_none()).then(|| Error::ShuttingDown.into()),
        };
        match self.batch.take() {
            Some(batch) => Poll::Ready(Some(Ok(batch))),
            None if is_finished || self.failure.is_some() => Poll::Ready(self.failure.clone().map(Err)),
            None => {
                if matches!(has_more, Ok(true)) {
                    context.waker().wake_by_ref();
                }
                Poll::Pending
            }
        }
    }
}
