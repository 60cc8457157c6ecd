//! The laws that every game must keep, under random moves, departures and options. They live at the
//! edge because the last of them is about the very bytes that a viewer is sent.

use std::sync::Arc;

use prost::Message;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};
use tonic::Status;

use crate::{
    cards::{Card, Key, same_cards, shuffle},
    engine::Error,
    games::{Game, Options, Phase, Skill, golf::Golf, hokm::Hokm, lawful::Lawful},
    grpc::wire::{Viewpoint, requests::ChangeRequest},
    proto,
    seating::Seat,
    store::record,
    table::{testing::*, *},
};

const GAMES: u64 = 100;
const DEALS: usize = 8;

#[test]
fn golf_keeps_the_laws() {
    keeps_the_laws::<Golf>();
}

#[test]
fn hokm_keeps_the_laws() {
    keeps_the_laws::<Hokm>();
}

fn keeps_the_laws<G: Lawful>() {
    let (mut exchanges, mut played_out) = (0, 0);
    for seed in 0..GAMES {
        println!("seed {seed}");
        let rng = &mut Rng::seed_from_u64(seed);
        let (mut script, mut ledger, mut changes) = Script::begin::<G>(seed, rng);
        while !ledger.table().is_over() && script.deals < DEALS {
            let table = ledger.table();
            cards_are_conserved(table);
            somebody_can_act(table);
            exactly_the_listed_moves_are_accepted::<G>(table);
            if script.deals > 0 && rng.random_ratio(1, 10) {
                exchanges += usize::from(secrets_stay_in::<G>(&script, &changes, rng));
            }
            let command = random_command(table, rng);
            if let Ok(change) = table.decide(&command, Actor::Gateway, table.updated() + 1) {
                script.deals += deals_in(&change);
                script.commands.push(command);
                ledger.append(&change.entry, None);
                changes.push(change);
            }
        }
        cards_are_conserved(ledger.table());
        refusals_left_no_trace(&script, &changes);
        replay_gives_every_state(&ledger, &changes);
        played_out += u64::from(ledger.table().ending().is_some_and(|end| end.reason == EndReason::PlayedOut));
    }
    assert!(exchanges > 300 && played_out > GAMES / 2, "too little was tried: {exchanges}, {played_out}");
}

type Rng = Xoshiro256PlusPlus;

/// All that it takes to play a game again.
#[derive(Clone)]
struct Script {
    seed: u64,
    options: Options,
    players: usize,
    decks: Vec<Vec<Card>>,
    /// How many of `decks` have been dealt.
    deals: usize,
    /// Those that were accepted.
    commands: Vec<Command>,
}

fn deals_in(change: &Change) -> usize {
    change.entry.events.iter().filter(|event| matches!(event, Event::PackGathered(_))).count()
}

impl Script {
    fn begin<G: Lawful>(seed: u64, rng: &mut Rng) -> (Self, Ledger, Vec<Change>) {
        let (options, players) = G::random_options(rng);
        let mut decks = vec![Game::new(options).pack(); DEALS];
        decks.iter_mut().for_each(|deck| shuffle(deck, rng));
        let script = Self { seed, options, players, decks, deals: 0, commands: Vec::new() };
        let changes = script.run().unwrap();
        (Self { deals: deals_in(&changes[0]), ..script }, Ledger::open(&changes[0], None), changes)
    }

    fn run(&self) -> Result<Vec<Change>, TableRefusal> {
        let setup = Setup {
            key: Key::from_seed(self.seed as i64),
            draw_for_dealer: self.seed.is_multiple_of(2),
            clocks: Clocks { turn_timeout: Some(1_000), ..Clocks::default() },
            ..setup(self.options, self.players, self.decks.clone())
        };
        let mut changes = vec![Table::start(Arc::new(setup), Time(0))];
        for command in &self.commands {
            let table = &changes.last().unwrap().table;
            changes.push(table.decide(command, Actor::Gateway, table.updated() + 1)?);
        }
        Ok(changes)
    }
}

/// Mostly legal moves; now and then a departure, a newcomer, or something that will be refused.
fn random_command(table: &Table, rng: &mut Rng) -> Command {
    let anybody = table.seated().collect::<Vec<_>>().choose(rng).unwrap().id.to_string();
    let mover = table.waiting_for().iter().collect::<Vec<_>>().choose(rng).copied();
    match (rng.random_range(0..200), mover) {
        (0..=1, _) => Command::Remove { player: anybody },
        (2..=6, _) => {
            Command::Replace { player: anybody, successor: person(["a", "b", "x", "y"].choose(rng).unwrap()) }
        }
        (7..=8, _) => Command::NextRound { abandon: rng.random() },
        (9..=10, _) => Command::Deal { redeal: rng.random() },
        (_, None) if rng.random() => Command::NextRound { abandon: false },
        (_, None) => Command::Deal { redeal: false },
        (luck, Some(seat)) => {
            // The first move listed is the one that dawdles, which is how a stock runs out.
            let moves = table.view(Some(seat)).legal_moves();
            table.move_for(seat, if luck < 80 { moves[0] } else { *moves.choose(rng).unwrap() })
        }
    }
}

fn viewers(table: &Table) -> Vec<Option<Seat>> {
    table.seating().open().iter().map(Some).chain([None]).collect()
}

fn sent_to(viewer: Option<Seat>, change: &Change) -> Vec<u8> {
    Viewpoint { table: &change.table, viewer }.view(Some(&change.entry)).encode_to_vec()
}

fn cards_are_conserved(table: &Table) {
    assert!(same_cards(&table.game().census(), &table.game().pack()), "{table:?}");
}

fn somebody_can_act(table: &Table) {
    let between_rounds = matches!(table.phase(), Phase::AwaitingDeal | Phase::RoundOver);
    assert_eq!(table.waiting_for().is_empty(), between_rounds, "{table:?}");
    assert_eq!(table.deadline().is_none(), between_rounds);
    assert!(table.seating().open().contains(table.seating().dealer()));
}

fn exactly_the_listed_moves_are_accepted<G: Lawful>(table: &Table) {
    for seat in table.seating().open().iter() {
        let state = Viewpoint { table, viewer: Some(seat) }.state();
        let send_back = |&play: &proto::Move| {
            let request =
                proto::MakeMoveRequest { player_id: state.viewer_id.clone(), r#move: Some(play), ..Default::default() };
            let Ok(Command::Move { play, .. }) = request.command() else { panic!("{play:?} is not understood") };
            play
        };
        let listed: Vec<_> = state.legal_moves.iter().map(send_back).collect();
        assert_eq!(state.waiting_for.contains(&state.viewer_id), !listed.is_empty());
        for play in G::every_move() {
            let accepted = table.decide(&table.move_for(seat, play), Actor::Player, Time(0)).is_ok();
            assert_eq!(accepted, listed.contains(&play), "{play:?} at {seat:?} of {table:?}");
        }
    }
}

/// The game was sent every possible move at every step. Without those, it goes just the same.
fn refusals_left_no_trace(script: &Script, changes: &[Change]) {
    for (undisturbed, change) in script.run().unwrap().iter().zip(changes) {
        assert_eq!((undisturbed.table.game(), &undisturbed.entry), (change.table.game(), &change.entry));
    }
}

/// Both from the history in memory, and from stored records.
fn replay_gives_every_state(ledger: &Ledger, changes: &[Change]) {
    let mut cursor = ledger.cursor_at(0).unwrap();
    let mut restored = None;
    for change in changes {
        let entry = ledger.advance(&mut cursor).unwrap();
        record::restore(&mut restored, "game", change.table.version(), &record::encode(change, None)).unwrap();
        for table in [cursor.table(), restored.as_ref().unwrap().table()] {
            assert_eq!(table.game(), change.table.game());
            assert_eq!(sent_to(None, &Change { table: table.clone(), entry: entry.clone() }), sent_to(None, change));
            table.audit().unwrap();
        }
    }
    assert_eq!(ledger.advance(&mut cursor), None);
}

/// Plays the game again with the cards that one viewer has never seen dealt differently. No state,
/// event or error of theirs may change, nor any bot's choice for them. Returns whether it was tried.
fn secrets_stay_in<G: Lawful>(script: &Script, changes: &[Change], rng: &mut Rng) -> bool {
    let table = &changes.last().unwrap().table;
    let viewer = if rng.random() { table.waiting_for().iter().next() } else { *viewers(table).choose(rng).unwrap() };
    let (hidden, pack) = (G::never_shown(table.game(), viewer), table.game().pack());
    let copies = |cards: &[Card], card: &Card| cards.iter().filter(|&other| other == card).count();
    // With several decks, a card can change places only if all its copies are hidden. Jokers have other numbers.
    let mut from: Vec<Card> =
        crate::cards::deck().filter(|card| copies(&hidden, card) == copies(&pack, card)).collect();
    let mut to = from.clone();
    shuffle(&mut to, rng);
    // An exchange across suits may make another player's past move illegal. One within suits cannot.
    let twin = exchanged(script, &from, &to).run().unwrap_or_else(|_| {
        from.sort_by_key(|card| card.suit() as u8);
        to.sort_by_key(|card| card.suit() as u8);
        exchanged(script, &from, &to).run().unwrap()
    });

    for (change, twin) in changes.iter().zip(&twin) {
        assert_eq!(sent_to(viewer, change), sent_to(viewer, twin), "{viewer:?} at version {}", change.table.version());
    }
    let twin = &twin.last().unwrap().table;
    assert_eq!(table.view(viewer), twin.view(viewer));
    if let Some(seat) = viewer {
        for play in G::every_move() {
            let error = |table: &Table| {
                let status =
                    Status::from(Error::from(table.decide(&table.move_for(seat, play), Actor::Player, Time(0)).err()?));
                Some((status.code(), status.message().to_owned(), status.details().to_vec()))
            };
            assert_eq!(error(table), error(twin));
        }
        for skill in [Skill::Easy, Skill::Normal, Skill::Strong] {
            let choice = table.thought(seat, skill)();
            assert_eq!(choice, twin.thought(seat, skill)(), "{skill:?}");
            let moves = table.view(viewer).legal_moves();
            assert!(choice.map_or(moves.is_empty(), |choice| moves.contains(&choice)), "{skill:?} chose {choice:?}");
        }
    }
    table.game() != twin.game()
}

fn exchanged(script: &Script, from: &[Card], to: &[Card]) -> Script {
    let mut twin = script.clone();
    for card in &mut twin.decks[script.deals - 1] {
        *card = from.iter().position(|other| other == card).map_or(*card, |index| to[index]);
    }
    twin
}
