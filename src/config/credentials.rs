//! Token and PEM files, as people really save them. No message here quotes a file's contents.

use std::{fs, path::Path};

use rustls::{
    RootCertStore,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::CertifiedKey,
};
use tonic::transport::{Certificate, Identity, ServerTlsConfig};

use super::Config;

/// A file's lines, trimmed, whatever its line endings and byte-order mark.
fn read_lines(path: &Path) -> Result<Vec<String>, String> {
    let bytes = fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
    };
    let text = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        utf8 => String::from_utf8_lossy(utf8).into_owned(),
    };
    // Files that were joined end to end have a mark at the start of each.
    let blank = |c: char| c.is_whitespace() || c == '\u{feff}';
    Ok(text.replace("\r\n", "\n").split(['\n', '\r']).map(|line| line.trim_matches(blank).into()).collect())
}

/// Reads the file of a flag, and names both in any error.
fn load<T>(flag: &str, path: &Path, parse: impl FnOnce(Vec<String>) -> Result<T, String>) -> Result<T, String> {
    read_lines(path).and_then(parse).map_err(|problem| format!("{flag} {path:?} {problem}"))
}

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

fn certificates(lines: Vec<String>) -> Result<(String, Vec<CertificateDer<'static>>), String> {
    let pem = lines.join("\n") + "\n";
    match CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(chain) if chain.is_empty() => Err("holds no PEM certificate (-----BEGIN CERTIFICATE-----)".into()),
        Ok(chain) if chain.iter().all(|each| RootCertStore::empty().add(each.clone()).is_ok()) => Ok((pem, chain)),
        _ => Err("holds a certificate that is damaged or cut short".into()),
    }
}

fn private_key(lines: Vec<String>) -> Result<(String, PrivateKeyDer<'static>), String> {
    let pem = lines.join("\n") + "\n";
    match PrivateKeyDer::from_pem_slice(pem.as_bytes()) {
        Ok(key) => Ok((pem, key)),
        Err(_) if pem.contains("ENCRYPTED") => Err("is encrypted; decrypt it with `openssl pkey`".into()),
        Err(_) => Err("holds no whole PEM private key (-----BEGIN PRIVATE KEY-----)".into()),
    }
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
