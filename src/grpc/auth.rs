//! Bearer tokens: which are good now, and what each is called.

use std::sync::Arc;

use aws_lc_rs::digest::{Digest, SHA256, digest};
use parking_lot::RwLock;
use subtle::{ConditionallySelectable, ConstantTimeEq};
use tokio_util::sync::CancellationToken;
use tonic::{
    Code, Status,
    codegen::http::{HeaderMap, header::AUTHORIZATION},
};

use super::{scope::Scope, wire::status};

/// A token as it was given. It has no `Debug`, so that it cannot be logged.
#[derive(Clone, PartialEq)]
pub struct Token {
    pub secret: String,
    pub name: Option<Arc<str>>,
    pub scope: Scope,
}

/// What a token is good for.
pub struct Grant {
    /// Digests are kept and compared, so that timing gives away neither a token's bytes nor its length.
    digest: Digest,
    pub name: Option<Arc<str>>,
    pub scope: Scope,
    withdrawn: CancellationToken,
}

/// With none, every call is let in.
#[derive(Default)]
pub struct Tokens(RwLock<Vec<Arc<Grant>>>);

fn bad_token(message: &str) -> Status {
    status(Code::Unauthenticated, "BAD_TOKEN", message)
}

impl Grant {
    /// Waits until the token has gone, or has lost some of its scope.
    pub fn withdrawal(&self) -> impl Future<Output = Status> + use<> {
        let withdrawn = self.withdrawn.clone();
        async move {
            withdrawn.cancelled().await;
            bad_token("the token that this call began with has been withdrawn, or its scope narrowed")
        }
    }
}

impl Tokens {
    /// Makes these the only tokens. A token that is still among them, with no less scope, keeps its streams.
    pub fn set(&self, tokens: &[Token]) {
        let mut grants = self.0.write();
        let mut old = std::mem::take(&mut *grants);
        for Token { secret, name, scope } in tokens.iter().cloned() {
            let digest = digest(&SHA256, secret.as_bytes());
            let same = old.extract_if(.., |old| old.digest.as_ref() == digest.as_ref() && old.scope <= scope).next();
            let withdrawn = same.map(|same| same.withdrawn.clone()).unwrap_or_default();
            grants.push(Arc::new(Grant { digest, name, scope, withdrawn }));
        }
        drop(grants);
        old.iter().for_each(|gone| gone.withdrawn.cancel());
    }

    /// `None` if no token is needed.
    pub(super) fn check(&self, headers: &HeaderMap) -> Result<Option<Arc<Grant>>, Status> {
        let grants = self.0.read();
        if grants.is_empty() {
            return Ok(None);
        }
        let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, token) = header
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| bad_token("this engine needs a token; send the header \"authorization: Bearer <token>\""))?;
        let (offered, mut found) = (digest(&SHA256, token.trim().as_bytes()), u32::MAX);
        for (grant, nth) in grants.iter().zip(0..) {
            found.conditional_assign(&nth, grant.digest.as_ref().ct_eq(offered.as_ref()));
        }
        let grant = grants.get(found as usize).cloned();
        grant.map(Some).ok_or_else(|| bad_token("the token is not one that this engine was given"))
    }
}
