use std::time::Duration;

use super::*;
use crate::{
    games::{Options, golf},
    table::{Actor, Command, Receipt, Setup, testing::*},
};

/// What clients can see of this is tested through a socket; here, that nothing is left inside.
#[tokio::test(start_paused = true)]
async fn nothing_remains_of_a_game_that_was_deleted_or_has_expired() {
    let clock = Clock::start();
    let keep = Keep { idle: Some(60_000), finished: None };
    let engine = Engine::start(Storage::memory(), Inventory::default(), clock, Limits { keep, ..Limits::NONE });
    let mut games = Vec::new();
    for number in 0..10_000 {
        let id = number.to_string();
        let setup = Setup { id: id.as_str().into(), ..setup(Options::Golf(golf::Options::standard(4)), 4, vec![]) };
        engine.start_game(setup, Some(Receipt { request: [0; 16], content: [0; 8] })).await.unwrap();
        games.push(Arc::downgrade(&engine.loader.cache.get(&id).unwrap()));
        let command = Command::Replace { player: "a".into(), successor: person("z") };
        engine
            .change(&id, Request { command, actor: Actor::Gateway, receipt: None, expected_version: None })
            .await
            .unwrap();
        drop(engine.watch(&id, WatchOptions::default()).await.unwrap());
        if number % 10 == 0 {
            engine.delete_game(&id).await.unwrap();
        }
    }
    assert_eq!(games.iter().filter_map(|game| game.upgrade()).count(), 9_000);

    tokio::time::sleep(Duration::from_secs(61)).await;
    assert_eq!(games.iter().filter_map(|game| game.upgrade()).count(), 0);
    assert!(engine.loader.cache.is_empty() && engine.scheduler.timers.is_empty());
    assert_eq!(engine.open_watches(), 0);
}
