//! The law that a refusal leaves no trace, tried on a real engine and its store.

use std::sync::Arc;

use futures_util::FutureExt;
use rand::RngExt;

use super::script::{Script, actor_of, any, random_command};
use crate::{
    engine::{Engine, Error, Expected, Limits, Request, Sources, WatchOptions, built_in_games},
    games::lawful::Lawful,
    store::{Inventory, Storage},
    system::clock::Clock,
    table::{Actor, Change, Command, Receipt, Table, Time},
    testing::{
        Rng,
        scripted_store::{Database, ScriptedStore, paused_runtime},
    },
};

/// Before each command of the script come some that are refused, under the request id that it will use.
pub fn refusals_leave_no_trace<G: Lawful>(script: &Script, changes: &[Change], rng: &mut Rng) {
    paused_runtime().block_on(async {
        let database = Database::new(0);
        let storage = Storage::Exclusive(Arc::new(ScriptedStore::new(&database)));
        let limits = Limits { cache_games: rng.random_range(0..2), ..Limits::NONE };
        // It must deal as the script did.
        let sources = Sources { shuffler: |setup| &setup.key, ..Sources::REAL };
        let engine =
            Engine::start_with(sources, built_in_games(), storage, Inventory::default(), Clock::start(), limits);
        engine.start_game(script.setup(), None).await.unwrap();
        let mut watch = if limits.cache_games > 0 {
            engine.watch("game", WatchOptions { after: Some(1), ..Default::default() }).await.ok()
        } else {
            None
        };
        let snapshot = async || engine.read("game", |table| Ok(format!("{table:?}"))).await.unwrap();

        for (command, pair) in script.commands.iter().zip(changes.windows(2)) {
            let (table, before) = (&pair[0].table, snapshot().await);
            let receipt = Some(Receipt { request: rng.random(), content: [0; 8] });
            let send = |command: Command, version| {
                let expected = Expected { version, turn: None };
                engine.change("game", Request { actor: actor_of(&command, table), command, receipt, expected })
            };
            for refused in refused_commands::<G>(table, rng) {
                assert!(matches!(send(refused, None).await, Err(Error::Refused(_))));
            }
            assert!(matches!(send(command.clone(), Some(0)).await, Err(Error::Refused(_))));
            assert_eq!(snapshot().await, before);
            assert_eq!(database.lock().games["game"].appends.len(), table.version() as usize);
            assert!(watch.as_mut().is_none_or(|watch| watch.next().now_or_never().is_none()));

            assert_eq!(send(command.clone(), Some(table.version())).await.unwrap().entry.events, pair[1].entry.events);
            if let Some(watch) = &mut watch {
                assert_eq!(watch.next().await.unwrap().unwrap().entry().unwrap().events, pair[1].entry.events);
            }
        }
    });
}

fn refused_commands<G: Lawful>(table: &Table, rng: &mut Rng) -> Vec<Command> {
    let seat = any(&Vec::from_iter(table.seating().open().iter()), rng);
    let moves = G::moves_to_try(&table.view(Some(seat)));
    let mut commands =
        vec![Command::NextRound { abandon: false }, Command::Deal { redeal: false }, random_command(table, rng)];
    commands.extend((0..3).map(|_| table.move_for(seat, any(&moves, rng))));
    commands.retain(|command| table.decide(command, Actor::Gateway, Time(0)).is_err());
    commands
}
