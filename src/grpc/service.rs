//! The calls of `GameEngine`: parse, ask the engine, render.

use std::{iter, sync::Arc};

use futures_util::stream::{self, BoxStream, StreamExt};
use tonic::{Request, Response, Status};

use super::{
    generated::game_engine_server::GameEngine,
    wire::{
        Viewpoint, cursor, expose_hidden_cards, fields,
        paging::Page,
        render, render_move,
        requests::{self, ChangeRequest},
    },
};
use crate::{
    engine::{Engine, News, Watch, WatchOptions},
    proto::*,
    table::{Command, Entry},
};

pub struct Service(pub Arc<Engine>);

type Reply<T> = Result<Response<T>, Status>;
type Stream<T> = BoxStream<'static, Result<T, Status>>;

/// Names the game in the call's span.
fn trace(game_id: &str) {
    tracing::Span::current().record("game", game_id);
}

fn game_id(id: &str) -> Result<&str, Status> {
    fields::id("game_id", id)?;
    trace(id);
    Ok(id)
}

/// A message for each version that `watch` reaches. Nothing is made until the transport asks for it.
fn follow<T: Send + 'static>(
    watch: Watch,
    render: impl Fn(&Watch, Option<&Entry>) -> T + Copy + Send + 'static,
) -> Response<Stream<T>> {
    let versions = stream::try_unfold(Box::new(watch), move |mut watch| async move {
        Ok(watch.next().await?.map(|entry| (render(&watch, entry.as_ref()), watch)))
    });
    Response::new(versions.boxed())
}

impl Service {
    /// A move is answered with its player's view, and any other change with a spectator's.
    async fn change(&self, request: Request<impl ChangeRequest>) -> Result<View, Status> {
        let (id, request) = request.get_ref().parse()?;
        trace(id);
        let mover = match &request.command {
            Command::Move { player, .. } => Some(player.clone()),
            _ => None,
        };
        let change = self.0.change(id, request).await?;
        Ok(Viewpoint::new(&change.table, mover.as_deref()).view(Some(&change.entry)))
    }
}

#[tonic::async_trait]
impl GameEngine for Service {
    type WatchGameStream = Stream<WatchGameResponse>;
    type WatchTableStream = Stream<WatchTableResponse>;
    type WatchGamesStream = Stream<WatchGamesResponse>;
    type WatchResultsStream = Stream<WatchResultsResponse>;

    async fn start_game(&self, request: Request<StartGameRequest>) -> Reply<StartGameResponse> {
        let (setup, receipt) = requests::start_game(request.get_ref(), self.0.storage().secret())?;
        if request.get_ref().validate_only {
            return Ok(Response::new(StartGameResponse::default()));
        }
        trace(&setup.id);
        let change = self.0.start_game(setup, receipt).await?;
        let View { state, events } = Viewpoint::new(&change.table, None).view(Some(&change.entry));
        Ok(Response::new(StartGameResponse { state, events }))
    }

    async fn cut_deck(&self, request: Request<CutDeckRequest>) -> Reply<CutDeckResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(CutDeckResponse { state, events }))
    }

    async fn deal_first_batch(&self, request: Request<DealFirstBatchRequest>) -> Reply<DealFirstBatchResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(DealFirstBatchResponse { state, events }))
    }

    async fn select_trump(&self, request: Request<SelectTrumpRequest>) -> Reply<SelectTrumpResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(SelectTrumpResponse { state, events }))
    }

    async fn make_move(&self, request: Request<MakeMoveRequest>) -> Reply<MakeMoveResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(MakeMoveResponse { state, events }))
    }

    async fn start_next_round(&self, request: Request<StartNextRoundRequest>) -> Reply<StartNextRoundResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(StartNextRoundResponse { state, events }))
    }

    async fn remove_player(&self, request: Request<RemovePlayerRequest>) -> Reply<RemovePlayerResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(RemovePlayerResponse { state, events }))
    }

    async fn replace_player(&self, request: Request<ReplacePlayerRequest>) -> Reply<ReplacePlayerResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(ReplacePlayerResponse { state, events }))
    }

    async fn add_player(&self, request: Request<AddPlayerRequest>) -> Reply<AddPlayerResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(AddPlayerResponse { state, events }))
    }

    async fn resign(&self, request: Request<ResignRequest>) -> Reply<ResignResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(ResignResponse { state, events }))
    }

    async fn end_game(&self, request: Request<EndGameRequest>) -> Reply<EndGameResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(EndGameResponse { state, events }))
    }

    async fn pause_game(&self, request: Request<PauseGameRequest>) -> Reply<PauseGameResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(PauseGameResponse { state, events }))
    }

    async fn resume_game(&self, request: Request<ResumeGameRequest>) -> Reply<ResumeGameResponse> {
        let View { state, events } = self.change(request).await?;
        Ok(Response::new(ResumeGameResponse { state, events }))
    }

    async fn get_state(&self, request: Request<GetStateRequest>) -> Reply<GetStateResponse> {
        let request = request.into_inner();
        let (id, viewer) = (game_id(&request.game_id)?, fields::optional_id("player_id", request.player_id)?);
        let state = self.0.read(id, |table| {
            let viewer = viewer.map(|id| table.seat_of(&id)).transpose()?;
            Ok(Viewpoint { table, viewer }.state())
        });
        Ok(Response::new(GetStateResponse { state: Some(state.await?) }))
    }

    async fn watch_game(&self, request: Request<WatchGameRequest>) -> Reply<Self::WatchGameStream> {
        let request = request.into_inner();
        let (id, viewer) = (game_id(&request.game_id)?, fields::optional_id("player_id", request.player_id)?);
        let after = fields::version("after_version", request.after_version)?;
        let watch =
            self.0.watch(id, WatchOptions { viewer, after, deadline_updates: request.deadline_updates }).await?;
        Ok(follow(watch, |watch, entry| {
            let View { state, events } = Viewpoint::new(watch.table(), watch.viewer()).view(entry);
            WatchGameResponse { state, events }
        }))
    }

    async fn watch_table(&self, request: Request<WatchTableRequest>) -> Reply<Self::WatchTableStream> {
        let request = request.into_inner();
        let id = game_id(&request.game_id)?;
        let after = fields::version("after_version", request.after_version)?;
        let watch =
            self.0.watch(id, WatchOptions { viewer: None, after, deadline_updates: request.deadline_updates }).await?;
        let open_hands = request.open_hands;
        Ok(follow(watch, move |watch, entry| {
            let table = watch.table();
            let viewers = iter::once(None).chain(table.people().iter().map(Some));
            let views = viewers.map(|viewer| Viewpoint { table, viewer }.view(entry)).collect();
            WatchTableResponse { views, hidden: open_hands.then(|| expose_hidden_cards(table)) }
        }))
    }

    async fn suggest_move(&self, request: Request<SuggestMoveRequest>) -> Reply<SuggestMoveResponse> {
        let request = request.get_ref();
        let id = game_id(&request.game_id)?;
        fields::id("player_id", &request.player_id)?;
        let (play, version) = self.0.suggest(id, &request.player_id).await?;
        Ok(Response::new(SuggestMoveResponse { r#move: Some(render_move(play)), version: version as i32 }))
    }

    async fn list_games(&self, request: Request<ListGamesRequest>) -> Reply<ListGamesResponse> {
        let page = Page::parse(request.into_inner())?;
        Ok(Response::new(page.reply(&self.0.list(&page.filter, &page.after, page.games_to_find()).await?)))
    }

    async fn watch_games(&self, request: Request<WatchGamesRequest>) -> Reply<Self::WatchGamesStream> {
        let watch = self.0.watch_games(fields::labels(&request.get_ref().labels)?)?;
        let messages = stream::try_unfold(Box::new(watch), |mut watch| async {
            let News { games, removed, caught_up } = watch.next().await?;
            let games = games.iter().map(|game| render::summary(game)).collect();
            Ok(Some((WatchGamesResponse { games, removed_ids: render::ids(&removed), caught_up }, watch)))
        });
        Ok(Response::new(messages.boxed()))
    }

    async fn watch_results(&self, request: Request<WatchResultsRequest>) -> Reply<Self::WatchResultsStream> {
        let watch = self.0.watch_results(requests::after_cursor(&request.get_ref().after_cursor)?).await?;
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
        self.0.delete_game(game_id(&request.get_ref().game_id)?).await?;
        Ok(Response::new(DeleteGameResponse {}))
    }
}
