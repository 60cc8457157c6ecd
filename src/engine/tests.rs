use std::time::Duration;

use super::*;
use crate::{
    games::{Options, golf},
    table::{Actor, Command, Receipt, Setup, testing::*},
    testing::scripted_store::{Database, ScriptedStore},
};

/// What clients can see of this is tested through a socket; here, that nothing is left inside.
#[tokio::test(start_paused = true)]
async fn nothing_remains_of_a_game_that_was_deleted_or_has_expired() {
    let clock = Clock::start();
    let keep = Retention { idle: Some(60_000), finished: None };
    let engine = Engine::start(Storage::memory(u64::MAX), Inventory::default(), clock, Limits { keep, ..Limits::NONE });
    let mut games = Vec::new();
    for number in 0..10_000 {
        let id = number.to_string();
        let setup = Setup { id: id.as_str().into(), ..setup(Options::Golf(golf::Options::standard(4)), 4, vec![]) };
        engine.start_game(setup, Some(Receipt { request: [0; 16], content: [0; 8] })).await.unwrap();
        games.push(Arc::downgrade(&engine.loader.cache.get(&id).unwrap()));
        let command = Command::Replace { player: "a".into(), successor: person("z") };
        engine
            .change(&id, Request { command, actor: Actor::Gateway, receipt: None, expected: Default::default() })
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
    let engine = Engine::start(Storage::memory(u64::MAX), Inventory::default(), Clock::start(), Limits::NONE);
    engine.start_game(setup(Options::Golf(golf::Options::standard(4)), 4, vec![]), None).await.unwrap();
    for _ in 1..1_000 {
        let command = Command::Replace { player: "a".into(), successor: person("a") };
        let request = Request { command, actor: Actor::Gateway, receipt: None, expected: Default::default() };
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

async fn start_game(engine: &Engine, id: &str) {
    let setup = Setup { id: id.into(), ..setup(Options::Golf(golf::Options::standard(2)), 2, vec![]) };
    engine.start_game(setup, None).await.unwrap();
}

async fn void(engine: &Engine, id: &str) {
    let command = Command::Declare { winners: Vec::new() };
    engine
        .change(id, Request { command, actor: Actor::Gateway, receipt: None, expected: Expected::default() })
        .await
        .unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_reader_of_summaries_holds_no_more_for_games_that_come_and_go() {
    let engine = Engine::start(Storage::memory(u64::MAX), Inventory::default(), Clock::start(), Limits::NONE);
    start_game(&engine, "deleted").await;
    start_game(&engine, "ended").await;
    let (mut stalled, mut prompt) =
        (engine.watch_games(Labels::default()).unwrap(), engine.watch_games(Labels::default()).unwrap());
    while !stalled.next().await.unwrap().caught_up {}
    for lot in 0..30 {
        for id in (0..1_000).map(|nth| format!("{lot}.{nth}")) {
            start_game(&engine, &id).await;
            void(&engine, &id).await;
        }
        while tokio::time::timeout(Duration::from_secs(1), prompt.next()).await.is_ok() {}
    }
    assert_eq!((stalled.held(), prompt.held()), (10_002, 10_002));

    // There is no room left to note these, so they must be found by comparing.
    engine.delete_game("deleted").await.unwrap();
    void(&engine, "ended").await;
    start_game(&engine, "started").await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    let mut told = Vec::new();
    while let Ok(news) = tokio::time::timeout(Duration::from_secs(1), stalled.next()).await {
        let News { games, removed, .. } = news.unwrap();
        told.extend(games.iter().map(|game| game.id.clone()).chain(removed).filter(|id| !id.contains('.')));
    }
    told.sort();
    assert_eq!(told, ["deleted", "ended", "started"].map(Arc::from));
}

#[tokio::test]
async fn the_memory_store_keeps_the_latest_100_000_results_and_a_slow_reader_is_told_of_the_gap() {
    let engine = Engine::start(Storage::memory(u64::MAX), Inventory::default(), Clock::start(), Limits::NONE);
    let mut slow = engine.watch_results(None).await.unwrap();
    for id in (0..=100_000).map(|nth| nth.to_string()) {
        start_game(&engine, &id).await;
        engine.delete_game(&id).await.unwrap();
    }
    assert_eq!(slow.next().await, Err(Error::CursorExpired));
    assert_eq!(&*engine.watch_results(None).await.unwrap().next().await.unwrap().0.id, "1");
}

#[tokio::test]
async fn the_readers_of_each_feed_are_limited_and_shutdown_ends_them() {
    let engine = Engine::start(Storage::memory(u64::MAX), Inventory::default(), Clock::start(), Limits::NONE);
    let mut games = Vec::from_iter(std::iter::from_fn(|| engine.watch_games(Labels::default()).ok()).take(300));
    let mut results = engine.watch_results(None).await.unwrap();
    assert_eq!((games.len(), engine.open_watches()), (256, 257));
    engine.shut_down().await;
    assert_eq!(
        (games[0].next().await.err(), results.next().await.err()),
        (Some(Error::ShuttingDown), Some(Error::ShuttingDown))
    );
    drop((games, results));
    assert!(engine.loader.cache.is_empty() && engine.open_watches() == 0);
}

#[tokio::test(start_paused = true)]
async fn a_change_does_not_wait_for_a_readers_comparison_with_the_store() {
    let database = Database::new(0);
    let storage = Storage::Exclusive(Arc::new(ScriptedStore::new(&database)));
    let engine = Engine::start(storage, Inventory::default(), Clock::start(), Limits::NONE);
    for id in (0..5_000).map(|nth| format!("{nth:04}")) {
        start_game(&engine, &id).await;
    }
    let mut watch = engine.watch_games(Labels::default()).unwrap();
    while !watch.next().await.unwrap().caught_up {}
    // The comparison is of twenty pages, and would come to this game last.
    database.lock().faults.delay = 100;
    engine.feeds.recheck();
    let change = async {
        void(&engine, "4999").await;
        tokio::time::Instant::now()
    };
    let (news, changed) = tokio::join!(watch.next(), change);
    assert_eq!(&*news.unwrap().games[0].id, "4999");
    assert!(changed.elapsed() < Duration::from_millis(500), "it took {:?}", changed.elapsed());
}
