//! Taking connections: the TLS handshake, and dropping those that never begin to speak.

use std::{
    io::{self, IoSlice},
    net::SocketAddr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use futures_util::{Stream, StreamExt, TryStreamExt, future};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpListener, TcpStream},
    sync::watch,
    time::{Sleep, sleep, timeout},
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tokio_util::{either::Either, sync::DropGuard, task::AbortOnDropHandle};
use tonic::transport::server::Connected;

use crate::system::throttle::Throttle;

/// For a TLS handshake, and then again for the first bytes.
const PATIENCE: Duration = Duration::from_secs(10);
/// HTTP/2's pings take over once a client has sent this much.
const PREFACE: usize = 24;

/// The settings for the next handshake. New settings start with no TLS sessions, so a client whose authority has been
/// removed cannot resume one.
pub type Tls = watch::Receiver<Arc<rustls::ServerConfig>>;
pub type GrpcConnection = MustSpeak<Either<TcpStream, Box<TlsStream<TcpStream>>>>;

pub fn grpc_connections(
    sockets: impl Stream<Item = io::Result<TcpStream>>,
    tls: Option<Tls>,
) -> impl Stream<Item = io::Result<GrpcConnection>> {
    let refusals = Arc::new(Throttle::default());
    let opened = sockets.map(move |socket| {
        let (tls, refusals) = (tls.as_ref().map(|tls| TlsAcceptor::from(tls.borrow().clone())), refusals.clone());
        async move {
            let Some(tls) = tls else { return Ok(Some(Either::Left(socket?))) };
            let secured = AbortOnDropHandle::new(tokio::spawn(handshake(socket?, tls, refusals)));
            Ok(secured.await.ok().flatten().map(Either::Right))
        }
    });
    opened.buffer_unordered(usize::MAX).try_filter_map(|io| future::ready(Ok(io.map(|io| MustSpeak::new(io, PREFACE)))))
}

/// A peer that merely goes away, as a TCP probe does, is not logged.
async fn handshake(socket: TcpStream, tls: TlsAcceptor, refusals: Arc<Throttle>) -> Option<Box<TlsStream<TcpStream>>> {
    let peer = socket.peer_addr().ok()?;
    let outcome = timeout(PATIENCE, tls.accept(socket)).await.ok()?;
    if let Err(error) = &outcome
        && error.kind() == io::ErrorKind::InvalidData
        && refusals.allow()
    {
        tracing::warn!(%peer, cause = error.to_string(), "a TLS handshake has failed");
    }
    outcome.ok().map(Box::new)
}

/// For the metrics and probes, whose connections serve one request each.
pub struct ShortLived(pub TcpListener);

impl axum::serve::Listener for ShortLived {
    type Io = MustSpeak<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        let (socket, peer) = axum::serve::Listener::accept(&mut self.0).await;
        (MustSpeak::new(socket, usize::MAX), peer)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

/// A connection whose reads fail unless it has sent some number of bytes in time.
pub struct MustSpeak<Io> {
    io: Io,
    owed: Option<(usize, Pin<Box<Sleep>>)>,
    closed: Option<DropGuard>,
}

impl<Io> MustSpeak<Io> {
    fn new(io: Io, bytes: usize) -> Self {
        Self { io, owed: Some((bytes, Box::pin(sleep(PATIENCE)))), closed: None }
    }

    /// `guard` is dropped with the connection.
    pub fn when_closed(&mut self, guard: DropGuard) {
        self.closed = Some(guard);
    }
}

impl<Io: AsyncRead + Unpin> AsyncRead for MustSpeak<Io> {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let (Self { io, owed, .. }, before) = (self.get_mut(), buffer.filled().len());
        let read = Pin::new(io).poll_read(context, buffer);
        if let Some((bytes, deadline)) = owed {
            *bytes = bytes.saturating_sub(buffer.filled().len() - before);
            if *bytes == 0 {
                *owed = None;
            } else if read.is_pending() {
                ready!(deadline.as_mut().poll(context));
                return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
            }
        }
        read
    }
}

impl<Io: AsyncWrite + Unpin> AsyncWrite for MustSpeak<Io> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(context)
    }
}

impl<Io> Connected for MustSpeak<Io> {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}
