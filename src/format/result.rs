//! A result, between a format number and a checksum. Money may be paid on it, so it is read whole or not at all.

use prost::Message;

use super::{
    block::{FORMAT, checksum},
    v2::{self, Problem, Stored},
};
use crate::table::GameResult;

pub fn encode_result(result: &GameResult) -> Vec<u8> {
    let mut bytes = vec![FORMAT];
    result.store().encode_raw(&mut bytes);
    bytes.extend(checksum("", 0, &bytes));
    bytes
}

pub fn decode_result(bytes: &[u8]) -> Result<GameResult, Problem> {
    match bytes.split_last_chunk().filter(|&(bytes, sum)| *sum == checksum("", 0, bytes)) {
        Some(([FORMAT, body @ ..], _)) => GameResult::restore(v2::decode(body)?),
        Some(([format, ..], _)) if *format > FORMAT => Err(Problem::Unknown),
        _ => Err(Problem::Malformed),
    }
}
