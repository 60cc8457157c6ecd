//! The turn of a bot that searches: it thinks during its pause, without the game's lock, and moves as the pause ends. So the
//! time of its move does not tell whether it had anything to think about.

use std::sync::Arc;

use super::bot_pool::{BotPool, Thread};
use crate::{
    engine::{
        cache::{Pin, game::CachedGame, loader::Loader},
        sources::BotFn,
        timers::jobs::Job,
    },
    games::{Move, Skill, View},
    seating::Seat,
    store::Serial,
    table::{TIME_TO_THINK, Table, Time},
};

pub struct Thinker {
    pub loader: Arc<Loader>,
    pub pool: BotPool,
    pub bot: BotFn,
}

/// Its move. It stays valid for as long as its seat's view does not change.
pub struct Choice {
    serial: Serial,
    view: View,
    not_before: Time,
    skill: Skill,
    pub seat: Seat,
    /// `None` if the bot has failed.
    pub play: Option<Move>,
}

impl Choice {
    /// When it is to be played; `None` if it has gone stale.
    pub fn due(&self, serial: Serial, table: &Table) -> Option<Time> {
        let (at, seat, skill) = bot_to_think(table)?;
        ((serial, seat, skill) == (self.serial, self.seat, self.skill) && table.view(Some(seat)) == self.view)
            .then_some(at.max(self.not_before))
    }
}

fn bot_to_think(table: &Table) -> Option<(Time, Seat, Skill)> {
    table.chores().find_map(|(at, chore)| {
        if let Job::Think(seat, skill) = Job::of(table, chore) { Some((at, seat, skill)) } else { None }
    })
}

impl Thinker {
    /// Returns when the move is due, or as soon as it is no longer wanted.
    pub async fn choose(&self, game: &Pin) -> Option<Choice> {
        let thread = self.thread(game).await?;
        let (thought, mut choice) = self.look(game, |serial, table| {
            let (_, seat, skill) = bot_to_think(table)?;
            // It may start late in its pause, having waited for a thread, or for the game's own pause to end.
            let not_before = self.loader.clock.now() + table.bot_delay(skill).min(TIME_TO_THINK);
            Some((
                (self.bot)(table, seat, skill),
                Choice { serial, view: table.view(Some(seat)), not_before, skill, seat, play: None },
            ))
        })?;
        choice.play = thread.think(thought).await;
        loop {
            let changed = game.changed.notified();
            let due = self.look(game, |serial, table| choice.due(serial, table))?;
            if due <= self.loader.clock.now() {
                return Some(choice);
            }
            tokio::select! {
                biased;
                () = changed => {}
                () = self.loader.clock.sleep_towards(due) => {}
            }
        }
    }

    /// A table moves to the people's queue as soon as somebody comes back to it.
    async fn thread(&self, game: &Pin) -> Option<Thread> {
        let somebody_is_present = async {
            loop {
                let changed = game.changed.notified();
                if self.look(game, |_, table| Some(!table.present().is_empty()))? {
                    return Some(());
                }
                changed.await;
            }
        };
        tokio::select! {
            biased;
            is_wanted = somebody_is_present => is_wanted?,
            thread = self.pool.thread_for_bots_alone() => return thread,
        }
        self.pool.thread().await
    }

    /// `None` if the game has gone, or its chores have passed to another replica.
    pub fn look<T>(&self, game: &Arc<CachedGame>, look: impl FnOnce(Serial, &Table) -> Option<T>) -> Option<T> {
        let mut state = game.state.lock();
        let serial = Some(state.serial).filter(|_| !state.standby)?;
        look(serial, self.loader.ledger(game, &mut state).ok()?.table())
    }
}
