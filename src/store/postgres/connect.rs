//! The store's URL. The driver knows three values of `sslmode` and checks no certificate itself, so
//! libpq's meanings are given to them here. No message quotes the URL, which may hold a password.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::{
    ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, aws_lc_rs::default_provider, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};
use tokio_postgres::{Config, config::SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::text_files;

pub struct Target {
    pub config: Config,
    pub tls: MakeRustlsConnect,
}

impl Target {
    pub fn parse(url: &str) -> Result<Self, String> {
        let host_at = url.find('@').unwrap_or(0);
        let (base, query) =
            url[host_at..].find('?').map_or((url, ""), |at| (&url[..host_at + at], &url[host_at + at + 1..]));
        let (mut mode, mut root_file, mut others) = ("prefer", None, Vec::new());
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", value)) => mode = value,
                Some(("sslrootcert", value)) => root_file = Some(percent_decode_str(value).decode_utf8_lossy()),
                _ => others.push(parameter),
            }
        }
        let mut config: Config = format!("{base}?{}", others.join("&")).parse().map_err(|_| {
            "has a URL that cannot be read; write postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, \
             with special characters percent-encoded and only the options in docs/operating.md"
        })?;
        if config.get_application_name().is_none() {
            config.application_name("croupier");
        }

        let (ssl_mode, check_chain, check_name) = match mode {
            "disable" => (SslMode::Disable, false, false),
            "allow" | "prefer" => (SslMode::Prefer, false, false),
            "require" => (SslMode::Require, root_file.is_some(), false),
            "verify-ca" => (SslMode::Require, true, false),
            "verify-full" => (SslMode::Require, true, true),
            _ => return Err("has an unknown sslmode; use disable, prefer, require, verify-ca or verify-full".into()),
        };
        config.ssl_mode(ssl_mode);
        let root_file = root_file.filter(|path| path != "system");
        // Anybody can get a certificate from a public authority, so under those the name must match too.
        let check_name = check_name || root_file.is_none();
        let roots = check_chain.then(|| roots(root_file.as_deref())).transpose()?;
        let provider = Arc::new(default_provider());
        let verifier = Verifier { roots, check_name, algorithms: provider.signature_verification_algorithms };
        let tls = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let tls =
            tls.map_err(|error| error.to_string())?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        Ok(Self { config, tls: MakeRustlsConnect::new(tls.with_no_client_auth()) })
    }
}

fn roots(file: Option<&str>) -> Result<RootCertStore, String> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match file {
        Some(path) => text_files::load("cannot be verified: sslrootcert", path.as_ref(), text_files::certificates)?.1,
        None => rustls_native_certs::load_native_certs().certs,
    });
    Ok(roots)
}

/// Checks as much of the server's certificate as `sslmode` asks for.
#[derive(Debug)]
struct Verifier {
    roots: Option<RootCertStore>,
    check_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(roots) = &self.roots {
            let certificate = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, roots, intermediates, now, self.algorithms.all)?;
            if self.check_name {
                verify_server_name(&certificate, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
