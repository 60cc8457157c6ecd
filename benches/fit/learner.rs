//! Policy iteration. The network plays rounds against itself, straying as its ratings allow. At each choice, every move is played
//! out on the real cards, and the ratings are nudged towards the results. Since it is shown only what the mover knows, luck averages out.

use indicatif::ProgressIterator;
use rand::{Rng, RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::{
    games::network::{self, Features, Network, SCALE, WIDTH},
    seating::Sides,
};

/// The choices in each step.
const BATCH: usize = 4_096;
/// Adam's step size at the start, in the units of a weight; it falls evenly to nothing. Then its two rates of decay.
const RATE: f32 = 3.0;
const DECAY: [f32; 2] = [0.9, 0.995];
/// Each weight is drawn towards zero by this share of the step size, so that a rare feature stays quiet.
const SHRINKING: f32 = 0.0003;
const FIRST_WEIGHTS: f32 = 16.0;
/// The share of attention that is spread evenly over the moves. The rest goes to those that are likely to be played.
const EVENLY: f32 = 0.1;

/// A round of some game, with all its cards known.
pub trait Round: Sized {
    type Position: Features;
    type Play: Features;
    type Move: Copy;
    /// A move that is worth this much more than another is rated [`SCALE`] higher.
    const UNIT: f32;
    /// As the weights in `src/` were fitted.
    const STEPS: u64;

    fn deal(sides: Sides, rng: &mut impl Rng) -> Self;
    /// The mover's choices, as the network is told of them. `None` once the round is over.
    fn choices(&self) -> Option<Choices<Self>>;
    fn play(&mut self, play: Self::Move);
    /// What `play` comes to for the mover, if the network's first choices follow.
    fn play_out(&self, play: Self::Move, network: &Network<Self::Position, Self::Play>) -> f32;
}

pub struct Choices<R: Round> {
    pub position: R::Position,
    pub moves: Vec<(R::Move, R::Play)>,
}

/// Returns the weights as [`Network::read`] takes them.
pub fn fit<R: Round>(sides: Sides, steps: Option<u64>, seed: u64) -> String {
    let steps = steps.unwrap_or(R::STEPS);
    let (rng, mut network) = (&mut Xoshiro256PlusPlus::seed_from_u64(seed), Network::read(""));
    let first = |_| Weight { value: rng.random_range(-FIRST_WEIGHTS..FIRST_WEIGHTS), moments: [0.0; 2] };
    let mut weights = Vec::from_iter((0..network.rows.len() * WIDTH).map(first));
    let mut gradient = vec![[0.0; WIDTH]; network.rows.len()];
    for step in (0..steps as usize).progress() {
        let mut choices = 0;
        while choices < BATCH {
            choices += study(R::deal(sides, rng), &network, &mut gradient, rng);
        }
        let rate = RATE * (1.0 - step as f32 / steps as f32) * (step as f32 / 50.0).min(1.0);
        let places = network.rows.as_flattened_mut().iter_mut().zip(gradient.as_flattened_mut());
        for (weight, (rounded, slope)) in weights.iter_mut().zip(places) {
            *rounded = weight.climb(std::mem::take(slope), rate).round() as i16;
        }
    }
    let lines = Network::<R::Position, R::Play>::labels().zip(network.rows);
    lines.map(|(label, row)| row.iter().fold(label, |line, weight| format!("{line} {weight}")) + "\n").collect()
}

/// Plays `round` out, and adds what each choice teaches to `gradient`. Returns the number of choices.
fn study<R: Round>(
    mut round: R,
    network: &Network<R::Position, R::Play>,
    gradient: &mut [[f32; WIDTH]],
    rng: &mut impl Rng,
) -> usize {
    let mut count = 0;
    while let Some(Choices { position, moves }) = round.choices() {
        if let [(only, _)] = moves[..] {
            round.play(only);
            continue;
        }
        let sums = Vec::from_iter(moves.iter().map(|(_, play)| play).map(network.sums(&position)));
        let ratings = Vec::from_iter(sums.iter().map(network::rating));
        let chance = |&rating: &i32| 1.0 / ratings.iter().map(|&other| network::odds(other, rating)).sum::<f32>();
        let chances =
            Vec::from_iter(ratings.iter().map(|rating| (1.0 - EVENLY) * chance(rating) + EVENLY / moves.len() as f32));

        // Least squares, on how far each rating is from its result, apart from what they all share.
        let error = |(&(play, _), &rating): (&(R::Move, _), &i32)| {
            round.play_out(play, network) / R::UNIT - rating as f32 / SCALE
        };
        let errors = Vec::from_iter(moves.iter().zip(&ratings).map(error));
        let shared: f32 = errors.iter().zip(&chances).map(|(error, chance)| error * chance).sum();
        for (nth, (_, play)) in moves.iter().enumerate() {
            let pull = chances[nth] * (errors[nth] - shared);
            let slopes: [f32; WIDTH] =
                std::array::from_fn(|sum| f32::from(sums[nth][sum] > 0) * if sum < WIDTH / 2 { pull } else { -pull });
            for (first, rows) in [(0, position.rows().as_ref()), (R::Position::ROWS, play.rows().as_ref())] {
                for row in rows {
                    gradient[first + row].iter_mut().zip(slopes).for_each(|(total, slope)| *total += slope);
                }
            }
        }

        let mut lot = rng.random::<f32>();
        let drawn = chances.iter().position(|chance| {
            lot -= chance;
            lot < 0.0
        });
        round.play(moves[drawn.unwrap_or(0)].0);
        count += 1;
    }
    count
}

struct Weight {
    value: f32,
    /// Running means of its slope, and of the slope's square.
    moments: [f32; 2],
}

impl Weight {
    /// One step of Adam.
    fn climb(&mut self, slope: f32, rate: f32) -> f32 {
        let [mean, square] = &mut self.moments;
        *mean = DECAY[0] * *mean + (1.0 - DECAY[0]) * slope;
        *square = DECAY[1] * *square + (1.0 - DECAY[1]) * slope * slope;
        self.value += rate * (*mean / (square.sqrt() + 1.0) - SHRINKING * self.value);
        self.value
    }
}
