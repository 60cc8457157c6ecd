//! A random game that can be played again, with the same shuffles or with others.

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

use rand::{RngExt, seq::IndexedRandom};

use crate::{
    cards::{Card, Key, Seed, same_cards},
    games::{Chance, Game, GameEvent, Options, Phase, Shuffler, Skill, golf, lawful::Lawful},
    table::{testing::*, *},
    testing::Rng,
};

#[derive(Clone)]
pub struct Script {
    pub key: Key,
    pub options: Options,
    players: usize,
    draw_for_dealer: bool,
    absence: Absence,
    /// How many deals are from fixed decks. They are among `shuffles` from the start.
    fixed_decks: u32,
    pub verifiable_deals: bool,
    /// By the version that each was committed to at.
    pub deal_keys: RefCell<BTreeMap<u32, Key>>,
    /// The engine's own, by the version that each was made at.
    cuts: RefCell<BTreeMap<u32, [u8; 32]>>,
    /// How each shuffle so far came out, by its deal and its number.
    pub shuffles: RefCell<BTreeMap<(u32, u32), Vec<Card>>>,
    /// Those that were accepted.
    pub commands: Vec<Command>,
}

impl Shuffler for Script {
    fn shuffle(&self, deal: u32, seed: Option<Seed>, nth: u32, cards: Vec<Card>) -> Vec<Card> {
        let mut shuffles = self.shuffles.borrow_mut();
        let outcome = shuffles.entry((deal, nth)).or_insert_with(|| self.key.shuffle(deal, seed, nth, cards.clone()));
        assert!(same_cards(outcome, &cards));
        outcome.clone()
    }

    fn deal_key(&self, version: u32) -> Key {
        self.deal_keys.borrow_mut().entry(version).or_insert_with(|| self.key.deal_key(version)).clone()
    }

    fn cut(&self, version: u32) -> [u8; 32] {
        *self.cuts.borrow_mut().entry(version).or_insert_with(|| self.key.cut(version))
    }
}

impl Script {
    pub fn new<G: Lawful>(rng: &mut Rng) -> Self {
        let ((options, players), fixed_decks) = (G::random_options(rng), any(&[0, 0, 3], rng));
        // As in a request, fixed decks fix the size of the pack.
        let options = match options {
            Options::Golf(golf) if fixed_decks > 0 => Options::Golf(golf::Options { pack_grows: false, ..golf }),
            options => options,
        };
        let deck = |deal| {
            let chance = Chance { shuffler: &Key::new(rng.random()), deal, seed: None };
            ((deal, 0), Game::new(&options, players).shuffled_pack(chance).unwrap())
        };
        let shuffles = RefCell::new((1..=fixed_decks).map(deck).collect());
        let (key, draw_for_dealer) = (Key::new(rng.random()), rng.random());
        let absence = Absence {
            max_timeouts: any(&[0, 0, 2, 3], rng).try_into().ok(),
            timeouts_resign: rng.random(),
            pause_when_empty: rng.random(),
            leaving_resigns: rng.random_ratio(1, 4),
            ..Absence::default()
        };
        let (verifiable_deals, (deal_keys, cuts, commands)) = (fixed_decks == 0 && rng.random(), Default::default());
        Self {
            key,
            options,
            players,
            draw_for_dealer,
            absence,
            fixed_decks,
            verifiable_deals,
            deal_keys,
            cuts,
            shuffles,
            commands,
        }
    }

    pub fn setup(&self) -> Setup {
        let decks = (1..=self.fixed_decks).map(|deal| self.shuffles.borrow()[&(deal, 0)].clone()).collect();
        Setup {
            key: self.key.clone(),
            draw_for_dealer: self.draw_for_dealer,
            absence: self.absence,
            verifiable_deals: self.verifiable_deals,
            // No time passes in a script, so no clock or bot moves unless the script says so.
            clocks: Clocks { turn_timeout: Some(1_000), bot_delay: Some(1_000), ..Clocks::default() },
            ..setup(self.options.clone(), self.players, decks)
        }
    }

    fn decide(&self, table: &Table, command: &Command) -> Result<Change, TableRefusal> {
        table.decide_with(self, command, actor_of(command, table), table.updated() + 1)
    }

    /// Adds `command` to the script, if `table` accepts it.
    pub fn add(&mut self, table: &Table, command: Command) -> Option<Change> {
        let change = self.decide(table, &command).ok()?;
        self.commands.push(command);
        Some(change)
    }

    pub fn run(&self) -> Result<Vec<Change>, TableRefusal> {
        let mut changes = vec![Table::start_with(self, Arc::new(self.setup()), Time(0))?];
        for command in &self.commands {
            changes.push(self.decide(&changes.last().unwrap().table, command)?);
        }
        Ok(changes)
    }
}

/// For a stretch of each game, the clock is said to make all the moves that it could have.
pub fn actor_of(command: &Command, table: &Table) -> Actor {
    match command {
        Command::Move { player, .. } => {
            let is_first = table.find(player) == table.waiting_for().iter().next();
            if is_first && !table.is_paused() && table.version() % 128 >= 120 { Actor::Clock } else { Actor::Player }
        }
        _ => Actor::Gateway,
    }
}

/// The game's own events in each deal so far.
pub fn deals(changes: &[Change]) -> Vec<Vec<&GameEvent>> {
    let mut deals: Vec<Vec<_>> = Vec::new();
    for event in changes.iter().flat_map(|change| &change.entry.events) {
        match event {
            Event::PackGathered(_) => deals.push(Vec::new()),
            Event::Game(event) if let Some(deal) = deals.last_mut() => deal.push(event),
            _ => {}
        }
    }
    deals
}

pub fn any<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    *choices.choose(rng).unwrap()
}

/// Mostly legal moves; now and then a departure, a newcomer, a pause, a verdict, or something that will be refused.
pub fn random_command(table: &Table, rng: &mut Rng) -> Command {
    let anybody = table.seated().collect::<Vec<_>>().choose(rng).unwrap().id.to_string();
    let mover = table.waiting_for().iter().collect::<Vec<_>>().choose(rng).copied();
    let newcomer = |rng: &mut Rng| Player {
        bot: any(&[None, None, Some(Skill::Easy)], rng),
        ..person(any(&["a", "b", "x", "y", "z"], rng))
    };
    // Few changes are made outside play, so those there must be likelier if each kind is to be tried in each phase.
    let rarely = if table.phase() == Phase::Playing { 1_000 } else { 50 };
    if rng.random_ratio(1, rarely) {
        let winners = table.seated().filter(|_| rng.random()).map(|player| player.id.to_string()).collect();
        return if rng.random() { Command::Resign { player: anybody } } else { Command::Declare { winners } };
    }
    if table.phase() == Phase::RoundOver && rng.random() || rng.random_ratio(1, 200) {
        return Command::Add { player: newcomer(rng), score: any(&[None, Some(-3)], rng) };
    }
    if rng.random_ratio(1, if table.is_paused() { 5 } else { rarely / 5 }) {
        return if table.is_paused() { Command::Resume } else { Command::Pause };
    }
    if let Some(proof) = table.proof()
        && rng.random_ratio(1, if table.phase() == Phase::AwaitingDeal { 2 } else { 200 })
    {
        let bytes = (0..rng.random_range(1..=64)).map(|_| rng.random()).collect();
        return Command::Cut { player: anybody, bytes, commitment: proof.commitment.into() };
    }
    match (rng.random_range(0..200), mover) {
        (0..=1, _) => Command::Remove { player: anybody },
        (2..=6, _) => Command::Replace { player: anybody, successor: newcomer(rng) },
        (7..=8, _) => Command::NextRound { abandon: rng.random() },
        (9..=10, _) => Command::Deal { redeal: rng.random() },
        (luck, None) if rng.random() => Command::NextRound { abandon: luck < 30 },
        (_, None) => Command::Deal { redeal: false },
        (luck, Some(seat)) => {
            // The first move listed is the one that dawdles, which is how a stock runs out.
            let moves = table.view(Some(seat)).legal_moves();
            table.move_for(seat, if luck < 80 { moves[0] } else { *moves.choose(rng).unwrap() })
        }
    }
}
