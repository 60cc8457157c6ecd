//! The laws that every game must keep, under random moves, options, departures, arrivals, pauses and verdicts.

mod absence;
mod past;
mod prediction;
mod proofs;
mod refusals;
mod script;
mod secrecy;
mod verdicts;
mod words;

use std::collections::BTreeSet;

use prost::Message;
use rand::{RngExt, SeedableRng};

use self::{script::Script, secrecy::Coverage};
use super::Rng;
use crate::{
    engine::built_in_games,
    format::{self, Head},
    games::{Phase, golf::Golf, hokm::Hokm, kit::Kit, lawful::Lawful, pasur::Pasur},
    grpc::wire::{Viewpoint, requests::ChangeRequest, table_views},
    proto,
    seating::Seat,
    table::{testing::*, *},
};

const GAMES: u64 = 190;
const DEALS: usize = 8;

#[test]
fn golf_keeps_the_laws() {
    let varied = keeps_the_laws::<Golf>(GAMES);
    assert!(varied.reshuffles > 10 && varied.jokers > 100, "too little was tried: {varied:?}");
}

#[test]
fn hokm_keeps_the_laws() {
    let varied = keeps_the_laws::<Hokm>(GAMES);
    assert!(
        varied.discards > 100 && varied.tables[2..=4].iter().all(|&count| count > 100),
        "too little was tried: {varied:?}"
    );
}

#[test]
fn pasur_keeps_the_laws() {
    let varied = keeps_the_laws::<Pasur>(GAMES);
    assert!(
        varied.reshuffles > 100 && varied.tables[2..=4].iter().all(|&count| count > 100),
        "too little was tried: {varied:?}"
    );
}

#[test]
fn hearts_spades_and_shelem_keep_the_laws() {
    // Few of these end with any card still hidden, so it takes more of them to try that case enough.
    let varied = keeps_the_laws::<Kit>(GAMES * 3 / 2);
    assert!(varied.discards > 100, "too little was tried: {varied:?}");
}

fn keeps_the_laws<G: Lawful>(games: u64) -> Coverage {
    let (mut varied, mut played_out, mut tried) = (Coverage::default(), 0, verdicts::Tried::default());
    let (mut ends_of_deals, mut uncut_deals, mut with_comings_or_goings) = (BTreeSet::new(), 0, 0);
    for seed in 0..games {
        println!("seed {seed}");
        let rng = &mut Rng::seed_from_u64(seed);
        let mut script = Script::new::<G>(rng);
        let mut changes = script.run().unwrap();
        let mut ledger = Ledger::open(&changes[0], None);
        while !ledger.table().is_over() && script::deals(&changes).len() < DEALS {
            let table = ledger.table();
            assert_playable(table);
            somebody_can_act(table);
            exactly_the_listed_moves_are_accepted::<G>(table);
            words::every_move_reads_back_as_itself(table);
            if rng.random_ratio(1, 10) {
                let viewer =
                    if rng.random() { table.waiting_for().iter().next() } else { script::any(&viewers(table), rng) };
                secrecy::secrets_stay_in::<G>(&script, &changes, viewer, rng, &mut varied);
            }
            if let Some(change) = script.add(table, script::random_command(table, rng)) {
                verdicts::turns_and_pauses_are_sound(changes.last().unwrap(), &change, &mut tried);
                ledger.append(&change.entry, None);
                changes.push(change);
            }
        }
        assert_playable(ledger.table());
        // Those who have left too, since they can still replay the game.
        for viewer in viewers(&changes[0].table) {
            secrecy::secrets_stay_in::<G>(&script, &changes, viewer, rng, &mut varied);
        }
        if script.verifiable_deals {
            proofs::every_deal_is_revealed_when_it_is_over(&changes, &mut ends_of_deals);
        }
        uncut_deals += prediction::nothing_public_predicts_a_pack(&changes);
        verdicts::the_standings_are_sound(&ledger, &changes);
        refusals::refusals_leave_no_trace::<G>(&script, &changes, rng);
        replay_gives_every_state(&ledger, &changes);
        words::every_version_can_be_told(&script, &changes, rng);
        past::every_move_is_found_again(&script, &changes);
        past::an_export_cut_back_plays_the_same(&script, &ledger, &changes, rng);
        with_comings_or_goings += usize::from(past::those_with_no_seat_are_spectators(&changes, rng));
        played_out += u64::from(ledger.table().ending().is_some_and(|end| end.reason == EndReason::PlayedOut));
    }
    let Coverage { this_deal, earlier_deals, keys, deal_keys, at_the_end, .. } = varied;
    assert!(
        [this_deal, earlier_deals, keys, deal_keys, at_the_end].iter().all(|&count| count > 100),
        "too little was tried: {varied:?}"
    );
    assert!(varied.past_hints > 20, "too little was tried: {varied:?}");
    assert!(with_comings_or_goings > 20, "people came or went in only {with_comings_or_goings} games");
    assert_eq!(ends_of_deals, ["a score", "a redeal", "abandoning", "the end", "no deal"].into());
    assert!(uncut_deals > 20, "only {uncut_deals} verifiable deals were left uncut");
    tried.assert_enough();
    assert!(played_out > 50, "only {played_out} games were played out");
    varied
}

fn viewers(table: &Table) -> Vec<Option<Seat>> {
    table.seating().open().iter().map(Some).chain([None]).collect()
}

/// The very bytes that go to `viewer`: as prost encodes their view alone, and then as it is spliced among a table's views.
/// The second must hold the same fields as the first, and nothing more.
fn sent_to(viewer: Option<Seat>, change: &Change) -> Vec<u8> {
    /// A `WatchTableResponse`, with each view left as it was written.
    #[derive(Message)]
    struct Views(#[prost(bytes = "vec", repeated, tag = 1)] Vec<Vec<u8>>);

    let Change { table, entry } = change;
    let mut sent = Viewpoint { table, viewer }.view(Some(entry)).encode_to_vec();
    let Views(views) = Views::decode(&table_views(table, Some(entry), false).encode_to_vec()[..]).unwrap();
    let viewers = Vec::from_iter([None].into_iter().chain(table.people().iter().map(Some)));
    assert_eq!(views.len(), viewers.len());
    if let Some((_, spliced)) = viewers.into_iter().zip(views).find(|&(each, _)| each == viewer) {
        let in_prosts_order = proto::View::decode(&spliced[..]).unwrap().encode_to_vec();
        assert!(in_prosts_order == sent && spliced.len() == sent.len(), "{viewer:?} of {table:?}");
        sent.extend(spliced);
    }
    sent
}

fn somebody_can_act(table: &Table) {
    let between_rounds = matches!(table.phase(), Phase::AwaitingDeal | Phase::RoundOver);
    assert_eq!(table.waiting_for().is_empty(), between_rounds || table.is_held(), "{table:?}");
    assert_eq!(table.deadline().is_none(), between_rounds || table.is_paused());
    assert!(!table.is_paused() || table.chores().all(|(_, chore)| chore == Chore::GiveUp && !table.is_held()));
    assert!(table.seating().open().contains(table.seating().dealer()));
}

fn exactly_the_listed_moves_are_accepted<G: Lawful>(table: &Table) {
    for seat in table.seating().open().iter() {
        let state = Viewpoint { table, viewer: Some(seat) }.state();
        let send_back = |play: &proto::Move| {
            let request = proto::MakeMoveRequest {
                player_id: state.viewer_id.clone(),
                r#move: Some(play.clone()),
                ..Default::default()
            };
            let Ok(Command::Move { play, .. }) = request.command() else { panic!("{play:?} is not understood") };
            play
        };
        let listed: Vec<_> = state.legal_moves.iter().map(send_back).collect();
        assert_eq!(state.waiting_for.contains(&state.viewer_id), !listed.is_empty());
        for play in G::moves_to_try(&table.view(Some(seat))).into_iter().chain(listed.iter().copied()) {
            let accepted = table.decide(&table.move_for(seat, play), Actor::Player, Time(0)).is_ok();
            assert_eq!(accepted, listed.contains(&play), "{play:?} at {seat:?} of {table:?}");
        }
    }
}

/// Both from the history in memory, and from what a store would hold.
fn replay_gives_every_state(ledger: &Ledger, changes: &[Change]) {
    let blocks: Vec<_> = changes.iter().map(|change| format::encode(change, None)).collect();
    let (merged, end) = ([format::merge("game", &blocks).unwrap()], Some(Head::of(ledger.table())));
    let restored = format::restore_to_play("game", &merged, end, &built_in_games()).unwrap();
    assert_eq!(format!("{:?}", restored.table().setup()), format!("{:?}", ledger.table().setup()));
    for ledger in [ledger, &restored] {
        let mut cursor = ledger.cursor_at(0).unwrap();
        for change in changes {
            let entry = ledger.advance(&mut cursor).unwrap();
            assert_eq!((cursor.table().game(), &entry), (change.table.game(), &change.entry));
            assert_eq!(
                (cursor.table().result(), cursor.table().next_chore_time()),
                (change.table.result(), change.table.next_chore_time())
            );
            assert_eq!(sent_to(None, &Change { table: cursor.table().clone(), entry }), sent_to(None, change));
        }
        assert_eq!(ledger.advance(&mut cursor), None);
    }
}
