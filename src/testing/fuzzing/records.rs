//! Records that are damaged, and yet pass their checksums: in a store, and in an export.

use std::sync::Arc;

use prost::Message;
use tonic::Request;
use tonic_types::StatusExt;

use super::Input;
use crate::{
    cards::Key,
    engine::{Engine, Error, Limits, built_in_games},
    format::{self, Block},
    games::{Phase, Skill},
    grpc::{generated::game_engine_server::GameEngine, service::Service, wire::Viewpoint},
    proto::{ExportGameRequest, ImportGameRequest},
    store::{Inventory, Storage},
    system::clock::Clock,
    table::{
        Actor, Change, Clocks, Command, Outage, Setup, Table, Time,
        testing::{assert_playable, setup},
    },
    telemetry::Metrics,
};

const ID: &str = "game";

/// The next change at a table of bots, and now and then a departure.
fn play_on(table: &Table, skill: Skill) -> Option<Change> {
    let player = || table.seated().next().map(|player| player.id.to_string());
    let command = match table.waiting_for().iter().next() {
        _ if table.is_paused() => Command::Resume,
        _ if table.version() % 64 == 10 => Command::Pause,
        _ if table.version() % 64 == 20 => Command::Remove { player: player()? },
        None if let Some(proof) = table.proof().filter(|proof| proof.key.is_none() && proof.cuts.is_empty()) => {
            Command::Cut { player: player()?, bytes: vec![1], commitment: proof.commitment.into() }
        }
        Some(seat) => table.move_for(seat, table.thought(seat, skill)()?),
        None if table.phase() == Phase::AwaitingDeal => Command::Deal { redeal: false },
        None => Command::NextRound { abandon: false },
    };
    table.decide(&command, Actor::Bot, table.updated() + 1).ok()
}

/// A real game's records, without their checksums.
fn sound_records(input: &mut Input<'_>) -> Vec<Vec<u8>> {
    let ((options, players), length) = (input.table(), input.byte());
    let setup = Setup {
        draw_for_dealer: length.is_multiple_of(2),
        verifiable_deals: length.is_multiple_of(3),
        key: Key::from_seed(length.into()),
        clocks: Clocks { turn_timeout: Some(1), ..Clocks::default() },
        ..setup(options, players, Vec::new())
    };
    let changes =
        std::iter::successors(Some(Table::start(Arc::new(setup), Time(0))), |last| play_on(&last.table, Skill::Easy));
    let body = |change: Change| {
        let mut record = format::encode(&change, None).bytes;
        record.truncate(record.len() - 4);
        record
    };
    changes.take(usize::from(length / 2) + 1).map(body).collect()
}

/// Damages a game as `input` describes, reads it, and if that succeeds replays it and plays on. Returns whether
/// a game that differs from the sound one was read from a store, and whether it was imported.
pub fn records(input: &[u8]) -> (bool, bool) {
    let input = &mut Input(input);
    let mut bodies = sound_records(input);
    let sound = bodies.clone();
    let skill = if input.byte() == 255 { Skill::Strong } else { Skill::Normal };
    // An edit takes four bytes. Made up with zeros, a short one would nearly always spoil the block's format.
    while input.0.len() >= 4 {
        let which = usize::from(input.byte()) % bodies.len();
        let at = usize::from(input.byte()) % (bodies[which].len() + 1);
        let (edit, value) = (input.byte(), input.byte());
        match edit % 8 {
            0 => bodies[which].insert(at, value),
            1 if at < bodies[which].len() => drop(bodies[which].remove(at)),
            2 => bodies[which] = bodies[usize::from(value) % bodies.len()].clone(),
            3 if bodies.len() < 200 => bodies.push(bodies[which].clone()),
            // Most numbers that mean anything are small.
            5 | 6 => bodies[which].get_mut(at).into_iter().for_each(|byte| *byte = value % 8),
            4 => drop(bodies[which].splice(at..at, input.take(usize::from(value % 16)).iter().copied())),
            _ => bodies[which].get_mut(at).into_iter().for_each(|byte| *byte = value),
        }
    }

    let was_imported = import(&bodies);
    let seal = |(first, body): (u32, &Vec<u8>)| Block {
        first,
        bytes: [body, &format::checksum(ID, first, body)[..]].concat(),
    };
    let blocks = Vec::from_iter((1..).zip(&bodies).map(seal));
    let Ok(ledger) = format::restore_to_play(ID, &blocks, None, &built_in_games()) else {
        assert!(bodies != sound, "a sound game was not read");
        return (false, was_imported);
    };
    let mut cursor = ledger.cursor_at(0).unwrap();
    while let Some(entry) = ledger.advance(&mut cursor) {
        Viewpoint { table: cursor.table(), viewer: cursor.table().turn() }.view(Some(&entry));
    }
    assert_eq!(cursor.table().version(), ledger.table().version());
    let table = play_for(ledger.table().clone(), skill, |_| {});
    if table.missing_rules().is_none() {
        a_fresh_round_can_be_played(table);
    }
    assert!(was_imported || bodies != sound, "a sound game was not imported");
    (bodies != sound, was_imported && bodies != sound)
}

/// Sends the records to ImportGame, whole and then cut back. Returns whether it took them, and if so looks back on them.
fn import(bodies: &[Vec<u8>]) -> bool {
    /// A block's body, without its receipts.
    #[derive(Message)]
    struct Body(#[prost(bytes = "vec", repeated, tag = 1)] Vec<Vec<u8>>);

    let records = bodies.iter().flat_map(|body| Body::decode(body.get(1..).unwrap_or_default()).unwrap_or_default().0);
    let game = format::forge_export(ID, records);
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
        let engine = Engine::start(Storage::memory(u64::MAX), Inventory::default(), Clock::start(), Limits::NONE);
        let service = Service::new(engine, &Metrics::new());
        let send = async |game: &[u8], game_id: &str, version| {
            let request =
                ImportGameRequest { game: game.into(), game_id: game_id.into(), version, ..Default::default() };
            let outcome = service.import_game(Request::new(request)).await;
            let reason = outcome.as_ref().err().map(|refusal| refusal.get_details_error_info().unwrap().reason);
            assert!(matches!(reason.as_deref(), None | Some("INVALID_EXPORT" | "NEEDS_NEWER_RELEASE")), "{outcome:?}");
            outcome.ok().and_then(|reply| reply.into_inner().state)
        };
        let Some(state) = send(&game, "whole", None).await else { return false };
        let again = service.export_game(Request::new(ExportGameRequest { game_id: state.game_id })).await.unwrap();
        service.engine.delete_game("whole").await.unwrap();
        let earlier = send(&again.get_ref().game, "part", Some((state.version + 1) / 2)).await.expect("its own export");
        if let Some(player_id) = earlier.waiting_for.first().filter(|_| game.len().is_multiple_of(16)) {
            let hint = service.engine.suggest("part", player_id, Some(earlier.version as u32)).await;
            assert!(matches!(hint, Ok(_) | Err(Error::Refused(_))));
        }
        true
    })
}

/// Plays on for a while, or until nothing is accepted, and calls `check` on what comes of each try.
fn play_for(mut table: Table, skill: Skill, check: impl Fn(Option<&Table>)) -> Table {
    for _ in 0..if skill == Skill::Strong { 2 } else { 40 } {
        if table.is_over() {
            break;
        }
        table.note_failed_write(Outage { from: table.updated(), to: table.updated() + 5 });
        table.allow_for(&Default::default(), || Time(0));
        std::hint::black_box(table.chores().count());
        let change = play_on(&table, skill);
        check(change.as_ref().map(|change| &change.table));
        let Some(change) = change else { break };
        Viewpoint { table: &change.table, viewer: change.table.turn() }.view(Some(&change.entry));
        table = change.table;
    }
    table
}

/// Loading does not judge a history by the rules, so a forged one can leave its round stuck. Abandoning
/// that round must then give a game that is wholly sound.
fn a_fresh_round_can_be_played(mut table: Table) {
    let accepted =
        |table: &Table, command| table.decide(&command, Actor::Gateway, table.updated()).map(|change| change.table);
    table = accepted(&table, Command::Resume).unwrap_or(table);
    // Each forged deck costs a round too.
    for _ in 0..=table.setup().decks.len() {
        table = accepted(&table, Command::Deal { redeal: false }).unwrap_or(table);
        if !table.is_over() {
            table = accepted(&table, Command::NextRound { abandon: true }).expect("a round can be abandoned");
        }
    }
    play_for(table, Skill::Normal, |next| assert_playable(next.expect("the game can be played on")));
}
