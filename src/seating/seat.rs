//! A place at the table.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

pub const MAX_SEATS: usize = 6;

/// A place at the table.
// In Golf a seat keeps its number when an earlier one closes, until somebody joins and the table closes ranks. The index
// that clients see is worked out only for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Seat(u8);

impl Seat {
    pub(crate) const HOST: Self = Self(0);

    /// From 0, in the order of play.
    #[inline]
    pub fn number(self) -> usize {
        usize::from(self.0)
    }

    /// The seat `steps` further round a full table of `SEATS`.
    pub(crate) fn after<const SEATS: usize>(self, steps: usize) -> Self {
        const { assert!(SEATS <= MAX_SEATS) };
        Self(((self.number() + steps) % SEATS) as u8)
    }

    /// The seat `steps` further round a table of `players`, for up to one lap.
    #[inline]
    pub(crate) fn among(self, players: usize, steps: usize) -> Self {
        let number = self.number() + steps;
        Self(if number < players { number } else { number - players }.min(MAX_SEATS - 1) as u8)
    }
}

impl From<Seat> for u8 {
    fn from(seat: Seat) -> Self {
        seat.0
    }
}

impl TryFrom<u8> for Seat {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        if usize::from(number) < MAX_SEATS { Ok(Self(number)) } else { Err("no such seat") }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct SeatSet(u8);

impl SeatSet {
    pub const EMPTY: Self = Self(0);

    /// The first `count` seats.
    pub fn first(count: usize) -> Self {
        Self((1 << count.min(MAX_SEATS)) - 1)
    }

    pub fn contains(self, seat: Seat) -> bool {
        self.0 >> seat.0 & 1 == 1
    }

    pub fn without(self, seat: Seat) -> Self {
        Self(self.0 & !(1 << seat.0))
    }

    pub fn union(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub fn intersection(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub fn except(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn lowest(self) -> Option<Seat> {
        (!self.is_empty()).then(|| Seat(self.0.trailing_zeros() as u8))
    }

    /// In order of play, from the host's side of the table.
    pub fn iter(self) -> impl Iterator<Item = Seat> + Clone {
        let mut left = self.0;
        (0..self.len()).map(move |_| {
            let lowest = Seat(left.trailing_zeros() as u8);
            left &= left - 1;
            lowest
        })
    }

    /// The number that `seat` gets when these seats close ranks, if it is one of them.
    pub fn after_closing_ranks(self, seat: Seat) -> Option<Seat> {
        self.iter().position(|member| member == seat).map(|index| Seat(index as u8))
    }

    /// The first member after `seat`, wrapping round as far as `seat` itself.
    pub fn next_after(self, seat: Seat) -> Option<Seat> {
        (1..=MAX_SEATS).map(|steps| seat.after::<MAX_SEATS>(steps)).find(|&next| self.contains(next))
    }
}

impl FromIterator<Seat> for SeatSet {
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Self {
        Self(seats.into_iter().fold(0, |bits, seat| bits | 1 << seat.0))
    }
}

impl From<Seat> for SeatSet {
    fn from(seat: Seat) -> Self {
        Self(1 << seat.0)
    }
}

impl From<SeatSet> for u8 {
    fn from(seats: SeatSet) -> Self {
        seats.0
    }
}

impl TryFrom<u8> for SeatSet {
    type Error = &'static str;

    fn try_from(bits: u8) -> Result<Self, Self::Error> {
        if bits >> MAX_SEATS == 0 { Ok(Self(bits)) } else { Err("no such seat") }
    }
}

/// One value for each seat of a table of `SEATS`. A seat beyond them wraps round rather than panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BySeat<T, const SEATS: usize = MAX_SEATS>(pub [T; SEATS]);

impl<T: Default, const SEATS: usize> Default for BySeat<T, SEATS> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| T::default()))
    }
}

impl<T: Default> BySeat<T> {
    /// Moves the values of `open` to the first seats, in order, and clears the rest.
    pub fn close_ranks(&mut self, open: SeatSet) {
        let mut kept = open.iter().map(|seat| std::mem::take(&mut self[seat]));
        *self = Self(std::array::from_fn(|_| kept.next().unwrap_or_default()));
    }
}

impl<T, const SEATS: usize> Index<Seat> for BySeat<T, SEATS> {
    type Output = T;

    fn index(&self, seat: Seat) -> &T {
        &self.0[seat.number() % SEATS]
    }
}

impl<T, const SEATS: usize> IndexMut<Seat> for BySeat<T, SEATS> {
    fn index_mut(&mut self, seat: Seat) -> &mut T {
        &mut self.0[seat.number() % SEATS]
    }
}
