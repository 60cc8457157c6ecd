//! The games whose moves a stream is refusing, because an earlier one has to be sent again and must not be overtaken.

use std::{
    collections::HashMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::grpc::wire::status;

/// Past this many, the stream is ended instead. Its client then sends every unanswered move again, in order.
const MOST: usize = 10_000;

/// What decides whether a move may pass a halt.
#[derive(Clone, Copy)]
pub struct Pass {
    /// A hash of its `request_id`, if it has one.
    request: Option<u64>,
    resumes: bool,
}

impl Pass {
    pub fn new(request_id: &str, resumes: bool) -> Self {
        let hash = || BuildHasherDefault::<DefaultHasher>::default().hash_one(request_id);
        Self { request: (!request_id.is_empty()).then(hash), resumes }
    }
}

struct Halt {
    /// Of the move that failed, and how it did.
    request: Option<u64>,
    code: Code,
    reason: String,
}

#[derive(Default)]
pub struct Halts(HashMap<Arc<str>, Halt>);

impl Halts {
    /// About what each takes, with the longest of ids.
    const BYTES_EACH: usize = 300;

    /// Whether a move may be tried. One that may ends its game's halt.
    pub fn check(&mut self, game: &str, pass: Pass) -> Result<(), Status> {
        let Some(halt) = self.0.get(game) else { return Ok(()) };
        if pass.resumes || pass.request.is_some() && pass.request == halt.request {
            self.0.remove(game);
            return Ok(());
        }
        let message = "an earlier move of this game has failed on this stream, so this one was not tried; \
                       send that one again first, with its request_id, or give it up by setting resume";
        Err(status(halt.code, &halt.reason, message))
    }

    /// Follows a move that was tried, and failed. A refusal is final, and stops nothing. An error ends the stream.
    pub fn note(&mut self, game: &Arc<str>, pass: Pass, failure: &Status) -> Result<(), Status> {
        if matches!(failure.code(), Code::Unavailable | Code::ResourceExhausted) {
            let reason = failure.get_details_error_info().map(|info| info.reason).unwrap_or_default();
            self.0.insert(game.clone(), Halt { request: pass.request, code: failure.code(), reason });
        }
        if self.0.len() > MOST { Err(failure.clone()) } else { Ok(()) }
    }

    pub fn bytes(&self) -> usize {
        self.0.len() * Self::BYTES_EACH
    }
}
