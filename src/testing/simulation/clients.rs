//! Clients, each of which goes to any engine with each attempt, and keeps an account of what it was told.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc, time::Duration};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use tokio::time::{Instant, sleep};

use super::cluster::Cluster;
use crate::{
    cards::Key,
    engine::{Error, Expected, Request, WatchOptions},
    games::{Options, Skill, golf, hokm},
    table::{testing::*, *},
    testing::Rng,
};

pub const GAMES: [&str; 2] = ["golf", "hokm"];

/// One attempt at a call.
#[derive(Clone, Debug)]
pub struct Call {
    pub game: &'static str,
    pub asked: Asked,
    /// The version that it read or made, and the change's entry.
    pub answer: Result<(u32, Option<Entry>), Error>,
    pub during: RangeInclusive<Instant>,
    /// The store's version of the game when the call returned.
    pub stored: u32,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a test makes few of them")]
pub enum Asked {
    Read,
    Change { command: Command, receipt: Receipt, expected: Expected },
    Delete,
}

pub fn is_unanswered(error: &Error) -> bool {
    matches!(error, Error::StoreUnavailable(_) | Error::ShuttingDown)
}

/// A short game with a bot at it, and clocks that run out about as often as people move.
pub fn table(id: &str, seed: i64) -> Setup {
    let mut table = match id {
        "golf" => setup(Options::Golf(golf::Options { rounds: 1, ..golf::Options::standard(3) }), 3, vec![]),
        _ => setup(Options::Hokm(hokm::Options { target_points: 1, ..Default::default() }), 4, vec![]),
    };
    table.players[2].bot = Some(Skill::Normal);
    let clocks = Clocks { turn_timeout: Some(40), bot_delay: Some(10), auto_advance: Some(15), ..Clocks::default() };
    Setup { id: id.into(), key: Key::from_seed(seed), clocks, ..table }
}

pub async fn start(cluster: &Cluster, id: &str, seed: i64, mut rng: Rng) -> Entry {
    loop {
        match cluster.any_engine(&mut rng).start_game(table(id, seed), Some(Receipt::default())).await {
            Ok(change) => return change.entry,
            Err(error) => assert!(is_unanswered(&error), "{error}"),
        }
    }
}

pub async fn call(cluster: &Cluster, mut rng: Rng) -> Vec<Call> {
    let mut calls = Vec::new();
    for _ in 0..6 {
        sleep(Duration::from_millis(rng.random_range(0..15))).await;
        let game = *GAMES.choose(&mut rng).unwrap();
        let began = Instant::now();
        let table = cluster.any_engine(&mut rng).read(game, |table| Ok(table.clone())).await;
        let answer = table.as_ref().map(|table| (table.version(), None)).map_err(Error::clone);
        calls.push(Call {
            game,
            asked: Asked::Read,
            answer,
            during: began..=Instant::now(),
            stored: cluster.stored_version(game),
        });
        let Ok(table) = table else { continue };
        if rng.random_ratio(1, 25) {
            cluster.restart(rng.random_range(0..3));
        }

        // It is sent again if there is no answer, and now and then even if there is one.
        let asked = choose(&table, &mut rng.fork());
        for _ in 0..3 {
            let (engine, began) = (cluster.any_engine(&mut rng), Instant::now());
            let answer = match asked.clone() {
                Asked::Change { command, receipt, expected } => {
                    let request = Request { command, actor: Actor::Player, receipt: Some(receipt), expected };
                    engine.change(game, request).await.map(|change| (change.table.version(), Some(change.entry)))
                }
                _ => engine.delete_game(game).await.map(|()| (0, None)),
            };
            let again = answer.as_ref().is_err_and(is_unanswered) || rng.random_ratio(1, 5);
            calls.push(Call {
                game,
                asked: asked.clone(),
                answer,
                during: began..=Instant::now(),
                stored: cluster.stored_version(game),
            });
            if !again {
                break;
            }
        }
    }
    calls
}

fn choose(table: &Table, rng: &mut Rng) -> Asked {
    let mover = table.waiting_for().iter().collect::<Vec<_>>().choose(rng).copied();
    let command = match (rng.random_range(0..100), mover) {
        (0, _) => return Asked::Delete,
        (1, _) => Command::Declare { winners: Vec::new() },
        (2, _) => Command::Resign { player: "b".into() },
        (3..=4, _) => Command::Pause,
        _ if table.is_paused() => Command::Resume,
        (10.., Some(seat)) => table.move_for(seat, *table.view(Some(seat)).legal_moves().choose(rng).unwrap()),
        (50.., None) => Command::Deal { redeal: false },
        _ => Command::Replace { player: "a".into(), successor: person("a") },
    };
    let expected = Expected {
        version: rng.random_ratio(1, 3).then_some(table.version()),
        turn: rng.random::<bool>().then_some(table.turns()),
    };
    Asked::Change { command, receipt: Receipt { request: rng.random(), content: [0; 8] }, expected }
}

/// Watches a game to its end, resuming wherever it breaks. Returns whether it was deleted, and each entry.
pub async fn watch(cluster: &Cluster, id: &str, mut rng: Rng) -> (bool, Vec<Entry>) {
    let mut entries = Vec::new();
    loop {
        let follow = async {
            let mut watch = cluster
                .any_engine(&mut rng)
                .watch(id, WatchOptions { after: Some(entries.len() as u32), ..Default::default() })
                .await?;
            while let Some(update) = watch.next().await? {
                entries.extend(update.entry().cloned());
            }
            Ok(())
        };
        match follow.await {
            Ok(()) => return (false, entries),
            Err(Error::GameNotFound(_)) => return (true, entries),
            Err(error) => assert!(is_unanswered(&error), "{error}"),
        }
        sleep(Duration::from_millis(rng.random_range(1..20))).await;
    }
}

/// Takes each game out of any pause that it has been left in, as often as a late write puts it back.
pub async fn resume_all(cluster: &Cluster) {
    loop {
        sleep(Duration::from_secs(1)).await;
        for id in GAMES {
            let request = Request {
                command: Command::Resume,
                actor: Actor::Gateway,
                receipt: None,
                expected: Expected::default(),
            };
            cluster.engine(0).change(id, request).await.ok();
        }
    }
}

/// Reads a result for each game, resuming at another engine after each, and wherever it breaks.
pub async fn read_results(cluster: &Cluster, mut rng: Rng) -> Vec<GameResult> {
    let (mut results, mut cursor) = (Vec::new(), None);
    while results.len() < GAMES.len() {
        match async { cluster.any_engine(&mut rng).watch_results(cursor).await?.next().await }.await {
            Ok((result, at)) => (_, cursor) = (results.push(result), Some(at)),
            Err(error) => assert!(is_unanswered(&error), "{error}"),
        }
        sleep(Duration::from_millis(rng.random_range(1..20))).await;
    }
    results
}

/// Keeps a copy of the summaries for as long as any game in the store, or in the copy, is unfinished.
pub async fn mirror_games(cluster: &Cluster, mut rng: Rng) {
    loop {
        let mut copy = BTreeMap::new();
        let follow = async {
            let (mut watch, mut caught_up) = (cluster.any_engine(&mut rng).watch_games(Labels::default())?, false);
            while !caught_up || copy.values().any(|game: &Arc<Summary>| !game.is_over()) {
                let news = watch.next().await?;
                caught_up |= news.caught_up;
                news.removed.iter().for_each(|id| assert!(copy.remove(id).is_some()));
                for game in news.games {
                    // A failed write can move a deadline within a version.
                    let before = copy.insert(game.id.clone(), game.clone());
                    assert!(before.is_none_or(|before| before.version <= game.version && before != game));
                }
            }
            Ok(())
        };
        match follow.await {
            Ok(()) => return assert!(cluster.database.lock().games.values().all(|game| game.summary().is_over())),
            Err(error) => assert!(is_unanswered(&error), "{error}"),
        }
        sleep(Duration::from_millis(rng.random_range(1..20))).await;
    }
}
