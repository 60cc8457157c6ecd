//! Many games' requests in one round trip. Nothing waits to fill a batch: it is whatever has queued
//! up while the batches before it were out.
//!
//! One slow game must not slow the rest. A batch that is blocked is taken apart, and each of its requests
//! is tried alone; one that is blocked even so stays out of batches until it has got through.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, mpsc, oneshot},
    time::{Instant, timeout, timeout_at},
};

use super::{
    failure::Failure,
    pool::{DEADLINE, Database},
};
use crate::store::Unavailable;

/// With two, one batch is worked on while the other waits for its sync.
const LANES: usize = 2;
/// A batch that takes longer than this gives up its lane.
const SLOW: Duration = Duration::from_millis(300);
const BLOCKED_AT_ONCE: usize = 2;
/// How long a request that never got through is remembered.
const STAYS_APART: Duration = Duration::from_secs(60);

/// A kind of request that can be batched.
pub trait Batched: Send + Sync + Sized + 'static {
    type Answer: Send + 'static;

    /// The most that a batch may weigh, unless it is one request.
    const HEAVIEST: usize = 256;

    /// Which game it is about.
    fn game(&self) -> i64;

    fn weight(&self) -> usize {
        1
    }

    /// Gives an answer for each request, in their order.
    fn run(database: &Database, batch: &[&Self]) -> impl Future<Output = Result<Vec<Self::Answer>, Failure>> + Send;
}

enum Reply<R: Batched> {
    Answer(R::Answer),
    /// Nothing was done, and here is the request again.
    Blocked(R),
}

type Queued<R> = (R, oneshot::Sender<Reply<R>>);

pub struct Batcher<R: Batched> {
    database: Arc<Database>,
    /// It needs no bound: each request in it belongs to a call or a chore, and those are limited.
    queue: mpsc::UnboundedSender<Queued<R>>,
    blocked: Mutex<HashMap<i64, Instant>>,
    blocked_lanes: Semaphore,
}

impl<R: Batched> Batcher<R> {
    pub fn new(database: Arc<Database>) -> Self {
        let (queue, inbox) = mpsc::unbounded_channel();
        tokio::spawn(dispatch(database.clone(), inbox));
        Self { database, queue, blocked: Mutex::default(), blocked_lanes: Semaphore::new(BLOCKED_AT_ONCE) }
    }

    pub async fn ask(&self, mut request: R) -> Result<R::Answer, Unavailable> {
        self.database.health.check()?;
        let deadline = Instant::now() + DEADLINE;
        let was_blocked = {
            let blocked = self.blocked.lock();
            !blocked.is_empty() && blocked.contains_key(&request.game())
        };
        if !was_blocked {
            let (asker, reply) = oneshot::channel();
            self.queue.send((request, asker)).map_err(|_| Unavailable)?;
            request = match reply.await.map_err(|_| Unavailable)? {
                Reply::Answer(answer) => return Ok(answer),
                Reply::Blocked(request) => request,
            };
        }
        // Boxed, since it is large and nearly never needed.
        Box::pin(self.ask_alone(&request, was_blocked, deadline)).await
    }

    async fn ask_alone(&self, request: &R, mut blocked: bool, deadline: Instant) -> Result<R::Answer, Unavailable> {
        loop {
            let _lane = match blocked {
                true => Some(timeout_at(deadline, self.blocked_lanes.acquire()).await.map_err(|_| Unavailable)?),
                false => None,
            };
            self.database.health.check()?;
            let outcome = R::run(&self.database, &[request]).await;
            blocked = outcome.as_ref().is_err_and(Failure::is_blocked);
            self.remember(request.game(), blocked);
            match outcome {
                Ok(mut answers) => return answers.pop().ok_or(Unavailable),
                Err(_) if blocked && Instant::now() < deadline => {}
                Err(failure) => return Err(self.database.report(&failure)),
            }
        }
    }

    fn remember(&self, game: i64, is_blocked: bool) {
        let mut blocked = self.blocked.lock();
        blocked.retain(|&other, since| other != game && since.elapsed() < STAYS_APART);
        if is_blocked {
            blocked.insert(game, Instant::now());
        }
    }
}

async fn dispatch<R: Batched>(database: Arc<Database>, mut inbox: mpsc::UnboundedReceiver<Queued<R>>) {
    let (lanes, mut waiting) = (Arc::new(Semaphore::new(LANES)), Vec::new());
    while let Ok(lane) = lanes.clone().acquire_owned().await {
        if waiting.is_empty() && inbox.recv_many(&mut waiting, R::HEAVIEST).await == 0 {
            return;
        }
        let mut weight = 0;
        let fitting = waiting.iter().take_while(|(request, _)| {
            weight += request.weight();
            weight <= R::HEAVIEST
        });
        let count = fitting.count().max(1);
        let (database, batch) = (database.clone(), waiting.drain(..count).collect());
        tokio::spawn(async move {
            let mut answered = std::pin::pin!(answer(&database, batch));
            let in_time = timeout(SLOW, &mut answered).await.is_ok();
            drop(lane);
            if !in_time {
                answered.await;
            }
        });
    }
}

/// If the batch fails, its senders are dropped, which each asker takes for `Unavailable`.
async fn answer<R: Batched>(database: &Database, batch: Vec<Queued<R>>) {
    if database.health.check().is_err() {
        return;
    }
    let requests: Vec<&R> = batch.iter().map(|(request, _)| request).collect();
    match R::run(database, &requests).await {
        Ok(answers) => {
            batch.into_iter().zip(answers).for_each(|((_, asker), answer)| drop(asker.send(Reply::Answer(answer))))
        }
        Err(failure) if failure.is_blocked() => {
            batch.into_iter().for_each(|(request, asker)| drop(asker.send(Reply::Blocked(request))));
        }
        Err(failure) => _ = database.report(&failure),
    }
}
