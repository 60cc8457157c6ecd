//! The bodies of the fuzz targets; see `fuzz/README.md`.

mod records;
mod requests;

use rand::SeedableRng;

pub use records::records;
pub use requests::requests;

use super::Rng;
use crate::games::Options;

/// The fuzzer's bytes. Past their end, they are zeros.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn byte(&mut self) -> u8 {
        self.take(1).first().copied().unwrap_or(0)
    }

    fn take(&mut self, count: usize) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(count.min(self.0.len()));
        taken
    }

    /// Any table of any game, and its number of players.
    fn table(&mut self) -> (Options, usize) {
        super::random_table(&mut Rng::seed_from_u64(self.byte().into()))
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(usize::from(self.byte()) % choices.len().max(1)).cloned()
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use crate::cards::Key;

    fn run<T>(target: fn(&[u8]) -> T, runs: u64, length: usize) -> Vec<T> {
        let run_one = |seed| {
            let mut input = vec![0; length];
            Key::from_seed(0).stream(seed).fill_bytes(&mut input);
            println!("seed {seed}");
            target(&input)
        };
        (0..runs).map(run_one).collect()
    }

    #[test]
    fn random_requests_break_nothing() {
        run(super::requests, 100, 2_000);
    }

    #[test]
    fn a_forged_game_is_refused_or_can_be_played_on() {
        // The first few bytes choose a game, and each four more make one edit.
        let read = [run(super::records, 200, 8), run(super::records, 5_000, 12)].concat();
        let (loaded, imported) = (read.iter().filter(|each| each.0).count(), read.iter().filter(|each| each.1).count());
        assert!(loaded >= 100 && imported >= 100, "only {loaded} forged games were read, and {imported} imported");
    }
}
