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

#[tokio::test]
async fn a_long_replay_lets_other_tasks_run() {
    let engine = Engine::start(Storage::memory(), Inventory::default(), Clock::start(), Limits::NONE);
    engine.start_game(setup(Options::Golf(golf::Options::standard(4)), 4, vec![]), None).await.unwrap();
    for _ in 1..1_000 {
        let command = Command::Replace { player: "a".into(), successor: person("a") };
        let request = Request { command, actor: Actor::Gateway, receipt: None, expected_version: None };
        engine.change("game", request).await.unwrap();
    }
    let mut replay = engine.watch("game", WatchOptions { after: Some(0), ..Default::default() }).await.unwrap();
    // The runtime has one thread, so this runs only if the replay gives way.
    let other = tokio::spawn(async {});
    while !other.is_finished() {
        replay.next().await.unwrap();
        assert!(replay.table().version() < 200, "the replay has kept the thread");
    }
}
