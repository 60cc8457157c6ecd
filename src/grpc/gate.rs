//! What every call passes through: it is routed, checked for a token and its scope, admitted, traced and counted.

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::FutureExt;
use http_body::Body as _;
use http_body_util::Full;
use tokio::time::{Instant, sleep_until};
use tonic::{
    Code, Status,
    body::Body,
    codec::CompressionEncoding::Gzip,
    codegen::{
        BoxFuture, Service as _,
        http::{HeaderMap, Request, Response},
    },
    service::Routes,
};
use tonic_health::pb::health_server::HealthServer;
use tracing::Instrument;

use super::{
    Health, Scope, Tokens,
    admission::{Admission, PageRoom},
    auth::Grant,
    codec::{self, MAX_REQUEST},
    cutoff,
    flow::{self, SMALL_REQUEST},
    generated::game_engine_server::GameEngineServer,
    multiplex::FULL_BATCH,
    service::{Service, TokenName},
    wire::{DESCRIPTOR, status},
};
use crate::{
    engine::{Engine, contain_call},
    telemetry::{Call, Meter, Metrics, trace_id},
    throttle::Throttle,
};

/// A watch makes no more messages while this much of it is unsent.
const WATCH_UNSENT: usize = 4_096;

const ENGINE: &str = "/croupier.v1.GameEngine/";
const HEALTH: &str = "health";
/// The only values of the `method` label, whatever paths are asked for.
const METHODS: [&str; 25] = [
    "MakeMove",
    "GetState",
    "StartGame",
    "DealFirstBatch",
    "SelectTrump",
    "StartNextRound",
    "RemovePlayer",
    "ReplacePlayer",
    "CutDeck",
    "AddPlayer",
    "Resign",
    "EndGame",
    "PauseGame",
    "ResumeGame",
    "WatchGame",
    "WatchTable",
    "Multiplex",
    "SuggestMove",
    "ListGames",
    "WatchGames",
    "WatchResults",
    "DeleteGame",
    HEALTH,
    "reflection",
    "unknown",
];

#[derive(Clone)]
pub struct Gate {
    inner: Arc<Inner>,
    streams_end: Option<Instant>,
}

struct Inner {
    engine: GameEngineServer<Service>,
    /// Health and reflection.
    others: Routes,
    tokens: Arc<Tokens>,
    admission: Arc<Admission>,
    /// One for each of `METHODS`, in that order.
    routes: [Route; METHODS.len()],
}

struct Route {
    meter: Meter,
    /// Each method has its own, so that a stream of harmless refusals cannot hide an attempt at DeleteGame.
    refusals: Throttle,
}

impl Gate {
    pub fn new(
        engine: Arc<Engine>,
        health: Health,
        tokens: Arc<Tokens>,
        metrics: &Metrics,
    ) -> Result<Self, tonic_reflection::server::Error> {
        // With google.rpc's descriptors, grpcurl can print an error's details.
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTOR)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let others =
            Routes::new(HealthServer::new(health).max_decoding_message_size(SMALL_REQUEST).accept_compressed(Gzip))
                .add_service(reflection().build_v1()?.max_decoding_message_size(SMALL_REQUEST).accept_compressed(Gzip))
                .add_service(
                    reflection().build_v1alpha()?.max_decoding_message_size(SMALL_REQUEST).accept_compressed(Gzip),
                );
        let service = Service::new(engine, metrics);
        let inner = Inner {
            admission: service.admission.clone(),
            engine: GameEngineServer::new(service).max_decoding_message_size(MAX_REQUEST).accept_compressed(Gzip),
            others: others.prepare(),
            tokens,
            routes: METHODS.map(|method| Route { meter: metrics.meter(method), refusals: Throttle::default() }),
        };
        Ok(Self { inner: Arc::new(inner), streams_end: None })
    }

    /// The gate for one connection, whose streams end at `time`. A call that comes after that is refused.
    pub fn until(&self, time: Option<Instant>) -> Self {
        Self { inner: self.inner.clone(), streams_end: time }
    }

    async fn answer(&self, call: &Call<'_>, route: &Route, request: Request<Body>) -> Result<Response<Body>, Status> {
        let (Inner { engine, others, tokens, admission, .. }, method) = (&*self.inner, route.meter.method);
        if self.streams_end.is_some_and(|end| end < Instant::now()) {
            return Err(too_old());
        }
        // Probes carry no credentials, and must get through when the engine is at its busiest.
        let (grant, _admitted) = match method {
            HEALTH => (None, None),
            _ => (tokens.check(request.headers())?, Some(admission.call()?)),
        };
        let (mut head, mut body) = request.into_parts();
        if let Some(grant) = &grant {
            call.made_with(grant.name.as_deref());
            grant.name.iter().for_each(|name| drop(head.extensions.insert(TokenName(name.clone()))));
            grant.scope.check_method(method).map_err(|refusal| route.note(grant, &head.headers, refusal))?;
            // Or else a call could be begun under a token, and the rest of it sent after that had gone.
            body = cutoff::request(body, grant.withdrawal());
        }
        let scope = grant.as_ref().map_or(Scope::Full, |grant| grant.scope);
        let reflecting = (method == "reflection").then(|| admission.reflection(scope)).transpose()?;
        let _room = match method {
            // A stream of requests is charged for as a whole.
            "Multiplex" | "reflection" | "unknown" => None,
            _ => {
                let most = if method == HEALTH { SMALL_REQUEST } else { MAX_REQUEST };
                let (whole, room) = flow::gather(body, most, &admission.memory).await?;
                if let Some(grant) = &grant {
                    let checked = grant.scope.check_request(method, &head.headers, &whole).await;
                    checked.map_err(|refusal| route.note(grant, &head.headers, refusal))?;
                }
                body = Body::new(Full::new(whole));
                room
            }
        };
        let listing = (method == "ListGames").then(|| admission.list()).transpose()?;
        let request = Request::from_parts(head, body);
        // Both services are always ready.
        let Ok(mut response) = if request.uri().path().starts_with(ENGINE) {
            engine.clone().call(request).await
        } else {
            others.clone().call(request).await
        };
        // A refusal is all in its headers.
        if response.body().is_end_stream() {
            let may_be_tonics = code_of(&response) == Code::ResourceExhausted;
            return may_be_tonics
                .then(|| Status::from_header_map(response.headers()))
                .flatten()
                .map_or(Ok(response), Err);
        }
        let (page, end) = (response.extensions_mut().remove::<Arc<PageRoom>>(), self.streams_end);
        Ok(response.map(|body| match method {
            "ListGames" => flow::hold_until_sent(body, (listing, page)),
            "Multiplex" => end_in_time(flow::pace(body, FULL_BATCH), grant, end),
            "reflection" => end_in_time(flow::hold_while_open(flow::pace(body, WATCH_UNSENT), reflecting), grant, end),
            HEALTH => end_in_time(body, grant, end),
            _ if method.starts_with("Watch") => end_in_time(flow::pace(body, WATCH_UNSENT), grant, end),
            _ => body,
        }))
    }
}

impl Route {
    /// Logs a call that is outside its token's scope.
    fn note(&self, grant: &Grant, headers: &HeaderMap, refusal: Status) -> Status {
        if refusal.code() == Code::PermissionDenied && self.refusals.allow() {
            let (method, token, trace_id) = (self.meter.method, grant.name.as_deref(), trace_id(headers));
            tracing::warn!(method, token, trace_id, "a call is outside its token's scope");
        }
        refusal
    }
}

/// A refusal has its status in the headers; any other reply is a success so far.
fn code_of(response: &Response<Body>) -> Code {
    response.headers().get("grpc-status").map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes()))
}

fn too_old() -> Status {
    status(Code::Unavailable, "SHUTTING_DOWN", "the connection has reached --max-connection-age; use a new one")
}

/// Has a stream end with its token, and with its connection's time.
fn end_in_time(mut stream: Body, grant: Option<Arc<Grant>>, end: Option<Instant>) -> Body {
    if let Some(end) = end {
        stream = cutoff::stream(stream, sleep_until(end).map(|()| too_old()));
    }
    grant.iter().fold(stream, |stream, grant| cutoff::stream(stream, grant.withdrawal()))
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
            let route = &gate.inner.routes[method(request.uri().path())];
            let mut call = Call::begin(&route.meter, || trace_id(request.headers()));
            let answer = contain_call(gate.answer(&call, route, request)).instrument(call.span());
            let response = answer.await.unwrap_or_else(|refusal| codec::as_documented(refusal).into_http());
            call.end(code_of(&response));
            Ok(response)
        })
    }
}

/// The path's place in [`METHODS`].
fn method(path: &str) -> usize {
    let (of_engine, others) = METHODS.split_at(METHODS.len() - 3);
    let found = match path.strip_prefix(ENGINE) {
        Some(name) => of_engine.iter().position(|&method| method == name),
        None => ["/grpc.health.v1.Health/", "/grpc.reflection."]
            .iter()
            .position(|service| path.starts_with(service))
            .map(|nth| of_engine.len() + nth),
    };
    found.unwrap_or(of_engine.len() + others.len() - 1)
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    #[test]
    fn every_call_has_its_own_label() {
        let files = prost_types::FileDescriptorSet::decode(DESCRIPTOR).unwrap().file;
        let methods: Vec<_> = files.iter().flat_map(|file| &file.service).flat_map(|service| &service.method).collect();
        assert_eq!(methods.len(), 22);
        let others = ["/grpc.health.v1.Health/Check", "/grpc.reflection.v1.X/Y", "/croupier.v1.GameEngine/health"];
        assert_eq!(others.map(|path| METHODS[method(path)]), ["health", "reflection", "unknown"]);
        for described in methods {
            assert_eq!(METHODS[method(&format!("{ENGINE}{}", described.name()))], described.name());
        }
    }
}
