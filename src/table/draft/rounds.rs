//! Rounds and moves, and the pauses that stop them.

use super::Draft;
use crate::{
    games::{Move, Phase, Refusal},
    seating::Seat,
    table::{Actor, Event, Pause, Table, TableRefusal},
};

impl Draft<'_> {
    pub fn start_round(&mut self, dealer: Seat) -> Result<(), TableRefusal> {
        self.push(Event::RoundStarted { dealer });
        self.open_deal()
    }

    /// The chip passes to the next seat with each round, unless the dealer has earned another.
    pub fn next_round(&mut self, abandon: bool) -> Result<(), TableRefusal> {
        self.table.check_in_play()?;
        self.table.check_running()?;
        self.table.check_has_rules()?;
        if self.table.phase() != Phase::RoundOver {
            if !abandon {
                return Err(Refusal::RoundNotOver.into());
            }
            self.push(Event::RoundAbandoned);
            self.reveal();
        }
        let Table { game, seating, .. } = &self.table;
        if game.winners(*seating).is_none() {
            self.start_round(if game.dealer_stays(*seating) { seating.dealer() } else { seating.first_to_act() })?;
        }
        Ok(())
    }

    pub fn play(&mut self, seat: Seat, play: Move) -> Result<(), TableRefusal> {
        self.check_game(self.table.game.has(play))?;
        self.table.check_not_held()?;
        let is_own = self.actor == Actor::Player && self.table.players.is_person(seat);
        if self.table.is_paused() && (is_own || !self.table.present().is_empty()) {
            self.push(Event::Resumed);
        }
        let (movers, first) = (self.table.to_move(), self.events.len());
        for event in self.table.game.decide(self.table.seating, seat, play, self.chance())? {
            self.push(Event::Game(event));
        }
        self.follow_through()?;
        self.table.count_move(self.actor, movers, &self.events[first..]);
        if self.table.game.is_thrown_in() {
            self.throw_in()?;
        }
        if is_own {
            self.after_own_move(seat);
        } else if self.table.timeouts > self.before.timeouts {
            self.after_timeout(seat);
        }
        Ok(())
    }

    pub fn pause(&mut self) -> Result<(), TableRefusal> {
        self.table.check_in_play()?;
        if self.table.is_held() {
            return Err(TableRefusal::AlreadyPaused);
        }
        self.push(Event::Paused(Pause::Ordered));
        Ok(())
    }

    pub fn resume(&mut self) -> Result<(), TableRefusal> {
        self.table.check_in_play()?;
        if !self.table.is_paused() {
            return Err(TableRefusal::NotPaused);
        }
        self.push(Event::Resumed);
        Ok(())
    }

    pub(super) fn check_game(&self, has_it: bool) -> Result<(), Refusal> {
        if has_it { Ok(()) } else { Err(Refusal::WrongGame(self.table.game_name())) }
    }
}
