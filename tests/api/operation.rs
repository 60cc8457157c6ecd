//! Logs, metrics, keepalives and shutdown.

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

use crate::support::*;

#[tokio::test]
async fn sigterm_turns_health_off_ends_the_watches_and_exits_cleanly() {
    for signal in ["TERM", "INT"] {
        let mut process = Process::start(&mut program(&[])).await;
        let mut watch = Game::start(&process.client, hokm(1)).await.watch("a", Some(1)).await.unwrap();
        let mut health = HealthClient::new(channel(process.address));
        let mut health = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
        assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::Serving);

        assert_eq!(process.stop(signal).await.code(), Some(0));
        assert_eq!(reason(watch.next().await), "SHUTTING_DOWN");
        assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
        assert!(!process.log().contains("cut off"), "{}", process.log());
    }
}

#[tokio::test]
async fn shutdown_waits_three_seconds_at_most_for_a_client_that_never_reads() {
    let time = PausedTime::start();
    let server = croupier::Server::bind(["--listen", "127.0.0.1:0"]).await.unwrap();
    let client = Client::new(endpoint(server.local_addr()).initial_stream_window_size(1_024).connect_lazy());
    let serving = tokio::spawn(server.serve(tokio::time::sleep(std::time::Duration::from_secs(1))));
    let game = Game::start(&client, golf(&FOUR, 9)).await;
    game.finish().await;
    let _stalled = game.watch("a", Some(0)).await.unwrap();
    time.advance(1_010).await;
    assert!(!serving.is_finished());
    time.advance(3_010).await;
    assert!(serving.is_finished());
}

#[tokio::test]
async fn a_peer_that_stops_answering_is_dropped() {
    let time = PausedTime::start();
    let mut socket = TcpStream::connect(serve(&[]).await.address).await.unwrap();
    // HTTP/2's preface and an empty SETTINGS frame, and then silence.
    socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0").await.unwrap();
    socket.read_u8().await.unwrap();
    let reader = tokio::spawn(async move { socket.read_to_end(&mut Vec::new()).await });
    time.advance(10).await;
    time.advance(21_000).await;
    assert!(!reader.is_finished());
    time.advance(21_000).await;
    eventually("the connection to close", async || reader.is_finished().then_some(())).await;
}

#[tokio::test]
async fn a_connection_that_never_begins_to_speak_is_dropped() {
    let time = PausedTime::start();
    let (files, (cert, key)) = (Files::new(), Authority::new().issue());
    let both = files.write("both.pem", cert + &key);
    let (plain, tls) = (serve(&[]).await, serve(&["--tls-cert", &both, "--tls-key", &both]).await);
    let preface = &b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..];
    for (address, sent) in [
        (plain.address, &b""[..]),
        (plain.address, &preface[..10]),
        (plain.address, preface),
        (tls.address, b""),
        (plain.metrics, b""),
    ] {
        let mut socket = TcpStream::connect(address).await.unwrap();
        socket.write_all(sent).await.unwrap();
        let reader = tokio::spawn(async move { socket.read_to_end(&mut Vec::new()).await });
        // In small steps, since each timer is set only once the one before it has fired.
        for _ in 0..(if sent == preface { 410 } else { 110 }) {
            time.advance(100).await;
        }
        eventually(&format!("{address} to close after {} bytes", sent.len()), async || {
            reader.is_finished().then_some(())
        })
        .await;
    }
}

#[tokio::test]
async fn a_request_may_be_compressed_but_not_past_the_limit() {
    let client = serve(&[]).await.client.send_compressed(tonic::codec::CompressionEncoding::Gzip);
    let game = Game::start(&client, hokm(1)).await;
    let huge = Game { id: "g".repeat(1 << 20), ..game };
    assert_eq!(huge.try_state("").await.unwrap_err().code(), Code::OutOfRange);
    let mut stream = Multiplex::open(&client).await;
    stream.send([(0, huge.ask_table(None))]).await;
    assert_eq!(stream.end().await.unwrap_err().code(), Code::OutOfRange);
}

#[tokio::test]
async fn metrics_count_calls_games_and_watches_under_bounded_labels() {
    let server = serve(&[]).await;
    let game = Game::start(&server.client, StartGameRequest { game_id: "private".into(), ..golf_in_play() }).await;
    let _watch = game.watch("a", None).await.unwrap();
    game.play("b", draw()).await.unwrap();
    game.play("b", draw()).await.unwrap_err();
    game.play("a", draw()).await.unwrap_err();
    let mut grpc = tonic::client::Grpc::new(channel(server.address));
    grpc.ready().await.unwrap();
    let path = "/croupier.v1.GameEngine/private".parse().unwrap();
    grpc.unary(tonic::Request::new(()), path, tonic_prost::ProstCodec::<(), ()>::default()).await.unwrap_err();

    for (series, value) in [
        (r#"croupier_calls_total{method="MakeMove",code="OK"}"#, 1),
        (r#"croupier_calls_total{method="MakeMove",code="FAILED_PRECONDITION"}"#, 2),
        (r#"croupier_calls_total{method="unknown",code="UNIMPLEMENTED"}"#, 1),
        (r#"croupier_call_duration_seconds_count{method="MakeMove"}"#, 3),
        (r#"croupier_calls_total{method="StartGame",code="RESOURCE_EXHAUSTED"}"#, 0),
        (r#"croupier_games_expired_total{state="idle"}"#, 0),
        (r#"croupier_games{kind="damaged"}"#, 0),
        (r#"croupier_games{kind="golf"}"#, 1),
        (r#"croupier_games{kind="hokm"}"#, 0),
        ("croupier_watches", 1),
        ("croupier_store_up", 1),
    ] {
        assert_eq!(server.metric(series).await, Some(value), "{series}");
    }
    assert!(!server.metrics().await.contains("private"));
}

#[tokio::test]
async fn the_default_log_says_where_games_are_kept_and_nothing_of_calls() {
    let mut process = Process::start(&mut program(&[])).await;
    Game::start(&process.client, hokm(1)).await.finish().await;
    process.stop("TERM").await;
    let log = process.log();
    assert!(log.contains("end with the process") && log.lines().count() == 3, "{log}");
}

#[tokio::test]
async fn the_most_verbose_log_traces_each_call_and_holds_no_card_seed_or_token() {
    let mut command = program(&["--log-format", "json"]);
    let mut process = Process::start(command.env("RUST_LOG", "trace,h2=trace").env("CROUPIER_TOKEN", "hunter2")).await;
    let mut client = game_engine_client::GameEngineClient::with_interceptor(
        channel(process.address),
        |mut request: tonic::Request<()>| {
            request.metadata_mut().insert("authorization", "Bearer hunter2".parse().unwrap());
            request.metadata_mut().insert("traceparent", format!("00-{TRACE}-00f067aa0ba902b7-01").parse().unwrap());
            Ok(request)
        },
    );
    let game_id = String::from("a \"game\"");
    let request = StartGameRequest {
        game_id: game_id.clone(),
        seed: Some(987_654_321_987),
        decks: vec![Deck { cards: pack() }],
        ..hokm(1)
    };
    client.start_game(request).await.unwrap();
    client.deal_first_batch(DealFirstBatchRequest { game_id: game_id.clone(), ..Default::default() }).await.unwrap();
    client
        .get_state(GetStateRequest { game_id: game_id.clone(), player_id: "b".into(), ..Default::default() })
        .await
        .unwrap();
    let early = Some(hokm_move(hokm_move::Kind::PlayCard(pack()[0])));
    client
        .make_move(MakeMoveRequest {
            game_id: game_id.clone(),
            player_id: "b".into(),
            r#move: early,
            ..Default::default()
        })
        .await
        .unwrap_err();
    process.stop("TERM").await;

    // Every line and field is accounted for, so there is no room for a secret in any spelling.
    let lines: Vec<serde_json::Value> = process.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [keeping, listening, calls @ .., stopping] = &lines[..] else { panic!("{lines:?}") };
    assert!(keeping["message"].as_str().unwrap().ends_with("results are deleted after 7days"));
    assert_eq!(
        (&listening["address"], &stopping["message"]),
        (&process.address.to_string().into(), &"shutting down".into())
    );
    let expected =
        [("StartGame", "OK"), ("DealFirstBatch", "OK"), ("GetState", "OK"), ("MakeMove", "FAILED_PRECONDITION")];
    assert_eq!(calls.len(), expected.len(), "{calls:?}");
    for (line, (method, outcome)) in calls.iter().zip(expected) {
        let span = serde_json::json!({ "name": "call", "method": method, "game": game_id, "trace_id": TRACE, "outcome": outcome });
        assert_eq!(line["span"], span);
        assert_eq!(
            Vec::from_iter(line.as_object().unwrap().keys()),
            ["level", "message", "micros", "span", "target", "timestamp"]
        );
    }
    assert!(!process.log().contains("hunter2") && !process.log().contains("987654321987"));
}
