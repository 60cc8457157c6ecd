//! When strong bots think, and in what order. Paused time stands still while a bot thinks, so these tests count thoughts.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::sleep;

use crate::{
    engine::{BotFn, Engine, Limits, Request, Sources, built_in_games},
    games::{Options, Skill, pasur},
    store::{Inventory, Storage},
    system::clock::Clock,
    table::{Actor, Clocks, Command, Millis, Player, Setup, Time, testing::*},
};

fn engine(bot: BotFn) -> Arc<Engine> {
    Engine::start_with(
        Sources { bot, ..Sources::REAL },
        built_in_games(),
        Storage::memory(u64::MAX),
        Inventory::default(),
        Clock::start(),
        Limits::NONE,
    )
}

/// Pasur for two, in which `b` is a strong bot and plays first.
async fn start(engine: &Engine, id: &str, host: Option<Skill>, bot_delay: Millis) {
    let mut setup = setup(Options::Pasur(pasur::Options::default()), 2, vec![]);
    (setup.players[0].bot, setup.players[1].bot) = (host, Some(Skill::Strong));
    let setup = Setup { id: id.into(), clocks: Clocks { bot_delay: Some(bot_delay), ..Clocks::default() }, ..setup };
    engine.start_game(setup, None).await.unwrap();
}

async fn change(engine: &Engine, id: &str, command: Command) -> Time {
    let request = Request { command, actor: Actor::Gateway, receipt: None, expected: Default::default() };
    engine.change(id, request).await.unwrap().table.updated()
}

async fn replace(engine: &Engine, id: &str, player: &str, successor: Player) {
    change(engine, id, Command::Replace { player: player.into(), successor }).await;
}

#[tokio::test(start_paused = true)]
async fn a_bot_thinks_once_during_its_pause_and_moves_as_it_ends() {
    static THOUGHTS: AtomicUsize = AtomicUsize::new(0);
    let engine = engine(|table, seat, _| {
        THOUGHTS.fetch_add(1, Relaxed);
        Box::new(table.thought(seat, Skill::Normal))
    });
    let state = async || engine.read("game", |table| Ok((table.version(), table.updated()))).await.unwrap();
    start(&engine, "game", None, 500).await;
    let (_, started) = state().await;

    sleep(Duration::from_millis(10)).await;
    assert_eq!((THOUGHTS.load(Relaxed), state().await.0), (1, 1));
    // Were it to start again for this, whoever reconnected at the last moment could time its thinking.
    sleep(Duration::from_millis(489)).await;
    replace(&engine, "game", "a", person("a")).await;
    sleep(Duration::from_millis(10)).await;
    assert_eq!((THOUGHTS.load(Relaxed), state().await), (1, (3, started + 500)));
}

#[tokio::test(start_paused = true)]
async fn a_pause_at_the_last_moment_leaves_a_bot_time_to_think_again() {
    let engine = engine(|table, seat, _| Box::new(table.thought(seat, Skill::Normal)));
    start(&engine, "game", None, 500).await;
    sleep(Duration::from_millis(499)).await;
    change(&engine, "game", Command::Pause).await;
    sleep(Duration::from_millis(10)).await;
    let resumed = change(&engine, "game", Command::Resume).await;
    sleep(Duration::from_secs(1)).await;
    assert_eq!(engine.read("game", |table| Ok((table.version(), table.updated()))).await, Ok((4, resumed + 100)));
}

#[tokio::test(start_paused = true)]
async fn a_choice_is_dropped_if_the_seat_is_taken_during_the_pause() {
    let engine = engine(|table, seat, _| Box::new(table.thought(seat, Skill::Normal)));
    start(&engine, "game", None, 500).await;
    sleep(Duration::from_millis(100)).await;
    replace(&engine, "game", "b", person("z")).await;
    sleep(Duration::from_secs(5)).await;
    assert_eq!(engine.read("game", |table| Ok(table.version())).await, Ok(2));
}

#[tokio::test]
async fn tables_with_a_person_think_before_tables_of_bots_alone() {
    static ORDER: Mutex<Vec<Arc<str>>> = Mutex::new(Vec::new());
    static HELD: Mutex<()> = Mutex::new(());
    let engine = engine(|table, seat, _| {
        ORDER.lock().push(table.id().clone());
        let thought = table.thought(seat, Skill::Normal);
        Box::new(move || {
            drop(HELD.lock());
            thought()
        })
    });
    let settle = async || {
        for _ in 0..1_000 {
            tokio::task::yield_now().await;
        }
    };

    // No thought can finish until every table is in the queue.
    let (release, released) = std::sync::mpsc::channel::<()>();
    let holder = std::thread::spawn(move || drop((HELD.lock(), released.recv())));
    while !HELD.is_locked() {
        std::thread::yield_now();
    }
    for id in 0..1_000 {
        start(&engine, &id.to_string(), Some(Skill::Strong), 0).await;
    }
    start(&engine, "with a person", None, 0).await;
    settle().await;
    replace(&engine, "999", "a", person("back")).await;
    settle().await;
    let thinking = ORDER.lock().len();
    drop(release);
    holder.join().unwrap();

    let three_more = async {
        while ORDER.lock().len() < thinking + 3 {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), three_more).await.unwrap();
    let next = ORDER.lock()[thinking..][..3].to_vec();
    assert!(next.contains(&"with a person".into()) && next.contains(&"999".into()), "{next:?}");
}
