//! The calls of `GameEngine`: parse, ask the engine, render.

use std::sync::Arc;

use futures_util::{
    TryFutureExt,
    stream::{self, BoxStream, StreamExt},
};
use prost::Message;
use tokio::task::spawn_blocking;
use tonic::{Request, Response, Status, Streaming};

use super::{
    admission::Admission,
    generated::{game_engine_server::GameEngine, messages::*},
    multiplex,
    watching::Watching,
    wire::{
        Viewpoint, cursor, describe_games,
        fields::{self, game_id, traced},
        paging::Page,
        render,
        requests::{self, ChangeRequest},
        text,
    },
};
use crate::{
    engine::{Engine, Error, News, Update, contain},
    table::{Change, Command, Table},
    telemetry::{Caller, Metrics, trace_id},
};

pub struct Service {
    pub engine: Arc<Engine>,
    pub(super) admission: Arc<Admission>,
    commands: Arc<multiplex::Meters>,
}

/// The gate puts this among a request's extensions.
#[derive(Clone)]
pub(super) struct TokenName(pub Arc<str>);

type Reply<T> = Result<Response<T>, Status>;
type Stream<T> = BoxStream<'static, Result<T, Status>>;

fn caller<T>(request: &Request<T>) -> Caller {
    let token = request.extensions().get().map(|TokenName(name)| name.clone());
    Caller { token, trace_id: trace_id(request.metadata().as_ref()).map(String::from) }
}

/// A message for each version that a watch reaches. Nothing is made until the transport asks for it.
fn follow<T: Send + 'static>(watching: Watching, respond: fn(&Watching, &Update) -> T) -> Response<Stream<T>> {
    let versions = stream::try_unfold(Box::new(watching), move |mut watching| async move {
        let Some(update) = watching.watch.next().await? else { return Ok(None) };
        Ok(Some((contain(|| respond(&watching, &update))?, watching)))
    });
    Response::new(versions.boxed())
}

/// The reply to a change. Each has the fields of a `View`.
trait ChangeResponse: Sized {
    fn from_view(view: View) -> Self;

    /// A move is answered with its player's view, and any other change with a spectator's.
    fn to(change: &Change, mover: Option<&str>) -> Response<Self> {
        Response::new(Self::from_view(Viewpoint::new(&change.table, mover).view(Some(&change.entry))))
    }
}

macro_rules! change_responses {
    ($($response:ident),+) => {$(
        impl ChangeResponse for $response {
            fn from_view(View { state, events }: View) -> Self {
                Self { state, events }
            }
        }
    )+};
}

change_responses! {
    StartGameResponse, CutDeckResponse, DealFirstBatchResponse, SelectTrumpResponse, MakeMoveResponse,
    StartNextRoundResponse, RemovePlayerResponse, ReplacePlayerResponse, AddPlayerResponse, ResignResponse,
    EndGameResponse, PauseGameResponse, ResumeGameResponse
}

impl Service {
    pub fn new(engine: Arc<Engine>, metrics: &Metrics) -> Self {
        Self {
            admission: Arc::new(Admission::new(engine.memory())),
            engine,
            commands: Arc::new(multiplex::Meters::new(metrics)),
        }
    }

    async fn change<T: ChangeResponse>(&self, asked: Request<impl ChangeRequest>) -> Reply<T> {
        let (id, request) = asked.get_ref().parse()?;
        let (mover, audited) = match &request.command {
            Command::Move { player, .. } | Command::Say { player, .. } => (Some(player.clone()), None),
            Command::Declare { .. } => (None, Some("EndGame")),
            Command::Deal { redeal: true } => (None, Some("DealFirstBatch.redeal")),
            Command::NextRound { abandon: true } => (None, Some("StartNextRound.abandon_round")),
            _ => (None, None),
        };
        let change = match audited {
            None => self.engine.change(traced(id), request).await?,
            // Boxed, or every move's future would have room for both.
            Some(action) => {
                caller(&asked).audit(action, id, Box::pin(self.engine.change(traced(id), request)).err_into()).await?
            }
        };
        Ok(T::to(&change, mover.as_deref()))
    }

    /// Multiplex, from any source of requests.
    pub fn open_multiplex(
        &self,
        caller: Caller,
        requests: Stream<MultiplexRequest>,
    ) -> Result<Stream<MultiplexResponse>, Status> {
        let (engine, admission, meters) = (self.engine.clone(), self.admission.clone(), self.commands.clone());
        Ok(multiplex::open(multiplex::Runner { engine, admission, meters, caller }, requests)?)
    }
}

#[tonic::async_trait]
impl GameEngine for Service {
    type WatchGameStream = Stream<WatchGameResponse>;
    type WatchTableStream = Stream<WatchTableResponse>;
    type MultiplexStream = Stream<MultiplexResponse>;
    type WatchGamesStream = Stream<WatchGamesResponse>;
    type WatchResultsStream = Stream<WatchResultsResponse>;

    async fn start_game(&self, request: Request<StartGameRequest>) -> Reply<StartGameResponse> {
        let (setup, receipt) =
            requests::start_game(request.get_ref(), self.engine.storage().secret(), self.engine.games())?;
        if request.get_ref().validate_only {
            return Ok(Response::new(StartGameResponse::default()));
        }
        traced(&setup.id);
        let change = self.engine.start_game(setup, receipt).await?;
        Ok(StartGameResponse::to(&change, None))
    }

    async fn cut_deck(&self, request: Request<CutDeckRequest>) -> Reply<CutDeckResponse> {
        self.change(request).await
    }

    async fn deal_first_batch(&self, request: Request<DealFirstBatchRequest>) -> Reply<DealFirstBatchResponse> {
        self.change(request).await
    }

    async fn select_trump(&self, request: Request<SelectTrumpRequest>) -> Reply<SelectTrumpResponse> {
        self.change(request).await
    }

    async fn make_move(&self, request: Request<MakeMoveRequest>) -> Reply<MakeMoveResponse> {
        self.change(request).await
    }

    async fn start_next_round(&self, request: Request<StartNextRoundRequest>) -> Reply<StartNextRoundResponse> {
        self.change(request).await
    }

    async fn remove_player(&self, request: Request<RemovePlayerRequest>) -> Reply<RemovePlayerResponse> {
        self.change(request).await
    }

    async fn replace_player(&self, request: Request<ReplacePlayerRequest>) -> Reply<ReplacePlayerResponse> {
        self.change(request).await
    }

    async fn add_player(&self, request: Request<AddPlayerRequest>) -> Reply<AddPlayerResponse> {
        self.change(request).await
    }

    async fn resign(&self, request: Request<ResignRequest>) -> Reply<ResignResponse> {
        self.change(request).await
    }

    async fn end_game(&self, request: Request<EndGameRequest>) -> Reply<EndGameResponse> {
        self.change(request).await
    }

    async fn pause_game(&self, request: Request<PauseGameRequest>) -> Reply<PauseGameResponse> {
        self.change(request).await
    }

    async fn resume_game(&self, request: Request<ResumeGameRequest>) -> Reply<ResumeGameResponse> {
        self.change(request).await
    }

    async fn get_state(&self, request: Request<GetStateRequest>) -> Reply<GetStateResponse> {
        let request = request.into_inner();
        let (id, viewer) = (game_id(&request.game_id)?, fields::optional_id("player_id", request.player_id)?);
        let state = match fields::past_version(request.version)? {
            Some(version) => {
                let table = Box::pin(self.engine.table_at(id, version, viewer.as_deref())).await?;
                Viewpoint::new(&table, viewer.as_deref()).state()
            }
            None => {
                let look = |table: &Table| {
                    Ok(Viewpoint { table, viewer: viewer.map(|id| table.seat_of(&id)).transpose()? }.state())
                };
                self.engine.read(id, look).await?
            }
        };
        let text = if request.as_text { text::table(&state, text::Style::Plain) } else { String::new() };
        Ok(Response::new(GetStateResponse { state: Some(state), text }))
    }

    async fn watch_game(&self, request: Request<WatchGameRequest>) -> Reply<Self::WatchGameStream> {
        Ok(follow(Watching::game(&self.engine, request.into_inner(), true).await?, Watching::game_response))
    }

    async fn watch_table(&self, request: Request<WatchTableRequest>) -> Reply<Self::WatchTableStream> {
        let watching = Watching::table(&self.engine, &caller(&request), request.into_inner(), true).await?;
        Ok(follow(watching, Watching::table_response))
    }

    async fn multiplex(&self, request: Request<Streaming<MultiplexRequest>>) -> Reply<Self::MultiplexStream> {
        Ok(Response::new(self.open_multiplex(caller(&request), request.into_inner().boxed())?))
    }

    async fn suggest_move(&self, request: Request<SuggestMoveRequest>) -> Reply<SuggestMoveResponse> {
        let request = request.get_ref();
        let id = game_id(&request.game_id)?;
        fields::id("player_id", &request.player_id)?;
        let hint = self.engine.suggest(id, &request.player_id, fields::past_version(request.version)?).await?;
        Ok(Response::new(render::hint(hint)))
    }

    async fn export_game(&self, request: Request<ExportGameRequest>) -> Reply<ExportGameResponse> {
        let id = game_id(&request.get_ref().game_id)?;
        let (game, charge) = caller(&request).audit("ExportGame", id, self.engine.export(id).err_into()).await?;
        let mut reply = Response::new(ExportGameResponse { game });
        // The gate holds it until the reply has been sent.
        reply.extensions_mut().insert(Arc::new(charge));
        Ok(reply)
    }

    async fn import_game(&self, request: Request<ImportGameRequest>) -> Reply<ImportGameResponse> {
        let caller = caller(&request);
        let import = spawn_blocking(|| requests::import_game(request.into_inner())).await.map_err(Error::from)?;
        let id = import.as_ref().map_or("".into(), |import| import.id.clone());
        let table = caller.audit("ImportGame", traced(&id), async { Ok(self.engine.import(import?).await?) }).await?;
        Ok(Response::new(ImportGameResponse { state: Some(Viewpoint::new(&table, None).state()) }))
    }

    async fn describe_games(&self, _: Request<DescribeGamesRequest>) -> Reply<DescribeGamesResponse> {
        Ok(Response::new(describe_games(self.engine.games())))
    }

    async fn list_games(&self, request: Request<ListGamesRequest>) -> Reply<ListGamesResponse> {
        let mut page = Page::parse(request.into_inner(), Admission::bytes_for_pages(self.engine.memory()))?;
        let mut room = self.admission.page(page.bytes_to_make()).await?;
        while let Some(wanted) = page.games_to_find() {
            page.add(&self.engine.list(&page.filter, &page.after, wanted).await?, wanted);
        }
        let mut reply = Response::new(page.finish());
        room.shrink_to(reply.get_ref().encoded_len());
        // The gate holds it until the page has been sent.
        reply.extensions_mut().insert(Arc::new(room));
        Ok(reply)
    }

    async fn watch_games(&self, request: Request<WatchGamesRequest>) -> Reply<Self::WatchGamesStream> {
        let watch = self.engine.watch_games(fields::labels(&request.get_ref().labels)?)?;
        let messages = stream::try_unfold(Box::new(watch), |mut watch| async {
            let News { games, removed, caught_up } = watch.next().await?;
            let games = games.iter().map(|game| render::summary(game)).collect();
            Ok(Some((WatchGamesResponse { games, removed_ids: render::ids(&removed), caught_up }, watch)))
        });
        Ok(Response::new(messages.boxed()))
    }

    async fn watch_results(&self, request: Request<WatchResultsRequest>) -> Reply<Self::WatchResultsStream> {
        let watch = self.engine.watch_results(requests::after_cursor(&request.get_ref().after_cursor)?).await?;
        let messages = stream::try_unfold(Box::new(watch), |mut watch| async {
            let (result, at) = watch.next().await?;
            Ok(Some((
                WatchResultsResponse { result: Some(render::result(&result)), cursor: cursor::render(at) },
                watch,
            )))
        });
        Ok(Response::new(messages.boxed()))
    }

    async fn delete_game(&self, request: Request<DeleteGameRequest>) -> Reply<DeleteGameResponse> {
        let id = game_id(&request.get_ref().game_id)?;
        caller(&request).audit("DeleteGame", id, self.engine.delete_game(id).err_into()).await?;
        Ok(Response::new(DeleteGameResponse {}))
    }
}
