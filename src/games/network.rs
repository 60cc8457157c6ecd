//! A small network that rates moves by their named features. `cargo bench --bench fit` fits its weights by self-play.
//!
//! Each feature has a few values, and each value a row of weights. A move's rows, and those of its position, are added up. Each
//! sum that is above zero then counts for the move if it is in the first half of the row, and against it if it is in the second.
//! Weights are whole numbers, so a rating is the same on every machine.

use std::marker::PhantomData;

pub const WIDTH: usize = 32;
pub type Row = [i16; WIDTH];
/// A move that is rated this much higher than another is e times as likely to be played.
pub const SCALE: f32 = 128.0;

/// A description in small whole numbers. [`features!`] implements it.
pub trait Features {
    /// Each feature's name, and how many values it has. The last value also stands for any greater one.
    const NAMES: &[(&str, usize)];
    const ROWS: usize;
    /// The row of each feature's value, counting from 0.
    fn rows(&self) -> impl AsRef<[usize]>;
}

/// Declares a struct of features, each as `name: number of values`.
macro_rules! features {
    ($(#[$about:meta])* $name:ident { $($(#[$meaning:meta])* $feature:ident: $values:literal,)+ }) => {
        $(#[$about])*
        pub struct $name { $($(#[$meaning])* $feature: usize,)+ }

        impl $crate::games::network::Features for $name {
            const NAMES: &[(&str, usize)] = &[$((stringify!($feature), $values)),+];
            const ROWS: usize = 0 $(+ $values)+;

            #[inline(always)]
            fn rows(&self) -> impl AsRef<[usize]> {
                let mut end = 0;
                [$({
                    end += $values;
                    end - $values + self.$feature.min($values - 1)
                }),+]
            }
        }
    };
}
pub(crate) use features;

/// The weights for positions described by `P`, and moves described by `M`.
pub struct Network<P, M> {
    /// Those of `P`, and then those of `M`.
    pub rows: Vec<Row>,
    features: PhantomData<fn(P, M)>,
}

impl<P: Features, M: Features> Network<P, M> {
    /// What each row is for, such as `trumps_held=3`.
    pub fn labels() -> impl Iterator<Item = String> {
        let features = P::NAMES.iter().chain(M::NAMES);
        features.flat_map(|&(name, values)| (0..values).map(move |value| format!("{name}={value}")))
    }

    /// From a line for each row, in order: its label, and its weights. A row that is not there is left at zero.
    pub fn read(text: &str) -> Self {
        let mut rows = vec![[0; WIDTH]; P::ROWS + M::ROWS];
        for ((row, label), line) in rows.iter_mut().zip(Self::labels()).zip(text.lines()) {
            let weights = line.strip_prefix(&label).unwrap_or_default().split_whitespace();
            row.iter_mut().zip(weights).for_each(|(place, weight)| *place = weight.parse().unwrap_or(0));
        }
        Self { rows, features: PhantomData }
    }

    /// Gives the sums for each move in `position`.
    #[inline]
    pub fn sums(&self, position: &P) -> impl Fn(&M) -> Row + use<'_, P, M> {
        let (of_positions, of_moves) = self.rows.split_at(P::ROWS);
        let shared = add([0; WIDTH], of_positions, position);
        move |play| add(shared, of_moves, play)
    }

    /// Rates each move in `position`. Only the differences between ratings mean anything.
    #[inline]
    pub fn rater(&self, position: &P) -> impl Fn(&M) -> i32 + use<'_, P, M> {
        let sums = self.sums(position);
        move |play| rating(&sums(play))
    }
}

#[inline(always)]
fn add<F: Features>(mut sums: Row, rows: &[Row], features: &F) -> Row {
    for &row in features.rows().as_ref() {
        for nth in 0..WIDTH {
            sums[nth] = sums[nth].wrapping_add(rows[row][nth]);
        }
    }
    sums
}

#[inline]
pub fn rating(sums: &Row) -> i32 {
    (0..WIDTH / 2).map(|nth| i32::from(sums[nth].max(0) - sums[WIDTH / 2 + nth].max(0))).sum()
}

/// How many times likelier than a move rated `other` is one rated `rating`.
pub fn odds(rating: i32, other: i32) -> f32 {
    ((rating - other) as f32 / SCALE).min(30.0).exp()
}

#[cfg(test)]
impl<P: Features, M: Features> Network<P, M> {
    /// Panics unless `text` has a whole row for each value of today's features, in their order.
    pub fn check(text: &str) {
        let line = |(label, row): (String, Row)| row.iter().fold(label, |line, weight| format!("{line} {weight}"));
        assert_eq!(Vec::from_iter(text.lines()), Vec::from_iter(Self::labels().zip(Self::read(text).rows).map(line)));
    }
}
