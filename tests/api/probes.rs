//! What an orchestrator and a load balancer rely on: health, `/livez`, `/readyz` and `--max-connection-age`.

use futures_util::FutureExt;
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    sync::oneshot,
};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

use crate::support::*;

#[tokio::test]
async fn the_probes_answer_while_the_store_is_still_being_opened() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (store, pages) =
        (format!("postgres://me@{}/games?connect_timeout=100", silent.local_addr().unwrap()), free_address());
    let mut command = program(&["--store", &store, "--metrics-listen", &pages.to_string()]);
    let _starting = command.kill_on_drop(true).spawn().unwrap();
    let _unanswered = silent.accept().await.unwrap();
    assert_eq!(probes(pages).await, [200, 503]);
    assert!(page(pages, "/metrics").await.contains("\ncroupier_store_up 0\n"));
}

#[tokio::test]
async fn an_engine_is_ready_until_it_begins_to_shut_down_and_live_until_it_has() {
    let _time = PausedTime::start();
    let server = croupier::Server::bind(["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"]).await.unwrap();
    let (address, pages, (stop, stopped)) =
        (server.local_addr(), server.metrics_addr().unwrap(), oneshot::channel::<()>());
    tokio::spawn(server.serve(stopped.map(drop)));
    assert_eq!(probes(pages).await, [200, 200]);
    // A client that does not read holds shutdown up.
    let game =
        Game::start(&Client::new(endpoint(address).initial_stream_window_size(1_024).connect_lazy()), golf(&FOUR, 9))
            .await;
    game.finish().await;
    let _stalled = game.watch("a", Some(0)).await.unwrap();
    drop(stop);
    assert_eq!(probes(pages).await, [200, 503]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn an_engine_is_live_but_not_ready_while_its_store_is_down() {
    let place = Place::postgres().await;
    let proxy = Proxy::to(&place).await;
    let server = serve(&["--store", &proxy.store]).await;
    for (frozen, ready) in [(false, 200), (true, 503), (false, 200)] {
        proxy.set(Faults { frozen, ..Faults::default() });
        eventually("the probes", async || (probes(server.metrics).await == [200, ready]).then_some(())).await;
    }
}

#[tokio::test]
async fn a_watch_of_an_unknown_service_is_told_so_and_stays_open() {
    let mut process = Process::start(&mut program(&[])).await;
    let (mut health, unknown) =
        (HealthClient::new(channel(process.address)), HealthCheckRequest { service: "other".into() });
    assert_eq!(health.check(unknown.clone()).await.unwrap_err().code(), Code::NotFound);
    let mut watch = health.watch(unknown).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    health.check(HealthCheckRequest { service: "croupier.v1.GameEngine".into() }).await.unwrap();
    assert!(watch.message().now_or_never().is_none(), "it has ended");
    process.stop("TERM").await;
    assert_eq!(watch.message().await.unwrap(), None);
    assert!(!process.log().contains("cut off"), "{}", process.log());
}

#[tokio::test]
async fn an_old_connection_is_asked_to_go_and_its_streams_end_after_a_grace_period() {
    let time = PausedTime::start();
    let game = Game::start(&serve(&["--max-connection-age", "5s"]).await.client, golf_in_play()).await;
    time.advance(3_000).await;
    let (mut old, mut multiplex) = (game.watch("a", Some(1)).await.unwrap(), Multiplex::open(&game.client).await);
    // Its age is 4.5 to 5.5 s, and its streams end at twice that.
    time.advance(2_600).await;
    // By the third answer the client has heard, and moved to a new connection.
    for _ in 0..3 {
        eventually("an answer", async || game.try_state("").await.ok()).await;
    }
    let mut new = game.watch("a", Some(1)).await.unwrap();
    time.advance(3_300).await;
    game.send(game.idle_move(0)).await.unwrap();
    assert_eq!((old.one().await.state().version, new.one().await.state().version), (2, 2));

    time.advance(2_200).await;
    // The new connection has been asked to go too, by now.
    eventually("the move", async || game.send(game.idle_move(1)).await.ok()).await;
    assert_eq!(new.one().await.state().version, 3);
    let ended = old.next().await;
    assert_eq!(ended.as_ref().unwrap_err().code(), Code::Unavailable);
    assert_eq!([reason(ended), reason(multiplex.end().await)], ["SHUTTING_DOWN"; 2]);
}

#[tokio::test]
async fn a_client_that_stays_on_an_old_connection_is_refused() {
    let time = PausedTime::start();
    let server = serve(&["--max-connection-age", "2s"]).await;
    // It speaks HTTP/2 by hand, and never answers the ping that follows the request to go.
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0").await.unwrap();
    for (stream, code) in [(1, "INVALID_ARGUMENT"), (3, "UNAVAILABLE")] {
        let path = path("GetState");
        let headers = [&[0x83, 0x86, 0x04, path.len() as u8], path.as_bytes()].concat();
        let (head, data) =
            ([0, 0, headers.len() as u8, 1, 4, 0, 0, 0, stream], [0, 0, 5, 0, 1, 0, 0, 0, stream, 0, 0, 0, 0, 0]);
        socket.write_all(&[&head[..], &headers, &data].concat()).await.unwrap();
        let series = format!(r#"croupier_calls_total{{method="GetState",code="{code}"}}"#);
        eventually(code, async || server.metric(&series).await.filter(|&calls| calls == 1)).await;
        time.advance(4_500).await;
    }
}

#[tokio::test]
async fn connections_that_came_together_are_not_asked_to_go_together() {
    const GO_AWAY: u8 = 7;
    let time = PausedTime::start();
    let server = serve(&["--max-connection-age", "10s"]).await;
    let mut connections = Vec::new();
    for _ in 0..40 {
        let mut connection = RawConnection::open(server.address, 65_535).await;
        assert!(connection.is_open().await);
        connections.push(connection);
    }
    let mut staying = Vec::new();
    for step in [8_900, 1_100, 1_100] {
        time.advance(step).await;
        for mut connection in std::mem::take(&mut connections) {
            if !connection.has_been_sent(GO_AWAY).await {
                connections.push(connection);
            }
        }
        staying.push(connections.len());
    }
    assert!(matches!(staying[..], [40, 1..40, 0]), "{staying:?}");
}
