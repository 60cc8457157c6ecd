//! Ending a game, or one side's part in it, before it has been played out.

use super::Draft;
use crate::{
    seating::{Seat, SeatSet},
    table::{EndReason, Event, Table, TableRefusal},
};

impl Draft<'_> {
    pub fn resign_on_request(&mut self, seat: Seat) -> Result<(), TableRefusal> {
        self.check_contends(seat).map(|()| self.resign(seat))
    }

    /// If this ends the game, those who resigned keep their seats, so that its last state names everybody.
    pub(super) fn resign(&mut self, seat: Seat) {
        self.push(Event::Resigned { seat, player: self.table.player(seat).id.clone() });
        let Table { game, seating, players, .. } = &self.table;
        let (side, rest) = (game.side(seat), seating.contenders());
        let has_rivals = rest.iter().any(|seat| !rest.except(game.side(seat)).is_empty());
        if has_rivals && rest.iter().any(|seat| players.is_person(seat)) {
            return side.iter().for_each(|seat| self.give_up_seat(seat));
        }
        let badness = |seat: Seat| game.badness(game.score(seat));
        let best = rest.iter().map(badness).min();
        self.end(EndReason::Resigned, rest.iter().filter(|&seat| Some(badness(seat)) == best).collect());
    }

    pub fn declare(&mut self, ids: &[String]) -> Result<(), TableRefusal> {
        let table = &self.table;
        let winners: SeatSet = ids.iter().map(|id| table.seat_of(id)).collect::<Result<_, _>>()?;
        table.check_in_play()?;
        let is_whole = |seat: Seat| table.game.side(seat).except(winners).is_empty();
        if let Some(seat) = winners.iter().find(|&seat| !is_whole(seat) || !table.seating.contenders().contains(seat)) {
            return Err(TableRefusal::NotAWholeSide(table.player(seat).id.to_string()));
        }
        self.end(EndReason::Declared, winners);
        Ok(())
    }
}
