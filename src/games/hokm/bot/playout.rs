//! Playing a guess out to the end of the hand, and saying what that end is worth.

use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{habit, reading::Reading, sampler::Guess};
use crate::{
    games::{
        Hands,
        hokm::{Board, Options, View, scoring},
        search::{Measure, chance_of_winning},
    },
    seating::{BySide, Seat, SeatSet, Side},
};

/// What a trick is worth beside the hand. A wide win is likelier than a narrow one to survive a wrong guess.
const TRICK: f32 = 0.03;
/// The standard deviation of what one hand adds to a lead. It allows for runs, since a Hakem who wins stays Hakem.
const HAND_DEVIATION: f32 = 1.38;
/// A hand scores from 1 to 3; a baam is counted as one more.
const BAAM: usize = 4;

pub struct Referee {
    pub options: Options,
    hakem: Seat,
    pub side: Side,
    /// Our chance of the game after each side has scored each number of points. For a bot, it is in units of what this hand has at stake.
    pub chances: BySide<[f32; BAAM + 1]>,
    trick: f32,
    /// The cards played and rated so far.
    pub effort: usize,
}

impl Referee {
    pub fn new(view: &View, seat: Seat, measure: Measure) -> Self {
        let (side, mut chances) = (view.sides.of(seat), BySide::<[f32; BAAM + 1]>::default());
        for winners in view.sides.all() {
            chances[winners] = std::array::from_fn(|points| chance_after(view, side, winners, points));
        }
        let referee = Self { options: view.options, hakem: view.hakem, side, chances, trick: 0.0, effort: 0 };
        if measure == Measure::WinChance {
            return referee;
        }
        let after_a_loss = view.sides.rivals(side).map(|rival| chances[rival][1]).fold(1.0, f32::min);
        let stake = (chances[side][1] - after_a_loss).max(1e-4);
        chances.0.as_flattened_mut().iter_mut().for_each(|chance| *chance = (*chance - after_a_loss) / stake);
        Self { chances, trick: TRICK, ..referee }
    }

    /// From the first lead.
    pub fn play_out(&mut self, board: Board, hands: Hands, play_seed: u64) -> f32 {
        self.play_on(board, Reading::new(self.hakem), Guess { hands, erratic: SeatSet::EMPTY, play_seed })
    }

    pub fn play_on(&mut self, mut board: Board, mut reading: Reading, guess: Guess) -> f32 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(guess.play_seed);
        let network = habit::network(board.sides());
        let winners = board.play_out(guess.hands, self.options.baam, |board, hand| {
            self.effort += 1;
            if guess.erratic.contains(board.trick.turn()) {
                return board.trick.playable(hand).pick(&mut rng);
            }
            habit::play(network, board, &reading, hand, &mut self.effort).inspect(|&card| reading.note(board, card))
        });
        winners.map_or(0.0, |winners| self.worth(&board, winners))
    }

    /// What a hand that has ended so is worth.
    pub fn worth(&self, board: &Board, winners: Side) -> f32 {
        let is_baam = self.options.baam && board.has_taken_every_trick(winners);
        let points = if is_baam { BAAM } else { scoring::points(self.options, board, winners, self.hakem).into() };
        let margin = self.trick * (7.0 - f32::from(board.conceded_by(winners) / (board.sides().count() as u8 - 1)));
        self.chances[winners][points] + if winners == self.side { margin } else { -margin }
    }
}

/// `side`'s chance of the game, once `winners` have scored `points`. A side that has resigned is no rival.
fn chance_after(view: &View, side: Side, winners: Side, points: usize) -> f32 {
    let target = f32::from(view.options.target_points);
    let total = |of: Side| f32::from(view.points[of]) + if of == winners { points as f32 } else { 0.0 };
    let rivals = view.sides.among(view.contenders).filter(|&other| other != side);
    let counts = winners == side || rivals.clone().any(|rival| rival == winners);
    if counts && (points == BAAM || total(winners) >= target) {
        return f32::from(winners == side);
    }
    let hands_left = 2.0 * target - total(side) - rivals.clone().map(total).fold(0.0, f32::max) - 1.0;
    chance_of_winning(rivals.map(|rival| total(side) - total(rival)), HAND_DEVIATION * hands_left.max(1.0).sqrt())
}
