//! What a column is expected to count at the end of the round, by the house rules and the cards not yet seen.

use std::array;

use super::sight::Faces;
use crate::games::golf::{
    Options,
    face::{FACES, Face},
    grid::COLUMNS,
    scoring::{card_value, column_value},
};

/// A number for each face. The sums over faces are written so that the compiler does several at once.
pub type ByFace = [f32; FACES];

/// The chance that a hidden card is each face.
pub struct Odds(ByFace);

impl Odds {
    pub fn among(faces: impl Iterator<Item = Face>) -> Self {
        let mut counts = [0.0; FACES];
        faces.for_each(|face| counts[face.index()] += 1.0);
        let total = counts.iter().sum::<f32>().max(1.0);
        Self(counts.map(|count| count / total))
    }

    pub fn of(&self, face: Face) -> f32 {
        self.0[face.index()]
    }

    pub fn mean(&self, values: &ByFace) -> f32 {
        let lanes: [f32; 4] =
            array::from_fn(|lane| (0..4).map(|nth| self.0[4 * nth + lane] * values[4 * nth + lane]).sum());
        (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
    }
}

/// Unlike `f32::min` it makes no allowance for NaN, and so takes one instruction.
pub fn least(one: f32, other: f32) -> f32 {
    if one < other { one } else { other }
}

/// By the faces of a column's two cards, either of which may be [`Face::DOWN`].
#[derive(Clone)]
pub struct Prices([ByFace; FACES]);

impl Prices {
    /// With no turn left to change anything.
    pub fn at_the_end(options: &Options, odds: &Odds) -> Self {
        let (mut prices, down) = ([[0.0; FACES]; FACES], Face::DOWN.index());
        for one in Face::all() {
            Face::all().for_each(|other| prices[one.index()][other.index()] = column_value(options, one, other).into());
            let beside_hidden = odds.mean(&prices[one.index()]);
            (prices[one.index()][down], prices[down][one.index()]) = (beside_hidden, beside_hidden);
        }
        prices[down][down] = odds.mean(&prices[down]);
        Self(prices)
    }

    /// With hidden cards left out, as people add up a grid.
    pub fn as_shown(&self, options: &Options) -> Self {
        let (mut prices, down) = (self.0, Face::DOWN.index());
        for face in Face::all() {
            let value = card_value(options, face).into();
            (prices[face.index()][down], prices[down][face.index()]) = (value, value);
        }
        Self(prices)
    }

    /// With this chance, as well, of being offered one more card.
    pub fn hoping(&self, odds: &Odds, chance: f32) -> Self {
        let mut prices = self.0.map(|column| column.map(|price| (1.0 - chance) * price));
        for (hoped, now) in prices.iter_mut().zip(&self.0) {
            // The face on offer can go beside either card of the column, or be refused.
            for face in Face::all() {
                let (weight, beside_one, beside_other) =
                    (chance * odds.of(face), now[face.index()], &self.0[face.index()]);
                (0..FACES).for_each(|other| {
                    hoped[other] += weight * least(now[other], least(beside_one, beside_other[other]))
                });
            }
        }
        Self(prices)
    }

    /// What putting each face in place of `old` adds to the price of its column.
    #[inline]
    pub fn change(&self, mate: Face, old: Face) -> ByFace {
        let column = &self.0[mate.index()];
        array::from_fn(|face| column[face] - column[old.index()])
    }

    pub fn grid(&self, grid: &Faces) -> f32 {
        (0..COLUMNS).map(|top| self.0[grid[top].index()][grid[top + COLUMNS].index()]).sum()
    }
}
