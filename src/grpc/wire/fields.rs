//! The kinds of field that many requests share. Each is checked once, here, and trusted from then on.

use std::{collections::BTreeMap, ops::RangeInclusive};

use super::status::Invalid;
use crate::table::{ENGINE_PREFIX, LONGEST_TEXT, Labels, MOST_LABELS, Millis, Time};

const MAX_DURATION: Millis = 7 * 24 * 60 * 60 * 1_000;

/// An id or a name, which may be empty.
pub fn text(field: &str, value: &str) -> Result<(), Invalid> {
    if value.len() > LONGEST_TEXT {
        Err(Invalid::field(field, format!("is {} bytes long; the most is {LONGEST_TEXT}", value.len())))
    } else if value.contains(char::is_control) {
        Err(Invalid::field(field, "holds a control character; leave it out"))
    } else {
        Ok(())
    }
}

pub fn id(field: &str, value: &str) -> Result<(), Invalid> {
    if value.is_empty() { Err(Invalid::field(field, "is required")) } else { text(field, value) }
}

pub fn game_id(value: &str) -> Result<&str, Invalid> {
    id("game_id", value).map(|()| traced(value))
}

/// Names the game in the call's span.
pub fn traced(game_id: &str) -> &str {
    tracing::Span::current().record("game", game_id);
    game_id
}

pub fn optional_id(field: &str, value: String) -> Result<Option<String>, Invalid> {
    text(field, &value)?;
    Ok(Some(value).filter(|value| !value.is_empty()))
}

/// An id that the caller is bringing in.
pub fn new_id(field: &str, value: &str) -> Result<(), Invalid> {
    if value.starts_with(ENGINE_PREFIX) {
        return Err(Invalid::field(field, format!("begins {ENGINE_PREFIX:?}, as only the engine's own ids may")));
    }
    id(field, value)
}

pub fn labels(labels: &BTreeMap<String, String>) -> Result<Labels, Invalid> {
    if labels.len() > MOST_LABELS {
        return Err(Invalid::field("labels", format!("are {}; the most is {MOST_LABELS}", labels.len())));
    }
    for (key, value) in labels {
        id("labels.key", key)?;
        text(&format!("labels[{key:?}]"), value)?;
    }
    Ok(labels.clone().into())
}

pub fn number<T>(field: &str, value: Option<i32>, range: RangeInclusive<T>) -> Result<Option<T>, Invalid>
where
    T: TryFrom<i32> + PartialOrd + std::fmt::Display,
{
    let Some(value) = value else { return Ok(None) };
    let problem = || Invalid::field(field, format!("is {value}; it must be {} to {}", range.start(), range.end()));
    T::try_from(value).ok().filter(|value| range.contains(value)).map(Some).ok_or_else(problem)
}

pub fn player_count(listed: usize, game: &str, allowed: RangeInclusive<usize>) -> Result<(), Invalid> {
    let takes = match allowed.clone().into_inner() {
        _ if allowed.contains(&listed) => return Ok(()),
        (fewest, most) if fewest == most => most.to_string(),
        (fewest, most) => format!("{fewest} to {most}"),
    };
    Err(Invalid::field("players", format!("lists {listed}; {game} takes {takes}")).because("WRONG_PLAYER_COUNT"))
}

pub fn count(field: &str, value: i32) -> Result<u32, Invalid> {
    u32::try_from(value).map_err(|_| Invalid::field(field, format!("is {value}; it cannot be negative")))
}

pub fn version(field: &str, value: Option<i32>) -> Result<Option<u32>, Invalid> {
    value.map(|value| count(field, value)).transpose()
}

/// One at which a game has been.
pub fn past_version(value: Option<i32>) -> Result<Option<u32>, Invalid> {
    match version("version", value)? {
        Some(0) => Err(Invalid::field("version", "is 0; a game's first is 1")),
        version => Ok(version),
    }
}

/// A watch's `after_version` and `after_update_time`.
pub fn resumption(
    after: Option<i32>,
    time: Option<prost_types::Timestamp>,
) -> Result<(Option<u32>, Option<Time>), Invalid> {
    let after = version("after_version", after)?;
    if time.is_some() && after.unwrap_or(0) == 0 {
        return Err(Invalid::field("after_update_time", "has no effect without an after_version of 1 or more"));
    }
    Ok((after, time.map(|time| Time(time.seconds.saturating_mul(1_000)) + Millis::from(time.nanos) / 1_000_000)))
}

/// prost's own getters would turn an unknown number into the default.
pub fn choice<E: TryFrom<i32>>(field: &str, number: i32) -> Result<E, Invalid> {
    E::try_from(number).map_err(|_| Invalid::field(field, format!("is {number}, which is none of its enum's values")))
}

/// In milliseconds, rounded up, so that a very short one does not become zero.
pub fn duration(field: &str, value: Option<prost_types::Duration>) -> Result<Option<Millis>, Invalid> {
    let Some(prost_types::Duration { seconds, nanos }) = value else { return Ok(None) };
    let millis = seconds.saturating_mul(1_000).saturating_add((Millis::from(nanos) + 999_999) / 1_000_000);
    if seconds < 0 || !(0..1_000_000_000).contains(&nanos) || millis > MAX_DURATION {
        return Err(Invalid::field(field, "must be from zero to 7 days"));
    }
    Ok(Some(millis))
}
