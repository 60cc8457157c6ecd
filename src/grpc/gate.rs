//! What every call passes through: it is routed, checked for a token, admitted, traced and counted.

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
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
use tonic_health::{
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};
use tracing::Instrument;

use super::{Tokens, flow, generated::game_engine_server::GameEngineServer, service::Service};
use crate::{
    engine::{Engine, Error},
    telemetry::{Call, Meter, Metrics},
};

const DESCRIPTOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin"));
const MAX_REQUEST: usize = 256 * 1024;
/// Calls that have yet to be answered. An open watch is not one.
const CALLS_AT_ONCE: usize = 10_000;
/// A page can be a thousand times the size of any other reply, so these count until it has been sent.
const LISTS_AT_ONCE: usize = 256;

const ENGINE: &str = "/croupier.v1.GameEngine/";
const HEALTH: &str = "health";
/// The only values of the `method` label, whatever paths are asked for.
const METHODS: [&str; 24] = [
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
pub struct Gate(Arc<Inner>);

struct Inner {
    engine: GameEngineServer<Service>,
    /// Health and reflection.
    others: Routes,
    tokens: Tokens,
    admission: Semaphore,
    lists: Arc<Semaphore>,
    /// One for each of `METHODS`, in that order.
    meters: [Meter; METHODS.len()],
}

impl Gate {
    pub fn new(
        engine: Arc<Engine>,
        health: HealthReporter,
        tokens: Tokens,
        metrics: &Metrics,
    ) -> Result<Self, tonic_reflection::server::Error> {
        // With google.rpc's descriptors, grpcurl can print an error's details.
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTOR)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let others = Routes::new(
            HealthServer::new(HealthService::from_health_reporter(health))
                .max_decoding_message_size(MAX_REQUEST)
                .accept_compressed(Gzip),
        )
        .add_service(reflection().build_v1()?.max_decoding_message_size(MAX_REQUEST).accept_compressed(Gzip))
        .add_service(reflection().build_v1alpha()?.max_decoding_message_size(MAX_REQUEST).accept_compressed(Gzip));
        Ok(Self(Arc::new(Inner {
            engine: GameEngineServer::new(Service(engine))
                .max_decoding_message_size(MAX_REQUEST)
                .accept_compressed(Gzip),
            others: others.prepare(),
            tokens,
            admission: Semaphore::new(CALLS_AT_ONCE),
            lists: Arc::new(Semaphore::new(LISTS_AT_ONCE)),
            meters: METHODS.map(|method| metrics.meter(method)),
        })))
    }
}

impl Inner {
    /// A call holds the first permit until it is answered, and a list the second until it has been sent.
    fn admit(
        &self,
        method: &str,
        headers: &HeaderMap,
    ) -> Result<(Option<SemaphorePermit<'_>>, Option<OwnedSemaphorePermit>), Status> {
        // Probes carry no credentials, and must get through when the engine is at its busiest.
        if method == HEALTH {
            return Ok((None, None));
        }
        self.tokens.check(headers)?;
        let busy = |limit: usize, what: &str| {
            Error::LimitReached(format!("{limit} {what} are already under way; try again in a moment"))
        };
        let call = self.admission.try_acquire().map_err(|_| busy(CALLS_AT_ONCE, "calls"))?;
        let listing = (method == "ListGames").then(|| self.lists.clone().try_acquire_owned());
        Ok((Some(call), listing.transpose().map_err(|_| busy(LISTS_AT_ONCE, "lists"))?))
    }

    async fn answer(&self, method: &str, request: Request<Body>) -> Result<Response<Body>, Status> {
        let (_admitted, listing) = self.admit(method, request.headers())?;
        // Both services are always ready.
        let Ok(response) = if request.uri().path().starts_with(ENGINE) {
            self.engine.clone().call(request).await
        } else {
            self.others.clone().call(request).await
        };
        Ok(match listing {
            Some(place) => response.map(|page| flow::hold_until_sent(page, place)),
            None if method.starts_with("Watch") => response.map(flow::pace),
            None => response,
        })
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
            let meter = &gate.meters[method(request.uri().path())];
            let mut call = Call::begin(meter, || trace_id(request.headers()));
            let response =
                gate.answer(meter.method, request).instrument(call.span()).await.unwrap_or_else(Status::into_http);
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
        assert_eq!(methods.len(), 21);
        let others = ["/grpc.health.v1.Health/Check", "/grpc.reflection.v1.X/Y", "/croupier.v1.GameEngine/health"];
        assert_eq!(others.map(|path| METHODS[method(path)]), ["health", "reflection", "unknown"]);
        for described in methods {
            assert_eq!(METHODS[method(&format!("{ENGINE}{}", described.name()))], described.name());
        }
    }
}
