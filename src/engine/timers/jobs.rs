//! What the engine has to do for a game unasked, and when. It is worked out from the table as it
//! stands, so a timer that rings late, or twice, finds nothing to do.

use crate::{
    games::{Skill, kit::Missing},
    seating::Seat,
    table::{Actor, Chore, Millis, Table, Time},
};

/// A bot that searches starts to think this long before its pause ends, at most, since the game must stay in memory meanwhile.
const THINK_AHEAD: Millis = 1_000;

/// How long a game is kept after its last change; `None` is for ever.
#[derive(Clone, Copy, Debug, Default)]
pub struct Retention {
    pub idle: Option<Millis>,
    pub finished: Option<Millis>,
}

impl Retention {
    pub fn of(self, finished: bool) -> Option<Millis> {
        if finished { self.finished } else { self.idle }
    }
}

#[derive(Clone, Copy)]
pub enum Job {
    /// One that takes microseconds; or the clock's move, which may take a short search.
    Chore(Chore),
    /// The choice of a bot that searches, and then its move.
    Think(Seat, Skill),
    Expire,
}

impl Job {
    pub fn of(table: &Table, chore: Chore) -> Self {
        match chore {
            Chore::Move { seat, skill, actor: Actor::Bot } if table.searches(skill) => Self::Think(seat, skill),
            _ => Self::Chore(chore),
        }
    }
}

/// A game with a chore in prospect is not idle, nor is one that is held. While a bot is `thinking`, only its clock can come next.
pub fn next_job(table: &Table, thinking: bool, keep: Retention) -> Option<(Time, Job)> {
    let start = |(at, chore): (Time, Chore)| match Job::of(table, chore) {
        job @ Job::Think(_, skill) => (at + -table.bot_delay(skill).min(THINK_AHEAD), job),
        job => (at, job),
    };
    // Without the game's rules nothing can be played or dealt. A newer replica may have them, so the game is left to it.
    let missing = table.missing_rules().filter(|_| !table.is_over());
    let mut jobs =
        table.chores().filter(|&(_, chore)| missing.is_none() || chore == Chore::GiveUp).map(start).peekable();
    if jobs.peek().is_none() && !table.is_held() && missing != Some(Missing::TooNew) {
        return Some((table.idle_since() + keep.of(table.is_over())?, Job::Expire));
    }
    jobs.filter(|(_, job)| !(thinking && matches!(job, Job::Think(..)))).min_by_key(|&(at, _)| at)
}
