//! Feeds libFuzzer's inputs to the reader that `DIALEQ_FUZZ` names. `scripts/fuzz` runs it.

#![no_main]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../tests/hardening/readers.rs"]
mod readers;

use std::sync::LazyLock;

static READER: LazyLock<String> = LazyLock::new(|| {
    // libFuzzer sees the coverage of one thread best.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    std::env::var("DIALEQ_FUZZ").expect("DIALEQ_FUZZ names a reader")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| readers::feed(&READER, bytes));
