//! What several test programs share.

#![allow(dead_code, clippy::unwrap_used, clippy::panic)]

pub mod desk;
pub mod naive;
pub mod random_lts;
pub mod random_protocol;

use dialeq::compare::{Comparison, Options, compare};
use dialeq::language::{Overrides, Protocol};
use dialeq::limits::{Budget, Limits};
use dialeq::source::Source;
use proptest::test_runner::{Config, RngSeed};

/// A fixed seed, so that every run tries the same cases. `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

pub fn parse(text: &str) -> Protocol {
    Protocol::parse(Source::new("test.dgp", text), &Overrides::default())
        .unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// A model of the repository, such as `paper/do`.
pub fn model(name: &str) -> Protocol {
    let source =
        Source::read(format!("{}/models/{name}.dgp", env!("CARGO_MANIFEST_DIR")).as_ref()).unwrap();
    Protocol::parse(source, &Overrides::default()).unwrap()
}

/// A budget that does not ask the machine for its size.
pub fn budget(max_states: u64) -> Budget {
    Budget::new(Limits {
        max_states: Some(max_states),
        max_memory: Some(u64::MAX),
        ..Limits::default()
    })
}

pub fn compared(
    left: &Protocol,
    right: &Protocol,
    options: &Options,
) -> dialeq::Result<Comparison> {
    compare(left.clone().into(), right.clone().into(), options, &budget(1_000_000))
}
