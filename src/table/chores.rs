//! What a table does by itself, and when.
//!
//! Chores are worked out from the table as it stands, never queued, so a timer that fires after its
//! turn has passed finds nothing to do.

use super::{Actor, Command, Millis, Pause, Table, Time};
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
    /// The turn has run out, and nobody seems to be there.
    Pause,
    /// Nobody has come back within `max_pause`.
    GiveUp,
}

impl Table {
    /// Each chore in prospect, with the time at which it falls due. The clock's comes first.
    pub fn chores(&self) -> impl Iterator<Item = (Time, Chore)> {
        let chores = match self.pause {
            None => [self.timeout(), self.bots_move(), self.advance()],
            Some(Pause::TableEmpty) => [
                Some((self.idle_since() + self.setup.max_pause().saturating_sub(self.waited), Chore::GiveUp)),
                None,
                None,
            ],
            Some(Pause::Ordered) => [None; 3],
        };
        chores.into_iter().flatten()
    }

    fn timeout(&self) -> Option<(Time, Chore)> {
        let seat = self.first_to_run_out()?;
        let chore = match self.setup.absence.pause_when_empty && self.is_last_present(seat) {
            true => Chore::Pause,
            false => Chore::Move { seat, skill: Skill::Normal, actor: Actor::Clock },
        };
        Some((self.clock.deadline(self.bank(seat))?, chore))
    }

    /// Whether every other person has gone silent too, as the turn of `seat` runs out. The gateway is then the likelier
    /// cause. Somebody who is the only person seated loses one turn first.
    fn is_last_present(&self, seat: Seat) -> bool {
        let (present, to_move) = (self.present(), self.to_move());
        let is_silent = |other: Seat| match to_move.contains(other) {
            true => self.bank(other) <= self.bank(seat),
            false => self.register.of(other).lost_latest_turn,
        };
        present.contains(seat)
            && present.iter().all(is_silent)
            && (self.people().len() > 1 || self.register.of(seat).lost_latest_turn)
    }

    /// A bot's pause runs from the last play, or from when it took the seat; no other seat's changes touch it.
    fn bots_move(&self) -> Option<(Time, Chore)> {
        let moves = self.to_move().iter().filter_map(|seat| {
            let (skill, since) = (self.player(seat).bot?, self.played.max(self.players.holder(seat).bot_since));
            Some((self.clock.time_at(since) + self.bot_delay(skill), Chore::Move { seat, skill, actor: Actor::Bot }))
        });
        moves.min_by_key(|&(at, _)| at)
    }

    fn advance(&self) -> Option<(Time, Chore)> {
        let at = self.clock.time_at(self.played) + self.setup.clocks.auto_advance?;
        match self.phase() {
            Phase::AwaitingDeal => Some((at, Chore::Deal)),
            Phase::RoundOver => Some((at, Chore::NextRound)),
            _ => None,
        }
    }

    /// The pause before a bot's move. With none, a person could tell from the speed of one that searches whether it had a choice.
    pub fn bot_delay(&self, skill: Skill) -> Millis {
        let unset = || if self.searches(skill) && !self.people().is_empty() { TIME_TO_THINK } else { 0 };
        self.setup.clocks.bot_delay.unwrap_or_else(unset)
    }

    pub fn next_chore_time(&self) -> Option<Time> {
        self.chores().map(|(at, _)| at).min()
    }

    /// A bot's choice for `seat`, to be worked out later and elsewhere. It captures the seat's view
    /// and a generator, and nothing else of the table.
    pub fn thought(&self, seat: Seat, skill: Skill) -> impl FnOnce() -> Option<Move> + Send + use<> {
        let (view, mut rng) =
            (self.game.bots_view(self.seating, seat, skill), bot_generator(&self.setup.key, self.version, seat));
        move || view.choose(skill, &mut rng)
    }

    /// Whether that choice takes too long for a thread that serves calls.
    pub fn searches(&self, skill: Skill) -> bool {
        self.game.searches(skill)
    }

    /// The command that carries out `chore`, and who is said to have given it.
    pub fn command_for(&self, chore: Chore) -> Option<(Command, Actor)> {
        Some(match chore {
            Chore::Move { seat, skill, actor } => (self.move_for(seat, self.thought(seat, skill)()?), actor),
            Chore::Deal => (Command::Deal { redeal: false }, Actor::AutoAdvance),
            Chore::NextRound => (Command::NextRound { abandon: false }, Actor::AutoAdvance),
            Chore::Pause => (Command::WaitForPeople, Actor::Clock),
            Chore::GiveUp => (Command::StopWaiting, Actor::Clock),
        })
    }

    pub fn move_for(&self, seat: Seat, play: Move) -> Command {
        Command::Move { player: self.player(seat).id.to_string(), play }
    }
}
