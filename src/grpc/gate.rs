//! What every call passes through: it is routed, checked for a token and its scope, admitted, traced and counted.

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::FutureExt;
use http_body::Body as _;
use tokio::time::{Instant, sleep};
use tonic::{
    Code, Status,
    body::Body,
    codec::CompressionEncoding::Gzip,
    codegen::{
        BoxFuture, Service as _,
        http::{Request, Response},
    },
    service::Routes,
};
use tonic_health::pb::health_server::HealthServer;
use tracing::Instrument;

use super::{
    Health, Tokens,
    admission::Admission,
    auth::Grant,
    codec::MAX_REQUEST,
    cutoff, flow,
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
/// How long a connection's streams go on after `--max-connection-age`, unless that is shorter still.
const GRACE: Duration = Duration::from_secs(10);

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

/// When a call's connection was taken.
#[derive(Clone, Copy)]
pub struct Opened(pub Instant);

#[derive(Clone)]
pub struct Gate(Arc<Inner>);

struct Inner {
    engine: GameEngineServer<Service>,
    /// Health and reflection.
    others: Routes,
    tokens: Arc<Tokens>,
    /// The age of a connection at which its streams end.
    streams_end_at: Option<Duration>,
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
        max_connection_age: Option<Duration>,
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
            Routes::new(HealthServer::new(health).max_decoding_message_size(MAX_REQUEST).accept_compressed(Gzip))
                .add_service(reflection().build_v1()?.max_decoding_message_size(MAX_REQUEST).accept_compressed(Gzip))
                .add_service(
                    reflection().build_v1alpha()?.max_decoding_message_size(MAX_REQUEST).accept_compressed(Gzip),
                );
        let service = Service::new(engine, metrics);
        Ok(Self(Arc::new(Inner {
            admission: service.admission.clone(),
            engine: GameEngineServer::new(service).max_decoding_message_size(MAX_REQUEST).accept_compressed(Gzip),
            others: others.prepare(),
            tokens,
            streams_end_at: max_connection_age.map(|age| age + age.min(GRACE)),
            routes: METHODS.map(|method| Route { meter: metrics.meter(method), refusals: Throttle::default() }),
        })))
    }
}

impl Inner {
    async fn answer(
        &self,
        call: &Call<'_>,
        route: &Route,
        mut request: Request<Body>,
    ) -> Result<Response<Body>, Status> {
        let (method, time_left) = (route.meter.method, self.time_left(&request)?);
        // Probes carry no credentials, and must get through when the engine is at its busiest.
        let (grant, _admitted) = match method {
            HEALTH => (None, None),
            _ => (self.tokens.check(request.headers())?, Some(self.admission.call()?)),
        };
        if let Some(grant) = &grant {
            call.made_with(grant.name.as_deref());
            request = route.authorize(grant, request).await?;
        }
        let listing = (method == "ListGames").then(|| self.admission.list()).transpose()?;
        // Both services are always ready.
        let Ok(response) = if request.uri().path().starts_with(ENGINE) {
            self.engine.clone().call(request).await
        } else {
            self.others.clone().call(request).await
        };
        // A refusal is all in its headers.
        if response.body().is_end_stream() {
            return Ok(response);
        }
        Ok(response.map(|body| match (listing, method) {
            (Some(place), _) => flow::hold_until_sent(body, place),
            (_, "Multiplex") => end_in_time(flow::pace(body, FULL_BATCH), grant, time_left),
            (_, HEALTH | "reflection") => end_in_time(body, grant, time_left),
            _ if method.starts_with("Watch") => end_in_time(flow::pace(body, WATCH_UNSENT), grant, time_left),
            _ => body,
        }))
    }

    /// Of the call's connection, if that has a limit. A client that has not left when asked to is refused.
    fn time_left(&self, request: &Request<Body>) -> Result<Option<Duration>, Status> {
        let Some(limit) = self.streams_end_at else { return Ok(None) };
        let age = request.extensions().get().map_or(Duration::ZERO, |Opened(at)| at.elapsed());
        limit.checked_sub(age).map(Some).ok_or_else(too_old)
    }
}

impl Route {
    async fn authorize(&self, grant: &Grant, request: Request<Body>) -> Result<Request<Body>, Status> {
        let (method, trace_id) = (self.meter.method, trace_id(request.headers()).map(String::from));
        // Or else a call could be begun under a token, and the rest of it sent after that had gone.
        let mut request = request.map(|body| cutoff::request(body, grant.withdrawal()));
        grant.name.iter().for_each(|name| drop(request.extensions_mut().insert(TokenName(name.clone()))));
        grant.scope.check(method, request).await.inspect_err(|refusal| {
            if refusal.code() == Code::PermissionDenied && self.refusals.allow() {
                tracing::warn!(method, token = grant.name.as_deref(), trace_id, "a call is outside its token's scope");
            }
        })
    }
}

fn too_old() -> Status {
    status(Code::Unavailable, "SHUTTING_DOWN", "the connection has reached --max-connection-age; use a new one")
}

/// Has a stream end with its token, and with its connection's time.
fn end_in_time(mut stream: Body, grant: Option<Arc<Grant>>, time_left: Option<Duration>) -> Body {
    if let Some(time_left) = time_left {
        stream = cutoff::stream(stream, sleep(time_left).map(|()| too_old()));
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
        let gate = self.0.clone();
        Box::pin(async move {
            let route = &gate.routes[method(request.uri().path())];
            let mut call = Call::begin(&route.meter, || trace_id(request.headers()));
            let answer = contain_call(gate.answer(&call, route, request)).instrument(call.span());
            let response = answer.await.unwrap_or_else(Status::into_http);
            // A refusal has its status in the headers; any other reply is a success so far.
            call.end(response.headers().get("grpc-status").map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes())));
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
