//! The bots' strength and thinking time: `cargo bench --bench arena -- [FILTER] [DEALS] [FIRST_SEED]`.
//!
//! Each deal is played twice, with the sides' seats swapped, so that the luck of the cards cancels.
//! The two rounds of a deal count as one observation in the 95% intervals.

#[path = "support/pure.rs"]
mod pure;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use games::{
    Options, Phase,
    Skill::{self, Easy, Normal, Strong},
    View, golf, hokm,
};
use indicatif::{ProgressBar, ProgressIterator};
use pure::{cards, games, seating, table};
use seating::Seat;
use table::{Actor, Command, Time};

/// Time spent and moves made, by game and skill.
type Thinking = BTreeMap<String, (Duration, u32)>;

/// Plays one round, with `sides[0]` in the even seats and `sides[1]` in the odd, and returns each side's result:
/// in Hokm 100 for the winners, and in Golf its two players' mean score.
fn play_round(options: Options, seed: i64, sides: [Skill; 2], thinking: &mut Thinking) -> [f64; 2] {
    let mut table = pure::start(options, seed, sides).table;
    while !matches!(table.phase(), Phase::RoundOver | Phase::GameOver) {
        let command = table.waiting_for().iter().next().map_or(Command::Deal { redeal: false }, |seat| {
            let skill = sides[seat.number() % 2];
            let began = Instant::now();
            let play = table.thought(seat, skill)().expect("a bot that is waited for has a move");
            let took = began.elapsed();
            let (time, moves) = thinking.entry(format!("{} {skill:?}", table.game_name())).or_default();
            (*time, *moves) = (*time + took, *moves + 1);
            table.move_for(seat, play)
        });
        table = table.decide(&command, Actor::Bot, Time(0)).expect("a bot's move is legal").table;
    }
    [0, 1].map(|side| match table.view(None) {
        View::Hokm(view) => 100.0 * f64::from(view.points[side] > 0),
        View::Golf(view) => {
            [side, side + 2]
                .map(|seat| f64::from(view.scorecard.total(Seat::HOST.after::<4>(seat))))
                .iter()
                .sum::<f64>()
                / 2.0
        }
    })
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

    let (hokm, golf) = (Options::Hokm(hokm::Options::default()), Options::Golf(golf::Options::standard(4)));
    let mut thinking = Thinking::new();
    // In Hokm the easy bot is uniformly random.
    for (name, options, [one, other]) in [
        ("hokm normal-easy", hokm, [Normal, Easy]),
        ("hokm strong-normal", hokm, [Strong, Normal]),
        ("golf normal-easy", golf, [Normal, Easy]),
        ("golf normal-normal", golf, [Normal, Normal]),
        ("golf strong-normal", golf, [Strong, Normal]),
    ] {
        if !name.contains(&filter) {
            continue;
        }
        let duplicate = |seed: i64| {
            let first = play_round(options, seed, [one, other], &mut thinking);
            let second = play_round(options, seed, [other, one], &mut thinking);
            [(first[0] + second[1]) / 2.0, (first[1] + second[0]) / 2.0]
        };
        let seeds = (first_seed..first_seed + deals).progress_with(ProgressBar::new(deals.unsigned_abs()));
        let results: Vec<[f64; 2]> = seeds.map(duplicate).collect();
        let of = |measure: fn(&[f64; 2]) -> f64| mean_and_interval(results.iter().map(measure));
        let result = match options {
            Options::Hokm(_) => format!("{one:?} wins {}% of hands", of(|sides| sides[0])),
            Options::Golf(_) => {
                let (ours, theirs, lead) =
                    (of(|sides| sides[0]), of(|sides| sides[1]), of(|sides| sides[1] - sides[0]));
                format!("{one:?} {ours}, {other:?} {theirs} points a round; lower by {lead}")
            }
        };
        println!("{name:20} {deals} deals, each played twice: {result}");
    }
    for (bot, (time, moves)) in thinking {
        println!("{bot:20} thinks for {:.2?} a move, over {moves} moves", time / moves);
    }
}
