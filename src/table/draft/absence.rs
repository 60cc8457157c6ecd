//! What the table does by itself about people who are not there.

use super::Draft;
use crate::{
    games::Skill,
    seating::Seat,
    table::{Event, Pause, Player},
};

impl Draft<'_> {
    /// The clock has just finished the turn of `seat`.
    pub(super) fn after_timeout(&mut self, seat: Seat) {
        self.end_if_played_out();
        let goes_on_autopilot = !self.table.setup.absence.timeouts_resign && self.has_timed_out(seat);
        if goes_on_autopilot && self.table.present().contains(seat) && !self.table.is_over() {
            self.hand_over(seat, Player { bot: Some(Skill::Normal), ..self.table.player(seat).clone() });
        }
    }

    /// The person in `seat` is there, and so is the gateway. Only now can it be told that others are not.
    pub(super) fn after_own_move(&mut self, seat: Seat) {
        if self.table.player(seat).bot.is_some() {
            self.hand_over(seat, Player { bot: None, ..self.table.player(seat).clone() });
        }
        if !self.table.setup.absence.timeouts_resign && self.table.setup.absence.max_away.is_none() {
            return;
        }
        // A game that has been played out stands.
        self.end_if_played_out();
        while !self.table.is_over()
            && let Some(absentee) = self.longest_overdue(seat)
        {
            self.resign(absentee);
        }
    }

    /// Of the people besides `mover` who have been away for too long, the first to have gone.
    fn longest_overdue(&self, mover: Seat) -> Option<Seat> {
        let table = &self.table;
        let is_overdue = |&seat: &Seat| {
            let away_too_long =
                table.setup.max_away().is_some_and(|most| table.register.of(seat).time_on_autopilot() >= most);
            table.setup.absence.timeouts_resign && self.has_timed_out(seat)
                || table.on_autopilot().contains(seat) && away_too_long
        };
        let others = table.people().intersection(table.seating.unresigned()).without(mover);
        others.iter().filter(is_overdue).min_by_key(|&seat| table.register.of(seat).last_move)
    }

    fn has_timed_out(&self, seat: Seat) -> bool {
        let most = self.table.setup.absence.max_timeouts;
        most.is_some_and(|most| self.table.register.of(seat).timeouts_in_a_row() >= most.get())
    }

    pub fn wait_for_people(&mut self) {
        self.push(Event::Paused(Pause::TableEmpty));
    }

    pub fn stop_waiting(&mut self) {
        self.end(self.table.deserted());
    }

    /// If this change has left only people on autopilot.
    pub(super) fn pause_if_emptied(&mut self) {
        let table = &self.table;
        let is_emptied =
            || table.present().is_empty() && !table.people().is_empty() && !self.before.present().is_empty();
        if table.setup.absence.pause_when_empty && !table.is_paused() && !table.is_over() && is_emptied() {
            self.wait_for_people();
        }
    }

    /// If this change has taken away those whom an empty table was waiting for, and left others, who have no move to resume it with.
    pub(super) fn resume_if_stuck(&mut self) {
        let table = &self.table;
        let is_stuck = || !table.present().is_empty() && table.present().intersection(table.to_move()).is_empty();
        if table.pause == Some(Pause::TableEmpty) && is_stuck() {
            self.push(Event::Resumed);
        }
    }

    /// `player` has just taken a seat, or taken their own back.
    pub(super) fn resume_for(&mut self, player: &Player) {
        if self.table.pause == Some(Pause::TableEmpty) && player.bot.is_none() {
            self.push(Event::Resumed);
        }
    }
}
