//! What the engine has to do for a game unasked, and when. It is worked out from the table as it
//! stands, so a timer that rings late, or twice, finds nothing to do.

use crate::{
    games::Skill,
    seating::Seat,
    table::{Chore, Millis, Table, Time},
};

/// A strong bot starts to think this long before its pause ends, at most, since the game must stay in memory meanwhile.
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
    /// One that takes microseconds.
    Chore(Chore),
    /// A strong bot's choice, and then its move.
    Think(Seat),
    Expire,
}

impl From<Chore> for Job {
    fn from(chore: Chore) -> Self {
        match chore {
            Chore::Move { seat, skill: Skill::Strong, .. } => Self::Think(seat),
            _ => Self::Chore(chore),
        }
    }
}

/// A game with a chore in prospect is not idle, nor is one that is held. While a bot is `thinking`, only its clock can come next.
pub fn next_job(table: &Table, thinking: bool, keep: Retention) -> Option<(Time, Job)> {
    let start = |(at, chore): (Time, Chore)| match Job::from(chore) {
        job @ Job::Think(_) => (at + -table.bot_delay(Skill::Strong).min(THINK_AHEAD), job),
        job => (at, job),
    };
    let mut jobs = table.chores().map(start).peekable();
    if jobs.peek().is_none() && !table.is_held() {
        return Some((table.idle_since() + keep.of(table.is_over())?, Job::Expire));
    }
    jobs.filter(|(_, job)| !(thinking && matches!(job, Job::Think(_)))).min_by_key(|&(at, _)| at)
}
