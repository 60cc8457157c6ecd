//! One game on a server.

use std::hash::{DefaultHasher, Hash, Hasher};

use futures_util::future::join_all;
use tonic::{Streaming, transport::Channel};

use super::*;

pub type Client = game_engine_client::GameEngineClient<Channel>;

/// Makes a change, and returns its reply as a `View`.
macro_rules! change {
    ($game:ident.$method:ident($type:ident { $($field:ident $(: $value:expr)?),* })) => {{
        let request = $type { game_id: $game.id.clone(), $($field $(: $value)?,)* ..Default::default() };
        let reply = $game.client.clone().$method(request).await?.into_inner();
        Ok(View { state: reply.state, events: reply.events })
    }};
}

#[derive(Clone)]
pub struct Game {
    pub client: Client,
    pub id: String,
}

impl Game {
    pub async fn try_start(client: &Client, request: StartGameRequest) -> Result<Self, Status> {
        let reply = client.clone().start_game(request).await?.into_inner();
        Ok(Self { client: client.clone(), id: reply.state.unwrap().game_id })
    }

    pub async fn start(client: &Client, request: StartGameRequest) -> Self {
        Self::try_start(client, request).await.unwrap()
    }

    /// The same game, as another server has it.
    pub fn on(&self, server: &Process) -> Self {
        Self { client: server.client.clone(), id: self.id.clone() }
    }

    pub async fn try_state(&self, viewer: &str) -> Result<GameState, Status> {
        let request = GetStateRequest { game_id: self.id.clone(), player_id: viewer.into(), ..Default::default() };
        Ok(self.client.clone().get_state(request).await?.into_inner().state.unwrap())
    }

    pub async fn state_at(&self, viewer: &str, version: i32) -> Result<GameState, Status> {
        let request = GetStateRequest {
            game_id: self.id.clone(),
            player_id: viewer.into(),
            version: Some(version),
            as_text: false,
        };
        Ok(self.client.clone().get_state(request).await?.into_inner().state.unwrap())
    }

    pub async fn hint(&self, player: &str, version: Option<i32>) -> Result<SuggestMoveResponse, Status> {
        let request = SuggestMoveRequest { game_id: self.id.clone(), player_id: player.into(), version };
        Ok(self.client.clone().suggest_move(request).await?.into_inner())
    }

    pub async fn export(&self) -> Vec<u8> {
        self.client.clone().export_game(ExportGameRequest { game_id: self.id.clone() }).await.unwrap().into_inner().game
    }

    /// An empty `id` leaves it its own.
    pub async fn import(client: &Client, game: &[u8], id: &str, version: Option<i32>) -> Result<Self, Status> {
        let request = ImportGameRequest { game: game.into(), game_id: id.into(), version, ..Default::default() };
        let reply = client.clone().import_game(request).await?.into_inner();
        Ok(Self { client: client.clone(), id: reply.state.unwrap().game_id })
    }

    pub async fn state(&self, viewer: &str) -> GameState {
        self.try_state(viewer).await.unwrap()
    }

    pub async fn version(&self) -> i32 {
        self.state("").await.version
    }

    pub fn move_request(&self, player: &str, play: Move) -> MakeMoveRequest {
        MakeMoveRequest { game_id: self.id.clone(), player_id: player.into(), r#move: Some(play), ..Default::default() }
    }

    pub async fn send(&self, request: MakeMoveRequest) -> Result<View, Status> {
        let MakeMoveResponse { state, events } = self.client.clone().make_move(request).await?.into_inner();
        Ok(View { state, events })
    }

    pub async fn play(&self, player: &str, play: Move) -> Result<View, Status> {
        self.send(self.move_request(player, play)).await
    }

    pub async fn deal(&self, redeal: bool) -> Result<View, Status> {
        change!(self.deal_first_batch(DealFirstBatchRequest { redeal }))
    }

    pub async fn cut(&self, player: &str, cut: &[u8], commitment: &[u8]) -> Result<View, Status> {
        change!(self.cut_deck(CutDeckRequest {
            player_id: player.into(),
            cut: cut.into(),
            commitment: commitment.into()
        }))
    }

    pub async fn proof(&self) -> DealProof {
        *self.state("").await.deal_proof.unwrap()
    }

    pub async fn select_trump(&self, player: &str, suit: Suit) -> Result<View, Status> {
        change!(self.select_trump(SelectTrumpRequest { player_id: player.into(), suit: suit.into() }))
    }

    pub async fn next_round(&self, abandon_round: bool) -> Result<View, Status> {
        change!(self.start_next_round(StartNextRoundRequest { abandon_round }))
    }

    pub async fn remove(&self, player: &str) -> Result<View, Status> {
        change!(self.remove_player(RemovePlayerRequest { player_id: player.into() }))
    }

    pub async fn replace(&self, player: &str, successor: Player) -> Result<View, Status> {
        change!(self.replace_player(ReplacePlayerRequest { player_id: player.into(), successor: Some(successor) }))
    }

    pub async fn add(&self, player: Player, score: Option<i32>) -> Result<View, Status> {
        change!(self.add_player(AddPlayerRequest { player: Some(player), score }))
    }

    pub async fn resign(&self, player: &str) -> Result<View, Status> {
        change!(self.resign(ResignRequest { player_id: player.into() }))
    }

    pub async fn declare(&self, winners: &[&str]) -> Result<View, Status> {
        change!(self.end_game(EndGameRequest { winner_ids: winners.iter().map(|&id| id.into()).collect() }))
    }

    pub async fn pause(&self) -> Result<View, Status> {
        change!(self.pause_game(PauseGameRequest {}))
    }

    pub async fn resume(&self) -> Result<View, Status> {
        change!(self.resume_game(ResumeGameRequest {}))
    }

    pub async fn finish_round(&self) -> GameState {
        while self.step().await.unwrap().state().phase() != Phase::RoundOver {}
        self.state("").await
    }

    pub async fn delete(&self) -> Result<(), Status> {
        self.client.clone().delete_game(DeleteGameRequest { game_id: self.id.clone() }).await.map(drop)
    }

    pub async fn watch(&self, viewer: &str, after_version: Option<i32>) -> Result<Watch, Status> {
        let request = WatchGameRequest {
            game_id: self.id.clone(),
            player_id: viewer.into(),
            after_version,
            ..Default::default()
        };
        Ok(Watch(self.client.clone().watch_game(request).await?.into_inner()))
    }

    /// A spectator's watch that is told when an outage moves the deadline.
    pub async fn watch_deadlines(&self, after_version: i32) -> Watch {
        let (game_id, after_version) = (self.id.clone(), Some(after_version));
        let request = WatchGameRequest { game_id, after_version, deadline_updates: true, ..Default::default() };
        Watch(self.client.clone().watch_game(request).await.unwrap().into_inner())
    }

    /// Every version so far.
    pub async fn history(&self, viewer: &str) -> Vec<View> {
        self.watch(viewer, Some(0)).await.unwrap().until(self.version().await).await
    }

    /// A legal move for the first player who has one. The same position always gets the same move.
    pub async fn some_move(&self, state: &GameState) -> Result<MakeMoveRequest, Status> {
        let mover = self.try_state(&state.waiting_for[0]).await?;
        let mut hasher = DefaultHasher::new();
        mover.version.hash(&mut hasher);
        Ok(self.move_request(
            &mover.viewer_id,
            mover.legal_moves[hasher.finish() as usize % mover.legal_moves.len()].clone(),
        ))
    }

    /// Makes whichever change comes next at a table of people. `None` once the game is over.
    pub async fn step(&self) -> Option<View> {
        let state = self.state("").await;
        let reply = match state.phase() {
            Phase::GameOver => return None,
            Phase::AwaitingDeal => self.deal(false).await,
            Phase::RoundOver => self.next_round(false).await,
            _ => self.send(self.some_move(&state).await.unwrap()).await,
        };
        Some(reply.unwrap())
    }

    pub async fn steps(&self, count: usize) {
        for _ in 0..count {
            self.step().await;
        }
    }

    pub async fn finish(&self) -> GameState {
        while self.step().await.is_some() {}
        self.state("").await
    }
}

#[derive(Debug)]
pub struct Watch(Streaming<WatchGameResponse>);

impl Watch {
    pub async fn next(&mut self) -> Result<Option<View>, Status> {
        Ok(self.0.message().await?.map(|WatchGameResponse { state, events }| View { state, events }))
    }

    pub async fn one(&mut self) -> View {
        self.next().await.unwrap().expect("the watch ended")
    }

    pub async fn until(&mut self, version: i32) -> Vec<View> {
        let mut views = vec![self.one().await];
        while views.last().unwrap().state().version < version {
            views.push(self.one().await);
        }
        views
    }

    pub async fn rest(mut self) -> Vec<View> {
        let mut views = Vec::new();
        while let Some(view) = self.next().await.unwrap() {
            views.push(view);
        }
        views
    }
}

pub trait Viewed {
    fn state(&self) -> &GameState;
    fn actor(&self) -> Actor;
    fn kinds(&self) -> Vec<&event::Kind>;
}

impl Viewed for View {
    fn state(&self) -> &GameState {
        self.state.as_ref().unwrap()
    }

    fn actor(&self) -> Actor {
        self.events[0].actor()
    }

    fn kinds(&self) -> Vec<&event::Kind> {
        self.events.iter().flat_map(|event| &event.kind).collect()
    }
}

/// Makes the calls at once, from as many tasks.
pub async fn race(calls: impl IntoIterator<Item = (Game, MakeMoveRequest)>) -> Vec<Result<View, Status>> {
    let tasks = calls.into_iter().map(|(game, request)| tokio::spawn(async move { game.send(request).await }));
    join_all(tasks).await.into_iter().map(Result::unwrap).collect()
}

/// The ids on each page.
pub async fn pages(client: &Client, player: &str, page_size: i32) -> Vec<Vec<String>> {
    let mut request = ListGamesRequest { player_id: player.into(), page_size, ..Default::default() };
    let mut pages = Vec::new();
    loop {
        let page = client.clone().list_games(request.clone()).await.unwrap().into_inner();
        pages.push(page.games.into_iter().map(|game| game.game_id).collect());
        if page.next_page_token.is_empty() {
            return pages;
        }
        request.page_token = page.next_page_token;
    }
}
