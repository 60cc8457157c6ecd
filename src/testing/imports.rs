//! Exports at and past the limits.

use std::sync::Arc;

use super::scripted_store::paused_runtime;
use crate::{
    cards::{Key, notation::cards},
    engine::{Engine, Error, Import, Limits},
    format::{BadExport, Export, ExportWriter},
    games::{FaceDown, Options, golf},
    seating::Seat,
    store::{Inventory, Storage},
    system::clock::Clock,
    table::{testing::*, *},
};

fn golf() -> Setup {
    setup(Options::Golf(golf::Options::standard(2)), 2, Vec::new())
}

/// A game of `setup` with these entries after its first.
fn export(setup: Setup, later: impl IntoIterator<Item = Entry>) -> Vec<u8> {
    let first = Table::start(Arc::new(golf()), Time(0));
    let mut writer = ExportWriter::new(&Ledger::open(&first, None));
    writer.push(Some(&setup), &first.entry);
    later.into_iter().for_each(|entry| _ = writer.push(None, &entry));
    writer.finish()
}

fn entry(events: Vec<Event>) -> Entry {
    Entry { elapsed: 1, stoppage: None, clock: None, actor: Actor::Gateway, events }
}

fn handing_over(successor: Player) -> Entry {
    entry(vec![Event::PlayerReplaced { seat: Seat::HOST, predecessor: "a".into(), successor }])
}

fn ended() -> Entry {
    entry(vec![Event::GameEnded(Ending { reason: EndReason::Declared, winners: Default::default(), departures: None })])
}

async fn import(bytes: Vec<u8>, max_memory: u64) -> Result<Arc<Engine>, Error> {
    let limits = Limits { max_memory, ..Limits::NONE };
    let engine = Engine::start(Storage::memory(max_memory), Inventory::default(), Clock::start(), limits);
    engine.import(Import { export: Export::open(bytes)?, id: "game".into(), version: None, receipt: None }).await?;
    Ok(engine)
}

#[test]
fn a_forgery_is_refused_with_its_cause() {
    let cut =
        |length| Event::DeckCut { seat: Seat::HOST, cut: Cut { player: "a".into(), bytes: vec![1; length].into() } };
    let labelled =
        |key: &str| Setup { labels: std::collections::BTreeMap::from([(key.into(), String::new())]).into(), ..golf() };
    let proof =
        Proof { commitment: Key::from_seed(0).commitment(), cuts: Vec::new(), key: Some([0; 32]), pack: cards("AS") };
    let Event::Game(dealt) = Table::start(Arc::new(golf()), Time(0)).entry.events[2].clone() else { panic!() };
    let forgeries = [
        (export(labelled("two\nlines"), []), "control character"),
        (export(Setup { players: vec![person("a"), person("a")], ..golf() }, []), "two seats have one id"),
        (export(Setup { decks: vec![FaceDown::new(cards("AS"))], ..golf() }, []), "not the game's pack"),
        (
            export(Setup { clocks: Clocks { turn_timeout: Some(-1), ..Clocks::default() }, ..golf() }, []),
            "impossible time",
        ),
        (export(Setup { id: "other".into(), ..golf() }, []), "out of place"),
        (export(golf(), [handing_over(person(&"x".repeat(129)))]), "too long"),
        (export(golf(), [entry(vec![Event::Game(dealt)])]), "do not add up"),
        (export(golf(), [Entry { elapsed: -5, ..entry(Vec::new()) }]), "impossible time"),
        (export(golf(), [ended(), ended()]), "after the game has ended"),
        (export(golf(), [entry(vec![cut(1); 7])]), "cut too often"),
        (export(golf(), [entry(vec![cut(65)])]), "a cut is too long"),
        (export(golf(), [entry(vec![Event::DealRevealed(proof.into())])]), "not that of its deal"),
        (export(golf(), [entry(vec![Event::Resumed; 20_000])]), "too many events"),
        (export(golf(), (0..2_002).map(|nth| entry(vec![Event::Resumed; nth / 2_000 * 6_000]))), "too many events"),
        (export(golf(), [entry(vec![Event::Resumed; 300_000])]), "too large"),
        (export(golf(), vec![entry(Vec::new()); MAX_VERSION as usize - 1]), "has not ended"),
        (export(golf(), vec![entry(Vec::new()); MAX_VERSION as usize]), "more versions"),
    ];
    paused_runtime().block_on(async {
        assert!(import(export(golf(), [ended()]), u64::MAX).await.is_ok());
        for (forgery, expected) in forgeries {
            let refusal = import(forgery, u64::MAX).await.err();
            let is_named =
                matches!(refusal, Some(Error::BadExport(BadExport::Forged { cause, .. })) if cause.contains(expected));
            assert!(is_named, "{expected}: {refusal:?}");
        }
    });
}

#[test]
fn the_longest_game_is_carried_whole_without_holding_up_other_tasks() {
    let id = |version: u32| if version == 1 { "a".into() } else { format!("{:0>LONGEST_TEXT$}", version % 2) };
    let handovers = (2..MAX_VERSION).map(|version| {
        let successor = Player { name: id(version).into(), ..person(&id(version)) };
        entry(vec![Event::PlayerReplaced { seat: Seat::HOST, predecessor: id(version - 1).into(), successor }])
    });
    let bytes = export(golf(), handovers.chain([ended()]));
    assert!(bytes.len() > 19_000_000);
    paused_runtime().block_on(async {
        let resident = crate::system::memory::resident().unwrap_or(0);
        assert!(matches!(import(bytes.clone(), resident + 30_000_000).await, Err(Error::LimitReached(_))));
        let engine = import(bytes.clone(), u64::MAX).await.unwrap();
        // "b" is waited for throughout, so the search for their move goes through every version.
        let again = giving_way(engine.export("game")).await.unwrap().0;
        assert!(giving_way(engine.suggest("game", "b", Some(1))).await.is_ok());
        let entries = |bytes| Vec::from_iter(Export::open(bytes).unwrap().entries());
        assert!(entries(again) == entries(bytes));
    });
}

/// Runs `work`, which must give way to other tasks at least once for every few hundred versions.
async fn giving_way<T>(work: impl Future<Output = T>) -> T {
    let (mut work, mut polls) = (std::pin::pin!(work), 0);
    let outcome = std::future::poll_fn(|context| {
        polls += 1;
        work.as_mut().poll(context)
    });
    let outcome = outcome.await;
    assert!(polls > MAX_VERSION / 500, "it gave way only {polls} times");
    outcome
}
