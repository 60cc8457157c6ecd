//! Ending a call from outside its service: when its token is withdrawn, or its connection has grown old.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use futures_util::future::BoxFuture;
use http_body::Frame;
use tonic::{
    Status,
    body::Body,
    codegen::{Bytes, http::HeaderMap},
};

type Last = Result<Frame<Bytes>, Status>;

/// Whatever has not been read of `request` when `end` comes is never read.
pub fn request(request: Body, end: impl Future<Output = Status> + Send + 'static) -> Body {
    Body::new(Until(Some((request, Box::pin(async { Err(end.await) })))))
}

/// Ends `stream` between two messages, with the status that `end` gives.
pub fn stream(stream: Body, end: impl Future<Output = Status> + Send + 'static) -> Body {
    let trailers = async {
        let mut trailers = HeaderMap::new();
        end.await.add_header(&mut trailers)?;
        Ok(Frame::trailers(trailers))
    };
    Body::new(Until(Some((stream, Box::pin(trailers)))))
}

/// `None` after the last frame.
struct Until(Option<(Body, BoxFuture<'static, Last>)>);

impl http_body::Body for Until {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Last>> {
        let Some((body, end)) = &mut self.0 else { return Poll::Ready(None) };
        // The end is looked for first, or a stream that always had more to send would never get to it.
        let Poll::Ready(last) = end.as_mut().poll(context) else { return Pin::new(body).poll_frame(context) };
        self.0 = None;
        Poll::Ready(Some(last))
    }

    fn is_end_stream(&self) -> bool {
        self.0.as_ref().is_none_or(|(body, _)| body.is_end_stream())
    }
}
