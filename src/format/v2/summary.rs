//! What lists a game. Nothing is played from it, so what a newer release has added is skipped.

use std::collections::BTreeMap;

use prost::Message;

use super::{
    setup::Player,
    values::{Stored, restore},
};
use crate::{games::Skill, table};

#[derive(Clone, PartialEq, Message)]
pub struct Roster {
    #[prost(message, repeated, tag = 1)]
    pub players: Vec<Player>,
    #[prost(btree_map = "string, string", tag = 2)]
    pub labels: BTreeMap<String, String>,
    #[prost(sint64, optional, tag = 3)]
    pub turn_timeout: Option<i64>,
    #[prost(string, repeated, tag = 4)]
    pub departed_winners: Vec<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Status {
    #[prost(uint32, tag = 1)]
    pub round: u32,
    /// A bit for each place in the roster, as in `winners`.
    #[prost(uint32, tag = 2)]
    pub waiting_for: u32,
    #[prost(sint64, optional, tag = 3)]
    pub clock: Option<i64>,
    #[prost(bool, tag = 4)]
    pub paused: bool,
    #[prost(uint32, tag = 5)]
    pub winners: u32,
    #[prost(uint32, optional, tag = 6)]
    pub end_reason: Option<u32>,
    #[prost(sint64, optional, tag = 7)]
    pub imported: Option<i64>,
}

impl From<&table::Roster> for Roster {
    fn from(table::Roster { players, labels, turn_timeout, departed_winners }: &table::Roster) -> Self {
        let departed_winners = departed_winners.iter().map(|id| id.to_string()).collect();
        Self { players: players.store(), labels: labels.into(), turn_timeout: *turn_timeout, departed_winners }
    }
}

impl From<Roster> for table::Roster {
    /// A newer release's kind of bot is listed as the normal one.
    fn from(Roster { players, labels, turn_timeout, departed_winners }: Roster) -> Self {
        let departed_winners = departed_winners.into_iter().map(Into::into).collect();
        let player = |Player { id, name, bot }| table::Player {
            id: id.into(),
            name: name.into(),
            bot: restore(bot).unwrap_or(Some(Skill::Normal)),
        };
        Self {
            players: players.into_iter().map(player).collect(),
            labels: labels.into(),
            turn_timeout,
            departed_winners,
        }
    }
}

impl From<table::Status> for Status {
    fn from(table::Status { round, waiting_for, clock, imported, paused, winners, end_reason }: table::Status) -> Self {
        Self {
            round,
            waiting_for: waiting_for.store(),
            clock,
            imported: imported.map(|time| time.0),
            paused,
            winners: winners.store(),
            end_reason: end_reason.store(),
        }
    }
}

impl From<Status> for table::Status {
    fn from(Status { round, waiting_for, clock, imported, paused, winners, end_reason }: Status) -> Self {
        Self {
            round,
            waiting_for: restore(waiting_for).unwrap_or_default(),
            clock,
            imported: imported.map(table::Time),
            paused,
            winners: restore(winners).unwrap_or_default(),
            end_reason: restore(end_reason).unwrap_or_default(),
        }
    }
}
