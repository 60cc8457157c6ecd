//! The laws of looking back.

use std::sync::Arc;

use rand::RngExt;

use super::{
    script::{Script, actor_of},
    sent_to,
};
use crate::{
    engine::{Engine, Expected, Hint, Import, Limits, Request},
    format::{Export, ExportWriter},
    store::{Inventory, Storage},
    system::clock::Clock,
    table::{Change, Command, Ledger, Sequel, Table},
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
async fn engine_with(changes: &[Change], version: Option<u32>) -> Arc<Engine> {
    let mut writer = ExportWriter::new(&Ledger::open(&changes[0], None));
    for Change { table, entry } in changes {
        writer.push((table.version() == 1).then(|| table.setup()), entry).unwrap();
    }
    let engine = Engine::start(Storage::memory(u64::MAX), Inventory::default(), Clock::start(), Limits::NONE);
    let export = Export::open(writer.finish()).unwrap();
    engine.import(Import { export, id: "game".into(), version, receipt: None }).await.unwrap();
    engine
}

#[derive(Debug, PartialEq)]
pub struct Answers {
    state: Vec<u8>,
    /// If the seat had a move.
    pub hint: Option<String>,
}

/// What a real engine answers for a seat at a past version of a game.
pub fn look_back(changes: &[Change], table: &Table, viewer: &str) -> Answers {
    paused_runtime().block_on(async {
        let (engine, version) = (engine_with(changes, None).await, table.version());
        let then = engine.table_at("game", version, Some(viewer)).await.unwrap();
        let state =
            sent_to(then.find(viewer), &Change { table: then, entry: changes[version as usize - 1].entry.clone() });
        let hint = engine.suggest("game", viewer, Some(version)).await.ok();
        Answers { state, hint: hint.map(|Hint { play, choices, .. }| format!("{play:?} {choices:?}")) }
    })
}

pub fn an_export_cut_back_plays_the_same(script: &Script, ledger: &Ledger, changes: &[Change], rng: &mut Rng) {
    let version = rng.random_range(1..=ledger.table().version());
    paused_runtime().block_on(async {
        let engine = engine_with(changes, Some(version)).await;
        for (command, [before, after]) in script.commands.iter().zip(changes.array_windows()).skip(version as usize - 1)
        {
            let (actor, expected) = (actor_of(command, &before.table), Expected { version: None, turn: None });
            let change =
                engine.change("game", Request { actor, command: command.clone(), receipt: None, expected }).await;
            assert_eq!(change.unwrap().entry.events, after.entry.events);
        }
    });
}
