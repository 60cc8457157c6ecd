//! What the strong bots share: judging a result by the game and not the round, and choosing among noisy playouts.

/// The worse half of the challengers is dropped after each stage, so most of the effort goes to the close calls.
const STAGES: usize = 4;
/// A challenger that is this many standard errors behind habit is tried no more, once there are enough observations to tell.
const HOPELESS: f32 = 3.0;
const ENOUGH: f32 = 8.0;
/// By how many standard errors a move must beat habit if it looks just as good, and if it looks foolish. Among thousands of
/// moves that are a little worse, hardly one is lucky enough for the second.
const LEAST_PROOF: f32 = 0.5;
const MOST_PROOF: f32 = 4.0;
/// What a point of lead is worth beside the whole game.
const POINT: f32 = 0.0005;

/// The chance of ending ahead of every rival, given a lead over each and the standard deviation of what may yet be
/// added to a lead. When nothing may, it is 1 or 0, with a tie shared.
pub fn chance_of_winning(leads: impl IntoIterator<Item = f32>, deviation: f32) -> f32 {
    // At this scale a logistic curve is within 1% of a normal distribution.
    let scale = (deviation / 1.7).max(0.05);
    1.0 / (1.0 + leads.into_iter().map(|lead| (-lead / scale).exp()).sum::<f32>())
}

/// What a playout is scored by.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    /// What a bot plays for: the game above all, but with some regard for the margin.
    Worth,
    /// The chance of winning the game, and nothing else.
    WinChance,
}

impl Measure {
    /// What a lead of so many `points` adds to the chance of winning. It decides only once the game is as good as won or lost.
    pub fn margin(self, points: f32) -> f32 {
        if self == Self::Worth { POINT * points } else { 0.0 }
    }
}

/// A position with hidden cards, which can be guessed and then played out.
pub trait Playouts {
    type Move: Copy + PartialEq;
    /// How many guesses in a row count as one observation. It is more than 1 if each guess resembles the one before.
    const RUN: usize = 1;

    /// Makes a fresh guess at the hidden cards.
    fn guess(&mut self);
    /// What `play` comes to under that guess; the more, the better.
    fn worth(&mut self, play: Self::Move) -> f32;
    /// The work done so far, which each guess must add to. It is a count and never a time, so that a seeded game repeats.
    fn effort(&self) -> usize;
}

/// A move's gains over habit, observation by observation.
struct Challenger<M> {
    play: M,
    /// By how many standard errors it must be ahead.
    proof: f32,
    latest: f32,
    sum: f32,
    sum_of_squares: f32,
}

impl<M> Challenger<M> {
    /// The total gain, moved by that many of its standard errors.
    fn bound(&self, errors: f32, observations: f32) -> f32 {
        let spread = (self.sum_of_squares - self.sum * self.sum / observations).max(0.0);
        let variance =
            if observations > 1.0 { spread * observations / (observations - 1.0) } else { self.sum_of_squares };
        self.sum + errors * variance.sqrt()
    }
}

/// Tries `habit` and each of `moves` under the same guesses, and keeps to habit unless one does clearly better. Each move comes
/// with a doubt, from 0 if it looks as good as habit to 1 or more if it looks foolish. The more doubt, the more proof it needs.
pub fn choose<P: Playouts>(
    playouts: &mut P,
    habit: P::Move,
    moves: impl IntoIterator<Item = (P::Move, f32)>,
    budget: usize,
) -> P::Move {
    let challenger = |(play, doubt): (P::Move, f32)| {
        let proof = LEAST_PROOF + (MOST_PROOF - LEAST_PROOF) * doubt.clamp(0.0, 1.0);
        Challenger { play, proof, latest: 0.0, sum: 0.0, sum_of_squares: 0.0 }
    };
    let mut challengers: Vec<_> = moves.into_iter().filter(|&(play, _)| play != habit).map(challenger).collect();
    let mut observations = 0.0;
    for stage in 1..=STAGES {
        while !challengers.is_empty() && playouts.effort() < budget * stage / STAGES {
            for _ in 0..P::RUN {
                playouts.guess();
                let usual = playouts.worth(habit);
                challengers.iter_mut().for_each(|each| each.latest += playouts.worth(each.play) - usual);
            }
            observations += 1.0;
            for challenger in &mut challengers {
                let gain = std::mem::take(&mut challenger.latest);
                challenger.sum += gain;
                challenger.sum_of_squares += gain * gain;
            }
        }
        let proven = |challenger: &Challenger<_>| challenger.bound(-challenger.proof, observations);
        challengers.sort_by(|one, other| proven(other).total_cmp(&proven(one)));
        challengers.truncate(challengers.len() / 2 + 1);
        challengers.retain(|challenger| observations < ENOUGH || challenger.bound(HOPELESS, observations) > 0.0);
    }
    challengers.first().filter(|best| best.bound(-best.proof, observations) > 0.0).map_or(habit, |best| best.play)
}

/// What each of `moves` comes to on average, under the same guesses.
pub fn means<P: Playouts>(playouts: &mut P, moves: &[P::Move], budget: usize) -> Vec<f32> {
    let (mut sums, mut guesses) = (vec![0.0; moves.len()], 0.0);
    while guesses == 0.0 || playouts.effort() < budget {
        playouts.guess();
        guesses += 1.0;
        sums.iter_mut().zip(moves).for_each(|(sum, &play)| *sum += playouts.worth(play));
    }
    sums.into_iter().map(|sum| sum / guesses).collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::cards::Key;

    /// A move is worth its number in hundredths, give or take a whole point. Each guess is made `RUN` times over.
    struct Noisy<const RUN: usize> {
        key: Key,
        guesses: usize,
    }

    impl<const RUN: usize> Playouts for Noisy<RUN> {
        type Move = i8;
        const RUN: usize = RUN;

        fn guess(&mut self) {
            self.guesses += 1;
        }

        fn worth(&mut self, play: i8) -> f32 {
            let stream = ((self.guesses - 1) / RUN) << 8 | usize::from(play.cast_unsigned());
            f32::from(play) / 100.0 + self.key.stream(stream as u64).random_range(-1.0..1.0)
        }

        fn effort(&self) -> usize {
            self.guesses
        }
    }

    /// Of 200 searches with a habit of 0, how many end in each of `moves`.
    fn times_chosen<const RUN: usize>(moves: &[i8], doubt: f32) -> Vec<usize> {
        let choice = |seed| {
            let mut noisy = Noisy::<RUN> { key: Key::from_seed(seed), guesses: 0 };
            choose(&mut noisy, 0, moves.iter().map(|&play| (play, doubt)), 200)
        };
        let choices = Vec::from_iter((0..200).map(choice));
        moves.iter().map(|&play| choices.iter().filter(|&&choice| choice == play).count()).collect()
    }

    #[test]
    fn noise_does_not_get_a_foolish_move_played_but_a_real_gain_does() {
        assert_eq!(times_chosen::<1>(&[-1, -2, -3, -4], 1.0), [0; 4]);
        assert_eq!(times_chosen::<1>(&[-30, -1, 1, 10, 50], 1.0), [0, 0, 0, 0, 200]);
    }

    #[test]
    fn guesses_that_are_alike_prove_no_more_than_one() {
        assert_eq!(times_chosen::<5>(&[-1, -2, -3, -4], 1.0), [0; 4]);
    }

    #[test]
    fn a_move_that_looks_as_good_as_habit_needs_only_a_small_gain() {
        assert!(times_chosen::<1>(&[10], 0.0)[0] > 160 && times_chosen::<1>(&[10], 1.0)[0] < 10);
    }

    #[test]
    fn a_lead_counts_for_more_as_less_is_left_to_play() {
        assert_eq!(chance_of_winning([1.0, 9.0], 0.0), 1.0);
        assert_eq!(chance_of_winning([0.0, 9.0], 0.0), 0.5);
        assert!(chance_of_winning([-1.0, 9.0], 0.0) < 1e-6);
        assert!((chance_of_winning([10.0], 10.0) - 0.841).abs() < 0.01);
    }
}
