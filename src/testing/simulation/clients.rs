//! Clients, each of which goes to any engine with each attempt, and keeps an account of what it was told.

use std::{ops::RangeInclusive, time::Duration};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use tokio::time::{Instant, sleep};

use super::cluster::Cluster;
use crate::{
    cards::Key,
    engine::{Error, Request, WatchOptions},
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
pub enum Asked {
    Read,
    Change { command: Command, receipt: Receipt, expected_version: Option<u32> },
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
    let clocks = Clocks { turn_timeout: Some(40), bot_delay: 10, auto_advance: Some(15) };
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
                Asked::Change { command, receipt, expected_version } => {
                    let request = Request { command, actor: Actor::Player, receipt: Some(receipt), expected_version };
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
        (10.., Some(seat)) => table.move_for(seat, *table.view(Some(seat)).legal_moves().choose(rng).unwrap()),
        (50.., None) => Command::Deal { redeal: false },
        _ => Command::Replace { player: "a".into(), successor: person("a") },
    };
    let expected_version = rng.random::<bool>().then_some(table.version());
    Asked::Change { command, receipt: Receipt { request: rng.random(), content: [0; 8] }, expected_version }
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
            while let Some(entry) = watch.next().await? {
                entries.extend(entry);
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
