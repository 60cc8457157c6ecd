//! What a token may do. This is the only place that decides, and it refuses `public` whatever it does not list.

use http_body_util::Full;
use tonic::{
    Code, Status, Streaming,
    codec::{Codec as _, CompressionEncoding::Gzip},
    codegen::{Bytes, http::HeaderMap},
};

use super::{
    codec::{Codec, MAX_REQUEST, Readable},
    method::Method,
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
    /// The first of two checks, which needs no request.
    pub(super) fn check_method(self, method: Method) -> Result<(), Status> {
        match (self, method) {
            (Self::Full, _) | (_, Method::Reflection | Method::DescribeGames) => Ok(()),
            (_, Method::ListGames | Method::WatchGames | Method::WatchResults) => Ok(()),
            // Only as a spectator, which `check_request` sees to.
            (_, Method::GetState | Method::WatchGame) => Ok(()),
            _ => Err(not_allowed("may not make this call; it needs a token with scope=full")),
        }
    }

    pub(super) async fn check_request(self, method: Method, headers: &HeaderMap, body: &Bytes) -> Result<(), Status> {
        match (self, method) {
            (Self::Public, Method::GetState) => {
                Box::pin(as_spectator(headers, body, |asked: GetStateRequest| asked.player_id)).await
            }
            (Self::Public, Method::WatchGame) => {
                Box::pin(as_spectator(headers, body, |asked: WatchGameRequest| asked.player_id)).await
            }
            _ => Ok(()),
        }
    }
}

fn not_allowed(what: &str) -> Status {
    status(Code::PermissionDenied, "NOT_ALLOWED", format_args!("a token with scope=public {what}"))
}

/// Reads the request just as the service will, to see that it names no `viewer`.
async fn as_spectator<Asked: Readable>(
    headers: &HeaderMap,
    body: &Bytes,
    viewer: fn(Asked) -> String,
) -> Result<(), Status> {
    let compression = headers.get("grpc-encoding").filter(|&name| name == "gzip").map(|_| Gzip);
    let decoder = Codec::<(), Asked>::default().decoder();
    let mut messages = Streaming::new_request(decoder, Full::new(body.clone()), compression, Some(MAX_REQUEST));
    while let Some(asked) = messages.message().await? {
        if !viewer(asked).is_empty() {
            return Err(not_allowed("may look only as a spectator; leave player_id out"));
        }
    }
    Ok(())
}
