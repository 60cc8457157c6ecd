//! Calling with a token, or over TLS.

use std::net::SocketAddr;

use prost::Message;
use tonic::{
    Request,
    client::Grpc,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
};

use super::*;

pub const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";

/// A request that carries `token` and [`TRACE`].
pub fn signed<T>(token: &str, message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    request.metadata_mut().insert("traceparent", format!("00-{TRACE}-00f067aa0ba902b7-01").parse().unwrap());
    request
}

/// The path of every call but health's. The engine's are from its own descriptor, so none that is added can be missed.
pub async fn guarded_paths() -> Vec<String> {
    let symbol = MessageRequest::FileContainingSymbol("croupier.v1.GameEngine".into());
    let asked =
        futures_util::stream::iter([ServerReflectionRequest { host: String::new(), message_request: Some(symbol) }]);
    let mut reflection = ServerReflectionClient::new(channel(serve(&[]).await.address));
    let answer = reflection.server_reflection_info(asked).await.unwrap().into_inner().message().await.unwrap().unwrap();
    let Some(MessageResponse::FileDescriptorResponse(files)) = answer.message_response else { panic!("{answer:?}") };
    let file = prost_types::FileDescriptorProto::decode(&files.file_descriptor_proto[0][..]).unwrap();
    let engine = file.service[0].method.iter().map(|method| path(method.name()));
    let reflection =
        ["v1", "v1alpha"].map(|version| format!("/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"));
    engine.chain(reflection).collect()
}

pub fn path(method: &str) -> String {
    format!("/croupier.v1.GameEngine/{method}")
}

/// Sends an empty request. `Ok` if it got as far as a service, whatever the service made of it.
pub async fn knock(channel: &Channel, path: &str, authorization: Option<&str>) -> Result<(), Status> {
    let mut request = Request::new(());
    if let Some(value) = authorization {
        request.metadata_mut().insert("authorization", value.parse().unwrap());
    }
    let mut grpc = Grpc::new(channel.clone());
    grpc.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
    match grpc.server_streaming(request, path.parse().unwrap(), tonic_prost::ProstCodec::<(), ()>::default()).await {
        Err(status) if status.code() != Code::InvalidArgument => Err(status),
        _ => Ok(()),
    }
}

/// What `token` is good for: `full`, `public` or `nothing`.
pub async fn scope_of(channel: &Channel, token: &str) -> &'static str {
    match knock(channel, &path("StartGame"), Some(&format!("Bearer {token}"))).await {
        Ok(()) => "full",
        Err(status) if status.code() == Code::PermissionDenied => "public",
        Err(status) if status.code() == Code::Unauthenticated => "nothing",
        Err(status) => panic!("{status:?}"),
    }
}

/// It trusts the `authorities`, which are in PEM.
pub fn tls_channel(address: SocketAddr, authorities: &str, identity: Option<(String, String)>) -> Channel {
    let mut tls = ClientTlsConfig::new().domain_name("localhost").ca_certificate(Certificate::from_pem(authorities));
    if let Some((certificate, key)) = identity {
        tls = tls.identity(Identity::from_pem(certificate, key));
    }
    Endpoint::from_shared(format!("https://{address}")).unwrap().tls_config(tls).unwrap().connect_lazy()
}

/// The ways in which editors and shells save one text.
pub fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let padded = format!("\n\n{}\n", text.replace('\n', " \t\n\n  "));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![text.trim_end().into(), text.replace('\n', "\r").into(), padded.into(), windows.into(), utf16]
}
