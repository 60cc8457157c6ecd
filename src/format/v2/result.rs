//! A game's result as it is stored.

use std::{collections::BTreeMap, sync::Arc};

use prost::Message;

use super::values::{Problem, Stored, restore};
use crate::table::{self, Exit, Time};

#[derive(Clone, PartialEq, Message)]
pub struct GameResult {
    #[prost(string, tag = 1)]
    pub id: String,
    #[prost(string, tag = 2)]
    pub game: String,
    #[prost(btree_map = "string, string", tag = 3)]
    pub labels: BTreeMap<String, String>,
    #[prost(uint32, tag = 4)]
    pub version: u32,
    #[prost(int64, tag = 5)]
    pub started: i64,
    #[prost(int64, tag = 6)]
    pub ended: i64,
    #[prost(uint32, tag = 7)]
    pub reason: u32,
    #[prost(string, repeated, tag = 8)]
    pub winners: Vec<String>,
    #[prost(message, repeated, tag = 9)]
    pub standings: Vec<Standing>,
    #[prost(string, repeated, tag = 10)]
    pub waiting_for: Vec<String>,
    #[prost(bool, tag = 11)]
    pub paused: bool,
    /// [`Notes`], left encoded as a record's are.
    #[prost(bytes = "vec", tag = 15)]
    pub notes: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
struct Notes {
    /// Each has a number for each standing.
    #[prost(uint32, repeated, tag = 1)]
    turns: Vec<u32>,
    #[prost(uint32, repeated, tag = 2)]
    turns_away: Vec<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Standing {
    #[prost(string, tag = 1)]
    pub id: String,
    #[prost(uint32, optional, tag = 2)]
    pub bot: Option<u32>,
    #[prost(uint32, tag = 3)]
    pub side: u32,
    #[prost(sint32, tag = 4)]
    pub score: i32,
    #[prost(uint32, tag = 5)]
    pub rank: u32,
    #[prost(uint32, tag = 6)]
    pub exit: u32,
    #[prost(uint32, tag = 7)]
    pub timeouts: u32,
}

numbered!(Exit { Stayed = 0, Left = 1, Resigned = 2, Replaced = 3, Absent = 4 });

impl Stored for table::GameResult {
    type As = GameResult;

    fn store(&self) -> GameResult {
        let Self { id, game, labels, version, started, ended, reason, winners, standings, waiting_for, paused } = self;
        let ids = |ids: &[Arc<str>]| ids.iter().map(|id| id.to_string()).collect();
        let (turns, turns_away) = standings.iter().map(|standing| (standing.turns, standing.turns_away)).unzip();
        GameResult {
            id: id.to_string(),
            game: game.to_string(),
            labels: labels.into(),
            version: *version,
            started: started.0,
            ended: ended.0,
            reason: reason.store(),
            winners: ids(winners),
            standings: standings.store(),
            waiting_for: ids(waiting_for),
            paused: *paused,
            notes: Notes { turns, turns_away }.encode_to_vec(),
        }
    }

    fn restore(stored: GameResult) -> Result<Self, Problem> {
        let ids = |ids: Vec<String>| ids.into_iter().map(Arc::from).collect();
        let (mut standings, Notes { turns, turns_away }): (Vec<table::Standing>, _) =
            (restore(stored.standings)?, Notes::decode(&stored.notes[..]).unwrap_or_default());
        for (standing, counts) in standings.iter_mut().zip(turns.into_iter().zip(turns_away)) {
            (standing.turns, standing.turns_away) = counts;
        }
        Ok(Self {
            id: stored.id.into(),
            game: stored.game.into(),
            labels: stored.labels.into(),
            version: stored.version,
            started: Time(stored.started),
            ended: Time(stored.ended),
            reason: restore(stored.reason)?,
            winners: ids(stored.winners),
            standings,
            waiting_for: ids(stored.waiting_for),
            paused: stored.paused,
        })
    }
}

impl Stored for table::Standing {
    type As = Standing;

    fn store(&self) -> Standing {
        let Self { ref id, bot, side, score, rank, exit, timeouts, .. } = *self;
        Standing { id: id.to_string(), bot: bot.store(), side, score, rank, exit: exit.store(), timeouts }
    }

    fn restore(Standing { id, bot, side, score, rank, exit, timeouts }: Standing) -> Result<Self, Problem> {
        Ok(Self {
            id: id.into(),
            bot: restore(bot)?,
            side,
            score,
            rank,
            exit: restore(exit)?,
            timeouts,
            turns: 0,
            turns_away: 0,
        })
    }
}
