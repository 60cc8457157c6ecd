//! prost's codec with buffers that suit our messages. tonic's default takes 8 KiB each way for every
//! call, and keeps 8 KiB for every watch; a request is some 100 bytes, and a reply some 600.

use std::marker::PhantomData;

use prost::Message;
use tonic::codec::BufferSettings;
use tonic_prost::{ProstDecoder, ProstEncoder};

pub const MAX_REQUEST: usize = 256 * 1024;
/// How much of a replay is gathered before it is handed to the connection.
const CHUNK: usize = 3 * 1024;

pub struct Codec<Reply, Request>(PhantomData<(Reply, Request)>);

impl<Reply, Request> Default for Codec<Reply, Request> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Reply: Message + 'static, Request: Message + Default + 'static> tonic::codec::Codec for Codec<Reply, Request> {
    type Encode = Reply;
    type Decode = Request;
    type Encoder = ProstEncoder<Reply>;
    type Decoder = ProstDecoder<Request>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(BufferSettings::new(1_024, CHUNK))
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::new(BufferSettings::new(256, CHUNK))
    }
}
