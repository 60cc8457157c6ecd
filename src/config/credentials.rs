//! The tokens and certificates that the flags give.

use std::sync::Arc;

use rustls::{RootCertStore, ServerConfig, server::WebPkiClientVerifier, sign::CertifiedKey};

use super::Config;
use crate::text_files::{certificates, load, private_key};

fn token(text: &str) -> Result<String, &'static str> {
    match text {
        "" => Err("is empty"),
        _ if !text.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err("is not a token: use visible ASCII, with no spaces")
        }
        _ => Ok(text.into()),
    }
}

fn tokens(lines: Vec<String>) -> Result<Vec<String>, String> {
    let listed = lines.iter().zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let tokens = listed.map(|(line, number)| token(line).map_err(|problem| format!("line {number} {problem}")));
    let tokens = tokens.collect::<Result<Vec<_>, _>>()?;
    if tokens.is_empty() { Err("is empty; list at least one token, one a line".into()) } else { Ok(tokens) }
}

impl Config {
    pub fn tokens(&self) -> Result<Vec<String>, String> {
        let listed = self.token_file.as_ref().map(|path| load("--token-file", path, tokens));
        let mut all = listed.transpose()?.unwrap_or_default();
        if let Some(given) = &self.token {
            all.push(token(given.to_string_lossy().trim()).map_err(|problem| format!("CROUPIER_TOKEN {problem}"))?);
        }
        Ok(all)
    }

    pub fn tls(&self) -> Result<Option<ServerConfig>, String> {
        let (Some(cert_path), Some(key_path)) = (&self.tls_cert, &self.tls_key) else { return Ok(None) };
        let (chain, key) = (load("--tls-cert", cert_path, certificates)?, load("--tls-key", key_path, private_key)?);
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let is_keys = |certificate: &_| {
            CertifiedKey::from_der(vec![Clone::clone(certificate)], key.clone_key(), &provider).is_ok()
        };
        if let Some(later @ 1..) = chain.iter().position(is_keys) {
            return Err(format!(
                "--tls-cert {cert_path:?} is in the wrong order: the server's own certificate is number {}, and must come first",
                later + 1
            ));
        }

        let builder = ServerConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| format!("TLS: {error}"))?;
        let builder = match &self.tls_client_ca {
            None => builder.with_no_client_auth(),
            Some(path) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(load("--tls-client-ca", path, certificates)?);
                let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build();
                builder
                    .with_client_cert_verifier(verifier.map_err(|error| format!("--tls-client-ca {path:?}: {error}"))?)
            }
        };
        let mut config = builder
            .with_single_cert(chain, key)
            .map_err(|error| format!("--tls-key {key_path:?} is not the key of --tls-cert {cert_path:?}: {error}"))?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Some(config))
    }
}
