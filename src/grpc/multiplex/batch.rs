//! The replies that are to go out together.

use prost::Message;
use tonic::Status;
use tonic_types::StatusExt;

use super::commands::OpenWatch;
use crate::{
    engine::{self, Update, contain},
    grpc::wire::Encoded,
    proto::{
        MultiplexReply, MultiplexResponse,
        multiplex_reply::{Ended, Error, Kind, Moved},
    },
};

/// A batch is sent after the turn that brings it to this many bytes. A turn's ten replies come nowhere near the 4 MB
/// that clients allow.
pub const FULL: usize = 64 * 1_024;

#[derive(Default)]
pub struct Batch(Encoded<MultiplexResponse>);

impl Batch {
    fn reply(&mut self, tag: i64, kind: Kind) {
        self.0.append(&MultiplexResponse { replies: vec![MultiplexReply { tag, kind: Some(kind) }] });
    }

    pub fn moved(&mut self, tag: i64, version: u32) {
        self.reply(tag, Kind::Moved(Moved { version: version as i32 }));
    }

    /// A fault in one game's views ends only its own watches.
    pub fn update(
        &mut self,
        OpenWatch { tag, watching, .. }: &OpenWatch,
        update: &Update,
    ) -> Result<(), engine::Error> {
        if watching.is_of_table {
            self.0.append_table(*tag, &contain(|| watching.table_response(update))?);
        } else {
            self.reply(*tag, Kind::Game(contain(|| watching.game_response(update))?));
        }
        Ok(())
    }

    pub fn ended(&mut self, tag: i64) {
        self.reply(tag, Kind::Ended(Ended {}));
    }

    pub fn error(&mut self, tag: i64, status: &Status) {
        let reason = status.get_details_error_info().map(|info| info.reason).unwrap_or_default();
        let violation =
            status.get_details_bad_request().and_then(|request| request.field_violations.into_iter().next());
        let field = violation.map(|violation| violation.field).unwrap_or_default();
        self.reply(
            tag,
            Kind::Error(Error { code: status.code().into(), reason, message: status.message().into(), field }),
        );
    }

    pub fn is_empty(&self) -> bool {
        self.0.encoded_len() == 0
    }

    pub fn is_full(&self) -> bool {
        self.0.encoded_len() >= FULL
    }

    /// `None` if there is nothing to send.
    pub fn take(&mut self) -> Option<Encoded<MultiplexResponse>> {
        // The next is likely to be about as large, and a buffer that grew to that would be copied several times.
        let room = self.0.encoded_len() * 9 / 8;
        (!self.is_empty()).then(|| std::mem::replace(&mut self.0, Encoded::with_capacity(room)))
    }
}
