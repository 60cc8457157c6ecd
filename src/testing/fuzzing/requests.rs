//! Sequences of calls to the service, on one game.

use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use prost::Message;
use tonic::{Request, Status};
use tonic_types::StatusExt;

use super::Input;
use crate::{
    cards::Key,
    engine::{Engine, Limits, Retention},
    grpc::{
        generated::game_engine_server::GameEngine,
        service::Service,
        wire::{render_rules, requests::start_game},
    },
    proto::*,
    store::{Inventory, Storage},
    system::clock::Clock,
    table::{Setup, testing::assert_playable},
    telemetry::Metrics,
};

const GAME: &str = "g";
const IDS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "x", "croupier:bot-2"];

/// Runs the calls that `input` describes.
pub fn requests(input: &[u8]) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    // Unconstrained, so that bots and clocks move only when the input lets time pass.
    runtime.block_on(tokio::task::coop::unconstrained(async {
        let limits = Limits { max_games: 2, keep: Retention { idle: Some(200), finished: Some(100) }, ..Limits::NONE };
        let engine = Engine::start(Storage::memory(u64::MAX), Inventory::default(), Clock::start(), limits);
        let service = Service::new(engine, &Metrics::new());
        let input = &mut Input(input);
        while !input.0.is_empty() {
            step(&service, input).await;
        }
        if let Some(end) = state(&service, "").await {
            let watch = WatchTableRequest {
                game_id: GAME.into(),
                after_version: Some(0),
                open_hands: true,
                ..Default::default()
            };
            let mut replay = service.watch_table(Request::new(watch)).await.unwrap().into_inner();
            let last = replay.by_ref().skip(end.version as usize - 1).next().await.unwrap().unwrap();
            assert_eq!(last.decoded().views[0].state, Some(end));
        }
    }));
}

async fn state(service: &Service, viewer: &str) -> Option<GameState> {
    let request = GetStateRequest { game_id: GAME.into(), player_id: viewer.into(), ..Default::default() };
    service.get_state(Request::new(request)).await.ok()?.into_inner().state
}

/// Lays raw protobuf over a sound request, one time in four.
fn garble<T: Message>(mut request: T, input: &mut Input<'_>) -> Request<T> {
    let length = input.byte();
    if length.is_multiple_of(4) {
        request.merge(input.take(usize::from(length / 4))).ok();
    }
    Request::new(request)
}

/// Strong bots would take all of the fuzzer's time.
fn weaken(player: &mut Player) {
    if player.bot() == Bot::Strong {
        player.set_bot(Bot::Easy);
    }
}

fn start_request(input: &mut Input<'_>) -> Request<StartGameRequest> {
    let (options, count) = input.table();
    let players = IDS[..count].iter().map(|&id| Player { id: id.into(), ..Default::default() }).collect();
    let verifiable_deals = input.byte().is_multiple_of(3);
    let mut pause =
        || input.one_of(&[None, Some(0), Some(20_000_000)])?.map(|nanos| prost_types::Duration { seconds: 0, nanos });
    let sound = StartGameRequest {
        game_id: GAME.into(),
        seed: (!verifiable_deals).then_some(0),
        verifiable_deals,
        players,
        rules: Some(render_rules(&options)),
        turn_timeout: pause(),
        bot_delay: pause(),
        auto_advance: pause(),
        ..Default::default()
    };
    let (bits, clock) = (input.byte(), sound.turn_timeout.filter(|timeout| timeout.nanos > 0));
    let max_timeouts = clock.map_or(0, |_| i32::from(bits % 4));
    let absence = Absence {
        max_timeouts,
        on_timeouts: if max_timeouts > 0 { (bits / 4 % 3).into() } else { 0 },
        pause_when_empty: Some(bits & 64 != 0),
        leaving_resigns: bits & 128 != 0,
        max_pause: clock.filter(|_| bits & 96 == 96),
        max_away: sound.bot_delay,
    };
    let sound = StartGameRequest { absence: Some(absence), time_bank: clock.filter(|_| bits & 16 != 0), ..sound };
    let mut request = garble(sound, input);
    request.get_mut().players.iter_mut().for_each(weaken);
    request
}

/// A game with verifiable deals can have no seed. It is given a fixed key all the same, so that a run can be repeated.
async fn start(service: &Service, input: &mut Input<'_>) -> Result<(), Status> {
    let request = start_request(input);
    if !request.get_ref().verifiable_deals {
        return service.start_game(request).await.map(drop);
    }
    let (setup, receipt) = start_game(request.get_ref(), service.engine.storage().secret(), service.engine.games())?;
    Ok(service.engine.start_game(Setup { key: Key::from_seed(0), ..setup }, receipt).await.map(drop)?)
}

/// Sends a move between the opening of a watch and its cancelling, and reads for as long as there is anything to read.
async fn multiplex(service: &Service, play: MakeMoveRequest, input: &mut Input<'_>) {
    use multiplex_command::{Cancel, Kind};
    let watch =
        WatchTableRequest { game_id: GAME.into(), after_version: input.one_of(&[0, 1, 9]), ..Default::default() };
    let kinds = [Kind::WatchTable(watch), Kind::MakeMove(play), Kind::Cancel(Cancel {})];
    let commands = kinds
        .into_iter()
        .map(|kind| MultiplexCommand { tag: (input.byte() % 3).into(), kind: Some(kind), resume: false })
        .collect();
    let request = garble(MultiplexRequest { commands }, input).into_inner();
    let mut responses = service.open_multiplex(Default::default(), stream::iter([Ok(request.into())]).boxed()).unwrap();
    while let Some(Some(Ok(response))) = responses.next().now_or_never() {
        for reply in response.decoded().replies {
            assert!(
                !matches!(&reply.kind, Some(multiplex_reply::Kind::Error(error)) if error.reason.is_empty()),
                "{reply:?}"
            );
        }
    }
}

async fn step(service: &Service, input: &mut Input<'_>) {
    let before = state(service, "").await;
    let (game_id, flag) = (String::from(GAME), input.byte());
    let request_id = if flag < 64 { (flag % 8).to_string() } else { String::new() };
    let waiting = before.as_ref().and_then(|state| input.one_of(&state.waiting_for)).filter(|_| flag % 16 != 15);
    let player_id = waiting.unwrap_or_else(|| IDS[usize::from(flag / 32)].into());

    macro_rules! call {
        ($method:ident($type:ident { $($field:ident $(: $value:expr)?),* })) => {{
            #[allow(clippy::needless_update)]
            let request = $type { $($field $(: $value)?,)* ..Default::default() };
            service.$method(garble(request, input)).await.map(drop)
        }};
    }
    let outcome: Result<(), Status> = match input.byte() {
        _ if before.is_none() => start(service, input).await,
        0..=3 => start(service, input).await,
        4..=19 => call!(deal_first_batch(DealFirstBatchRequest { game_id, request_id, redeal: flag > 240 })),
        20..=35 => call!(start_next_round(StartNextRoundRequest { game_id, request_id, abandon_round: flag > 240 })),
        36..=39 => call!(select_trump(SelectTrumpRequest { game_id, request_id, player_id, suit: (flag % 6).into() })),
        40..=42 => call!(remove_player(RemovePlayerRequest { game_id, request_id, player_id })),
        43..=50 => {
            let successor = Player {
                id: input.one_of(&IDS).unwrap_or_default().into(),
                bot: (flag % 3).into(),
                name: String::new(),
            };
            let sound = ReplacePlayerRequest {
                game_id,
                request_id,
                player_id,
                successor: Some(successor),
                expected_version: None,
            };
            let mut request = garble(sound, input);
            request.get_mut().successor.iter_mut().for_each(weaken);
            service.replace_player(request).await.map(drop)
        }
        51..=53 => call!(get_state(GetStateRequest {
            game_id,
            player_id,
            version: (flag % 2 == 0).then_some(i32::from(flag / 8))
        })),
        54..=56 => call!(watch_game(WatchGameRequest { game_id, player_id, after_version: Some(flag.into()) })),
        57..=59 => call!(list_games(ListGamesRequest { player_id })),
        60 => call!(delete_game(DeleteGameRequest { game_id })),
        // A hint waits for another thread, and bots may move meanwhile.
        61 if flag == 0 => return call!(suggest_move(SuggestMoveRequest { game_id, player_id })).unwrap_or(()),
        62..=69 => return tokio::time::sleep(Duration::from_millis(flag.into())).await,
        70 => call!(resign(ResignRequest { game_id, request_id, player_id })),
        71 if flag < 128 => call!(end_game(EndGameRequest { game_id, request_id, winner_ids: vec![player_id] })),
        72..=73 => call!(pause_game(PauseGameRequest { game_id, request_id })),
        74..=85 => call!(resume_game(ResumeGameRequest { game_id, request_id })),
        86..=93 => {
            let player = Some(Player { id: input.one_of(&IDS).unwrap_or_default().into(), ..Default::default() });
            let mut request = garble(AddPlayerRequest { game_id, request_id, player, ..Default::default() }, input);
            request.get_mut().player.iter_mut().for_each(weaken);
            service.add_player(request).await.map(drop)
        }
        94 => call!(watch_games(WatchGamesRequest {})),
        95 => call!(watch_results(WatchResultsRequest { after_cursor: format!("{flag:032x}") })),
        96..=107 => {
            let proof = before.as_ref().and_then(|state| state.deal_proof.clone()).unwrap_or_default();
            call!(cut_deck(CutDeckRequest {
                game_id,
                request_id,
                player_id,
                cut: vec![flag],
                commitment: proof.commitment
            }))
        }
        108..=123 => {
            let r#move = state(service, &player_id).await.and_then(|state| input.one_of(&state.legal_moves));
            multiplex(service, MakeMoveRequest { game_id, request_id, player_id, r#move, ..Default::default() }, input)
                .await;
            return;
        }
        _ => {
            let r#move = state(service, &player_id).await.and_then(|state| input.one_of(&state.legal_moves));
            call!(make_move(MakeMoveRequest { game_id, request_id, player_id, r#move }))
        }
    };

    let after = state(service, "").await;
    if let Err(status) = outcome {
        assert!(
            status.get_details_error_info().is_some() && !status.message().contains(char::is_control),
            "{status:?}"
        );
        assert_eq!(after, before);
    } else if let (Some(before), Some(after)) = (before, after) {
        assert!(after == before || after.version == before.version + 1);
        assert_playable(&service.engine.read(GAME, |table| Ok(table.clone())).await.unwrap());
    }
}
