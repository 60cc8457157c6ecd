//! The replies that are to go out together.

use std::mem;

use tonic::Status;
use tonic_types::StatusExt;

use super::commands::OpenWatch;
use crate::{
    engine::{self, contain},
    grpc::{
        watching::Shown,
        wire::{
            Encoded, Writer,
            field::{multiplex_reply::*, multiplex_response::REPLIES},
        },
    },
    proto::{MultiplexResponse, multiplex_reply::Error},
    table::Entry,
};

/// A batch is sent after the turn that brings it to this many bytes. A turn's ten replies come nowhere near the 4 MB
/// that clients allow.
pub const FULL: usize = 64 * 1_024;

#[derive(Default)]
pub struct Batch(Writer);

impl Batch {
    fn reply(&mut self, tag: i64, write: impl FnOnce(&mut Writer)) {
        self.0.nested(REPLIES, |out| {
            out.number(TAG, tag);
            write(out);
        });
    }

    pub fn moved(&mut self, tag: i64, version: u32) {
        self.reply(tag, |out| out.nested(MOVED, |out| out.number(moved::VERSION, version as i32)));
    }

    /// A view that cannot be written leaves nothing behind, so that one game's fault ends only its own watches.
    pub fn version(&mut self, watch: &OpenWatch, entry: Option<&Entry>) -> Result<(), engine::Error> {
        let (OpenWatch { tag, watching, .. }, before) = (watch, self.0.bytes().len());
        let kind = if matches!(watching.shown, Shown::Game) { GAME } else { TABLE };
        let reply = |out: &mut Writer| {
            out.number(TAG, *tag);
            out.large(kind, |out| watching.write(entry, out));
        };
        contain(|| self.0.large(REPLIES, reply)).inspect_err(|_| self.0.truncate(before))
    }

    pub fn ended(&mut self, tag: i64) {
        self.reply(tag, |out| out.nested(ENDED, |_| {}));
    }

    pub fn error(&mut self, tag: i64, status: &Status) {
        let reason = status.get_details_error_info().map(|info| info.reason).unwrap_or_default();
        let error = Error { code: status.code().into(), reason, message: status.message().into() };
        self.reply(tag, |out| out.message(ERROR, &error));
    }

    pub fn is_full(&self) -> bool {
        self.0.bytes().len() >= FULL
    }

    /// `None` if there is nothing to send.
    pub fn take(&mut self) -> Option<Encoded<MultiplexResponse>> {
        // The next is likely to be about as large, and a buffer that grew to it would be copied several times.
        let length = Some(self.0.bytes().len()).filter(|&length| length > 0)?;
        Some(mem::replace(&mut self.0, Writer::with_capacity(length + length / 8)).finish())
    }
}
