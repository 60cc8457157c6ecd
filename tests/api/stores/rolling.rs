//! A rolling deploy behind a real nginx, with the settings of `deploy/nginx.conf`.

use std::{
    net::SocketAddr,
    process::{Child, Command},
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use futures_util::future::join_all;

use crate::support::*;

const TABLES: usize = 8;

struct Nginx {
    master: Option<Child>,
    files: Files,
    address: SocketAddr,
}

impl Nginx {
    /// Starts it, or has it take up a new list of replicas.
    fn balance(&mut self, replicas: &[Process]) {
        let mut settings =
            include_str!("../../../deploy/nginx.conf").replace("127.0.0.1:50051", &self.address.to_string());
        for (replica, nth) in replicas.iter().zip(1..) {
            settings = settings.replace(&format!("croupier-{nth}:50051"), &replica.address.to_string());
        }
        let path = self.files.write("nginx.conf", settings);
        if self.master.is_some() {
            return self.signal("-HUP");
        }
        let process = format!("daemon off; pid {};", self.files.path("pid"));
        self.master = Some(
            Command::new("nginx").args(["-e", &self.files.path("log"), "-c", &path, "-g", &process]).spawn().unwrap(),
        );
    }

    fn signal(&self, signal: &str) {
        self.master
            .iter()
            .for_each(|master| drop(Command::new("kill").args([signal, &master.id().to_string()]).status()));
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.signal("-TERM");
        self.master.iter_mut().for_each(|master| drop(master.wait()));
    }
}

/// Those that `docs/gateway.md` says to retry on.
#[track_caller]
fn assert_passing(status: &Status) {
    let passing = [Code::Unavailable, Code::Internal, Code::Unknown, Code::Cancelled, Code::DeadlineExceeded];
    assert!(passing.contains(&status.code()), "{status:?}");
}

async fn with_retries<T>(mut call: impl AsyncFnMut() -> Result<T, Status>) -> T {
    eventually("an answer", async || call().await.inspect_err(assert_passing).ok()).await
}

/// Plays until told to stop, and then ends the game. Each move is sent until it is acknowledged.
async fn play(game: &Game, moves: &AtomicUsize, stop: &AtomicBool) -> i32 {
    let mut version = 1;
    while !stop.load(SeqCst) {
        let reply = with_retries(async || game.send(game.idle_move(i64::from(version) - 1)).await).await;
        version += 1;
        assert_eq!(reply.state().version, version, "a move was lost or made twice");
        moves.fetch_add(1, SeqCst);
    }
    let end = EndGameRequest { game_id: game.id.clone(), request_id: "end".into(), ..Default::default() };
    with_retries(async || game.client.clone().end_game(end.clone()).await).await;
    version + 1
}

/// Every version that `a` is sent, and how often the watch had to be resumed.
async fn follow(game: &Game, multiplexed: bool) -> (Vec<View>, usize) {
    let (mut views, mut resumed) = (Vec::new(), 0);
    loop {
        let after = Some(views.len() as i32);
        let watch = async {
            if multiplexed {
                let mut stream = Multiplex::try_open(&game.client).await?;
                // If the stream has broken already, reading it says how.
                stream.requests.as_ref().unwrap().send(commands([(1, game.ask_game("a", after))])).await.ok();
                while let Some((_, answer)) = stream.next().await? {
                    match answer {
                        Answer::Ended(_) => return Ok(()),
                        Answer::Error(error) => return Err(Status::new(error.code.into(), error.message)),
                        version => views.extend(views_of(&version)),
                    }
                }
                panic!("the stream ended before its watch");
            }
            let mut watch = game.watch("a", after).await?;
            while let Some(view) = watch.next().await? {
                views.push(view);
            }
            Ok(())
        };
        let Err(broken) = watch.await else { return (views, resumed) };
        assert_passing(&broken);
        resumed += 1;
        wait(20).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and nginx"]
async fn three_replicas_are_replaced_with_watches_resuming_and_no_move_lost() {
    let place = Place::postgres().await;
    let mut replicas = join_all((0..3).map(|_| place.run(&[]))).await;
    let mut nginx = Nginx { master: None, files: Files::new(), address: free_address() };
    nginx.balance(&replicas);
    let client = Client::new(channel(nginx.address));
    eventually("nginx", async || is_serving(channel(nginx.address)).await.then_some(())).await;

    // nginx counts a whole stream as one body, and by default allows a megabyte.
    let large = |tag| [(tag, Ask::MakeMove(MakeMoveRequest { game_id: "g".repeat(250_000), ..Default::default() }))];
    let mut long = Multiplex::open(&client).await;
    for tag in 0..6 {
        long.send(large(tag)).await;
        assert_eq!(error_of(&long.one().await.1).1, "INVALID_FIELD");
    }
    drop(long);

    let games = join_all((0..TABLES).map(|_| Game::start(&client, golf_in_play()))).await;
    let (moves, stop) = (AtomicUsize::new(0), AtomicBool::new(false));
    let more_moves = async || {
        let before = moves.load(SeqCst);
        eventually("more moves", async || (moves.load(SeqCst) > before + 20 * TABLES).then_some(())).await;
    };
    let deploy = async {
        // The last one crashes, and none is taken off nginx's list until it has gone.
        for (nth, signal) in ["TERM", "TERM", "KILL"].into_iter().enumerate() {
            more_moves().await;
            let mut old = std::mem::replace(&mut replicas[nth], place.run(&[]).await);
            assert_eq!(old.stop(signal).await.success(), signal == "TERM");
            more_moves().await;
            nginx.balance(&replicas);
        }
        more_moves().await;
        stop.store(true, SeqCst);
    };
    let players = join_all(games.iter().map(|game| play(game, &moves, &stop)));
    let watches = join_all(games.iter().zip(0..).map(|(game, nth)| follow(game, nth % 2 == 0)));
    let ((), versions, watched) = tokio::join!(deploy, players, watches);

    for ((game, version), (views, resumed)) in games.iter().zip(versions).zip(watched) {
        assert!(
            resumed > 0 && views.len() == version as usize,
            "resumed {resumed} times; {} of {version}",
            views.len()
        );
        assert!(views == game.on(&replicas[0]).history("a").await);
    }
}
