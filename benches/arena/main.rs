//! The bots' strength, foolish moves and thinking time: `cargo bench --bench arena -- [FILTER] [DEALS] [FIRST_SEED]`.
//! A filter that begins with `odds` measures hints' chances instead, and one with `audit` prints each bot's costliest moves.
//!
//! Each deal is played once for each side, which one bot takes against the other bot in all the other seats, so
//! that the luck of the cards cancels. The plays of a deal count as one observation in the 95% intervals.

// The games on the kit are then built on this copy of it.
extern crate self as croupier;

mod audit;
#[path = "../../examples/own-game/src/crazy_eights.rs"]
mod crazy_eights;
mod floors;
mod follies;
mod forms;
mod odds;
mod opponents;
mod play;
mod position;
#[path = "../support/pure.rs"]
mod pure;

use forms::Form;
use indicatif::{ProgressBar, ProgressIterator};
use opponents::Bot;
use play::{Conduct, Outcome};
use pure::{cards, games, kit, kit_games, seating, table};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Of each kind, in each pairing.
const FOLLIES_JUDGED: usize = 40;

fn mean_and_interval(values: impl Iterator<Item = f64> + Clone) -> String {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    format!("{mean:.2} ± {:.2}", 1.96 * (variance / count).sqrt())
}

fn report(form: &Form, outcomes: &[Outcome], conduct: &mut Conduct) {
    let of = |measure: fn(&Outcome) -> f64| mean_and_interval(outcomes.iter().map(measure));
    let unit = if form.whole_games { "games" } else { "rounds" };
    println!("  wins {}% of {} {unit}", of(|deal| deal.wins), outcomes.len() * form.sides());
    let (ours, theirs) = (of(|deal| deal.ours), of(|deal| deal.theirs));
    println!("  scores {ours} to {theirs}, a difference of {}", of(|deal| deal.ours - deal.theirs));

    conduct.thinking.sort_unstable();
    let moves = conduct.thinking.len();
    let mean = conduct.thinking.iter().sum::<std::time::Duration>() / moves as u32;
    println!(
        "  thinks for {mean:.2?} a move, and 99% of {moves} take under {:.2?}",
        conduct.thinking[moves * 99 / 100]
    );
    for (folly, turns) in &conduct.follies {
        let judged = &turns[..turns.len().min(FOLLIES_JUDGED)];
        let borne_out = judged.iter().filter(|turn| audit::bears_out(turn)).count();
        println!("  {folly:?}: {} times; the long search bears out {borne_out} of {}", turns.len(), judged.len());
    }
}

fn main() {
    // `cargo bench` passes this, and `cargo test` does not.
    if !std::env::args().any(|arg| arg == "--bench") {
        return floors::check();
    }
    let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let filter = args.next().unwrap_or_default();
    let mut number = || args.next().map(|arg| arg.parse::<i64>().expect("a whole number"));
    let (deals, first_seed) = (number(), number().unwrap_or(0));

    for form in forms::all() {
        let seeds = |usual: i64| first_seed..first_seed + deals.unwrap_or(usual);
        let is_asked = |name: String| !filter.is_empty() && name.to_lowercase().starts_with(&filter);
        if forms::CHIEF.contains(&&*form.name) {
            if is_asked(format!("odds {}", form.name)) {
                odds::report(&form, seeds(400));
            }
            for bot in
                [Bot::Normal, Bot::Strong].into_iter().filter(|bot| is_asked(format!("audit {} {bot:?}", form.name)))
            {
                audit::report(&form, bot, seeds(60));
            }
        }
        for &(one, other) in &form.pairings {
            let name = format!("{} {one:?}-{other:?}", form.name).to_lowercase();
            if !name.starts_with(&filter) {
                continue;
            }
            let deals = deals.unwrap_or(if one == Bot::Strong { form.deals } else { 10 * form.deals });
            let seeds = (first_seed..first_seed + deals).progress_with(ProgressBar::new(deals.unsigned_abs()));
            let mut conduct = Conduct::default();
            let outcomes: Vec<Outcome> =
                seeds.map(|seed| play::duplicate(&form, seed, one, other, &mut conduct)).collect();
            println!("{name}");
            report(&form, &outcomes, &mut conduct);
        }
    }
}
