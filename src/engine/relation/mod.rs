//! The question whether two inputs are related, and each engine's way to answer it.

pub(super) mod bounded;
mod concretiser;
mod directions;
mod effort;
mod explanation;
pub(super) mod explicit;
mod finding;
mod from_quotient;
pub(super) mod implication;
pub(super) mod in_step;
mod judge;
pub(super) mod on_the_fly;
pub(super) mod outcome_sets;
mod spectrum;
mod whole_spectrum;
mod witness;

use std::rc::Rc;

use itertools::Itertools;

pub use bounded::shows_outcomes;
pub use directions::{Direction, Directions};
pub use effort::Effort;
pub use explicit::StateSpaces;
pub use finding::{Finding, Listing};
pub use implication::Premises;
pub use spectrum::holds;
pub use witness::{Alternatives, Answer, Argument, Challenge, Gap, Witness};

use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::engine::generation::Size;
use crate::engine::symbolic::safety::Safety;
use crate::model::boolean::Grounded;
use crate::model::dialogue::View;
use crate::model::lts::Side;
use crate::model::notion::{Judgement, Notion, Verdict};
use crate::model::observed::Subject;
use crate::model::time_partition::TimePartition;

/// The two inputs.
#[derive(Clone, Copy)]
pub enum Sides<'a> {
    /// Two protocols, of which each engine generates as much as it needs.
    Protocols(&'a [Subject; 2]),
    /// Two state spaces, since one input is an automaton and so has no rules to work from.
    Generated(&'a StateSpaces<'a>),
}

/// What is asked, apart from the notions.
#[derive(Clone, Copy)]
pub struct Demand<'a> {
    /// The view.
    pub view: View,
    /// The sides whose behaviour the other must have.
    pub asked: &'a [Side],
    /// The partition for similar-length.
    pub partition: &'a TimePartition,
    /// How many differences to list, if not only a shortest one.
    pub all: Option<usize>,
    /// How much work an explanation gets.
    pub effort: Effort,
    /// The notion that is decided however much work that takes, if the others get only so much.
    pub essential: Option<Notion>,
    /// Whether the notions are the whole spectrum, of which only the frontier is explained.
    pub is_spectrum: bool,
}

/// The question, with what is known so far.
pub struct Relation<'a> {
    sides: Sides<'a>,
    demand: Demand<'a>,
    /// One for each notion.
    findings: Vec<Finding>,
    /// What Z3 found up to its bound about the notions that it left open.
    within_bound: Vec<Finding>,
    /// The sizes of the two state spaces, if they were generated.
    pub sizes: Option<[Size; 2]>,
    /// How many states one side is known to have.
    least_states: usize,
    /// What is known from other questions, and for them.
    pub premises: Premises,
    /// The two protocols in each view that the symbolic engine has needed.
    grounded: Vec<(View, Rc<Grounded<'a>>)>,
    /// The search for a model error on each side.
    soundness: [Option<Safety>; 2],
}

impl<'a> Relation<'a> {
    /// The question for each of `notions`, still open.
    pub fn new(
        sides: Sides<'a>,
        notions: &[Notion],
        demand: Demand<'a>,
        premises: Premises,
    ) -> Self {
        let open = |&notion: &Notion| Finding::new(notion, demand.view, Verdict::Undecided);
        let findings = notions.iter().map(open).collect();
        let (within_bound, sizes, least_states, grounded, soundness) = Default::default();
        Relation {
            sides,
            demand,
            findings,
            within_bound,
            sizes,
            least_states,
            premises,
            grounded,
            soundness,
        }
    }

    /// A finding for each notion, in the order given, and all that is now known.
    pub fn into_findings(mut self) -> (Vec<Finding>, Premises) {
        // What Z3 has found up to its bound is worth saying, beside the limit that was reached.
        for mut bounded in self.within_bound {
            let is_open = |it: &&mut Finding| it.verdict == Verdict::Undecided;
            let mut open = self.findings.iter_mut().filter(is_open);
            if let Some(finding) = open.find(|finding| finding.notion == bounded.notion) {
                let reasons = finding.reason.iter().chain(&bounded.reason).dedup().join("; ");
                bounded.reason = Some(reasons);
                *finding = bounded;
            }
        }
        let decided = self.findings.iter().filter(|it| it.verdict != Verdict::Undecided);
        self.premises.findings.extend(decided.map(Finding::as_premise));
        (self.findings, self.premises)
    }

    /// The two protocols, compiled for `view`.
    fn grounded(&mut self, view: View, budget: &Budget) -> Result<Rc<Grounded<'a>>> {
        if let Some((_, grounded)) = self.grounded.iter().find(|it| it.0 == view) {
            return Ok(grounded.clone());
        }
        let sides = self.protocols().ok_or_else(|| Error::internal("an automaton has no rules"))?;
        let lenses = sides.iter().filter_map(|side| side.lens(view)).collect_vec();
        let grounded = Rc::new(Grounded::new(&lenses, sides[0].abstraction.ignore_end, budget)?);
        self.grounded.push((view, grounded.clone()));
        Ok(grounded)
    }

    pub(super) fn is_essential(&self) -> bool {
        self.demand.essential.is_some_and(|notion| self.open().contains(&notion))
    }

    pub(super) fn lists_all(&self) -> bool {
        self.demand.all.is_some()
    }

    pub(super) fn asks_about_outcomes(&self) -> bool {
        self.open().iter().any(|notion| notion.needs_outcomes())
    }

    /// The open notions whose verdicts do not follow from what is known.
    fn unimplied(&self) -> Vec<Notion> {
        self.open().into_iter().filter(|&notion| self.premise_for(notion).is_none()).collect()
    }

    pub(super) fn protocols(&self) -> Option<&'a [Subject; 2]> {
        match self.sides {
            Sides::Protocols(sides) => Some(sides),
            Sides::Generated(_) => None,
        }
    }

    /// The notions that are still undecided.
    pub(super) fn open(&self) -> Vec<Notion> {
        let open = self.findings.iter().filter(|finding| finding.verdict == Verdict::Undecided);
        open.map(|finding| finding.notion).collect()
    }

    /// The verdicts so far.
    fn judgements(&self) -> Vec<Judgement> {
        let decided = self.findings.iter().filter(|finding| finding.verdict != Verdict::Undecided);
        decided.map(Finding::judgement).collect()
    }

    pub(super) fn stopped_by(&mut self, limit: &Limit, is_telling: bool) {
        let open = self.findings.iter_mut().filter(|it| it.verdict == Verdict::Undecided);
        for finding in open.filter(|it| is_telling || it.reason.is_none()) {
            *finding = Finding::undecided(finding.notion, finding.observe, limit);
        }
    }

    fn record(&mut self, newer: impl IntoIterator<Item = Finding>) {
        for new in newer {
            if let Some(old) = self.findings.iter_mut().find(|old| old.notion == new.notion) {
                *old = new;
            }
        }
    }
}
