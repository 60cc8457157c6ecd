//! Writing protobuf straight into a buffer. States go out this way, since building one as prost's tree of strings and
//! lists, only to measure and encode it, costs more than the move that made it. The laws hold these bytes to prost's own.

use std::{marker::PhantomData, ops::Range};

use prost::{
    DecodeError, Message,
    bytes::{Buf, BufMut},
    encoding::{DecodeContext, WireType, skip_field},
};

/// The number of each field of each message, such as `field::game_state::VERSION`, from the proto files.
#[allow(dead_code)]
pub mod field {
    include!(concat!(env!("OUT_DIR"), "/fields.rs"));
}

/// Room for most states.
const USUAL: usize = 1_024;

/// As in proto3, the methods for a field that is not `optional` leave out a zero or an empty value.
#[derive(Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    pub fn for_a_state() -> Self {
        Self::with_capacity(USUAL)
    }

    pub fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    /// Adds whole fields that were written before.
    #[inline]
    pub fn copy(&mut self, fields: &[u8]) {
        self.0.extend_from_slice(fields);
    }

    #[inline]
    fn varint(&mut self, value: u64) {
        if value < 0x80 { self.0.push(value as u8) } else { self.long_varint(value) }
    }

    fn long_varint(&mut self, mut value: u64) {
        // A negative number takes ten bytes, and a long game of Golf has a hundred small ones in each state.
        if value >= !0x7f {
            return self.0.extend([value as u8, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1]);
        }
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    #[inline]
    fn key(&mut self, field: u32, wire_type: WireType) {
        self.varint(u64::from(field << 3 | wire_type as u32));
    }

    /// An integer of either width, an enum or a bool.
    #[inline]
    pub fn number(&mut self, field: u32, value: impl Into<i64>) {
        self.optional(field, Some(value.into()).filter(|&value| value != 0));
    }

    #[inline]
    pub fn optional(&mut self, field: u32, value: Option<impl Into<i64>>) {
        if let Some(value) = value {
            self.key(field, WireType::Varint);
            self.varint(value.into() as u64);
        }
    }

    pub fn numbers(&mut self, field: u32, values: impl ExactSizeIterator<Item = i32>) {
        if values.len() > 0 {
            self.nested(field, |out| values.for_each(|value| out.varint(i64::from(value) as u64)));
        }
    }

    #[inline]
    pub fn text(&mut self, field: u32, text: &str) {
        if !text.is_empty() {
            self.key(field, WireType::LengthDelimited);
            self.varint(text.len() as u64);
            self.copy(text.as_bytes());
        }
    }

    /// A message that is cheap enough, or rare enough, to be left to prost.
    pub fn message(&mut self, field: u32, message: &impl Message) {
        self.nested(field, |out| message.encode_raw(&mut out.0));
    }

    /// A message whose fields `write` writes, most likely in under 128 bytes.
    #[inline]
    pub fn nested(&mut self, field: u32, write: impl FnOnce(&mut Self)) {
        self.delimited::<1>(field, write);
    }

    /// The same, for one that is likely to be longer.
    #[inline]
    pub fn large(&mut self, field: u32, write: impl FnOnce(&mut Self)) {
        self.delimited::<2>(field, write);
    }

    /// Leaves `WIDTH` bytes for the length, so that the message has to be moved only if that guess is wrong.
    #[inline]
    fn delimited<const WIDTH: usize>(&mut self, field: u32, write: impl FnOnce(&mut Self)) {
        self.key(field, WireType::LengthDelimited);
        self.0.extend([0; WIDTH]);
        let start = self.0.len();
        write(self);
        match (self.0.len() - start, &mut self.0[start - WIDTH..start]) {
            (length @ ..0x80, [only]) => *only = length as u8,
            (length @ 0x80..0x4000, [low, high]) => (*low, *high) = (length as u8 | 0x80, (length >> 7) as u8),
            _ => self.refit_length(start - WIDTH..start),
        }
    }

    /// Puts the length of all that follows `room` in its place, which is not of the right size.
    fn refit_length(&mut self, room: Range<usize>) {
        let (end, mut prefix) = (self.0.len(), [0; 10]);
        self.long_varint((end - room.end) as u64);
        let width = self.0.len() - end;
        prefix[..width].copy_from_slice(&self.0[end..]);
        self.0.copy_within(room.end..end, room.start + width);
        self.0.truncate(end + width - room.len());
        self.0[room.start..][..width].copy_from_slice(&prefix[..width]);
    }

    pub fn finish<T>(self) -> Encoded<T> {
        Encoded(self.0, PhantomData)
    }
}

/// The bytes of a `T`, which tonic can send in its place.
#[derive(Debug, Default)]
pub struct Encoded<T>(Vec<u8>, PhantomData<T>);

impl<T> Encoded<T> {
    pub fn new(write: impl FnOnce(&mut Writer)) -> Self {
        let mut out = Writer::for_a_state();
        write(&mut out);
        out.finish()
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

#[cfg(test)]
mod tests {
    use super::{field::*, *};
    use crate::proto::{GolfGrid, GolfState};

    #[test]
    fn it_writes_what_prost_would_at_every_width_of_length_and_number() {
        for (length, number) in [0, 1, 120, 127, 128, 16_300, 16_384, 2_100_000, 3, 4].into_iter().zip([
            0,
            1,
            127,
            128,
            -1,
            i32::MIN,
            i32::MAX,
            -2,
            -128,
            -129,
        ]) {
            let grid = GolfGrid {
                player_id: "x".repeat(length),
                round_scores: vec![number; length % 7],
                total_score: number,
                ..Default::default()
            };
            let write = |out: &mut Writer| {
                out.text(golf_grid::PLAYER_ID, &grid.player_id);
                out.numbers(golf_grid::ROUND_SCORES, grid.round_scores.iter().copied());
                out.number(golf_grid::TOTAL_SCORE, number);
            };
            let written = Encoded::<GolfState>::new(|out| {
                out.nested(golf_state::GRIDS, write);
                out.large(golf_state::GRIDS, write);
            });
            assert!(written.0 == GolfState { grids: vec![grid; 2], ..Default::default() }.encode_to_vec(), "{length}");
        }
    }
}
