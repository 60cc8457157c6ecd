//! What every call passes through: it is routed, checked for a token, admitted, traced and counted.

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
};

use tokio::sync::{OwnedSemaphorePermit, SemaphorePermit};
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

use super::{
    Tokens, admission::Admission, flow, generated::game_engine_server::GameEngineServer, multiplex::FULL_BATCH,
    service::Service,
};
use crate::{
    engine::Engine,
    telemetry::{Call, Meter, Metrics, trace_id},
};

const DESCRIPTOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin"));
const MAX_REQUEST: usize = 256 * 1024;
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
pub struct Gate(Arc<Inner>);

struct Inner {
    engine: GameEngineServer<Service>,
    /// Health and reflection.
    others: Routes,
    tokens: Tokens,
    admission: Arc<Admission>,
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
        let service = Service::new(engine, metrics);
        Ok(Self(Arc::new(Inner {
            admission: service.admission.clone(),
            engine: GameEngineServer::new(service).max_decoding_message_size(MAX_REQUEST).accept_compressed(Gzip),
            others: others.prepare(),
            tokens,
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
        Ok((Some(self.admission.call()?), (method == "ListGames").then(|| self.admission.list()).transpose()?))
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
            None if method.starts_with("Watch") => response.map(|stream| flow::pace(stream, WATCH_UNSENT)),
            None if method == "Multiplex" => response.map(|stream| flow::pace(stream, FULL_BATCH)),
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
