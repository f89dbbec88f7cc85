//! Equivalence and conformance checking for agent dialogue protocols.
//!
//! Parse or read two [inputs](input::Input), [compare](compare::compare) them, and read the
//! verdicts or make a [report]:
//!
//! ```
//! use dialeq::compare::{Options, compare};
//! use dialeq::language::{Overrides, Protocol};
//! use dialeq::limits::Budget;
//! use dialeq::notion::{Notion, Verdict};
//! use dialeq::source::Source;
//!
//! let settle = "protocol Settle
//!     agents A, B
//!     topics p, q
//!     locution do(t: topic) { commit speaker to t }
//!     rule do => STOP";
//! let stall = settle.replace("Settle", "Stall") + " locution stall";
//! let parse = |name, text| Protocol::parse(Source::new(name, text), &Overrides::default());
//! let (left, right) = (parse("settle.dgp", settle)?, parse("stall.dgp", &stall)?);
//!
//! let notions = vec![Notion::FinalState, Notion::EqualLength];
//! let options = Options { notions, ..Options::default() };
//! let comparison = compare(left.into(), right.into(), &options, &Budget::default())?;
//!
//! assert_eq!(comparison.results[0].verdict, Verdict::Equivalent);
//! assert_eq!(comparison.results[1].verdict, Verdict::Different);
//! let witness = comparison.results[1].witness.as_ref().unwrap();
//! assert_eq!(witness.dialogue, ["A: stall", "A: do(p)"]);
//! println!("{}", dialeq::report::comparison(&comparison));
//! # Ok::<(), dialeq::Error>(())
//! ```
//!
//! | Command | Function |
//! |---|---|
//! | `compare` | [`compare::compare`] |
//! | `refines` | [`compare::refines`] |
//! | `-D NAME=LOW..HIGH` | [`compare::sweep`] |
//! | `novelty`, `classify` | [`novelty::novelty`], [`novelty::classify`], with [`library`] |
//! | `compare --match-names` | [`novelty::compare_matching_names`] |
//! | `conform` | [`conformance::conform`] |
//! | `interoperate` | [`interoperation::interoperate`] |
//! | `compare --certificate` | [`certify::certify`] |
//! | `verify` | [`evidence::Stored::read`], then [`migrate::verified`]; or [`evidence::Certificate::read`], then [`verify::verify`] |
//! | `chain` | [`chain::chain`] |
//! | `check` | [`survey::survey`] |
//! | `find` | [`language::Condition::parse`], then [`find::find`] |
//! | `play` | [`play::Play`] |
//! | `--html` | [`report::html`] |
//! | `replay` | [`logs::replay`], or [`dialogue::replay`] for a dialogue in memory |
//! | `test` | [`trial::test`] |
//! | `record` | [`record::record`] |
//! | `enforce` | [`monitor::Monitor`] |
//! | `export` | [`survey::transition_system`], perhaps [`equivalence::minimise::minimise`], then a writer in [`formats`]; or [`exhibit::picture`] |
//!
//! The library never prints. Work runs on the current `rayon` pool, within a
//! [`Budget`](limits::Budget). A protocol nested as deeply as the language allows needs threads
//! with 16 MiB of stack.

mod analysis;
mod base;
mod certificate;
mod engine;
mod model;
pub mod report;
mod runtime;
#[cfg(test)]
mod testing;

pub use analysis::{
    certify, chain, conformance, find, interoperation, library, migrate, novelty, survey,
};
pub use base::error::{Error, Result};
pub use base::{diagnostic, error, limits, source};
pub use certificate::evidence;
pub use model::{formats, input, notion, time_partition};
pub use runtime::{logs, monitor, play, record, trial};

/// Whether two inputs are equivalent, or one refines the other.
pub mod compare {
    pub use crate::analysis::compare::{AtSize, Sweep, compare, refines, sweep};
    pub use crate::analysis::compare::{
        Comparison, Described, Options, Paired, Refinement, Spectrum,
    };
    pub use crate::engine::answer::{EngineKind as Engine, Method, Query, Vacuity};
    pub use crate::engine::equivalence::syntactic::{Change, Difference, Translation};
    pub use crate::engine::generation::Size;
    pub use crate::engine::relation::Direction;
    pub use crate::engine::relation::{Alternatives, Answer, Argument, Challenge};
    pub use crate::engine::relation::{Finding, Gap, Listing, Witness};
    pub use crate::engine::utterance::Utterance;
}

/// What a dialogue shows, and whether one is legal.
pub mod dialogue {
    pub use crate::model::dialogue::{Conduct, Holdings, Level, Terms, View};
    pub use crate::model::dialogue::{
        Configuration, Fault, Replay, Run, Standing, Violation, replay,
    };
}

/// The smallest system that is equivalent to a given one.
pub mod equivalence {
    pub use crate::engine::equivalence::minimise;
}

/// An input as a picture.
pub mod exhibit {
    pub use crate::report::drawing::Drawing;
    pub use crate::report::trace_view::picture;
}

/// Protocols, strategies and conditions, read from their text.
pub mod language {
    pub use crate::model::language::value::Sort;
    pub use crate::model::language::vocabulary::spelled_locution;
    pub use crate::model::language::{Condition, Overrides, Protocol, Strategy, with_bases};
    pub use crate::model::language::{Move, Problem, Unread, Vocabulary};
}

/// The warnings of `check`.
pub mod lint {
    pub use crate::analysis::lint::{Lint, Lints, Smell};
}

/// Labelled transition systems.
pub mod lts {
    pub use crate::model::lts::{Builder, END, Label, Labels, Lts, SILENT, Side, State, Step};
}

/// What a comparison renames, and what it leaves out.
pub mod observed {
    pub use crate::model::observed::shapes::{Kind, Symbol};
    pub use crate::model::observed::{Abstraction, Renaming};
}

/// Protocols as if-then rules.
pub mod rules {
    pub use crate::analysis::rules::{Analysis, Requirement, RuleLine, Subprotocol, as_rules};
}

/// The JSON Schemas of the results and of certificates.
pub mod schema {
    pub use crate::report::schema::Shape;
}

/// The checker of certificates, which trusts none of the engines.
pub mod verify {
    pub use crate::certificate::verify::{AnyVerification, Verification, Verifications, Verified};
    pub use crate::certificate::verify::{
        Checked, CheckedEntry, CheckedLevel, CheckedQueues, Validity,
    };
    pub use crate::certificate::verify::{
        verify, verify_conformance, verify_interoperation, verify_novelty,
    };
}
