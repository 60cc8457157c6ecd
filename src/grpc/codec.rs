//! prost's codec with buffers that suit our messages. tonic's default takes 8 KiB each way for every
//! call, and keeps 8 KiB for every watch; a request is some 100 bytes, and a reply some 600.

use std::marker::PhantomData;

use prost::{Message, bytes::BufMut};
use tonic::{
    Status,
    codec::{BufferSettings, EncodeBuf, Encoder},
};
use tonic_prost::ProstDecoder;

/// How much of a replay is gathered before it is handed to the connection.
const CHUNK: usize = 16 * 1024;

pub struct Codec<Reply, Request>(PhantomData<(Reply, Request)>);

impl<Reply, Request> Default for Codec<Reply, Request> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Reply: Message + 'static, Request: Message + Default + 'static> tonic::codec::Codec for Codec<Reply, Request> {
    type Encode = Reply;
    type Decode = Request;
    type Encoder = Self;
    type Decoder = ProstDecoder<Request>;

    fn encoder(&mut self) -> Self::Encoder {
        Self::default()
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::new(BufferSettings::new(256, CHUNK))
    }
}

impl<Reply: Message, Request> Encoder for Codec<Reply, Request> {
    type Item = Reply;
    type Error = Status;

    /// prost writes a byte at a time, which costs far less in a `Vec` than through tonic's buffer.
    fn encode(&mut self, reply: Reply, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        let mut bytes = Vec::with_capacity(2_048);
        reply.encode_raw(&mut bytes);
        buffer.put_slice(&bytes);
        Ok(())
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(1_024, CHUNK)
    }
}
