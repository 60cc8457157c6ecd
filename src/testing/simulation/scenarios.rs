//! Single stories on the scripted store, for what is about timing.

use std::time::Duration;

use tokio::time::sleep;

use super::{clients::table, cluster::Cluster};
use crate::{
    engine::{Error, Retention},
    format,
    games::Skill,
    table::{Clocks, Setup},
};

/// Adds a field with tag 99 to a game's latest block, as a newer release might.
fn add_unknown_field(cluster: &Cluster, id: &str) {
    let mut database = cluster.database.lock();
    let block = &mut database.games.get_mut(id).unwrap().appends.last_mut().unwrap().block;
    block.bytes.truncate(block.bytes.len() - 4);
    block.bytes.extend([0x98, 0x06, 1]);
    block.bytes.extend(format::checksum(id, block.first, &block.bytes));
}

#[tokio::test(start_paused = true)]
async fn a_newer_releases_game_is_neither_played_nor_expired_nor_claimed_again() {
    let cluster = Cluster::new(0, true, 0, Retention { idle: Some(1_000), finished: Some(1_000) });
    cluster.engine(0).start_game(table("golf", 1), None).await.unwrap();
    cluster.engine(0).start_game(Setup { clocks: Clocks::default(), ..table("hokm", 1) }, None).await.unwrap();
    cluster.restart(0);
    ["golf", "hokm"].into_iter().for_each(|id| add_unknown_field(&cluster, id));

    sleep(Duration::from_secs(20)).await;
    let claimed = cluster.database.lock().inventory().wakes;
    sleep(Duration::from_secs(60)).await;
    assert_eq!(cluster.database.lock().inventory().wakes, claimed);
    for id in ["golf", "hokm"] {
        assert!(matches!(cluster.engine(1).read(id, |_| Ok(())).await, Err(Error::NeedsNewerRelease(..))));
        assert!(matches!(cluster.engine(1).delete_game(id).await, Err(Error::NeedsNewerRelease(..))));
        assert_eq!((cluster.stored_version(id), cluster.database.lock().deleted.len()), (1, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn games_that_are_not_in_memory_keep_time_and_expire() {
    for shared in [false, true] {
        let cluster = Cluster::new(0, shared, 0, Retention { idle: None, finished: Some(5_000) });
        cluster.engine(0).start_game(table("hokm", 1), None).await.unwrap();
        sleep(Duration::from_secs(4)).await;
        assert_eq!(cluster.engine(0).games_in_memory().map(|(_, count)| count).sum::<usize>(), 0);
        let appends = cluster.database.lock().games["hokm"].appends.clone();
        assert!(appends.last().unwrap().finished);
        assert!(
            appends
                .windows(2)
                .all(|pair| pair[0].wake.is_some_and(|due| (0..=2).contains(&pair[1].head.updated.since(due))))
        );
        sleep(Duration::from_secs(5)).await;
        assert!(cluster.database.lock().games.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn a_replica_keeps_the_chores_of_a_game_that_it_evicted_and_loaded_again() {
    let cluster = Cluster::new(0, true, 0, Retention::default());
    cluster.engine(0).start_game(table("hokm", 1), None).await.unwrap();
    let _watch = cluster.engine(0).watch("hokm", Default::default()).await.unwrap();
    sleep(Duration::from_millis(20)).await;
    assert_eq!(cluster.stored_version("hokm"), 2);
}

#[tokio::test(start_paused = true)]
async fn a_deleted_games_bot_does_not_take_its_successors_timer() {
    let (cluster, mut thinking) = (Cluster::new(0, false, 0, Retention::default()), table("hokm", 1));
    let engine = cluster.engine(0);
    (thinking.players[1].bot, thinking.clocks) =
        (Some(Skill::Strong), Clocks { auto_advance: Some(0), ..Clocks::default() });
    engine.start_game(thinking, None).await.unwrap();
    // Once the bot has begun to choose trump, it keeps the game in memory.
    for _ in 0..100 {
        if engine.games_in_memory().any(|(_, count)| count > 0) {
            break;
        }
        tokio::task::yield_now().await;
    }
    engine.delete_game("hokm").await.unwrap();
    engine.start_game(table("hokm", 2), None).await.unwrap();
    sleep(Duration::from_millis(100)).await;
    assert!(cluster.stored_version("hokm") > 1);
}
