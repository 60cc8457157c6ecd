//! Many tables on one stream. `stores/multiplex.rs` has what depends on the store.

use futures_util::{StreamExt, stream};

use crate::support::*;

#[tokio::test]
async fn a_tag_is_free_only_after_its_last_reply() {
    let game = start(golf_in_play()).await;
    let mut stream = Multiplex::open(&game.client).await;
    stream.send([(7, game.ask_move("b", draw()))]).await;
    assert_eq!(stream.one().await, (7, moved(2)));
    stream.send([(7, game.ask_game("a", None))]).await;
    assert_eq!(views_of(&stream.one().await.1)[0].state().version, 2);
    stream.send([(7, game.ask_move("b", discard()))]).await;
    let refusal = stream.end().await;
    assert_eq!((refusal.clone().unwrap_err().code(), reason(refusal)), (Code::InvalidArgument, "TAG_IN_USE".into()));

    let mut stream = Multiplex::open(&game.client).await;
    stream.send([(0, game.ask_move("b", discard())), (0, game.ask_move("a", draw()))]).await;
    assert_eq!(reason(stream.end().await), "TAG_IN_USE");
    assert_eq!(game.version().await, 2);
}

#[tokio::test]
async fn a_cancel_or_a_failure_ends_its_own_tag_alone() {
    let server = serve(&[]).await;
    let (game, doomed) =
        (Game::start(&server.client, golf_in_play()).await, Game::start(&server.client, golf_in_play()).await);
    let mut stream = Multiplex::open(&server.client).await;
    let watches = [
        game.ask_table(Some(1)),
        game.ask_game("b", Some(1)),
        doomed.ask_table(Some(1)),
        game.ask_table(Some(9)),
        game.ask_game("z", None),
    ];
    stream
        .send([(1, cancel())].into_iter().chain((1..).zip(watches)).chain([(6, Ask::MakeMove(Default::default()))]))
        .await;
    let empty = MultiplexRequest { commands: vec![MultiplexCommand { tag: 7, kind: None, resume: false }] };
    stream.requests.as_ref().unwrap().send(empty).await.unwrap();
    let answers = stream.take(4).await;
    let errors = [
        (Code::OutOfRange, "VERSION_AHEAD"),
        (Code::NotFound, "PLAYER_NOT_FOUND"),
        (Code::InvalidArgument, "INVALID_FIELD"),
        (Code::InvalidArgument, "INVALID_FIELD"),
    ];
    assert_eq!([4, 5, 6, 7].map(|tag| error_of(&answers[&tag][0])), errors);

    doomed.delete().await.unwrap();
    stream.send([(2, cancel()), (2, cancel()), (99, cancel())]).await;
    let answers = stream.take(2).await;
    assert_eq!((&answers[&2][0], error_of(&answers[&3][0])), (&ended(), (Code::NotFound, "GAME_NOT_FOUND")));
    game.play("b", draw()).await.unwrap();
    assert_eq!(stream.one().await.0, 1);

    let calls = async |method: &str, code: &str| {
        server.metric(&format!("croupier_calls_total{{method=\"{method}\",code=\"{code}\"}}")).await
    };
    assert_eq!((calls("Multiplex", "OK").await, calls("Multiplex.cancel", "OK").await), (Some(1), Some(1)));
    assert_eq!(
        (calls("Multiplex.watch_table", "OK").await, calls("Multiplex.watch_game", "NOT_FOUND").await),
        (Some(2), Some(1))
    );
    assert_eq!(
        (calls("Multiplex.make_move", "INVALID_ARGUMENT").await, server.metric("croupier_watches ").await),
        (Some(1), Some(1))
    );
    drop(stream);
    eventually("the watch is freed", async || (server.metric("croupier_watches ").await == Some(0)).then_some(()))
        .await;
}

#[tokio::test]
async fn after_the_half_close_moves_are_answered_and_watches_go_on() {
    let game = start(golf_in_play()).await;
    let mut stream = Multiplex::open(&game.client).await;
    let open_hands =
        WatchTableRequest { game_id: game.id.clone(), after_version: Some(1), open_hands: true, ..Default::default() };
    stream.send([(1, Ask::WatchTable(open_hands.clone())), (2, game.ask_move("b", draw()))]).await;
    stream.requests = None;
    let answers = stream.take(2).await;
    let by_call =
        game.client.clone().watch_table(open_hands).await.unwrap().into_inner().message().await.unwrap().unwrap();
    assert!(by_call.hidden.is_some());
    assert_eq!((&answers[&1][0], &answers[&2][0]), (&Answer::Table(by_call), &moved(2)));

    game.declare(&[]).await.unwrap();
    assert_eq!(stream.take(2).await[&1][1], ended());
    assert_eq!(stream.next().await.unwrap(), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replay_of_50_000_versions_delays_none_of_10_000_other_watches() {
    let client = &serve(&[]).await.client;
    let (long, mut stream) = (Game::start(client, golf_in_play()).await, Multiplex::open(client).await);
    for first in (0..50_000).step_by(1_000) {
        stream.send((first..first + 1_000).map(|nth| (nth, Ask::MakeMove(long.idle_move(nth))))).await;
        stream.take(1_000).await;
    }
    assert_eq!(long.version().await, 50_000);

    let games: Vec<Game> =
        stream::iter(0..2_500).map(|_| Game::start(client, golf_in_play())).buffered(50).collect().await;
    for (lot, games) in (0..).zip(games.chunks(250)) {
        let watches = games.iter().flat_map(|game| {
            [
                game.ask_table(Some(1)),
                game.ask_game("", Some(1)),
                game.ask_game("a", Some(1)),
                game.ask_game("b", Some(1)),
            ]
        });
        stream.send((1_000 * lot..).zip(watches)).await;
    }
    stream.send([(-1, long.ask_table(Some(0)))]).await;
    assert_eq!(stream.one().await.0, -1);
    stream.send((10_000..).zip(games.iter().map(|game| game.ask_move("b", draw())))).await;

    let (mut replayed, mut others) = (1, 0);
    while others < 12_500 {
        *if stream.one().await.0 == -1 { &mut replayed } else { &mut others } += 1;
    }
    // The others wait for what was already on its way, which the client's window of 2 MB bounds, and then for one
    // version at most with each move.
    assert!(replayed < 8_000, "{replayed}");
    for version in replayed + 1..=50_000 {
        assert_eq!(views_of(&stream.one().await.1)[0].state().version, version);
    }
    assert_eq!(stream.one().await, (-1, ended()));
    assert!((60_000..100_000).contains(&stream.largest_response), "{}", stream.largest_response);
}

#[tokio::test]
async fn the_largest_tables_make_no_response_near_4_mb() {
    let player = |seat: usize| Player { id: seat.to_string().repeat(128), name: "é".repeat(64), ..Default::default() };
    let rules = GolfRules { decks: Some(3), ..Default::default() };
    let game =
        start(verifiable(StartGameRequest { players: (0..6).map(player).collect(), ..golf_with(&[], rules) })).await;
    game.deal(false).await.unwrap();
    for nth in 10..80 {
        game.replace(&game.state("").await.players[0].id, Player { id: format!("{nth:0128}"), ..player(0) })
            .await
            .unwrap();
    }
    let version = game.declare(&[]).await.unwrap().state().version;
    let mut stream = Multiplex::open(&game.client).await;
    stream.send((0..200).map(|tag| (tag, game.ask_table(Some(version - 1))))).await;
    stream.take(400).await;
    assert!((100_000..1_000_000).contains(&stream.largest_response), "{}", stream.largest_response);
}

#[tokio::test]
async fn the_streams_are_limited() {
    let client = serve(&[]).await.client;
    let mut streams = Vec::new();
    for _ in 0..1_024 {
        streams.push(Multiplex::open(&client).await);
    }
    assert_eq!(reason(Multiplex::try_open(&client).await.map(drop)), "LIMIT_REACHED");
    streams.pop();
    eventually("there is room", async || Multiplex::try_open(&client).await.ok()).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_idle_stream_does_not_keep_the_room_that_its_largest_request_took() {
    let server = Place::memory().await.run(&[]).await;
    let (mut streams, mut resident) = (Vec::new(), Vec::new());
    for _ in 0..12 {
        let mut stream = Multiplex::open(&server.client).await;
        stream.send((0..20_000).map(|tag| (tag, Ask::WatchTable(Default::default())))).await;
        stream.take(20_000).await;
        streams.push(stream);
        resident.push(server.resident_bytes());
    }
    assert!(resident[11] < resident[1] + 10_000_000, "{resident:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn unread_streams_of_single_moves_are_held_back_without_losing_their_connection() {
    let server = serve(&[]).await;
    let game = Game::start(&server.client, golf_in_play()).await;
    let client = Client::new(endpoint(server.address).initial_stream_window_size(16_384).connect_lazy());
    let send_until_held_back = async |_| {
        let mut stream = Multiplex::open(&client).await;
        let (requests, mut sent) = (stream.requests.take().unwrap(), 0);
        while let Ok(room) = tokio::time::timeout(std::time::Duration::from_secs(2), requests.reserve()).await {
            room.expect("an open stream").send(commands([(sent, game.ask_move("a", draw()))]));
            sent += 1;
            // Or else the client would put many requests into one frame.
            tokio::task::yield_now().await;
        }
        (stream, sent)
    };
    for (mut stream, sent) in futures_util::future::join_all((0..16).map(send_until_held_back)).await {
        assert_eq!(stream.take(sent as usize).await.len(), sent as usize);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn at_shutdown_each_tag_is_answered_and_every_stream_ends_unavailable() {
    let mut server = Place::memory().await.run(&[]).await;
    let game = Game::start(&server.client, golf_in_play()).await;
    let (mut busy, mut idle) = (Multiplex::open(&server.client).await, Multiplex::open(&server.client).await);
    busy.send([(1, game.ask_table(None))]).await;
    busy.one().await;
    assert!(server.stop("TERM").await.success());
    assert_eq!(error_of(&busy.one().await.1), (Code::Unavailable, "SHUTTING_DOWN"));
    assert_eq!([reason(busy.end().await), reason(idle.end().await)], ["SHUTTING_DOWN"; 2]);
    assert!(!server.log().contains("cut off"), "{}", server.log());
}
