//! Bots that go wrong, and a game that no move can take further.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::time::sleep;

use super::clients::table;
use crate::{
    cards::{Card, Suit},
    engine::{BotFn, Engine, Limits, Request, Sources, built_in_games},
    games::{GameEvent, Move, Skill, hokm},
    seating::Seat,
    store::{Append, Inventory, Storage, Store},
    system::clock::Clock,
    table::{Actor, Command, EndReason, Event, Table},
    testing::scripted_store::{Database, ScriptedStore},
};

#[tokio::test(start_paused = true)]
async fn a_bot_that_panics_or_cheats_or_gives_up_is_played_for() {
    let bots: [BotFn; 3] = [
        |_, _, _| Box::new(|| std::panic::resume_unwind(Box::new("a bot's bug"))),
        |_, _, _| Box::new(|| Some(Move::Hokm(hokm::Move::PlayCard(Card::JOKER)))),
        |_, _, _| Box::new(|| None),
    ];
    for (nth, bot) in bots.into_iter().enumerate() {
        let engine = Engine::start_with(
            Sources { bot, ..Sources::REAL },
            built_in_games(),
            Storage::memory(u64::MAX),
            Inventory::default(),
            Clock::start(),
            Limits::NONE,
        );
        let mut setup = table("hokm", 1);
        setup.players[3].bot = Some(Skill::Strong);
        engine.start_game(setup, None).await.unwrap();
        sleep(Duration::from_millis(20)).await;
        if nth != 1 {
            assert_eq!(
                engine.suggest("hokm", "b", None).await.unwrap().play,
                Move::Hokm(hokm::Move::SelectTrump(hokm::Trump::Suit(Suit::Clubs)))
            );
        }
        sleep(Duration::from_secs(3)).await;
        assert_eq!(
            engine.read("hokm", |table| Ok(table.ending().map(|end| end.reason))).await.unwrap(),
            Some(EndReason::PlayedOut)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_chore_that_cannot_be_done_is_tried_less_and_less_often() {
    static TRIES: AtomicUsize = AtomicUsize::new(0);
    let (database, clock) = (Database::new(0), Clock::start());
    let store = Arc::new(ScriptedStore::new(&database));
    // The host is dealt every card, so the Hakem has none to lead.
    let mut change = Table::start(Arc::new(table("hokm", 1)), clock.now());
    store.append(Append::new(1, &change, None)).await.unwrap();
    let trump =
        Command::Move { player: "b".into(), play: Move::Hokm(hokm::Move::SelectTrump(hokm::Trump::Suit(Suit::Clubs))) };
    for command in [Command::Deal { redeal: false }, trump] {
        change = change.table.decide(&command, Actor::Gateway, clock.now()).unwrap();
        for event in &mut change.entry.events {
            if let Event::Game(GameEvent::Hokm(hokm::Event::BatchDealt(batch))) = event {
                batch.cards.iter_mut().for_each(|dealt| dealt.seat = Seat::HOST);
            }
        }
        store.append(Append::new(1, &change, None)).await.unwrap();
    }

    let bot: BotFn = |table, seat, skill| {
        TRIES.fetch_add(1, Relaxed);
        Box::new(table.thought(seat, skill))
    };
    let inventory = database.lock().inventory();
    let engine = Engine::start_with(
        Sources { bot, ..Sources::REAL },
        built_in_games(),
        Storage::Exclusive(store),
        inventory,
        clock,
        Limits::NONE,
    );
    sleep(Duration::from_secs(600)).await;
    // After 1, 2, 4 and so on up to 64 seconds, and then every 64.
    assert_eq!(TRIES.load(Relaxed), 15);

    let abandon = Command::NextRound { abandon: true };
    engine
        .change(
            "hokm",
            Request { command: abandon, actor: Actor::Gateway, receipt: None, expected: Default::default() },
        )
        .await
        .unwrap();
    sleep(Duration::from_secs(3)).await;
    assert!(engine.read("hokm", |table| Ok(table.is_over())).await.unwrap());
}
