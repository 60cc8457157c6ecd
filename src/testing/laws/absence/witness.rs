//! An account of a game that is kept from outside, from its commands and what they led to.

use std::{collections::BTreeMap, sync::Arc};

use super::{TURN, Tally};
use crate::{
    games::{GameEvent, Phase, View, golf},
    seating::Seat,
    table::*,
};

#[derive(Clone, Debug, Default)]
struct Person {
    /// Their seat's number at the start. Partners' are two apart.
    side: usize,
    first_seat: usize,
    turns: u32,
    turns_away: u32,
    timeouts: u32,
    last_move: u32,
    gone_at: Option<u32>,
    /// Whether an empty table was given up while it waited for their rivals, with no sign that they had gone.
    kept_waiting: bool,
    /// Since their own last move: whether each silence cost them a turn, the present one last; and their time on autopilot.
    silences: Vec<bool>,
    on_autopilot: Millis,
    /// While they are gone: the turns that they have missed, and the least that their total at Golf may come back to.
    turns_missed: u32,
    owed: i32,
    showing: Option<i32>,
}

impl Person {
    fn turns_lost_in_a_row(&self) -> u32 {
        self.silences.iter().filter(|&&lost| lost).count() as u32
    }
}

#[derive(Clone, Debug)]
pub struct Witness {
    people: BTreeMap<Arc<str>, Person>,
    /// Whether any side began with bots alone.
    has_side_of_bots: bool,
    sides: usize,
}

impl Witness {
    pub fn new(table: &Table) -> Self {
        let (seats, side) = (table.seating().open(), |seat| table.game().side(seat));
        let person = |seat: Seat| Person {
            side: side(seat).iter().next().unwrap().number(),
            first_seat: seat.number(),
            silences: vec![false],
            ..Person::default()
        };
        Self {
            people: table.people().iter().map(|seat| (table.player(seat).id.clone(), person(seat))).collect(),
            has_side_of_bots: seats.iter().any(|seat| side(seat).intersection(table.people()).is_empty()),
            sides: seats.len() / side(Seat::HOST).len(),
        }
    }

    pub fn stand_in_for(&self, id: &str, table: &Table) -> Option<String> {
        let holder = table.seated().nth(self.people[id].first_seat).filter(|holder| holder.is_stand_in());
        holder.map(|holder| holder.id.to_string())
    }

    pub fn follow(&mut self, before: &Table, command: &Command, Change { table, entry }: &Change) {
        for seat in before.on_autopilot().iter().filter(|_| !before.is_paused()) {
            self.person(before, seat).unwrap().on_autopilot += entry.elapsed;
        }
        if let Command::Move { player, .. } = command {
            self.follow_move(before, before.find(player).unwrap(), table, entry);
        }
        entry.events.iter().for_each(|event| self.follow_event(before, event, table));
        if matches!(command, Command::StopWaiting) {
            self.note_who_was_kept_waiting(before);
        }
        if matches!(command, Command::Move { .. }) && entry.actor == Actor::Player {
            self.check_nobody_outstays_max_timeouts(table);
        }
    }

    fn person(&mut self, table: &Table, seat: Seat) -> Option<&mut Person> {
        self.people.get_mut(&table.player(seat).id)
    }

    fn note_who_was_kept_waiting(&mut self, table: &Table) {
        let had_a_move = |seat| table.game().side(seat).iter().any(|seat| table.waiting_for().contains(seat));
        for seat in table.present().iter().filter(|&seat| !had_a_move(seat)) {
            let person = self.person(table, seat).unwrap();
            person.kept_waiting =
                person.last_move > 0 && person.turns_lost_in_a_row() == 0 && 2 * person.turns_away <= person.turns;
        }
    }

    fn follow_move(&mut self, before: &Table, seat: Seat, table: &Table, entry: &Entry) {
        if entry.actor == Actor::Player {
            self.people.values_mut().for_each(|person| person.silences.push(false));
            let mover = self.person(before, seat).unwrap();
            (mover.last_move, mover.silences, mover.on_autopilot) = (table.version(), vec![false], 0);
        }
        let mut after_the_play = before.game().clone();
        let play = entry.events.iter().skip_while(|event| **event == Event::Resumed);
        let play =
            Vec::from_iter(play.map_while(|event| if let Event::Game(event) = event { Some(event) } else { None }));
        play.iter().for_each(|event| after_the_play.evolve(before.seating(), event));
        if !play.iter().any(|event| event.starts_turn()) && after_the_play.waiting_for(before.seating()).contains(seat)
        {
            return;
        }
        if before.game().seats_close() && before.seating().open().iter().next() == Some(seat) {
            self.people.values_mut().filter(|gone| gone.gone_at.is_some()).for_each(|gone| gone.turns_missed += 1);
        }
        match self.person(before, seat) {
            Some(mover) => {
                mover.turns += 1;
                mover.turns_away += u32::from(entry.actor != Actor::Player);
                mover.timeouts += u32::from(entry.actor == Actor::Clock);
                *mover.silences.last_mut().unwrap() |= entry.actor == Actor::Clock;
            }
            None if before.player(seat).is_stand_in() => {
                self.people
                    .values_mut()
                    .filter(|gone| gone.first_seat == seat.number())
                    .for_each(|gone| gone.turns_missed += 1);
            }
            None => {}
        }
    }

    fn follow_event(&mut self, before: &Table, event: &Event, table: &Table) {
        match event {
            &Event::Resigned { seat, .. } => {
                before.game().side(seat).iter().for_each(|seat| self.goes(before, seat, table))
            }
            &Event::SeatClosed { seat, .. } => self.goes(before, seat, table),
            Event::PlayerReplaced { seat, successor, .. } if successor.is_stand_in() => self.goes(before, *seat, table),
            Event::PlayerReplaced { successor: back, .. } | Event::PlayerAdded { player: back, .. } => {
                let person = self.people.get_mut(&back.id).unwrap();
                let missed = std::mem::take(&mut person.turns_missed);
                (person.turns, person.turns_away, person.gone_at) =
                    (person.turns + missed, person.turns_away + missed, None);
                if let &Event::PlayerAdded { score, .. } = event {
                    assert!(score >= person.owed, "{} left, and came back on {score} and not {}", back.id, person.owed);
                }
            }
            Event::Paused(_) => {
                self.people.values_mut().for_each(|person| *person.silences.last_mut().unwrap() = false)
            }
            Event::Game(GameEvent::Golf(golf::Event::RoundScored(scores))) => {
                let worst = scores.iter().map(|score| score.total()).max();
                for gone in self.people.values_mut().filter(|person| person.gone_at.is_some()) {
                    gone.owed += worst.max(gone.showing.take()).unwrap_or(0);
                }
            }
            _ => {}
        }
    }

    fn goes(&mut self, before: &Table, seat: Seat, table: &Table) {
        let showing = match before.view(None) {
            View::Golf(view) if before.phase() != Phase::RoundOver => Some(view.showing_value(seat)),
            _ => None,
        };
        if let Some(person) = self.person(before, seat).filter(|person| person.gone_at.is_none()) {
            (person.gone_at, person.owed, person.showing) = (Some(table.version()), before.game().score(seat), showing);
        }
    }

    /// However they have reconnected meanwhile.
    fn check_nobody_outstays_max_timeouts(&self, table: &Table) {
        let absence = table.setup().absence;
        if let Some(most) = absence.max_timeouts.filter(|_| absence.timeouts_resign && !table.is_over()) {
            for (id, person) in self.people.iter().filter(|(_, person)| person.gone_at.is_none()) {
                assert!(person.turns_lost_in_a_row() < most.get(), "{id} is still there: {person:?}");
            }
        }
    }

    /// During an outage that began at `before`. In Hokm one player can end a trick, and lead to the next, before all have lost a turn.
    pub fn check_little_was_lost_since(&self, before: &Self, table: &Table) {
        for (id, person) in &self.people {
            assert_eq!(person.gone_at, before.people[id].gone_at, "{id} was resigned with nobody there");
            assert!(person.turns - before.people[id].turns <= 4, "the game is being played out: {table:?}");
        }
    }

    /// Whether `id` would have had to resign with no outage; or but for the one turn that a short one may cost.
    pub fn was_due_to_resign(&self, id: &str, setup: &Setup, may_cost_a_turn: bool) -> bool {
        let (person, slack) = (&self.people[id], u32::from(may_cost_a_turn));
        setup.absence.max_timeouts.is_some_and(|most| person.turns_lost_in_a_row() + slack >= most.get())
            || setup.max_away().is_some_and(|most| person.on_autopilot + Millis::from(slack) * TURN + 100 >= most)
    }

    /// The first law.
    pub fn check_result(&self, table: &Table, tally: &mut Tally) {
        let GameResult { winners, standings, reason, .. } = table.result().unwrap();
        let gave_up = reason == EndReason::Deserted && !table.people().is_empty();
        let was_away = |person: &Person| {
            gave_up && !person.kept_waiting || reason == EndReason::PlayedOut && 2 * person.turns_away > person.turns
        };
        let last_there =
            |person: &Person| person.gone_at.or(was_away(person).then_some(person.last_move)).unwrap_or(u32::MAX);
        let mut count = |kind, happened: bool| *tally.entry(kind).or_default() += u32::from(happened);

        for standing in &standings {
            let about = format!("{standing:?} of {standings:?}, by {reason:?}, with {self:?}");
            if standing.id.starts_with(ENGINE_PREFIX) {
                assert!(standing.rank == 0 && !winners.contains(&standing.id), "a stand-in has a rank: {about}");
                count(
                    "a stand-in was ahead",
                    standings.iter().any(|other| other.rank == 1 && other.score < standing.score),
                );
            }
            let Some(person) = self.people.get(&standing.id) else { continue };
            assert_eq!(
                (standing.turns, standing.turns_away, standing.timeouts),
                (person.turns, person.turns_away, person.timeouts),
                "{about}"
            );
            count("absent", standing.exit == Exit::Absent);
            count("kept waiting", person.kept_waiting);
            if standing.rank == 1 && last_there(person) != u32::MAX {
                let rivals = || self.people.values().filter(|rival| rival.side != person.side);
                let all_forfeited = person.gone_at.is_none() && rivals().all(|rival| rival.gone_at.is_some());
                let had_won = !self.has_side_of_bots
                    && (all_forfeited || rivals().all(|rival| last_there(rival) <= last_there(person)));
                assert!(had_won && self.sides > 1, "somebody has won by being away: {about}");
                count("won and then left", person.gone_at.is_some());
            }
            for other in standings.iter().filter(|other| other.rank > 1 && standing.rank > 1) {
                let outlasted = self.people.get(&other.id).is_some_and(|other| last_there(other) > last_there(person));
                assert!(
                    !outlasted || other.rank < standing.rank,
                    "the first to go ranks higher than {other:?}: {about}"
                );
            }
        }
        let anybody_moved = self.has_side_of_bots || self.people.values().any(|person| person.last_move > 0);
        assert!(!winners.is_empty() || self.sides == 1 || !anybody_moved, "a loss was escaped: {standings:?} {self:?}");
    }
}
