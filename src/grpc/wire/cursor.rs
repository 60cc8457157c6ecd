//! The cursors of WatchResults, as text.

use crate::store::ResultCursor;

pub fn render(ResultCursor { number, token }: ResultCursor) -> String {
    format!("{number:016x}{token:016x}")
}

pub fn parse(text: &str) -> Option<ResultCursor> {
    let both = u128::from_str_radix(text, 16).ok()?;
    Some(ResultCursor { number: (both >> 64) as i64, token: both as i64 }).filter(|&cursor| render(cursor) == text)
}
