//! The lists that a game is in, and its line in them.

use std::sync::Arc;

use crate::{
    format::{self, Head},
    table::{Labels, Summary, Table},
};

/// A list is named by a term: this one, a player's id, or a label.
pub const EVERY_GAME: &str = "";

/// No id or label holds a tab, so none of these can be taken for an id.
pub fn label_terms(labels: &Labels) -> impl Iterator<Item = String> {
    labels.iter().map(|(key, value)| format!("{key}\t{value}"))
}

/// What a game is listed under now, besides [`EVERY_GAME`]: those seated, and its labels.
pub fn terms(table: &Table) -> impl Iterator<Item = Arc<str>> {
    table.seated().map(|player| player.id.clone()).chain(label_terms(&table.setup().labels).map(Arc::from))
}

/// Part of one list: the first `limit` ids from `from` on.
#[derive(Clone)]
pub struct Range {
    pub term: String,
    /// `None` for both kinds.
    pub finished: Option<bool>,
    /// Whether a player's list has the games that they have left.
    pub departed: bool,
    pub from: String,
    pub limit: usize,
}

impl Range {
    /// Finished games are listed apart from the others, so that no archive slows a search for games in play.
    pub fn kinds(&self) -> Vec<bool> {
        self.finished.map_or_else(|| vec![false, true], |finished| vec![finished])
    }

    /// Makes one list of what `read` gives for each of the [`Self::kinds`].
    pub fn merge<E>(&self, read: impl FnMut(bool) -> Result<Vec<Arc<str>>, E>) -> Result<Vec<Arc<str>>, E> {
        let mut ids = self.kinds().into_iter().map(read).collect::<Result<Vec<_>, E>>()?.concat();
        ids.sort();
        ids.truncate(self.limit);
        Ok(ids)
    }
}

/// What changes only with a game's seats.
#[derive(Clone, Debug, Hash)]
pub struct Seats {
    pub roster: Vec<u8>,
    /// Its [`terms`], a line each. None holds a line break.
    pub terms: String,
}

impl Seats {
    pub fn of(table: &Table) -> Self {
        Self { roster: format::encode_roster(&table.roster()), terms: Vec::from_iter(terms(table)).join("\n") }
    }
}

/// A line of a list, from the columns that every store has.
pub fn summary(id: &str, game: &str, head: Head, phase: &str, roster: &[u8], status: &[u8]) -> Summary {
    let (roster, status) = format::decode_roster(roster).zip(format::decode_status(status)).unwrap_or_else(|| {
        tracing::error!(game = id, "a game's line in the list is damaged, and is shown without its players");
        Default::default()
    });
    let (Head { version, updated }, phase) = (head, format::parse_phase(phase));
    Summary { id: id.into(), game: game.to_owned().into(), version, updated, phase, roster, status }
}
