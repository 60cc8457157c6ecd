//! What is settled when a game starts, and never changes.

use std::{collections::BTreeMap, num::NonZeroU32, sync::Arc};

use super::{Millis, Player, Receipt, Time};
use crate::{
    cards::Key,
    games::{FaceDown, Options, Shuffles, kit::Registry},
};

/// Of an id, a name or a label, in bytes.
pub const LONGEST_TEXT: usize = 128;
pub const MOST_LABELS: usize = 16;

#[derive(Debug)]
pub struct Setup {
    pub id: Arc<str>,
    /// As first seated.
    pub players: Vec<Player>,
    pub options: Options,
    pub draw_for_dealer: bool,
    /// By side. Empty if all start on zero.
    pub starting_scores: Box<[i32]>,
    /// The bots' chance comes from it, and in a seeded game the shuffles' too.
    pub key: Key,
    pub is_seeded: bool,
    /// Whether the caller chose the key or a deck, or the game is a copy of another.
    pub fixed_deal: bool,
    /// The packs of the first deals.
    pub decks: Vec<FaceDown>,
    pub verifiable_deals: bool,
    pub clocks: Clocks,
    pub absence: Absence,
    pub labels: Labels,
    pub imported: Option<Box<Imported>>,
}

/// How a game came to this engine, if it was not started here.
#[derive(Debug)]
pub struct Imported {
    /// The version that it came at. Its clock was stopped from then until `time`.
    pub version: u32,
    pub time: Time,
    pub receipt: Option<Receipt>,
    /// Of a copy: the id of the game that its cards were first dealt for.
    pub original: Option<Arc<str>>,
    /// Of a game that was cut back: those that came next in the original.
    pub shuffles: Shuffles,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Clocks {
    pub turn_timeout: Option<Millis>,
    /// See [`super::Table::bot_delay`].
    pub bot_delay: Option<Millis>,
    pub auto_advance: Option<Millis>,
    pub time_bank: Option<Millis>,
    pub time_increment: Millis,
}

/// What the table does about people who are not there. `engine.proto` says what each means. The default here is to
/// do nothing, as games that were stored without any of it do; a request's is to pause.
#[derive(Clone, Copy, Debug, Default)]
pub struct Absence {
    pub max_timeouts: Option<NonZeroU32>,
    /// If not, they go on autopilot.
    pub timeouts_resign: bool,
    pub pause_when_empty: bool,
    pub leaving_resigns: bool,
    pub max_pause: Option<Millis>,
    pub max_away: Option<Millis>,
}

impl Setup {
    /// A kit game is stored without its rules. This gives it them again, if they are among `games`.
    pub fn with_rules_from(mut self, games: &Registry) -> Self {
        if let Options::Kit(plan) = &mut self.options {
            *plan = games.reunite(plan);
        }
        self
    }

    /// How long an empty table waits.
    pub fn max_pause(&self) -> Millis {
        const A_DAY: Millis = 24 * 60 * 60 * 1_000;
        self.absence.max_pause.unwrap_or(A_DAY)
    }

    /// How long a person may be on autopilot before they resign; `None` is for ever.
    pub fn max_away(&self) -> Option<Millis> {
        let Absence { max_away, max_timeouts, timeouts_resign, .. } = self.absence;
        let as_long_as_timeouts = || Some(self.clocks.turn_timeout?.saturating_mul(max_timeouts?.get().into()));
        max_away.or_else(|| as_long_as_timeouts().filter(|_| timeouts_resign))
    }
}

/// The gateway's own keys and values, in order of key. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels(Arc<[(String, String)]>);

impl Labels {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn include(&self, wanted: &Self) -> bool {
        wanted.0.iter().all(|label| self.0.contains(label))
    }
}

impl From<BTreeMap<String, String>> for Labels {
    fn from(labels: BTreeMap<String, String>) -> Self {
        // Every empty one shares an allocation.
        if labels.is_empty() { Self::default() } else { Self(labels.into_iter().collect()) }
    }
}

impl From<&Labels> for BTreeMap<String, String> {
    fn from(labels: &Labels) -> Self {
        labels.0.iter().cloned().collect()
    }
}
