//! What a token may do. This is the only place that decides, and it refuses `public` whatever it does not list.

use http_body_util::{BodyExt, Full, Limited};
use tonic::{
    Code, Status, Streaming,
    body::Body,
    codec::{Codec as _, CompressionEncoding::Gzip},
    codegen::http::Request,
};

use super::{
    codec::{Codec, MAX_REQUEST, Readable},
    wire::status,
};
use crate::proto::{GetStateRequest, WatchGameRequest};

/// In order: each may do all that those before it may.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Scope {
    /// Can change nothing, and see no hand.
    Public,
    Full,
}

impl Scope {
    /// Gives the request back, if it is allowed.
    pub(super) async fn check(self, method: &str, request: Request<Body>) -> Result<Request<Body>, Status> {
        match (self, method) {
            (Self::Full, _) | (_, "reflection" | "ListGames" | "WatchGames" | "WatchResults") => Ok(request),
            (_, "GetState") => Box::pin(as_spectator(request, |asked: GetStateRequest| asked.player_id)).await,
            (_, "WatchGame") => Box::pin(as_spectator(request, |asked: WatchGameRequest| asked.player_id)).await,
            _ => Err(not_allowed("may not make this call; it needs a token with scope=full")),
        }
    }
}

fn not_allowed(what: &str) -> Status {
    status(Code::PermissionDenied, "NOT_ALLOWED", format_args!("a token with scope=public {what}"))
}

/// Reads the request just as the service will, to see that it names no `viewer`.
async fn as_spectator<Asked: Readable>(
    request: Request<Body>,
    viewer: fn(Asked) -> String,
) -> Result<Request<Body>, Status> {
    let (head, body) = request.into_parts();
    let too_large = |_| Status::out_of_range(format!("the request is larger than {MAX_REQUEST} bytes"));
    let read = Limited::new(body, MAX_REQUEST).collect().await;
    let body = Full::new(read.map_err(|error| error.downcast().map_or_else(too_large, |status| *status))?.to_bytes());

    let compression = head.headers.get("grpc-encoding").filter(|&name| name == "gzip").map(|_| Gzip);
    let decoder = Codec::<(), Asked>::default().decoder();
    let mut messages = Streaming::new_request(decoder, body.clone(), compression, Some(MAX_REQUEST));
    while let Some(asked) = messages.message().await? {
        if !viewer(asked).is_empty() {
            return Err(not_allowed("may look only as a spectator; leave player_id out"));
        }
    }
    Ok(Request::from_parts(head, Body::new(body)))
}
