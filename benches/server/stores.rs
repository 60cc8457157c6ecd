//! What is measured with a store, and beside an earlier release: `CROUPIER_BASELINE` is the path of its program.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream};
use tempfile::TempDir;

use crate::{
    load::{Cost, IN_FLIGHT, Work, prepare},
    process::{self, Process},
    proto::{game_engine_client::GameEngineClient, *},
    scenarios::{GAMES, STEPS, Side, report, scripts, take_turns},
    script::{Script, Table, hokm},
    watches,
};

/// A close comparison is the median of this many runs, in which the sides take turns.
pub const RUNS: usize = 10;

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub async fn stores() {
    let (scripts, folder) = (scripts(hokm(99), STEPS).await, process::folder());
    let mut sides = Vec::new();
    for (name, store) in process::stores(&folder).await {
        sides.push(Side::new(name, Process::engine(&["--store", &store]).await, &scripts, GAMES).await);
    }
    take_turns(&mut sides, Work::Move).await;
    report("Hokm MakeMove", &mut sides);
    take_turns(&mut sides, Work::Look).await;
    report("Hokm GetState", &mut sides);
    drop(sides);

    let folders = [process::folder(), process::folder()];
    for ((name, one), (_, other)) in
        process::stores(&folders[0]).await.into_iter().zip(process::stores(&folders[1]).await)
    {
        let calls = Side::new("MakeMove", Process::engine(&["--store", &one]).await, &scripts, GAMES).await;
        let mut sides =
            [calls, Side::new("Multiplex", Process::engine(&["--store", &other]).await, &scripts, GAMES).await];
        watches::multiplex(&sides[1].server, &mut sides[1].tables, false).await;
        for in_flight in [IN_FLIGHT, GAMES] {
            for _ in 0..20 {
                for Side { server, tables, cost, .. } in &mut sides {
                    cost.with_in_flight(in_flight, server, tables, Work::Move, 5).await;
                }
            }
            report(&format!("{name}, {in_flight} moves in flight"), &mut sides);
        }
    }
}

/// Prints what moves cost on the second of two servers against the first, on each store.
pub async fn compare_moves(start: impl AsyncFn(&str, &str) -> [Process; 2]) {
    let folders = [process::folder(), process::folder()];
    for ((name, one), (_, other)) in
        process::stores(&folders[0]).await.into_iter().zip(process::stores(&folders[1]).await)
    {
        // A folder's run is long enough to hold two passes of its archiver.
        let moves = if name == "folder" { 140 } else { 40 };
        let (scripts, [first, second]) = (scripts(hokm(99), RUNS * moves).await, start(&one, &other).await);
        let mut sides = [Side::new("", first, &scripts, GAMES).await, Side::new("", second, &scripts, GAMES).await];
        let (mut rates, mut cpus) = (Vec::new(), Vec::new());
        for run in 0..RUNS {
            sides.iter_mut().for_each(|side| side.cost = Cost::default());
            // Short turns, since the machine's speed drifts within a run.
            for nth in (0..moves / 5).flat_map(|turn| [(run + turn) % 2, 1 - (run + turn) % 2]) {
                let Side { server, tables, cost, .. } = &mut sides[nth];
                cost.flat_out(server, tables, Work::Move, 5).await;
            }
            rates.push(sides[1].cost.rate() / sides[0].cost.rate());
            cpus.push(sides[1].cost.cpu() / sides[0].cost.cpu());
        }
        println!("{name}: rate x{:.2}, CPU x{:.2}; rates {rates:.2?}", median(rates.clone()), median(cpus));
    }
}

pub async fn against_baseline() {
    let baseline = process::baseline().expect("CROUPIER_BASELINE");
    compare_moves(async |old, new| {
        [Process::program(&baseline, &["--store", old]).await, Process::engine(&["--store", new]).await]
    })
    .await;
}

/// A folder, and the program that serves it.
struct Stopped {
    program: String,
    folder: TempDir,
}

impl Stopped {
    fn new(program: &str) -> Self {
        Self { program: program.into(), folder: process::folder() }
    }

    async fn start(&self) -> Process {
        let folder = self.folder.path().to_str().expect("a path in UTF-8");
        Process::program(&self.program, &["--store", folder, "--keep-finished", "forever"]).await
    }

    fn bytes(&self) -> f64 {
        let files = std::fs::read_dir(&self.folder).expect("the folder").flatten();
        files.filter_map(|file| file.metadata().ok()).map(|file| file.len() as f64).sum()
    }
}

/// Starts each side in turn, until it has answered for one game, and kills it. Prints the medians.
async fn compare_start_ups(sides: &[(&str, Stopped, Table)]) {
    let mut runs = vec![(Vec::new(), Vec::new()); sides.len()];
    for _ in 0..RUNS {
        for ((_, stopped, table), (seconds, resident)) in sides.iter().zip(&mut runs) {
            let began = Instant::now();
            let server = stopped.start().await;
            table.look(&server.channel).await.expect("a game");
            seconds.push(began.elapsed().as_secs_f64());
            resident.push(server.resident_bytes());
        }
    }
    let medians: Vec<_> = runs.into_iter().map(|(seconds, resident)| (median(seconds), median(resident))).collect();
    for ((name, stopped, _), (seconds, resident)) in sides.iter().zip(&medians) {
        println!(
            "  {name:16} {:4.0} MB on disk: serving in {:7.1} ms, x{:.2}; {:5.1} MB resident, x{:.2}",
            stopped.bytes() / 1e6,
            seconds * 1e3,
            seconds / medians[0].0,
            resident / 1e6,
            resident / medians[0].1
        );
    }
}

pub async fn restart() {
    const KEPT: usize = 100_000;
    /// The deal, trump and five tricks: about half a hand.
    const PLAYED: usize = 22;
    let scripts = scripts(hokm(7), PLAYED).await;
    let mut sides = Vec::new();
    for (name, program) in
        process::baseline().map(|path| ("baseline", path)).into_iter().chain([("engine", process::ENGINE.into())])
    {
        let stopped = Stopped::new(&program);
        let Side { server, mut tables, .. } = Side::new("", stopped.start().await, &scripts, KEPT).await;
        let mut cost = Cost::default();
        cost.flat_out(&server, &mut tables, Work::Move, PLAYED).await;
        println!("{name}, moving at each of {KEPT} tables in turn: {cost}");
        sides.push((name, stopped, tables.swap_remove(0)));
    }
    println!("{KEPT} Hokm games at version {}, after a kill in full play", PLAYED + 1);
    compare_start_ups(&sides).await;
}

pub async fn archive() {
    let scripts = scripts(hokm(7), usize::MAX).await;
    let stopped = Stopped::new(process::ENGINE);
    let server = stopped.start().await;
    let mut tables: Vec<Table> = scripts.iter().cycle().take(GAMES).cloned().map(Table::new).collect();
    for table in &tables {
        let request = StartGameRequest {
            turn_timeout: Some(prost_types::Duration { seconds: 60, nanos: 0 }),
            ..table.start_request()
        };
        GameEngineClient::new(server.channel.clone()).start_game(request).await.expect("a game");
    }
    while !tables.is_empty() {
        prepare(&server, &mut tables, Work::Move, 1).await;
        tables.retain(|table| !table.is_over());
    }
    come_to_rest().await;
    let versions = 1 + scripts.iter().map(|script| script.steps.len()).sum::<usize>() / scripts.len();
    println!(
        "a finished Hokm match of {versions} versions, with a clock: {:.0} bytes on disk",
        stopped.bytes() / GAMES as f64
    );

    let mut sides = Vec::new();
    for (name, count) in [("1,000", 1_000), ("100,000", 100_000)] {
        let (stopped, tables) =
            (Stopped::new(process::ENGINE), Vec::from_iter((0..count).map(|_| Table::new(scripts[0].clone()))));
        let server = stopped.start().await;
        stream::iter(&tables).for_each_concurrent(256, |table| play_out_with_bots(&server, table)).await;
        come_to_rest().await;
        sides.push((name, stopped, tables[0].clone()));
    }
    println!("finished Hokm matches to one point, after a kill at rest");
    compare_start_ups(&sides).await;
}

/// Long enough for a folder to notice the quiet, archive its log and shrink.
async fn come_to_rest() {
    tokio::time::sleep(Duration::from_secs(5)).await;
}

async fn play_out_with_bots(server: &Process, table: &Table) {
    let mut client = GameEngineClient::new(server.channel.clone());
    let mut request =
        StartGameRequest { rules: Some(hokm(1)), auto_advance: Some(Default::default()), ..table.start_request() };
    request.players.iter_mut().for_each(|player| player.set_bot(Bot::Easy));
    client.start_game(request).await.expect("a game");
    while client.get_state(table.look_request()).await.expect("a game").into_inner().state.expect("a state").phase()
        != Phase::GameOver
    {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// `croupier copy`, of finished matches: from a folder to PostgreSQL if there is one, and on from there to a folder.
pub async fn copy() {
    let scripts = scripts(hokm(7), usize::MAX).await;
    let versions = 1 + scripts.iter().map(|script| script.steps.len()).sum::<usize>() / scripts.len();
    let exports = exports_of(&scripts).await;
    for count in [10_000, 100_000] {
        let (source, last) = (Stopped::new(process::ENGINE), process::folder());
        let server = source.start().await;
        let import = async |nth: usize| {
            let (game, game_id) = (exports[nth % exports.len()].clone(), format!("{:032x}", rand::random::<u128>()));
            let request = ImportGameRequest { game, game_id, ..Default::default() };
            GameEngineClient::new(server.channel.clone()).import_game(request).await.expect("an import");
        };
        let began = Instant::now();
        stream::iter(0..count).for_each_concurrent(16, import).await;
        println!("{count} matches of {versions} versions, imported in {:.0?}", began.elapsed());
        drop(server);

        let mut from = ("folder", source.folder.path().display().to_string());
        for to in process::stores(&last).await.into_iter().skip(1).rev() {
            let (began, peak) = (Instant::now(), process::run(&["copy", &from.1, &to.1]).await);
            println!("  {} to {}: {:.1?}, at most {:.0} MB resident", from.0, to.0, began.elapsed(), peak / 1e6);
            from = to;
        }
    }
}

async fn exports_of(scripts: &[Arc<Script>]) -> Vec<Vec<u8>> {
    let (server, mut exports) = (Process::engine(&[]).await, Vec::new());
    for script in scripts {
        let mut table = Table::new(script.clone());
        table.start(&server.channel).await.expect("a game");
        while !table.is_over() {
            table.step(&server.channel).await.expect("a move");
        }
        let request = ExportGameRequest { game_id: table.id() };
        exports.push(
            GameEngineClient::new(server.channel.clone())
                .export_game(request)
                .await
                .expect("an export")
                .into_inner()
                .game,
        );
    }
    exports
}
