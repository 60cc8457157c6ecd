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
    assert_eq!(Vec::from_iter(files_of(&place).iter().map(|file| file.permissions().mode() & 0o777)), [0o600; 4]);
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
    assert!(size() > 800_000);

    // The last few are deleted by another process, which has to finish the sweep that this one began.
    join_all(games[1..40].iter().map(Game::delete)).await;
    server.stop("KILL").await;
    server = place.run(&[]).await;
    for game in &games[40..] {
        game.on(&server).delete().await.unwrap();
    }
    eventually("the files to shrink", async || (size() < 150_000).then_some(())).await;
    assert_eq!(place.records().await, history.len() as i64);
    server.stop("TERM").await;
    server = place.run(&[]).await;
    assert_eq!(kept.on(&server).history("a").await, history);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a small file system"]
async fn a_full_disk_refuses_changes_until_there_is_room_again() {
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
    eventually("health to return", async || is_serving(channel(server.address)).await.then_some(())).await;
    let reply = game.send(request).await.unwrap();
    assert_eq!((reply.state().version, watch.one().await.events), (2, reply.events.clone()));
    server.stop("KILL").await;
    server = Process::start(&mut command).await;
    assert_eq!(&game.on(&server).state("a").await, reply.state());
}
