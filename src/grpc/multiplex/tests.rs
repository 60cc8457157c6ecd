//! Streams over a slow store. Its games do not exist, but each move has to ask it to learn that.

use std::time::Duration;

use futures_util::{future::join_all, stream};

use super::*;
use crate::{
    clock::Clock,
    engine::{Engine, Limits},
    grpc::admission::Admission,
    proto::{multiplex_reply::Kind as Answer, *},
    store::{Inventory, Storage},
    telemetry::Metrics,
    testing::scripted_store::{Database, ScriptedStore},
};

/// Sends each list's moves on a stream of its own, opened a `gap` after the last. Returns each stream's refusals, with
/// their tags.
async fn refusals(games: impl IntoIterator<Item = Vec<String>>, gap: Duration) -> Vec<Vec<(i64, String)>> {
    let database = Database::new(0);
    database.lock().faults.delay = 100;
    let storage = Storage::Shared(Arc::new(ScriptedStore::new(&database)));
    let engine = Engine::start(storage, Inventory::default(), Clock::start(), Limits::NONE);
    let (admission, meters) = (Arc::new(Admission::new()), Arc::new(Meters::new(&Metrics::new())));
    let command = |(tag, game_id)| {
        let play = r#move::Game::Golf(GolfMove { kind: Some(golf_move::Kind::Flip(0)) });
        let (player_id, r#move) = ("a".into(), Some(Move { game: Some(play) }));
        let request = MakeMoveRequest { game_id, player_id, r#move, ..Default::default() };
        MultiplexCommand { tag, kind: Some(multiplex_command::Kind::MakeMove(request)) }
    };
    let refusal = |MultiplexReply { tag, kind }| match kind {
        Some(Answer::Error(error)) => (tag, error.reason),
        other => panic!("{other:?}"),
    };
    join_all((0..).zip(games).map(|(nth, games)| {
        let (engine, admission, meters) = (engine.clone(), admission.clone(), meters.clone());
        let request = MultiplexRequest { commands: (0..).zip(games).map(command).collect() };
        let runner = Runner { engine, admission, meters, caller: Default::default() };
        async move {
            tokio::time::sleep(gap * nth).await;
            let responses = Multiplex::open(runner, stream::iter([Ok(request.into())]).boxed()).unwrap();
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
