//! What only the folder must do.

use std::{fs, io::Write};

use futures_util::future::join_all;

use crate::support::*;

#[tokio::test]
async fn a_second_process_on_the_same_folder_is_refused() {
    let place = Place::folder().await;
    let first = place.run(&[]).await;
    let game = Game::start(&first.client, hokm(1)).await;
    assert!(refusal(&mut program(&["--store", &place.store])).await.contains("in use by another process"));
    assert_eq!(game.deal(false).await.unwrap().state().version, 2);
}

#[tokio::test]
async fn a_store_that_is_no_folder_is_refused_without_repeating_a_password() {
    let files = Files::new();
    fs::create_dir(files.path("other")).unwrap();
    files.write("other/games.db", [b'x'; 4_096]);
    for (store, cause) in [
        (&*files.write("file", ""), "cannot be used as a folder"),
        (&files.path("other"), "another program"),
        ("mysql://user:hunter2@localhost/games", "postgres://"),
        ("host=localhost password=hunter2", "postgres://"),
        ("$(DATABASE_URL)", "postgres://"),
        ("postgres://user:hunter2@127.0.0.1:port/games", "cannot be read"),
        ("postgres://user:hunter2@127.0.0.1/games?sslmode=maybe", "unknown sslmode"),
    ] {
        let line = refusal(&mut program(&["--store", store])).await;
        assert!(line.contains(cause) && !line.contains("hunter2"), "{line}");
    }
}

fn files_of(place: &Place) -> Vec<fs::Metadata> {
    fs::read_dir(&place.store).unwrap().map(|file| file.unwrap().metadata().unwrap()).collect()
}

#[cfg(unix)]
#[tokio::test]
async fn the_files_are_for_their_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let place = Place::folder().await;
    let server = place.run(&[]).await;
    Game::start(&server.client, hokm(1)).await;
    assert_eq!(Vec::from_iter(files_of(&place).iter().map(|file| file.permissions().mode() & 0o777)), [0o600; 5]);
    assert_eq!(fs::metadata(&place.store).unwrap().permissions().mode() & 0o777, 0o700);
}

#[tokio::test(flavor = "multi_thread")]
async fn deleted_games_give_their_space_back() {
    let place = Place::folder().await;
    let mut server = place.run(&[]).await;
    let size = || files_of(&place).iter().map(fs::Metadata::len).sum::<u64>();
    let play = async |client: &Client| {
        let request = StartGameRequest { players: bots(Bot::Easy), auto_advance: millis(0), ..hokm(7) };
        let game = Game::start(client, request).await;
        game.watch("", None).await.unwrap().rest().await;
        game
    };
    let games = join_all((0..60).map(|_| play(&server.client))).await;
    let (kept, history) = (&games[0], games[0].history("a").await);
    assert!(size() > 600_000);

    // The last few are deleted by another process, which has to finish what this one began.
    join_all(games[1..40].iter().map(Game::delete)).await;
    server.stop("KILL").await;
    server = place.run(&[]).await;
    for game in &games[40..] {
        game.on(&server).delete().await.unwrap();
    }
    eventually("the files to shrink", async || (size() < 150_000).then_some(())).await;
    assert_eq!(place.records().await, 1);
    server.stop("TERM").await;
    server = place.run(&[]).await;
    assert_eq!(kept.on(&server).history("a").await, history);
}

#[tokio::test(flavor = "multi_thread")]
async fn max_games_bounds_only_the_games_in_memory() {
    let place = Place::folder().await;
    let server = serve(&["--store", &place.store, "--max-games", "5"]).await;
    let mut games = Vec::new();
    for _ in 0..50 {
        games.push(Game::start(&server.client, hokm(1)).await);
    }
    for game in games {
        game.deal(false).await.unwrap();
    }
    assert!(server.metric(r#"croupier_games{kind="hokm"}"#).await.unwrap() <= 5);
}

/// How many of the ids and names that begin with `prefix` are anywhere in the folder's files.
fn traces(place: &Place, prefix: &str) -> usize {
    let files = fs::read_dir(&place.store).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap_or_default());
    files.map(|bytes| String::from_utf8_lossy(&bytes).matches(prefix).count()).sum()
}

/// Games come and go among others that stay, so that SQLite moves rows about; and play never pauses.
#[tokio::test(flavor = "multi_thread")]
async fn a_deleted_games_bytes_leave_the_files_while_play_goes_on() {
    let place = Place::folder().await;
    let mut server = place.run(&[]).await;
    let start = async |client: &Client, prefix: &str| {
        let unique = || format!("{:x}{prefix}{}", rand::random::<u32>(), "-".repeat(rand::random_range(0..40)));
        let players = (0..4).map(|_| Player { id: unique(), name: unique(), bot: 0 }).collect();
        let game = Game::start(client, StartGameRequest { game_id: unique(), players, ..hokm(7) }).await;
        game.steps(2).await;
        game
    };
    let mut doomed = join_all((0..300).map(|_| start(&server.client, "doomed"))).await;
    server.stop("TERM").await;
    // A result holds the game's ids, and has to go in the same way.
    let server = place.run(&["--keep-results", "1s"]).await;
    for _ in 0..10 {
        let (_, more) = tokio::join!(
            join_all((0..60).map(|_| start(&server.client, "spared"))),
            join_all((0..30).map(|_| start(&server.client, "doomed"))),
        );
        doomed.extend(more);
    }
    assert!(traces(&place, "doomed") > 600 * 9);
    join_all(doomed.iter().map(async |game| game.on(&server).delete().await.unwrap())).await;

    let busy = Game::start(&server.client, hokm(99)).await;
    eventually("every trace to go", async || {
        for _ in 0..10 {
            busy.step().await;
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
        (traces(&place, "doomed") == 0).then_some(())
    })
    .await;
    assert!(traces(&place, "spared") > 600 * 9);
}

/// Tests that fill the small disk take turns.
static SMALL_DISK: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a small file system"]
async fn a_disk_filled_by_games_is_freed_by_deletion_and_by_expiry() {
    let _turn = SMALL_DISK.lock().await;
    let disk = tempfile::tempdir_in(setting("CROUPIER_TEST_SMALL_DISK")).unwrap();
    let run = async |keep: &str| {
        Process::start(&mut program(&["--store", disk.path().to_str().unwrap(), "--keep-finished", keep])).await
    };
    let fill = async |server: &Process| {
        let request = StartGameRequest { players: bots(Bot::Easy), auto_advance: millis(0), ..hokm(7) };
        let mut games = Vec::new();
        // It is full once it has stayed down, with nothing more to archive.
        for _ in 0..300 {
            while let Ok(game) = Game::try_start(&server.client, request.clone()).await {
                let version = async || game.try_state("").await.map_or(i32::MAX, |state| state.version);
                while version().await < 100 && is_serving(channel(server.address)).await {}
                games.push(game);
            }
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        games
    };
    let serves = async |server: &Process| {
        let game = eventually("service to return", async || Game::try_start(&server.client, hokm(1)).await.ok()).await;
        assert_eq!(game.finish().await.end_reason(), EndReason::PlayedOut);
    };

    let mut server = run("forever").await;
    let games = fill(&server).await;
    assert!(games.len() > 400, "only {} matches fit", games.len());
    join_all(games[..100].iter().map(async |game| game.delete().await.unwrap())).await;
    serves(&server).await;

    fill(&server).await;
    server.stop("KILL").await;
    let server = run("1s").await;
    eventually("the matches to expire", async || (pages(&server.client, "", 0).await.len() == 1).then_some(())).await;
    serves(&server).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs strace"]
async fn a_change_that_cannot_be_synced_is_not_acknowledged() {
    use tokio::io::{AsyncBufReadExt, BufReader};
    let place = Place::folder().await;
    let server = place.run(&[]).await;
    let game = Game::start(&server.client, golf_in_play()).await;
    let mut strace = tokio::process::Command::new("strace");
    strace.args(["-f", "-o", "/dev/null", "-e", "inject=fsync,fdatasync:error=EIO", "-p", &server.id().to_string()]);
    let mut strace = strace.stderr(std::process::Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut said = BufReader::new(strace.stderr.take().unwrap()).lines();
    assert!(said.next_line().await.unwrap().unwrap().contains("attached"));

    assert_eq!(reason(game.play("b", draw()).await), "STORE_UNAVAILABLE");
    assert_eq!(game.version().await, 1);
    strace.kill().await.unwrap();
    assert_eq!(eventually("service to return", async || game.play("b", draw()).await.ok()).await.state().version, 2);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a small file system"]
async fn a_full_disk_refuses_changes_until_there_is_room_again() {
    let _turn = SMALL_DISK.lock().await;
    let disk = tempfile::tempdir_in(setting("CROUPIER_TEST_SMALL_DISK")).unwrap();
    let mut command = program(&["--store", disk.path().to_str().unwrap()]);
    let mut server = Process::start(&mut command).await;
    let game = Game::start(&server.client, golf(&FOUR, 99)).await;
    let mut watch = game.watch("", Some(1)).await.unwrap();
    let mut ballast = tempfile::tempfile_in(disk.path()).unwrap();
    while ballast.write_all(&[1; 512]).is_ok() {}

    let before = game.state("").await;
    let request = MakeMoveRequest { request_id: "flip".into(), ..game.move_request("a", flip(0)) };
    assert_eq!(reason(game.send(request.clone()).await), "STORE_UNAVAILABLE");
    eventually("health to say so", async || (!is_serving(channel(server.address)).await).then_some(())).await;
    assert_eq!(reason(Game::try_start(&server.client, hokm(1)).await.map(drop)), "STORE_UNAVAILABLE");
    assert_eq!((game.state("").await, pages(&server.client, "", 0).await[0].len()), (before, 1));

    drop(ballast);
    // The store is read all the while, as it would be.
    let listed_and_serving =
        async || pages(&server.client, "", 0).await.len() == 1 && is_serving(channel(server.address)).await;
    eventually("health to return", async || listed_and_serving().await.then_some(())).await;
    let reply = game.send(request).await.unwrap();
    assert_eq!((reply.state().version, watch.one().await.events), (2, reply.events.clone()));
    server.stop("KILL").await;
    server = Process::start(&mut command).await;
    assert_eq!(&game.on(&server).state("a").await, reply.state());
}
