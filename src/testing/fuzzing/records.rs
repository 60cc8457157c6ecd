//! Stored records that are damaged, and yet pass their checksums.

use std::sync::Arc;

use super::Input;
use crate::{
    cards::Key,
    games::{Options, Phase, Skill, golf, hokm},
    grpc::wire::Viewpoint,
    store::record,
    table::{Actor, Change, Clocks, Command, Player, Setup, Table, Time},
};

/// The next change at a table of bots, and now and then a departure.
fn play_on(table: &Table, skill: Skill) -> Option<Change> {
    let player = || table.seated().next().map(|player| player.id.to_string());
    let command = match table.waiting_for().iter().next() {
        _ if table.version() % 64 == 20 => Command::Remove { player: player()? },
        Some(seat) => table.move_for(seat, table.thought(seat, skill)()?),
        None if table.phase() == Phase::AwaitingDeal => Command::Deal { redeal: false },
        None => Command::NextRound { abandon: false },
    };
    table.decide(&command, Actor::Bot, table.updated() + 1).ok()
}

/// A real game's records, without their checksums.
fn sound_records(input: &mut Input<'_>) -> Vec<Vec<u8>> {
    let (kind, length) = (input.byte(), input.byte() / 2);
    let (options, players) = match usize::from(kind % 8) {
        players @ 1..=6 => {
            let varied = golf::Options {
                decks: 1,
                knock_early: true,
                flip_mode: golf::FlipMode::Endgame,
                ..golf::Options::standard(players)
            };
            (Options::Golf(if kind < 128 { golf::Options::standard(players) } else { varied }), players)
        }
        _ => (Options::Hokm(hokm::Options::default()), hokm::SEATS),
    };
    let setup = Setup {
        id: "g".into(),
        players: (0..players).map(|seat| Player { id: seat.to_string().into(), ..Player::default() }).collect(),
        options,
        draw_for_dealer: kind & 8 == 0,
        key: Key::from_seed(kind.into()),
        fixed_deal: true,
        decks: Vec::new(),
        clocks: Clocks { turn_timeout: Some(1), ..Clocks::default() },
    };
    let changes =
        std::iter::successors(Some(Table::start(Arc::new(setup), Time(0))), |last| play_on(&last.table, Skill::Easy));
    let body = |change: Change| {
        let mut record = record::encode(&change, None);
        record.truncate(record.len() - 4);
        record
    };
    changes.take(usize::from(length) + 1).map(body).collect()
}

/// Damages a game as `input` describes, reads it, and if that succeeds replays it and plays on.
pub fn records(input: &[u8]) {
    let input = &mut Input(input);
    let mut bodies = sound_records(input);
    let skill = if input.byte() == 255 { Skill::Strong } else { Skill::Normal };
    while !input.0.is_empty() {
        let which = usize::from(input.byte()) % bodies.len();
        let at = usize::from(input.byte()) % (bodies[which].len() + 1);
        let (edit, value) = (input.byte(), input.byte());
        match edit % 8 {
            0 => bodies[which].insert(at, value),
            1 if at < bodies[which].len() => drop(bodies[which].remove(at)),
            2 => bodies[which] = bodies[usize::from(value) % bodies.len()].clone(),
            3 if bodies.len() < 200 => bodies.push(bodies[which].clone()),
            4 => drop(bodies[which].splice(at..at, input.take(usize::from(value % 16)).iter().copied())),
            _ => bodies[which].get_mut(at).into_iter().for_each(|byte| *byte = value),
        }
    }

    let mut ledger = None;
    for (version, body) in (1..).zip(&bodies) {
        if record::restore(&mut ledger, "g", version, &[body, &record::checksum("g", version, body)[..]].concat())
            .is_err()
        {
            return;
        }
    }
    let Ok(ledger) = record::finish(ledger, bodies.len() as u32) else { return };
    let mut cursor = ledger.cursor_at(0).unwrap();
    while let Some(entry) = ledger.advance(&mut cursor) {
        Viewpoint { table: cursor.table(), viewer: cursor.table().turn() }.view(Some(&entry));
    }
    assert_eq!(cursor.table().version(), ledger.table().version());
    let mut table = ledger.table().clone();
    for _ in 0..if skill == Skill::Strong { 2 } else { 40 } {
        table.renew_clock(table.updated() + 5);
        std::hint::black_box(table.chores().count());
        let Some(change) = play_on(&table, skill) else { break };
        Viewpoint { table: &change.table, viewer: change.table.turn() }.view(Some(&change.entry));
        table = change.table;
    }
}
