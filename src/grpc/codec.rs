//! prost's codec with buffers that suit our messages. tonic's default takes 8 KiB each way for every
//! call, and keeps 8 KiB for every watch; a request is some 100 bytes, and a reply some 600.

use std::{marker::PhantomData, sync::LazyLock};

use prost::{
    DecodeError, Message,
    bytes::{Buf, Bytes},
};
use tonic::{
    Code, Status,
    codec::{BufferSettings, DecodeBuf},
};
use tonic_prost::ProstEncoder;

use super::{method::Method, wire::Shape};
use crate::{format::LARGEST_EXPORT, proto};

pub const MAX_REQUEST: usize = 256 * 1024;
/// With room to spare, so that an export which is a little too large is refused by name.
pub const MAX_IMPORT: usize = LARGEST_EXPORT + (4 << 20);
/// How much of a replay is gathered before it is handed to the connection.
const CHUNK: usize = 3 * 1024;

/// A request that can be read from the wire.
pub trait Readable: Sized + Send + 'static {
    fn read(bytes: Bytes) -> Result<Self, Status>;
}

/// The error that tonic's own codec gives.
pub fn not_protobuf(error: DecodeError) -> Status {
    Status::internal(error.to_string())
}

pub fn too_large(most: usize) -> Status {
    Status::out_of_range(format!("the request is larger than {most} bytes"))
}

/// tonic refuses a request that unzips to too much with `RESOURCE_EXHAUSTED`, which gateways would retry. This changes that
/// code. The engine's own refusals are told apart by their details.
pub fn as_documented(method: Method, status: Status) -> Status {
    if status.code() == Code::ResourceExhausted && status.details().is_empty() {
        too_large(if method == Method::ImportGame { MAX_IMPORT } else { MAX_REQUEST })
    } else {
        status
    }
}

/// A request that changes a game is refused if any of it is not understood.
macro_rules! strict {
    ($($request:ident),+) => {$(
        impl Readable for proto::$request {
            fn read(bytes: Bytes) -> Result<Self, Status> {
                static SHAPE: LazyLock<Shape> = LazyLock::new(|| Shape::of(stringify!($request)));
                let request = Self::decode(&bytes[..]).map_err(not_protobuf)?;
                SHAPE.check(&bytes)?;
                Ok(request)
            }
        }
    )+};
}

strict! {
    StartGameRequest, CutDeckRequest, DealFirstBatchRequest, SelectTrumpRequest, MakeMoveRequest, StartNextRoundRequest,
    RemovePlayerRequest, ReplacePlayerRequest, AddPlayerRequest, ResignRequest, EndGameRequest, PauseGameRequest,
    ResumeGameRequest, DeleteGameRequest, ImportGameRequest
}

/// One that only looks is answered as far as it is understood, as is usual in protobuf.
macro_rules! tolerant {
    ($($request:ident),+) => {$(
        impl Readable for proto::$request {
            fn read(bytes: Bytes) -> Result<Self, Status> {
                Self::decode(bytes).map_err(not_protobuf)
            }
        }
    )+};
}

tolerant! {
    GetStateRequest, WatchGameRequest, WatchTableRequest, SuggestMoveRequest, ListGamesRequest, WatchGamesRequest,
    WatchResultsRequest, DescribeGamesRequest, ExportGameRequest
}

pub struct Codec<Reply, Request>(PhantomData<(Reply, Request)>);

impl<Reply, Request> Default for Codec<Reply, Request> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Reply: Message + 'static, Request: Readable> tonic::codec::Codec for Codec<Reply, Request> {
    type Encode = Reply;
    type Decode = Request;
    type Encoder = ProstEncoder<Reply>;
    type Decoder = Decoder<Request>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(BufferSettings::new(1_024, CHUNK))
    }

    fn decoder(&mut self) -> Self::Decoder {
        Decoder(PhantomData)
    }
}

pub struct Decoder<Request>(PhantomData<Request>);

impl<Request: Readable> tonic::codec::Decoder for Decoder<Request> {
    type Item = Request;
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf<'_>) -> Result<Option<Request>, Status> {
        Request::read(message.copy_to_bytes(message.remaining())).map(Some)
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(256, CHUNK)
    }
}
