//! Ending a game, or one side's part in it, before it has been played out.

use super::Draft;
use crate::{
    seating::{Seat, SeatSet},
    table::{EndReason, Event, TableRefusal},
};

impl Draft<'_> {
    pub fn resign_on_request(&mut self, seat: Seat) -> Result<(), TableRefusal> {
        self.check_contends(seat).map(|()| self.resign(seat))
    }

    /// If this ends the game, those who resigned keep their seats, so that its last state names everybody.
    pub(super) fn resign(&mut self, seat: Seat) {
        self.push(Event::Resigned { seat, player: self.table.player(seat).id.clone() });
        let table = &self.table;
        if table.is_contested() && !table.people().intersection(table.seating.unresigned()).is_empty() {
            return table.game.side(seat).iter().for_each(|seat| self.give_up_seat(seat));
        }
        self.end(table.given_up(EndReason::Resigned));
    }

    /// Stand-ins need not be named, and do not win if they are.
    pub fn declare(&mut self, ids: &[String]) -> Result<(), TableRefusal> {
        let table = &self.table;
        let winners: SeatSet = ids.iter().map(|id| table.seat_of(id)).collect::<Result<_, _>>()?;
        table.check_in_play()?;
        let can_win = |seat: Seat| {
            let mut side = table.game.side(seat).iter().filter(|&seat| !table.player(seat).is_stand_in()).peekable();
            side.peek().is_some()
                && side.all(|seat| winners.contains(seat))
                && table.seating.unresigned().contains(seat)
        };
        if let Some(seat) = winners.iter().find(|&seat| !can_win(seat)) {
            return Err(TableRefusal::NotAWholeSide(table.player(seat).id.to_string()));
        }
        self.end(table.declared(EndReason::Declared, winners));
        Ok(())
    }
}
