//! Tokens, certificates and authorities that change while the engine serves.

use std::{
    fs,
    os::unix::fs::symlink,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use futures_util::{StreamExt, stream};
use tokio::sync::{RwLock, oneshot};

use crate::support::*;

/// Changes a mounted secret as Kubernetes does: each file is a link through `..data`, which is moved to a new folder.
fn mount(files: &Files, contents: &[(&str, &str)]) {
    let (folder, old) = (format!("..{}", rand::random::<u64>()), fs::read_link(files.path("..data")));
    fs::create_dir(files.path(&folder)).unwrap();
    for (name, text) in contents {
        files.write(&format!("{folder}/{name}"), text);
        symlink(format!("..data/{name}"), files.path(name)).ok();
    }
    symlink(folder, files.path("..data_tmp")).unwrap();
    fs::rename(files.path("..data_tmp"), files.path("..data")).unwrap();
    old.into_iter().for_each(|old| fs::remove_dir_all(files.path(old.to_str().unwrap())).unwrap());
}

/// Sends SIGHUP, and returns the line in which the engine says what it made of `what`.
async fn hang_up(process: &Process, what: &str) -> String {
    let before = process.log().len();
    process.signal("HUP").await;
    eventually(what, async || process.log()[before..].lines().find(|line| line.contains(what)).map(String::from)).await
}

/// In steps, between which a thread has time to read the files.
async fn let_pass(time: &PausedTime, millis: u64) {
    for _ in 0..millis / 250 {
        time.advance(250).await;
        tokio::task::spawn_blocking(|| std::thread::sleep(Duration::from_millis(10))).await.unwrap();
    }
}

fn spectate(game: &str) -> WatchGameRequest {
    WatchGameRequest { game_id: game.into(), after_version: Some(1), ..Default::default() }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_and_a_certificate_are_rotated_under_load_with_no_failed_call() {
    let (files, old, new) = (Files::new(), Authority::new(), Authority::new());
    let secret = |tokens: &str, (cert, key): &(String, String)| {
        mount(&files, &[("tokens", tokens), ("cert", cert), ("key", key)])
    };
    secret("old\n", &old.issue());
    let [tokens, cert, key] = ["tokens", "cert", "key"].map(|name| files.path(name));
    let process =
        Process::start(&mut program(&["--token-file", &tokens, "--tls-cert", &cert, "--tls-key", &key])).await;
    // This connection could not be made again once the certificate has changed.
    let (address, lasting) = (process.address, tls_channel(process.address, &old.pem(), None));
    let mut client = Client::new(lasting.clone());

    let (in_use, calls) = (Arc::new(RwLock::new(Some("old"))), Arc::new(AtomicUsize::new(0)));
    let mut load = Vec::new();
    for nth in 0..4 {
        let game = Game { client: client.clone(), id: nth.to_string() };
        client
            .start_game(signed("old", StartGameRequest { game_id: game.id.clone(), ..golf_in_play() }))
            .await
            .unwrap();
        let (in_use, calls, both) = (in_use.clone(), calls.clone(), old.pem() + &new.pem());
        load.push(tokio::spawn(async move {
            for step in 0.. {
                let held = in_use.read().await;
                let Some(token) = *held else { return };
                // Half of the load makes a new connection for each move.
                let mut client =
                    if nth < 2 { game.client.clone() } else { Client::new(tls_channel(address, &both, None)) };
                client.make_move(signed(token, game.idle_move(step))).await.unwrap();
                calls.fetch_add(1, SeqCst);
                wait(2).await;
            }
        }));
    }
    let more_calls = async || {
        let before = calls.load(SeqCst);
        eventually("more calls", async || (calls.load(SeqCst) > before + 50).then_some(())).await;
    };
    let mut under_old = client.watch_game(signed("old", spectate("0"))).await.unwrap().into_inner();
    more_calls().await;

    let renewed = new.issue();
    secret("old\nnew\n", &renewed);
    eventually("the new token", async || (scope_of(&lasting, "new").await == "full").then_some(())).await;
    eventually("the new certificate", async || is_serving(tls_channel(address, &new.pem(), None)).await.then_some(()))
        .await;
    let mut under_new = client.watch_game(signed("new", spectate("1"))).await.unwrap().into_inner();
    *in_use.write().await = Some("new");
    more_calls().await;

    secret("new\n", &renewed);
    hang_up(&process, "the tokens have been read again").await;
    assert_eq!(scope_of(&lasting, "old").await, "nothing");
    more_calls().await;
    *in_use.write().await = None;
    for task in load {
        task.await.expect("no call fails");
    }
    client.end_game(signed("new", EndGameRequest { game_id: "1".into(), ..Default::default() })).await.unwrap();
    while under_new.message().await.expect("a watch under a token that stays").is_some() {}
    let end = async {
        loop {
            under_old.message().await?.expect("an error");
        }
    };
    assert_eq!(reason::<()>(tokio::time::timeout(PATIENCE, end).await.unwrap()), "BAD_TOKEN");
    assert!(!process.log().contains("ERROR"), "{}", process.log());
}

#[tokio::test]
async fn within_ten_seconds_every_stream_under_a_token_that_has_gone_or_narrowed_ends() {
    let (time, files) = (PausedTime::start(), Files::new());
    let path = files.write("tokens", "gone\nnarrowed\nrenamed name=one\nwidened scope=public\n");
    let server = serve(&["--token-file", &path]).await;
    let mut client = server.client.clone();
    client.start_game(signed("gone", StartGameRequest { game_id: "g".into(), ..golf_in_play() })).await.unwrap();
    let mut watches = Vec::new();
    for token in ["gone", "narrowed", "renamed", "widened"] {
        watches.push(client.watch_game(signed(token, spectate("g"))).await.unwrap().into_inner());
    }
    let mut results = client.watch_results(signed("gone", WatchResultsRequest::default())).await.unwrap().into_inner();
    let half_closed = stream::iter([commands([(1, Ask::WatchGame(spectate("g")))])]);
    let mut multiplex = client.multiplex(signed("gone", half_closed)).await.unwrap().into_inner();
    // A call that is begun now, and whose request is held back.
    let (send, sent) = oneshot::channel();
    let mut grpc = tonic::client::Grpc::new(channel(server.address));
    let held_back = tokio::spawn(async move {
        grpc.ready().await.unwrap();
        let (request, codec) =
            (stream::once(sent).map(Result::unwrap), tonic_prost::ProstCodec::<DeleteGameRequest, ()>::default());
        grpc.client_streaming(signed("gone", request), crate::support::path("DeleteGame").parse().unwrap(), codec).await
    });
    let_pass(&time, 1_000).await;

    files.write("tokens", "narrowed scope=public\nrenamed name=two\nwidened\n");
    let_pass(&time, 9_000).await;
    assert_eq!(scope_of(&channel(server.address), "gone").await, "nothing");
    send.send(DeleteGameRequest { game_id: "g".into() }).ok();
    assert_eq!(reason(held_back.await.unwrap()), "BAD_TOKEN");
    let game = Game { client: client.clone(), id: "g".into() };
    client.make_move(signed("widened", game.idle_move(0))).await.unwrap();
    for (mut watch, goes_on) in watches.into_iter().zip([false, false, true, true]) {
        match goes_on {
            true => assert_eq!(watch.message().await.unwrap().unwrap().state.unwrap().version, 2),
            false => assert_eq!(reason(watch.message().await), "BAD_TOKEN"),
        }
    }
    assert_eq!(reason(multiplex.message().await), "BAD_TOKEN");
    assert_eq!(reason(results.message().await), "BAD_TOKEN");
}

#[tokio::test]
async fn a_file_that_is_caught_between_two_writes_is_not_believed() {
    let (time, files) = (PausedTime::start(), Files::new());
    let channel = channel(serve(&["--token-file", &files.write("tokens", "first\nsecond\n")]).await.address);
    let_pass(&time, 1_000).await;
    files.write("tokens", "first\n");
    let_pass(&time, 1_750).await;
    assert_eq!(scope_of(&channel, "second").await, "full");
    files.write("tokens", "first\nsecond\nthird\n");
    let_pass(&time, 9_000).await;
    assert_eq!([scope_of(&channel, "second").await, scope_of(&channel, "third").await], ["full"; 2]);
}

#[tokio::test]
async fn a_token_file_that_is_empty_bad_or_gone_is_logged_and_the_last_good_one_stays() {
    const LINE: &str = "hunter2 name=lobby scope=public";
    let files = Files::new();
    let (path, pages) = (files.write("tokens", LINE), free_address());
    let process = Process::start(&mut program(&["--token-file", &path, "--metrics-listen", &pages.to_string()])).await;
    let channel = channel(process.address);
    for length in [Some(0), Some(LINE.len() - 1), None] {
        length.map_or_else(|| fs::remove_file(&path), |length| fs::write(&path, &LINE[..length])).unwrap();
        let line = hang_up(&process, "the tokens").await;
        assert!(
            line.contains("ERROR") && line.contains("--token-file") && !line.contains("hunter"),
            "{length:?}: {line}"
        );
        assert_eq!([scope_of(&channel, "hunter2").await, scope_of(&channel, "h").await], ["public", "nothing"]);
    }
    assert!(page(pages, "/metrics").await.contains("croupier_reload_failed{files=\"tokens\"} 1"));
    files.write("tokens", "hunter2\n");
    hang_up(&process, "read again").await;
    assert_eq!(scope_of(&channel, "hunter2").await, "full");
    assert!(page(pages, "/metrics").await.contains("croupier_reload_failed{files=\"tokens\"} 0"));

    // A revocation holds though its file has no last line break.
    files.write("tokens", "new");
    hang_up(&process, "read again").await;
    assert_eq!([scope_of(&channel, "hunter2").await, scope_of(&channel, "new").await], ["nothing", "full"]);
}

#[tokio::test]
async fn a_reload_takes_no_line_whose_token_was_left_out() {
    let files = Files::new();
    let process = Process::start(&mut program(&["--token-file", &files.write("tokens", "old\n")])).await;
    let channel = channel(process.address);
    for stray in ["name=lobby", "scope=public"] {
        files.write("tokens", format!("hunter2\n {stray}\n"));
        assert!(hang_up(&process, "the tokens").await.contains("line 2 has no token"));
        assert_eq!(scope_of(&channel, stray).await, "nothing");
    }
    assert_eq!([scope_of(&channel, "old").await, scope_of(&channel, "hunter2").await], ["full", "nothing"]);
}

#[tokio::test]
async fn an_authority_is_replaced_and_half_written_tls_files_change_nothing() {
    let (files, ours, old, new) = (Files::new(), Authority::new(), Authority::new(), Authority::new());
    let ((cert, key), ca) = (ours.issue(), old.pem());
    let paths = [("cert", &cert), ("key", &key), ("ca", &ca)].map(|(name, text)| files.write(name, text));
    let flags = ["--tls-cert", &paths[0], "--tls-key", &paths[1], "--tls-client-ca", &paths[2]];
    let process = Process::start(&mut program(&flags)).await;
    let client_of = |authority: &Authority| tls_channel(process.address, &ours.pem(), Some(authority.issue()));
    let other_key = ours.issue().1;
    for (name, bad, good) in
        [("cert", &cert[..200], &cert), ("key", &key[..99], &key), ("key", &other_key, &key), ("ca", "", &ca)]
    {
        let path = files.write(name, bad);
        let line = hang_up(&process, "the TLS files").await;
        assert!(line.contains("ERROR") && line.contains(&path), "{line}");
        assert!(is_serving(client_of(&old)).await && !is_serving(client_of(&new)).await);
        files.write(name, good);
    }
    let connected = client_of(&old);
    assert!(is_serving(connected.clone()).await);
    files.write("ca", new.pem());
    hang_up(&process, "read again").await;
    assert!(is_serving(client_of(&new)).await && !is_serving(client_of(&old)).await);
    assert!(is_serving(connected).await, "no connection is dropped");
}

#[tokio::test]
async fn sighup_is_harmless_with_no_files_and_with_tokens_from_a_pipe() {
    let mut plain = Process::start(&mut program(&[])).await;
    plain.signal("HUP").await;
    assert_eq!(plain.stop("TERM").await.code(), Some(0));

    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, b"piped\n").unwrap();
    drop(writer);
    let piped = Process::start(program(&["--token-file", "/dev/stdin"]).stdin(reader)).await;
    assert!(hang_up(&piped, "the tokens").await.contains("INFO"));
    assert_eq!(scope_of(&channel(piped.address), "piped").await, "full");
}
