//! What it costs to deliver each move to its players, in each of the ways.

use std::sync::Arc;

use prost::Message;
use tokio::sync::Semaphore;
use tonic::{Request, client::Grpc, codegen::http::uri::PathAndQuery};
use tonic_prost::ProstCodec;

use crate::{
    floor,
    link::{self, Arrivals, Link},
    load::{Work, prepare, start_tables},
    process::Process,
    proto::{game_engine_client::GameEngineClient, multiplex_command::Kind, *},
    scenarios::{GAMES, Side, each_game, mean_size, replies, report, scripts},
    script::{Script, Table, golf, hearts, hokm, pasur},
};

const TURNS: usize = 22;
const CALLS: usize = 5;
/// With one call in flight, each side takes a turn of this many tables.
const ALONE: usize = 100;

/// Opens a watch as a call of its own.
async fn follow(server: &Process, path: &'static str, request: impl Message + 'static) -> Arrivals {
    let (mut grpc, arrivals) = (Grpc::new(server.channel.clone()), Arc::new(Semaphore::new(0)));
    grpc.ready().await.expect("a connection");
    let watch =
        grpc.server_streaming(Request::new(request), PathAndQuery::from_static(path), ProstCodec::<_, ()>::default());
    let (mut watch, counted) = (watch.await.expect("a watch").into_inner(), arrivals.clone());
    tokio::spawn(async move {
        while let Ok(Some(())) = watch.message().await {
            counted.add_permits(1);
        }
    });
    arrivals
}

fn of_table(table: &Table) -> WatchTableRequest {
    WatchTableRequest { game_id: table.id(), after_version: Some(1), ..Default::default() }
}

async fn watch_each_player(server: &Process, tables: &mut [Table]) {
    for table in tables {
        for player_id in [0, 1, 2, 3].map(|seat| table.player(seat)) {
            let request =
                WatchGameRequest { game_id: table.id(), player_id, after_version: Some(1), ..Default::default() };
            table.watches.push(follow(server, "/croupier.v1.GameEngine/WatchGame", request).await);
        }
    }
}

pub async fn watch_each_table(server: &Process, tables: &mut [Table]) {
    for table in tables {
        table.watches.push(follow(server, "/croupier.v1.GameEngine/WatchTable", of_table(table)).await);
    }
}

/// Has the tables' moves sent on one stream, and with `watched`, their versions too.
pub async fn multiplex(server: &Process, tables: &mut [Table], watched: bool) {
    let link = Link::open(&server.channel).await;
    for table in tables {
        table.watches.extend(watched.then(|| link.send(!table.tag(), Kind::WatchTable(of_table(table)))));
        table.link = Some(link.clone());
    }
}

/// The players' views of each step.
async fn pushes(scripts: &[Arc<Script>], steps: usize) -> Vec<View> {
    let mut recorder = Side::new("", Process::engine(&[]).await, scripts, scripts.len()).await;
    prepare(&recorder.server, &mut recorder.tables, Work::Move, steps).await;
    let (mut client, mut pushes) = (GameEngineClient::new(recorder.server.channel.clone()), Vec::new());
    for table in &recorder.tables {
        let mut watch = client.watch_table(of_table(table)).await.expect("a watch").into_inner();
        for _ in 0..steps {
            pushes.extend(watch.message().await.expect("a message").expect("a version").views.split_off(1));
        }
    }
    pushes
}

pub async fn watches() {
    for (name, rules) in each_game() {
        let scripts = scripts(rules, TURNS * CALLS + 10).await;
        let pushes = pushes(&scripts, TURNS * CALLS).await;
        let what = format!("{name}: a move delivered to four players, {} bytes each", mean_size(&pushes));
        let mut sides = vec![Side::new("floor", floor::start(replies(&scripts), pushes).await, &scripts, GAMES).await];
        for way in ["four WatchGame", "one WatchTable", "Multiplex"] {
            sides.push(Side::new(way, Process::engine(&[]).await, &scripts, GAMES).await);
        }
        for (nth, Side { server, tables, .. }) in sides.iter_mut().enumerate() {
            match nth {
                0 | 1 => watch_each_player(server, tables).await,
                2 => watch_each_table(server, tables).await,
                _ => multiplex(server, tables, true).await,
            }
        }
        for _ in 0..TURNS {
            for Side { server, tables, cost, .. } in &mut sides {
                cost.flat_out(server, tables, Work::Move, CALLS).await;
            }
        }
        report(&what, &mut sides);
        for first in (0..GAMES).step_by(ALONE) {
            for Side { server, tables, cost, .. } in &mut sides[2..] {
                for table in tables[first..][..ALONE].chunks_mut(1) {
                    cost.flat_out(server, table, Work::Move, 10).await;
                }
            }
        }
        report("with one call in flight", &mut sides[2..]);
    }
}

/// A game on the kit beside one with messages of its own.
pub async fn kit() {
    let mut sides = Vec::new();
    for (name, rules) in [("Hokm", hokm(99)), ("Hearts", hearts(10_000))] {
        let mut side =
            Side::new(name, Process::engine(&[]).await, &scripts(rules, 3 * TURNS * CALLS).await, GAMES).await;
        multiplex(&side.server, &mut side.tables, true).await;
        sides.push(side);
    }
    for _ in 0..3 * TURNS {
        for Side { server, tables, cost, .. } in &mut sides {
            cost.flat_out(server, tables, Work::Move, CALLS).await;
        }
    }
    report("a move delivered to four players on Multiplex", &mut sides);
}

pub async fn memory() {
    for (name, rules, is_multiplexed) in [
        ("a WatchGame", hokm(7), false),
        ("a Hokm table on Multiplex", hokm(7), true),
        ("a Golf table on Multiplex", golf(9), true),
        ("a Pasur table on Multiplex", pasur(62), true),
    ] {
        let (server, scripts) = (Process::engine(&[]).await, scripts(rules, 20).await);
        let count = if is_multiplexed { 50_000 } else { 2_500 };
        let mut tables = start_tables(&server, &scripts, count).await;
        // The games' own growth comes first, and is not counted.
        prepare(&server, &mut tables, Work::Move, 2).await;
        let before = server.resident_bytes();
        if is_multiplexed {
            multiplex(&server, &mut tables, true).await;
        } else {
            watch_each_player(&server, &mut tables).await;
        }
        let watches = Vec::from_iter(tables.iter().flat_map(|table| &table.watches));
        for watch in watches.iter().chain(&watches) {
            link::next(watch).await;
        }
        println!(
            "{name}, idle after two messages: {:.0} bytes resident",
            (server.resident_bytes() - before) / watches.len() as f64
        );
    }
}
