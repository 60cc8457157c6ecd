//! The settings of HTTP/2 and TCP. tonic's defaults leave most of these off.

use std::{io, time::Duration};

use futures_util::{Stream, StreamExt};
use tokio::net::{TcpListener, TcpStream};
use tonic::transport::{Server, server::TcpIncoming};

/// A peer that has been silent for this long is pinged, and dropped if it stays so as long again.
const KEEPALIVE: Duration = Duration::from_secs(20);
/// A watch is a stream, and a gateway may hold all of its watches on one connection.
const STREAMS_PER_CONNECTION: u32 = 100_000;
/// h2 closes a connection whose unread small frames, at 256 bytes each, pass half of its window. With
/// the default, a burst of some 2,000 calls would do that; with this, a request on every stream does not.
const CONNECTION_WINDOW: u32 = 2 * 256 * STREAMS_PER_CONNECTION;
/// A Multiplex stream that is held back fills this with small frames too: about 2,000 single moves, where the default
/// would take 16,000. It is still more than a stream may have under way.
const STREAM_WINDOW: u32 = 128 * 1_024;

pub fn server() -> Server {
    Server::builder()
        .max_concurrent_streams(STREAMS_PER_CONNECTION)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .initial_stream_window_size(STREAM_WINDOW)
        .http2_keepalive_interval(Some(KEEPALIVE))
        .http2_keepalive_timeout(Some(KEEPALIVE))
        // The default of 20 would cut off a gateway whose players' calls happen to be cancelled together.
        .http2_max_pending_accept_reset_streams(Some(10_000))
        .http2_max_local_error_reset_streams(Some(10_000))
}

/// The server's own TCP settings do not apply to a listener that it is given.
pub fn connections(listener: TcpListener) -> impl Stream<Item = io::Result<TcpStream>> {
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true)).with_keepalive(Some(3 * KEEPALIVE));
    incoming.then(async |accepted| {
        // Most likely the process is out of file descriptors, and tonic would try again at once.
        if let Err(error) = &accepted {
            tracing::warn!(%error, "a connection could not be accepted");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        accepted
    })
}
