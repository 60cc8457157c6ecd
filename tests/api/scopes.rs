//! What a token's scope allows, and what is logged under its name.

use futures_util::stream;
use serde_json::{Value, json};
use tonic::codec::CompressionEncoding::Gzip;

use crate::support::*;

const TOKENS: &str = "gate name=gateway\nlook\tscope=public  name=lobby\nplain\n";

#[tokio::test]
async fn a_public_token_is_refused_every_call_that_is_not_listed_here() {
    const ALLOWED: [&str; 7] =
        ["DescribeGames", "ListGames", "WatchGames", "WatchResults", "GetState", "WatchGame", "ServerReflectionInfo"];
    let files = Files::new();
    let channel = channel(serve(&["--token-file", &files.write("tokens", TOKENS)]).await.address);
    let paths = guarded_paths().await;
    assert!(paths.len() >= 24);
    for path in paths {
        let outcome = knock(&channel, &path, Some("Bearer look")).await;
        if ALLOWED.contains(&path.rsplit('/').next().unwrap()) {
            outcome.expect(&path);
        } else {
            assert_eq!(outcome.as_ref().expect_err(&path).code(), Code::PermissionDenied, "{path}");
            assert_eq!(reason(outcome), "NOT_ALLOWED");
        }
        for full in ["Bearer gate", "Bearer plain"] {
            knock(&channel, &path, Some(full)).await.expect(&path);
        }
    }
    assert_eq!(reason(knock(&channel, &path("AddedLater"), Some("Bearer look")).await), "NOT_ALLOWED");
}

#[tokio::test]
async fn a_public_token_looks_only_as_a_spectator() {
    let files = Files::new();
    let mut client = serve(&["--token-file", &files.write("tokens", TOKENS)]).await.client;
    client.start_game(signed("gate", StartGameRequest { game_id: "g".into(), ..pasur(2, 1) })).await.unwrap();
    let look = |player: &str| GetStateRequest { game_id: "g".into(), player_id: player.into(), ..Default::default() };
    let watch = |player: &str| WatchGameRequest { game_id: "g".into(), player_id: player.into(), ..Default::default() };
    let spectators = client.get_state(signed("gate", look(""))).await.unwrap().into_inner().state;
    for mut client in [client.clone(), client.clone().send_compressed(Gzip)] {
        assert_eq!(client.get_state(signed("look", look(""))).await.unwrap().into_inner().state, spectators);
        let mut versions = client.watch_game(signed("look", watch(""))).await.unwrap().into_inner();
        assert_eq!(versions.message().await.unwrap().unwrap().state, spectators);
        for player in ["a", "a stranger"] {
            assert_eq!(reason(client.get_state(signed("look", look(player))).await), "NOT_ALLOWED");
            assert_eq!(reason(client.watch_game(signed("look", watch(player))).await), "NOT_ALLOWED");
        }
        let huge = client.get_state(signed("look", look(&"a".repeat(1 << 20)))).await.unwrap_err();
        assert!([Code::OutOfRange, Code::ResourceExhausted].contains(&huge.code()), "{huge:?}");
    }
}

fn lines(process: &Process) -> Vec<Value> {
    process.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test]
async fn the_default_log_says_who_overruled_play_or_saw_every_hand() {
    let files = Files::new();
    let flags = ["--token-file", &files.write("tokens", TOKENS), "--log-format", "json"];
    let mut process = Process::start(&mut program(&flags)).await;
    let (mut client, id) = (process.client.clone(), || String::from("a \"game\""));
    let table = |open_hands| WatchTableRequest { game_id: id(), open_hands, ..Default::default() };
    client.start_game(signed("gate", StartGameRequest { game_id: id(), ..hokm(1) })).await.unwrap();
    for asked in [false, true] {
        let deal = DealFirstBatchRequest { game_id: id(), redeal: asked, ..Default::default() };
        client.deal_first_batch(signed("gate", deal)).await.unwrap();
        let next = StartNextRoundRequest { game_id: id(), abandon_round: asked, ..Default::default() };
        assert_eq!(client.start_next_round(signed("gate", next)).await.is_ok(), asked);
        client.watch_table(signed("gate", table(asked))).await.unwrap();
        let watch = stream::iter([commands([(1, Ask::WatchTable(table(asked)))])]);
        client.multiplex(signed("gate", watch)).await.unwrap().into_inner().message().await.unwrap();
    }
    let end = EndGameRequest { game_id: id(), ..Default::default() };
    client.watch_table(signed("look", table(false))).await.unwrap_err();
    client.end_game(signed("look", end.clone())).await.unwrap_err();
    client.end_game(signed("gate", end.clone())).await.unwrap();
    client.end_game(signed("gate", end)).await.unwrap_err();
    client.delete_game(signed("plain", DeleteGameRequest { game_id: id() })).await.unwrap();
    process.stop("TERM").await;

    let lines = lines(&process);
    let audited = Vec::from_iter(lines.iter().filter(|line| line["target"] == "croupier::audit"));
    assert!(audited.iter().all(|line| line["level"] == "INFO" && line["trace_id"] == TRACE && line["game"] == id()));
    assert_eq!(
        Value::from_iter(audited.iter().map(|line| json!([line["action"], line["token"], line["outcome"]]))),
        json!([
            ["DealFirstBatch.redeal", "gateway", "OK"],
            ["StartNextRound.abandon_round", "gateway", "OK"],
            ["WatchTable.open_hands", "gateway", "OK"],
            ["WatchTable.open_hands", "gateway", "OK"],
            ["EndGame", "gateway", "OK"],
            ["EndGame", "gateway", "FAILED_PRECONDITION"],
            ["DeleteGame", null, "OK"],
        ])
    );
    let refused = lines.iter().filter(|line| line["level"] == "WARN" && line["token"] == "lobby");
    assert_eq!(
        Value::from_iter(refused.map(|line| json!([line["method"], line["trace_id"]]))),
        json!([["WatchTable", TRACE], ["EndGame", TRACE]])
    );
}

#[tokio::test]
async fn a_tokens_name_is_in_the_span_of_each_call_and_command() {
    let mut command = program(&["--log-format", "json"]);
    command.env("RUST_LOG", "debug").env("CROUPIER_TOKEN", "hunter2 name=gateway");
    let mut process = Process::start(&mut command).await;
    let asked = stream::iter([commands([(1, Ask::MakeMove(MakeMoveRequest::default()))])]);
    process.client.multiplex(signed("hunter2", asked)).await.unwrap().into_inner().message().await.unwrap();
    process.stop("TERM").await;
    let spans = lines(&process).into_iter().filter_map(|line| line.get("span").cloned());
    assert_eq!(
        Value::from_iter(spans.map(|span| json!([span["method"], span["token"]]))),
        json!([["Multiplex", "gateway"], ["Multiplex.make_move", "gateway"]])
    );
    assert!(!process.log().contains("hunter2"));
}
