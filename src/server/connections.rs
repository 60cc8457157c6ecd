//! Serving each connection until it closes, grows old, or the engine stops.

use std::{convert::Infallible, io, pin::pin, time::Duration};

use futures_util::{Stream, StreamExt, future::OptionFuture, stream};
use tokio::time::{Instant, sleep_until};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{accept::GrpcConnection, transport};
use crate::grpc::Gate;

/// How long a connection's streams go on after it has been asked to go, unless its age is shorter still.
const GRACE: Duration = Duration::from_secs(10);
/// As in gRPC's own design, so that clients that connected together do not go on reconnecting together.
const JITTER: f64 = 0.1;

/// Returns once `hang_up` has been called for, and every connection has closed.
pub async fn serve(
    connections: impl Stream<Item = io::Result<GrpcConnection>>,
    gate: Gate,
    max_age: Option<Duration>,
    hang_up: &CancellationToken,
) {
    let open = TaskTracker::new();
    {
        let mut connections = pin!(connections.take_until(hang_up.cancelled()));
        while let Some(accepted) = connections.next().await {
            let Ok(connection) = accepted else { continue };
            let age = max_age.map(|age| age.mul_f64(rand::random_range(1.0 - JITTER..=1.0 + JITTER)));
            open.spawn(serve_one(connection, gate.clone(), age, hang_up.child_token()));
        }
    }
    open.close();
    open.wait().await;
}

/// Each connection gets a tonic server of its own, so that each can have a different maximum age.
async fn serve_one(mut connection: GrpcConnection, gate: Gate, age: Option<Duration>, done: CancellationToken) {
    connection.when_closed(done.clone().drop_guard());
    let after = |time: Duration| Instant::now().checked_add(time);
    let (asked_to_go, gate) = (age.and_then(after), gate.until(age.and_then(|age| after(age + age.min(GRACE)))));
    // This only asks the client to leave, and the gate ends its streams.
    let ask_to_go = async {
        tokio::select! {
            Some(()) = OptionFuture::from(asked_to_go.map(sleep_until)) => {}
            () = done.cancelled() => {}
        }
    };
    let only = stream::iter([Ok::<_, Infallible>(connection)]).chain(stream::pending());
    if let Err(error) = transport::server().serve_with_incoming_shutdown(gate, only, ask_to_go).await {
        tracing::warn!(?error, "a connection could not be served");
    }
}
