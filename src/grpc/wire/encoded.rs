//! A message that is kept as its bytes, which take a fraction of the memory of prost's strings and lists.

use std::marker::PhantomData;

use prost::{
    DecodeError, Message,
    bytes::{Buf, BufMut},
    encoding::{DecodeContext, WireType, skip_field},
};

/// Like `encode_to_vec`, which goes over the whole message a second time to size its buffer.
pub(super) fn encode(message: &impl Message) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(512);
    message.encode_raw(&mut bytes);
    bytes
}

/// The bytes of a `T`, which tonic can send in its place.
#[derive(Debug, Default)]
pub struct Encoded<T>(pub(super) Vec<u8>, PhantomData<T>);

impl<T: Message> Encoded<T> {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes), PhantomData)
    }

    /// Adds the fields of `more`. Those that are repeated come after the ones that are there.
    pub fn append(&mut self, more: &T) {
        more.encode_raw(&mut self.0);
    }
}

#[cfg(any(test, fuzzing))]
impl<T: Message + Default> Encoded<T> {
    /// What a client makes of it. It must be as long as prost's own encoding, so no field can be there twice, which
    /// some clients would merge and others replace; nor can it hold anything that the message has no place for.
    pub fn decoded(&self) -> T {
        let message = T::decode(&self.0[..]).unwrap();
        assert_eq!(message.encoded_len(), self.0.len());
        message
    }
}

impl<T: Send + Sync> Message for Encoded<T> {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        buffer.put_slice(&self.0);
    }

    fn merge_field(
        &mut self,
        field: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        skip_field(wire_type, field, buffer, context)
    }

    fn encoded_len(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}
