//! The engine as a gateway meets it: over real sockets, and where it matters as the real program.

mod clocks;
mod errors;
mod keeping;
mod limits;
mod operation;
mod play;
mod retries;
mod security;
mod stores;
mod support;
mod watches;
