//! Whether a hint's `win_chance` means what it says, in whole games among strong bots.

use std::ops::Range;

use indicatif::{ProgressBar, ProgressIterator};

use crate::{
    forms::Form,
    games::{Phase, Skill},
    pure,
    seating::Seat,
    table::{Actor, Command, Table, Time},
};

/// To save time, normal bots play up to this many rounds first. They are not counted.
const OPENING_ROUNDS: i64 = 8;
/// One move in so many is given its chance.
const SAMPLED: u32 = 11;

/// The moves of one game that were given a chance in one tenth.
#[derive(Clone, Copy, Default)]
struct Tally {
    moves: f64,
    given: f64,
    won: f64,
}

/// A tenth of the chances, over many games. Each is a percentage.
struct Tenth {
    games: usize,
    given: f64,
    won: f64,
    /// At 95%. A game's moves count as one observation, since they share its outcome.
    interval: f64,
}

fn measure(form: &Form, seeds: Range<i64>) -> [Tenth; 10] {
    let bar = ProgressBar::new(seeds.end.abs_diff(seeds.start));
    let games = Vec::from_iter(seeds.progress_with(bar).map(|seed| play(form, seed)));
    std::array::from_fn(|nth| {
        let tallies = Vec::from_iter(games.iter().map(|game| game[nth]).filter(|tally| tally.moves > 0.0));
        let sum = |part: &dyn Fn(&Tally) -> f64| tallies.iter().map(part).sum::<f64>();
        let moves = sum(&|tally| tally.moves);
        let (given, won) = (sum(&|tally| tally.given) / moves, sum(&|tally| tally.won) / moves);
        let error = sum(&|tally| (tally.won - won * tally.moves).powi(2)).sqrt() / moves;
        Tenth { games: tallies.len(), given: 100.0 * given, won: 100.0 * won, interval: 196.0 * error }
    })
}

fn play(form: &Form, seed: i64) -> [Tally; 10] {
    let mut table = pure::start(form.options.clone(), seed, &vec![Skill::Easy; form.players]).table;
    let mut forecasts = Vec::new();
    while !table.is_over() {
        let is_counted = i64::from(table.round()) > seed % OPENING_ROUNDS;
        let command = match table.waiting_for().lowest() {
            None if table.phase() == Phase::RoundOver => Command::NextRound { abandon: false },
            None => Command::Deal { redeal: false },
            Some(seat) => {
                let play =
                    table.thought(seat, if is_counted { Skill::Strong } else { Skill::Normal })().expect("a move");
                if is_counted && table.version().is_multiple_of(SAMPLED) {
                    forecasts.push((seat, table.appraisal(seat, None)(play).expect("choices")[0].win_chance));
                }
                table.move_for(seat, play)
            }
        };
        table = table.decide(&command, Actor::Bot, Time(0)).expect("a bot's move is legal").table;
    }
    let mut tallies = [Tally::default(); 10];
    for (seat, chance) in forecasts {
        let Tally { moves, given, won } = &mut tallies[((10.0 * chance) as usize).min(9)];
        (*moves, *given, *won) = (*moves + 1.0, *given + f64::from(chance), *won + share_of_the_win(&table, seat));
    }
    tallies
}

fn share_of_the_win(table: &Table, seat: Seat) -> f64 {
    let winners = table.ending().expect("the game is over").winners;
    if winners.contains(seat) { table.game().side(seat).len() as f64 / winners.len() as f64 } else { 0.0 }
}

pub fn report(form: &Form, seeds: Range<i64>) {
    let tenths = measure(form, seeds);
    println!("{}", form.name);
    for Tenth { games, given, won, interval } in tenths.iter().filter(|tenth| tenth.games > 0) {
        println!("  given {given:4.1}%, won {won:4.1} ± {interval:.1}%, in {games} games");
    }
}
