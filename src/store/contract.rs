//! What every store does, and what only a shared one does.

use std::{
    borrow::Cow,
    fmt::Display,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU32, Ordering},
    },
};

use super::{
    health::{LEASE, StoreHealth, Unavailable},
    lists::{Range, Seats},
    results::{NewResult, PastStart, ResultLog, StartKey},
};
use crate::{
    format::{self, Block, Head},
    table::{Actor, Change, Event, Ledger, Receipt, Status, Summary, Time},
};

/// A durable store. Its `Display` tells an operator where games are kept, and never holds a password.
#[tonic::async_trait]
pub trait Store: ResultLog + Display {
    fn health(&self) -> &StoreHealth;

    /// Random bytes that last as long as the games do, and that all replicas share.
    fn secret(&self) -> &[u8];

    /// Makes a version durable, provided that it is the game's next. A process has at most one write
    /// under way for a game.
    async fn append(&self, append: Append) -> Result<WriteOutcome, Unavailable>;

    /// Makes a whole game durable, provided that its id is free.
    async fn insert(&self, game: WholeGame) -> Result<WriteOutcome, Unavailable>;

    async fn delete(&self, deletion: Deletion) -> Result<WriteOutcome, Unavailable>;

    /// All of a game.
    async fn load(&self, id: &Arc<str>) -> Result<Option<Tail>, Unavailable>;

    /// Ids, in order.
    async fn listed(&self, range: &Range) -> Result<Vec<Arc<str>>, Unavailable>;

    /// Of those of the games that exist, in any order.
    async fn summaries(&self, ids: &[Arc<str>]) -> Result<Vec<Summary>, Unavailable>;

    /// Games with no chore in prospect, finished or not, by the time of their last change. It leaves out those past
    /// [`Scan::last_serial`], which were imported too lately to have grown old here.
    async fn unchanged(&self, finished: bool, scan: Scan) -> Result<Vec<Found>, Unavailable>;

    /// Lets go of files and connections, once the last write has returned.
    async fn close(&self);
}

/// A store that other replicas write to as well.
#[tonic::async_trait]
pub trait SharedStore: Store {
    /// What follows `version` of the game with this `serial`; if another game has taken the id, all of that one.
    async fn load_after(&self, id: &Arc<str>, serial: Serial, version: u32) -> Result<Option<Tail>, Unavailable>;

    /// Games by the time at which their next chore fell due. A store may give an earlier time, and so a game that is not yet due.
    async fn overdue(&self, scan: Scan) -> Result<Vec<Found>, Unavailable>;

    /// Of these games, returns those still overdue since `before`, and marks them as due only `now`,
    /// which keeps other replicas off them for a while.
    async fn claim(&self, serials: &[Serial], before: Time, now: Time) -> Result<Vec<Serial>, Unavailable>;

    /// Says that a game, if it is still at `version`, is not due until `wake`, as after an outage has moved its deadline.
    async fn postpone(&self, serial: Serial, version: u32, wake: Time) -> Result<(), Unavailable>;

    /// Waits for the next notice; `None` if there will be no more.
    async fn notice(&self) -> Option<Notice>;
}

/// Tells a game from an earlier one that had the same id.
pub type Serial = i64;

const COUNTER_BITS: u32 = 20;

/// Serials rise with time, which keeps the games in play close together in a store's tables. Should two
/// replicas make the same one, the store refuses the second, and its replica makes another.
pub fn new_serial(now: Time) -> Serial {
    static COUNTER: LazyLock<AtomicU32> = LazyLock::new(|| AtomicU32::new(rand::random()));
    now.0 << COUNTER_BITS | Serial::from(COUNTER.fetch_add(1, Ordering::Relaxed) % (1 << COUNTER_BITS))
}

pub fn start_time(serial: Serial) -> Time {
    Time(serial >> COUNTER_BITS)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WriteOutcome {
    Done,
    /// The store's game is not the one that the writer had. Nothing was written.
    Conflict,
    /// This first version is that of a [`PastStart`]. Nothing was written.
    StartedBefore,
}

/// One version, with what the store needs to find and list its game without reading it.
#[derive(Clone, Debug)]
pub struct Append {
    pub id: Arc<str>,
    pub serial: Serial,
    pub game: Cow<'static, str>,
    pub head: Head,
    /// When the version before was made.
    pub previous: Time,
    pub phase: &'static str,
    pub finished: bool,
    /// When the game's next chore falls due.
    pub wake: Option<Time>,
    /// The store drops the clock's move after this time. A write that is so late has waited through an outage, which must cost no turn.
    pub not_after: Option<Time>,
    pub status: Status,
    /// Only when the game's lists change: with its seats, and at its start and its end.
    pub seats: Option<Seats>,
    /// Only at its start, if that had a `request_id`.
    pub start: Option<StartKey>,
    /// Only at its end.
    pub result: Option<NewResult>,
    pub block: Block,
}

impl Append {
    pub fn new(serial: Serial, change: &Change, receipt: Option<Receipt>) -> Self {
        let Change { table, entry } = change;
        let relisted = table.version() == 1 || table.is_over() || entry.events.iter().any(Event::changes_seats);
        Self {
            id: table.id().clone(),
            serial,
            game: table.game_name(),
            head: Head::of(table),
            previous: table.updated() + -entry.elapsed,
            phase: format::phase_name(table.phase()),
            finished: table.is_over(),
            wake: table.next_chore_time(),
            not_after: (entry.actor == Actor::Clock).then(|| table.updated() + LEASE),
            status: table.status(),
            seats: relisted.then(|| Seats::of(table)),
            start: receipt.filter(|_| table.version() == 1).map(|receipt| StartKey::new(table.id(), receipt)),
            result: table.result().map(NewResult::from),
            block: format::encode(change, receipt),
        }
    }
}

/// All that a store holds of a game, in the form that every store has it in.
#[derive(Clone, Debug, Hash)]
pub struct WholeGame {
    pub id: Arc<str>,
    pub serial: Serial,
    pub game: String,
    pub head: Head,
    pub phase: String,
    pub finished: bool,
    pub wake: Option<Time>,
    pub status: Vec<u8>,
    pub seats: Seats,
    /// The ids that have held a seat and hold none now, in order.
    pub departed: Vec<String>,
    pub start: Option<StartKey>,
    pub blocks: Vec<Block>,
}

impl WholeGame {
    pub fn new(serial: Serial, ledger: &Ledger, blocks: Vec<Block>) -> Self {
        let table = ledger.table();
        let mut departed = Vec::from_iter(ledger.departed().map(|id| id.to_string()));
        departed.sort_unstable();
        Self {
            id: table.id().clone(),
            serial,
            game: table.game_name().into(),
            head: Head::of(table),
            phase: format::phase_name(table.phase()).into(),
            finished: table.is_over(),
            wake: table.next_chore_time(),
            status: format::encode_status(table.status()),
            seats: Seats::of(table),
            departed,
            start: ledger.first_receipts().next().map(|receipt| StartKey::new(table.id(), receipt)),
            blocks,
        }
    }

    /// About how many bytes it takes in a store.
    pub fn size(&self) -> usize {
        let listings = self.departed.iter().map(|id| id.len() + self.id.len());
        1_024 + listings.chain(self.blocks.iter().map(|block| block.bytes.len())).sum::<usize>()
    }
}

/// It is made only if no other replica has taken the game past `version`, since `result` would then be wrong.
#[derive(Clone, Debug)]
pub struct Deletion {
    pub serial: Serial,
    pub version: u32,
    /// For a game that has not had one.
    pub result: Option<NewResult>,
    /// Its start and its import. Without them, as when its records cannot be read, the store uses the key that it was given then.
    pub starts: Vec<PastStart>,
}

/// What a reader lacks of a game.
#[derive(Debug)]
pub struct Tail {
    pub serial: Serial,
    pub head: Head,
    pub blocks: Vec<Block>,
}

/// A page of games in order of some time of theirs, and then of serial.
#[derive(Clone, Copy, Debug)]
pub struct Scan {
    /// The `position` of the last game of the page before.
    pub after: (Time, Serial),
    /// The latest time wanted.
    pub until: Time,
    pub limit: usize,
}

impl Scan {
    pub const START: (Time, Serial) = (Time(i64::MIN), Serial::MIN);

    /// The greatest that a game can have if it came to the store by `until`.
    pub fn last_serial(self) -> Serial {
        self.until.0.saturating_add(1).saturating_mul(1 << COUNTER_BITS).saturating_sub(1)
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub id: Arc<str>,
    pub position: (Time, Serial),
}

impl Found {
    pub fn serial(&self) -> Serial {
        self.position.1
    }
}

/// The timers to set for the games that an exclusive store held when it was opened.
#[derive(Default)]
pub struct Inventory {
    /// Each game that has a chore in prospect, and when.
    pub wakes: Vec<(Arc<str>, Time)>,
}

/// Word that another replica has written a game. It is a hint, and may be lost.
pub enum Notice {
    Changed(String),
    Ended(String),
    Deleted(String),
    /// Some notices are known to have been lost.
    Missed,
}

pub const UNFINISHED_COPY: &str =
    "holds a copy that has not finished; run the same `croupier copy` again, or wait for it";

/// Why a store cannot be opened by this release.
pub fn too_new(what: &str, found: i64, known: i64) -> String {
    format!("it is in {what} {found}, and this release reads up to {known}; run a newer release")
}
