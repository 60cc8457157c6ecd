//! Streams over a store that is slow, or fails.

use std::time::Duration;

use futures_util::future::join_all;

use super::*;
use crate::{
    engine::{Engine, Limits},
    games::{Options, golf},
    grpc::admission::Admission,
    proto::{multiplex_reply::Kind as Answer, *},
    store::{Inventory, Storage},
    system::clock::Clock,
    table::{Setup, testing::setup},
    telemetry::Metrics,
    testing::scripted_store::{Database, ScriptedStore},
};

fn runner(engine: &Arc<Engine>) -> Runner {
    let (admission, meters) = (Arc::new(Admission::new(engine.memory())), Arc::new(Meters::new(&Metrics::new())));
    Runner { engine: engine.clone(), admission, meters, caller: Default::default() }
}

fn flip(tag: i64, game_id: String, player: &str, place: i32) -> MultiplexCommand {
    let play = r#move::Game::Golf(GolfMove { kind: Some(golf_move::Kind::Flip(place)) });
    let (request_id, r#move) = (format!("{player} {place}"), Some(Move { game: Some(play) }));
    let request = MakeMoveRequest { game_id, request_id, player_id: player.into(), r#move, ..Default::default() };
    MultiplexCommand { tag, kind: Some(multiplex_command::Kind::MakeMove(request)), resume: false }
}

/// Sends each list's moves on a stream of its own, opened a `gap` after the last. The games do not exist, but each
/// move has to ask the store to learn that. Returns each stream's refusals, with their tags.
async fn refusals(games: impl IntoIterator<Item = Vec<String>>, gap: Duration) -> Vec<Vec<(i64, String)>> {
    let database = Database::new(0);
    database.lock().faults.delay = 100;
    let storage = Storage::Shared(Arc::new(ScriptedStore::new(&database)));
    let engine = Engine::start(storage, Inventory::default(), Clock::start(), Limits::NONE);
    let shared = runner(&engine);
    let command = |(tag, game_id)| flip(tag, game_id, "a", 0);
    let refusal = |MultiplexReply { tag, kind }| match kind {
        Some(Answer::Error(error)) => (tag, error.reason),
        other => panic!("{other:?}"),
    };
    join_all((0..).zip(games).map(|(nth, games)| {
        let (engine, admission, meters) = (engine.clone(), shared.admission.clone(), shared.meters.clone());
        let request = MultiplexRequest { commands: (0..).zip(games).map(command).collect() };
        let runner = Runner { engine, admission, meters, caller: Default::default() };
        async move {
            tokio::time::sleep(gap * nth).await;
            let responses = open(runner, stream::iter([Ok(request.into())]).boxed()).unwrap();
            responses
                .flat_map(|response| stream::iter(response.unwrap().decoded().replies))
                .map(refusal)
                .collect()
                .await
        }
    }))
    .await
}

#[tokio::test(start_paused = true)]
async fn a_game_with_many_commands_waiting_holds_up_no_other() {
    let games = [vec!["busy".into(); 2_000], vec!["quiet".into()]].concat();
    let replies = refusals([games], Duration::ZERO).await.remove(0);
    assert_eq!(replies.len(), 2_001);
    assert!(replies.iter().take(10).any(|&(tag, _)| tag == 2_000));
}

#[tokio::test(start_paused = true)]
async fn streams_that_together_pass_the_limit_on_calls_wait_and_are_not_refused() {
    for gap in [0, 1].map(Duration::from_millis) {
        let games = (0..30).map(|stream| (0..1_000).map(|nth| format!("{stream} {nth}")).collect());
        let replies = refusals(games, gap).await.concat();
        assert_eq!(replies.iter().filter(|(_, reason)| reason == "GAME_NOT_FOUND").count(), 30_000, "{gap:?} apart");
    }
}

#[tokio::test(start_paused = true)]
async fn no_move_overtakes_one_whose_outcome_is_unknown() {
    let database = Database::new(0);
    let storage = Storage::Shared(Arc::new(ScriptedStore::new(&database)));
    let engine = Engine::start(storage, Inventory::default(), Clock::start(), Limits::NONE);
    for id in ["halted", "other"] {
        let golf = setup(Options::Golf(golf::Options::standard(2)), 2, vec![]);
        engine.start_game(Setup { id: id.into(), ..golf }, None).await.unwrap();
    }
    let (requests, mut sent) = tokio::sync::mpsc::unbounded_channel();
    let mut responses = open(runner(&engine), stream::poll_fn(move |context| sent.poll_recv(context)).boxed()).unwrap();
    // Each move is a game, a player, a place to flip, and whether it sets `resume`. Returns the reasons, in that order.
    let mut send = async |moves: &[(&str, &str, i32, bool)]| {
        let command = |(tag, &(game, player, place, resume)): (i64, &(&str, &str, i32, bool))| MultiplexCommand {
            resume,
            ..flip(tag, game.into(), player, place)
        };
        requests.send(Ok(MultiplexRequest { commands: (0..).zip(moves).map(command).collect() }.into())).unwrap();
        let mut replies = Vec::new();
        while replies.len() < moves.len() {
            replies.extend(responses.next().await.unwrap().unwrap().decoded().replies);
        }
        replies.sort_by_key(|reply| reply.tag);
        let reason = |reply: MultiplexReply| {
            if let Some(Answer::Error(error)) = reply.kind { error.reason } else { "moved".into() }
        };
        Vec::from_iter(replies.into_iter().map(reason))
    };
    let fail_store = |fails: bool| database.lock().faults.failure = fails.into();

    let (first, second) = (("halted", "a", 0, false), ("halted", "a", 1, false));
    fail_store(true);
    assert_eq!(send(&[first]).await, ["STORE_UNAVAILABLE"]);
    fail_store(false);
    assert_eq!(send(&[second, ("other", "a", 0, false)]).await, ["STORE_UNAVAILABLE", "moved"]);
    // A new move must wait for all of those that failed, and is then too late: a has made both flips.
    let third = ("halted", "a", 2, false);
    assert_eq!(
        send(&[second, first, third, second, third]).await,
        ["STORE_UNAVAILABLE", "moved", "STORE_UNAVAILABLE", "moved", "NOT_YOUR_TURN"]
    );

    fail_store(true);
    assert_eq!(send(&[("halted", "b", 0, false)]).await, ["STORE_UNAVAILABLE"]);
    fail_store(false);
    assert_eq!(send(&[("halted", "b", 1, true), ("halted", "b", 2, false)]).await, ["moved", "moved"]);
}
