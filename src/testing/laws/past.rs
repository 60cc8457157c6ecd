//! The laws of looking back.

use std::{collections::BTreeSet, sync::Arc};

use prost::Message;
use rand::{RngExt, seq::IndexedRandom};

use super::script::{Script, actor_of};
use crate::{
    cards::Key,
    engine::{Engine, Expected, Hint, Import, Limits, Request},
    format::{Export, ExportWriter},
    grpc::wire::Viewpoint,
    store::{Inventory, Storage},
    system::clock::Clock,
    table::{Change, Command, Ledger, Sequel, Setup, Table},
    testing::{Rng, scripted_store::paused_runtime},
};

pub fn every_move_is_found_again(script: &Script, changes: &[Change]) {
    for (command, [before, after]) in script.commands.iter().zip(changes.array_windows()) {
        for player in before.table.seated() {
            let made = match before.table.sequel(&player.id, &after.entry) {
                Sequel::Made(play) => Some(play),
                Sequel::NoMove | Sequel::StillToMove => None,
            };
            match command {
                Command::Move { player: mover, play } if **mover == *player.id => assert_eq!(made, Some(*play)),
                _ => assert_eq!(made, None, "{command:?}"),
            }
        }
    }
}

/// An engine in which no time passes, with the game of these `changes` in it.
async fn engine_with(setup: &Setup, changes: &[Change], version: Option<u32>) -> Arc<Engine> {
    let mut writer = ExportWriter::new(&Ledger::open(&changes[0], None));
    for Change { table, entry } in changes {
        writer.push((table.version() == 1).then_some(setup), entry).unwrap();
    }
    let engine = Engine::start(Storage::memory(u64::MAX), Inventory::default(), Clock::start(), Limits::NONE);
    let export = Export::open(writer.finish()).unwrap();
    engine.import(Import { export, id: "game".into(), version, receipt: None }).await.unwrap();
    engine
}

#[derive(Debug, PartialEq)]
pub struct Answers {
    state: Vec<u8>,
    /// If the viewer had a move.
    pub hint: Option<String>,
}

/// What a real engine answers for `viewer` at a past version of a game.
pub fn look_back(changes: &[Change], version: u32, viewer: &str) -> Answers {
    paused_runtime().block_on(async {
        let engine = engine_with(changes[0].table.setup(), changes, None).await;
        let then = engine.table_at("game", version, Some(viewer)).await.unwrap();
        let state = Viewpoint::new(&then, Some(viewer)).state().encode_to_vec();
        let hint = engine.suggest("game", viewer, Some(version)).await.ok();
        Answers { state, hint: hint.map(|Hint { play, choices, .. }| format!("{play:?} {choices:?}")) }
    })
}

/// Before somebody came and after they went, they get a spectator's state and no hint. The secrecy law holds that state to
/// what is public. Returns whether anybody was out of a seat at any time.
pub fn those_with_no_seat_are_spectators(changes: &[Change], rng: &mut Rng) -> bool {
    let tables = || changes.iter().map(|change| &change.table);
    let everybody = BTreeSet::from_iter(tables().flat_map(Table::seated).map(|player| &*player.id));
    let mut is_tried = false;
    for id in everybody {
        let without = Vec::from_iter(tables().filter(|table| table.seated().all(|player| *player.id != *id)));
        let Some(&table) = without.choose(rng) else { continue };
        let expected = Answers { state: Viewpoint { table, viewer: None }.state().encode_to_vec(), hint: None };
        assert_eq!(look_back(changes, table.version(), id), expected, "{id} at version {}", table.version());
        is_tried = true;
    }
    is_tried
}

pub fn an_export_cut_back_plays_the_same(script: &Script, ledger: &Ledger, changes: &[Change], rng: &mut Rng) {
    let version = rng.random_range(1..=ledger.table().version());
    let mut setup = script.setup();
    // As in a game with no seed, only the history then tells of the shuffles. A verifiable deal has to come from its key.
    if !script.verifiable_deals {
        setup.key = Key::from_seed(i64::MAX);
    }
    paused_runtime().block_on(async {
        let engine = engine_with(&setup, changes, Some(version)).await;
        for (command, [before, after]) in script.commands.iter().zip(changes.array_windows()).skip(version as usize - 1)
        {
            let (actor, expected) = (actor_of(command, &before.table), Expected { version: None, turn: None });
            let change =
                engine.change("game", Request { actor, command: command.clone(), receipt: None, expected }).await;
            assert_eq!(change.unwrap().entry.events, after.entry.events);
        }
    });
}
