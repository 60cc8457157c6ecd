//! Rules that panic, or that never come to an end. A pack that no shuffle could give is what makes them.

use std::sync::Arc;

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::{
    cards::{Card, Key, Rank, Seed, Suit},
    engine::{Engine, Error, Limits, Request, Sources, built_in_games},
    games::{Move, Options, Shuffler, golf, hokm, pasur},
    store::{Inventory, Storage},
    system::clock::Clock,
    table::{Actor, Command, Setup, testing::setup},
    testing::scripted_store::{Database, ScriptedStore},
};

/// Shuffles for a game's first deal, and gives whatever its function does for every other.
struct Spoilt(fn() -> Vec<Card>);

impl Shuffler for Spoilt {
    fn shuffle(&self, deal: u32, _: Option<Seed>, nth: u32, cards: Vec<Card>) -> Vec<Card> {
        if deal == 1 { Key::from_seed(1).shuffle(deal, None, nth, cards) } else { (self.0)() }
    }

    fn deal_key(&self, _: u32) -> Key {
        unreachable!("no deal here is verifiable")
    }

    fn cut(&self, _: u32) -> [u8; 32] {
        unreachable!("no deal here is verifiable")
    }
}

const PANICS: Spoilt = Spoilt(|| std::panic::resume_unwind(Box::new("a rule's bug")));

/// One on the memory store, where a write runs in its caller's task, and one where it has a task of its own.
fn engines(shuffler: fn(&Setup) -> &dyn Shuffler) -> [Arc<Engine>; 2] {
    let sources = Sources { shuffler, ..Sources::REAL };
    [Storage::memory(u64::MAX), Storage::Exclusive(Arc::new(ScriptedStore::new(&Database::new(0))))].map(|storage| {
        Engine::start_with(sources, built_in_games(), storage, Inventory::default(), Clock::start(), Limits::NONE)
    })
}

async fn change(engine: &Engine, command: Command) -> Result<u32, Error> {
    let request = Request { command, actor: Actor::Gateway, receipt: None, expected: Default::default() };
    Ok(engine.change("game", request).await?.table.version())
}

/// The message with which the second deal fails, on the way to its first card.
async fn second_deal_fails(engine: &Engine, options: Options) -> String {
    let mut version = engine.start_game(setup(options.clone(), 4, vec![]), None).await.unwrap().table.version();
    let trump = Move::Hokm(hokm::Move::SelectTrump(hokm::Trump::Suit(Suit::Clubs)));
    let mut steps = match options {
        Options::Hokm(_) => vec![
            Command::Deal { redeal: false },
            Command::Deal { redeal: true },
            Command::Move { player: "b".into(), play: trump },
        ],
        _ => vec![Command::NextRound { abandon: true }],
    };
    let last = steps.pop().unwrap();
    for step in steps {
        version = change(engine, step).await.unwrap();
    }
    let status = Status::from(change(engine, last).await.unwrap_err());
    assert_eq!((status.code(), &*status.get_details_error_info().unwrap().reason), (Code::Internal, "INTERNAL"));
    assert_eq!(change(engine, Command::Pause).await, Ok(version + 1), "nothing was changed, and the game goes on");
    status.message().into()
}

#[tokio::test]
async fn a_panic_in_the_rules_is_internal_and_changes_nothing() {
    for engine in engines(|_| &PANICS) {
        second_deal_fails(&engine, Options::Golf(golf::Options::standard(4))).await;
    }
}

#[tokio::test]
async fn a_pack_is_not_shuffled_for_ever() {
    for engine in engines(|_| &Spoilt(|| vec![Card::new(Rank::JACK, Suit::Clubs); 52])) {
        let message = second_deal_fails(&engine, Options::Pasur(pasur::Options::default())).await;
        assert!(message.contains("every shuffle is a misdeal"), "{message}");
    }
}

#[tokio::test]
async fn consequences_do_not_follow_for_ever() {
    for engine in engines(|_| &Spoilt(|| vec![Card::JOKER; 100_000])) {
        let message = second_deal_fails(&engine, Options::Hokm(hokm::Options::default())).await;
        assert!(message.contains("without end"), "{message}");
    }
}
