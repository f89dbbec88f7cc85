//! Results as text for a terminal, and as [pages](html). JSON needs no code here: the results serialise themselves.

mod argument;
mod chain;
mod classification;
mod comparison;
mod conformance;
pub(crate) mod drawing;
mod evidence;
mod find;
pub mod html;
mod interoperation;
mod library;
mod novelty;
mod page;
pub mod play;
mod related_work;
mod relations;
mod replay;
mod rows;
mod rules;
pub(crate) mod schema;
mod survey;
mod sweep;
mod syntax;
mod test_reports;
pub(crate) mod trace_view;
mod trial;
mod verification;

use itertools::Itertools;

use crate::base::diagnostic::listed;

pub use chain::chain;
pub use classification::classification;
pub use comparison::{comparison, refinement};
pub use conformance::conformance;
pub use find::search;
pub use interoperation::interoperation;
pub use library::library;
pub use novelty::novelty;
pub use page::Page;
pub use related_work::{Markup, related_work};
pub use replay::{finding, log, logs, replay, summary, transcript};
pub use survey::{strategy_survey, survey, surveys};
pub use sweep::sweep;
pub use test_reports::{junit, sarif};
pub use trial::trial;
pub use verification::{conformance_verification, novelty_verification, verification, verified};

/// `{p, q}`.
fn set(members: &[String]) -> String {
    format!("{{{}}}", members.join(", "))
}

/// A line for each set of options that changes some of `inputs`, since a verdict is true only
/// with those.
fn read_with<'a>(page: &mut Page, inputs: impl Iterator<Item = (&'a str, &'a [String])>) {
    let changed = inputs.filter(|(_, options)| !options.is_empty()).unique();
    for (options, names) in
        changed.map(|(name, it)| (it, name)).into_group_map().into_iter().sorted()
    {
        page.line(format!("Read with `{}`: {}", options.join(" "), listed(&names, 8)));
    }
}
