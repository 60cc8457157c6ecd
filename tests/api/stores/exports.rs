//! ExportGame and ImportGame.

use std::fs;

use tonic::codec::CompressionEncoding::Gzip;

use super::sample;
use crate::support::*;

super::suite!([
    a_game_goes_on_in_another_engine_as_it_would_have,
    a_finished_game_is_kept_from_its_arrival_and_gets_no_second_result,
    an_import_expires_once_it_has_been_here_long_enough,
    an_imported_turn_has_a_fresh_clock,
    a_turn_that_was_under_way_starts_afresh_even_if_it_was_paused,
    an_import_is_safe_to_repeat,
    a_copy_is_a_new_game_and_waits_for_its_original_to_end,
    a_game_that_is_cut_back_meets_the_same_shuffles,
    an_export_may_be_larger_than_any_other_request,
] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

/// With a store, it forgets each game at once, so that all that it answers has been stored.
async fn engine(place: &Place) -> Client {
    serve(&["--store", &place.store, "--cache-games", "0"]).await.client
}

async fn ids(client: &Client, request: ListGamesRequest) -> Vec<String> {
    list(client, request).await.into_iter().map(|game| game.game_id).collect()
}

async fn a_game_goes_on_in_another_engine_as_it_would_have(place: Place) {
    let (here, there) = (serve(&[]).await.client, engine(&place).await);
    for (nth, request) in every_game().into_iter().enumerate() {
        let (game_id, labels, leaver) =
            (format!("game-{nth}"), labels(&[("nth", &nth.to_string())]), format!("leaver-{nth}"));
        let seed = (nth % 2 == 0).then_some(7);
        let request = StartGameRequest { game_id, request_id: "start".into(), labels: labels.clone(), seed, ..request };
        let original = Game::start(&here, request.clone()).await;
        original.steps(5).await;
        original.replace("b", person(&leaver)).await.unwrap();
        original.replace(&leaver, person("b")).await.unwrap();
        let play = MakeMoveRequest {
            request_id: "move".into(),
            ..original.some_move(&original.state("").await).await.unwrap()
        };
        let reply = original.send(play.clone()).await.unwrap();

        let game = Game::import(&there, &original.export().await, "", None).await.unwrap();
        for viewer in ["", "a", "b"] {
            assert_eq!(game.history(viewer).await, original.history(viewer).await);
        }
        assert_eq!(game.send(play).await.unwrap(), reply);
        assert_eq!(Game::start(&there, request).await.version().await, reply.state().version);
        assert_eq!(ids(&there, ListGamesRequest { labels, ..Default::default() }).await, [&*game.id]);
        let left = ListGamesRequest { player_id: leaver, ..Default::default() };
        assert_eq!(ids(&there, left.clone()).await, [""; 0]);
        assert_eq!(ids(&there, ListGamesRequest { include_departed: true, ..left }).await, [&*game.id]);
        assert_eq!(game.step().await.unwrap().events, original.step().await.unwrap().events);
        // Only a seeded game's next deal is settled beforehand.
        if seed.is_some() {
            let with_next_deal = async |game: &Game| {
                game.next_round(true).await.unwrap();
                game.step().await.unwrap();
                Vec::from_iter(game.history("a").await.into_iter().map(|view| view.events))
            };
            assert_eq!(with_next_deal(&game).await, with_next_deal(&original).await);
        }
        game.declare(&[]).await.unwrap();
    }
    assert_eq!(Results::so_far(&there, "").await.len(), every_game().len());
}

async fn a_finished_game_is_kept_from_its_arrival_and_gets_no_second_result(place: Place) {
    let client = serve(&["--store", &place.store, "--keep-finished", "1h"]).await.client;
    let game =
        Game::import(&client, &fs::read("tests/stored/export-2/golf-over.bin").unwrap(), "", None).await.unwrap();
    let state = game.state("").await;
    assert!(state.phase() == Phase::GameOver && instant(state.update_time) < now() - 3_600_000);
    // A store looks for expired games each second.
    wait(1_500).await;
    assert_eq!(ids(&client, ListGamesRequest { finished: Some(true), ..Default::default() }).await, [&*game.id]);
    game.delete().await.unwrap();
    assert_eq!(Results::so_far(&client, "").await, []);
}

async fn an_import_expires_once_it_has_been_here_long_enough(place: Place) {
    let client = serve(&["--store", &place.store, "--keep-finished", "2s", "--cache-games", "0"]).await.client;
    Game::import(&client, &fs::read("tests/stored/export-2/golf-over.bin").unwrap(), "", None).await.unwrap();
    eventually("its expiry", async || ids(&client, ListGamesRequest::default()).await.is_empty().then_some(())).await;
}

async fn a_turn_that_was_under_way_starts_afresh_even_if_it_was_paused(place: Place) {
    let client = engine(&place).await;
    for is_paused in [false, true] {
        let clocks = StartGameRequest { turn_timeout: millis(60_000), time_bank: millis(20_000), ..golf_in_play() };
        let original = start(clocks).await;
        wait(600).await;
        original.play(&original.state("").await.current_player_id, draw()).await.unwrap();
        if is_paused {
            original.pause().await.unwrap();
        }
        let (export, began) = (original.export().await, now());
        let game = Game::import(&client, &export, "", None).await.unwrap();
        if is_paused {
            game.resume().await.unwrap();
        }
        let turn_began = instant(game.state("").await.turn_deadline) - 80_000;
        assert!((began - 100..now() + 100).contains(&turn_began), "{} ms early", began - turn_began);
    }
}

async fn an_imported_turn_has_a_fresh_clock(place: Place) {
    let (client, began) = (engine(&place).await, now());
    let game = Game::import(&client, &fs::read("tests/stored/export-2/hokm.bin").unwrap(), "", None).await.unwrap();
    let state = game.state("").await;
    assert!(instant(state.update_time) < began - 3_600_000, "the clock has moved since it arrived");
    // It has 30 s a turn and an untouched bank of 60 s, and was exported long ago.
    assert!((began - 1_000..now() + 1_000).contains(&(instant(state.turn_deadline) - 90_000)), "{state:?}");
    assert_eq!(list(&client, ListGamesRequest::default()).await[0].turn_deadline, state.turn_deadline);
    let moved = game.step().await.unwrap();
    assert_eq!((moved.actor(), &moved.state().time_banks), (Actor::Player, &state.time_banks));
    assert_eq!(game.state("").await.time_banks, state.time_banks);

    let hurried = StartGameRequest { turn_timeout: millis(1_000), ..never_pausing(golf_in_play()) };
    let export = start(hurried).await.export().await;
    let game = Game::import(&client, &export, "", Some(1)).await.unwrap();
    assert_eq!(game.watch("", Some(1)).await.unwrap().one().await.actor(), Actor::Clock);
}

async fn an_import_is_safe_to_repeat(place: Place) {
    let client = engine(&place).await;
    let clocked = StartGameRequest { request_id: "start".into(), turn_timeout: millis(60_000), ..golf_in_play() };
    let clocked = StartGameRequest { game_id: "game".into(), ..clocked };
    let game = Game::start(&serve(&[]).await.client, clocked.clone()).await;
    let request = ImportGameRequest { game: game.export().await, request_id: "import".into(), ..Default::default() };
    let send = async |request: &ImportGameRequest| {
        client.clone().import_game(request.clone()).await.map(|reply| reply.into_inner())
    };
    let game = Game { client: client.clone(), id: game.id };

    let (first, racing) = tokio::join!(send(&request), send(&request));
    game.step().await;
    assert_eq!([racing.unwrap(), send(&request).await.unwrap()], [(); 2].map(|()| first.clone().unwrap()));
    assert_eq!(reason(send(&ImportGameRequest { version: Some(1), ..request.clone() }).await), "REQUEST_ID_REUSED");
    assert_eq!(reason(send(&ImportGameRequest { request_id: "other".into(), ..request.clone() }).await), "GAME_EXISTS");
    game.delete().await.unwrap();
    assert_eq!(reason(send(&request).await), "GAME_EXISTS");
    assert_eq!(reason(client.clone().start_game(clocked).await), "GAME_EXISTS");
    // Its start is now a past one here, which does not keep the game itself out.
    send(&ImportGameRequest { request_id: "anew".into(), ..request }).await.unwrap();
}

async fn a_copy_is_a_new_game_and_waits_for_its_original_to_end(place: Place) {
    let client = engine(&place).await;
    let original =
        Game::start(&client, StartGameRequest { seed: None, labels: labels(&[("stake", "50")]), ..golf(&FOUR, 1) })
            .await;
    let play = MakeMoveRequest { request_id: "flip".into(), ..original.move_request("a", flip(0)) };
    original.send(play.clone()).await.unwrap();
    let export = original.export().await;
    assert_eq!(reason(Game::import(&client, &export, "copy", None).await.map(drop)), "ORIGINAL_IN_PLAY");
    let staged = Game::import(&serve(&[]).await.client, &export, "staged", None).await.unwrap().export().await;
    for id in ["", "copy-of-a-copy"] {
        assert_eq!(reason(Game::import(&client, &staged, id, None).await.map(drop)), "ORIGINAL_IN_PLAY");
    }
    original.declare(&[]).await.unwrap();
    assert_eq!(reason(Game::import(&client, &export, "copy", Some(3)).await.map(drop)), "VERSION_AHEAD");
    assert_eq!(reason(Game::import(&client, &export, "", Some(1)).await.map(drop)), "GAME_EXISTS");

    let copy = Game::import(&client, &export, "copy", None).await.unwrap();
    let as_it_was = original.state_at("a", 2).await.unwrap();
    assert!(!as_it_was.fixed_deal);
    assert_eq!(copy.state("a").await, GameState { game_id: "copy".into(), fixed_deal: true, ..as_it_was });
    let again = MakeMoveRequest { request_id: play.request_id, ..copy.move_request("a", flip(1)) };
    assert_eq!(copy.send(again).await.unwrap().state().version, 3);
    copy.declare(&[]).await.unwrap();
    let results = Results::so_far(&client, "").await;
    assert_eq!(Vec::from_iter(results.iter().map(|(result, _)| result.labels.len())), [1, 0]);
}

async fn a_game_that_is_cut_back_meets_the_same_shuffles(place: Place) {
    let play = async |game: &Game| {
        let mut events = Vec::new();
        for _ in 0..45 {
            let player = game.state("").await.current_player_id;
            events.extend(
                [game.play(&player, draw()).await, game.play(&player, discard()).await]
                    .map(|view| view.unwrap().events),
            );
        }
        events.push(game.next_round(true).await.unwrap().events);
        events
    };
    let rules = GolfRules { rounds: Some(2), initial_flips: Some(0), ..Default::default() };
    let original = start(StartGameRequest { seed: None, ..golf_with(&["a", "b"], rules) }).await;
    let events = play(&original).await;
    assert!(format!("{events:?}").contains("Reshuffled"));
    let copy = Game::import(&engine(&place).await, &original.export().await, "", Some(1)).await.unwrap();
    assert_eq!((copy.version().await, copy.state("").await.fixed_deal), (1, true));
    assert_eq!(play(&copy).await, events);
}

async fn an_export_may_be_larger_than_any_other_request(place: Place) {
    let (original, mut holder) = (start(golf_in_play()).await, "a".to_owned());
    for nth in 0..800 {
        let id = format!("{nth:0>128}");
        original.replace(&holder, Player { name: id.clone(), ..person(&id) }).await.unwrap();
        holder = id;
    }
    let (client, export) = (engine(&place).await, original.export().await);
    assert!(export.len() > 256 * 1_024);
    for (client, id) in [(client.clone(), "plain"), (client.send_compressed(Gzip), "zipped")] {
        assert_eq!(Game::import(&client, &export, id, None).await.unwrap().version().await, 801);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_not_a_whole_export_is_refused_by_name_and_changes_nothing() {
    let (client, export) = (serve(&[]).await.client, start(golf_in_play()).await.export().await);
    let refusal = async |bytes: &[u8]| Game::import(&client, bytes, "", None).await.err().unwrap();
    for length in 0..export.len() {
        let (short, mut altered) = (refusal(&export[..length]).await, export.clone());
        assert!(short.message().contains(if length < 13 { "is not an export" } else { "cut short" }), "{short}");
        altered[length] ^= 1;
        assert_eq!(
            [short, refusal(&altered).await].map(|refusal| reason(Err::<(), _>(refusal))),
            ["INVALID_EXPORT"; 2]
        );
    }
    assert!(refusal(&[&export[..], b"\n"].concat()).await.message().contains("altered"));
    assert!(refusal(&vec![0; 61 << 20]).await.message().ends_with("the most is 62914560"));
    assert!(refusal(&vec![0; 65 << 20]).await.message().starts_with("the request is larger than"));

    let mut newer = export[..export.len() - 4].to_vec();
    newer[8] += 1;
    assert_eq!(reason(Err::<(), _>(refusal(&sealed("", 0, &newer)).await)), "NEEDS_NEWER_RELEASE");
    assert_eq!(list(&client, ListGamesRequest::default()).await, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn exports_and_imports_are_audited() {
    let mut engine = Process::start(&mut program(&[])).await;
    let game = Game::start(&engine.client, StartGameRequest { game_id: "g".into(), ..golf_in_play() }).await;
    Game::import(&engine.client, &game.export().await, "copy", None).await.err().unwrap();
    Game::import(&engine.client, b"no export", "", None).await.err().unwrap();
    engine.stop("TERM").await;
    let log = engine.log();
    assert!(log.contains(r#"action="ExportGame" game="g" outcome="OK""#), "{log}");
    assert!(log.contains(r#"action="ImportGame" game="copy" outcome="FAILED_PRECONDITION""#), "{log}");
    assert!(log.contains(r#"action="ImportGame" game="" outcome="INVALID_ARGUMENT""#), "{log}");
}

#[tokio::test(flavor = "multi_thread")]
async fn every_game_that_an_earlier_release_stored_can_be_carried() {
    for format in ["1", "2", "2-schema-3", "2-schema-4"] {
        let place = Place::folder().await;
        sample::install(&place, format).await;
        let (here, there) = (serve(&["--store", &place.store]).await.client, serve(&[]).await.client);
        let ids = pages(&here, "", 0).await.concat();
        assert!(!ids.is_empty());
        for id in ids {
            let original = Game { client: here.clone(), id };
            let game = Game::import(&there, &original.export().await, "", None).await.unwrap();
            let (history, expected) = (game.history("a").await, original.history("a").await);
            assert!(
                history.iter().zip(&expected).all(|(view, expected)| view.events == expected.events),
                "{}",
                game.id
            );
            assert_eq!(history.len(), expected.len(), "{}", game.id);
        }
    }
}
