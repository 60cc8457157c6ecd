//! What every call passes through. [`Gate::answer`] gives the order of the steps, and each has a file of its own.

mod cutoff;
mod flow;

mod access;
mod age;
mod room;
mod services;

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
};

use http_body::Body as _;
use http_body_util::Full;
use tokio::time::Instant;
use tonic::{
    Status,
    body::Body,
    codegen::{
        BoxFuture,
        http::{Request, Response},
    },
};
use tracing::Instrument;

use self::{
    access::Access,
    age::ConnectionEnd,
    room::Room,
    services::{Services, code_of},
};
use super::{admission::Admission, auth::Tokens, codec, health::Health, method::Method, service::Service};
use crate::{
    engine::{Engine, contain_call},
    telemetry::{Call, Meter, Metrics, trace_id},
};

#[derive(Clone)]
pub struct Gate {
    shared: Arc<Shared>,
    connection_end: ConnectionEnd,
}

struct Shared {
    access: Access,
    admission: Arc<Admission>,
    services: Services,
    /// By method.
    meters: Vec<Meter>,
}

impl Gate {
    pub fn new(
        engine: Arc<Engine>,
        health: Health,
        tokens: Arc<Tokens>,
        metrics: &Metrics,
    ) -> Result<Self, tonic_reflection::server::Error> {
        let service = Service::new(engine, metrics);
        let shared = Shared {
            access: Access::new(tokens),
            admission: service.admission.clone(),
            services: Services::new(service, health)?,
            meters: Method::ALL.iter().map(|method| metrics.meter(method.label())).collect(),
        };
        Ok(Self { shared: Arc::new(shared), connection_end: ConnectionEnd(None) })
    }

    /// The gate for one connection, whose streams end at `time`. A call that comes after that is refused.
    pub fn until(&self, time: Option<Instant>) -> Self {
        Self { shared: self.shared.clone(), connection_end: ConnectionEnd(time) }
    }

    async fn answer(&self, call: &Call<'_>, method: Method, request: Request<Body>) -> Result<Response<Body>, Status> {
        let Shared { access, admission, services, .. } = &*self.shared;
        let (mut head, body) = request.into_parts();
        self.connection_end.check()?;
        let pass = access.check(call, method, &mut head)?;
        let mut room = Room::take(admission, method, pass.scope())?;
        let mut body = pass.limit_request(body);
        if method.takes_one_message() {
            let message = room.read_message(body).await?;
            pass.check_message(&head.headers, &message).await?;
            body = Body::new(Full::new(message));
        }

        let response = services.call(method, Request::from_parts(head, body)).await?;
        // A refusal is all in its headers.
        if response.body().is_end_stream() {
            return Ok(response);
        }
        let response = room.limit_response(response);
        if !method.may_answer_with_a_stream() {
            return Ok(response);
        }
        Ok(response.map(|stream| pass.limit_stream(self.connection_end.limit_stream(stream))))
    }
}

impl tonic::codegen::Service<Request<Body>> for Gate {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Response<Body>, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let gate = self.clone();
        Box::pin(async move {
            let method = Method::of_path(request.uri().path());
            let mut call = Call::begin(&gate.shared.meters[method as usize], || trace_id(request.headers()));
            let answer = contain_call(gate.answer(&call, method, request)).instrument(call.span());
            let response = answer.await.unwrap_or_else(|refusal| codec::as_documented(method, refusal).into_http());
            call.end(code_of(&response));
            Ok(response)
        })
    }
}
