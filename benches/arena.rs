//! The bots' strength and thinking time: `cargo bench --bench arena -- [FILTER] [DEALS] [FIRST_SEED]`.
//!
//! Each deal is played once for each side, which one bot takes against the other bot in all the other seats, so
//! that the luck of the cards cancels. The rounds of a deal count as one observation in the 95% intervals.

#[path = "support/pure.rs"]
mod pure;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use games::{
    Options, Phase,
    Skill::{self, Easy, Normal, Strong},
    golf, hokm, pasur,
};
use indicatif::{ProgressBar, ProgressIterator};
use pure::{cards, games, seating, table};
use table::{Actor, Command, Time};

/// Time spent and moves made, by skill.
type Thinking = BTreeMap<String, (Duration, u32)>;

/// Each with its number of players.
fn forms() -> Vec<(String, Options, usize)> {
    let standard = hokm::Options::default();
    let house = hokm::Options { no_trump_calls: true, baam: true, ..standard };
    let games = [
        ("hokm", Options::Hokm(standard)),
        ("house-hokm", Options::Hokm(house)),
        ("pasur", Options::Pasur(pasur::Options::default())),
    ];
    let each_table = |(name, options): (&'static str, Options)| {
        (2..=4).map(move |players| (format!("{name}-{players}"), options, players))
    };
    games
        .into_iter()
        .flat_map(each_table)
        .chain([("golf-4".into(), Options::Golf(golf::Options::standard(4)), 4)])
        .collect()
}

/// Plays one round, and returns each seat's score.
fn play_round(options: Options, seed: i64, bots: &[Skill], thinking: &mut Thinking) -> Vec<f64> {
    let mut table = pure::start(options, seed, bots).table;
    while !matches!(table.phase(), Phase::RoundOver | Phase::GameOver) {
        let command = table.waiting_for().iter().next().map_or(Command::Deal { redeal: false }, |seat| {
            let (skill, began) = (bots[seat.number()], Instant::now());
            let play = table.thought(seat, skill)().expect("a bot that is waited for has a move");
            let took = began.elapsed();
            let (time, moves) = thinking.entry(format!("{skill:?}")).or_default();
            (*time, *moves) = (*time + took, *moves + 1);
            table.move_for(seat, play)
        });
        table = table.decide(&command, Actor::Bot, Time(0)).expect("a bot's move is legal").table;
    }
    let mut standings = table.standings();
    standings.sort_by(|one, other| one.id.cmp(&other.id));
    standings.iter().map(|standing| standing.score.into()).collect()
}

/// How `one` did in a deal: the percentage of its rounds won, with ties shared; its mean score; and `other`'s.
fn duplicate(
    options: Options,
    players: usize,
    seed: i64,
    [one, other]: [Skill; 2],
    thinking: &mut Thinking,
) -> [f64; 3] {
    let sides = if players == 3 { 3 } else { 2 };
    let mut sums = [0.0; 3];
    for side in 0..sides {
        let bots: Vec<Skill> = (0..players).map(|seat| if seat % sides == side { one } else { other }).collect();
        let scores = play_round(options, seed, &bots, thinking);
        let of_side = |side: usize| scores[side..].iter().step_by(sides).sum::<f64>() / (players / sides) as f64;
        let (ours, all): (f64, Vec<f64>) = (of_side(side), (0..sides).map(of_side).collect());
        let tied = all.iter().filter(|&&score| score == ours).count() as f64;
        sums[0] += if all.iter().all(|&score| score <= ours) { 100.0 / tied } else { 0.0 };
        sums[1] += ours;
        sums[2] += (all.iter().sum::<f64>() - ours) / (sides - 1) as f64;
    }
    sums.map(|sum| sum / sides as f64)
}

fn mean_and_interval(values: impl Iterator<Item = f64> + Clone) -> String {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    format!("{mean:.2} ± {:.2}", 1.96 * (variance / count).sqrt())
}

fn main() {
    let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let filter = args.next().unwrap_or_default();
    let mut number = |default: i64| args.next().map_or(default, |arg| arg.parse().expect("a whole number"));
    let (deals, first_seed) = (number(2_000), number(0));

    for (form, options, players) in forms() {
        // Outside Golf the easy bot is uniformly random, and the highest score wins.
        let is_golf = matches!(options, Options::Golf(_));
        for pair @ [one, other] in [[Normal, Easy], [Strong, Normal]].into_iter().chain(is_golf.then_some([Normal; 2]))
        {
            let name = format!("{form} {one:?}-{other:?}").to_lowercase();
            if !name.starts_with(&filter) {
                continue;
            }
            let mut thinking = Thinking::new();
            let seeds = (first_seed..first_seed + deals).progress_with(ProgressBar::new(deals.unsigned_abs()));
            let results: Vec<[f64; 3]> =
                seeds.map(|seed| duplicate(options, players, seed, pair, &mut thinking)).collect();
            let of = |measure: fn(&[f64; 3]) -> f64| mean_and_interval(results.iter().map(measure));
            let wins = if is_golf { String::new() } else { format!("wins {}% of rounds; ", of(|deal| deal[0])) };
            let (ours, theirs, lead) = (of(|deal| deal[1]), of(|deal| deal[2]), of(|deal| deal[1] - deal[2]));
            let (time, moves) = thinking[&format!("{one:?}")];
            println!("{name:27} {wins}scores {ours} to {theirs}, a difference of {lead}; {:.2?} a move", time / moves);
        }
    }
}
