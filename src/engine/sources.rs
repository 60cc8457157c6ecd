//! What the pure rules are given from outside: their shuffles, and their bots' choices.

use std::sync::Arc;

use super::error::{Error, contain};
use crate::{
    cards::{Card, Key, Seed},
    games::{
        Move, Refusal, Shuffler, Skill,
        kit::{self, Fault},
    },
    seating::Seat,
    table::{Actor, Change, Command, Setup, Table, TableRefusal, Time},
};

/// A bot's choice, to be worked out later and elsewhere.
pub type Thought = Box<dyn FnOnce() -> Option<Move> + Send>;

/// Prepares a bot's choice for a seat.
pub type BotFn = fn(&Table, Seat, Skill) -> Thought;

/// Tests replace these with ones that fail.
#[derive(Clone, Copy)]
pub struct Sources {
    pub bot: BotFn,
    pub shuffler: fn(&Setup) -> &dyn Shuffler,
}

impl Sources {
    pub const REAL: Self = Self { bot: think, shuffler: |setup| if setup.is_seeded { &setup.key } else { &Fresh } };

    pub(super) fn start(self, setup: &Arc<Setup>, now: Time) -> Result<Box<Change>, Error> {
        ask_rules(&setup.id, || Table::start_with((self.shuffler)(setup), setup.clone(), now))
    }

    pub(super) fn decide(
        self,
        table: &Table,
        command: &Command,
        actor: Actor,
        now: Time,
    ) -> Result<Box<Change>, Error> {
        let decide = || table.decide_with((self.shuffler)(table.setup()), command, actor, now);
        ask_rules(table.id(), || decide().map_err(|refusal| table.explain(refusal)))
    }
}

/// The log gets the cause of any fault, since a kit game's bots run its author's code.
fn think(table: &Table, seat: Seat, skill: Skill) -> Thought {
    let (id, thought) = (table.id().clone(), table.thought(seat, skill));
    let log = move |Fault(cause): &Fault| tracing::error!(game = ?id, ?cause, "a bot has met a fault");
    Box::new(move || kit::contain(thought).inspect_err(log).ok()?)
}

/// The rules work on a copy, so a fault in them leaves nothing half done.
fn ask_rules(id: &str, decide: impl FnOnce() -> Result<Change, TableRefusal>) -> Result<Box<Change>, Error> {
    let outcome = contain(|| decide().map(Box::new)).and_then(|decided| Ok(decided?));
    match &outcome {
        Err(Error::Refused(TableRefusal::Rules(Refusal::Fault(Fault(cause))))) => {
            tracing::error!(game = ?id, ?cause, "the rules have failed");
        }
        Err(cause @ (Error::Internal | Error::Refused(TableRefusal::RulesFault(_)))) => {
            tracing::error!(game = ?id, %cause, "the rules have failed");
        }
        _ => {}
    }
    outcome
}

/// Takes a new key for each use. Nothing that is stored then foretells a shuffle, so a restored backup does not deal
/// the cards that its players have already seen.
struct Fresh;

impl Fresh {
    /// `rand::random` is ChaCha, keyed and rekeyed with 256 bits from the system.
    fn key() -> Key {
        Key::new(rand::random())
    }
}

impl Shuffler for Fresh {
    fn shuffle(&self, deal: u32, seed: Option<Seed>, nth: u32, cards: Vec<Card>) -> Vec<Card> {
        Self::key().shuffle(deal, seed, nth, cards)
    }

    fn deal_key(&self, _: u32) -> Key {
        Self::key()
    }

    fn cut(&self, _: u32) -> [u8; 32] {
        rand::random()
    }
}
