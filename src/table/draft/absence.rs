//! What the table does by itself about people who are not there.

use super::Draft;
use crate::{
    games::Skill,
    seating::{Seat, SeatSet},
    table::{Event, Pause, Player},
};

impl Draft<'_> {
    /// The clock has just finished the turn of `absentee`.
    pub(super) fn after_timeout(&mut self, absentee: Seat) {
        let (table, absence) = (&self.table, self.table.setup.absence);
        let present = table.present();
        if table.is_over() || !present.contains(absentee) {
            return;
        }
        let in_a_row = |seat: Seat| u32::from(table.players.holder(seat).timeouts_in_a_row);
        let silent: SeatSet = table.people().iter().filter(|&seat| in_a_row(seat) > 0).collect();
        // When nobody at all is heard from, the fault is more likely the gateway's than theirs.
        let is_everybody =
            |seats: SeatSet| absence.pause_when_empty && seats.len() >= 2 && present.except(seats).is_empty();
        // Those who share a turn, as in the opening flips, have lost it too, and the clock is about to play it.
        let sharing = if self.events.iter().any(Event::starts_turn) { SeatSet::EMPTY } else { table.to_move() };
        let next_to_lose: SeatSet = sharing.iter().filter(|&seat| present.contains(seat)).collect();

        if is_everybody(silent) && next_to_lose.is_empty() {
            present.iter().for_each(|seat| self.put_on_autopilot(seat));
        } else if !is_everybody(silent.union(next_to_lose))
            && absence.max_timeouts.is_some_and(|most| in_a_row(absentee) >= most.get())
        {
            if absence.timeouts_resign { self.resign(absentee) } else { self.put_on_autopilot(absentee) }
        }
    }

    fn put_on_autopilot(&mut self, seat: Seat) {
        self.hand_over(seat, Player { bot: Some(Skill::Normal), ..self.table.player(seat).clone() });
    }

    /// Pauses if this change has taken away the last person present, and resumes if it has brought one back.
    pub(super) fn mind_empty_table(&mut self) {
        match (self.table.pause, self.table.present().is_empty()) {
            (None, true) if !self.before.present().is_empty() && !self.table.is_over() => {
                self.push(Event::Paused(Pause::TableEmpty))
            }
            (Some(Pause::TableEmpty), false) => self.push(Event::Resumed),
            _ => {}
        }
    }
}
