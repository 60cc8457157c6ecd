//! Turning a chore into a change, whatever a bot or a rule gets wrong.

use crate::{
    engine::{error::contain, sources::Sources},
    games::Move,
    seating::Seat,
    table::{Actor, Change, Chore, Table, Time},
};

/// `None` if the rules accept nothing.
pub fn do_chore(sources: Sources, table: &Table, chore: Chore, now: Time) -> Option<Box<Change>> {
    match chore {
        Chore::Move { seat, skill, actor } => {
            let choice = contain(|| (sources.bot)(table, seat, skill)()).ok().flatten();
            make_move(sources, table, seat, choice, actor, now)
        }
        Chore::Deal | Chore::NextRound | Chore::Pause | Chore::GiveUp => {
            table.command_for(chore).and_then(|(command, actor)| sources.decide(table, &command, actor, now).ok())
        }
    }
}

/// The bot's `choice`; or if it has none that is accepted, the first legal move that is.
pub fn make_move(
    sources: Sources,
    table: &Table,
    seat: Seat,
    choice: Option<Move>,
    actor: Actor,
    now: Time,
) -> Option<Box<Change>> {
    let try_move = |play: Move| sources.decide(table, &table.move_for(seat, play), actor, now).ok();
    choice.and_then(try_move).or_else(|| {
        tracing::error!(game = ?table.id(), version = table.version(), "a bot has failed; any legal move is made in its place");
        contain(|| table.view(Some(seat)).legal_moves()).ok()?.into_iter().find_map(try_move)
    })
}
