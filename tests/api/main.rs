//! The engine as a gateway meets it: over real sockets, and where it matters as the real program.

mod absence;
mod banks;
mod clocks;
mod deals;
mod errors;
mod hokm;
mod joining;
mod keeping;
mod kit;
mod limits;
mod looking_back;
#[cfg(target_os = "linux")]
mod memory;
mod multiplex;
mod open_hands;
mod operation;
mod pasur;
mod pauses;
mod play;
mod probes;
#[cfg(unix)]
mod reloading;
mod retries;
mod scopes;
mod security;
mod starting;
mod stores;
mod support;
#[cfg(unix)]
mod terminal;
mod text;
mod unknown_fields;
mod verdicts;
mod watches;
