//! What a table does by itself, and when.
//!
//! Chores are worked out from the table as it stands, never queued, so a timer that fires after its
//! turn has passed finds nothing to do.

use super::{Actor, Command, Millis, Table, Time};
use crate::{
    games::{Move, Phase, Skill, bot_generator},
    seating::Seat,
};

/// Longer than a strong bot thinks, and too short for a person to mind.
pub const TIME_TO_THINK: Millis = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chore {
    /// One move, by the seat's own bot or for the clock.
    Move {
        seat: Seat,
        skill: Skill,
        actor: Actor,
    },
    Deal,
    NextRound,
}

impl Table {
    /// Each chore in prospect, with the time at which it falls due. The clock's comes first.
    pub fn chores(&self) -> impl Iterator<Item = (Time, Chore)> {
        let clocks = self.setup.clocks;
        let waiting = self.waiting_for().iter();
        let timeout = self.deadline().zip(waiting.clone().next());
        let timeout = timeout.map(|(at, seat)| (at, Chore::Move { seat, skill: Skill::Normal, actor: Actor::Clock }));
        // A bot's pause runs from the last play, or from when it took the seat; no other seat's changes touch it.
        let bot = waiting.filter_map(|seat| {
            let (skill, since) = (self.player(seat).bot?, self.played.max(self.players.bot_since(seat)?));
            Some((self.not_in_future(since) + self.bot_delay(skill), Chore::Move { seat, skill, actor: Actor::Bot }))
        });
        let bot = bot.min_by_key(|&(at, _)| at);
        let advance = match self.phase() {
            _ if self.is_paused() => None,
            Phase::AwaitingDeal => Some(Chore::Deal),
            Phase::RoundOver => Some(Chore::NextRound),
            _ => None,
        };
        let advance = clocks.auto_advance.map(|pause| self.not_in_future(self.played) + pause).zip(advance);
        [timeout, bot, advance].into_iter().flatten()
    }

    /// The pause before a bot's move. With none, a person could tell from a strong bot's speed whether it had a choice.
    pub fn bot_delay(&self, skill: Skill) -> Millis {
        let unset = || if skill == Skill::Strong && !self.people().is_empty() { TIME_TO_THINK } else { 0 };
        self.setup.clocks.bot_delay.unwrap_or_else(unset)
    }

    pub fn next_chore_time(&self) -> Option<Time> {
        self.chores().map(|(at, _)| at).min()
    }

    /// A bot's choice for `seat`, to be worked out later and elsewhere. It captures the seat's view
    /// and a generator, and nothing else of the table.
    pub fn thought(&self, seat: Seat, skill: Skill) -> impl FnOnce() -> Option<Move> + Send + use<> {
        let (view, mut rng) = (self.view(Some(seat)), bot_generator(&self.setup.key, self.version, seat));
        move || view.choose(skill, &mut rng)
    }

    /// The command that carries out `chore`, and who is said to have given it.
    pub fn command_for(&self, chore: Chore) -> Option<(Command, Actor)> {
        Some(match chore {
            Chore::Move { seat, skill, actor } => (self.move_for(seat, self.thought(seat, skill)()?), actor),
            Chore::Deal => (Command::Deal { redeal: false }, Actor::AutoAdvance),
            Chore::NextRound => (Command::NextRound { abandon: false }, Actor::AutoAdvance),
        })
    }

    pub fn move_for(&self, seat: Seat, play: Move) -> Command {
        Command::Move { player: self.player(seat).id.to_string(), play }
    }
}
