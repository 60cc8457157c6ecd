//! What a tally, an option or a move's choice can hold.

use serde::{Deserialize, Serialize};

use crate::{
    cards::{Card, Rank, Suit},
    seating::Seat,
};

/// A name that a game declares in its [`layout!`](crate::kit::layout): of an action, a stage, a part of a score, or
/// anything else. Clients see it in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word(pub(crate) u8);

#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    Number(i32),
    Flag(bool),
    Suit(Suit),
    Rank(Rank),
    Card(Card),
    Seat(Seat),
    Word(Word),
}

/// A move's, with any `None` last.
pub type Choices = [Option<Value>; 2];

/// A type that a tally or an option can have: `i32`, `bool`, or an `Option` of `i32`, [`Suit`], [`Rank`], [`Card`],
/// [`Seat`] or [`Word`]. A tally starts as 0, `false` or `None`.
pub trait Valued: Copy {
    #[doc(hidden)]
    fn from_value(value: Option<Value>) -> Self;
    #[doc(hidden)]
    fn into_value(self) -> Option<Value>;
}

macro_rules! optional {
    ($($kind:ident($type:ty)),+) => {$(
        impl Valued for Option<$type> {
            #[inline]
            fn from_value(value: Option<Value>) -> Self {
                if let Some(Value::$kind(value)) = value { Some(value) } else { None }
            }

            #[inline]
            fn into_value(self) -> Option<Value> {
                self.map(Value::$kind)
            }
        }
    )+};
}

optional!(Number(i32), Flag(bool), Suit(Suit), Rank(Rank), Card(Card), Seat(Seat), Word(Word));

macro_rules! with_default {
    ($($type:ty),+) => {$(
        impl Valued for $type {
            #[inline]
            fn from_value(value: Option<Value>) -> Self {
                Option::from_value(value).unwrap_or_default()
            }

            #[inline]
            fn into_value(self) -> Option<Value> {
                Some(self).into_value()
            }
        }
    )+};
}

with_default!(i32, bool, Word);
