//! Tables for tests, whose players are called `a`, `b`, `c` and so on.

#![cfg_attr(fuzzing, allow(dead_code, reason = "the fuzzers use only part of this"))]

use std::sync::Arc;

use super::*;
use crate::{
    cards::{Card, Key},
    games::{FaceDown, Game, Move, Options, Phase},
};

/// As for a seeded game, all chance comes from the table's own key.
impl Table {
    pub fn start(setup: Arc<Setup>, now: Time) -> Change {
        Self::start_with(&setup.key, setup.clone(), now).expect("sound rules")
    }

    pub fn decide(&self, command: &Command, actor: Actor, now: Time) -> Result<Change, TableRefusal> {
        self.decide_with(&self.setup.key, command, actor, now)
    }
}

pub fn person(id: &str) -> Player {
    Player { id: id.into(), ..Player::default() }
}

pub fn setup(options: Options, players: usize, decks: Vec<Vec<Card>>) -> Setup {
    Setup {
        id: "game".into(),
        players: ["a", "b", "c", "d", "e", "f"][..players].iter().map(|id| person(id)).collect(),
        options,
        draw_for_dealer: false,
        starting_scores: Box::default(),
        key: Key::from_seed(1),
        is_seeded: true,
        fixed_deal: true,
        decks: decks.into_iter().map(FaceDown::new).collect(),
        verifiable_deals: false,
        clocks: Clocks::default(),
        absence: Absence::default(),
        labels: Labels::default(),
        imported: None,
    }
}

/// What today's rules must leave true between any two changes.
#[track_caller]
pub fn assert_playable(table: &Table) {
    assert!(table.accounts_for(&table.game.pack()), "the cards do not add up: {table:?}");
    let can_move = |seat| table.seating.open().contains(seat) && !table.view(Some(seat)).legal_moves().is_empty();
    match table.phase() {
        Phase::GameOver => return,
        Phase::AwaitingDeal | Phase::RoundOver => {}
        _ => assert!(table.to_move().iter().any(can_move), "nobody can move: {table:?}"),
    }
    assert_eq!(table.game.consequence(table.seating), None);
}

pub struct Fixture {
    pub table: Table,
    /// Those of the latest change.
    pub events: Vec<Event>,
}

impl Fixture {
    pub fn from(setup: Setup) -> Self {
        let Change { table, entry } = Table::start(Arc::new(setup), Time(0));
        Self { table, events: entry.events }
    }

    /// The first deal is `top`, and then the rest of the pack in order.
    pub fn stacked(options: Options, players: usize, top: &[Card]) -> Self {
        let mut rest = Game::new(&options, players).pack();
        for card in top {
            rest.remove(rest.iter().position(|other| other == card).expect("a card of the pack"));
        }
        Self::from(setup(options, players, vec![[top, &rest].concat()]))
    }

    pub fn run(&mut self, command: Command) -> Result<(), TableRefusal> {
        let Change { table, entry } = self.table.decide(&command, Actor::Gateway, self.table.updated() + 1_000)?;
        assert_playable(&table);
        *self = Self { table, events: entry.events };
        Ok(())
    }

    pub fn play(&mut self, player: &str, play: Move) -> Result<(), TableRefusal> {
        self.run(Command::Move { player: player.into(), play })
    }

    pub fn remove(&mut self, player: &str) {
        self.run(Command::Remove { player: player.into() }).unwrap();
    }

    pub fn replace(&mut self, player: &str, successor: Player) -> Result<(), TableRefusal> {
        self.run(Command::Replace { player: player.into(), successor })
    }

    pub fn next_round(&mut self) {
        self.run(Command::NextRound { abandon: true }).unwrap();
    }

    pub fn dealer(&self) -> &str {
        &self.table.player(self.table.seating().dealer()).id
    }

    /// The ids of those who may move, run together.
    pub fn waiting_for(&self) -> String {
        self.table.waiting_for().iter().map(|seat| &*self.table.player(seat).id).collect()
    }

    pub fn winners(&self) -> String {
        self.table.winner_ids(self.table.ending().unwrap()).map(|id| &**id).collect()
    }
}
