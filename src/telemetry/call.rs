//! One call's span and its line in the metrics.

use std::time::Instant;

use tonic::{Code, codegen::http::HeaderMap};
use tracing::{Span, field::Empty};

use super::Meter;

/// Reports when it is dropped, so that a call whose client gives up is reported too, as cancelled.
pub struct Call<'a> {
    meter: &'a Meter,
    began: Instant,
    span: Span,
    code: Code,
}

impl<'a> Call<'a> {
    pub fn begin<'h>(meter: &'a Meter, trace_id: impl FnOnce() -> Option<&'h str>) -> Self {
        let span = tracing::debug_span!(
            "call",
            method = meter.method,
            game = Empty,
            token = Empty,
            trace_id = Empty,
            outcome = Empty
        );
        if !span.is_disabled() {
            span.record("trace_id", trace_id());
        }
        Self { meter, began: Instant::now(), span, code: Code::Cancelled }
    }

    pub fn span(&self) -> Span {
        self.span.clone()
    }

    pub fn made_with(&self, token: Option<&str>) {
        self.span.record("token", token);
    }

    pub fn end(&mut self, code: Code) {
        self.code = code;
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let (code, took) = (code_name(self.code), self.began.elapsed());
        self.meter.count(code, took);
        self.span.record("outcome", code);
        tracing::debug!(parent: &self.span, micros = took.as_micros() as u64, "answered");
    }
}

/// The trace id of a W3C `traceparent` header, if it is well formed.
pub fn trace_id(headers: &HeaderMap) -> Option<&str> {
    let id = headers.get("traceparent")?.to_str().ok()?.split('-').nth(1)?;
    (id.len() == 32 && id.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(id)
}

pub(super) fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::Unknown => "UNKNOWN",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::AlreadyExists => "ALREADY_EXISTS",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        Code::DataLoss => "DATA_LOSS",
        Code::Unauthenticated => "UNAUTHENTICATED",
    }
}
