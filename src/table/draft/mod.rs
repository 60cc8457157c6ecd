//! A change in the making: the events so far, and the table after them. Each file adds one kind of step.

mod absence;
mod deals;
mod rounds;
mod seats;
mod verdicts;

use super::{Actor, Change, EndReason, Ending, Entry, Event, Table, TableRefusal, Time, allowance::CLOCK_TOLERANCE};
use crate::{
    games::{Chance, Phase, Shuffler},
    seating::SeatSet,
};

/// A game ends, with no winners, at this version, which bounds its history.
const MAX_VERSION: u32 = 50_000;
/// Far more than any deal or score takes.
const MOST_CONSEQUENCES: usize = 200;

pub(super) struct Draft<'a> {
    before: &'a Table,
    pub table: Table,
    events: Vec<Event>,
    shuffler: &'a dyn Shuffler,
    actor: Actor,
}

impl<'a> Draft<'a> {
    pub fn on(before: &'a Table, shuffler: &'a dyn Shuffler, actor: Actor) -> Self {
        Self { before, table: before.clone(), events: Vec::new(), shuffler, actor }
    }

    pub fn chance(&self) -> Chance<'a> {
        let seed = self.table.verifiable_deal.as_ref().and_then(|deal| deal.seed);
        Chance { shuffler: self.shuffler, deal: self.table.deals, seed }
    }

    pub fn push(&mut self, event: Event) {
        self.table.evolve(&event);
        self.events.push(event);
    }

    fn end(&mut self, reason: EndReason, winners: SeatSet) {
        if !self.table.is_over() {
            self.reveal();
            self.push(Event::GameEnded(Ending { reason, winners }));
        }
    }

    /// Adds whatever the rules say must follow.
    fn follow_through(&mut self) -> Result<(), TableRefusal> {
        for _ in 0..MOST_CONSEQUENCES {
            match self.table.game.consequence(self.table.seating) {
                Some(event) if !self.table.is_over() => self.push(Event::Game(event)),
                _ => return Ok(()),
            }
        }
        Err(TableRefusal::RulesFault("one thing follows from another without end"))
    }

    fn end_if_played_out(&mut self) {
        if let Some(winners) = self.table.game.winners(self.table.seating) {
            self.end(EndReason::PlayedOut, winners);
        }
    }

    /// Makes the whole one version.
    pub fn finish(mut self, now: Time) -> Result<Change, TableRefusal> {
        self.follow_through()?;
        if self.table.phase() == Phase::RoundOver {
            self.reveal();
        }
        self.end_if_played_out();
        if self.table.setup.absence.pause_when_empty {
            self.mind_empty_table();
        }
        if self.table.version + 1 >= MAX_VERSION {
            self.end(EndReason::VersionLimit, SeatSet::EMPTY);
        }

        let Self { before, mut table, events, actor, .. } = self;
        // Replicas' clocks differ a little, but a game's time runs backwards only if the clock has been put back.
        let now = if table.updated.since(now) > CLOCK_TOLERANCE { now } else { now.max(table.updated) };
        let clock = if table.to_move().is_empty() {
            None
        } else if events.iter().any(Event::starts_turn) {
            table.setup.clocks.turn_timeout
        } else if before.is_paused() {
            before.clock
        } else {
            before.deadline().map(|deadline| deadline.since(now))
        };
        let entry = Entry { elapsed: now.since(table.updated), clock, actor, events };
        table.stamp(&entry, before.is_paused());
        Ok(Change { table, entry })
    }
}
