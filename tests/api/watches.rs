//! WatchGame and WatchTable.

use futures_util::{StreamExt, future::try_join_all};

use crate::support::*;

fn versions(views: &[View]) -> Vec<i32> {
    views.iter().map(|view| view.state().version).collect()
}

#[tokio::test]
async fn a_watch_opens_with_the_present_state_and_then_follows() {
    let game = start(golf_in_play()).await;
    let mut watch = game.watch("b", None).await.unwrap();
    assert_eq!(watch.one().await, View { state: Some(game.state("b").await), events: vec![] });
    // Its headers come at once, though it has nothing to say.
    let mut resumed = game.watch("b", Some(1)).await.unwrap();
    let reply = game.play("b", draw()).await.unwrap();
    assert_eq!((watch.one().await, resumed.one().await), (reply.clone(), reply));
}

#[tokio::test]
async fn a_watcher_that_drops_and_resumes_has_no_gap_and_no_repeat() {
    for request in [golf(&FOUR, 2), hokm(2)] {
        let game = start(request).await;
        let live = tokio::spawn(game.watch("c", Some(0)).await.unwrap().rest());
        let mut pieced: Vec<View> = Vec::new();
        while pieced.last().is_none_or(|view| view.state().phase() != Phase::GameOver) {
            game.steps(7).await;
            let mut watch = game.watch("c", Some(pieced.len() as i32)).await.unwrap();
            game.steps(2).await;
            pieced.extend(watch.until(game.version().await.min(pieced.len() as i32 + 8)).await);
        }
        assert_eq!(versions(&pieced), Vec::from_iter(1..=game.version().await));
        assert_eq!(pieced, live.await.unwrap());
        assert_eq!(pieced, game.watch("c", Some(0)).await.unwrap().rest().await);
    }
}

#[tokio::test]
async fn a_replay_shows_nobody_a_card_that_they_had_not_been_shown() {
    let decks = vec![Deck { cards: pack() }, Deck { cards: pack().into_iter().rev().collect() }];
    let game = start(StartGameRequest { decks, ..hokm(7) }).await;
    game.deal(false).await.unwrap();
    game.replace("c", person("successor")).await.unwrap();
    game.deal(true).await.unwrap();
    game.replace("d", person("latecomer")).await.unwrap();
    game.select_trump("b", Suit::Hearts).await.unwrap();
    let led = pack()[51];
    game.play("b", hokm_move(hokm_move::Kind::PlayCard(led))).await.unwrap();

    // Which places in each deck went to a seat, counting from the Hakem's.
    let first = |seat: usize| Vec::from_iter((seat..20).step_by(4));
    let second = |seat: usize, cards: usize| Vec::from_iter((seat..cards).step_by(4).map(|place| 51 - place));
    for (viewer, places) in [
        ("", vec![]),
        ("a", [first(3), second(3, 52)].concat()),
        ("c", first(1)),
        ("successor", [first(1), second(1, 52)].concat()),
        ("d", [first(2), second(2, 20)].concat()),
        ("latecomer", second(2, 52)),
    ] {
        let shown = pack().into_iter().enumerate().filter(|(place, card)| places.contains(place) || *card == led);
        assert_eq!(cards_in(&game.history(viewer).await), Vec::from_iter(shown.map(|(_, card)| card)), "{viewer:?}");
    }
    assert_eq!(game.history("latecomer").await[..4], game.history("").await[..4]);
}

#[tokio::test]
async fn a_card_that_leaves_with_its_holder_stays_out_of_every_other_replay() {
    let rules = GolfRules { initial_flips: Some(0), ..Default::default() };
    let game =
        start(StartGameRequest { decks: vec![Deck { cards: pack() }], ..golf_with(&["a", "b", "c"], rules) }).await;
    game.play("b", draw()).await.unwrap();
    game.remove("b").await.unwrap();
    game.replace("c", person("successor")).await.unwrap();
    assert_eq!(cards_in(&game.history("b").await), pack()[18..20]);
    for viewer in ["", "a", "c", "successor"] {
        assert_eq!(cards_in(&game.history(viewer).await), pack()[18..19], "{viewer:?}");
    }
}

#[tokio::test]
async fn each_view_of_a_table_equals_that_viewers_own_watch() {
    let game = start(hokm(1)).await;
    game.steps(9).await;
    game.replace("c", person("successor")).await.unwrap();
    game.finish().await;
    let request = WatchTableRequest { game_id: game.id.clone(), after_version: Some(0), ..Default::default() };
    let stream = game.client.clone().watch_table(request).await.unwrap().into_inner();
    let table: Vec<Vec<View>> = stream.map(|message| message.unwrap().views).collect().await;
    assert_eq!(table.len() as i32, game.version().await);
    for viewer in ["", "a", "b", "c", "successor", "d"] {
        for (views, own) in table.iter().zip(game.history(viewer).await) {
            let seat = own.state().players.iter().position(|player| player.id == viewer);
            assert_eq!((views.len(), &views[seat.map_or(0, |seat| seat + 1)]), (5, &own));
        }
    }
}

#[tokio::test]
async fn a_table_has_views_for_people_on_autopilot_but_none_for_bots() {
    let players = vec![person("a"), bot("robot", Bot::Easy), person("c"), person("d")];
    let game = start(StartGameRequest { players, ..hokm(1) }).await;
    assert_eq!(game.replace("c", bot("c", Bot::Normal)).await.unwrap().state().autopilot_ids, ["c"]);
    let request = WatchTableRequest { game_id: game.id.clone(), after_version: None, ..Default::default() };
    let first = game.client.clone().watch_table(request).await.unwrap().into_inner().message().await.unwrap().unwrap();
    assert_eq!(Vec::from_iter(first.views.iter().map(|view| &view.state().viewer_id)), ["", "a", "c", "d"]);
}

#[tokio::test]
async fn a_watcher_that_never_reads_delays_nobody_and_misses_nothing() {
    let server = serve(&[]).await;
    let game = Game::start(&server.client, golf(&FOUR, 18)).await;
    // A window this small is full after a few versions.
    let narrow = endpoint(server.address).initial_stream_window_size(1_024).connect_lazy();
    let stalled = Game { client: Client::new(narrow), ..game.clone() }.watch("a", Some(0)).await.unwrap();
    let reader = tokio::spawn(game.watch("a", Some(0)).await.unwrap().rest());
    let end = game.finish().await;
    let read = reader.await.unwrap();
    assert_eq!(versions(&read), Vec::from_iter(1..=end.version));
    assert_eq!(stalled.rest().await, read);
}

#[tokio::test]
async fn a_watch_ends_when_its_viewer_leaves_or_its_game_is_deleted() {
    let game = start(golf(&FOUR, 1)).await;
    let (leaver, mut stayer) = (game.watch("b", Some(1)).await.unwrap(), game.watch("a", Some(1)).await.unwrap());
    game.remove("b").await.unwrap();
    assert_eq!(leaver.rest().await, game.history("").await[1..]);
    assert_eq!(reason(game.watch("b", None).await), "PLAYER_NOT_FOUND");
    assert_eq!(reason(game.watch("stranger", Some(0)).await), "PLAYER_NOT_FOUND");
    assert_eq!(reason(game.watch("a", Some(3)).await), "VERSION_AHEAD");

    stayer.one().await;
    game.delete().await.unwrap();
    Game::start(&game.client, StartGameRequest { game_id: game.id.clone(), ..golf(&FOUR, 1) }).await;
    assert_eq!(reason(stayer.next().await), "GAME_NOT_FOUND");
}

#[tokio::test]
async fn a_game_takes_ten_thousand_watches_and_frees_each_that_hangs_up() {
    let server = serve(&[]).await;
    let game = Game::start(&server.client, hokm(1)).await;
    let mut watches = Vec::new();
    for _ in 0..20 {
        watches.extend(try_join_all((0..500).map(|_| game.watch("", Some(1)))).await.unwrap());
    }
    assert_eq!(reason(game.watch("", None).await), "LIMIT_REACHED");
    assert_eq!(server.metric("croupier_watches").await, Some(10_000));
    watches.truncate(1);
    eventually("the watches to close", async || (server.metric("croupier_watches").await == Some(1)).then_some(()))
        .await;
    assert_eq!(game.watch("", None).await.unwrap().one().await.state().version, 1);
}
