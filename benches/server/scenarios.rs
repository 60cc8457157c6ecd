//! What is measured with games in memory.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use prost::Message;
use rand::seq::SliceRandom;

use crate::{
    floor,
    load::{Cost, Work, prepare, start_tables},
    process::Process,
    proto::{game_engine_client::GameEngineClient, start_game_request::Rules, *},
    script::{Script, Step, Table, golf, hearts, hokm, pasur},
};

pub const GAMES: usize = 1_000;
/// Each side of a comparison takes this many turns, of this many calls for each game.
const TURNS: usize = 50;
const CALLS: usize = 5;
/// Calls for each game at the fixed rate.
const PACED: usize = 25;
pub const STEPS: usize = TURNS * CALLS;
const FIXED_RATE: u32 = 5_000;

pub async fn scripts(rules: Rules, steps: usize) -> Vec<Arc<Script>> {
    join_all((1..=8).map(|seed| Script::record(rules.clone(), seed, steps))).await
}

pub fn each_game() -> [(&'static str, Rules); 3] {
    [("Hokm", hokm(99)), ("Golf", golf(99)), ("Pasur", pasur(250))]
}

pub fn replies(scripts: &[Arc<Script>]) -> Vec<View> {
    scripts.iter().flat_map(|script| script.replies.clone()).collect()
}

pub fn mean_size(views: &[View]) -> usize {
    views.iter().map(Message::encoded_len).sum::<usize>() / views.len()
}

/// A server with its games, and what the work on it has cost so far.
pub struct Side {
    name: &'static str,
    pub server: Process,
    pub tables: Vec<Table>,
    pub cost: Cost,
}

impl Side {
    pub async fn new(name: &'static str, server: Process, scripts: &[Arc<Script>], games: usize) -> Self {
        Self { name, tables: start_tables(&server, scripts, games).await, server, cost: Cost::default() }
    }
}

pub async fn take_turns(sides: &mut [Side], work: Work) {
    for _ in 0..TURNS {
        for Side { server, tables, cost, .. } in &mut *sides {
            cost.flat_out(server, tables, work, CALLS).await;
        }
    }
}

/// Prints each side's cost against the first's, and starts the count afresh.
pub fn report(what: &str, sides: &mut [Side]) {
    let (cpu, rate) = (sides[0].cost.cpu(), sides[0].cost.rate());
    println!("{what}");
    for Side { name, server, cost, .. } in sides {
        let (megabytes, cpu, rate) = (server.resident_bytes() / 1e6, cost.cpu() / cpu, cost.rate() / rate);
        println!("  {name:16} {cost}, {megabytes:.0} MB resident; CPU x{cpu:.2}, rate x{rate:.2}");
        *cost = Cost::default();
    }
}

async fn compare_with_floor(what: &str, sides: &mut [Side], work: Work) {
    take_turns(sides, work).await;
    report(what, sides);
    for _ in 0..PACED {
        for Side { server, tables, cost, .. } in &mut *sides {
            cost.paced(server, tables, work, FIXED_RATE).await;
        }
    }
    report(&format!("{what}, {FIXED_RATE} a second"), sides);
}

pub async fn calls() {
    for (name, rules) in each_game() {
        let scripts = scripts(rules, STEPS + PACED).await;
        let canned = replies(&scripts);
        let what = format!("{name} MakeMove, {} bytes", mean_size(&canned));
        let floor = Side::new("floor", floor::start(canned, Vec::new()).await, &scripts, GAMES).await;
        let mut sides = [floor, Side::new("engine", Process::engine(&[]).await, &scripts, GAMES).await];
        compare_with_floor(&what, &mut sides, Work::Move).await;

        let mut client = GameEngineClient::new(sides[1].server.channel.clone());
        let mut canned = Vec::new();
        for table in &sides[1].tables {
            let state = client.get_state(table.look_request()).await.expect("a state").into_inner().state;
            canned.push(View { state, events: Vec::new() });
        }
        let what = format!("{name} GetState, {} bytes", mean_size(&canned));
        sides[0].server = floor::start(canned, Vec::new()).await;
        compare_with_floor(&what, &mut sides, Work::Look).await;
    }
}

async fn play_out(server: &Process, mut tables: Vec<Table>) {
    while {
        tables.retain(|table| !table.is_over());
        !tables.is_empty()
    } {
        prepare(server, &mut tables, Work::Move, 1).await;
    }
}

pub async fn memory() {
    for (name, rules, games, steps) in [
        ("a new Hokm game", hokm(7), 50_000, 0),
        ("a Hokm game in play", hokm(7), 50_000, 4),
        ("a Hokm game in its second hand", hokm(7), 10_000, 70),
        ("a Golf game in play", golf(9), 50_000, 4),
        ("a Pasur game in play", pasur(62), 50_000, 4),
        ("a Hearts game in play", hearts(100), 50_000, 4),
        ("a finished Hokm match", hokm(7), 2_000, usize::MAX),
    ] {
        let (scripts, server) = (scripts(rules, steps).await, Process::engine(&[]).await);
        // The first batch brings the server's buffers to their working size.
        play_out(&server, start_tables(&server, &scripts, games / 10).await).await;
        let before = server.resident_bytes();
        play_out(&server, start_tables(&server, &scripts, games).await).await;
        let versions = 1 + scripts.iter().map(|script| script.steps.len()).sum::<usize>() / scripts.len();
        println!(
            "{name}, at version {versions}: {:.0} bytes resident",
            (server.resident_bytes() - before) / games as f64
        );
    }
}

pub async fn many_games() {
    const SLICE: usize = 5_000;
    let scripts = scripts(golf(9), TURNS).await;
    let few = Side::new("100,000 games", Process::engine(&[]).await, &scripts, 100_000).await;
    let mut sides = [few, Side::new("1,000,000 games", Process::engine(&[]).await, &scripts, 1_000_000).await];
    for _ in 0..TURNS {
        for Side { server, tables, cost, .. } in &mut sides {
            cost.flat_out(server, tables.partial_shuffle(&mut rand::rng(), SLICE).0, Work::Move, 1).await;
        }
    }
    report("Golf MakeMove, each at a random table", &mut sides);
}

pub async fn long_game() {
    const TABLES: usize = 256;
    let script = Script::record(golf(99), 1, usize::MAX).await;
    let last_round = script.steps.iter().rposition(|step| matches!(step, Step::NextRound)).expect("99 rounds") + 1;
    let (moves, scripts) = (script.steps.len() - last_round, [script]);
    let first = Side::new("round 1", Process::engine(&[]).await, &scripts, TABLES).await;
    let mut sides = [first, Side::new("round 99", Process::engine(&[]).await, &scripts, TABLES).await];
    prepare(&sides[1].server, &mut sides[1].tables, Work::Move, last_round).await;
    let mut warm_up = start_tables(&sides[0].server, &scripts, TABLES).await;
    prepare(&sides[0].server, &mut warm_up, Work::Move, STEPS).await;
    for _ in 0..moves / 8 {
        for Side { server, tables, cost, .. } in &mut sides {
            cost.flat_out(server, tables, Work::Move, 8).await;
        }
    }
    report(&format!("Golf MakeMove, up to version {}", last_round + moves), &mut sides);
}

pub async fn beside_bots() {
    let scripts = scripts(hokm(7), 2).await;
    let mut side = Side::new("", Process::engine(&[]).await, &scripts, GAMES).await;
    prepare(&side.server, &mut side.tables, Work::Move, 2).await;
    let mut client = GameEngineClient::new(side.server.channel.clone());
    let (mut idle, mut busy, mut moves) = (Cost::default(), Cost::default(), 0);
    for _ in 0..5 {
        idle.paced(&side.server, &mut side.tables, Work::Look, 1_000).await;
        let mut ids = Vec::new();
        for rules in [hokm(99), golf(99)].into_iter().cycle().take(200) {
            let mut request = Table::new(scripts[0].clone()).start_request();
            request.players.iter_mut().for_each(|player| player.set_bot(Bot::Strong));
            ids.push(request.game_id.clone());
            let request =
                StartGameRequest { rules: Some(rules), seed: None, auto_advance: Some(Default::default()), ..request };
            client.start_game(request).await.expect("a game");
        }
        busy.paced(&side.server, &mut side.tables, Work::Look, 1_000).await;
        for game_id in ids {
            let state = client.get_state(GetStateRequest { game_id: game_id.clone(), ..Default::default() }).await;
            moves += state.expect("a state").into_inner().state.expect("a state").version - 1;
            client.delete_game(DeleteGameRequest { game_id }).await.expect("a deletion");
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    println!(
        "GetState, 1000 a second, idle:                   p50 {:.2} ms, p99 {:.2} ms",
        idle.percentile(50),
        idle.percentile(99)
    );
    println!(
        "beside 200 tables of strong bots ({moves} moves): p50 {:.2} ms, p99 {:.2} ms",
        busy.percentile(50),
        busy.percentile(99)
    );
    person_beside_bots(&side.server, &scripts[0]).await;
}

/// One person plays Hokm with three strong bots, as fast as they answer, beside 2,000 tables of strong bots alone.
async fn person_beside_bots(server: &Process, script: &Arc<Script>) {
    let mut client = GameEngineClient::new(server.channel.clone());
    let table = |people: usize| {
        let mut request = Table::new(script.clone()).start_request();
        request.players[people..].iter_mut().for_each(|player| player.set_bot(Bot::Strong));
        StartGameRequest { rules: Some(hokm(99)), seed: None, auto_advance: Some(Default::default()), ..request }
    };
    for _ in 0..2_000 {
        client.start_game(table(0)).await.expect("a game");
    }
    let request = table(1);
    let (game_id, player_id) = (request.game_id.clone(), request.players[0].id.clone());
    client.start_game(request).await.expect("a game");
    let watch = WatchGameRequest { game_id: game_id.clone(), player_id: player_id.clone(), ..Default::default() };
    let (mut watch, mut version) = (client.watch_game(watch).await.expect("a watch").into_inner(), 0);
    let play = async {
        while let Some(state) = watch.message().await.expect("a version").and_then(|update| update.state) {
            version = state.version;
            if let Some(play) = state.legal_moves.into_iter().next() {
                let request = MakeMoveRequest {
                    game_id: game_id.clone(),
                    player_id: player_id.clone(),
                    r#move: Some(play),
                    ..Default::default()
                };
                client.make_move(request).await.expect("a legal move");
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(4), play).await.ok();
    println!("a person's table beside 2,000 of strong bots alone: {} changes in 4 s", version - 1);
}
