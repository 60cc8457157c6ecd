//! A change in the making: the events so far, and the table after them. Each file adds one kind of step.

mod absence;
mod deals;
mod rounds;
mod seats;
mod verdicts;

use super::{Actor, Change, EndReason, Ending, Entry, Event, Pause, Stoppage, Table, TableRefusal, Time, clock};
use crate::games::{Chance, Phase, Shuffler};

/// A game ends at this version, which bounds its history.
pub const MAX_VERSION: u32 = 50_000;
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
    pub fn on(before: &'a Table, shuffler: &'a dyn Shuffler, actor: Actor, now: Time) -> Self {
        // Replicas' clocks differ a little, but a game's time runs backwards only if the clock has been put back.
        let elapsed = Some(now.since(before.updated())).filter(|elapsed| !(-clock::TOLERANCE..0).contains(elapsed));
        let mut table = before.clone();
        table.pass_time(elapsed.unwrap_or(0), before.clock.stoppage);
        Self { before, table, events: Vec::new(), shuffler, actor }
    }

    pub fn chance(&self) -> Chance<'a> {
        let seed = self.table.verifiable_deal.as_ref().and_then(|deal| deal.seed);
        Chance { shuffler: self.shuffler, deal: self.table.deals, seed }
    }

    pub fn push(&mut self, event: Event) {
        self.table.evolve(&event);
        self.events.push(event);
    }

    fn end(&mut self, ending: Ending) {
        if !self.table.is_over() {
            self.reveal();
            self.push(Event::GameEnded(ending));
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
            self.end(self.table.played_out(winners));
        }
    }

    /// Makes the whole one version.
    pub fn finish(mut self) -> Result<Change, TableRefusal> {
        self.follow_through()?;
        if self.table.phase() == Phase::RoundOver {
            self.reveal();
        }
        self.end_if_played_out();
        self.pause_if_emptied();
        self.resume_if_stuck();
        if self.table.version + 1 >= MAX_VERSION {
            self.end(self.table.cut_short(EndReason::VersionLimit));
        }

        let Self { before, mut table, events, actor, .. } = self;
        let stands_empty = [before.pause, table.pause].contains(&Some(Pause::TableEmpty));
        let clock = if table.to_move().is_empty() {
            None
        } else if stands_empty || events.iter().any(Event::starts_turn) {
            table.setup.clocks.turn_timeout
        } else {
            table.clock.turn_left
        };
        let stoppage = Some(before.clock.stoppage).filter(|&stoppage| stoppage != Stoppage::default());
        let entry = Entry { elapsed: table.updated().since(before.updated()), stoppage, clock, actor, events };
        table.stamp(&entry);
        Ok(Change { table, entry })
    }
}
