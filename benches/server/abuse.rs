//! More load than the engine can serve, dear calls, and clients that misbehave for a long time. All stop by
//! themselves, and panic if a promise is broken.

use std::{
    cell::RefCell,
    collections::{BTreeMap, VecDeque},
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{
    FutureExt, StreamExt,
    future::{LocalBoxFuture, join_all},
};
use tokio::time::{sleep, timeout};
use tonic::transport::Channel;
use tonic_types::StatusExt;

use crate::{
    load::{Cost, Work, arrivals, start_tables},
    process::{self, Process},
    proto::{game_engine_client::GameEngineClient, *},
    script::{Script, Table, call, golf, hokm},
};

/// Offers five times what the engine was just seen to serve, of a call that is dear enough for one client to do so.
async fn flood(
    name: &str,
    server: &Process,
    tables: &mut [Table],
    send: impl AsyncFn(&Table, &Channel) -> Result<(), tonic::Status>,
) {
    const SECONDS: u32 = 10;
    let (mut before, mut after) = (Cost::default(), Cost::default());
    before.paced(server, tables, Work::Look, 1_000).await;
    let began = Instant::now();
    join_all(tables.chunks(tables.len() / 32).map(async |share| {
        for table in share {
            send(table, &server.channel).await.expect("an accepted call");
        }
    }))
    .await;
    let capacity = (tables.len() as f64 / began.elapsed().as_secs_f64()) as u32;

    let (resident, began) = (server.resident_bytes(), Instant::now());
    let offered = arrivals((5 * capacity * SECONDS) as usize, 5 * capacity)
        .zip(futures_util::stream::iter(tables.iter().cycle()));
    let calls =
        offered.map(async |(_, table)| match timeout(Duration::from_secs(2), send(table, &server.channel)).await {
            Ok(Ok(())) => "served".into(),
            Ok(Err(status)) => {
                status
                    .get_details_error_info()
                    .unwrap_or_else(|| panic!("an unclear refusal: {status}\n{}", server.log()))
                    .reason
            }
            Err(_) => "given up after 2 s".into(),
        });
    let mut outcomes: BTreeMap<String, usize> = BTreeMap::new();
    let mut calls = Box::pin(calls.buffer_unordered(usize::MAX));
    while let Some(outcome) = calls.next().await {
        *outcomes.entry(outcome).or_default() += 1;
    }
    drop(calls);
    let took = began.elapsed();
    after.paced(server, tables, Work::Look, 1_000).await;
    println!(
        "{name}: serves {capacity} a second; offered {} for {SECONDS} s, done in {took:.1?}: {outcomes:?}",
        5 * capacity
    );
    println!(
        "  resident {:.0} MB before, {:.0} MB at most; GetState's p99 {:.2} ms before, {:.2} ms straight after",
        resident / 1e6,
        server.peak_bytes() / 1e6,
        before.percentile(99),
        after.percentile(99)
    );
}

pub async fn overload() {
    let scripts = [Script::record(hokm(7), 1, 2).await];
    let server = Process::engine(&[]).await;
    let mut tables = start_tables(&server, &scripts, 1_024).await;
    crate::load::prepare(&server, &mut tables, Work::Move, 2).await;
    flood("SuggestMove", &server, &mut tables, async |table, channel| {
        let request = SuggestMoveRequest { game_id: table.id(), player_id: table.player(1), ..Default::default() };
        call(channel, "/croupier.v1.GameEngine/SuggestMove", request).await
    })
    .await;
    flood("ListGames", &server, &mut tables, async |_, channel| {
        let request = ListGamesRequest { page_size: 1_000, ..Default::default() };
        call(channel, "/croupier.v1.GameEngine/ListGames", request).await
    })
    .await;
}

/// Plays games as an unreliable gateway would, until `end`. Returns how many it played out, and how many it deleted.
async fn misbehave(server: &Process, scripts: &[Arc<Script>], end: Instant) -> (usize, usize) {
    let mut client = GameEngineClient::new(server.channel.clone());
    let (mut stalled, mut finished, mut deleted) = (VecDeque::new(), 0, 0);
    while Instant::now() < end {
        let mut table = Table::new(scripts[rand::random_range(..scripts.len())].clone());
        let watch = WatchGameRequest {
            game_id: table.id(),
            player_id: table.player(0),
            after_version: Some(0),
            ..Default::default()
        };
        if rand::random_ratio(1, 3) {
            // Left to the clock and a bot, which must finish it.
            let pause = Some(prost_types::Duration { seconds: 0, nanos: 5_000_000 });
            let mut request = StartGameRequest { turn_timeout: pause, auto_advance: pause, ..table.start_request() };
            request.absence.get_or_insert_default().pause_when_empty = Some(false);
            request.players[1].set_bot(if rand::random_ratio(1, 20) { Bot::Strong } else { Bot::Easy });
            client.start_game(request).await.expect("a game");
            let versions = client.watch_game(watch).await.expect("a watch").into_inner();
            let last = timeout(Duration::from_secs(60), versions.fold(None, async |_, version| Some(version))).await;
            let last = last.expect("no game sticks").expect("a version").expect("no failure").state.expect("a state");
            assert_eq!(last.end_reason(), EndReason::PlayedOut);
            finished += 1;
            continue;
        }

        table.start(&server.channel).await.expect("a game");
        // A watcher that never reads, on a connection of its own, and vanishes a few games later.
        let narrow = server.endpoint.clone().initial_stream_window_size(512).connect_lazy();
        stalled.push_back(GameEngineClient::new(narrow).watch_game(watch).await.expect("a watch"));
        stalled.drain(..stalled.len().saturating_sub(4));
        let abandon_at = rand::random_range(..3 * table.script.steps.len());
        while !table.is_over() && table.played != abandon_at {
            // Each cancelled call is sent again, and the script's `expected_version` shows that it counted once.
            let cancel = rand::random_ratio(1, 10);
            tokio::select! {
                outcome = table.step(&server.channel) => outcome.expect("an accepted move"),
                () = async { for _ in 0..rand::random_range(1..8) { tokio::task::yield_now().await } }, if cancel => {}
            }
            sleep(Duration::from_millis(5)).await;
        }
        finished += usize::from(table.is_over());
        if rand::random() {
            client.delete_game(DeleteGameRequest { game_id: table.id() }).await.expect("a deletion");
            deleted += 1;
        }
    }
    (finished, deleted)
}

/// Soaks every store at once, for `SOAK_SECONDS` or else ten minutes.
pub async fn soak() {
    let length = Duration::from_secs(std::env::var("SOAK_SECONDS").map_or(600, |text| text.parse().expect("seconds")));
    let scripts = [Script::record(hokm(2), 1, usize::MAX).await, Script::record(golf(2), 2, usize::MAX).await];
    let folder = process::folder();
    let soak_one = async |(name, store): (&str, String)| {
        // Everything expires soon, so that memory which keeps growing is a leak.
        let flags = ["--store", &store, "--keep-idle", "20s", "--keep-finished", "10s", "--keep-results", "10s"];
        let server = Process::engine(&flags).await;
        let end = Instant::now() + length;
        let sample = async {
            let mut megabytes = Vec::new();
            for _ in 0..10 {
                sleep(length / 10).await;
                megabytes.push((server.resident_bytes() / 1e6).round());
            }
            megabytes
        };
        let (counts, megabytes) = tokio::join!(join_all((0..16).map(|_| misbehave(&server, &scripts, end))), sample);
        let (finished, deleted) = counts.iter().fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));

        sleep(Duration::from_secs(25)).await;
        let mut client = GameEngineClient::new(server.channel.clone());
        assert_eq!(client.list_games(ListGamesRequest::default()).await.expect("a list").into_inner().games, []);
        let log = server.log();
        let (audited, others): (Vec<&str>, Vec<&str>) = log.lines().partition(|line| line.contains("croupier::audit"));
        assert_eq!(audited.len(), deleted, "an audit line for each deletion");
        assert_eq!(others.len(), 1, "only the start is logged besides: {others:#?}");
        println!("{name}: {finished} games played out, none stuck or left behind; MB resident by tenths {megabytes:?}");
    };
    join_all(process::stores(&folder).await.into_iter().map(soak_one)).await;
}

/// What calls about a game of 50,000 versions cost the callers of other games.
pub async fn neighbours() {
    let server = Process::engine(&[]).await;
    let mut tables = start_tables(&server, &[Script::record(hokm(7), 1, 2).await], 2_000).await;
    let (long, client) = (tables.pop().expect("a table"), GameEngineClient::new(server.channel.clone()));
    let replace = |nth: u32| ReplacePlayerRequest {
        game_id: long.id(),
        request_id: if nth == 49_000 { "old".into() } else { String::new() },
        player_id: long.player(0),
        successor: Some(Player { id: long.player(0), ..Default::default() }),
        ..Default::default()
    };
    for nth in 2..50_000 {
        client.clone().replace_player(replace(nth)).await.expect("a version");
    }
    let watch = |player_id: &str| WatchGameRequest {
        game_id: long.id(),
        player_id: player_id.into(),
        after_version: Some(0),
        ..Default::default()
    };
    let mut beside = async |what: &str, nuisance: &dyn Fn() -> LocalBoxFuture<'static, ()>| {
        let mut cost = Cost::default();
        let nuisances = arrivals(1_000, 500).map(|_| nuisance()).buffer_unordered(usize::MAX).count();
        tokio::join!(cost.paced(&server, &mut tables, Work::Look, 1_000), nuisances);
        println!("GetState beside {what}: p50 {:.2} ms, p99 {:.2} ms", cost.percentile(50), cost.percentile(99));
    };
    beside("nothing", &|| async {}.boxed_local()).await;
    beside("an old request_id, 500 times a second", &|| {
        let (mut client, request) = (client.clone(), replace(49_000));
        async move { drop(client.replace_player(request).await.expect("a repeat")) }.boxed_local()
    })
    .await;
    beside("a stranger's watch, 500 times a second", &|| {
        let (mut client, request) = (client.clone(), watch("stranger"));
        async move { drop(client.watch_game(request).await.expect_err("a refusal")) }.boxed_local()
    })
    .await;
    let (stalled, unread) =
        (server.endpoint.clone().initial_connection_window_size(1 << 30), Rc::<RefCell<Vec<_>>>::default());
    let stalled = GameEngineClient::new(stalled.initial_stream_window_size(65_535).connect_lazy());
    beside("1,000 replays that are opened and never read", &|| {
        let (mut client, request, unread) = (stalled.clone(), watch(""), unread.clone());
        async move {
            let replay = client.watch_game(request).await.expect("a watch");
            unread.borrow_mut().push(replay);
        }
        .boxed_local()
    })
    .await;
}
