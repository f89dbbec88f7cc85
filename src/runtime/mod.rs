//! Dialogues as they happen: logs, the monitor, playing by hand, and programs that run.

pub mod logs;
pub mod monitor;
pub mod play;
mod program;
pub mod record;
mod stream;
pub mod trial;
