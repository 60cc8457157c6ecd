//! The messages and client of `croupier.v1`, generated from the proto files.
//!
//! Later releases will add fields, so end each struct literal with `..Default::default()` and each
//! struct pattern with `..`.

#![allow(missing_docs, clippy::large_enum_variant)]

include!(concat!(env!("OUT_DIR"), "/croupier.v1.rs"));
