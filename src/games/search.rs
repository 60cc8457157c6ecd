//! What the strong bots share: judging a result by the game and not the round, and choosing among noisy playouts.

/// The worse half of the challengers is dropped after each stage, so most of the effort goes to the close calls.
const STAGES: usize = 4;
/// By how many standard errors a challenger must beat habit to be played.
const CONVINCING: f32 = 1.0;
/// A challenger that is this many standard errors behind habit is tried no more.
const HOPELESS: f32 = 3.0;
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

    /// Makes a fresh guess at the hidden cards.
    fn guess(&mut self);
    /// What `play` comes to under that guess; the more, the better.
    fn worth(&mut self, play: Self::Move) -> f32;
    /// The work done so far, which each guess must add to. It is a count and never a time, so that a seeded game repeats.
    fn effort(&self) -> usize;
}

/// A move's gains over habit, guess by guess.
struct Challenger<M> {
    play: M,
    sum: f32,
    sum_of_squares: f32,
}

impl<M> Challenger<M> {
    /// The total gain, moved by that many of its standard errors.
    fn bound(&self, errors: f32, guesses: f32) -> f32 {
        self.sum + errors * (self.sum_of_squares - self.sum * self.sum / guesses).max(0.0).sqrt()
    }
}

/// Tries `habit` and each of `moves` under the same guesses, and keeps to habit unless one does clearly better.
pub fn choose<P: Playouts>(
    playouts: &mut P,
    habit: P::Move,
    moves: impl IntoIterator<Item = P::Move>,
    budget: usize,
) -> P::Move {
    let challenger = |play| Challenger { play, sum: 0.0, sum_of_squares: 0.0 };
    let mut challengers: Vec<_> = moves.into_iter().filter(|&play| play != habit).map(challenger).collect();
    let mut guesses = 0.0;
    for stage in 1..=STAGES {
        while !challengers.is_empty() && playouts.effort() < budget * stage / STAGES {
            playouts.guess();
            guesses += 1.0;
            let usual = playouts.worth(habit);
            for challenger in &mut challengers {
                let gain = playouts.worth(challenger.play) - usual;
                challenger.sum += gain;
                challenger.sum_of_squares += gain * gain;
            }
        }
        challengers.sort_by(|one, other| other.sum.total_cmp(&one.sum));
        challengers.truncate(challengers.len() / 2 + 1);
        challengers.retain(|challenger| challenger.bound(HOPELESS, guesses) > 0.0);
    }
    challengers.iter().find(|challenger| challenger.bound(-CONVINCING, guesses) > 0.0).map_or(habit, |best| best.play)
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
    use rand::{RngExt, rngs::ChaCha20Rng};

    use super::*;
    use crate::cards::Key;

    /// A move is worth its number in hundredths, give or take a whole point.
    struct Noisy(ChaCha20Rng, usize);

    impl Playouts for Noisy {
        type Move = i8;

        fn guess(&mut self) {
            self.1 += 1;
        }

        fn worth(&mut self, play: i8) -> f32 {
            f32::from(play) / 100.0 + self.0.random_range(-1.0..1.0)
        }

        fn effort(&self) -> usize {
            self.1
        }
    }

    fn times_chosen(play: i8, habit: i8, moves: &[i8]) -> usize {
        let choice = |seed| choose(&mut Noisy(Key::from_seed(seed).stream(0), 0), habit, moves.iter().copied(), 400);
        (0..400).filter(|&seed| choice(seed) == play).count()
    }

    #[test]
    fn noise_seldom_overrules_habit_but_a_real_gain_does() {
        // The higher mean alone would choose the slightly worse move 160 times.
        assert!(times_chosen(-1, 0, &[-1]) < 80);
        assert_eq!(times_chosen(40, 0, &[-30, -1, 0, 1, 10, 40]), 400);
    }

    #[test]
    fn a_lead_counts_for_more_as_less_is_left_to_play() {
        assert_eq!(chance_of_winning([1.0, 9.0], 0.0), 1.0);
        assert_eq!(chance_of_winning([0.0, 9.0], 0.0), 0.5);
        assert!(chance_of_winning([-1.0, 9.0], 0.0) < 1e-6);
        assert!((chance_of_winning([10.0], 10.0) - 0.841).abs() < 0.01);
    }
}
