//! ListGames' filters, and WatchGames.

use futures_util::{StreamExt, future::join_all, stream};

use crate::support::*;

super::suite!([
    games_are_found_by_label_by_player_and_by_whether_they_are_over,
    filters_meet_across_many_pages,
    a_summary_agrees_with_the_state_after_every_kind_of_change,
    a_reader_hears_of_each_matching_game_as_it_starts_changes_and_goes,
    a_page_of_the_largest_summaries_fits_a_clients_default_limit,
] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

/// Nothing is cached that need not be, so that the store's own account is what is tested.
async fn client(place: &Place) -> Client {
    serve(&["--store", &place.store, "--cache-games", "0"]).await.client
}

async fn labelled(client: &Client, id: &str, with: &[(&str, &str)], request: StartGameRequest) -> Game {
    Game::start(client, StartGameRequest { game_id: id.into(), labels: labels(with), ..request }).await
}

async fn ids(client: &Client, request: ListGamesRequest) -> String {
    list(client, request).await.into_iter().map(|game| game.game_id).collect()
}

fn with(pairs: &[(&str, &str)]) -> ListGamesRequest {
    ListGamesRequest { labels: labels(pairs), page_size: 2, ..Default::default() }
}

async fn games_are_found_by_label_by_player_and_by_whether_they_are_over(place: Place) {
    let client = &client(&place).await;
    let (cup, high) = (("cup", "spring"), ("stake", ""));
    let one = labelled(client, "1", &[cup, high], golf(&["p", "q", "r"], 9)).await;
    let two = labelled(client, "2", &[cup], golf(&["p", "cup"], 9)).await;
    let three = labelled(client, "3", &[("cup", "autumn"), high], golf(&["q", "r"], 9)).await;
    labelled(client, "4", &[cup], golf(&["r"], 9)).await;
    one.remove("p").await.unwrap();
    one.resign("q").await.unwrap();
    three.replace("q", person("p")).await.unwrap();
    two.replace("p", person("s")).await.unwrap();
    two.replace("s", person("p")).await.unwrap();

    assert_eq!(
        [ids(client, with(&[cup])).await, ids(client, with(&[high])).await, ids(client, with(&[cup, high])).await],
        ["124", "13", "1"]
    );
    for (player, include_departed, pairs, finished, expected) in [
        ("", false, &[][..], Some(true), "1"),
        ("", false, &[cup], Some(false), "24"),
        ("p", false, &[], None, "23"),
        ("p", true, &[], None, "123"),
        ("p", true, &[], Some(true), "1"),
        ("p", true, &[high], Some(false), "3"),
        ("s", true, &[], None, "2"),
        ("s", false, &[], None, ""),
        ("q", false, &[], None, "1"),
    ] {
        let request = ListGamesRequest { player_id: player.into(), include_departed, finished, ..with(pairs) };
        assert_eq!(ids(client, request.clone()).await, expected, "{request:?}");
    }

    let page_token = client.clone().list_games(with(&[cup])).await.unwrap().into_inner().next_page_token;
    assert_eq!(
        reason(client.clone().list_games(ListGamesRequest { page_token, ..with(&[high]) }).await),
        "INVALID_FIELD"
    );
    // Nothing of a deleted game's lists is left for the next game with its id.
    for game in [one, two] {
        game.delete().await.unwrap();
        labelled(client, &game.id, &[], golf(&["z"], 9)).await;
    }
    for (player, expected) in [("p", "3"), ("s", "")] {
        assert_eq!(
            ids(client, ListGamesRequest { player_id: player.into(), include_departed: true, ..with(&[]) }).await,
            expected
        );
    }
}

async fn filters_meet_across_many_pages(place: Place) {
    let client = &client(&place).await;
    let start = async |nth: usize| {
        let by = [2, 3, 175].map(|divisor| (nth % divisor).to_string());
        labelled(client, &format!("{nth:03} "), &[("2", &by[0]), ("3", &by[1]), ("175", &by[2])], hokm(1)).await
    };
    join_all((0..700).map(start)).await;
    for (pairs, step) in [(&[("2", "0"), ("3", "0")][..], 6), (&[("175", "0"), ("2", "0")], 350)] {
        let expected: String = (0..700).step_by(step).map(|nth| format!("{nth:03} ")).collect();
        assert_eq!(ids(client, ListGamesRequest { page_size: 50, ..with(pairs) }).await, expected);
    }
}

async fn a_summary_agrees_with_the_state_after_every_kind_of_change(place: Place) {
    let (client, cup) = (&client(&place).await, [("cup", "spring")]);
    let game =
        labelled(client, "g", &cup, StartGameRequest { turn_timeout: millis(3_600_000), ..golf(&FOUR, 9) }).await;
    let agrees = async || assert_eq!(list(client, with(&[])).await, [summary_of(&game.state("").await, &cup)]);
    agrees().await;
    game.remove("a").await.unwrap();
    game.steps(3).await;
    agrees().await;
    game.pause().await.unwrap();
    agrees().await;
    game.resume().await.unwrap();
    game.next_round(true).await.unwrap();
    agrees().await;
    game.declare(&["c"]).await.unwrap();
    agrees().await;
}

async fn a_reader_hears_of_each_matching_game_as_it_starts_changes_and_goes(place: Place) {
    let (client, cup) = (&client(&place).await, [("cup", "spring")]);
    let truth = async || list(client, with(&cup)).await;
    let (old, other) = (labelled(client, "old", &cup, hokm(1)).await, labelled(client, "other", &[], hokm(1)).await);
    let over = labelled(client, "over", &cup, hokm(1)).await;
    over.declare(&[]).await.unwrap();
    let mut mirror = Mirror::open(client, &cup).await;
    assert_eq!(Vec::from_iter(mirror.games.keys()), ["old"]);

    over.delete().await.unwrap();
    other.step().await;
    let new = labelled(client, "new", &cup, hokm(1)).await;
    mirror.reach(&truth().await).await;
    old.step().await;
    new.resign("a").await.unwrap();
    mirror.reach(&truth().await).await;
    new.delete().await.unwrap();
    // Its id passes at once to a game that does not match.
    old.delete().await.unwrap();
    labelled(client, "old", &[], hokm(1)).await;
    mirror.reach(&[]).await;
    assert_eq!(mirror.summaries_read, 4);
}

async fn a_page_of_the_largest_summaries_fits_a_clients_default_limit(place: Place) {
    let client = &client(&place).await;
    let labels = (0..16).map(|nth| (format!("{nth:128}"), "x".repeat(128))).collect();
    let request = StartGameRequest { labels, ..hokm(1) };
    join_all((0..1_000).map(|_| Game::start(client, request.clone()))).await;
    assert_eq!(list(client, ListGamesRequest { page_size: 1_000, ..Default::default() }).await.len(), 1_000);
    assert_eq!(Mirror::open(client, &[]).await.games.len(), 1_000);
}

/// More games change on `writer` than a reader's inbox holds, while the reader on `server` reads nothing.
/// Returns by how much that server had grown meanwhile.
async fn a_stalled_reader_reaches_the_truth(server: &Process, writer: &Client) -> usize {
    const GAMES: usize = 12_000;
    let games: Vec<_> =
        stream::iter(0..GAMES).map(|_| Game::start(writer, hokm(1))).buffer_unordered(200).collect().await;
    let narrow = Client::new(endpoint(server.address).initial_stream_window_size(65_535).connect_lazy());
    let mut mirror = Mirror::open(&narrow, &[]).await;
    let resident = || if cfg!(target_os = "linux") { server.resident_bytes() } else { 0 };
    let before = resident();
    let change = async |nth: usize| {
        let game = &games[nth % GAMES];
        if (nth / GAMES).is_multiple_of(2) { game.pause().await } else { game.resume().await }.unwrap();
    };
    stream::iter(0..100_000).for_each_concurrent(200, change).await;
    games[GAMES - 1].delete().await.unwrap();
    games[GAMES - 2].declare(&[]).await.unwrap();
    Game::start(writer, hokm(1)).await;
    let grown = resident().saturating_sub(before);

    mirror.reach(&list(writer, ListGamesRequest { page_size: 1_000, ..Default::default() }).await).await;
    assert!(mirror.summaries_read < 3 * GAMES, "{} summaries were sent to it", mirror.summaries_read);
    grown
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reader_that_stalls_through_100_000_changes_reaches_the_true_state() {
    let server = Place::memory().await.run(&[]).await;
    a_stalled_reader_reaches_the_truth(&server, &server.client).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_reader_that_stalls_through_another_replicas_changes_reaches_the_true_state() {
    let place = Place::postgres_alone().await;
    let (server, writer) = tokio::join!(place.run(&[]), place.run(&[]));
    // This replica holds no game, so all that it has gained is for the reader.
    let grown = a_stalled_reader_reaches_the_truth(&server, &writer.client).await;
    println!("the replica grew by {grown} bytes");
    assert!(grown < 25_000_000, "{grown} bytes");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_reader_is_told_what_changed_while_its_replica_was_cut_off() {
    let place = Place::postgres().await;
    let proxy = Proxy::to(&place).await;
    let server = Process::start(&mut program(&["--store", &proxy.store])).await;
    let games = join_all((0..3).map(|_| Game::start(&server.client, hokm(1)))).await;
    let mut mirror = Mirror::open(&server.client, &[]).await;
    // Its connections must be gone, or the notices would only be late.
    proxy.set(Faults { refusing: true, ..Default::default() });
    let others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    place.tamper("", &format!("SELECT pg_terminate_backend(pid, 5000) {others}")).await;
    let writer = place.run(&[]).await;
    let games = Vec::from_iter(games.iter().map(|game| game.on(&writer)));
    games[0].step().await;
    games[1].delete().await.unwrap();
    games[2].declare(&[]).await.unwrap();
    Game::start(&writer.client, hokm(1)).await;
    proxy.set(Faults::default());
    mirror.reach(&list(&writer.client, ListGamesRequest::default()).await).await;
}

mod outage {
    use super::*;
    super::super::suite!([a_summary_has_the_deadline_that_an_outage_moved] on folder, #[ignore = "needs PostgreSQL"] postgres);
}

async fn a_summary_has_the_deadline_that_an_outage_moved(place: Place) {
    let mut server = place.run(&[]).await;
    let game =
        Game::start(&server.client, StartGameRequest { turn_timeout: millis(3_600_000), ..golf_in_play() }).await;
    let before = game.state("").await.turn_deadline;
    server.stop("KILL").await;
    wait(1_000).await;
    let server = place.run(&[]).await;
    let listed = list(&server.client, with(&[])).await;
    assert_eq!(listed, [summary_of(&game.on(&server).state("").await, &[])]);
    assert_ne!(listed[0].turn_deadline, before);
}

/// Statements are planned once, here while the tables are nearly empty.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn relisting_a_game_reads_no_more_of_the_index_among_many() {
    let place = Place::postgres().await;
    let server = place.run(&[]).await;
    let database = connect(&place.store).await;
    database.batch_execute("SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off").await.unwrap();
    for others in [0, 100_000] {
        let fill = format!("INSERT INTO croupier_listings SELECT '', nth FROM generate_series(1, {others}) AS nth");
        let game = Game::start(&server.client, hokm(1)).await;
        database.batch_execute(&fill).await.unwrap();
        let work = format!("SELECT croupier_relist('{}', '{{a}}', '{{b}}', true); DELETE FROM croupier_games", game.id);
        let read = async || {
            let blocks = "SELECT pg_stat_get_xact_blocks_fetched('croupier_listings_pkey'::regclass)";
            database.query_one(blocks, &[]).await.unwrap().get::<_, i64>(0)
        };
        database.batch_execute("BEGIN").await.unwrap();
        let before = read().await;
        database.batch_execute(&work).await.unwrap();
        let blocks = read().await - before;
        assert!((1..150).contains(&blocks), "{blocks} blocks");
        database.batch_execute("COMMIT").await.unwrap();
    }
}
