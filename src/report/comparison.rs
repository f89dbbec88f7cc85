//! A comparison as a table of verdicts, and then the evidence for the differences.

pub(super) mod spectrum;

use itertools::Itertools;

use super::evidence;
use super::page::{Bold, Dim, Page, Text, Verbatim};
use super::syntax::change;
use crate::analysis::compare::{Comparison, Described, Paired, Refinement};
use crate::base::diagnostic::{counted, listed};
use crate::certificate::evidence::Evidence;
use crate::engine::answer::{EngineKind, Method, Vacuity};
use crate::engine::equivalence::syntactic::Difference;
use crate::engine::relation::Finding;
use crate::model::dialogue::View;
use crate::model::notion::{Notion, Verdict};
use crate::model::time_partition::TimePartition;

const MOST_NAMES: usize = 8;
const USUAL_VIEWS: [View; 4] =
    [View::COMMITMENTS, View::STORES, View::MOVES, View::MOVES_AND_STORES];

/// The report of `dialeq compare`.
pub fn comparison(comparison: &Comparison) -> Page {
    explanations(summary(comparison, false), comparison, false)
}

/// The report of `dialeq refines`.
pub fn refinement(Refinement { comparison, .. }: &Refinement) -> Page {
    explanations(summary(comparison, true), comparison, true)
}

/// The heading, the verdicts and the remarks on them.
pub(super) fn summary(comparison: &Comparison, is_one_way: bool) -> Page {
    let mut page = Page::default();
    heading(&mut page, comparison, if is_one_way { "against" } else { "and" });
    page.gap();
    spectrum::frontier(&mut page, comparison);
    if is_one_way {
        preorders(&mut page, comparison)
    } else {
        verdicts(&mut page, comparison)
    }
    page.gap();
    remarks(&mut page, comparison);
    page
}

fn preorders(page: &mut Page, comparison: &Comparison) {
    let row = |finding: &Finding| {
        let Text(_, style) = Text::verdict(finding.verdict);
        let word = one_way(finding.verdict);
        let aside = match (finding.outcomes, finding.vacuous) {
            (Some([0, _]), _) => {
                format!("{} has no terminating dialogue", comparison.inputs[0].name)
            }
            _ => aside(&[finding], &comparison.inputs[1].name),
        };
        vec![finding.notion.to_string().into(), Text(word.to_owned(), style), aside.into()]
    };
    let header = vec![Text::default(), Text(comparison.observe.to_string(), Bold), Text::default()];
    page.table(2, [header].into_iter().chain(comparison.results.iter().map(row)).collect());
}

/// A verdict on a preorder.
pub(super) fn one_way(verdict: Verdict) -> &'static str {
    ["refines", "undecided", "does not refine"][verdict as usize]
}

pub(super) fn explanations(mut page: Page, comparison: &Comparison, is_one_way: bool) -> Page {
    let explained = comparison.worth_explaining();
    let is_alone = explained.len() == 1 && explained[0].observe == comparison.observe;
    for finding in explained {
        page.gap();
        let only_difference =
            comparison.results.iter().filter(|other| other.verdict == Verdict::Different).count()
                == 1;
        if !(is_alone && (only_difference || finding.notion == Notion::Bisimulation)) {
            page.line(Text(format!("{}, observing {}:", finding.notion, finding.observe), Bold));
        }
        let names = comparison.inputs.each_ref().map(|input| input.name.as_str());
        evidence::explain(&mut page, finding, names, is_one_way);
    }
    page.trimmed()
}

fn heading(page: &mut Page, comparison: &Comparison, link: &str) {
    let [left, right] = &comparison.inputs;
    let shared = |kind: &str, names: fn(&Described) -> &Vec<String>| {
        let same =
            !names(left).is_empty() && names(left).iter().sorted().eq(names(right).iter().sorted());
        same.then(|| format!("{kind} {}", listed(names(left), MOST_NAMES)))
    };
    let mut about =
        [shared("agents", |input| &input.agents), shared("topics", |input| &input.topics)]
            .into_iter()
            .flatten()
            .join("; ");
    if let (true, Some(left), Some(right)) = (about.is_empty(), left.size, right.size) {
        about = format!("{} and {}", left.states, counted(right.states, "state"));
    }
    let about = if about.is_empty() { None } else { Some(format!("({about})")) };
    let names = format!("{} {link} {}", left.name, right.name);
    if let Some(summary) = &comparison.summary {
        page.line(Text(format!("{names}: {summary}."), Bold));
        about.into_iter().for_each(|about| page.line(about));
    } else {
        page.line(Text([names].into_iter().chain(about).join(" "), Bold));
    }
    if !comparison.rename.is_empty() {
        page.line(format!("Renamed in {}: {}", right.name, comparison.rename));
    }
    if !comparison.abstraction.hide.is_empty() {
        page.line(format!("Hidden: {}", comparison.abstraction.hide.join(", ")));
    }
    if comparison.abstraction.ignore_end {
        page.line("Termination is not observed.");
    }
}

fn verdicts(page: &mut Page, comparison: &Comparison) {
    let compared = comparison.results.iter().map(|finding| finding.observe);
    let usual_place = |view: &View| {
        (*view != comparison.observe, USUAL_VIEWS.iter().position(|usual| usual == view))
    };
    let views = compared
        .chain(comparison.not_compared.iter().copied())
        .unique()
        .sorted_by_key(usual_place)
        .collect_vec();
    let header = views.iter().map(|view| Text(view.to_string(), Bold));
    let mut rows =
        vec![[Text::default()].into_iter().chain(header).chain([Text::default()]).collect_vec()];
    let mut notions =
        comparison.results.iter().map(|finding| finding.notion).unique().collect_vec();
    // The spectrum comes with the finer notions first.
    if comparison.spectrum.is_none() {
        notions.sort_unstable();
    }
    for notion in notions {
        let findings =
            comparison.results.iter().filter(|finding| finding.notion == notion).collect_vec();
        let mut row = vec![Text::from(notion.to_string())];
        for view in &views[..if notion == Notion::Syntactic { 1 } else { views.len() }] {
            row.push(match findings.iter().find(|finding| finding.observe == *view) {
                Some(finding) => Text::verdict(finding.verdict),
                None if comparison.not_compared.contains(view)
                    && (view.holdings.is_some() || !notion.needs_outcomes()) =>
                {
                    Text("not compared".to_owned(), Dim)
                }
                None => Text::default(),
            });
        }
        let names = comparison.inputs.each_ref().map(|input| input.name.as_str());
        let direction = spectrum::direction(comparison, findings[0], names);
        let asides = direction.into_iter().chain([aside(&findings, names[1])]);
        row.push(asides.filter(|it| !it.is_empty()).join("; ").into());
        rows.push(row);
    }
    page.table(2, rows);
}

pub(super) fn excuse(vacuity: Vacuity) -> &'static str {
    match vacuity {
        Vacuity::NoTerminatingDialogue => "neither has a terminating dialogue",
        Vacuity::OnlyEmptyOutcome => "the empty set is the only outcome",
        Vacuity::EmptyLanguage => "only because no dialogue can end",
        Vacuity::Divergence => "only because anything is allowed after a divergence",
        Vacuity::PerhapsDivergence => "perhaps only because anything is allowed after a divergence",
    }
}

/// The words at the end of one notion's row.
fn aside(findings: &[&Finding], right: &str) -> String {
    let first = findings[0];
    let vacuous = first.vacuous.map(|vacuity| excuse(vacuity).to_owned());
    let own = match (first.notion, &first.partition, &first.syntax) {
        (_, _, Some(Difference { dictionary, .. })) if !dictionary.is_empty() => {
            let pairs = dictionary
                .iter()
                .map(|pair| format!("{} = {}", pair.left, pair.right))
                .collect_vec();
            Some(format!("only names differ: {}", listed(&pairs, 3)))
        }
        (_, _, Some(Difference { changes, .. })) => {
            changes.first().map(|first| match changes.len() - 1 {
                0 => format!("{right} {}", change(first)),
                more => format!("{right} {}, and {}", change(first), counted(more, "more change")),
            })
        }
        (_, Some(TimePartition::Fixed(cells)), _) => {
            let mut cells = cells.iter();
            let shown = cells.by_ref().take(3).join(", ");
            Some(format!("cells {shown}{}", if cells.next().is_some() { ", ..." } else { "" }))
        }
        (_, Some(TimePartition::Any), _) => {
            Some(by_view(findings, |finding, _| match finding.verdict {
                Verdict::Different => Some("no cut works".to_owned()),
                _ => Some(format!("least cut {}", finding.cut?)),
            }))
        }
        (Notion::FinalState, ..) if vacuous.is_none() => {
            Some(by_view(findings, |finding, is_first| {
                let [left, right] = finding.outcomes?;
                let last = if is_first { counted(right, "outcome") } else { right.to_string() };
                Some(if left == right { last } else { format!("{left} and {last}") })
            }))
        }
        _ => None,
    };
    vacuous.into_iter().chain(own).join("; ")
}

/// "3 outcomes; 10 by agent".
fn by_view(findings: &[&Finding], text: impl Fn(&Finding, bool) -> Option<String>) -> String {
    let first = text(findings[0], true);
    let by_agent = findings
        .get(1)
        .and_then(|finding| text(finding, first.is_none()))
        .map(|text| format!("{text} by agent"));
    first.into_iter().chain(by_agent).join("; ")
}

/// Says how each verdict was reached that no listing of states gave.
fn methods(page: &mut Page, comparison: &Comparison) {
    let all = comparison.results.iter().chain(comparison.paired.iter().map(|it| &it.finding));
    let all = all.filter(|it| it.verdict != Verdict::Undecided && it.notion != Notion::Syntactic);
    // In the spectrum, all but the frontier follow by implication.
    let is_usual =
        |it: &Finding| comparison.spectrum.is_some() && it.method == Some(Method::Implication);
    let all = all.filter(|it| !is_usual(it));
    for method in all.clone().filter_map(|finding| finding.method).unique() {
        let own = all.clone().filter(|finding| finding.method == Some(method));
        if own.clone().count() == all.clone().count() {
            let is_same = |it: &Finding| {
                matches!(it.evidence.as_deref(), Some(Evidence::SameDeclarations(_)))
            };
            let from =
                if own.clone().all(is_same) { ", since the declarations are the same" } else { "" };
            page.line(format!("Method: {method}{from}."));
            continue;
        }
        let by_view = own.chunk_by(|finding| finding.observe);
        let mut by_view = by_view
            .into_iter()
            .map(|(view, own)| format!("{} ({view})", own.map(|it| it.notion).join(", ")));
        page.line(format!("Method: {method}, for {}.", by_view.join("; ")));
    }
}

fn remarks(page: &mut Page, comparison: &Comparison) {
    for (bound, found) in &comparison
        .results
        .iter()
        .filter(|finding| finding.verdict != Verdict::Undecided)
        .chunk_by(|finding| (finding.bound, finding.observe))
    {
        if let (Some(bound), view) = bound {
            let notions = found.map(|finding| finding.notion).join(", ");
            page.line(format!("Engine: smt, with a bound of {bound}, for {notions} ({view}). Each verdict holds for every length."));
        }
    }
    methods(page, comparison);
    let paired = comparison.paired.as_ref();
    if let Some(Paired { locutions, finding }) = paired {
        let pairs = format!("{locutions} in {}", comparison.inputs[1].name);
        match finding.verdict {
            Verdict::Equivalent => {
                page.line("The table takes names as they are spelt.");
                page.line(format!("After renaming {pairs}, the two are bisimilar observing moves,stores."));
            }
            Verdict::Different if !locutions.is_empty() => page.line(format!(
                "No pairing of the locutions that only one has makes them the same. What follows renames {pairs}."
            )),
            Verdict::Different | Verdict::Undecided => {}
        }
    }
    let findings = comparison.results.iter().chain(paired.map(|it| &it.finding));
    for classes in findings
        .clone()
        .map(|finding| &finding.interchangeable)
        .filter(|classes| !classes.is_empty())
        .unique()
    {
        page.line(format!(
            "Interchangeable: {}.",
            classes.iter().map(|class| listed(class, 4)).join("; ")
        ));
    }
    let undecided = findings.filter(|finding| finding.verdict == Verdict::Undecided);
    let by = |finding: &Finding| match finding.engine {
        EngineKind::Explicit => "",
        EngineKind::Smt => " by the smt engine",
        EngineKind::Symbolic => " by the symbolic engine",
    };
    for (engine, reason) in undecided.filter_map(|it| Some((by(it), it.reason.as_ref()?))).unique()
    {
        page.line(format!("Undecided{engine}: {reason}."));
    }
    if !comparison.not_compared.is_empty() {
        let [left, right] =
            comparison.inputs.each_ref().map(|input| listed(&input.agents, MOST_NAMES));
        page.line(format!(
            "Not compared: the agents differ ({left} against {right}). See --rename, --match-names and --as-is."
        ));
    }
    for input in comparison.inputs.iter().filter(|input| !input.own_labels.is_empty()) {
        page.line(format!("{} only in {}:", counted(input.own_labels.len(), "label"), input.name));
        let more = input
            .own_labels
            .len()
            .checked_sub(MOST_NAMES + 1)
            .map(|more| format!("and {} more, which --json lists", more + 1));
        for label in input.own_labels.iter().take(MOST_NAMES) {
            page.line(Text(format!("  {label}"), Verbatim));
        }
        more.into_iter().for_each(|more| page.line(format!("  {more}")));
    }
    comparison.notes.iter().for_each(|note| page.line(format!("Note: {note}.")));
}
