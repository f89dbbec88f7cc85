//! Results as text for a terminal, and as [pages](html). JSON needs no code here: the results serialise themselves.

mod argument;
mod chain;
mod classification;
mod comparison;
mod conformance;
mod evidence;
mod find;
pub mod html;
mod library;
mod novelty;
mod page;
pub mod play;
mod replay;
mod rows;
mod rules;
mod survey;
mod syntax;
mod verification;

pub use chain::chain;
pub use classification::classification;
pub use comparison::{comparison, refinement};
pub use conformance::conformance;
pub use find::search;
pub use library::library;
pub use novelty::novelty;
pub use page::Page;
pub use replay::{log, replay};
pub use survey::{strategy_survey, survey, surveys};
pub use verification::{conformance_verification, novelty_verification, verification, verified};

/// `{p, q}`.
fn set(members: &[String]) -> String {
    format!("{{{}}}", members.join(", "))
}
