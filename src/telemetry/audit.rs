//! The calls that an auditor asks about: those that overrule play, bring in or destroy a game, or show its hidden cards.

use std::sync::Arc;

use tonic::{Code, Status};

use super::call::code_name;

/// Who made a call.
#[derive(Default)]
pub struct Caller {
    /// The token's name.
    pub token: Option<Arc<str>>,
    pub trace_id: Option<String>,
}

/// Logs when it is dropped, since a call whose client has given up may take effect all the same.
struct Line<'a> {
    caller: &'a Caller,
    action: &'static str,
    game: &'a str,
    code: Code,
}

impl Caller {
    /// Runs `call`, and logs it however it ends. `game` must be a valid id, so that the line is short.
    pub async fn audit<T>(
        &self,
        action: &'static str,
        game: &str,
        call: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let mut line = Line { caller: self, action, game, code: Code::Cancelled };
        let outcome = call.await;
        line.code = outcome.as_ref().map_or_else(Status::code, |_| Code::Ok);
        outcome
    }
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        let Self { caller: Caller { token, trace_id }, action, game, code } = *self;
        let (token, trace_id, outcome) = (token.as_deref(), trace_id.as_deref(), code_name(code));
        tracing::info!(target: "croupier::audit", action, game, token, trace_id, outcome, "a privileged call");
    }
}
