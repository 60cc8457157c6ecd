//! `--max-connection-age`, for the calls of one connection.

use futures_util::FutureExt;
use tokio::time::{Instant, sleep_until};
use tonic::{Code, Status, body::Body};

use super::cutoff;
use crate::grpc::wire::status;

/// When a connection's streams end; `None` is never.
#[derive(Clone, Copy)]
pub struct ConnectionEnd(pub Option<Instant>);

fn too_old() -> Status {
    status(Code::Unavailable, "SHUTTING_DOWN", "the connection has reached --max-connection-age; use a new one")
}

impl ConnectionEnd {
    pub fn check(self) -> Result<(), Status> {
        if self.0.is_some_and(|end| end < Instant::now()) { Err(too_old()) } else { Ok(()) }
    }

    pub fn limit_stream(self, stream: Body) -> Body {
        let Some(end) = self.0 else { return stream };
        cutoff::stream(stream, sleep_until(end).map(|()| too_old()))
    }
}
