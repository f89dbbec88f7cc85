//! The spectrum as a Hasse diagram, with the frontier marked.

use itertools::{Itertools, iproduct};
use maud::{Markup, html};

use crate::analysis::compare::Comparison;
use crate::base::diagnostic::printable;
use crate::engine::relation::Finding;
use crate::model::notion::{Notion, Verdict};
use crate::report::comparison::spectrum::direction;
use crate::report::html::section;

const BOX: [i32; 2] = [164, 54];
const ROW: i32 = 80;
const LINE: i32 = 15;
const MARGIN: i32 = 4;

/// The left edge and the row of each notion's box, chosen so that no line runs through another box.
fn place(notion: Notion) -> (i32, i32) {
    match notion {
        Notion::Syntactic => (352, 0),
        Notion::Bisimulation => (352, 1),
        Notion::ReadySimulation => (132, 2),
        Notion::DivergencePreservingBranchingBisimulation => (572, 2),
        Notion::Simulation => (0, 3),
        Notion::Failures => (220, 3),
        Notion::DivergencePreservingWeakBisimulation => (484, 3),
        Notion::BranchingBisimulation => (704, 3),
        Notion::Trace => (44, 4),
        Notion::FailuresDivergence => (264, 4),
        Notion::WeakFailures => (440, 4),
        Notion::WeakBisimulation => (660, 4),
        Notion::EqualLength => (0, 5),
        Notion::CompletedTrace => (440, 5),
        Notion::CoupledSimulation => (660, 5),
        Notion::SimilarLength => (0, 6),
        Notion::ImpossibleFutures => (660, 6),
        Notion::WeakTrace => (440, 7),
        Notion::Language => (440, 8),
        Notion::FinalState => (220, 9),
    }
}

/// The section with the diagram, if the whole spectrum was asked for.
pub(super) fn diagram(comparison: &Comparison) -> Option<Markup> {
    let (spectrum, findings) = (comparison.spectrum.as_ref()?, &comparison.results);
    let places = findings.iter().map(|finding| place(finding.notion));
    let (top, bottom) = places.clone().map(|(_, row)| row).minmax().into_option()?;
    let width = places.map(|(left, _)| left).max()? + BOX[0] + 2 * MARGIN;
    let height = (bottom - top) * ROW + BOX[1] + 2 * MARGIN;
    // The middle of a box's upper edge.
    let anchor = |finding: &Finding| {
        let (left, row) = place(finding.notion);
        (MARGIN + left + BOX[0] / 2, MARGIN + (row - top) * ROW)
    };
    let is_direct = |(finer, coarser): &(&Finding, &Finding)| {
        let is_between = |it: &Finding| {
            finer.notion.is_finer_than(it.notion) && it.notion.is_finer_than(coarser.notion)
        };
        finer.notion.is_finer_than(coarser.notion) && !findings.iter().any(is_between)
    };
    let [left, right] = comparison.inputs.each_ref().map(|input| printable(&input.name));
    let body = html! {
        figure.spectrum {
            figcaption {
                "Each notion implies those below it that a line leads to. A thick box is one of the finest that \
                 hold or the coarsest that fail, and the dashed lines cross the frontier between the two. \
                 A is " (left) " and B is " (right) ". One refines the other if it does only what that one allows."
            }
            .scroll tabindex="0" {
                svg role="img" aria-label="The spectrum of notions, with the verdicts of the table above"
                    width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } style={ "--width: " (width) "px" } {
                    @for (finer, coarser) in iproduct!(findings, findings).filter(is_direct) {
                        @let ((x1, y1), (x2, y2)) = (anchor(finer), anchor(coarser));
                        @let crosses = (finer.verdict, coarser.verdict) == (Verdict::Different, Verdict::Equivalent);
                        line class=[crosses.then_some("crossing")] x1=(x1) y1=(y1 + BOX[1]) x2=(x2) y2=(y2) {}
                    }
                    @for finding in findings {
                        (node(comparison, finding, spectrum.is_on_frontier(finding.notion), anchor(finding)))
                    }
                }
            }
        }
    };
    Some(section("The spectrum", body))
}

fn node(
    comparison: &Comparison,
    finding: &Finding,
    is_on_frontier: bool,
    (x, y): (i32, i32),
) -> Markup {
    let (class, sign) =
        [("holds", '✓'), ("undecided", '?'), ("fails", '✗')][finding.verdict as usize];
    let remark = match (finding.vacuous, direction(comparison, finding, ["A", "B"])) {
        (Some(_), _) => "holds vacuously".to_owned(),
        (None, direction) => direction.unwrap_or_else(|| class.to_owned()),
    };
    let name: &str = finding.notion.into();
    let lines = name.split_inclusive("preserving-").collect_vec();
    let first = y + (BOX[1] - LINE * lines.len() as i32) / 2 + 4;
    html! {
        g.(class).frontier[is_on_frontier] {
            rect x=(x - BOX[0] / 2) y=(y) width=(BOX[0]) height=(BOX[1]) rx="6" {}
            @for (at, line) in (0..).zip(&lines) { text.name x=(x) y=(first + at * LINE) { (line) } }
            text x=(x) y=(first + LINE * lines.len() as i32) { (sign) " " (remark) }
        }
    }
}
