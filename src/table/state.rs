//! A table at one version, and how events take it to the next.

use std::{borrow::Cow, sync::Arc};

use super::{Ending, Entry, Event, Player, Setup, TableRefusal, Time, allowance::Allowance, players::Players};
use crate::{
    cards::Card,
    games::{Game, Phase, View},
    seating::{Seat, SeatSet, Seating},
};

/// Cheap to clone: whatever seldom changes is shared.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) setup: Arc<Setup>,
    pub(super) players: Arc<Players>,
    pub(super) seating: Seating,
    pub(super) game: Game,
    pub(super) version: u32,
    pub(super) round: u32,
    pub(super) deals: u32,
    pub(super) updated: Time,
    /// Like `updated`, but a change of seats does not move it.
    pub(super) played: Time,
    /// As the latest version recorded it.
    pub(super) deadline: Option<Time>,
    pub(super) allowance: Allowance,
    pub(super) ending: Option<Ending>,
}

/// A game's line in a list.
#[derive(Clone, Debug)]
pub struct Summary {
    pub id: Arc<str>,
    pub game: Cow<'static, str>,
    pub version: u32,
    pub phase: Phase,
    pub players: Vec<Player>,
}

impl Table {
    /// The table at version 0, before anything has happened.
    pub fn new(setup: Arc<Setup>) -> Self {
        Self {
            players: Arc::new(Players::new(&setup.players)),
            seating: Seating::new(setup.players.len()),
            game: Game::new(setup.options),
            setup,
            version: 0,
            round: 0,
            deals: 0,
            updated: Time::default(),
            played: Time::default(),
            deadline: None,
            allowance: Allowance::default(),
            ending: None,
        }
    }

    pub fn id(&self) -> &Arc<str> {
        &self.setup.id
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn game_name(&self) -> &'static str {
        self.game.name()
    }

    pub fn is_fixed_deal(&self) -> bool {
        self.setup.fixed_deal
    }

    pub fn version(&self) -> u32 {
        self.version
    }

    pub fn round(&self) -> u32 {
        self.round
    }

    pub fn updated(&self) -> Time {
        self.updated
    }

    pub fn deadline(&self) -> Option<Time> {
        self.allowance.deadline()
    }

    /// The deadline before any outage was allowed for.
    pub fn recorded_deadline(&self) -> Option<Time> {
        self.deadline
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    pub fn is_over(&self) -> bool {
        self.ending.is_some()
    }

    pub fn seating(&self) -> Seating {
        self.seating
    }

    pub fn phase(&self) -> Phase {
        if self.is_over() { Phase::GameOver } else { self.game.phase() }
    }

    pub fn turn(&self) -> Option<Seat> {
        self.game.turn(self.seating).filter(|_| !self.is_over())
    }

    pub fn waiting_for(&self) -> SeatSet {
        if self.is_over() { SeatSet::EMPTY } else { self.game.waiting_for(self.seating) }
    }

    /// The holder of `seat`; of a closed seat, its last.
    pub fn player(&self, seat: Seat) -> &Player {
        self.players.at(seat)
    }

    /// Who is seated now, in order of play.
    pub fn seated(&self) -> impl Iterator<Item = &Player> {
        self.seating.open().iter().map(|seat| self.player(seat))
    }

    /// The seats held by people, on autopilot or not.
    pub fn people(&self) -> SeatSet {
        self.seating.open().iter().filter(|&seat| self.players.is_person(seat)).collect()
    }

    pub fn seat_of(&self, id: &str) -> Result<Seat, TableRefusal> {
        self.find(id).ok_or_else(|| TableRefusal::PlayerNotFound(id.into()))
    }

    pub fn find(&self, id: &str) -> Option<Seat> {
        self.seating.open().iter().find(|&seat| *self.player(seat).id == *id)
    }

    /// The only way that cards get out of a table.
    pub fn view(&self, viewer: Option<Seat>) -> View {
        self.game.view(self.seating, viewer)
    }

    #[cfg(test)]
    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn summary(&self) -> Summary {
        Summary {
            id: self.id().clone(),
            game: self.game_name().into(),
            version: self.version,
            phase: self.phase(),
            players: self.seated().cloned().collect(),
        }
    }

    /// Replays one version.
    pub fn apply(&mut self, entry: &Entry) {
        entry.events.iter().for_each(|event| self.evolve(event));
        self.stamp(entry);
    }

    pub(super) fn stamp(&mut self, entry: &Entry) {
        self.version += 1;
        self.updated = self.updated + entry.elapsed;
        if !entry.events.iter().all(Event::changes_seats) {
            self.played = self.updated;
        }
        if entry.events.iter().any(Event::changes_seats) {
            Arc::make_mut(&mut self.players).stamp_new_bots(self.updated);
        }
        self.deadline = entry.clock.map(|left| self.updated + left);
        self.allowance = Allowance::none(self.updated, self.deadline);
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
                self.game.take_pack(pack);
            }
            Event::Game(event) => self.game.evolve(self.seating, event),
            Event::RoundAbandoned => self.game.abandon_round(self.seating),
            &Event::SeatClosed { seat, dealer } => {
                Arc::make_mut(&mut self.players).vacate(seat);
                self.seating.close(seat);
                self.seating.give_chip_to(dealer);
                self.game.close_seat(seat);
            }
            Event::PlayerReplaced { seat, successor, .. } => Arc::make_mut(&mut self.players).replace(*seat, successor),
            &Event::GameEnded(ending) => self.ending = Some(ending),
        }
    }

    /// Whether this release's game can be played at the seats that are open.
    pub fn has_seats_to_play(&self) -> bool {
        self.game.seats_close() || self.seating.open().len() == self.setup.players.len()
    }

    /// Whether every card of `pack`, and no other, is somewhere on the table; or the table has been cleared.
    pub fn accounts_for(&self, pack: &[Card]) -> bool {
        let cards = self.game.cards_on_table();
        cards.is_empty() || crate::cards::same_cards(&cards, pack)
    }
}
