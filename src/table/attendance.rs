//! Who has been playing their own turns, and what is left in each seat's time bank.
//!
//! The engine cannot tell one player's silence from the gateway's. So what is lost in a silence is kept apart, until
//! somebody's own move shows that the gateway was up, or the table pauses and it is forgiven.

use std::sync::Arc;

use super::Millis;
use crate::seating::{Seat, SeatSet};

/// Who finished a turn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PlayedBy {
    Holder,
    Autopilot,
    Clock,
}

/// One seat's record of turns. It is copied at every move, so its counts are 16 bits: a game has fewer versions than that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Attendance {
    pub turns: u16,
    pub turns_away: u16,
    pub timeouts: u16,
    /// The version that their latest own move made; 0 if they have made none.
    pub last_move: u16,
    /// Since that move, and before the present silence: turns lost to the clock, and time on autopilot.
    lost_in_a_row: u16,
    on_autopilot: u32,
    silence: Silence,
    /// Whether the clock played their latest turn, since the table last resumed.
    pub lost_latest_turn: bool,
    /// Whether every rival has forfeited. They need not play on.
    pub has_won: bool,
    /// `bank` and `turns_by_bots` belong to the seat, and pass to whoever takes it.
    pub bank: u32,
    turns_by_bots: u16,
}

/// What has been lost since anybody's last own move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Silence {
    /// Whether any turn was lost. Several count as one.
    any_turns: bool,
    on_autopilot: u32,
    bank: u32,
}

fn small(millis: Millis) -> u32 {
    millis.clamp(0, u32::MAX.into()) as u32
}

impl Attendance {
    /// Away for more than half of their turns.
    pub fn is_absent(&self) -> bool {
        !self.has_won && self.turns_away > self.turns / 2
    }

    /// Toward `max_timeouts`.
    pub fn timeouts_in_a_row(&self) -> u32 {
        u32::from(self.lost_in_a_row) + u32::from(self.silence.any_turns)
    }

    /// Toward `max_away`.
    pub fn time_on_autopilot(&self) -> Millis {
        self.on_autopilot.into()
    }

    /// `overtime` is how long the turn took beyond `turn_timeout`.
    pub fn finish_turn(&mut self, by: PlayedBy, is_person: bool, overtime: Millis, increment: Millis) {
        let (is_away, spent) = (is_person && by != PlayedBy::Holder, small(overtime).min(self.bank));
        self.turns = self.turns.saturating_add(1);
        self.turns_away = self.turns_away.saturating_add(is_away.into());
        self.turns_by_bots = self.turns_by_bots.saturating_add((!is_person).into());
        self.lost_latest_turn = by == PlayedBy::Clock;
        self.bank -= spent;
        match by {
            PlayedBy::Holder => self.bank = self.bank.saturating_add(small(increment)),
            _ => self.silence.bank = self.silence.bank.saturating_add(spent),
        }
        if by == PlayedBy::Clock {
            self.timeouts = self.timeouts.saturating_add(1);
            self.silence.any_turns = true;
        }
    }

    /// For somebody who comes back to the `seat` that they left. The turns that bots played there meanwhile count as their turns away.
    pub fn back_in(self, seat: &Self) -> Self {
        self.with_turns_missed(seat.turns_by_bots.saturating_sub(self.turns_by_bots))
    }

    pub fn with_turns_missed(mut self, missed: u16) -> Self {
        (self.turns, self.turns_away) = (self.turns.saturating_add(missed), self.turns_away.saturating_add(missed));
        self
    }

    /// This player's record, with the parts that belong to a seat taken from `seat`.
    pub fn seated_in(self, seat: &Self) -> Self {
        let silence = Silence { bank: seat.silence.bank, ..self.silence };
        Self { bank: seat.bank, turns_by_bots: seat.turns_by_bots, silence, has_won: false, ..self }
    }

    pub fn with_bank(bank: Millis) -> Self {
        Self { bank: small(bank), ..Self::default() }
    }
}

/// By seat; never empty. Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Register(Arc<[Attendance]>);

impl Register {
    pub fn new(seats: usize, bank: Millis) -> Self {
        Self(std::iter::repeat_n(Attendance::with_bank(bank), seats.max(1)).collect())
    }

    /// A seat that the table lacks, which only a damaged store can name, is taken for its last.
    pub fn of(&self, seat: Seat) -> &Attendance {
        &self.0[seat.number().min(self.0.len() - 1)]
    }

    pub fn of_mut(&mut self, seat: Seat) -> &mut Attendance {
        let all = Arc::make_mut(&mut self.0);
        &mut all[seat.number().min(all.len() - 1)]
    }

    /// Keeps the seats that are `open`, and opens one more after them.
    pub fn add(&mut self, open: SeatSet, newcomer: Attendance) {
        self.0 = open.iter().map(|seat| *self.of(seat)).chain([newcomer]).collect();
    }

    pub fn pass_time_on_autopilot(&mut self, seats: SeatSet, time: Millis) {
        for seat in seats.iter() {
            let silence = &mut self.of_mut(seat).silence;
            silence.on_autopilot = silence.on_autopilot.saturating_add(small(time));
        }
    }

    /// A person's own move ends the silence, which then counts against everybody else. Like lost turns, it counts as
    /// no more than one `turn_timeout`, since it may have been an outage too short to pause the table.
    pub fn own_move(&mut self, seat: Seat, version: u32, turn_timeout: Option<Millis>) {
        for each in Arc::make_mut(&mut self.0) {
            let Silence { any_turns, on_autopilot, .. } = std::mem::take(&mut each.silence);
            each.lost_in_a_row = each.lost_in_a_row.saturating_add(any_turns.into());
            each.on_autopilot =
                each.on_autopilot.saturating_add(on_autopilot.min(turn_timeout.map_or(u32::MAX, small)));
        }
        let mover = self.of_mut(seat);
        (mover.lost_in_a_row, mover.on_autopilot, mover.lost_latest_turn) = (0, 0, false);
        mover.last_move = version.try_into().unwrap_or(u16::MAX);
    }

    /// The table has paused for want of people.
    pub fn forgive(&mut self) {
        for each in Arc::make_mut(&mut self.0) {
            each.bank = each.bank.saturating_add(std::mem::take(&mut each.silence).bank);
        }
    }

    pub fn resume(&mut self) {
        Arc::make_mut(&mut self.0).iter_mut().for_each(|each| each.lost_latest_turn = false);
    }
}
