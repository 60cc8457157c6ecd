//! Who wins, so that nobody does by being away or by leaving, and nobody escapes a loss that way.
//!
//! A side is *in* for as long as one of its people is there, or if it has never had any. Only such sides can win. When none
//! is left, the last to go out had won before it went.

use std::sync::Arc;

use super::{
    Departures, EndReason, Ending, Table,
    players::{Chair, Departure},
};
use crate::seating::{Seat, SeatSet};

/// When somebody went out of the game.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    version: u32,
    /// They made that version's move, and so outlasted anybody whose resignation for absence came with it.
    moved: bool,
}

impl Moment {
    pub fn at(version: u32) -> Self {
        Self { version, moved: false }
    }
}

/// Somebody who is not a bot.
struct Person<'a> {
    side: Chair,
    gone_at: Option<Moment>,
    place: Place<'a>,
}

enum Place<'a> {
    Seated(Seat),
    Departed(&'a Departure),
}

impl Table {
    /// The seats of the sides that are in, if the people in `absent` are not counted as there.
    fn sides_in(&self, absent: SeatSet) -> SeatSet {
        let there = self.people().except(absent);
        let is_in = |side: SeatSet| {
            side.iter().any(|seat| there.contains(seat))
                || side.iter().all(|seat| !self.players.holder(seat).had_person)
        };
        self.seating.unresigned().iter().filter(|&seat| is_in(self.game.side(seat))).collect()
    }

    /// Whether these seats are of more than one side.
    fn are_rivals(&self, seats: SeatSet) -> bool {
        seats.iter().any(|seat| !seats.except(self.game.side(seat)).is_empty())
    }

    /// Whether two sides or more are in.
    pub(super) fn is_contested(&self) -> bool {
        self.are_rivals(self.sides_in(SeatSet::EMPTY))
    }

    /// False in a game that has only ever had one side.
    fn has_had_rivals(&self) -> bool {
        self.players.chairs() > self.game.side(Seat::HOST).len()
    }

    /// Works out who has forfeited and who has won, after a change of seats. While only one side is in, the others' points
    /// still count, so that it has a game to play.
    pub(super) fn note_forfeits(&mut self) {
        let (sides_in, is_contested) = (self.sides_in(SeatSet::EMPTY), self.is_contested());
        self.seating.set_forfeited(if is_contested { self.seating.open().except(sides_in) } else { SeatSet::EMPTY });
        let is_decided = !is_contested && self.has_had_rivals();
        for seat in self.people().iter() {
            self.register.of_mut(seat).has_won = is_decided && sides_in.contains(seat);
        }
    }

    /// The game has come to its end by the rules, which name these `winners` by the score.
    pub(super) fn played_out(&self, winners: SeatSet) -> Ending {
        let absent = self.people().iter().filter(|&seat| self.register.of(seat).is_absent()).collect();
        self.judge_unattended(EndReason::PlayedOut, absent, |sides_in| match winners.intersection(sides_in) {
            // No round was scored.
            _ if winners.is_empty() => winners,
            still_in if still_in.is_empty() => self.best_of(sides_in),
            still_in => still_in,
        })
    }

    /// Too few are left to play on.
    pub(super) fn given_up(&self, reason: EndReason) -> Ending {
        self.judge(reason, SeatSet::EMPTY, |sides_in| self.best_of(sides_in))
    }

    /// Nobody has come back to an empty table.
    pub(super) fn deserted(&self) -> Ending {
        let stays = |seat: Seat| self.register.of(seat).has_won || self.is_kept_waiting(seat);
        let absent = self.people().iter().filter(|&seat| !stays(seat)).collect();
        self.judge_unattended(EndReason::Deserted, absent, |sides_in| self.best_of(sides_in))
    }

    /// Whether the table has been waiting for a rival of somebody who had been playing. They had no move with which to
    /// show that they were there, so they count as staying. Otherwise the rival could win by stalling.
    fn is_kept_waiting(&self, seat: Seat) -> bool {
        let (attendance, awaited) = (self.register.of(seat), self.to_move().intersection(self.people()));
        let had_been_playing =
            attendance.last_move > 0 && attendance.timeouts_in_a_row() == 0 && !attendance.is_absent();
        self.present().contains(seat)
            && had_been_playing
            && !awaited.is_empty()
            && awaited.intersection(self.game.side(seat)).is_empty()
    }

    pub(super) fn badness(&self, seat: Seat) -> i64 {
        self.game.badness(self.game.score(seat))
    }

    /// The game is stopped from outside. It has a winner only if it had been decided already.
    pub(super) fn cut_short(&self, reason: EndReason) -> Ending {
        if self.has_had_rivals() {
            self.judge(reason, SeatSet::EMPTY, |_| SeatSet::EMPTY)
        } else {
            self.declared(reason, SeatSet::EMPTY)
        }
    }

    pub(super) fn declared(&self, reason: EndReason, sides: SeatSet) -> Ending {
        self.ending_with(reason, sides, SeatSet::EMPTY, Vec::new())
    }

    fn best_of(&self, seats: SeatSet) -> SeatSet {
        let best = seats.iter().map(|seat| self.badness(seat)).min();
        seats.iter().filter(|&seat| Some(self.badness(seat)) == best).collect()
    }

    /// Those who are `absent` count as having left at their last own move. `choose` picks from the sides that are in,
    /// unless there is only one, whose rivals have all gone.
    fn judge(&self, reason: EndReason, absent: SeatSet, choose: impl FnOnce(SeatSet) -> SeatSet) -> Ending {
        let (sides_in, people) = (self.sides_in(absent), self.everybody(absent));
        if self.are_rivals(sides_in) || !self.has_had_rivals() {
            return self.ending_with(reason, choose(sides_in).except(absent), absent, Vec::new());
        }
        let last_out = || people.iter().max_by_key(|person| person.gone_at).map(|person| person.side);
        let Some(side) = sides_in.iter().next().map(|seat| self.side_of(seat)).or_else(last_out) else {
            return self.declared(reason, SeatSet::EMPTY);
        };
        // Whoever of that side went after its last rival did had won by then.
        let decided_at = people.iter().filter(|person| person.side != side).filter_map(|person| person.gone_at).max();
        let outlasted_rivals = |person: &&Person<'_>| {
            person.side == side && person.gone_at.is_none_or(|gone| decided_at.is_some_and(|decided| gone > decided))
        };
        let (mut seated, mut departed) = (SeatSet::EMPTY, Vec::<&Departure>::new());
        for person in people.iter().filter(outlasted_rivals) {
            match person.place {
                Place::Seated(seat) => seated = seated.union(seat.into()),
                Place::Departed(gone) => departed.push(gone),
            }
        }
        // A seat has one winner: its latest.
        let is_latest = |nth: usize, chair: Chair| {
            !departed[nth + 1..].iter().any(|later| later.chair == chair)
                && !seated.iter().any(|seat| self.players.holder(seat).chair == chair)
        };
        let latest = departed.iter().enumerate().filter(|&(nth, gone)| is_latest(nth, gone.chair));
        let departed: Vec<Arc<str>> = latest.map(|(_, gone)| gone.id.clone()).collect();

        let nobody_was_there = sides_in.is_empty() && seated.is_empty() && departed.is_empty();
        let bots = self.seating.open().except(self.people()).iter().filter(|&seat| self.side_of(seat) == side);
        let winners = if nobody_was_there { SeatSet::EMPTY } else { seated.union(bots.collect()) };
        self.ending_with(reason, winners, absent, departed)
    }

    /// Like [`Self::judge`], for an ending that no request asked for. If nobody ever moved, nobody wins it,
    /// unless their rivals have all forfeited.
    fn judge_unattended(&self, reason: EndReason, absent: SeatSet, choose: impl FnOnce(SeatSet) -> SeatSet) -> Ending {
        let is_decided = self.people().iter().any(|seat| self.register.of(seat).has_won);
        match self.nobody_has_moved() && !is_decided {
            true => self.ending_with(reason, SeatSet::EMPTY, absent, Vec::new()),
            false => self.judge(reason, absent, choose),
        }
    }

    /// A side of bots alone counts as having moved.
    fn nobody_has_moved(&self) -> bool {
        let seated = self.people().iter().map(|seat| self.register.of(seat));
        let mut people = seated.chain(self.players.departed().iter().map(|gone| &gone.parting.attendance));
        people.all(|attendance| attendance.last_move == 0) && self.sides_in(self.people()).is_empty()
    }

    fn everybody(&self, absent: SeatSet) -> Vec<Person<'_>> {
        let seated = self.people().iter().map(|seat| Person {
            side: self.side_of(seat),
            gone_at: self.gone_at(seat, absent),
            place: Place::Seated(seat),
        });
        let departed = self.players.departed().iter().filter(|gone| gone.bot.is_none());
        let departed = departed.map(|gone| Person {
            side: gone.parting.side,
            gone_at: Some(gone.gone_at()),
            place: Place::Departed(gone),
        });
        seated.chain(departed).collect()
    }

    /// When the holder of `seat` went out of the game, if they have.
    pub(super) fn gone_at(&self, seat: Seat, absent: SeatSet) -> Option<Moment> {
        let last_move = Moment { version: self.register.of(seat).last_move.into(), moved: true };
        absent.contains(seat).then_some(last_move).or(self.players.holder(seat).record.resigned_at.map(Moment::at))
    }

    /// No stand-in is ever a winner.
    fn ending_with(&self, reason: EndReason, seats: SeatSet, absent: SeatSet, winners: Vec<Arc<str>>) -> Ending {
        let anybody_went = !absent.is_empty() || !self.players.departed().is_empty();
        Ending {
            reason,
            winners: seats.iter().filter(|&seat| !self.player(seat).is_stand_in()).collect(),
            departures: anybody_went.then_some(Departures { absent, winners }),
        }
    }
}
