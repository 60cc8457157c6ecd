//! Reaching an engine.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;
use tonic::{
    Request, Status,
    metadata::AsciiMetadataValue,
    service::{Interceptor, interceptor::InterceptedService},
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};

use super::output::{Failure, root_cause};
use crate::{format::LARGEST_EXPORT, proto::game_engine_client::GameEngineClient, system::text_files::TextFile};

const DEFAULT_ADDRESS: &str = "127.0.0.1:50051";
/// For a connection, and for the answer to a ping. A call gets six times this.
const PATIENCE: Duration = Duration::from_secs(5);

pub type Client = GameEngineClient<InterceptedService<Channel, Bearer>>;

#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub struct Remote {
    /// The engine's host and port; begin it with https:// for TLS [default: 127.0.0.1:50051]
    #[arg(long, env = "CROUPIER_ADDRESS", value_name = "ADDR")]
    address: Option<String>,
    /// A file whose first token is to be used. CROUPIER_TOKEN can give one instead
    #[arg(long, value_name = "PATH")]
    token_file: Option<PathBuf>,
    /// Use TLS, and trust the authorities in this PEM file instead of the system's
    #[arg(long, value_name = "PATH")]
    tls_ca: Option<PathBuf>,
    /// Use TLS, with this PEM certificate as the client's
    #[arg(long, value_name = "PATH", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// That certificate's PEM private key
    #[arg(long, value_name = "PATH", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}

impl Remote {
    pub fn is_unset(&self) -> bool {
        self.address.is_none()
    }

    pub fn point_at(&mut self, address: SocketAddr) {
        self.address = Some(address.to_string());
    }

    pub(super) async fn connect(&self) -> Result<Client, Failure> {
        let address = self.address.as_deref().unwrap_or(DEFAULT_ADDRESS);
        let (bearer, endpoint) = (self.bearer()?, self.endpoint(address)?);
        let connected = tokio::time::timeout(PATIENCE, endpoint.connect()).await;
        let connected = connected
            .map_err(|_| "it timed out".into())
            .and_then(|channel| channel.map_err(|error| root_cause(&error)));
        let channel = connected.map_err(|cause| format!("no engine answers at {address}: {cause}"))?;
        Ok(GameEngineClient::with_interceptor(channel, bearer).max_decoding_message_size(2 * LARGEST_EXPORT))
    }

    fn endpoint(&self, address: &str) -> Result<Endpoint, String> {
        let is_secure = address.starts_with("https://") || self.tls_ca.is_some() || self.tls_cert.is_some();
        let host = address.trim_start_matches("https://").trim_start_matches("http://");
        let endpoint = Endpoint::from_shared(format!("{}://{host}", if is_secure { "https" } else { "http" }));
        let endpoint = endpoint.map_err(|_| format!("--address {address:?} is not a host and a port"))?;
        let endpoint = endpoint.timeout(6 * PATIENCE).http2_keep_alive_interval(PATIENCE).keep_alive_timeout(PATIENCE);
        if !is_secure {
            return Ok(endpoint);
        }
        let pem = |setting, path: &Path| TextFile::read(setting, path).parse(|lines| Ok(lines.join("\n")));
        let mut tls = match &self.tls_ca {
            Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem("--tls-ca", path)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        if let Some((cert, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) {
            tls = tls.identity(Identity::from_pem(pem("--tls-cert", cert)?, pem("--tls-key", key)?));
        }
        endpoint.tls_config(tls).map_err(|error| format!("the TLS settings cannot be used: {}", root_cause(&error)))
    }

    /// The file may be the engine's own, whose lines have names and scopes.
    fn bearer(&self) -> Result<Bearer, String> {
        let first = |lines: Vec<String>| {
            let token =
                lines.iter().filter(|line| !line.starts_with('#')).find_map(|line| line.split_whitespace().next());
            token.map(String::from).ok_or_else(|| "has no token in it".into())
        };
        let token = match &self.token_file {
            Some(path) => Some(TextFile::read("--token-file", path).parse(first)?),
            None => std::env::var("CROUPIER_TOKEN").ok().and_then(|line| first(vec![line]).ok()),
        };
        let header = token.map(|token| format!("Bearer {token}").parse()).transpose();
        header.map(Bearer).map_err(|_| "the token is not visible ASCII".into())
    }
}
