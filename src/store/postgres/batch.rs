//! Many games' requests in one round trip. Nothing waits to fill a batch: it is whatever has queued
//! up while the batches before it were out.

use std::sync::Arc;

use tokio::sync::{Semaphore, mpsc, oneshot};

use super::pool::Database;
use crate::store::Unavailable;

const LARGEST_BATCH: usize = 256;
/// With two, one batch is worked on while the other waits for its sync.
const BATCHES_AT_ONCE: usize = 2;

pub struct Batcher<Request, Answer> {
    database: Arc<Database>,
    /// Each game has at most one request here, and each of those a call or a chore that was admitted.
    queue: mpsc::UnboundedSender<(Request, oneshot::Sender<Answer>)>,
}

impl<Request: Send + 'static, Answer: Send + 'static> Batcher<Request, Answer> {
    /// `run` gives an answer for each request, in their order.
    pub fn new<Run>(database: Arc<Database>, run: fn(Arc<Database>, Vec<Request>) -> Run) -> Self
    where
        Run: Future<Output = Result<Vec<Answer>, Unavailable>> + Send + 'static,
    {
        let (queue, mut inbox) = mpsc::unbounded_channel::<(Request, oneshot::Sender<Answer>)>();
        let batcher = Self { database: database.clone(), queue };
        tokio::spawn(async move {
            let lanes = Arc::new(Semaphore::new(BATCHES_AT_ONCE));
            let mut batch = Vec::new();
            while let Ok(lane) = lanes.clone().acquire_owned().await
                && inbox.recv_many(&mut batch, LARGEST_BATCH).await > 0
            {
                let (requests, askers): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
                let answers = run(database.clone(), requests);
                tokio::spawn(async move {
                    for (asker, answer) in askers.into_iter().zip(answers.await.unwrap_or_default()) {
                        asker.send(answer).ok();
                    }
                    drop(lane);
                });
            }
        });
        batcher
    }

    pub async fn ask(&self, request: Request) -> Result<Answer, Unavailable> {
        self.database.health.check()?;
        let (asker, answer) = oneshot::channel();
        self.queue.send((request, asker)).map_err(|_| Unavailable)?;
        answer.await.map_err(|_| Unavailable)
    }
}
