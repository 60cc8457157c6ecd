//! `--max-memory` is kept, whatever clients ask for and however they read. Each load goes by the most that the process has
//! ever had resident. The system caps it too, at twice the limit, since it counts what is reserved and never touched.

use futures_util::future::join_all;
use prost::Message;

use crate::support::*;

struct Capped {
    server: Process,
    limit: usize,
}

impl Capped {
    async fn at(limit: usize) -> Self {
        let mut command = tokio::process::Command::new("sh");
        let script = format!("ulimit -d {} && exec \"$@\"", 2 * limit / 1_024);
        command.env_clear().env("TOKIO_WORKER_THREADS", "2").args(["-c", &script, "-", env!("CARGO_BIN_EXE_croupier")]);
        command.args(["--listen", "127.0.0.1:0", "--max-memory", &limit.to_string()]);
        Self { server: Process::start(&mut command).await, limit }
    }

    /// Waits for the load to have its effect, ends it, and sees that the engine takes new games again.
    async fn survives(&self, what: &str, load: impl Sized) {
        let mut last = 0;
        eventually("the memory to settle", async || {
            wait(500).await;
            (std::mem::replace(&mut last, self.server.most_resident_bytes()) == last).then_some(())
        })
        .await;
        println!("{what}: {} MB", last / 1_000_000);
        assert!(last < self.limit, "{what}: {last} bytes");
        drop(load);
        eventually("room for a game", async || Game::try_start(&self.server.client, hokm(1)).await.ok()).await;
    }

    /// Opens `count` calls whose replies stop at a full window, and gives each `data`, which may end it.
    async fn unread(&self, count: u32, method: &str, data: impl Fn(u32) -> Vec<u8>) -> RawConnection {
        let mut connection = RawConnection::open(self.server.address, 65_535).await;
        connection.accept_settings().await;
        for nth in 0..count {
            connection.send(&[call_headers(nth, method), data(nth)].concat()).await;
            // It keeps within the connection's window by letting the engine catch up.
            assert!(nth % 20 > 0 || connection.is_open().await);
        }
        connection
    }
}

/// As much of `messages` as a stream's window takes, with the stream left open.
fn streamed(nth: u32, messages: &[u8]) -> Vec<u8> {
    messages[..messages.len().min(128 * 1_024)]
        .chunks(16_384)
        .flat_map(|part| frame(DATA, 0, 2 * nth + 1, part))
        .collect()
}

fn framed(message: &impl Message) -> Vec<u8> {
    [&[0], &(message.encoded_len() as u32).to_be_bytes()[..], &message.encode_to_vec()].concat()
}

#[tokio::test(flavor = "multi_thread")]
async fn large_pages_and_summaries_stay_within_it_read_or_not() {
    let capped = Capped::at(128_000_000).await;
    let client = &capped.server.client;
    let labels = (0..16).map(|nth| (format!("{nth:128}"), "x".repeat(128))).collect();
    let request = StartGameRequest { labels, ..hokm(1) };
    for _ in 0..1_000 {
        Game::start(client, request.clone()).await;
    }
    let page = ListGamesRequest { page_size: 1_000, ..Default::default() };
    let read = join_all((0..64).map(async |_| list(client, page.clone()).await.len())).await;
    assert_eq!(read, [1_000; 64]);
    capped.survives("64 pages, read", ()).await;
    capped.survives("256 pages, unread", capped.unread(256, "ListGames", |nth| call_request(nth, &page)).await).await;
    capped
        .survives("256 WatchGames, unread", capped.unread(256, "WatchGames", |nth| call_request(nth, &())).await)
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn streams_that_are_not_read_stay_within_it() {
    let capped = Capped::at(128_000_000).await;
    let command = |tag, kind| MultiplexCommand { tag, kind, resume: false };
    let empty = framed(&MultiplexRequest { commands: (0..22_000).map(|tag| command(tag, None)).collect() });
    capped
        .survives("100 streams of empty commands", capped.unread(100, "Multiplex", |nth| streamed(nth, &empty)).await)
        .await;

    let game = Game::start(&capped.server.client, golf_in_play()).await;
    let lot = |first| commands((first..first + 100).map(|tag| (tag, game.ask_move("a", draw()))));
    let moves = Vec::from_iter((0..30).flat_map(|nth| framed(&lot(100 * nth))));
    capped.survives("400 streams of moves", capped.unread(400, "Multiplex", |nth| streamed(nth, &moves)).await).await;
    assert!(capped.server.log().contains("near --max-memory"), "{}", capped.server.log());
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_that_never_end_stay_within_it() {
    let capped = Capped::at(128_000_000).await;
    let crowd = framed(&StartGameRequest { players: vec![Player::default(); 60_000], ..hokm(1) });
    capped.survives("1,500 requests", capped.unread(1_500, "StartGame", |nth| streamed(nth, &crowd)).await).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_game_is_charged_for_its_length() {
    let mut held = Vec::new();
    for rounds in [9, 36] {
        let (server, mut games) = (Process::start(&mut program(&["--max-memory", "48MB"])).await, 0);
        while Game::try_start(&server.client, golf(&FOUR, rounds)).await.is_ok() {
            games += 1;
        }
        held.push(games);
    }
    assert!(held[0] > 3 * held[1] && held[1] > 100, "{held:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn readers_of_many_summaries_stay_within_it() {
    let capped = Capped::at(128_000_000).await;
    let client = &capped.server.client;
    for _ in 0..100 {
        join_all((0..50).map(|_| Game::start(client, hokm(1)))).await;
    }
    let read = async |_| {
        let mut stream = client.clone().watch_games(WatchGamesRequest::default()).await?.into_inner();
        while !stream.message().await?.unwrap().caught_up {}
        Ok::<_, Status>(stream)
    };
    let (open, refused): (Vec<_>, Vec<_>) = join_all((0..256).map(read)).await.into_iter().partition(Result::is_ok);
    assert!(open.len() > 20 && refused.into_iter().all(|refusal| reason(refusal) == "LIMIT_REACHED"));
    capped.survives("256 WatchGames, read", open).await;
}
