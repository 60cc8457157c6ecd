//! The two laws of verdicts: nobody wins, or escapes a loss, by being away or by leaving; and nobody is resigned, and no game
//! is played out, because the gateway was down.
//!
//! People drop, flap, stall, leave and come back at random, with time passing, while a [`Witness`] keeps its own account.

mod witness;

use std::{collections::BTreeMap, sync::Arc};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};

use self::witness::Witness;
use super::script::any;
use crate::{
    cards::Key,
    format,
    games::{Options, Phase, Skill, golf},
    seating::Seat,
    table::{testing::*, *},
    testing::Rng,
};

const GAMES: u64 = 1_500;
const TURN: Millis = 1_000;

/// How often each thing that a law is about has come up.
type Tally = BTreeMap<&'static str, u32>;

#[test]
fn nobody_gains_by_being_away_or_loses_to_an_outage() {
    let mut tally = Tally::new();
    for seed in 0..GAMES {
        println!("seed {seed}");
        let rng = &mut Rng::seed_from_u64(seed);
        let mut game = Played::start(random_setup(rng));
        game.play_to_the_end(rng, &mut tally);
        game.witness.check_result(&game.table, &mut tally);
        let stored = format::restore("game", &game.blocks, None).unwrap();
        assert_eq!(stored.table().result(), game.table.result());
    }
    println!("{tally:?}");
    for kind in [
        "absent",
        "won and then left",
        "a stand-in was ahead",
        "gave up waiting",
        "kept waiting",
        "resigned for absence",
        "rejoined",
        "came back to a seat",
        "an outage paused it",
        "a short outage",
    ] {
        assert!(tally.get(kind).is_some_and(|&count| count >= 10), "too little was tried: {kind}");
    }
}

/// One time in three, as a request with no `absence` gives it.
fn random_setup(rng: &mut Rng) -> Setup {
    let (options, players) = match crate::testing::random_table(rng) {
        (Options::Golf(options), players) => {
            (Options::Golf(golf::Options { rounds: rng.random_range(1..=4), ..options }), players)
        }
        other => other,
    };
    let mut setup = Setup { key: Key::from_seed(rng.random()), ..setup(options, players, vec![]) };
    setup.players[1..].iter_mut().for_each(|player| player.bot = rng.random_ratio(1, 6).then_some(Skill::Easy));
    setup.clocks = Clocks {
        turn_timeout: Some(TURN),
        bot_delay: any(&[None, Some(200), Some(5 * TURN)], rng),
        auto_advance: Some(100),
        time_bank: any(&[None, None, Some(3 * TURN)], rng),
        time_increment: 0,
    };
    setup.clocks.time_increment = setup.clocks.time_bank.map_or(0, |_| any(&[0, TURN / 10], rng));
    setup.absence = match rng.random_ratio(1, 3) {
        true => Absence { pause_when_empty: true, ..Absence::default() },
        false => Absence {
            max_timeouts: any(&[0, 1, 2, 4], rng).try_into().ok(),
            timeouts_resign: rng.random(),
            pause_when_empty: rng.random_ratio(4, 5),
            leaving_resigns: rng.random_ratio(1, 4),
            max_pause: any(&[None, Some(20 * TURN)], rng),
            max_away: any(&[None, None, Some(4 * TURN)], rng),
        },
    };
    setup
}

#[derive(Clone, Copy, PartialEq)]
enum Habit {
    Plays,
    /// Lets the clock run out.
    Stalls,
    /// The same, but reconnects between turns.
    Flaps,
    /// Is on autopilot.
    Dropped,
}

#[derive(Clone)]
struct Played {
    table: Table,
    witness: Witness,
    blocks: Vec<format::Block>,
}

impl Played {
    fn start(setup: Setup) -> Self {
        let first = Table::start(Arc::new(setup), Time(0));
        Self { witness: Witness::new(&first.table), blocks: vec![format::encode(&first, None)], table: first.table }
    }

    /// Returns the change's events, if it is accepted.
    fn run(&mut self, command: &Command, actor: Actor, at: Time) -> Option<Vec<Event>> {
        let change = self.table.decide(command, actor, at.max(self.table.updated())).ok()?;
        assert_playable(&change.table);
        let (present, awaited) = (change.table.present(), change.table.waiting_for());
        let is_stuck = change.table.is_paused() && !present.is_empty() && present.intersection(awaited).is_empty();
        assert!(!is_stuck, "those who are there have no move to resume it with: {:?}", change.table);
        self.witness.follow(&self.table, command, &change);
        self.blocks.push(format::encode(&change, None));
        self.table = change.table;
        Some(change.entry.events)
    }

    fn soon(&mut self, command: Command, actor: Actor) -> Option<Vec<Event>> {
        let before_any_chore = self.table.next_chore_time().unwrap().min(self.table.updated() + 50);
        self.run(&command, actor, before_any_chore)
    }

    /// The show goes on: a game that is not over always has a chore.
    fn do_next_chore(&mut self) -> Chore {
        let (at, chore) = self.table.chores().min_by_key(|&(at, _)| at).expect("the game has stalled");
        let (command, actor) = self.table.command_for(chore).unwrap();
        self.run(&command, actor, at).expect("a chore is accepted");
        chore
    }

    /// Returns who was resigned by it.
    fn own_move(&mut self, seat: Seat, rng: &mut Rng) -> Vec<Arc<str>> {
        let play = self.table.thought(seat, any(&[Skill::Normal, Skill::Easy], rng))().unwrap();
        let events = self.soon(self.table.move_for(seat, play), Actor::Player).expect("a listed move is accepted");
        events
            .into_iter()
            .filter_map(|event| if let Event::Resigned { player, .. } = event { Some(player) } else { None })
            .collect()
    }

    fn set_autopilot(&mut self, id: &str, on: bool) {
        if !self.table.is_over() {
            let successor = Player { bot: on.then_some(Skill::Normal), ..person(id) };
            self.soon(Command::Replace { player: id.into(), successor }, Actor::Gateway);
        }
    }

    fn play_to_the_end(&mut self, rng: &mut Rng, tally: &mut Tally) {
        let people = Vec::from_iter(self.table.people().iter().map(|seat| self.table.player(seat).id.clone()));
        let mut habits = BTreeMap::from_iter(people.iter().map(|id| (id.clone(), Habit::Plays)));
        let restlessness = any(&[8, 30, 100], rng);
        while !self.table.is_over() {
            assert!(self.table.version() < 20_000, "the game goes on for ever");
            if rng.random_ratio(1, 20) {
                self.clone().check_outage(rng, tally);
            }
            let id = people.choose(rng).unwrap();
            let plays = |seat: &Seat| habits.get(&self.table.player(*seat).id) == Some(&Habit::Plays);
            let mover = self.table.waiting_for().iter().find(plays);
            if rng.random_ratio(1, restlessness) || self.table.is_paused() && rng.random() {
                habits.insert(id.clone(), self.change_habit(id, rng));
            } else if self.table.find(id).is_none() && self.table.phase() == Phase::RoundOver && rng.random() {
                self.come_back(id, rng, tally);
            } else if habits[id] == Habit::Flaps && rng.random() && !self.table.is_paused() {
                self.set_autopilot(id, true);
                self.set_autopilot(id, false);
            } else if let Some(seat) = mover {
                *tally.entry("resigned for absence").or_default() += self.own_move(seat, rng).len() as u32;
            } else if self.do_next_chore() == Chore::GiveUp {
                *tally.entry("gave up waiting").or_default() += 1;
            }
        }
    }

    fn change_habit(&mut self, id: &str, rng: &mut Rng) -> Habit {
        match rng.random_range(0..20) {
            0..=2 => drop(self.soon(Command::Remove { player: id.into() }, Actor::Gateway)),
            3 => drop(self.soon(Command::Resign { player: id.into() }, Actor::Gateway)),
            _ => {}
        }
        let habit = any(&[Habit::Plays, Habit::Plays, Habit::Stalls, Habit::Flaps, Habit::Dropped], rng);
        self.set_autopilot(id, habit == Habit::Dropped);
        habit
    }

    fn come_back(&mut self, id: &str, rng: &mut Rng, tally: &mut Tally) {
        let (kind, command) = match self.witness.stand_in_for(id, &self.table) {
            Some(player) => ("came back to a seat", Command::Replace { player, successor: person(id) }),
            None => ("rejoined", Command::Add { player: person(id), score: any(&[None, Some(-50)], rng) }),
        };
        *tally.entry(kind).or_default() += u32::from(self.soon(command, Actor::Gateway).is_some());
    }

    /// The gateway dies now, and comes back after a few chores or once the table has stopped.
    fn check_outage(mut self, rng: &mut Rng, tally: &mut Tally) {
        let absence = self.table.setup().absence;
        let gives_the_law_up = !absence.pause_when_empty || absence.max_timeouts.is_some_and(|most| most.get() == 1);
        if gives_the_law_up || self.table.present().is_empty() {
            return;
        }
        let (before, chores) = (self.witness.clone(), any(&[3, 6, usize::MAX], rng));
        for _ in 0..chores {
            if self.table.is_over() || self.table.is_paused() {
                break;
            }
            self.do_next_chore();
            self.witness.check_little_was_lost_since(&before, &self.table);
        }
        let Some(seat) = self.table.waiting_for().intersection(self.table.people()).iter().next() else { return };
        let paused = self.table.is_paused();
        *tally.entry(if paused { "an outage paused it" } else { "a short outage" }).or_default() += 1;
        for id in self.own_move(seat, rng) {
            assert!(before.was_due_to_resign(&id, self.table.setup(), !paused), "the outage has resigned {id}");
        }
        assert!(!self.table.is_paused() || self.table.present().is_empty(), "a move did not resume the game");
    }
}
