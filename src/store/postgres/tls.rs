//! TLS to the database. The driver knows three values of `sslmode` and checks no certificate itself, so
//! libpq's meanings are given to them here.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, aws_lc_rs::default_provider, verify_tls13_signature_with_raw_key},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
    sign::{CertifiedKey, SingleCertAndKey},
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::{
    der::{Decode, Encode},
    spki::SubjectPublicKeyInfoOwned,
};

use super::settings::Settings;
use crate::system::text_files::{TextFile, certificates, private_key};

pub struct Tls {
    /// What to try, in order.
    pub modes: &'static [SslMode],
    recipe: Recipe,
    last_good: Mutex<MakeRustlsConnect>,
}

/// What a connector is made from.
#[derive(Clone)]
struct Recipe {
    authorities: Authorities,
    check_name: bool,
    only_tls_1_3: bool,
    /// A certificate and its key.
    identity: Option<(TextFile, TextFile)>,
}

/// Who may have signed the server's certificate.
#[derive(Clone)]
enum Authorities {
    Anybody,
    System,
    File(TextFile),
}

impl Tls {
    pub fn take_from(settings: &mut Settings) -> Result<Self, String> {
        let (root, cert) = (settings.take("sslrootcert"), settings.take("sslcert"));
        let system = root.as_deref() == Some("system");
        let mode = sslmode(settings, system, root.is_some() || cert.is_some())?;
        let modes: &[SslMode] = match mode {
            "disable" => &[SslMode::Disable],
            "allow" => &[SslMode::Disable, SslMode::Require],
            "prefer" => &[SslMode::Prefer, SslMode::Disable],
            _ => &[SslMode::Require],
        };
        let required = modes == [SslMode::Require];
        if system && !required {
            return Err(format!("has sslrootcert=system with sslmode={mode}, which may not encrypt; use verify-full"));
        }

        if settings.is("sslnegotiation", "direct") && !required {
            return Err(format!("has sslnegotiation=direct with sslmode={mode}, which may not encrypt; use require"));
        }

        let root_file =
            root.map(PathBuf::from).or_else(|| settings.home_file(".postgresql/root.crt")).filter(|_| !system);
        let check_chain = mode.starts_with("verify") || required && (system || root_file.is_some());
        // Anybody can get a certificate from a public authority, so under those the name must match too.
        let check_name = mode == "verify-full" || root_file.is_none();
        let oldest = settings.take_one_of("ssl_min_protocol_version", &["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"])?;
        let cert = cert.map(PathBuf::from).or_else(|| settings.home_file(".postgresql/postgresql.crt"));
        let key =
            settings.take("sslkey").map(PathBuf::from).or_else(|| settings.home_file(".postgresql/postgresql.key"));
        let identity = match (cert.filter(|_| mode != "disable"), key) {
            (Some(_), None) => return Err("has sslcert without sslkey".into()),
            (Some(cert), Some(key)) => {
                Some((TextFile::read("cannot use sslcert", &cert), TextFile::read("cannot use sslkey", &key)))
            }
            (None, _) => None,
        };
        let authorities = match root_file {
            _ if !check_chain => Authorities::Anybody,
            Some(path) => Authorities::File(TextFile::read("cannot be verified: sslrootcert", &path)),
            None => Authorities::System,
        };
        let recipe = Recipe { authorities, check_name, only_tls_1_3: oldest == Some("TLSv1.3"), identity };
        Ok(Self { modes, last_good: recipe.connector()?.into(), recipe })
    }

    /// Like libpq, it reads the files for each new connection, so that they can be renewed.
    pub async fn connector(&self) -> MakeRustlsConnect {
        let recipe = self.recipe.clone();
        match tokio::task::spawn_blocking(move || recipe.reread().connector()).await {
            Ok(Ok(connector)) => *self.last_good.lock() = connector,
            Ok(Err(cause)) => {
                tracing::error!(cause, "the database's TLS files cannot be used, and the last good ones stay")
            }
            // The runtime is shutting down.
            Err(_) => {}
        }
        self.last_good.lock().clone()
    }
}

impl Recipe {
    fn reread(self) -> Self {
        Self {
            authorities: match self.authorities {
                Authorities::File(file) => Authorities::File(file.reread()),
                others => others,
            },
            identity: self.identity.map(|(cert, key)| (cert.reread(), key.reread())),
            ..self
        }
    }

    fn connector(&self) -> Result<MakeRustlsConnect, String> {
        let (roots, provider) = (roots(&self.authorities)?, Arc::new(default_provider()));
        let verifier =
            Verifier { roots, check_name: self.check_name, algorithms: provider.signature_verification_algorithms };
        let versions = if self.only_tls_1_3 { &[&rustls::version::TLS13] } else { rustls::DEFAULT_VERSIONS };
        let builder = ClientConfig::builder_with_provider(provider.clone()).with_protocol_versions(versions);
        let builder = builder
            .map_err(|error| error.to_string())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &self.identity {
            None => builder.with_no_client_auth(),
            Some((cert, key)) => {
                let (chain, key) = (cert.parse(certificates)?, key.parse(private_key)?);
                // The server judges whether they are a pair, since rustls cannot for an X.509 v1 certificate.
                let key = provider
                    .key_provider
                    .load_private_key(key)
                    .map_err(|error| format!("cannot use sslkey: {error}"))?;
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key))))
            }
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }
}

/// To name a certificate is to ask for TLS, unless `sslmode` says otherwise.
fn sslmode(settings: &mut Settings, system: bool, names_certificate: bool) -> Result<&'static str, String> {
    let given =
        settings.take_one_of("sslmode", &["disable", "allow", "prefer", "require", "verify-ca", "verify-full"])?;
    let old_spellings = [settings.take_one_of("requiressl", &["0", "1"])?, settings.take_one_of("ssl", &["true"])?];
    let required = old_spellings.iter().flatten().any(|&value| value != "0");
    Ok(match given {
        Some("disable" | "allow" | "prefer") if required => "require",
        Some(given) => given,
        None if system => "verify-full",
        None if required || names_certificate => "require",
        None => "prefer",
    })
}

/// `None` if the chain is not to be checked.
fn roots(authorities: &Authorities) -> Result<Option<RootCertStore>, String> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match authorities {
        Authorities::Anybody => return Ok(None),
        Authorities::System => rustls_native_certs::load_native_certs().certs,
        Authorities::File(file) => file.parse(certificates)?,
    });
    Ok(Some(roots))
}

/// rustls would refuse to read an X.509 v1 certificate, which is what `openssl x509 -req` long made by default.
fn public_key(certificate: &CertificateDer<'_>) -> Result<SubjectPublicKeyInfoOwned, Error> {
    let certificate = x509_cert::Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?;
    Ok(certificate.tbs_certificate.subject_public_key_info)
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
        let key = public_key(certificate)?;
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signature.scheme);
        let mut algorithms = schemes.flat_map(|(_, algorithms)| *algorithms);
        let signed = algorithms.any(|each| {
            each.verify_signature(key.subject_public_key.raw_bytes(), message, signature.signature()).is_ok()
        });
        if signed { Ok(HandshakeSignatureValid::assertion()) } else { Err(CertificateError::BadSignature.into()) }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(certificate)?.to_der().map_err(|_| CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
