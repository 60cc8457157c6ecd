//! StartGame's clocks, and what is done about absence. A setting that could have no effect is refused, since whoever sent
//! it is counting on one.

use super::{fields, status::Invalid};
use crate::{
    proto::{self, OnTimeouts},
    table::{Absence, Clocks, Millis},
};

/// Each rule is a field that is set or not, and what it needs, which is there or not.
fn check_needs<const N: usize>(rules: [(&str, bool, &str, bool); N]) -> Result<(), Invalid> {
    let idle = rules.into_iter().find(|&(_, is_set, _, is_there)| is_set && !is_there);
    idle.map_or(Ok(()), |(field, _, needed, _)| Err(Invalid::field(field, format!("has no effect without {needed}"))))
}

pub fn clocks(request: &proto::StartGameRequest) -> Result<Clocks, Invalid> {
    let clocks = Clocks {
        turn_timeout: fields::duration("turn_timeout", request.turn_timeout)?.filter(|&timeout| timeout > 0),
        bot_delay: fields::duration("bot_delay", request.bot_delay)?,
        auto_advance: fields::duration("auto_advance", request.auto_advance)?,
        time_bank: fields::duration("time_bank", request.time_bank)?,
        time_increment: fields::duration("time_increment", request.time_increment)?.unwrap_or(0),
    };
    check_needs([
        ("time_bank", clocks.time_bank.is_some(), "a turn_timeout", clocks.turn_timeout.is_some()),
        ("time_increment", clocks.time_increment > 0, "a time_bank, which may be zero", clocks.time_bank.is_some()),
    ])?;
    Ok(clocks)
}

/// Zero would end games at once, where a caller may well mean no limit by it.
fn limit(field: &str, asked: Option<prost_types::Duration>) -> Result<Option<Millis>, Invalid> {
    match fields::duration(field, asked)? {
        Some(0) => Err(Invalid::field(field, "must be more than zero, or unset")),
        limit => Ok(limit),
    }
}

pub fn absence(asked: proto::Absence, clocks: Clocks) -> Result<Absence, Invalid> {
    let on_timeouts: OnTimeouts = fields::choice("absence.on_timeouts", asked.on_timeouts)?;
    let absence = Absence {
        max_timeouts: fields::count("absence.max_timeouts", asked.max_timeouts)?.try_into().ok(),
        timeouts_resign: on_timeouts == OnTimeouts::Resign,
        pause_when_empty: asked.pause_when_empty.unwrap_or(true),
        leaving_resigns: asked.leaving_resigns,
        max_pause: limit("absence.max_pause", asked.max_pause)?,
        max_away: limit("absence.max_away", asked.max_away)?,
    };
    check_needs([
        ("absence.max_timeouts", absence.max_timeouts.is_some(), "a turn_timeout", clocks.turn_timeout.is_some()),
        ("absence.on_timeouts", on_timeouts != OnTimeouts::Unspecified, "max_timeouts", absence.max_timeouts.is_some()),
        ("absence.max_pause", absence.max_pause.is_some(), "pause_when_empty", absence.pause_when_empty),
    ])?;
    Ok(absence)
}
