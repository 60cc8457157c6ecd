//! Who scores together, at a table of two to four whose seats never close.

use std::ops::{Index, IndexMut, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::{Seat, SeatSet};

const MAX_SIDES: usize = 3;

/// Sides are numbered in the order of their first seats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Side(u8);

impl From<Side> for u8 {
    fn from(side: Side) -> Self {
        side.0
    }
}

impl TryFrom<u8> for Side {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        if usize::from(number) < MAX_SIDES { Ok(Self(number)) } else { Err("no such side") }
    }
}

/// With four players, seats 0 and 2 against seats 1 and 3. With two or three, each player alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sides {
    players: u8,
}

impl Sides {
    pub const MAX_PLAYERS: usize = 4;
    pub const PLAYERS: RangeInclusive<usize> = 2..=Self::MAX_PLAYERS;

    /// Any other number of players is taken for the nearest of [`Self::PLAYERS`].
    pub fn new(players: usize) -> Self {
        Self { players: players.clamp(2, Self::MAX_PLAYERS) as u8 }
    }

    pub fn players(self) -> usize {
        self.players.into()
    }

    pub fn count(self) -> usize {
        if self.players == 3 { 3 } else { 2 }
    }

    pub fn all(self) -> impl Iterator<Item = Side> + Clone {
        (0..self.count() as u8).map(Side)
    }

    pub fn rivals(self, side: Side) -> impl Iterator<Item = Side> + Clone {
        self.all().filter(move |&other| other != side)
    }

    pub fn of(self, seat: Seat) -> Side {
        let number = u8::from(seat);
        Side(if self.players == 3 { number.min(2) } else { number % 2 })
    }

    pub fn seats(self, side: Side) -> SeatSet {
        SeatSet::first(self.players()).iter().filter(|&seat| self.of(seat) == side).collect()
    }

    /// The sides whose points count, given their seats.
    pub fn among(self, contenders: SeatSet) -> impl Iterator<Item = Side> + Clone {
        self.all().filter(move |side| contenders.iter().any(|seat| self.of(seat) == *side))
    }

    /// The seat `steps` further round. Playouts do this for every card, so it divides only by constants.
    pub fn after(self, seat: Seat, steps: usize) -> Seat {
        match self.players {
            4 => seat.after::<4>(steps),
            3 => seat.after::<3>(steps),
            _ => seat.after::<2>(steps),
        }
    }

    pub fn partner(self, seat: Seat) -> Option<Seat> {
        (self.players == 4).then(|| self.after(seat, 2))
    }

    /// The side with the most of what `counts` counts; but of three, the third if two tie for it.
    pub fn with_most(self, counts: BySide<u8>) -> Option<Side> {
        let most = self.all().map(|side| counts[side]).max()?;
        let tied = self.all().filter(|&side| counts[side] == most).count() > 1;
        self.all().find(|&side| (counts[side] == most) != tied)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BySide<T>(pub [T; MAX_SIDES]);

impl<T> Index<Side> for BySide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self.0[usize::from(side.0)]
    }
}

impl<T> IndexMut<Side> for BySide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self.0[usize::from(side.0)]
    }
}
