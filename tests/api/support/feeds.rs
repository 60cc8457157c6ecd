//! Lists, summaries and results.

use std::collections::BTreeMap;

use tokio::time::timeout;
use tonic::Streaming;

use super::*;

pub fn labels(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

/// Every page.
pub async fn list(client: &Client, mut request: ListGamesRequest) -> Vec<GameSummary> {
    let mut games = Vec::new();
    loop {
        let page = client.clone().list_games(request.clone()).await.unwrap().into_inner();
        games.extend(page.games);
        if page.next_page_token.is_empty() {
            return games;
        }
        request.page_token = page.next_page_token;
    }
}

pub fn summary_of(state: &GameState, with: &[(&str, &str)]) -> GameSummary {
    let game = match state.game {
        Some(game_state::Game::Golf(_)) => "golf",
        Some(game_state::Game::Hokm(_)) => "hokm",
        _ => "pasur",
    };
    let GameState {
        game_id,
        version,
        phase,
        players,
        round,
        update_time,
        waiting_for,
        turn_deadline,
        paused,
        winner_ids,
        end_reason,
        ..
    } = state.clone();
    GameSummary {
        game_id,
        version,
        phase,
        players,
        round,
        update_time,
        waiting_for,
        turn_deadline,
        paused,
        winner_ids,
        end_reason,
        game: game.into(),
        labels: labels(with),
    }
}

/// Each as `id side rank exit`, in their order.
pub fn table_of(standings: &[Standing]) -> Vec<String> {
    let line = |each: &Standing| format!("{} {} {} {:?}", each.player_id, each.side, each.rank, each.exit());
    standings.iter().map(line).collect()
}

#[derive(Debug)]
pub struct Results(Streaming<WatchResultsResponse>);

impl Results {
    pub async fn open(client: &Client, after: &str) -> Result<Self, Status> {
        Ok(Self(client.clone().watch_results(WatchResultsRequest { after_cursor: after.into() }).await?.into_inner()))
    }

    pub async fn next(&mut self) -> Result<(GameResult, String), Status> {
        let message = timeout(PATIENCE, self.0.message()).await.expect("no result came")?.expect("the stream ended");
        Ok((message.result.unwrap(), message.cursor))
    }

    /// Every result so far: it ends a game of its own, to know where to stop.
    pub async fn so_far(client: &Client, after: &str) -> Vec<(GameResult, String)> {
        let (mut stream, last) = (Self::open(client, after).await.unwrap(), Game::start(client, hokm(1)).await);
        // Results are ordered to the millisecond, at least.
        tokio::task::spawn_blocking(|| std::thread::sleep(std::time::Duration::from_millis(2))).await.unwrap();
        last.delete().await.unwrap();
        let mut results = Vec::new();
        loop {
            match stream.next().await.unwrap() {
                (result, _) if result.game_id == last.id => return results,
                next => results.push(next),
            }
        }
    }
}

/// What a reader of WatchGames has been told.
pub struct Mirror {
    stream: Streaming<WatchGamesResponse>,
    pub games: BTreeMap<String, GameSummary>,
    pub summaries_read: usize,
}

impl Mirror {
    /// Returns once it has caught up.
    pub async fn open(client: &Client, with: &[(&str, &str)]) -> Self {
        let stream = client.clone().watch_games(WatchGamesRequest { labels: labels(with) }).await.unwrap().into_inner();
        let mut mirror = Self { stream, games: BTreeMap::new(), summaries_read: 0 };
        while !mirror.read().await.unwrap() {}
        mirror
    }

    /// Returns `caught_up`.
    pub async fn read(&mut self) -> Result<bool, Status> {
        let news =
            timeout(PATIENCE / 2, self.stream.message()).await.expect("no news came")?.expect("the stream ended");
        news.removed_ids.iter().for_each(|id| assert!(self.games.remove(id).is_some(), "{id} was never sent"));
        self.summaries_read += news.games.len();
        self.games.extend(news.games.into_iter().map(|game| (game.game_id.clone(), game)));
        Ok(news.caught_up)
    }

    pub async fn reach(&mut self, games: &[GameSummary]) {
        while !self.games.values().eq(games) {
            assert!(!self.read().await.unwrap(), "it caught up twice");
        }
    }
}
