//! Turning a chore into a change, whatever a bot or a rule gets wrong.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{
    games::{Move, Skill},
    seating::Seat,
    table::{Actor, Change, Chore, Command, Table, Time},
};

/// A bot's choice, to be worked out later and elsewhere.
pub type Thought = Box<dyn FnOnce() -> Option<Move> + Send>;

/// Where bots' choices come from. Tests bring bots that go wrong.
pub type Brain = fn(&Table, Seat, Skill) -> Thought;

pub const BOTS: Brain = |table, seat, skill| Box::new(table.thought(seat, skill));

/// A panic is a `None`. Nothing that `work` is given is changed by it, so none is left half done.
pub fn survive<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}

/// `None` if the rules accept nothing.
pub fn do_chore(table: &Table, chore: Chore, brain: Brain, now: Time) -> Option<Box<Change>> {
    match chore {
        Chore::Move { seat, skill, actor } => make_move(table, seat, survive(brain(table, seat, skill)), actor, now),
        Chore::Deal | Chore::NextRound => {
            table.command_for(chore).and_then(|(command, actor)| decide(table, &command, actor, now))
        }
    }
}

/// The bot's `choice`; or if it has none that is accepted, the first legal move that is.
pub fn make_move(table: &Table, seat: Seat, choice: Option<Move>, actor: Actor, now: Time) -> Option<Box<Change>> {
    let try_move = |play: Move| decide(table, &table.move_for(seat, play), actor, now);
    choice.and_then(try_move).or_else(|| {
        tracing::error!(game = ?table.id(), version = table.version(), "a bot has failed; any legal move is made in its place");
        survive(|| Some(table.view(Some(seat)).legal_moves()))?.into_iter().find_map(try_move)
    })
}

fn decide(table: &Table, command: &Command, actor: Actor, now: Time) -> Option<Box<Change>> {
    survive(|| table.decide(command, actor, now).ok().map(Box::new))
}
