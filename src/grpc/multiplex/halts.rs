//! The games whose moves a stream is refusing, because an earlier one has to be sent again and must not be overtaken.

use std::{
    collections::{HashMap, VecDeque},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::{grpc::wire::status, table::RECEIPTS_REMEMBERED};

/// The most games that a stream may have halted. Past it the stream is ended, and its client then sends every move that is unanswered or has failed again, in order.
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
    /// The moves that have yet to be sent again, in order. The first was tried, and failed with this code and reason.
    owed: VecDeque<Option<u64>>,
    code: Code,
    reason: String,
}

#[derive(Default)]
pub struct Halts(HashMap<Arc<str>, Halt>);

impl Halts {
    /// About the most that each takes.
    const BYTES_EACH: usize = 1_400;

    /// Whether a move may be tried: if it is the next that its game is owed, or gives those up.
    pub fn check(&mut self, game: &str, pass: Pass) -> Result<(), Status> {
        let Some(halt) = self.0.get_mut(game) else { return Ok(()) };
        let is_next = halt.owed.pop_front_if(|next| pass.request.is_some() && *next == pass.request).is_some();
        if pass.resumes || is_next {
            if pass.resumes || halt.owed.is_empty() {
                self.0.remove(game);
            }
            return Ok(());
        }
        // A game remembers only so many request ids, so no more moves than that can safely be sent again.
        if pass.request.is_some() && halt.owed.len() < RECEIPTS_REMEMBERED && !halt.owed.contains(&pass.request) {
            halt.owed.push_back(pass.request);
        }
        let message = "an earlier move of this game has failed on this stream, so this one was not tried; \
                       send those that failed again, in order and with their request_ids, or give them up by setting resume";
        Err(status(halt.code, &halt.reason, message))
    }

    /// Halts the game if its move failed in a way that is to be retried. It returns an error if too many games are halted.
    pub fn note(&mut self, game: &Arc<str>, pass: Pass, failure: &Status) -> Result<(), Status> {
        if matches!(failure.code(), Code::Unavailable | Code::ResourceExhausted) {
            let mut owed = self.0.remove(game).map(|halt| halt.owed).unwrap_or_default();
            owed.push_front(pass.request);
            let reason = failure.get_details_error_info().map(|info| info.reason).unwrap_or_default();
            self.0.insert(game.clone(), Halt { owed, code: failure.code(), reason });
        }
        if self.0.len() > MOST { Err(failure.clone()) } else { Ok(()) }
    }

    pub fn bytes(&self) -> usize {
        self.0.len() * Self::BYTES_EACH
    }
}
