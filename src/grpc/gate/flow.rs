//! What a call may hold while its client is slow. The transport would buffer up to 400 KB for each
//! stream, read or not, so these follow a reply's bytes until the connection has let go of them.

use std::{
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    task::{Context, Poll, ready},
};

use futures_util::task::AtomicWaker;
use http_body::Frame;
use http_body_util::BodyExt;
use tonic::{Status, body::Body, codegen::Bytes};

use crate::{
    engine::{Charge, MemoryBudget},
    grpc::codec::too_large,
};

/// A message's compression flag and its length.
const PREFIX: usize = 5;
/// A request of up to this size is paid for by its call's place.
pub const SMALL_REQUEST: usize = 1_024;

/// Reads the whole of a request of one message, of at `most` so many bytes. Decoded, it can be many times the size, and must not then be kept
/// waiting for the end of its stream.
pub async fn gather(
    mut request: Body,
    most: usize,
    memory: &Arc<MemoryBudget>,
) -> Result<(Bytes, Option<Charge>), Status> {
    let (mut whole, mut charge) = (Vec::new(), None);
    while let Some(frame) = request.frame().await {
        whole.extend_from_slice(frame?.data_ref().map_or(&[], |data| data));
        let announced =
            whole.first_chunk::<PREFIX>().map_or(0, |&[_, length @ ..]| u32::from_be_bytes(length) as usize);
        if announced.max(whole.len().saturating_sub(PREFIX)) > most {
            return Err(too_large(most));
        }
        if whole.len() > PREFIX + SMALL_REQUEST {
            // It is copied once, and then decoded.
            drop(charge.take());
            charge = Some(memory.try_charge(4 * whole.len())?);
        }
    }
    Ok((whole.into(), charge))
}

/// Keeps `room` for as long as a stream lasts.
pub fn hold_while_open(stream: Body, room: impl Send + 'static) -> Body {
    Body::new(stream.map_frame(move |frame| {
        let _held = &room;
        frame
    }))
}

/// Bytes, and something that is dropped with them.
struct Held<T> {
    bytes: Bytes,
    _with: T,
}

impl<T> AsRef<[u8]> for Held<T> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Keeps `place` until a reply of one message has been sent.
pub fn hold_until_sent(reply: Body, place: impl Send + 'static) -> Body {
    let mut place = Some(place);
    Body::new(
        reply.map_frame(move |frame| frame.map_data(|bytes| Bytes::from_owner(Held { bytes, _with: place.take() }))),
    )
}

/// Makes a stream's messages only as fast as they are sent: none while `most` bytes of it are unsent.
pub fn pace(stream: Body, most: usize) -> Body {
    Body::new(Paced { stream, unsent: Arc::new(Unsent { most, ..Unsent::default() }) })
}

struct Paced {
    stream: Body,
    unsent: Arc<Unsent>,
}

#[derive(Default)]
struct Unsent {
    most: usize,
    bytes: AtomicUsize,
    waiting: AtomicWaker,
}

struct Share(Arc<Unsent>, usize);

impl Drop for Share {
    fn drop(&mut self) {
        let Self(unsent, bytes) = self;
        if unsent.bytes.fetch_sub(*bytes, Ordering::SeqCst) >= unsent.most {
            unsent.waiting.wake();
        }
    }
}

impl http_body::Body for Paced {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let is_full = || self.unsent.bytes.load(Ordering::SeqCst) >= self.unsent.most;
        if is_full() {
            self.unsent.waiting.register(context.waker());
            if is_full() {
                return Poll::Pending;
            }
        }
        let frame = ready!(Pin::new(&mut self.stream).poll_frame(context));
        let count = |bytes: Bytes| {
            self.unsent.bytes.fetch_add(bytes.len(), Ordering::SeqCst);
            Bytes::from_owner(Held { _with: Share(self.unsent.clone(), bytes.len()), bytes })
        };
        Poll::Ready(frame.map(|frame| frame.map(|frame| frame.map_data(count))))
    }

    fn is_end_stream(&self) -> bool {
        self.stream.is_end_stream()
    }
}
