//! The tokens and certificates that the flags give.

use rustls::sign::CertifiedKey;
use tonic::transport::{Certificate, Identity, ServerTlsConfig};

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

    pub fn tls(&self) -> Result<Option<ServerTlsConfig>, String> {
        let (Some(cert_path), Some(key_path)) = (&self.tls_cert, &self.tls_key) else { return Ok(None) };
        let (cert_pem, chain) = load("--tls-cert", cert_path, certificates)?;
        let (key_pem, key) = load("--tls-key", key_path, private_key)?;
        CertifiedKey::from_der(chain, key, &rustls::crypto::aws_lc_rs::default_provider())
            .map_err(|error| format!("--tls-key {key_path:?} is not the key of --tls-cert {cert_path:?}: {error}"))?;
        let mut tls = ServerTlsConfig::new().identity(Identity::from_pem(cert_pem, key_pem));
        if let Some(path) = &self.tls_client_ca {
            tls = tls.client_ca_root(Certificate::from_pem(load("--tls-client-ca", path, certificates)?.0));
        }
        Ok(Some(tls))
    }
}
