//! What every call passes through: it is routed, checked for a token, admitted, traced and counted.

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
};

use tokio::sync::Semaphore;
use tonic::{
    Code, Status,
    body::Body,
    codegen::{
        BoxFuture, Service as _,
        http::{HeaderMap, Request, Response},
    },
    service::Routes,
};
use tonic_health::{
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};
use tracing::Instrument;

use super::{Tokens, generated::game_engine_server::GameEngineServer, service::Service};
use crate::{
    engine::{Engine, Error},
    telemetry::{Call, Metrics},
};

const DESCRIPTOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin"));
const MAX_REQUEST: usize = 256 * 1024;
/// Calls that have yet to be answered. An open watch is not one.
const CALLS_AT_ONCE: usize = 10_000;

const ENGINE: &str = "/croupier.v1.GameEngine/";
const HEALTH: &str = "health";
const METHODS: [&str; 13] = [
    "MakeMove",
    "GetState",
    "StartGame",
    "DealFirstBatch",
    "SelectTrump",
    "StartNextRound",
    "RemovePlayer",
    "ReplacePlayer",
    "WatchGame",
    "WatchTable",
    "SuggestMove",
    "ListGames",
    "DeleteGame",
];

#[derive(Clone)]
pub struct Gate(Arc<Inner>);

struct Inner {
    engine: GameEngineServer<Service>,
    /// Health and reflection.
    others: Routes,
    tokens: Tokens,
    admission: Semaphore,
    metrics: Arc<Metrics>,
}

impl Gate {
    pub fn new(
        engine: Arc<Engine>,
        health: HealthReporter,
        tokens: Tokens,
        metrics: Arc<Metrics>,
    ) -> Result<Self, tonic_reflection::server::Error> {
        // With google.rpc's descriptors, grpcurl can print an error's details.
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTOR)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let others = Routes::new(
            HealthServer::new(HealthService::from_health_reporter(health)).max_decoding_message_size(MAX_REQUEST),
        )
        .add_service(reflection().build_v1()?.max_decoding_message_size(MAX_REQUEST))
        .add_service(reflection().build_v1alpha()?.max_decoding_message_size(MAX_REQUEST));
        Ok(Self(Arc::new(Inner {
            engine: GameEngineServer::new(Service(engine)).max_decoding_message_size(MAX_REQUEST),
            others: others.prepare(),
            tokens,
            admission: Semaphore::new(CALLS_AT_ONCE),
            metrics,
        })))
    }
}

impl Inner {
    async fn answer(&self, method: &str, request: Request<Body>) -> Result<Response<Body>, Status> {
        // Probes carry no credentials, and must get through when the engine is at its busiest.
        let _admitted = if method == HEALTH {
            None
        } else {
            self.tokens.check(request.headers())?;
            Some(self.admission.try_acquire().map_err(|_| {
                Error::LimitReached(format!("{CALLS_AT_ONCE} calls are already under way; try again in a moment"))
            })?)
        };
        // Both services are always ready.
        let Ok(response) = if request.uri().path().starts_with(ENGINE) {
            self.engine.clone().call(request).await
        } else {
            self.others.clone().call(request).await
        };
        Ok(response)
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
        let gate = self.0.clone();
        Box::pin(async move {
            let method = method(request.uri().path());
            let mut call = Call::begin(&gate.metrics, method, || trace_id(request.headers()));
            let response = gate.answer(method, request).instrument(call.span()).await.unwrap_or_else(Status::into_http);
            // A refusal has its status in the headers; any other reply is a success so far.
            call.end(response.headers().get("grpc-status").map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes())));
            Ok(response)
        })
    }
}

/// One of a fixed few names, whatever the path, since it becomes a label.
fn method(path: &str) -> &'static str {
    match path.strip_prefix(ENGINE) {
        Some(name) => METHODS.into_iter().find(|&method| method == name).unwrap_or("unknown"),
        None if path.starts_with("/grpc.health.v1.Health/") => HEALTH,
        None if path.starts_with("/grpc.reflection.") => "reflection",
        None => "unknown",
    }
}

/// The trace id of a W3C `traceparent` header, if it is well formed.
fn trace_id(headers: &HeaderMap) -> Option<&str> {
    let id = headers.get("traceparent")?.to_str().ok()?.split('-').nth(1)?;
    (id.len() == 32 && id.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(id)
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    #[test]
    fn every_call_has_its_own_label() {
        let files = prost_types::FileDescriptorSet::decode(DESCRIPTOR).unwrap().file;
        let methods: Vec<_> = files.iter().flat_map(|file| &file.service).flat_map(|service| &service.method).collect();
        assert_eq!(methods.len(), METHODS.len());
        for described in methods {
            assert_eq!(method(&format!("{ENGINE}{}", described.name())), described.name());
        }
    }
}
