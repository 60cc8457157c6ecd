//! What the engine does for a game unasked: bots' moves, turn clocks, `auto_advance` and expiry.

mod autoplay;
pub mod bot_pool;
pub mod expiries;
pub mod timekeeper;

pub mod thinker;

pub mod scheduler;

pub mod scanner;
