//! Rounds, deals and moves, and the pauses that stop them.

use super::Draft;
use crate::{
    games::{Chance, FaceDown, Move, Phase, Refusal},
    seating::Seat,
    table::{Event, Pause, Table, TableRefusal},
};

impl Draft<'_> {
    pub fn start_round(&mut self, dealer: Seat) {
        self.push(Event::RoundStarted { dealer });
        if !self.table.game.dealt_on_request() {
            self.deal();
        }
    }

    /// Every deal starts from a whole pack: the next fixed deck, or else a fresh shuffle.
    fn deal(&mut self) {
        let Table { setup, game, deals, .. } = &self.table;
        let chance = Chance { deal: deals.saturating_add(1), ..self.chance() };
        let fixed = setup.decks.get(*deals as usize).cloned();
        self.push(Event::PackGathered(fixed.unwrap_or_else(|| FaceDown::new(chance.shuffle(game.pack())))));
    }

    pub fn deal_on_request(&mut self, redeal: bool) -> Result<(), TableRefusal> {
        self.table.check_in_play()?;
        self.check_game(self.table.game.dealt_on_request())?;
        self.table.check_running()?;
        match self.table.phase() {
            Phase::RoundOver => Err(Refusal::RoundOver.into()),
            phase if phase != Phase::AwaitingDeal && !redeal => Err(Refusal::AlreadyDealt.into()),
            _ => {
                self.deal();
                Ok(())
            }
        }
    }

    /// The chip passes to the next seat with each round, unless the dealer has earned another.
    pub fn next_round(&mut self, abandon: bool) -> Result<(), TableRefusal> {
        self.table.check_in_play()?;
        self.table.check_running()?;
        if self.table.phase() != Phase::RoundOver {
            if !abandon {
                return Err(Refusal::RoundNotOver.into());
            }
            self.push(Event::RoundAbandoned);
        }
        let Table { game, seating, .. } = &self.table;
        if game.winners(*seating).is_none() {
            self.start_round(if game.dealer_stays(*seating) { seating.dealer() } else { seating.first_to_act() });
        }
        Ok(())
    }

    pub fn play(&mut self, seat: Seat, play: Move) -> Result<(), TableRefusal> {
        self.check_game(self.table.game.has(play))?;
        self.table.check_running()?;
        let movers = self.table.on_the_clock();
        for event in self.table.game.decide(self.table.seating, seat, play, self.chance())? {
            self.push(Event::Game(event));
        }
        self.follow_through();
        if let Some(absentee) = self.table.count_move(self.actor, movers, &self.events) {
            // A game that has been played out stands, whoever made its last move.
            self.end_if_played_out();
            self.after_timeout(absentee);
        }
        Ok(())
    }

    pub fn pause(&mut self) -> Result<(), TableRefusal> {
        self.table.check_in_play()?;
        if self.table.pause == Some(Pause::Ordered) {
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
