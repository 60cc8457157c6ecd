//! `croupier copy`.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    os::{fd::OwnedFd, unix::net::UnixStream},
};

use futures_util::future::join_all;

use super::sample;
use crate::support::*;

super::suite!([
    a_folder_is_copied_whole_and_left_as_it_was,
    a_store_is_copied_whole_into_a_folder,
    a_store_of_several_pages_is_copied_whole,
    a_store_in_use_is_refused_and_so_is_a_target_with_games,
    a_target_with_only_a_result_is_refused,
    a_copy_that_is_killed_is_not_served_until_it_has_been_run_again,
    an_earlier_releases_store_is_copied_without_being_migrated,
    a_damaged_game_is_copied_as_it_is,
] on folder, #[ignore = "needs PostgreSQL"] postgres);

/// Returns what it printed.
async fn copy(from: &Place, to: &Place) -> String {
    let output = program(&["copy", &from.store, &to.store]).output().await.unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{log}");
    log
}

/// Every byte of a folder, or every row of a database.
async fn contents(place: &Place) -> BTreeMap<String, Vec<u8>> {
    if !place.is_postgres() {
        let files = fs::read_dir(&place.store).unwrap().map(|file| file.unwrap().path());
        return files.map(|path| (path.display().to_string(), fs::read(&path).unwrap())).collect();
    }
    let sql = "SELECT tablename::text, query_to_xml('SELECT * FROM ' || tablename, true, false, '')::text
               FROM pg_tables WHERE tablename LIKE 'croupier%'";
    let tables = connect(&place.store).await.query(sql, &[]).await.unwrap();
    tables.iter().map(|row| (row.get(0), row.get::<_, String>(1).into())).collect()
}

/// All that the API shows of a store, but for the deadlines, which the copy moves on.
async fn everything(client: &Client) -> String {
    let mut all = format!("{:?}", Results::so_far(client, "").await);
    let searches = [
        ListGamesRequest::default(),
        ListGamesRequest { labels: labels(&[("cup", "spring")]), ..Default::default() },
        ListGamesRequest { player_id: "b".into(), finished: Some(false), ..Default::default() },
        ListGamesRequest { player_id: "b".into(), include_departed: true, ..Default::default() },
    ];
    for search in searches {
        let found = list(client, search).await.into_iter().map(|game| GameSummary { turn_deadline: None, ..game });
        all += &format!("\n{:?}", Vec::from_iter(found));
    }
    for id in pages(client, "", 0).await.concat() {
        all += &format!("\n{:?}", Game { client: client.clone(), id }.history("a").await);
    }
    all
}

async fn is_copied_whole(from: Place, to: Place) {
    let mut old = from.run(&[]).await;
    for (nth, request) in every_game().into_iter().enumerate() {
        let labels = labels(&[("cup", ["spring", "autumn"][nth % 2])]);
        let game = Game::start(&old.client, StartGameRequest { labels, ..request }).await;
        game.steps(6).await;
        match nth % 3 {
            0 => drop(game.replace("b", person("heir")).await.unwrap()),
            1 => drop(game.declare(&[]).await.unwrap()),
            _ => {}
        }
    }
    let [gone, kept] = ["gone", "kept"].map(|id| StartGameRequest { request_id: id.into(), ..golf_in_play() });
    Game::start(&old.client, gone.clone()).await.delete().await.unwrap();
    let game = Game::start(&old.client, kept.clone()).await;
    let play = MakeMoveRequest { request_id: "draw".into(), ..game.move_request("b", draw()) };
    let (reply, expected) = (game.send(play.clone()).await.unwrap(), everything(&old.client).await);
    let cursor = Results::so_far(&old.client, "").await.pop().unwrap().1;
    // On PostgreSQL, this one's result has yet to be given its number.
    let last = Game::start(&old.client, golf_in_play()).await;
    last.delete().await.unwrap();
    let clocked =
        Game::start(&old.client, StartGameRequest { turn_timeout: millis(2_500), ..never_pausing(golf_in_play()) })
            .await;
    old.stop("KILL").await;

    let before = contents(&from).await;
    assert!(copy(&from, &to).await.contains("games=9 results="));
    assert!(contents(&from).await == before);
    wait(2_500).await;
    let (restarted, new) = (now(), to.run(&[]).await);
    let by_clock = clocked.on(&new).watch("", Some(1)).await.unwrap().one().await;
    assert!(instant(by_clock.state().update_time) >= restarted + 2_400, "the outage cost the turn its time");

    assert_eq!(game.on(&new).send(play).await.unwrap(), reply);
    assert_eq!(Game::start(&new.client, kept).await.id, game.id);
    assert_eq!(reason(Game::try_start(&new.client, gone).await.map(drop)), "GAME_EXISTS");
    clocked.on(&new).delete().await.unwrap();
    let later =
        Vec::from_iter(Results::so_far(&new.client, &cursor).await.into_iter().map(|(result, _)| result.game_id));
    // The first is of the game that told the earlier reader that it had them all.
    assert_eq!(later[1..], [last.id, clocked.id]);
    let found = everything(&new.client).await;
    let ((results, games), (earlier, expected)) = (found.split_once('\n').unwrap(), expected.split_once('\n').unwrap());
    assert!(games == expected && results.starts_with(earlier.trim_end_matches(']')));
}

async fn a_folder_is_copied_whole_and_left_as_it_was(to: Place) {
    is_copied_whole(Place::folder().await, to).await;
}

async fn a_store_is_copied_whole_into_a_folder(from: Place) {
    is_copied_whole(from, Place::folder().await).await;
}

/// A page holds 2,000 results or past starts, or 1,000 of a database's games. Reading the target back cannot show a page that was never read.
async fn a_store_of_several_pages_is_copied_whole(from: Place) {
    const GONE: usize = 2_100;
    const KEPT: usize = 1_100;
    let (mut old, to) = (from.run(&[]).await, Place::folder().await);
    let starts =
        Vec::from_iter((0..GONE + KEPT).map(|nth| StartGameRequest { request_id: nth.to_string(), ..hokm(1) }));
    let (gone, kept) = starts.split_at(GONE);
    for batch in gone.chunks(100) {
        join_all(batch.iter().map(async |start| Game::start(&old.client, start.clone()).await.delete().await.unwrap()))
            .await;
    }
    for batch in kept.chunks(100) {
        join_all(batch.iter().map(|start| Game::start(&old.client, start.clone()))).await;
    }
    let (results, games) = (Results::so_far(&old.client, "").await, pages(&old.client, "", 0).await.concat());
    assert_eq!((results.len(), games.len()), (GONE, KEPT));
    old.stop("TERM").await;

    copy(&from, &to).await;
    let new = to.run(&[]).await;
    assert!(pages(&new.client, "", 0).await.concat() == games);
    assert!(Results::so_far(&new.client, "").await.starts_with(&results));
    for batch in gone.chunks(100) {
        for again in join_all(batch.iter().map(|start| Game::try_start(&new.client, start.clone()))).await {
            assert_eq!(reason(again.map(drop)), "GAME_EXISTS");
        }
    }
}

/// A stopped store with one game, `g`.
async fn with_a_game(place: Place) -> Place {
    let mut engine = place.run(&[]).await;
    Game::start(&engine.client, StartGameRequest { game_id: "g".into(), ..golf_in_play() }).await.steps(2).await;
    engine.stop("TERM").await;
    place
}

async fn a_store_in_use_is_refused_and_so_is_a_target_with_games(place: Place) {
    let (source, unused) = (with_a_game(Place::folder().await).await, Place::folder().await);
    let refused = async |from: &str, to: &str| refusal(&mut program(&["copy", from, to])).await;
    assert!(refused(&place.store, &unused.store).await.contains(" has no "));
    let mut engine = place.run(&[]).await;
    for (from, to, which) in [(&place, &unused, "FROM"), (&source, &place, "TO")] {
        let line = refused(&from.store, &to.store).await;
        assert!(line.starts_with(&format!("croupier: {which}: ")) && line.contains("is in use"), "{line}");
    }
    assert!(!fs::exists(&unused.store).unwrap());
    assert!(refused("memory", &unused.store).await.contains("ends with its process"));

    // One that has been served, but has never held a game, is empty.
    engine.stop("TERM").await;
    copy(&source, &place).await;
    let before = contents(&place).await;
    assert!(refused(&source.store, &place.store).await.contains("is not empty"));
    assert!(refused(&place.store, &place.store).await.contains("TO is FROM"));
    assert!(refused(&source.store, &format!("{}/new/inner", source.store)).await.contains("lies inside it"));
    assert!(contents(&place).await == before);
    fs::create_dir_all(&unused.store).unwrap();
    fs::write(format!("{}/notes.txt", unused.store), "mine").unwrap();
    assert!(refused(&source.store, &unused.store).await.contains("is not empty"));
    assert_eq!(contents(&unused).await.len(), 1);
}

async fn a_target_with_only_a_result_is_refused(to: Place) {
    let from = with_a_game(Place::folder().await).await;
    let refused = async || refusal(&mut program(&["copy", &from.store, &to.store])).await;
    let mut engine = to.run(&[]).await;
    Game::start(&engine.client, hokm(1)).await.delete().await.unwrap();
    engine.stop("TERM").await;
    assert!(refused().await.contains("is not empty"));

    // On PostgreSQL, a result is kept in another table once it has been read.
    let mut engine = to.run(&[]).await;
    assert_eq!(Results::so_far(&engine.client, "").await.len(), 1);
    engine.stop("TERM").await;
    assert!(refused().await.contains("is not empty"));
}

async fn a_copy_that_is_killed_is_not_served_until_it_has_been_run_again(to: Place) {
    let from = with_a_game(Place::folder().await).await;
    // Its log is full, so it stops at the first line of its progress.
    let (mut log, _unread) = UnixStream::pair().unwrap();
    log.set_nonblocking(true).unwrap();
    while log.write(b".").is_ok() {}
    log.set_nonblocking(false).unwrap();
    let mut copying =
        program(&["copy", &from.store, &to.store]).stderr(OwnedFd::from(log)).kill_on_drop(true).spawn().unwrap();
    eventually("the copy to begin", async || match to.is_postgres() {
        true => (to.count("SELECT count(to_regclass('croupier_copy_unfinished'))").await == 1).then_some(()),
        false => fs::exists(format!("{}/games.db-new", to.store)).unwrap().then_some(()),
    })
    .await;
    let is_refused =
        async || refusal(&mut program(&["--store", &to.store])).await.contains("a copy that has not finished");
    assert!(is_refused().await);
    copying.kill().await.unwrap();
    assert!(is_refused().await);
    assert!(
        refusal(&mut program(&["copy", &to.store, &Place::folder().await.store])).await.contains("has not finished")
    );

    copy(&from, &to).await;
    let engine = to.run(&[]).await;
    assert_eq!(Game { client: engine.client.clone(), id: "g".into() }.version().await, 3);
}

async fn an_earlier_releases_store_is_copied_without_being_migrated(place: Place) {
    for format in ["1", "2", "2-schema-3"] {
        if place.is_postgres() {
            place.tamper("", "DROP SCHEMA public CASCADE; CREATE SCHEMA public").await;
        } else {
            fs::remove_dir_all(&place.store).ok();
        }
        sample::install(&place, format).await;
        let (before, to) = (contents(&place).await, Place::folder().await);
        copy(&place, &to).await;
        assert!(contents(&place).await == before);
        let (mut old, new) =
            (place.run(&["--keep-results", "forever"]).await, to.run(&["--keep-results", "forever"]).await);
        assert!(everything(&new.client).await == everything(&old.client).await, "format {format}");
        old.stop("TERM").await;
    }
}

async fn a_damaged_game_is_copied_as_it_is(from: Place) {
    let (from, to) = (with_a_game(from).await, Place::folder().await);
    // The block is a format's byte, and then "garbled".
    from.tamper(
        "UPDATE archive SET block = x'02676172626c6564'",
        "UPDATE croupier_log SET record = 'garbled' WHERE version = 2",
    )
    .await;
    assert!(copy(&from, &to).await.contains("some games are damaged"));
    assert!(contents(&to).await.values().any(|file| file.array_windows().any(|bytes| bytes == b"garbled")));
    let engine = to.run(&[]).await;
    assert_eq!(reason(Game { client: engine.client.clone(), id: "g".into() }.try_state("").await), "GAME_DAMAGED");
}
