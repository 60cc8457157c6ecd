//! Bearer tokens.

use aws_lc_rs::digest::{Digest, SHA256, digest};
use subtle::{Choice, ConstantTimeEq};
use tonic::{
    Code, Status,
    codegen::http::{HeaderMap, header::AUTHORIZATION},
};

use super::wire::status;

/// Digests are kept and compared, so that timing gives away neither a token's bytes nor its length.
pub struct Tokens(Vec<Digest>);

impl Tokens {
    /// With none, every call is let in.
    pub fn new(tokens: &[String]) -> Self {
        Self(tokens.iter().map(|token| digest(&SHA256, token.as_bytes())).collect())
    }

    pub(super) fn check(&self, headers: &HeaderMap) -> Result<(), Status> {
        if self.0.is_empty() {
            return Ok(());
        }
        let refuse = |message| status(Code::Unauthenticated, "BAD_TOKEN", message);
        let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, token) = header
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| refuse("this engine needs a token; send the header \"authorization: Bearer <token>\""))?;
        let offered = digest(&SHA256, token.trim().as_bytes());
        let known = self.0.iter().fold(Choice::from(0), |known, token| known | token.as_ref().ct_eq(offered.as_ref()));
        if known.into() { Ok(()) } else { Err(refuse("the token is not one that this engine was given")) }
    }
}
