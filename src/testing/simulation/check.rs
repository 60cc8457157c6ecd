//! Whether what the clients were told fits what the store holds.

use futures_util::FutureExt;

use super::clients::{Asked, Call, GAMES, is_unanswered};
use crate::{
    engine::Error,
    format,
    store::ResultLog,
    table::{Actor, Change, Command, EndReason, Entry, GameResult, Ledger, Receipt, Table},
    testing::scripted_store::Database,
};

/// Returns how many changes were accepted, refused and left unanswered.
pub fn one_legal_order(database: &Database, calls: &[Call], watched: &[(bool, Vec<Entry>)]) -> [usize; 3] {
    for (id, (saw_deletion, watched)) in GAMES.into_iter().zip(watched) {
        let deleted = database.deleted.contains_key(id);
        let blocks = if deleted { &database.deleted[id] } else { &database.games[id] }.blocks();
        let ledger = format::restore(id, &blocks, None).unwrap();
        let mut cursor = ledger.cursor_at(0).unwrap();
        let history: Vec<Change> = std::iter::from_fn(|| {
            ledger.advance(&mut cursor).map(|entry| Change { table: cursor.table().clone(), entry })
        })
        .collect();
        let calls: Vec<&Call> = calls.iter().filter(|call| call.game == id).collect();

        for (pair, block) in history.windows(2).zip(&blocks[1..]) {
            let asked = calls.iter().map(|call| &call.asked).find(|asked| {
                matches!(asked, Asked::Change { receipt, .. } if format::encode(&pair[1], Some(*receipt)) == *block)
            });
            change_was_legal(&pair[0].table, &pair[1], asked);
        }
        let mut requests: Vec<Receipt> = calls.iter().filter_map(|call| receipt(&call.asked)).collect();
        requests.dedup();
        let by_players = history.iter().filter(|change| change.entry.actor == Actor::Player).count();
        let made = requests.iter().filter(|&&receipt| version_made(&blocks, &history, receipt).is_some()).count();
        assert_eq!(made, by_players, "a request counted twice");

        calls.iter().for_each(|call| answer_fits(call, &calls, &history, &ledger, deleted));
        let entries = history.iter().map(|change| &change.entry);
        assert!(entries.take(watched.len()).eq(watched), "a watch had a gap or a repeat");
        assert!(if *saw_deletion { deleted } else { watched.len() == history.len() && ledger.table().is_over() });
    }
    let changes = || calls.iter().filter(|call| receipt(&call.asked).is_some());
    let unanswered = changes().filter(|call| call.answer.as_ref().is_err_and(is_unanswered)).count();
    let accepted = changes().filter(|call| call.answer.is_ok()).count();
    [accepted, changes().count() - accepted - unanswered, unanswered]
}

/// Each game's result is that of its last version, and the log holds no other.
pub fn one_result_each(database: &Database, read: &[GameResult]) {
    for id in GAMES {
        let blocks = database.deleted.get(id).or(database.games.get(id)).unwrap().blocks();
        let (ledger, result) =
            (format::restore(id, &blocks, None).unwrap(), read.iter().find(|result| *result.id == *id));
        let cut_short = ledger.table().result_if_cut_short(EndReason::Deleted, result.unwrap().ended);
        assert_eq!(result, ledger.table().result().or(cut_short).as_ref());
    }
    assert_eq!(database.results.results(1, 10).now_or_never().unwrap().unwrap().len(), GAMES.len());
}

fn receipt(asked: &Asked) -> Option<Receipt> {
    if let Asked::Change { receipt, .. } = asked { Some(*receipt) } else { None }
}

fn version_made(blocks: &[format::Block], history: &[Change], receipt: Receipt) -> Option<usize> {
    let by_players = history.iter().zip(blocks).filter(|(change, _)| change.entry.actor == Actor::Player);
    by_players.into_iter().position(|(change, block)| format::encode(change, Some(receipt)) == *block)
}

/// Each version is what the rules make of the one before, and of a request or a chore that was due.
fn change_was_legal(before: &Table, change: &Change, asked: Option<&Asked>) {
    let now = change.table.updated();
    let commands: Vec<_> = match asked {
        Some(Asked::Change { command, expected, .. }) => {
            assert!(expected.version.is_none_or(|version| version == before.version()));
            assert!(expected.turn.is_none_or(|turn| turn == before.turns()));
            vec![(command.clone(), Actor::Player)]
        }
        _ if before.is_paused() => vec![(Command::Resume, Actor::Gateway)],
        _ => before.chores().filter(|&(at, _)| at <= now).filter_map(|(_, chore)| before.command_for(chore)).collect(),
    };
    let mut outcomes = commands.iter().filter_map(|(command, actor)| before.decide(command, *actor, now).ok());
    assert!(
        outcomes
            .any(|outcome| (outcome.entry.actor, &outcome.entry.events) == (change.entry.actor, &change.entry.events)),
        "nothing could have made {:?}",
        change.entry
    );
}

/// An answer is true of some version from the latest that any client had been told of, to the latest stored.
fn answer_fits(call: &Call, calls: &[&Call], history: &[Change], ledger: &Ledger, deleted: bool) {
    let earlier = || calls.iter().filter(|other| other.during.end() < call.during.start());
    let known =
        earlier().filter_map(|other| other.answer.as_ref().ok()).map(|&(version, _)| version).max().unwrap_or(1);
    let known_gone = earlier().any(|other| matches!((&other.asked, &other.answer), (Asked::Delete, Ok(_))));
    match (&call.asked, &call.answer) {
        (_, Err(error)) if is_unanswered(error) => {}
        (_, Err(Error::GameNotFound(_))) => assert!(deleted),
        _ if known_gone => panic!("a deleted game answered {call:?}"),
        (Asked::Delete, Ok(_)) => assert!(deleted),
        (Asked::Read, Ok((version, _))) => assert!((known..=call.stored).contains(version), "{call:?} after {known}"),
        (Asked::Change { receipt, .. }, Ok((version, entry))) => {
            let stored = ledger.repeat(Some(*receipt)).unwrap().expect("an acknowledged change was lost");
            assert_eq!((stored.table.version(), Some(&stored.entry)), (*version, entry.as_ref()));
            assert!(*version <= call.stored, "it was acknowledged before it was stored");
        }
        (Asked::Change { command, receipt, expected }, Err(Error::Refused(refusal))) => {
            let made = ledger.repeat(Some(*receipt)).unwrap().map_or(u32::MAX, |change| change.table.version());
            let mut tables =
                history[known.max(1) as usize - 1..call.stored as usize].iter().map(|change| &change.table);
            let refusal_at = |table: &Table| {
                let change = expected.check(table).and_then(|()| table.decide(command, Actor::Player, table.updated()));
                change.err().map(|refusal| table.explain(refusal))
            };
            assert!(
                tables.any(|table| table.version() < made && refusal_at(table).as_ref() == Some(refusal)),
                "{call:?}"
            );
        }
        _ => panic!("{call:?}"),
    }
}
