//! What a store holds beside the blocks: what lists a game without loading it, and the account of outages.
//! Nothing is played from these, so what a newer release has added to them is skipped.

use prost::Message;

use super::{v1, v2};
use crate::{
    games::Phase,
    table::{Downtime, Outage, Roster, Status, Time},
};

macro_rules! phases {
    ($($phase:ident: $name:literal),+ $(,)?) => {
        pub fn phase_name(phase: Phase) -> &'static str {
            match phase { $(Phase::$phase => $name),+ }
        }

        /// A newer release's phase is listed as play.
        pub fn parse_phase(name: &str) -> Phase {
            match name { $($name => Phase::$phase,)+ _ => Phase::Playing }
        }
    };
}

phases! {
    AwaitingDeal: "awaiting_deal",
    TrumpSelection: "trump_selection",
    Discarding: "discarding",
    Drawing: "drawing",
    InitialFlip: "initial_flip",
    Playing: "playing",
    FinalTurn: "final_turn",
    RoundOver: "round_over",
    GameOver: "game_over",
}

pub fn encode_roster(roster: &Roster) -> Vec<u8> {
    v2::Roster::from(roster).encode_to_vec()
}

pub fn decode_roster(bytes: &[u8]) -> Option<Roster> {
    v2::Roster::decode(bytes).ok().map(Roster::from)
}

pub fn encode_status(status: Status) -> Vec<u8> {
    v2::Status::from(status).encode_to_vec()
}

pub fn decode_status(bytes: &[u8]) -> Option<Status> {
    v2::Status::decode(bytes).ok().map(Status::from)
}

/// From format 1. One that is damaged becomes empty.
pub fn upgrade_roster(bytes: &[u8]) -> Vec<u8> {
    v1::upgrade_roster(bytes).unwrap_or_default().encode_to_vec()
}

/// Each outage's two times, in order.
pub fn encode_downtime(downtime: &Downtime) -> Vec<u8> {
    downtime.iter().flat_map(|outage| [outage.from.0, outage.to.0]).flat_map(i64::to_le_bytes).collect()
}

pub fn decode_downtime(bytes: &[u8]) -> Downtime {
    let time = |bytes: [u8; 8]| Time(i64::from_le_bytes(bytes));
    bytes.as_chunks().0.as_chunks().0.iter().map(|&[from, to]| Outage { from: time(from), to: time(to) }).collect()
}
