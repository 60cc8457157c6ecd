//! What it costs to watch summaries, to read results, and to find games among many.

use std::time::Instant;

use futures_util::{StreamExt, stream};
use tonic::{Request, client::Grpc, codegen::http::uri::PathAndQuery};
use tonic_prost::ProstCodec;

use crate::{
    process::{self, Process},
    proto::{game_engine_client::GameEngineClient, *},
    script::{Script, Table, call, hokm},
    stores::{RUNS, compare_moves, median},
};

/// Moves with a WatchGames reader open, against moves with none.
pub async fn summaries() {
    compare_moves(async |plain, watched| {
        let servers = [Process::engine(&["--store", plain]).await, Process::engine(&["--store", watched]).await];
        let mut grpc = Grpc::new(servers[1].endpoint.connect_lazy());
        grpc.ready().await.expect("a connection");
        let path = PathAndQuery::from_static("/croupier.v1.GameEngine/WatchGames");
        let watch =
            grpc.server_streaming(Request::new(WatchGamesRequest::default()), path, ProstCodec::<_, ()>::default());
        tokio::spawn(watch.await.expect("a watch").into_inner().count());
        servers
    })
    .await;
}

/// One reader's rate over a backlog, and how far it is behind while games end as fast as they can.
pub async fn results() {
    const ENDED: usize = 10_000;
    let (script, folder) = (Script::record(hokm(7), 1, 0).await, process::folder());
    for (name, store) in process::stores(&folder).await {
        let server = Process::engine(&["--store", &store]).await;
        let (mut cursor, mut endings, mut lags, mut reads) = (String::new(), Vec::new(), Vec::new(), Vec::new());
        for _ in 0..RUNS {
            let tables = crate::load::start_tables(&server, std::slice::from_ref(&script), ENDED).await;
            let read = async || {
                let request = WatchResultsRequest { after_cursor: cursor.clone() };
                let results = GameEngineClient::new(server.channel.clone()).watch_results(request).await;
                let last = results.expect("a watch").into_inner().skip(ENDED - 1).next().await;
                (last.expect("a result").expect("no failure").cursor, Instant::now())
            };
            let end = stream::iter(&tables).for_each_concurrent(256, async |table| {
                let request = ResignRequest { game_id: table.id(), player_id: table.player(0), ..Default::default() };
                call::<()>(&server.channel, "/croupier.v1.GameEngine/Resign", request).await.expect("an ending");
            });
            let began = Instant::now();
            let (ended, (last, caught_up)) = tokio::join!(
                async {
                    end.await;
                    Instant::now()
                },
                read()
            );
            endings.push(ENDED as f64 / (ended - began).as_secs_f64());
            lags.push((caught_up - ended).as_secs_f64() * 1e3);
            let began = Instant::now();
            reads.push(ENDED as f64 / (read().await.1 - began).as_secs_f64());
            cursor = last;
        }
        let [endings, lag, reads] = [endings, lags, reads].map(median);
        println!(
            "{name}: {endings:.0} games ended a second, and the last was read {lag:.0} ms later; a backlog is read at {reads:.0} a second"
        );
    }
}

/// Pages of 100 from lists of 200, each time another list, with no game in memory.
pub async fn finding() {
    const SIZES: [usize; 2] = [10_000, 1_000_000];
    const IN_A_LIST: usize = 200;
    const BY: [&str; 2] = ["label", "player"];
    let (script, folders) = (Script::record(hokm(7), 1, 0).await, [process::folder(), process::folder()]);
    let stores = process::stores(&folders[0]).await.into_iter().zip(process::stores(&folders[1]).await);
    for ((name, few), (_, many)) in stores.filter(|((name, _), _)| *name != "memory") {
        let mut servers = Vec::new();
        for (store, games) in [few, many].into_iter().zip(SIZES) {
            let server = Process::engine(&["--store", &store, "--cache-games", "0"]).await;
            let start = stream::iter(0..games).for_each_concurrent(512, async |nth| {
                let (mut request, list) =
                    (Table::new(script.clone()).start_request(), (nth % (games / IN_A_LIST)).to_string());
                request.players[0].id.clone_from(&list);
                request.labels.insert("cup".into(), list);
                call::<()>(&server.channel, "/croupier.v1.GameEngine/StartGame", request).await.expect("a game");
            });
            start.await;
            servers.push((server, games));
        }
        let mut millis: [[Vec<f64>; 2]; 2] = Default::default();
        for _ in 0..RUNS {
            for (by, millis) in BY.into_iter().zip(&mut millis) {
                for ((server, games), millis) in servers.iter().zip(millis) {
                    millis.push(time_pages(server, by, games / IN_A_LIST).await);
                }
            }
        }
        for (by, [few, many]) in BY.into_iter().zip(millis.map(|sizes| sizes.map(median))) {
            let ([small, large], ratio) = (SIZES, many / few);
            println!("{name}, by {by}: {few:.2} ms among {small} games, {many:.2} ms among {large}, x{ratio:.2}");
        }
    }
}

/// The mean time of a page, in milliseconds.
async fn time_pages(server: &Process, by: &str, lists: usize) -> f64 {
    const PAGES: usize = 50;
    let began = Instant::now();
    for _ in 0..PAGES {
        let (mut request, list) = (ListGamesRequest::default(), rand::random_range(..lists).to_string());
        match by {
            "label" => request.labels = [("cup".into(), list)].into(),
            _ => request.player_id = list,
        }
        let page = GameEngineClient::new(server.channel.clone()).list_games(request).await;
        assert_eq!(page.expect("a page").into_inner().games.len(), 100);
    }
    began.elapsed().as_secs_f64() * 1e3 / PAGES as f64
}
