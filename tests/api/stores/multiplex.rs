//! Multiplex, where the store makes a difference.

use crate::support::*;

super::suite!([
    each_view_is_that_viewers_own_watch,
    one_games_commands_take_effect_in_order_and_a_refusal_stops_none,
    a_broken_stream_is_resumed_with_no_gap_repeat_or_double_move,
    a_client_that_sends_without_reading_is_held_back_and_holds_up_nobody,
] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

mod at_shutdown {
    use crate::support::*;

    crate::stores::suite!([each_move_that_was_read_is_stored_or_refused] on folder, #[ignore = "needs PostgreSQL"] postgres);

    async fn each_move_that_was_read_is_stored_or_refused(place: Place) {
        // The signal races the moves, so it may take another try for some to be left.
        for _ in 0..5 {
            if moves_made_before_shutdown(&place).await < 2_499 {
                return;
            }
        }
        panic!("shutdown never cut the moves short");
    }

    async fn moves_made_before_shutdown(place: &Place) -> usize {
        let mut server = place.run(&[]).await;
        let game = Game::start(&server.client, golf_in_play()).await;
        let mut stream = Multiplex::open(&server.client).await;
        stream.send((0..2_500).map(|nth| (nth, Ask::MakeMove(game.idle_move(nth))))).await;
        assert_eq!(stream.one().await, (0, moved(2)));
        let (exit, answers) = tokio::join!(server.stop("TERM"), stream.take(2_499));
        assert!(exit.success());
        let made = answers.iter().take_while(|&(&nth, answer)| *answer == [moved(nth as i32 + 2)]).count();
        assert!(answers.values().skip(made).all(|answer| error_of(&answer[0]).1 == "SHUTTING_DOWN"));

        let mut server = place.run(&[]).await;
        assert_eq!(game.on(&server).version().await, made as i32 + 2);
        assert!(server.stop("TERM").await.success());
        made
    }
}

async fn each_view_is_that_viewers_own_watch(place: Place) {
    let client = serve(&["--store", &place.store]).await.client;
    let for_two = hokm_for(2, HokmRules { target_points: Some(1), ..Default::default() });
    for request in [golf(&FOUR, 1), hokm(1), for_two, verifiable(pasur(3, 1))] {
        let viewers =
            Vec::from_iter([String::new()].into_iter().chain(request.players.iter().map(|player| player.id.clone())));
        let (game, mut stream) = (Game::start(&client, request).await, Multiplex::open(&client).await);
        let watches = (0..).zip(&viewers).map(|(tag, viewer)| (tag, game.ask_game(viewer, Some(0))));
        stream.send(watches.chain([(-1, game.ask_table(Some(0)))])).await;
        let mut mover = Multiplex::open(&client).await;
        let versions = loop {
            let state = game.state("").await;
            if state.waiting_for.is_empty() {
                let None = game.step().await else { continue };
                break state.version as usize;
            }
            mover.send([(0, Ask::MakeMove(game.some_move(&state).await.unwrap()))]).await;
            assert_eq!(mover.one().await, (0, moved(state.version + 1)));
        };

        let mut answers = stream.take((viewers.len() + 1) * (versions + 1)).await;
        assert!(answers.values_mut().all(|answers| answers.pop() == Some(ended())));
        for (nth, viewer) in viewers.iter().enumerate() {
            let own = game.history(viewer).await;
            assert_eq!(Vec::from_iter(answers[&(nth as i64)].iter().flat_map(views_of)), own);
            assert_eq!(Vec::from_iter(answers[&-1].iter().map(|table| views_of(table).remove(nth))), own);
        }
    }
}

async fn one_games_commands_take_effect_in_order_and_a_refusal_stops_none(place: Place) {
    let client = serve(&["--store", &place.store]).await.client;
    let (game, mut stream) = (Game::start(&client, golf_in_play()).await, Multiplex::open(&client).await);
    let moves = |range: std::ops::Range<i64>| range.map(|nth| (nth, Ask::MakeMove(game.idle_move(nth))));
    let between = [(-1, game.ask_move("a", draw())), (-2, game.ask_game("", None))];
    stream.send(moves(0..100).chain(between).chain(moves(100..150))).await;
    stream.send(moves(150..200)).await;

    let answers = stream.take(200 + 1 + 101).await;
    assert!((0..200).all(|nth| answers[&nth] == [moved(nth as i32 + 2)]));
    assert_eq!(error_of(&answers[&-1][0]), (Code::FailedPrecondition, "NOT_YOUR_TURN"));
    let seen = answers[&-2].iter().flat_map(views_of).map(|view| view.state().version);
    assert_eq!(Vec::from_iter(seen), Vec::from_iter(101..=201));
}

async fn a_broken_stream_is_resumed_with_no_gap_repeat_or_double_move(place: Place) {
    let server = serve(&["--store", &place.store]).await;
    let game = Game::start(&server.client, golf_in_play()).await;
    let (mut answered, mut seen) = (0, Vec::<View>::new());
    for replies in 1.. {
        // A game remembers 64 request ids, so no more moves than that are ever in doubt.
        let mut stream = Multiplex::open(&Client::new(channel(server.address))).await;
        let in_doubt = (answered..300.min(answered + 40)).map(|nth| (nth, Ask::MakeMove(game.idle_move(nth))));
        let expected = in_doubt.clone().count() + 301.min(answered as usize + 41) - seen.len();
        if expected == 0 {
            break;
        }
        stream.send([(-1, game.ask_table(Some(seen.len() as i32)))].into_iter().chain(in_doubt)).await;
        for _ in 0..expected.min(replies) {
            match stream.one().await {
                (-1, table) => seen.push(views_of(&table).remove(0)),
                reply => (assert_eq!(reply, (answered, moved(answered as i32 + 2))), answered += 1).0,
            }
        }
    }
    assert_eq!((game.version().await, seen), (301, game.history("").await));
}

async fn a_client_that_sends_without_reading_is_held_back_and_holds_up_nobody(place: Place) {
    const MOST: i64 = 2_000_000;
    let server = place.run(&[]).await;
    let game = Game::start(&server.client, golf_in_play()).await;
    let (before, mut stream) = (server.resident_bytes(), Multiplex::open(&Client::new(channel(server.address))).await);
    // Each watch has a message at once, and each move takes the game's lock to be refused.
    let lot = |first: i64| {
        let watches = (first..first + 100).flat_map(|tag| [(tag, game.ask_table(None)), (tag, cancel())]);
        commands(watches.chain((first + 100..first + 200).map(|tag| (tag, game.ask_move("a", draw())))))
    };
    let (requests, mut sent) = (stream.requests.take().unwrap(), 0);
    while let Ok(room) = tokio::time::timeout(std::time::Duration::from_secs(2), requests.reserve()).await {
        room.unwrap().send(lot(sent));
        sent += 200;
        assert!(sent < MOST, "the engine goes on reading");
    }
    assert!(server.resident_bytes() < before + 40_000_000);
    game.replace("a", person("a")).await.unwrap();

    // On PostgreSQL each refusal asks the database, so reading them all would take long.
    if place.is_postgres() {
        return;
    }
    drop(requests);
    let mut last_replies = 0;
    while let Some((_, answer)) = stream.next().await.unwrap() {
        last_replies += i64::from(!matches!(answer, Answer::Table(_)));
    }
    assert_eq!(last_replies, sent);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_move_that_meets_a_locked_row_is_not_overtaken() {
    let place = Place::postgres().await;
    let replica = place.run(&[]).await;
    let (game, mut stream) =
        (Game::start(&replica.client, golf(&["a", "b"], 1)).await, Multiplex::open(&replica.client).await);
    let flips = || {
        let request = |nth: i32| MakeMoveRequest { request_id: nth.to_string(), ..game.move_request("a", flip(nth)) };
        [0, 1].map(|nth| (nth.into(), Ask::MakeMove(request(nth))))
    };
    let blocker = connect(&place.store).await;
    blocker.batch_execute("BEGIN; SELECT FROM croupier_games FOR UPDATE").await.unwrap();
    stream.send(flips()).await;
    assert_eq!(error_of(&stream.one().await.1).1, "STORE_UNAVAILABLE");
    blocker.batch_execute("ROLLBACK").await.unwrap();
    assert_eq!(error_of(&stream.one().await.1).1, "STORE_UNAVAILABLE");
    stream.send(flips()).await;
    assert_eq!([stream.one().await, stream.one().await], [(0, moved(2)), (1, moved(3))]);
}
