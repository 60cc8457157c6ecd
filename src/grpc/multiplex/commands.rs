//! Carrying out one command, by the same steps as the call of that name.

use std::sync::Arc;

use tokio::sync::oneshot;
use tonic::{Code, Status};
use tracing::Instrument;

use super::halts::Pass;
use crate::{
    engine::{Engine, Request, contain_call},
    grpc::{
        admission::Admission,
        watching::Watching,
        wire::{Invalid, fields},
    },
    proto::{WatchGameRequest, WatchTableRequest},
    telemetry::{Call, Caller, Meter, Metrics},
};

pub struct Command {
    pub tag: i64,
    /// Commands for one game take effect in order.
    pub game: Arc<str>,
    pub kind: Kind,
    /// Only a move has one.
    pub pass: Option<Pass>,
    /// About how much memory it takes.
    pub bytes: usize,
}

pub enum Kind {
    /// An error is the reply to a move that will not be tried.
    Move(Result<Request, Status>),
    WatchGame(WatchGameRequest, oneshot::Receiver<()>),
    WatchTable(WatchTableRequest, oneshot::Receiver<()>),
    Cancel(oneshot::Sender<()>),
    /// None was set, or one from a later release.
    Unknown,
}

pub enum Done {
    Moved(u32),
    Opened(Box<OpenWatch>),
    /// The watch itself gives the reply.
    Cancelled,
}

pub struct OpenWatch {
    pub tag: i64,
    pub watching: Watching,
    /// A cancel sends on this.
    pub cancel: oneshot::Receiver<()>,
}

/// The series of each kind of command.
pub struct Meters([Meter; 5]);

impl Meters {
    pub fn new(metrics: &Metrics) -> Self {
        let labels = [
            "Multiplex.make_move",
            "Multiplex.watch_game",
            "Multiplex.watch_table",
            "Multiplex.cancel",
            "Multiplex.unknown",
        ];
        Self(labels.map(|label| metrics.meter(label)))
    }

    fn of(&self, kind: &Kind) -> &Meter {
        let Self([make_move, watch_game, watch_table, cancel, unknown]) = self;
        match kind {
            Kind::Move(_) => make_move,
            Kind::WatchGame(..) => watch_game,
            Kind::WatchTable(..) => watch_table,
            Kind::Cancel(_) => cancel,
            Kind::Unknown => unknown,
        }
    }
}

/// What the commands of one stream need.
pub struct Runner {
    pub engine: Arc<Engine>,
    pub admission: Arc<Admission>,
    pub meters: Arc<Meters>,
    /// The stream's.
    pub caller: Caller,
}

impl Runner {
    /// Like a call, it is admitted, traced and counted.
    pub async fn run(self: Arc<Self>, tag: i64, game: Arc<str>, kind: Kind) -> Result<Done, Status> {
        let mut call = Call::begin(self.meters.of(&kind), || self.caller.trace_id.as_deref());
        call.made_with(self.caller.token.as_deref());
        let outcome = contain_call(self.carry_out(tag, &game, kind)).instrument(call.span()).await;
        call.end(outcome.as_ref().map_or_else(Status::code, |_| Code::Ok));
        outcome
    }

    async fn carry_out(&self, tag: i64, game: &str, kind: Kind) -> Result<Done, Status> {
        // A cancel has no reply of its own to be refused in, and only frees something.
        let _admitted = if matches!(kind, Kind::Cancel(_)) { None } else { Some(self.admission.call()?) };
        let opened = |watching, cancel| Done::Opened(Box::new(OpenWatch { tag, watching, cancel }));
        Ok(match kind {
            Kind::Move(request) => {
                let request = request?;
                Done::Moved(self.engine.change(fields::traced(game), request).await?.table.version())
            }
            Kind::WatchGame(request, cancel) => {
                opened(Box::pin(Watching::game(&self.engine, request, false)).await?, cancel)
            }
            Kind::WatchTable(request, cancel) => {
                opened(Box::pin(Watching::table(&self.engine, &self.caller, request, false)).await?, cancel)
            }
            Kind::Cancel(watch) => {
                watch.send(()).ok();
                Done::Cancelled
            }
            Kind::Unknown => {
                return Err(Invalid::field("kind", "is required: make_move, watch_table, watch_game or cancel").into());
            }
        })
    }
}
