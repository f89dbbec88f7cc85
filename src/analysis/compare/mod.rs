//! Compares two inputs: chooses the views, lines the names up, and gathers the verdicts.

mod decide;
mod frontier;
mod plain;
mod plan;
mod refines;
mod result;
mod sweep;

use itertools::Itertools;

pub(crate) use decide::Inquiry;
pub use frontier::Spectrum;
pub(crate) use plan::main_view;
pub use refines::{Refinement, refines};
pub use result::{Comparison, Described, Paired};
pub use sweep::{AtSize, Sweep, sweep};

use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::engine::answer::EngineKind;
use crate::engine::equivalence::syntactic::{self, Declarations};
use crate::engine::relation::{Directions, Finding, Premises};
use crate::model::dialogue::View;
use crate::model::input::Input;
use crate::model::language::value::Sort;
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::{Abstraction, Body, Renaming, Subject, line_up};
use crate::model::time_partition::TimePartition;
use plan::Plan;

/// What to compare, and how. The default is that of a plain `dialeq compare`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The notions to decide. With none, every notion of the chain that applies.
    pub notions: Vec<Notion>,
    /// Whether to decide every notion that applies, and find the frontier between those that hold
    /// and those that fail.
    pub is_spectrum: bool,
    /// The view. With none, the main view; and the other two as well if no notion is given.
    pub view: Option<View>,
    /// The partition for similar-length.
    pub partition: TimePartition,
    /// New names for the right input.
    pub rename: Renaming,
    /// Whether to compare even if the topics or the agents do not match.
    pub as_is: bool,
    /// List each distinct first difference, up to this many, and not only a shortest one.
    pub all: Option<usize>,
    /// Whether an explanation, and each finding that the verdict does not follow, may take any amount of work.
    pub explain_fully: bool,
    /// Whether those findings get hardly any, as in a [`sweep`].
    pub is_brief: bool,
    /// The engine. With none, they take turns.
    pub engine: Option<EngineKind>,
    /// How many utterances Z3 unrolls. With none, the bound rises.
    pub bound: Option<u32>,
    /// Whether to forgo the use of interchangeable topics and agents.
    pub no_symmetry: bool,
    /// Lets a test reach the later engines with a small protocol.
    #[cfg(test)]
    pub skips_first_look: bool,
    /// What is not observed.
    pub abstraction: Abstraction,
}

impl Options {
    /// Whether neither a notion nor a view is named. The verdict is then that of bisimulation
    /// observing `moves,stores`, once the locutions that only one side declares are paired off.
    pub fn is_plain(&self) -> bool {
        self.is_overview() && self.view.is_none()
    }

    /// Whether no notion is named, so that the chain is decided.
    fn is_overview(&self) -> bool {
        self.notions.is_empty() && !self.is_spectrum
    }

    /// The work for the findings of one view that the verdict does not follow, once earlier views have had `used`.
    fn work_for_the_table(&self, used: u64) -> u64 {
        const FOR_ALL_VIEWS: u64 = 7 << 24;
        const FOR_THE_SPECTRUM: u64 = 1 << 28;
        const FOR_EACH_VIEW: u64 = 1 << 24;
        let may_choose = self.engine.is_none_or(|kind| kind == EngineKind::Symbolic);
        match (self.is_overview() || self.is_spectrum) && may_choose && !self.explain_fully {
            true if self.is_brief => FOR_EACH_VIEW / 4,
            true if self.is_spectrum => FOR_THE_SPECTRUM,
            true => FOR_ALL_VIEWS.saturating_sub(used).max(FOR_EACH_VIEW),
            false => u64::MAX,
        }
    }
}

/// Decides whether two inputs are equivalent. A limit gives undecided findings, not an error.
pub fn compare(
    left: Input,
    right: Input,
    options: &Options,
    budget: &Budget,
) -> Result<Comparison> {
    let sides = Subject::pair([left, right], &options.rename, &options.abstraction)?;
    let plan = Plan::new(&sides, options)?;
    options.check_engine(&sides, plan.main_view)?;
    let mut comparison = Comparison {
        verdict: Verdict::Undecided,
        summary: options.is_plain().then(String::new),
        is_overview: options.is_overview(),
        inputs: sides.each_ref().map(described),
        observe: plan.main_view,
        rename: options.rename.clone(),
        abstraction: options.abstraction.clone(),
        results: Vec::new(),
        spectrum: None,
        paired: None,
        not_compared: plan.not_compared.clone(),
        notes: plan::notes(&sides, options),
    };
    let inquiry = |view, notions| Inquiry::new(view, notions, &Side::BOTH, options, budget);
    if sides.iter().any(|side| side.protocol().is_none()) {
        let (view, notions) = &plan.views[0];
        let mut premises = Premises::default();
        comparison.results =
            inquiry(*view, notions).of(sides, &mut comparison.inputs, &mut premises)?;
        if options.is_spectrum {
            let directions =
                premises.directions.unwrap_or_else(|| Directions::of(&comparison.results, *view));
            comparison.spectrum = Some(Spectrum::of(&comparison.results, &directions));
        }
        comparison.conclude();
        return Ok(comparison);
    }
    let finest =
        (options.is_plain() && plan.not_compared.is_empty()).then_some(View::MOVES_AND_STORES);
    let mut premises = Premises::up_to(finest);
    // The moves are quickest to tell apart, so a time limit is least likely to cost the verdict.
    for (view, notions) in plan.views.iter().sorted_by_key(|(view, _)| *view != View::MOVES) {
        let (view, is_syntactic) = (*view, |notion: &Notion| *notion == Notion::Syntactic);
        let semantic = notions.iter().copied().filter(|it| !is_syntactic(it)).collect_vec();
        let inputs = (view == plan.main_view).then_some(&mut comparison.inputs);
        // A plain comparison of protocols with commitments asks its own question afterwards.
        let is_essential = view == plan.main_view && (finest.is_none() || view == View::MOVES);
        let (most_work, essential) = (
            options.work_for_the_table(premises.work),
            is_essential.then_some(Notion::Bisimulation),
        );
        let inquiry =
            Inquiry { notions: &semantic, most_work, essential, ..inquiry(view, notions) };
        let mut findings = inquiry.of_protocols(&sides, inputs, &mut premises)?;
        if let Some(position) = notions.iter().position(is_syntactic) {
            findings.insert(position, syntactic_finding(&sides, view));
        }
        comparison.results.extend(findings);
    }
    comparison
        .results
        .sort_by_key(|it| plan.views.iter().position(|(view, _)| *view == it.observe));
    if options.is_plain() {
        plain::complete(&mut comparison, &sides, options, &mut premises, budget)?;
    }
    for finding in &mut comparison.results {
        // A later view may have settled it.
        if finding.verdict == Verdict::Undecided
            && plan.views.len() > 1
            && options.engine != Some(EngineKind::Smt)
        {
            let inquiry = Inquiry {
                notions: &[finding.notion],
                most_work: 0,
                ..inquiry(finding.observe, &[])
            };
            let implied = inquiry.of_protocols(&sides, None, &mut premises)?.pop();
            implied
                .into_iter()
                .filter(|it| it.verdict != Verdict::Undecided)
                .for_each(|it| *finding = it);
        }
        finding.partition =
            (finding.notion == Notion::SimilarLength).then(|| options.partition.clone());
    }
    if options.is_spectrum {
        let directions = match premises.directions {
            Some(directions) => directions,
            None => frontier::directions(sides, &comparison, options, budget)?,
        };
        comparison.spectrum = Some(Spectrum::of(&comparison.results, &directions));
    }
    comparison.conclude();
    Ok(comparison)
}

fn described(subject: &Subject) -> Described {
    let listed = |sort| match &subject.body {
        Body::Protocol(_, names) => names.texts(sort),
        _ => Vec::new(),
    };
    let (name, file) = (subject.name.clone(), subject.file.clone());
    Described {
        name,
        file,
        agents: listed(Sort::Agent),
        topics: listed(Sort::Topic),
        ..Described::default()
    }
}

fn syntactic_finding(sides: &[Subject; 2], view: View) -> Finding {
    let syntax = syntactic_difference(sides);
    let verdict = if syntax.is_some() { Verdict::Different } else { Verdict::Equivalent };
    Finding { syntax, ..Finding::new(Notion::Syntactic, view, verdict) }
}

/// How two protocols' texts differ. The caller has made sure that both are protocols.
fn syntactic_difference(sides: &[Subject; 2]) -> Option<syntactic::Difference> {
    let spellings =
        sides.each_ref().map(|side| move |namespace, name: &str| side.spelling(namespace, name));
    let [left, right] = [0, 1].map(|side| {
        sides[side].protocol().map(|protocol| Declarations::of(protocol, &spellings[side]))
    });
    match (left, right) {
        (Some(left), Some(right)) => syntactic::difference([&left, &right]),
        _ => Some(syntactic::Difference::default()),
    }
}

#[cfg(test)]
mod tests;
