//! How events take a table to its next version, live and on replay alike. Nothing here can refuse.

use std::sync::Arc;

use super::{
    Actor, Entry, Event, Exit, Millis, Pause, Player, Proof, Stoppage, Table,
    attendance::{Attendance, PlayedBy},
    players::Parting,
    proof::VerifiableDeal,
};
use crate::seating::{Seat, SeatSet};

impl Table {
    /// Replays one version.
    pub fn apply(&mut self, entry: &Entry) {
        self.pass_time(entry.elapsed, entry.stoppage.unwrap_or_default());
        let movers = self.to_move();
        // A move is counted before any change of seats that it brings about.
        let [resuming, play, rest] = entry.parts();
        resuming.iter().chain(play).for_each(|event| self.evolve(event));
        self.count_move(entry.actor, movers, play);
        rest.iter().for_each(|event| self.evolve(event));
        self.stamp(entry);
    }

    /// Comes before a version's events.
    pub(super) fn pass_time(&mut self, elapsed: Millis, stoppage: Stoppage) {
        let served = self.clock.advance(elapsed, stoppage, self.is_paused());
        self.failed_writes = None;
        match self.pause {
            None => self.register.pass_time_on_autopilot(self.on_autopilot(), served),
            Some(Pause::TableEmpty) => self.waited = self.waited.saturating_add(served),
            Some(Pause::Ordered) => {}
        }
    }

    /// Follows the `events` of a move by one of `movers`.
    pub(super) fn count_move(&mut self, actor: Actor, movers: SeatSet, events: &[Event]) {
        let Some(Event::Game(first)) = events.first() else { return };
        let Some(seat) = first.mover().or(movers.iter().next()) else { return };
        let (is_person, clocks) = (self.players.is_person(seat), self.setup.clocks);
        let by = match actor {
            Actor::Clock => PlayedBy::Clock,
            Actor::Bot if is_person => PlayedBy::Autopilot,
            _ => PlayedBy::Holder,
        };
        if is_person && by == PlayedBy::Holder {
            self.register.own_move(seat, self.version + 1, clocks.turn_timeout);
            self.waited = 0;
        }
        if events.iter().any(Event::starts_turn) || !self.to_move().contains(seat) {
            let overtime = self.clock.turn_left.map_or(0, Millis::saturating_neg);
            self.register.of_mut(seat).finish_turn(by, is_person, overtime, clocks.time_increment);
            self.timeouts = self.timeouts.saturating_add((by == PlayedBy::Clock).into());
            self.laps = self.laps.saturating_add((self.seating.open().iter().next() == Some(seat)).into());
        }
    }

    /// Follows a version's events.
    pub(super) fn stamp(&mut self, entry: &Entry) {
        self.version += 1;
        if self.version == 1 {
            self.started = self.clock.updated;
        }
        if entry.events.iter().any(Event::is_play) {
            self.played = self.clock.reading;
        }
        if entry.events.iter().any(Event::starts_turn) && !self.to_move().is_empty() {
            self.turns = self.turns.saturating_add(1);
        }
        self.clock.turn_left = entry.clock;
    }

    pub(super) fn evolve(&mut self, event: &Event) {
        match event {
            Event::DealerDrawn { .. } => {}
            &Event::RoundStarted { dealer } => {
                self.round = self.round.saturating_add(1);
                self.seating.give_chip_to(dealer);
                self.game.open_round();
            }
            Event::PackGathered(pack) => {
                self.deals = self.deals.saturating_add(1);
                if self.players.has_former() {
                    Arc::make_mut(&mut self.players).forget_former();
                }
                self.update_deal(|deal| deal.dealt(pack));
                self.game.take_pack(pack);
            }
            Event::Game(event) => self.game.evolve(self.seating, event),
            Event::RoundAbandoned => self.game.abandon_round(self.seating),
            &Event::SeatClosed { seat, dealer } => self.close_seat(seat, dealer),
            Event::PlayerReplaced { seat, successor, .. } => self.replace(*seat, successor),
            Event::PlayerAdded { player, score } => self.add(player, *score),
            &Event::Resigned { seat, .. } => {
                self.seating.resign(self.game.side(seat));
                Arc::make_mut(&mut self.players).resign(seat, self.game.side(seat), self.version + 1);
            }
            &Event::Paused(why) => {
                self.pause = Some(why);
                if why == Pause::TableEmpty {
                    self.register.forgive();
                }
            }
            Event::Resumed => {
                self.pause = None;
                self.register.resume();
            }
            Event::GameEnded(ending) => (self.ending, self.pause) = (Some(Arc::new(ending.clone())), None),
            Event::DealCommitted(key) => self.verifiable_deal = Some(Arc::new(VerifiableDeal::new(key))),
            Event::DeckCut { seat, cut } => self.update_deal(|deal| deal.cut(*seat, cut)),
            Event::DealThrownIn => self.game.open_round(),
            Event::DealRevealed(proof) => self.update_deal(|deal| deal.shown = Proof::clone(proof)),
        }
        if event.changes_seats() || matches!(event, Event::Resigned { .. }) {
            self.note_forfeits();
        }
    }

    fn update_deal(&mut self, update: impl FnOnce(&mut VerifiableDeal)) {
        if let Some(deal) = &mut self.verifiable_deal {
            update(Arc::make_mut(deal));
        }
    }

    fn close_seat(&mut self, seat: Seat, dealer: Seat) {
        self.vacate(seat, Exit::Left);
        let (side, score) = (self.side_of(seat), self.game.score(seat));
        Arc::make_mut(&mut self.players).close(side, score);
        self.seating.close(seat);
        self.seating.give_chip_to(dealer);
        self.game.close_seat(seat);
    }

    fn replace(&mut self, seat: Seat, successor: &Player) {
        if successor.id != self.player(seat).id {
            let (of_seat, chair) = (*self.register.of(seat), self.players.holder(seat).chair);
            let own = self.players.departure(&successor.id).map(|before| match before.parting.attendance {
                attendance if before.chair == chair && before.bot.is_none() => attendance.back_in(&of_seat),
                attendance => attendance,
            });
            // Only a departure brings in a bot of the engine's own.
            self.vacate(seat, if successor.is_stand_in() { Exit::Left } else { Exit::Replaced });
            *self.register.of_mut(seat) = own.unwrap_or_default().seated_in(&of_seat);
        }
        Arc::make_mut(&mut self.players).replace(seat, successor, self.clock.reading);
    }

    /// Somebody who comes back has the bank that they left with, and was away for a turn in each lap since.
    fn add(&mut self, player: &Player, score: i32) {
        let (open, before) = (self.seating.open(), self.players.departure(&player.id));
        let attendance = before.map(|before| before.parting).map(|Parting { attendance, laps, .. }| {
            attendance.with_turns_missed(self.laps.saturating_sub(laps)).seated_in(&attendance)
        });
        if let Some(seat) = self.seating.close_ranks() {
            self.register
                .add(open, attendance.unwrap_or(Attendance::with_bank(self.setup.clocks.time_bank.unwrap_or(0))));
            Arc::make_mut(&mut self.players).add(open, player);
            self.game.open_seat(open, seat, score);
        }
    }

    fn vacate(&mut self, seat: Seat, exit: Exit) {
        let parting = Parting {
            version: self.version + 1,
            laps: self.laps,
            side: self.side_of(seat),
            score: self.game.score(seat),
            slate: self.game.slate(seat),
            attendance: *self.register.of(seat),
        };
        Arc::make_mut(&mut self.players).vacate(seat, exit, parting);
    }
}
