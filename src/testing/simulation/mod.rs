//! Several engines on one scripted store, with clients that race, retry and watch, while engines are
//! killed and the store goes wrong. Whatever the interleaving, what the clients were told must fit one
//! legal order of each game's changes.

mod check;
mod clients;
mod cluster;
mod failing_bots;
mod failing_rules;
mod scenarios;
mod thinking;

use std::time::Duration;

use futures_util::future::join_all;
use rand::{RngExt, SeedableRng};

use self::cluster::Cluster;
use super::{
    Rng,
    scripted_store::{Faults, paused_runtime},
};
use crate::engine::Retention;

const RUNS: u64 = 1_000;

#[test]
fn replicas_on_a_faulty_store_keep_one_legal_history() {
    let tally = (0..2 * RUNS).map(|seed| run(seed, true)).fold([0; 4], add);
    assert!(tally.iter().all(|&count| count > RUNS as usize), "too little happened: {tally:?}");
}

#[test]
fn one_engine_on_a_faulty_store_keeps_one_legal_history() {
    let [accepted, refused, unanswered, _] = (0..RUNS).map(|seed| run(seed, false)).fold([0; 4], add);
    assert!([accepted, refused, unanswered].iter().all(|&count| count > RUNS as usize / 2), "too little happened");
}

fn add(one: [usize; 4], other: [usize; 4]) -> [usize; 4] {
    std::array::from_fn(|nth| one[nth] + other[nth])
}

/// Returns how many changes were accepted, refused and left unanswered, and how many writes lost a race.
fn run(seed: u64, shared: bool) -> [usize; 4] {
    println!("seed {seed}");
    paused_runtime().block_on(async {
        let rng = &mut Rng::seed_from_u64(seed);
        let cluster = Cluster::new(seed, shared, [0, 1, 100][rng.random_range(0..3)], Retention::default());
        let uncertainty = if shared { rng.random_range(0.0..0.2) } else { 0.0 };
        cluster.database.lock().faults =
            Faults { delay: rng.random_range(1..12), failure: rng.random_range(0.0..0.2), uncertainty };

        for id in clients::GAMES {
            let game_seed = rng.random();
            let starts = join_all((0..2).map(|_| clients::start(&cluster, id, game_seed, rng.fork()))).await;
            assert_eq!(starts[0], starts[1], "both get the one reply");
        }
        let watches = join_all(clients::GAMES.map(|id| clients::watch(&cluster, id, rng.fork())));
        let callers = join_all((0..4).map(|_| clients::call(&cluster, rng.fork())));
        let play = async {
            let calls = callers.await;
            cluster.database.lock().faults = Faults::default();
            calls
        };
        let (results, mirror) =
            (clients::read_results(&cluster, rng.fork()), clients::mirror_games(&cluster, rng.fork()));
        // Clocks and bots must then finish each game, and each watch must see it end.
        let finished = tokio::time::timeout(Duration::from_secs(600), async {
            tokio::select! {
                biased;
                all = async { tokio::join!(biased; play, watches, results, mirror) } => all,
                () = clients::resume_all(&cluster) => unreachable!(),
            }
        });
        let (calls, watched, results, ()) = finished.await.expect("a game has stalled");
        // Any write that is still on its way has time to land.
        tokio::time::sleep(Duration::from_millis(100)).await;
        check::one_result_each(&cluster.database.lock(), &results);
        let [accepted, refused, unanswered] =
            check::one_legal_order(&cluster.database.lock(), &calls.concat(), &watched);
        [accepted, refused, unanswered, cluster.database.lock().conflicts]
    })
}
