//! A table at one version.

use std::{borrow::Cow, sync::Arc};

use super::{
    Downtime, Ending, Imported, Millis, Pause, Player, Proof, Setup, TableRefusal, Time,
    attendance::Register,
    clock::Clock,
    players::{Chair, Players},
    proof::VerifiableDeal,
};
use crate::{
    cards::Card,
    games::{Game, HiddenCards, Phase, View, kit::Missing},
    seating::{Seat, SeatSet, Seating},
};

/// Cheap to clone: whatever seldom changes is shared.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) setup: Arc<Setup>,
    pub(super) players: Arc<Players>,
    pub(super) register: Register,
    pub(super) seating: Seating,
    pub(super) game: Game,
    pub(super) version: u32,
    pub(super) round: u32,
    pub(super) deals: u32,
    /// The latest, in a game that has them.
    pub(super) verifiable_deal: Option<Arc<VerifiableDeal>>,
    /// How many turns have begun, and how many the clock has played.
    pub(super) turns: u32,
    pub(super) timeouts: u32,
    /// How many times play has gone round the table.
    pub(super) laps: u16,
    pub(super) started: Time,
    pub(super) clock: Clock,
    /// What the clock read at the last play, which a change of seats is not.
    pub(super) played: Millis,
    /// How long the table has stood empty since anybody's last own move, up to the latest version.
    pub(super) waited: Millis,
    /// Since the latest version, by this process.
    pub(super) failed_writes: Option<Arc<Downtime>>,
    pub(super) pause: Option<Pause>,
    pub(super) ending: Option<Arc<Ending>>,
}

impl Table {
    /// The table at version 0, before anything has happened.
    pub fn new(setup: Arc<Setup>) -> Self {
        Self {
            players: Arc::new(Players::new(&setup.players)),
            register: Register::new(setup.players.len(), setup.clocks.time_bank.unwrap_or(0)),
            seating: Seating::new(setup.players.len()),
            game: Game::new(&setup.options, setup.players.len())
                .starting_on(setup.players.len(), &setup.starting_scores),
            setup,
            version: 0,
            round: 0,
            deals: 0,
            verifiable_deal: None,
            turns: 0,
            timeouts: 0,
            laps: 0,
            started: Time::default(),
            clock: Clock::default(),
            played: 0,
            waited: 0,
            failed_writes: None,
            pause: None,
            ending: None,
        }
    }

    pub fn id(&self) -> &Arc<str> {
        &self.setup.id
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn game_name(&self) -> Cow<'static, str> {
        self.game.name()
    }

    /// Why this program can show the game but not play it, if it cannot.
    pub fn missing_rules(&self) -> Option<Missing> {
        self.game.missing()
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

    pub fn turns(&self) -> u32 {
        self.turns
    }

    pub fn timeouts(&self) -> u32 {
        self.timeouts
    }

    pub fn updated(&self) -> Time {
        self.clock.updated
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_deref()
    }

    pub fn is_over(&self) -> bool {
        self.ending.is_some()
    }

    pub fn is_paused(&self) -> bool {
        self.pause.is_some()
    }

    /// Whether the gateway has paused it, as while it looks into a complaint.
    pub fn is_held(&self) -> bool {
        self.pause == Some(Pause::Ordered)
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

    /// An empty table goes on waiting for them, since a move resumes it.
    pub fn waiting_for(&self) -> SeatSet {
        if self.is_held() { SeatSet::EMPTY } else { self.to_move() }
    }

    /// Who has a move to make, once any pause is over.
    pub(super) fn to_move(&self) -> SeatSet {
        if self.is_over() { SeatSet::EMPTY } else { self.game.waiting_for(self.seating) }
    }

    /// The holder of `seat`; of a closed seat, its last.
    pub fn player(&self, seat: Seat) -> &Player {
        &self.players.holder(seat).player
    }

    /// Who is seated now, in order of play.
    pub fn seated(&self) -> impl Iterator<Item = &Player> {
        self.seating.open().iter().map(|seat| self.player(seat))
    }

    /// The seats held by people, on autopilot or not.
    pub fn people(&self) -> SeatSet {
        self.seating.open().iter().filter(|&seat| self.players.is_person(seat)).collect()
    }

    /// The people who are making their own moves.
    pub fn present(&self) -> SeatSet {
        self.seating.open().iter().filter(|&seat| self.player(seat).bot.is_none()).collect()
    }

    pub fn on_autopilot(&self) -> SeatSet {
        self.players.on_autopilot(self.seating.open())
    }

    /// What the side of `seat` is known by for the whole game.
    pub(super) fn side_of(&self, seat: Seat) -> Chair {
        self.players.holder(self.game.side(seat).iter().next().unwrap_or(seat)).chair
    }

    pub fn seat_of(&self, id: &str) -> Result<Seat, TableRefusal> {
        self.find(id).ok_or_else(|| TableRefusal::PlayerNotFound(id.into()))
    }

    pub fn find(&self, id: &str) -> Option<Seat> {
        self.seating.open().iter().find(|&seat| *self.player(seat).id == *id)
    }

    /// The only way that cards in play get from a table to a viewer.
    pub fn view(&self, viewer: Option<Seat>) -> View {
        self.game.view(self.seating, viewer)
    }

    pub fn proof(&self) -> Option<&Proof> {
        self.verifiable_deal.as_ref().map(|deal| &deal.shown)
    }

    /// Never for a player. They stay face down until somebody calls `expose`.
    pub fn hidden_cards(&self) -> HiddenCards {
        self.game.hidden_cards(self.seating)
    }

    #[cfg(test)]
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// How it was imported, if nothing has happened since.
    pub fn just_imported(&self) -> Option<&Imported> {
        self.setup.imported.as_deref().filter(|imported| imported.version == self.version)
    }

    /// About how many bytes it holds in lists that grow with play.
    pub fn footprint(&self) -> usize {
        self.game.footprint() + self.players.footprint()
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
