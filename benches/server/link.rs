//! The benchmark's end of a Multiplex stream.

use std::{collections::HashMap, sync::Arc};

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use prost::Message;
use tokio::sync::{Semaphore, mpsc};
use tonic::{Request, Streaming, client::Grpc, codegen::http::uri::PathAndQuery, transport::Channel};
use tonic_prost::ProstCodec;

use crate::proto::{MultiplexCommand, MultiplexRequest, multiplex_command::Kind, multiplex_reply};

/// A response without its states, which spares the client their decoding.
#[derive(Message)]
pub struct Replies(#[prost(message, repeated, tag = 1)] pub Vec<Reply>);

#[derive(Message)]
pub struct Reply {
    #[prost(int64, tag = 1)]
    pub tag: i64,
    #[prost(message, optional, tag = 5)]
    pub ended: Option<()>,
    #[prost(message, optional, tag = 6)]
    pub error: Option<multiplex_reply::Error>,
}

/// Gains a permit for each reply.
pub type Arrivals = Arc<Semaphore>;

#[derive(Clone)]
pub struct Link {
    commands: mpsc::UnboundedSender<MultiplexCommand>,
    tags: Arc<Mutex<HashMap<i64, Arrivals>>>,
}

/// Whatever commands are waiting go in one request.
pub async fn open_stream(channel: &Channel) -> (mpsc::UnboundedSender<MultiplexCommand>, Streaming<Replies>) {
    let (commands, mut sent) = mpsc::unbounded_channel();
    let requests = stream::poll_fn(move |context| sent.poll_recv(context))
        .ready_chunks(512)
        .map(|commands| MultiplexRequest { commands });
    let (mut grpc, path) = (Grpc::new(channel.clone()), PathAndQuery::from_static("/croupier.v1.GameEngine/Multiplex"));
    grpc.ready().await.expect("a connection");
    (
        commands,
        grpc.streaming(Request::new(requests), path, ProstCodec::default()).await.expect("a stream").into_inner(),
    )
}

impl Link {
    pub async fn open(channel: &Channel) -> Self {
        let (commands, mut responses) = open_stream(channel).await;
        let link = Self { commands, tags: Arc::default() };
        let tags = link.tags.clone();
        tokio::spawn(async move {
            while let Ok(Some(Replies(replies))) = responses.message().await {
                for Reply { tag, error, .. } in replies {
                    assert_eq!(error, None);
                    tags.lock()[&tag].add_permits(1);
                }
            }
        });
        link
    }

    pub fn send(&self, tag: i64, kind: Kind) -> Arrivals {
        let arrivals = self.tags.lock().entry(tag).or_insert_with(|| Arc::new(Semaphore::new(0))).clone();
        self.commands.send(MultiplexCommand { tag, kind: Some(kind), resume: false }).expect("an open stream");
        arrivals
    }
}

pub async fn next(arrivals: &Arrivals) {
    arrivals.acquire().await.expect("a reply").forget();
}
