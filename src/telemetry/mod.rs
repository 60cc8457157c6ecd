//! Logs, spans and metrics.

mod call;
mod logs;
mod metrics;

pub use call::{Call, trace_id};
pub use logs::{LogFormat, start_logging};
pub use metrics::{Meter, Metrics};
