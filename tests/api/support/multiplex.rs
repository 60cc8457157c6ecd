//! A client's end of Multiplex.

use std::collections::{BTreeMap, VecDeque};

use futures_util::stream;
pub use multiplex_command::Kind as Ask;
pub use multiplex_reply::Kind as Answer;
use prost::Message;
use tokio::sync::mpsc;
use tonic::Streaming;

use super::*;

pub struct Multiplex {
    /// `None` after the half-close.
    pub requests: Option<mpsc::Sender<MultiplexRequest>>,
    responses: Streaming<MultiplexResponse>,
    unread: VecDeque<MultiplexReply>,
    pub largest_response: usize,
}

pub fn commands(commands: impl IntoIterator<Item = (i64, Ask)>) -> MultiplexRequest {
    MultiplexRequest {
        commands: commands
            .into_iter()
            .map(|(tag, kind)| MultiplexCommand { tag, kind: Some(kind), resume: false })
            .collect(),
    }
}

pub fn cancel() -> Ask {
    Ask::Cancel(multiplex_command::Cancel {})
}

pub fn moved(version: i32) -> Answer {
    Answer::Moved(multiplex_reply::Moved { version })
}

pub fn ended() -> Answer {
    Answer::Ended(multiplex_reply::Ended {})
}

/// Its code and its reason.
#[track_caller]
pub fn error_of(answer: &Answer) -> (Code, &str) {
    let Answer::Error(error) = answer else { panic!("no error: {answer:?}") };
    assert!(!error.message.is_empty());
    (error.code.into(), &error.reason)
}

/// Those of a `table`, or the one of a `game`.
#[track_caller]
pub fn views_of(answer: &Answer) -> Vec<View> {
    match answer.clone() {
        Answer::Table(table) => table.views,
        Answer::Game(WatchGameResponse { state, events }) => vec![View { state, events }],
        other => panic!("no version: {other:?}"),
    }
}

impl Game {
    pub fn ask_move(&self, player: &str, play: Move) -> Ask {
        Ask::MakeMove(self.move_request(player, play))
    }

    pub fn ask_table(&self, after_version: Option<i32>) -> Ask {
        Ask::WatchTable(WatchTableRequest { game_id: self.id.clone(), after_version, ..Default::default() })
    }

    pub fn ask_game(&self, viewer: &str, after_version: Option<i32>) -> Ask {
        Ask::WatchGame(WatchGameRequest {
            game_id: self.id.clone(),
            player_id: viewer.into(),
            after_version,
            ..Default::default()
        })
    }

    /// The `nth` move, from 0, of [`golf_in_play`], if both players discard all that they draw.
    pub fn idle_move(&self, nth: i64) -> MakeMoveRequest {
        let request =
            self.move_request(["b", "a"][nth as usize / 2 % 2], [draw(), discard()][nth as usize % 2].clone());
        MakeMoveRequest { request_id: nth.to_string(), ..request }
    }
}

impl Multiplex {
    pub async fn try_open(client: &Client) -> Result<Self, Status> {
        let (requests, mut sent) = mpsc::channel(1);
        let responses =
            client.clone().multiplex(stream::poll_fn(move |context| sent.poll_recv(context))).await?.into_inner();
        Ok(Self { requests: Some(requests), responses, unread: VecDeque::new(), largest_response: 0 })
    }

    pub async fn open(client: &Client) -> Self {
        Self::try_open(client).await.unwrap()
    }

    /// In one request.
    pub async fn send(&self, asked: impl IntoIterator<Item = (i64, Ask)>) {
        self.requests.as_ref().unwrap().send(commands(asked)).await.unwrap();
    }

    pub async fn next(&mut self) -> Result<Option<(i64, Answer)>, Status> {
        if self.unread.is_empty() {
            let response = tokio::time::timeout(PATIENCE, self.responses.message()).await.expect("a reply");
            let Some(response) = response? else { return Ok(None) };
            self.largest_response = self.largest_response.max(response.encoded_len());
            self.unread = response.replies.into();
        }
        let MultiplexReply { tag, kind } = self.unread.pop_front().expect("no response is empty");
        Ok(Some((tag, kind.unwrap())))
    }

    pub async fn one(&mut self) -> (i64, Answer) {
        self.next().await.unwrap().expect("the stream ended")
    }

    /// The next `count` replies, by tag.
    pub async fn take(&mut self, count: usize) -> BTreeMap<i64, Vec<Answer>> {
        let mut answers = BTreeMap::<_, Vec<_>>::new();
        for _ in 0..count {
            let (tag, answer) = self.one().await;
            answers.entry(tag).or_default().push(answer);
        }
        answers
    }

    /// Reads on until the stream ends.
    pub async fn end(&mut self) -> Result<(), Status> {
        while self.next().await?.is_some() {}
        Ok(())
    }
}
