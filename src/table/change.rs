//! Deciding a change. It is worked out on a copy, so a refusal at any point leaves no trace.

use std::sync::Arc;

use super::{
    Actor, ENGINE_PREFIX, EndReason, Ending, Entry, Event, Player, Setup, Table, TableRefusal, Time,
    allowance::CLOCK_TOLERANCE,
};
use crate::{
    games::{Chance, FaceDown, Move, Phase, Refusal, Shuffler, Skill},
    seating::{Seat, SeatSet},
};

/// A game ends, with no winners, at this version, which bounds its history.
const MAX_VERSION: u32 = 50_000;

#[derive(Clone, Debug)]
pub enum Command {
    Deal { redeal: bool },
    Move { player: String, play: Move },
    NextRound { abandon: bool },
    Remove { player: String },
    Replace { player: String, successor: Player },
}

/// One version: the table as it then stands, and what led there.
#[derive(Clone, Debug)]
pub struct Change {
    pub table: Table,
    pub entry: Entry,
}

impl Table {
    /// Version 1 of a new game.
    pub fn start(setup: Arc<Setup>, now: Time) -> Change {
        Self::start_with(&setup.key, setup.clone(), now)
    }

    pub fn start_with(shuffler: &dyn Shuffler, setup: Arc<Setup>, now: Time) -> Change {
        let mut draft = Draft::on(&Self::new(setup), shuffler);
        let mut dealer = draft.table.seating.dealer();
        if draft.table.setup.draw_for_dealer {
            let turned;
            let shuffled = draft.chance().shuffle(draft.table.game.pack());
            (turned, dealer) = draft.table.seating.draw_for_dealer(&shuffled);
            draft.push(Event::DealerDrawn { turned });
        }
        draft.start_round(dealer);
        draft.finish(Actor::Gateway, now)
    }

    /// The next version, if `command` is allowed.
    pub fn decide(&self, command: &Command, actor: Actor, now: Time) -> Result<Change, TableRefusal> {
        self.decide_with(&self.setup.key, command, actor, now)
    }

    pub fn decide_with(
        &self,
        shuffler: &dyn Shuffler,
        command: &Command,
        actor: Actor,
        now: Time,
    ) -> Result<Change, TableRefusal> {
        let mut draft = Draft::on(self, shuffler);
        match command {
            &Command::Deal { redeal } => draft.deal_on_request(redeal)?,
            &Command::NextRound { abandon } => draft.next_round(abandon)?,
            Command::Move { player, play } => draft.play(self.seat_in_play(player)?, *play)?,
            Command::Remove { player } => draft.remove(self.seat_in_play(player)?),
            Command::Replace { player, successor } => draft.replace(self.seat_in_play(player)?, successor)?,
        }
        Ok(draft.finish(actor, now))
    }

    /// The seat of a player who may move now; otherwise the refusal that any move of theirs would get.
    pub fn seat_to_move(&self, player: &str) -> Result<Seat, TableRefusal> {
        let seat = self.seat_in_play(player)?;
        match self.phase() {
            Phase::AwaitingDeal => Err(Refusal::NotDealt.into()),
            Phase::RoundOver => Err(Refusal::RoundOver.into()),
            _ if !self.waiting_for().contains(seat) => Err(Refusal::NotYourTurn.into()),
            _ => Ok(seat),
        }
    }

    fn seat_in_play(&self, player: &str) -> Result<Seat, TableRefusal> {
        let seat = self.seat_of(player)?;
        self.check_in_play()?;
        Ok(seat)
    }

    fn check_in_play(&self) -> Result<(), TableRefusal> {
        if self.is_over() { Err(TableRefusal::GameOver) } else { Ok(()) }
    }
}

/// A change in the making: the events so far, and the table after them.
struct Draft<'a> {
    table: Table,
    events: Vec<Event>,
    shuffler: &'a dyn Shuffler,
}

impl<'a> Draft<'a> {
    fn on(table: &Table, shuffler: &'a dyn Shuffler) -> Self {
        Self { table: table.clone(), events: Vec::new(), shuffler }
    }

    fn chance(&self) -> Chance<'a> {
        Chance { shuffler: self.shuffler, deal: self.table.deals }
    }

    fn push(&mut self, event: Event) {
        self.table.evolve(&event);
        self.events.push(event);
    }

    fn start_round(&mut self, dealer: Seat) {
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

    fn deal_on_request(&mut self, redeal: bool) -> Result<(), TableRefusal> {
        self.table.check_in_play()?;
        let refusal = match self.table.phase() {
            _ if !self.table.game.dealt_on_request() => Refusal::WrongGame(self.table.game_name()),
            Phase::RoundOver => Refusal::RoundOver,
            phase if phase != Phase::AwaitingDeal && !redeal => Refusal::AlreadyDealt,
            _ => {
                self.deal();
                return Ok(());
            }
        };
        Err(refusal.into())
    }

    /// The chip passes to the next seat with each round, unless the dealer has earned another.
    fn next_round(&mut self, abandon: bool) -> Result<(), TableRefusal> {
        self.table.check_in_play()?;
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

    fn play(&mut self, seat: Seat, play: Move) -> Result<(), Refusal> {
        for event in self.table.game.decide(self.table.seating, seat, play, self.chance())? {
            self.push(Event::Game(event));
        }
        Ok(())
    }

    fn remove(&mut self, seat: Seat) {
        if self.table.game.seats_close() {
            let mut seating = self.table.seating;
            seating.close(seat);
            self.push(Event::SeatClosed { seat, dealer: seating.dealer() });
        } else {
            let id = format!("{ENGINE_PREFIX}bot-{}", self.table.version + 1).into();
            self.hand_over(seat, Player { id, name: Box::default(), bot: Some(Skill::Normal) });
        }
        if self.table.people().is_empty() {
            self.end(EndReason::Deserted, SeatSet::EMPTY);
        }
    }

    fn replace(&mut self, seat: Seat, successor: &Player) -> Result<(), TableRefusal> {
        let held = self.table.find(&successor.id).or_else(|| self.table.players.former_seat(&successor.id));
        if held.is_some_and(|held| held != seat) {
            return Err(TableRefusal::PlayerExists(successor.id.to_string()));
        }
        // Somebody who goes on or off autopilot keeps their name, unless they are given another.
        let named = if successor.name.is_empty() && successor.id == self.table.player(seat).id {
            self.table.player(seat)
        } else {
            successor
        };
        self.hand_over(seat, Player { name: named.name.clone(), ..successor.clone() });
        Ok(())
    }

    fn hand_over(&mut self, seat: Seat, successor: Player) {
        self.push(Event::PlayerReplaced { seat, predecessor: self.table.player(seat).id.clone(), successor });
    }

    fn end(&mut self, reason: EndReason, winners: SeatSet) {
        if !self.table.is_over() {
            self.push(Event::GameEnded(Ending { reason, winners }));
        }
    }

    /// Adds whatever must follow, and makes the whole one version.
    fn finish(mut self, actor: Actor, now: Time) -> Change {
        while !self.table.is_over()
            && let Some(event) = self.table.game.consequence(self.table.seating)
        {
            self.push(Event::Game(event));
        }
        if let Some(winners) = self.table.game.winners(self.table.seating) {
            self.end(EndReason::PlayedOut, winners);
        }
        if self.table.version + 1 >= MAX_VERSION {
            self.end(EndReason::VersionLimit, SeatSet::EMPTY);
        }

        let Self { mut table, events, .. } = self;
        // Replicas' clocks differ a little, but a game's time runs backwards only if the clock has been put back.
        let now = if table.updated.since(now) > CLOCK_TOLERANCE { now } else { now.max(table.updated) };
        let clock = if table.waiting_for().is_empty() {
            None
        } else if events.iter().any(|event| matches!(event, Event::Game(event) if event.starts_turn())) {
            table.setup.clocks.turn_timeout
        } else {
            table.deadline().map(|deadline| deadline.since(now))
        };
        let entry = Entry { elapsed: now.since(table.updated), clock, actor, events };
        table.stamp(&entry);
        Change { table, entry }
    }
}
