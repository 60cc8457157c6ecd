//! What the engine needs of the machine that it runs on.

pub mod clock;
pub mod memory;
pub mod text_files;
pub mod throttle;
