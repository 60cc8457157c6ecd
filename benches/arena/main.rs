//! The bots' strength, foolish moves and thinking time: `cargo bench --bench arena -- [FILTER] [DEALS] [FIRST_SEED]`.
//! The filter `odds` measures hints' chances instead.
//!
//! Each deal is played once for each side, which one bot takes against the other bot in all the other seats, so
//! that the luck of the cards cancels. The plays of a deal count as one observation in the 95% intervals.

// The games on the kit are then built on this copy of it.
extern crate self as croupier;

#[path = "../../examples/own-game/src/crazy_eights.rs"]
mod crazy_eights;
mod floors;
mod follies;
mod forms;
mod odds;
mod opponents;
mod play;
#[path = "../support/pure.rs"]
mod pure;

use forms::Form;
use indicatif::{ProgressBar, ProgressIterator};
use opponents::Bot;
use play::{Conduct, Outcome};
use pure::{cards, games, kit, kit_games, seating, table};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    conduct.follies.iter().for_each(|(folly, times)| println!("  foolish: {folly:?}, {times} times"));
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
        if odds::FORMS.contains(&&*form.name) && format!("odds {}", form.name).starts_with(&filter) {
            odds::report(&form, first_seed..first_seed + deals.unwrap_or(500));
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
