//! Bits that flip in a folder's files. A game may be lost, but never without a word.

use std::{fs, path::Path};

use futures_util::future::join_all;

use crate::support::*;

const PAGE: usize = 4_096;

/// Games at version 21, in a folder that was then stopped by `signal`.
async fn played(count: usize, signal: &str) -> (Place, Vec<Game>) {
    let place = Place::folder().await;
    let mut server = place.run(&[]).await;
    let games = join_all((0..count).map(|_| Game::start(&server.client, hokm(1)))).await;
    join_all(games.iter().map(|game| game.steps(20))).await;
    server.stop(signal).await;
    (place, games)
}

async fn copy_with_flip(from: &Place, file: &str, byte: usize, bit: usize) -> Place {
    let copy = Place::folder().await;
    fs::create_dir_all(&copy.store).unwrap();
    for entry in fs::read_dir(&from.store).unwrap().map(Result::unwrap) {
        let mut bytes = fs::read(entry.path()).unwrap();
        if entry.file_name() == file {
            bytes[byte] ^= 1 << bit;
        }
        fs::write(Path::new(&copy.store).join(entry.file_name()), bytes).unwrap();
    }
    copy
}

/// Whether the damage was noticed. If it was not, the game must be whole.
async fn noticed(place: &Place, game: &Game, state: &GameState, what: &str) -> bool {
    let Ok(server) = croupier::Server::bind(["--listen", "127.0.0.1:0", "--store", &place.store]).await else {
        return true;
    };
    let game = Game { client: Client::new(channel(server.local_addr())), id: game.id.clone() };
    let serving = tokio::spawn(server.serve(std::future::pending()));
    let found = game.try_state("a").await;
    serving.abort();
    match &found {
        Ok(found) => assert_eq!(found, state, "{what}"),
        Err(_) => {
            assert!(["GAME_DAMAGED", "STORE_UNAVAILABLE"].contains(&&*reason(found.clone())), "{what}: {found:?}")
        }
    }
    found.is_err()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flipped_bit_in_the_database_never_takes_a_game_back() {
    for signal in ["TERM", "KILL"] {
        let (place, games) = played(1, signal).await;
        // After a kill the game is in the log; this moves that from the WAL into the database.
        place.sqlite().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        let unharmed = copy_with_flip(&place, "", 0, 0).await;
        let state = games[0].on(&unharmed.run(&[]).await).state("a").await;

        // Each page's header and first pointers, which say what rows it has; and some of the rows.
        let bytes = fs::read(place.database_file()).unwrap();
        let wanted = |&at: &usize| at >= PAGE && (at % PAGE < 10 || bytes[at] != 0 && at % 23 == 0);
        let mut count = 0;
        for at in (0..bytes.len()).filter(wanted) {
            let copy = copy_with_flip(&place, "games.db", at, if at % PAGE < 10 { 0 } else { at % 8 }).await;
            count += usize::from(noticed(&copy, &games[0], &state, &format!("after {signal}, byte {at}")).await);
        }
        assert!(count > 30, "only {count} flips mattered");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flipped_bit_in_the_wal_stops_start_up_until_the_loss_is_accepted() {
    let (place, games) = played(10, "KILL").await;
    let wal = fs::metadata(place.database_file() + "-wal").unwrap().len() as usize;
    let copy = copy_with_flip(&place, "games.db-wal", wal * 3 / 4, 0).await;
    for _ in 0..2 {
        let line = refusal(&mut program(&["--store", &copy.store])).await;
        assert!(line.contains("acknowledged changes cannot be read") && line.contains("accept-loss"), "{line}");
    }
    assert_eq!(
        fs::metadata(copy.database_file() + "-wal").unwrap().len() as usize,
        wal,
        "what could be salvaged is gone"
    );
    fs::write(copy.store.clone() + "/accept-loss", "").unwrap();
    let server = copy.run(&[]).await;
    assert!(games[0].on(&server).version().await < 21);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_is_not_mistaken_for_damage() {
    let (place, files) = (Place::folder().await, Files::new());
    let mut server = place.run(&[]).await;
    let game = Game::start(&server.client, hokm(1)).await;
    game.steps(4).await;
    place.sqlite().execute("VACUUM INTO ?1", [files.path("backup.db")]).unwrap();
    game.steps(4).await;
    server.stop("KILL").await;

    fs::remove_file(place.database_file() + "-wal").unwrap();
    fs::copy(files.path("backup.db"), place.database_file()).unwrap();
    assert_eq!(game.on(&place.run(&[]).await).version().await, 5);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs sqlite3"]
async fn the_manuals_backup_command_can_be_run_again() {
    let (place, files) = (Place::folder().await, Files::new());
    let manual = include_str!("../../../docs/stores.md");
    let command = manual.split('`').find(|code| code.contains("VACUUM INTO")).unwrap().replace("FOLDER", &place.store);
    let server = place.run(&[]).await;
    let game = Game::start(&server.client, hokm(1)).await;
    for _ in 0..2 {
        game.steps(2).await;
        let run = tokio::process::Command::new("sh").args(["-c", &command]).current_dir(files.path("")).status();
        assert!(run.await.unwrap().success());
    }

    let restored = Place::folder().await;
    fs::create_dir_all(&restored.store).unwrap();
    fs::copy(files.path("backup.db"), restored.database_file()).unwrap();
    assert_eq!(game.on(&restored.run(&[]).await).version().await, 5);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_whose_log_is_damaged_is_refused() {
    let (place, _) = played(1, "KILL").await;
    place.tamper("DELETE FROM log WHERE seq = (SELECT max(seq) FROM log)", "").await;
    fs::remove_file(place.database_file() + "-mark").unwrap();
    assert!(refusal(&mut program(&["--store", &place.store])).await.contains("1 batches"));
}

/// Sixty games, with the first byte of one of the archive's pages changed, so that SQLite cannot read the page.
async fn with_damaged_page(which: &str) -> (Place, Vec<Game>) {
    let (place, games) = played(60, "TERM").await;
    let leaf = format!("SELECT pageno FROM dbstat WHERE name = 'archive' AND pagetype = 'leaf' ORDER BY path {which}");
    let page: u32 = place.sqlite().query_row(&leaf, [], |row| row.get(0)).unwrap();
    (copy_with_flip(&place, "games.db", (page as usize - 1) * PAGE, 0).await, games)
}

#[tokio::test(flavor = "multi_thread")]
async fn games_on_a_damaged_page_can_be_deleted_while_the_rest_play_on() {
    let (place, games) = with_damaged_page("ASC").await;
    let mut server = place.run(&[]).await;
    let mut damaged = 0;
    for game in games.iter().map(|game| game.on(&server)) {
        if game.try_state("").await.is_err() {
            game.delete().await.unwrap();
            damaged += 1;
        } else {
            game.step().await;
        }
    }
    assert!((1..30).contains(&damaged), "{damaged}");
    server.stop("TERM").await;
    assert!(!server.log().contains("has failed"), "{}", server.log());
}

#[tokio::test(flavor = "multi_thread")]
async fn damage_where_new_records_must_go_takes_the_store_down() {
    let (place, _) = with_damaged_page("DESC").await;
    let server = place.run(&[]).await;
    let game = Game::start(&server.client, hokm(1)).await;
    eventually("the store to say so", async || server.log().contains("restore a backup").then_some(())).await;
    assert_eq!((reason(game.deal(false).await), game.version().await), ("STORE_UNAVAILABLE".into(), 1));
}

/// The places in the file of the leaves of `table`, in order.
fn leaves(place: &Place, table: &str) -> Vec<usize> {
    let (database, sql) =
        (place.sqlite(), "SELECT pageno FROM dbstat WHERE name = ?1 AND pagetype = 'leaf' ORDER BY path");
    let mut select = database.prepare(sql).unwrap();
    select
        .query_map([table], |row| row.get(0))
        .unwrap()
        .map(|page: Result<u32, _>| (page.unwrap() as usize - 1) * PAGE)
        .collect()
}

async fn served<T>(place: &Place, look: impl AsyncFnOnce(Client) -> T) -> T {
    let server = croupier::Server::bind(["--listen", "127.0.0.1:0", "--store", &place.store]).await.unwrap();
    let client = Client::new(channel(server.local_addr()));
    let serving = tokio::spawn(server.serve(std::future::pending()));
    let seen = look(client).await;
    serving.abort();
    seen
}

#[tokio::test(flavor = "multi_thread")]
async fn no_flipped_bit_loses_a_result_without_a_word() {
    const RESULTS: usize = 80;
    let place = Place::folder().await;
    let mut server = place.run(&[]).await;
    for _ in 0..RESULTS {
        Game::start(&server.client, hokm(1)).await.delete().await.unwrap();
    }
    server.stop("TERM").await;
    // Reads to the end, resuming as each error says to. Returns how many results were said to be lost.
    let account_for_all = async |client: Client| {
        let (mut stream, mut read, mut lost) = (Results::open(&client, "").await.unwrap(), 0, 0);
        while read + lost < RESULTS {
            let Err(status) = stream.next().await.map(|_| read += 1) else { continue };
            let words = Vec::from_iter(status.message().split(' '));
            assert_eq!(reason(Err::<(), _>(status.clone())), "GAME_DAMAGED");
            lost += words[0].parse::<usize>().unwrap();
            stream = Results::open(&client, words.last().unwrap()).await.unwrap();
        }
        assert_eq!(read + lost, RESULTS);
        lost
    };

    let (pages, mut losses) = (leaves(&place, "results"), Vec::new());
    assert!(pages.len() >= 3);
    // Each page's kind, its count of rows, and its first pointers to them.
    for (at, bit) in
        pages.iter().flat_map(|page| [0, 4, 8, 9, 10, 11].map(|byte| page + byte)).flat_map(|at| [(at, 0), (at, 2)])
    {
        println!("byte {at}, bit {bit}");
        losses.push(served(&copy_with_flip(&place, "games.db", at, bit).await, account_for_all).await);
    }
    assert!(losses.contains(&1) && losses.iter().any(|&lost| lost > 10), "{losses:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_line_in_the_list_is_made_again_from_its_game() {
    let place = Place::folder().await;
    let mut server = place.run(&[]).await;
    let game = Game::start(&server.client, StartGameRequest { labels: labels(&[("stake", "50")]), ..hokm(1) }).await;
    game.declare(&["a", "c"]).await.unwrap();
    let sound = list(&server.client, ListGamesRequest::default()).await;
    server.stop("TERM").await;
    for damage in [
        "game = 'hokn'",
        "phase = 'game_ovez'",
        "status = x'280a'",
        "roster = CAST(replace(roster, '50', '70') AS BLOB)",
    ] {
        let copy = copy_with_flip(&place, "", 0, 0).await;
        copy.tamper(&format!("UPDATE games SET {damage}"), "").await;
        assert_eq!(
            served(&copy, async |client| list(&client, ListGamesRequest::default()).await).await,
            sound,
            "{damage}"
        );
    }
}
