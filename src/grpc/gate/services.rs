//! The services behind the gate: the engine's, health and reflection.

use tonic::{
    Code, Status,
    body::Body,
    codec::CompressionEncoding::Gzip,
    codegen::{
        Service as _,
        http::{Request, Response},
    },
    service::Routes,
};
use tonic_health::pb::health_server::HealthServer;

use super::flow::SMALL_REQUEST;
use crate::grpc::{
    codec::{MAX_IMPORT, MAX_REQUEST},
    generated::game_engine_server::GameEngineServer,
    health::Health,
    method::Method,
    service::Service,
    wire::DESCRIPTOR,
};

pub struct Services {
    engine: GameEngineServer<Service>,
    /// The same service, allowing a larger request.
    imports: GameEngineServer<Service>,
    others: Routes,
}

impl Services {
    pub fn new(service: Service, health: Health) -> Result<Self, tonic_reflection::server::Error> {
        // With google.rpc's descriptors, grpcurl can print an error's details.
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTOR)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let health = HealthServer::new(health).max_decoding_message_size(SMALL_REQUEST).accept_compressed(Gzip);
        let v1 = reflection().build_v1()?.max_decoding_message_size(SMALL_REQUEST).accept_compressed(Gzip);
        let v1alpha = reflection().build_v1alpha()?.max_decoding_message_size(SMALL_REQUEST).accept_compressed(Gzip);
        let engine = GameEngineServer::new(service).accept_compressed(Gzip);
        Ok(Self {
            imports: engine.clone().max_decoding_message_size(MAX_IMPORT),
            engine: engine.max_decoding_message_size(MAX_REQUEST),
            others: Routes::new(health).add_service(v1).add_service(v1alpha).prepare(),
        })
    }

    /// A refusal comes as a response, unless its code is one that the gate may have to change.
    pub async fn call(&self, method: Method, request: Request<Body>) -> Result<Response<Body>, Status> {
        // All are always ready.
        let Ok(response) = match method {
            Method::Health | Method::Reflection | Method::Unknown => self.others.clone().call(request).await,
            Method::ImportGame => self.imports.clone().call(request).await,
            _ => self.engine.clone().call(request).await,
        };
        if code_of(&response) == Code::ResourceExhausted
            && let Some(refusal) = Status::from_header_map(response.headers())
        {
            return Err(refusal);
        }
        Ok(response)
    }
}

/// A refusal has its status in the headers; any other reply is a success so far.
pub fn code_of(response: &Response<Body>) -> Code {
    response.headers().get("grpc-status").map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes()))
}
