//! The tokens and certificates that the flags give.

use std::sync::Arc;

use rustls::{RootCertStore, ServerConfig, server::WebPkiClientVerifier, sign::CertifiedKey};

use super::{Config, tokens};
use crate::{
    grpc::Token,
    system::text_files::{TextFile, certificates, private_key},
};

/// Files as they were at one moment, which together make one setting.
pub trait Source: Clone + PartialEq + Send + 'static {
    type Setting;

    /// For the log.
    const WHAT: &str;
    /// For the metrics.
    const LABEL: &str;

    /// The same files as they are now. It blocks.
    fn reread(&self) -> Self;

    fn parse(&self) -> Result<Self::Setting, String>;
}

#[derive(Clone, PartialEq)]
pub struct TokenFiles {
    file: Option<TextFile>,
    /// From `CROUPIER_TOKEN`.
    given: Option<Token>,
}

#[derive(Clone, PartialEq)]
pub struct TlsFiles {
    cert: TextFile,
    key: TextFile,
    client_ca: Option<TextFile>,
}

impl Config {
    pub fn token_files(&self) -> Result<TokenFiles, String> {
        let given = self.token.as_ref().map(|given| tokens::token(&given.to_string_lossy())).transpose();
        Ok(TokenFiles {
            file: self.token_file.as_ref().map(|path| TextFile::read("--token-file", path)),
            given: given.map_err(|problem| format!("CROUPIER_TOKEN {problem}"))?,
        })
    }

    pub fn tls_files(&self) -> Option<TlsFiles> {
        Some(TlsFiles {
            cert: TextFile::read("--tls-cert", self.tls_cert.as_ref()?),
            key: TextFile::read("--tls-key", self.tls_key.as_ref()?),
            client_ca: self.tls_client_ca.as_ref().map(|path| TextFile::read("--tls-client-ca", path)),
        })
    }
}

impl Source for TokenFiles {
    type Setting = Vec<Token>;

    const WHAT: &str = "the tokens";
    const LABEL: &str = "tokens";

    fn reread(&self) -> Self {
        Self { file: self.file.as_ref().map(TextFile::reread), given: self.given.clone() }
    }

    fn parse(&self) -> Result<Vec<Token>, String> {
        let given = Vec::from_iter(self.given.clone());
        let Some(file) = &self.file else { return Ok(given) };
        file.parse(|lines| tokens::listed(lines, given))
    }
}

impl Source for TlsFiles {
    type Setting = ServerConfig;

    const WHAT: &str = "the TLS files";
    const LABEL: &str = "tls";

    fn reread(&self) -> Self {
        let client_ca = self.client_ca.as_ref().map(TextFile::reread);
        Self { cert: self.cert.reread(), key: self.key.reread(), client_ca }
    }

    fn parse(&self) -> Result<ServerConfig, String> {
        let Self { cert: cert_file, key: key_file, client_ca } = self;
        let (chain, key) = (cert_file.parse(certificates)?, key_file.parse(private_key)?);
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let is_keys = |certificate: &_| {
            CertifiedKey::from_der(vec![Clone::clone(certificate)], key.clone_key(), &provider).is_ok()
        };
        if let Some(later @ 1..) = chain.iter().position(is_keys) {
            return Err(format!(
                "{cert_file} is in the wrong order: the server's own certificate is number {}, and must come first",
                later + 1
            ));
        }

        let builder = ServerConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| format!("TLS: {error}"))?;
        let builder = match client_ca {
            None => builder.with_no_client_auth(),
            Some(file) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(file.parse(certificates)?);
                let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build();
                builder.with_client_cert_verifier(verifier.map_err(|error| format!("{file}: {error}"))?)
            }
        };
        let mut config = builder
            .with_single_cert(chain, key)
            .map_err(|error| format!("{key_file} is not the key of {cert_file}: {error}"))?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(config)
    }
}
