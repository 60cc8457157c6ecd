//! How events take a table to its next version, live and on replay alike. Nothing here can refuse.

use std::sync::Arc;

use super::{Actor, ENGINE_PREFIX, Entry, Event, Exit, Proof, Table, allowance::Allowance, proof::VerifiableDeal};
use crate::seating::{Seat, SeatSet};

impl Table {
    /// Replays one version.
    pub fn apply(&mut self, entry: &Entry) {
        let (was_paused, movers) = (self.is_paused(), self.on_the_clock());
        // A move is counted before any change of seats that it brings about.
        let played = entry.events.iter().take_while(|event| matches!(event, Event::Game(_))).count();
        let (play, rest) = entry.events.split_at(played);
        play.iter().for_each(|event| self.evolve(event));
        self.count_move(entry.actor, movers, play);
        rest.iter().for_each(|event| self.evolve(event));
        self.stamp(entry, was_paused);
    }

    pub(super) fn on_the_clock(&self) -> SeatSet {
        if self.setup.clocks.turn_timeout.is_some() { self.waiting_for() } else { SeatSet::EMPTY }
    }

    /// Follows the `events` of a move by one of `movers`. Returns the seat whose turn the clock has just finished, if any.
    pub(super) fn count_move(&mut self, actor: Actor, movers: SeatSet, events: &[Event]) -> Option<Seat> {
        // The clock plays for the first of them.
        let first = movers.iter().next().filter(|_| !events.is_empty())?;
        let done = if events.iter().any(Event::starts_turn) { movers } else { movers.except(self.to_move()) };
        match actor {
            Actor::Clock if done.contains(first) => {
                self.timeouts = self.timeouts.saturating_add(1);
                Arc::make_mut(&mut self.players).count_timeout(first);
                return Some(first);
            }
            Actor::Player => {
                let redeemed = done.iter().find(|&seat| self.players.holder(seat).timeouts_in_a_row > 0)?;
                Arc::make_mut(&mut self.players).end_run_of_timeouts(redeemed);
            }
            _ => {}
        }
        None
    }

    /// Follows a version's events.
    pub(super) fn stamp(&mut self, entry: &Entry, was_paused: bool) {
        self.version += 1;
        self.updated = self.updated + entry.elapsed;
        if self.version == 1 {
            self.started = self.updated;
        }
        if was_paused {
            self.played = self.played + entry.elapsed;
            Arc::make_mut(&mut self.players).delay_bots(entry.elapsed);
        }
        if entry.events.iter().any(Event::is_play) {
            self.played = self.updated;
        }
        if entry.events.iter().any(Event::changes_seats) {
            Arc::make_mut(&mut self.players).stamp_new_bots(self.updated);
        }
        if entry.events.iter().any(Event::starts_turn) && !self.to_move().is_empty() {
            self.turns = self.turns.saturating_add(1);
        }
        self.clock = entry.clock;
        self.allowance = Allowance::none(self.updated, self.recorded_deadline());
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
            &Event::SeatClosed { seat, dealer } => {
                self.vacate(seat, Exit::Left);
                let (side, score) = (self.side_of(seat), self.game.score(seat));
                Arc::make_mut(&mut self.players).close(side, score);
                self.seating.close(seat);
                self.seating.give_chip_to(dealer);
                self.game.close_seat(seat);
            }
            &Event::PlayerReplaced { seat, ref successor, .. } => {
                if successor.id != self.player(seat).id {
                    // Only a departure brings in a bot of the engine's own.
                    let left = successor.id.starts_with(ENGINE_PREFIX);
                    self.vacate(seat, if left { Exit::Left } else { Exit::Replaced });
                }
                Arc::make_mut(&mut self.players).replace(seat, successor);
            }
            &Event::PlayerAdded { ref player, score } => {
                let open = self.seating.open();
                if let Some(seat) = self.seating.close_ranks() {
                    Arc::make_mut(&mut self.players).add(open, player);
                    self.game.open_seat(open, seat, score);
                }
            }
            &Event::Resigned { seat, .. } => {
                self.seating.resign(self.game.side(seat));
                Arc::make_mut(&mut self.players).resign(seat, self.game.side(seat));
            }
            &Event::Paused(why) => self.pause = Some(why),
            Event::Resumed => self.pause = None,
            &Event::GameEnded(ending) => (self.ending, self.pause) = (Some(ending), None),
            Event::DealCommitted(key) => self.verifiable_deal = Some(Arc::new(VerifiableDeal::new(key))),
            Event::DeckCut { seat, cut } => self.update_deal(|deal| deal.cut(*seat, cut)),
            Event::DealThrownIn => self.game.open_round(),
            Event::DealRevealed(proof) => self.update_deal(|deal| deal.shown = Proof::clone(proof)),
        }
    }

    fn update_deal(&mut self, update: impl FnOnce(&mut VerifiableDeal)) {
        if let Some(deal) = &mut self.verifiable_deal {
            update(Arc::make_mut(deal));
        }
    }

    fn vacate(&mut self, seat: Seat, exit: Exit) {
        let (side, score) = (self.side_of(seat), self.game.score(seat));
        Arc::make_mut(&mut self.players).vacate(seat, side, score, exit);
    }
}
