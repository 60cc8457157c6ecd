//! The floor: a bare tonic server with the engine's runtime, allocator and transport settings. It
//! answers with copies of messages that the engine once sent, in turn.

use std::{
    collections::HashMap,
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use parking_lot::RwLock;
use prost::Message;
use rand::seq::IndexedRandom;
use tokio::{net::TcpListener, sync::mpsc};
use tonic::{Request, Response, Status};

use self::generated::game_engine_server::{GameEngine, GameEngineServer};
use crate::{process::Process, proto::*, transport};

mod generated {
    use tonic_prost::ProstCodec as Codec;

    use crate::proto as messages;

    include!(concat!(env!("OUT_DIR"), "/server/croupier.v1.rs"));
}

/// Starts this program again as the floor, to answer calls with `replies` and feed watches with `pushes`.
pub async fn start(replies: Vec<View>, pushes: Vec<View>) -> Process {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    // A sample that stays in the processor's cache, since misses would make the floor look higher than it is.
    let sample = |views: Vec<View>| views.sample(&mut rand::rng(), 100).cloned().collect();
    let canned = [replies, pushes]
        .map(|views| WatchTableResponse { views: sample(views), hidden: None }.encode_length_delimited_to_vec());
    std::fs::write(&file, canned.concat()).expect("the canned messages");
    Process::start(Command::new(std::env::current_exe().expect("this program")).arg("--floor").arg(file.path())).await
}

pub fn serve(canned: &str) {
    let mut bytes = &std::fs::read(canned).expect("the canned messages")[..];
    let mut read = || Canned {
        views: WatchTableResponse::decode_length_delimited(&mut bytes).expect("messages").views,
        next: AtomicUsize::new(0),
    };
    let floor = Floor { replies: read(), pushes: read(), watches: RwLock::default() };
    tokio::runtime::Runtime::new().expect("a runtime").block_on(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port");
        eprintln!("address={}", listener.local_addr().expect("an address"));
        let serving =
            transport::server().serve_with_incoming(GameEngineServer::new(floor), transport::connections(listener));
        serving.await.expect("a server");
    });
}

struct Canned {
    views: Vec<View>,
    next: AtomicUsize,
}

impl Canned {
    fn next(&self) -> View {
        self.views[self.next.fetch_add(1, Ordering::Relaxed) % self.views.len()].clone()
    }
}

struct Floor {
    replies: Canned,
    pushes: Canned,
    watches: RwLock<HashMap<String, Vec<mpsc::UnboundedSender<View>>>>,
}

type Reply<T> = Result<Response<T>, Status>;

macro_rules! floor {
    (changes: $($change:ident($asked:ident) -> $answer:ident),+; unused: $($unused:ident($request:ty) -> $reply:ty),+) => {
        #[tonic::async_trait]
        impl GameEngine for Floor {
            type WatchGameStream = BoxStream<'static, Result<WatchGameResponse, Status>>;
            type WatchTableStream = stream::Empty<Result<WatchTableResponse, Status>>;
            type MultiplexStream = stream::Empty<Result<MultiplexResponse, Status>>;
            type WatchGamesStream = stream::Empty<Result<WatchGamesResponse, Status>>;
            type WatchResultsStream = stream::Empty<Result<WatchResultsResponse, Status>>;

            $(async fn $change(&self, request: Request<$asked>) -> Reply<$answer> {
                for watch in self.watches.read().get(&request.get_ref().game_id).into_iter().flatten() {
                    watch.send(self.pushes.next()).ok();
                }
                let View { state, events } = self.replies.next();
                Ok(Response::new($answer { state, events }))
            })+

            async fn get_state(&self, _: Request<GetStateRequest>) -> Reply<GetStateResponse> {
                Ok(Response::new(GetStateResponse { state: self.replies.next().state, ..Default::default() }))
            }

            async fn watch_game(&self, request: Request<WatchGameRequest>) -> Reply<Self::WatchGameStream> {
                let (watch, mut pushed) = mpsc::unbounded_channel();
                self.watches.write().entry(request.into_inner().game_id).or_default().push(watch);
                let views = stream::poll_fn(move |context| pushed.poll_recv(context));
                Ok(Response::new(views.map(|View { state, events }| Ok(WatchGameResponse { state, events })).boxed()))
            }

            $(async fn $unused(&self, _: Request<$request>) -> Reply<$reply> {
                Err(Status::unimplemented("the benchmark does not call this"))
            })+
        }
    };
}

floor! {
    changes:
        start_game(StartGameRequest) -> StartGameResponse,
        deal_first_batch(DealFirstBatchRequest) -> DealFirstBatchResponse,
        make_move(MakeMoveRequest) -> MakeMoveResponse,
        start_next_round(StartNextRoundRequest) -> StartNextRoundResponse;
    unused:
        select_trump(SelectTrumpRequest) -> SelectTrumpResponse,
        remove_player(RemovePlayerRequest) -> RemovePlayerResponse,
        replace_player(ReplacePlayerRequest) -> ReplacePlayerResponse,
        export_game(ExportGameRequest) -> ExportGameResponse,
        import_game(ImportGameRequest) -> ImportGameResponse,
        cut_deck(CutDeckRequest) -> CutDeckResponse,
        add_player(AddPlayerRequest) -> AddPlayerResponse,
        resign(ResignRequest) -> ResignResponse,
        end_game(EndGameRequest) -> EndGameResponse,
        pause_game(PauseGameRequest) -> PauseGameResponse,
        resume_game(ResumeGameRequest) -> ResumeGameResponse,
        watch_games(WatchGamesRequest) -> Self::WatchGamesStream,
        watch_results(WatchResultsRequest) -> Self::WatchResultsStream,
        watch_table(WatchTableRequest) -> Self::WatchTableStream,
        multiplex(tonic::Streaming<MultiplexRequest>) -> Self::MultiplexStream,
        suggest_move(SuggestMoveRequest) -> SuggestMoveResponse,
        list_games(ListGamesRequest) -> ListGamesResponse,
        describe_games(DescribeGamesRequest) -> DescribeGamesResponse,
        delete_game(DeleteGameRequest) -> DeleteGameResponse
}
