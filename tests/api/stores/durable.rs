//! What the folder and PostgreSQL must both do, shown on the real program.

use std::time::Duration;

use futures_util::future::join_all;

use crate::support::*;

super::suite!([
    a_game_comes_back_whole,
    kill_9_under_load_loses_nothing_that_was_acknowledged,
    a_turn_that_ran_out_during_an_outage_gets_a_fresh_clock,
    bots_and_expiry_carry_on_after_a_restart,
    a_damaged_record_is_reported_and_takes_no_other_game_down,
    a_store_in_a_newer_format_is_refused_untouched,
    a_store_with_a_newer_schema_is_refused,
    a_newer_releases_game_is_left_alone,
    the_cache_is_bounded_and_the_games_are_not,
    clocks_and_bots_play_for_games_that_are_not_in_memory,
] on folder, #[ignore = "needs PostgreSQL"] postgres);

async fn pass(game: &Game, turns: usize) {
    for _ in 0..turns {
        let player = game.state("").await.current_player_id;
        game.play(&player, draw()).await.unwrap();
        game.play(&player, discard()).await.unwrap();
    }
}

async fn a_game_comes_back_whole(place: Place) {
    let mut server = place.run(&[]).await;
    let decks = vec![Deck { cards: pack() }, Deck { cards: pack().into_iter().rev().collect() }];
    let request = StartGameRequest {
        request_id: "start".into(),
        seed: Some(5),
        decks,
        turn_timeout: millis(3_600_000),
        ..golf_in_play()
    };
    let started = server.client.start_game(request.clone()).await.unwrap().into_inner();
    let game = Game { client: server.client.clone(), id: started.state.clone().unwrap().game_id };
    let deleted = Game::start(&server.client, hokm(1)).await;
    deleted.delete().await.unwrap();
    pass(&game, 38).await;
    let drawing = MakeMoveRequest { request_id: "draw".into(), ..game.move_request("b", draw()) };
    let drawn = game.send(drawing.clone()).await.unwrap();
    let history = game.history("b").await;
    server.stop("KILL").await;

    let mut server = place.run(&[]).await;
    let game = game.on(&server);
    // Only the deadline has moved, by the time that the restart took.
    let (state, turn_deadline) = (game.state("b").await, drawn.state().turn_deadline);
    let given_back = instant(state.turn_deadline) - instant(turn_deadline);
    assert!((0..=now() - instant(state.update_time)).contains(&given_back), "{given_back} ms");
    assert_eq!((&GameState { turn_deadline, ..state }, game.history("b").await), (drawn.state(), history));
    assert_eq!(game.send(drawing).await.unwrap(), drawn);
    assert_eq!(server.client.start_game(request.clone()).await.unwrap().into_inner(), started);
    assert_eq!(pages(&server.client, "a", 0).await, [[game.id.clone()]]);

    // The reshuffle, the second fixed deck and the shuffle after it are those of a game that never stopped.
    let unbroken = start(request).await;
    pass(&unbroken, 39).await;
    game.play("b", discard()).await.unwrap();
    let mut events = Vec::new();
    for game in [game, unbroken] {
        pass(&game, 5).await;
        game.next_round(true).await.unwrap();
        game.next_round(true).await.unwrap();
        events.push(Vec::from_iter(game.history("a").await.into_iter().map(|view| view.events)));
    }
    assert_eq!(events[0], events[1]);
}

/// A table that keeps its own account of what the engine has told it.
struct Caller {
    game: Game,
    acknowledged: Vec<(MakeMoveRequest, View)>,
    unanswered: Option<MakeMoveRequest>,
}

impl Caller {
    /// Plays until the server goes away.
    async fn play(&mut self) -> Result<(), Status> {
        loop {
            if let Some(request) = self.unanswered.clone() {
                let reply = self.game.send(request.clone()).await?;
                assert_eq!(Some(reply.state().version - 1), request.expected_version);
                self.acknowledged.push((request, reply));
                self.unanswered = None;
            }
            let state = self.game.try_state("").await?;
            if state.waiting_for.is_empty() {
                self.game.next_round(false).await?;
            } else {
                let (request_id, expected_version) = (state.version.to_string(), Some(state.version));
                self.unanswered =
                    Some(MakeMoveRequest { request_id, expected_version, ..self.game.some_move(&state).await? });
            }
        }
    }
}

async fn kill_9_under_load_loses_nothing_that_was_acknowledged(place: Place) {
    let mut server = place.run(&[]).await;
    let games = join_all((0..16).map(|_| Game::start(&server.client, golf(&FOUR, 99)))).await;
    let mut callers: Vec<_> =
        games.into_iter().map(|game| Caller { game, acknowledged: vec![], unanswered: None }).collect();
    let mut cut_short = 0;
    for kill in 0..24 {
        let load = tokio::spawn(async move {
            for outcome in join_all(callers.iter_mut().map(Caller::play)).await {
                let status = outcome.unwrap_err();
                assert!(status.details().is_empty(), "the engine refused a call: {status:?}");
            }
            callers
        });
        tokio::time::sleep(Duration::from_micros(rand::random_range(10_000..60_000))).await;
        server.stop("KILL").await;
        callers = load.await.unwrap();
        server = place.run(&[]).await;
        for caller in &mut callers {
            caller.game = caller.game.on(&server);
            cut_short += usize::from(caller.unanswered.is_some());
            for (request, reply) in caller.acknowledged.iter().rev().take(3) {
                assert!(caller.game.version().await >= reply.state().version, "after kill {kill}");
                assert_eq!(&caller.game.send(request.clone()).await.unwrap(), reply, "after kill {kill}");
            }
        }
    }
    assert!(cut_short > 20, "the kills came between calls");
    for caller in callers {
        let histories = join_all(FOUR.map(|viewer| caller.game.history(viewer))).await;
        assert!(!caller.acknowledged.is_empty());
        for (request, reply) in &caller.acknowledged {
            let seat = FOUR.iter().position(|&id| id == request.player_id).unwrap();
            assert_eq!(&histories[seat][reply.state().version as usize - 1], reply);
        }
    }
}

async fn a_turn_that_ran_out_during_an_outage_gets_a_fresh_clock(place: Place) {
    let mut server = place.run(&[]).await;
    let game = Game::start(&server.client, StartGameRequest { turn_timeout: millis(1_500), ..golf_in_play() }).await;
    let before = game.state("").await;
    server.stop("KILL").await;
    eventually("the turn to run out", async || (now() > instant(before.turn_deadline)).then_some(())).await;

    let restarted = now();
    let server = place.run(&[]).await;
    let game = game.on(&server);
    let after = game.state("").await;
    assert!(after.version == 1 && instant(after.turn_deadline) >= restarted + 1_500, "{after:?}");
    let timed_out = game.watch("", Some(1)).await.unwrap().one().await;
    assert!(
        timed_out.actor() == Actor::Clock && instant(timed_out.state().update_time) >= instant(after.turn_deadline)
    );
}

async fn bots_and_expiry_carry_on_after_a_restart(place: Place) {
    let mut server = place.run(&[]).await;
    Game::start(&server.client, hokm(1)).await;
    let request =
        StartGameRequest { players: bots(Bot::Normal), bot_delay: millis(10), auto_advance: millis(0), ..hokm(1) };
    let game = Game::start(&server.client, request).await;
    server.stop("TERM").await;

    // Listing loads no game, so the engine must find both by itself.
    let mut server = place.run(&["--keep-idle", "1s"]).await;
    eventually("one game to expire and the other to end", async || {
        let games = server.client.list_games(ListGamesRequest::default()).await.unwrap().into_inner().games;
        matches!(&games[..], [only] if only.game_id == game.id && only.phase() == Phase::GameOver).then_some(())
    })
    .await;
}

async fn a_damaged_record_is_reported_and_takes_no_other_game_down(place: Place) {
    let mut server = place.run(&[]).await;
    let mut games = Vec::new();
    for id in ["sound", "garbled", "gapped", "adrift"] {
        games.push(Game::start(&server.client, StartGameRequest { game_id: id.into(), ..hokm(1) }).await);
    }
    // A folder that is stopped archives its log, so each version gets a row of its own there too.
    for _ in 0..4 {
        server.stop("TERM").await;
        server = place.run(&[]).await;
        for game in &games {
            game.on(&server).step().await;
        }
    }
    server.stop("TERM").await;
    let folder = "
        UPDATE archive SET block = 'not even bytes' WHERE first = 3 AND game = (SELECT serial FROM games WHERE id = 'garbled');
        DELETE FROM archive WHERE first = 2 AND game = (SELECT serial FROM games WHERE id = 'gapped');
        UPDATE archive SET game = 7 WHERE first = 5 AND game = (SELECT serial FROM games WHERE id = 'adrift');";
    let postgres = folder
        .replace("block = 'not even bytes'", "record = set_byte(record, 2, 255)")
        .replace("first", "version")
        .replace(" archive", " croupier_log")
        .replace(" games", " croupier_games");
    place.tamper(folder, &postgres).await;

    let mut server = place.run(&[]).await;
    for (game, version) in games[1..].iter().zip([3, 2, 5]) {
        let refusal = game.on(&server).try_state("").await;
        let message = refusal.as_ref().unwrap_err().message().to_owned();
        assert!(message.contains(&game.id) && message.contains(&format!("version {version}")), "{message}");
        assert_eq!(reason(refusal), "GAME_DAMAGED");
        let over_it = StartGameRequest { game_id: game.id.clone(), ..hokm(1) };
        assert_eq!(reason(server.client.start_game(over_it).await), "GAME_DAMAGED");
    }
    assert_eq!(place.records().await, 19);
    assert_eq!(games[0].on(&server).finish().await.end_reason(), EndReason::PlayedOut);
    games[1].on(&server).delete().await.unwrap();
    assert_eq!(reason(games[1].on(&server).try_state("").await), "GAME_NOT_FOUND");
    server.stop("TERM").await;
    assert!(games[1..].iter().all(|game| server.log().contains(&game.id)), "{}", server.log());
}

async fn a_store_in_a_newer_format_is_refused_untouched(place: Place) {
    let mut server = place.run(&[]).await;
    Game::start(&server.client, hokm(1)).await;
    server.stop("TERM").await;
    place.tamper("PRAGMA user_version = 1000", "UPDATE croupier_meta SET format = 1000").await;
    let contents = async || {
        if place.is_postgres() {
            let all = "SELECT (SELECT xmin FROM croupier_meta)::text || (SELECT xmin FROM croupier_games)::text";
            return vec![
                connect(&place.store).await.query_one(all, &[]).await.unwrap().get::<_, String>(0).into_bytes(),
            ];
        }
        std::fs::read_dir(&place.store).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect()
    };
    let before = contents().await;
    assert!(refusal(&mut program(&["--store", &place.store])).await.contains("format 1000"));
    assert_eq!(contents().await, before);
}

async fn a_store_with_a_newer_schema_is_refused(place: Place) {
    place.run(&[]).await.stop("TERM").await;
    place.tamper("UPDATE meta SET schema = 1000", "UPDATE croupier_meta SET schema = 1000, oldest_schema = 1000").await;
    assert!(refusal(&mut program(&["--store", &place.store])).await.contains("schema 1000"));
}

async fn a_newer_releases_game_is_left_alone(place: Place) {
    let mut server = place.run(&[]).await;
    let named = |id: &str, request| StartGameRequest { game_id: id.into(), ..request };
    let clocked = StartGameRequest { turn_timeout: millis(500), ..golf_in_play() };
    let newer = [
        Game::start(&server.client, named("clocked", clocked)).await,
        Game::start(&server.client, named("idle", hokm(1))).await,
    ];
    server.stop("TERM").await;
    for game in &newer {
        // A field with the tag 99.
        place.forge(&game.id, |block| block.extend([0x98, 0x06, 1])).await;
    }

    let mut server = place.run(&["--keep-idle", "3s"]).await;
    let listed =
        async || server.client.clone().list_games(ListGamesRequest::default()).await.unwrap().into_inner().games;
    let before = listed().await;
    let known = Game::start(&server.client, hokm(1)).await;
    eventually("a game of its own to expire", async || known.try_state("").await.err()).await;
    for game in newer.map(|game| game.on(&server)) {
        let over_it = Game::try_start(&server.client, named(&game.id, hokm(1))).await.map(drop);
        let (look, watch) = (game.try_state("").await.map(drop), game.watch("", None).await.map(drop));
        for refused in [look, watch, game.play("b", draw()).await.map(drop), game.delete().await, over_it] {
            assert_eq!(
                (refused.as_ref().unwrap_err().code(), &*reason(refused)),
                (Code::Unavailable, "NEEDS_NEWER_RELEASE")
            );
        }
    }
    assert_eq!((listed().await, before.len()), (before, 2));
    server.stop("TERM").await;
    assert!(
        !server.log().contains("damaged") && server.log().matches("left to a newer release").count() == 2,
        "{}",
        server.log()
    );
}

async fn the_cache_is_bounded_and_the_games_are_not(place: Place) {
    let server = serve(&["--store", &place.store, "--cache-games", "3"]).await;
    let mut games = Vec::new();
    for _ in 0..20 {
        games.push(Game::start(&server.client, hokm(1)).await);
    }
    let mut watch = games[0].watch("", Some(1)).await.unwrap();
    let cached = async || server.metric(r#"croupier_games{kind="hokm"}"#).await;
    for version in 2..6 {
        for game in &games {
            assert_eq!(game.step().await.unwrap().state().version, version);
        }
        assert_eq!((watch.one().await.state().version, cached().await), (version, Some(4)));
        let listed = server.client.clone().list_games(ListGamesRequest::default()).await.unwrap().into_inner().games;
        assert_eq!(Vec::from_iter(listed.iter().map(|game| game.version)), [version; 20]);
    }
    drop(watch);
    eventually("the watched game to lose its place", async || (cached().await == Some(3)).then_some(())).await;
}

async fn clocks_and_bots_play_for_games_that_are_not_in_memory(place: Place) {
    let mut server = place.run(&["--cache-games", "0"]).await;
    let mut request = StartGameRequest {
        turn_timeout: millis(30),
        bot_delay: millis(1),
        auto_advance: millis(1),
        ..never_pausing(hokm(1))
    };
    (request.players[0], request.players[1]) = (bot("a", Bot::Strong), bot("b", Bot::Normal));
    join_all((0..4).map(|_| Game::start(&server.client, request.clone()))).await;
    let listed = async |server: &Process| {
        server.client.clone().list_games(ListGamesRequest::default()).await.unwrap().into_inner().games
    };
    eventually("play to begin", async || listed(&server).await.iter().all(|game| game.version > 8).then_some(())).await;
    server.stop("KILL").await;

    let server = place.run(&["--cache-games", "0"]).await;
    let ended = async || listed(&server).await.iter().filter(|game| game.phase() == Phase::GameOver).count() == 4;
    eventually("the games to end", async || ended().await.then_some(())).await;
}
