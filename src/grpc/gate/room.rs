//! What each kind of call takes of the engine's limits, and for how long.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, SemaphorePermit};
use tonic::{
    Status,
    body::Body,
    codegen::{Bytes, http::Response},
};

use super::flow::{self, SMALL_REQUEST};
use crate::{
    engine::Charge,
    grpc::{
        admission::{Admission, PageRoom},
        codec::{MAX_IMPORT, MAX_REQUEST},
        method::Method,
        multiplex::FULL_BATCH,
        scope::Scope,
    },
};

/// A watch makes no more messages while this much of it is unsent.
const WATCH_UNSENT: usize = 4_096;
/// gzip can make nothing smaller by more than this.
const MOST_ZIPPED: usize = 1_032;

pub struct Room<'a> {
    admission: &'a Admission,
    method: Method,
    /// `_call` and `message` are held until the service has answered.
    _call: Option<SemaphorePermit<'a>>,
    message: Option<Charge>,
    /// `list` and `reflection` are held until the answer has been sent.
    list: Option<OwnedSemaphorePermit>,
    reflection: Option<(OwnedSemaphorePermit, Charge)>,
}

impl<'a> Room<'a> {
    pub fn take(admission: &'a Admission, method: Method, scope: Scope) -> Result<Self, Status> {
        // Probes must get through when the engine is at its busiest.
        let _call = (method != Method::Health).then(|| admission.call()).transpose()?;
        let reflection = (method == Method::Reflection).then(|| admission.reflection(scope)).transpose()?;
        Ok(Self { admission, method, _call, message: None, list: None, reflection })
    }

    /// Reads a request of one message to its end.
    pub async fn read_message(&mut self, request: Body) -> Result<Bytes, Status> {
        let most = match self.method {
            Method::Health => SMALL_REQUEST,
            Method::ImportGame => MAX_IMPORT,
            _ => MAX_REQUEST,
        };
        let (message, charge) = flow::gather(request, most, &self.admission.memory).await?;
        self.message = charge;
        // A message's first byte says whether it is zipped.
        if self.method == Method::ImportGame && message.first() == Some(&1) {
            let unzipped = message.len().saturating_mul(MOST_ZIPPED).min(MAX_IMPORT);
            self.message = Some(self.admission.memory.try_charge(4 * message.len() + 2 * unzipped)?);
        }
        self.list = (self.method == Method::ListGames).then(|| self.admission.list()).transpose()?;
        Ok(message)
    }

    pub fn limit_response(self, mut response: Response<Body>) -> Response<Body> {
        let page = response.extensions_mut().remove::<Arc<PageRoom>>();
        let export = response.extensions_mut().remove::<Arc<Charge>>();
        response.map(|body| match self.method {
            Method::ExportGame => flow::hold_until_sent(body, export),
            Method::ListGames => flow::hold_until_sent(body, (self.list, page)),
            Method::Multiplex => flow::pace(body, FULL_BATCH),
            Method::Reflection => flow::hold_while_open(flow::pace(body, WATCH_UNSENT), self.reflection),
            method if method.is_watch() => flow::pace(body, WATCH_UNSENT),
            _ => body,
        })
    }
}
