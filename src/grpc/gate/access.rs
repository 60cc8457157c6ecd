//! Holding a call to its token: the token must be good, its scope must allow the call, and the call ends if it is withdrawn.

use std::sync::Arc;

use tonic::{
    Code, Status,
    body::Body,
    codegen::{
        Bytes,
        http::{HeaderMap, request::Parts},
    },
};

use super::cutoff;
use crate::{
    grpc::{
        auth::{Grant, Tokens},
        method::Method,
        scope::Scope,
        service::TokenName,
    },
    system::throttle::Throttle,
    telemetry::{Call, trace_id},
};

pub struct Access {
    tokens: Arc<Tokens>,
    /// By method, so that a stream of harmless refusals cannot hide an attempt at DeleteGame from the log.
    warnings: Vec<Throttle>,
}

/// What one call has been let in with.
pub struct Pass<'a> {
    method: Method,
    /// `None` if the call needs no token.
    grant: Option<Arc<Grant>>,
    warnings: &'a Throttle,
}

impl Access {
    pub fn new(tokens: Arc<Tokens>) -> Self {
        Self { tokens, warnings: Method::ALL.iter().map(|_| Throttle::default()).collect() }
    }

    /// Checks all that the headers can show, and gives the token's name to the span and to the service.
    pub fn check(&self, call: &Call<'_>, method: Method, head: &mut Parts) -> Result<Pass<'_>, Status> {
        // Probes carry no credentials.
        let grant = if method == Method::Health { None } else { self.tokens.check(&head.headers)? };
        let pass = Pass { method, grant, warnings: &self.warnings[method as usize] };
        if let Some(name) = pass.token_name() {
            call.made_with(Some(name));
            head.extensions.insert(TokenName(name.clone()));
        }
        pass.scope().check_method(method).inspect_err(|refusal| pass.warn(&head.headers, refusal))?;
        Ok(pass)
    }
}

impl Pass<'_> {
    pub fn scope(&self) -> Scope {
        self.grant.as_ref().map_or(Scope::Full, |grant| grant.scope)
    }

    fn token_name(&self) -> Option<&Arc<str>> {
        self.grant.as_ref()?.name.as_ref()
    }

    pub async fn check_message(&self, headers: &HeaderMap, message: &Bytes) -> Result<(), Status> {
        self.scope()
            .check_request(self.method, headers, message)
            .await
            .inspect_err(|refusal| self.warn(headers, refusal))
    }

    fn warn(&self, headers: &HeaderMap, refusal: &Status) {
        if refusal.code() == Code::PermissionDenied && self.warnings.allow() {
            let (method, token) = (self.method.label(), self.token_name().map(|name| &**name));
            tracing::warn!(method, token, trace_id = trace_id(headers), "a call is outside its token's scope");
        }
    }

    /// Stops reading the request once the token is withdrawn. A client could otherwise begin a call, and finish it afterwards.
    pub fn limit_request(&self, request: Body) -> Body {
        let Some(grant) = &self.grant else { return request };
        cutoff::request(request, grant.withdrawal())
    }

    pub fn limit_stream(&self, stream: Body) -> Body {
        let Some(grant) = &self.grant else { return stream };
        cutoff::stream(stream, grant.withdrawal())
    }
}
