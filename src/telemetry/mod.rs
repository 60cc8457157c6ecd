//! Logs, spans, metrics and probes.

mod audit;
mod call;
mod logs;
mod metrics;
mod pages;

pub use audit::Caller;
pub use call::{Call, trace_id};
pub use logs::{LogFormat, start_logging};
pub use metrics::{Meter, Metrics};
pub use pages::pages;
