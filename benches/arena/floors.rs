//! A few quick pairings, which fail if a bot has got weaker: `cargo test --bench arena`.

use crate::{
    follies::Folly,
    forms,
    opponents::Bot::{self, *},
    play::{self, Conduct},
};

/// A form, a pairing, the number of seeded deals, and the percentage of them that the first bot must win. Each floor is
/// about two standard errors under what the bot wins, so that a change of luck alone seldom fails.
const FLOORS: [(&str, Bot, Bot, i64, f64); 16] = [
    ("hokm-4", Normal, Release1, 4_000, 59.0),
    ("hokm-4", Strong, Release1, 40, 53.0),
    ("hokm-3", Normal, Release2, 2_000, 44.9),
    ("hokm-2", Normal, Release2, 2_000, 64.8),
    ("hokm-2", Strong, Release2, 40, 62.5),
    ("golf-2", Normal, Release1, 4_000, 62.8),
    ("golf-2", Strong, Normal, 200, 55.3),
    ("pasur-2", Normal, Release2, 2_000, 61.4),
    ("pasur-2", Strong, Release2, 40, 59.0),
    ("pasur-4", Normal, Release2, 2_000, 59.3),
    ("hearts-4", Normal, Easy, 500, 62.9),
    ("hearts-4", Strong, Normal, 25, 27.2),
    ("spades-4", Normal, Easy, 500, 96.0),
    ("spades-4", Strong, Normal, 30, 65.3),
    ("shelem-4", Normal, Easy, 500, 99.0),
    ("shelem-4", Strong, Normal, 100, 56.0),
];

pub fn check() {
    let forms = forms::all();
    for (name, one, other, deals, floor) in FLOORS {
        let form = forms.iter().find(|form| form.name == name).expect("a form");
        let mut conduct = Conduct::default();
        let wins = (0..deals).map(|seed| play::duplicate(form, seed, one, other, &mut conduct).wins);
        let wins = wins.sum::<f64>() / deals as f64;
        println!("{name}: {one:?} wins {wins:.1}% against {other:?}");
        assert!(wins >= floor, "that is under its floor of {floor}%");
        assert!(!conduct.follies.contains_key(&Folly::CertainWinLost), "it let a certain win go");
    }
}
