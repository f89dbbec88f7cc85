//! The options that limit a run.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;
use dialeq::limits::Limits;

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct Resources {
    /// Give up past this many states on one side
    #[arg(long, global = true, value_name = "N")]
    max_states: Option<u64>,
    /// Give up past this much memory, such as 500M or 4G [default: 3/4 of what is free]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,
    /// Give up after this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Give up if outcomes by length do not repeat by this length [default: 2^22 + 4 a state]
    #[arg(long, global = true, value_name = "N")]
    max_length: Option<u64>,
    /// Use this many threads; results do not depend on it [default: one a core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Resources {
    pub fn limits(&self) -> Limits {
        Limits {
            max_states: self.max_states,
            max_memory: self.max_memory,
            timeout: self.timeout,
            max_length: self.max_length,
        }
    }

    /// Zero leaves the choice to the thread pool.
    pub fn threads(&self) -> usize {
        const MOST: usize = 256;
        self.threads.map_or(0, |threads| threads.get().min(MOST))
    }
}

fn size(text: &str) -> Result<u64, String> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .map_err(|_| "write a size such as 500M or 4G".to_owned())
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "write a number of seconds, such as 30 or 0.5".to_owned())
}
