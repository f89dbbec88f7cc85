//! Where a pair lies in the spectrum, in words.

use itertools::Itertools;

use crate::analysis::compare::Comparison;
use crate::engine::relation::Finding;
use crate::model::notion::{Notion, Verdict};
use crate::report::page::Page;

/// The finest notions that hold and the coarsest that fail, if the whole spectrum was asked for.
pub(super) fn frontier(page: &mut Page, comparison: &Comparison) {
    let Some(spectrum) = &comparison.spectrum else { return };
    let is_whole = comparison.results.iter().all(|it| it.verdict != Verdict::Undecided);
    let known = if is_whole { "" } else { "are known to " };
    let told = |&notion: &Notion| {
        let is_vacuous =
            comparison.results.iter().any(|it| it.notion == notion && it.vacuous.is_some());
        format!("{notion}{}", if is_vacuous { " (vacuously)" } else { "" })
    };
    for (extreme, verb, notions) in [
        ("Finest", "hold", &spectrum.finest_holding),
        ("Coarsest", "fail", &spectrum.coarsest_failing),
    ] {
        let notions = if notions.is_empty() {
            "none".to_owned()
        } else {
            notions.iter().map(told).join(", ")
        };
        page.line(format!("{extreme} that {known}{verb}: {notions}."));
    }
    page.gap();
}

/// Which way the preorder of `finding` goes, unless it holds both ways or nothing is known.
pub(in crate::report) fn direction(
    comparison: &Comparison,
    finding: &Finding,
    [left, right]: [&str; 2],
) -> Option<String> {
    let direction = comparison.spectrum.as_ref()?.direction(finding.notion)?;
    Some(match (direction.left_refines_right, direction.right_refines_left) {
        (Some(true), Some(true)) | (None, None) => return None,
        (Some(false), Some(false)) => "neither refines the other".to_owned(),
        (Some(true), Some(false)) => format!("only {left} refines {right}"),
        (Some(false), Some(true)) => format!("only {right} refines {left}"),
        (Some(true), None) => format!("{left} refines {right}"),
        (None, Some(true)) => format!("{right} refines {left}"),
        (Some(false), None) => format!("perhaps {right} refines {left}"),
        (None, Some(false)) => format!("perhaps {left} refines {right}"),
    })
}
