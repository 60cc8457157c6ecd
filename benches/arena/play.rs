//! Playing one deal, through the real table.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use crate::{
    follies::{self, Folly},
    forms::Form,
    games::{Move, Phase, Skill},
    opponents::Bot,
    pure,
    seating::Seat,
    table::{Actor, Command, EndReason, Table, Time},
};

/// How the bot that is being measured did in a deal, averaged over the sides that it took.
#[derive(Default)]
pub struct Outcome {
    /// A percentage, with ties shared.
    pub wins: f64,
    pub ours: f64,
    pub theirs: f64,
}

/// A move, and the table that it was made at.
#[derive(Clone)]
pub struct Turn {
    pub table: Table,
    pub seat: Seat,
    pub play: Move,
}

/// How it behaved.
#[derive(Default)]
pub struct Conduct {
    pub thinking: Vec<Duration>,
    pub follies: BTreeMap<Folly, Vec<Turn>>,
}

pub fn duplicate(form: &Form, seed: i64, one: Bot, other: Bot, conduct: &mut Conduct) -> Outcome {
    let (sides, mut outcome) = (form.sides(), Outcome::default());
    for side in 0..sides {
        let bots: Vec<Bot> = (0..form.players).map(|seat| if seat % sides == side { one } else { other }).collect();
        let mut had_certain_win = None;
        let table = play(form, seed, &bots, |turn, took| {
            if bots[turn.seat.number()] == one {
                conduct.thinking.push(took);
                follies::of_move(&turn.table, turn.seat, turn.play)
                    .into_iter()
                    .for_each(|folly| conduct.count(folly, turn));
                if had_certain_win.is_none() && follies::has_certain_win(&turn.table, turn.seat) {
                    had_certain_win = Some(turn.clone());
                }
            }
        });
        if let Some(turn) = had_certain_win.filter(|turn| !follies::has_won_alone(&table, turn.seat)) {
            conduct.count(Folly::CertainWinLost, &turn);
        }
        let result = table.result().or_else(|| table.result_if_cut_short(EndReason::Deleted, Time(0)));
        let mut standings = result.expect("a game is over or it is not").standings;
        standings.sort_by(|one, other| one.id.cmp(&other.id));
        let scores: Vec<i32> = standings.iter().map(|standing| standing.score).collect();
        let sums: Vec<i32> = (0..sides).map(|side| scores[side..].iter().step_by(sides).sum()).collect();
        let best = if table.game().badness(1) > 0 { sums.iter().min() } else { sums.iter().max() };
        if best == Some(&sums[side]) {
            outcome.wins += 100.0 / (sides * sums.iter().filter(|&&sum| sum == sums[side]).count()) as f64;
        }
        outcome.ours += f64::from(sums[side]) / form.players as f64;
        outcome.theirs += f64::from(sums.iter().sum::<i32>() - sums[side]) / ((sides - 1) * form.players) as f64;
    }
    outcome
}

/// Shows `watch` each move, with how long it took to choose. Returns the table as it is left.
pub fn play(form: &Form, seed: i64, bots: &[Bot], mut watch: impl FnMut(&Turn, Duration)) -> Table {
    let mut table = pure::start(form.options.clone(), seed, &vec![Skill::Easy; bots.len()]).table;
    while !table.is_over() && (form.whole_games || table.phase() != Phase::RoundOver) {
        let command = match table.waiting_for().iter().next() {
            None if table.phase() == Phase::RoundOver => Command::NextRound { abandon: false },
            None => Command::Deal { redeal: false },
            Some(seat) => {
                let began = Instant::now();
                let play = bots[seat.number()].choose(&table, seat).expect("a bot that is waited for has a move");
                let turn = Turn { table, seat, play };
                watch(&turn, began.elapsed());
                table = turn.table;
                table.move_for(seat, play)
            }
        };
        table = table.decide(&command, Actor::Bot, Time(0)).expect("a bot's move is legal").table;
    }
    table
}

impl Conduct {
    fn count(&mut self, folly: Folly, turn: &Turn) {
        self.follies.entry(folly).or_default().push(turn.clone());
    }
}
