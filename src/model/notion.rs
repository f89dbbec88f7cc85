//! The notions of equivalence, in one table with their names and properties.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::did_you_mean;
use crate::model::dialogue::View;

/// Declares [`Notion`] and its table together, so that no notion can lack a property.
macro_rules! notions {
    ($(#[$doc:meta] $notion:ident { $($properties:tt)* })*) => {
        /// A sense in which two protocols can be the same.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "&str", try_from = "String")]
        #[non_exhaustive]
        pub enum Notion {
            $(#[$doc] $notion,)*
        }

        /// In the order of the variants.
        const TABLE: &[(Notion, Properties)] = &[$((Notion::$notion, Properties { $($properties)* }),)*];
    };
}

struct Properties {
    /// Its name, and then mCRL2's if they differ.
    names: &'static [&'static str],
    compares: Compares,
    steps: Steps,
    /// As [`Notion::survives_renaming`].
    survives_renaming: bool,
    /// Its place in [`Notion::CHAIN`].
    chain: Option<usize>,
    /// Its place in [`Notion::PREORDERS`].
    preorder: Option<usize>,
    /// Its place in [`Notion::MINIMISABLE`].
    minimisable: Option<usize>,
    /// The notions that follow from it directly, both ways or one way, where they apply.
    implies: &'static [Notion],
}

/// What a notion looks at.
#[derive(PartialEq)]
enum Compares {
    Declarations,
    /// What can be chosen after each step, as a simulation or a bisimulation does.
    Choices,
    /// Traces, and what follows them.
    Traces,
    Outcomes,
}

/// What a notion makes of the steps of a run.
#[derive(PartialEq)]
enum Steps {
    /// A run is matched by one of the same length, silent steps included.
    Counted,
    /// Silent steps are like any others, but it does not match runs by their length.
    Uncounted,
    /// It looks past silent steps.
    Weak,
    /// It looks past silent steps, but can tell an endless run of them from none.
    WeakWithDivergence,
}

notions! {
    /// The same declarations.
    Syntactic {
        names: &["syntactic"],
        compares: Compares::Declarations, steps: Steps::Uncounted, survives_renaming: false,
        chain: Some(0), preorder: None, minimisable: None,
        implies: &[],
    }
    /// Strong bisimilarity.
    Bisimulation {
        names: &[
            "bisimulation", "bisim", "bisim-gv", "bisim-gjkw", "bisim-jgkw", "bisim-gj",
            "bisim-gj-lazy-BLC", "bisim-sig",
        ],
        compares: Compares::Choices, steps: Steps::Counted, survives_renaming: true,
        chain: Some(1), preorder: None, minimisable: Some(0),
        implies: &[Notion::ReadySimulation, Notion::DivergencePreservingBranchingBisimulation],
    }
    /// The same outcomes at each length.
    EqualLength {
        names: &["equal-length"],
        compares: Compares::Outcomes, steps: Steps::Counted, survives_renaming: true,
        chain: Some(2), preorder: Some(6), minimisable: None,
        implies: &[Notion::SimilarLength],
    }
    /// The same outcomes in each cell of a time partition.
    SimilarLength {
        names: &["similar-length"],
        compares: Compares::Outcomes, steps: Steps::Uncounted, survives_renaming: true,
        chain: Some(3), preorder: None, minimisable: None,
        implies: &[Notion::FinalState],
    }
    /// The same outcomes.
    FinalState {
        names: &["final-state"],
        compares: Compares::Outcomes, steps: Steps::Uncounted, survives_renaming: true,
        chain: Some(4), preorder: Some(7), minimisable: None,
        implies: &[],
    }
    /// Branching bisimilarity in which endless silent runs are matched too.
    DivergencePreservingBranchingBisimulation {
        names: &[
            "divergence-preserving-branching-bisimulation", "dpbranching-bisim", "dpbranching-bisim-gv",
            "dpbranching-bisim-gjkw", "dpbranching-bisim-jgkw", "dpbranching-bisim-gj",
            "dpbranching-bisim-gj-lazy-BLC", "dpbranching-bisim-sig",
        ],
        compares: Compares::Choices, steps: Steps::WeakWithDivergence, survives_renaming: true,
        chain: None, preorder: None, minimisable: Some(2),
        implies: &[Notion::BranchingBisimulation, Notion::DivergencePreservingWeakBisimulation],
    }
    /// Bisimilarity up to silent steps that change no choice.
    BranchingBisimulation {
        names: &[
            "branching-bisimulation", "branching-bisim", "branching-bisim-gv",
            "branching-bisim-gjkw", "branching-bisim-jgkw", "branching-bisim-gj",
            "branching-bisim-gj-lazy-BLC", "branching-bisim-sig",
        ],
        compares: Compares::Choices, steps: Steps::Weak, survives_renaming: true,
        chain: None, preorder: None, minimisable: Some(1),
        implies: &[Notion::WeakBisimulation],
    }
    /// Weak bisimilarity in which a silent cycle is matched by one through related states.
    DivergencePreservingWeakBisimulation {
        names: &["divergence-preserving-weak-bisimulation", "dpweak-bisim"],
        compares: Compares::Choices, steps: Steps::WeakWithDivergence, survives_renaming: true,
        chain: None, preorder: None, minimisable: Some(6),
        implies: &[Notion::WeakBisimulation, Notion::WeakFailures, Notion::FailuresDivergence],
    }
    /// Bisimilarity up to silent steps.
    WeakBisimulation {
        names: &["weak-bisimulation", "weak-bisim"],
        compares: Compares::Choices, steps: Steps::Weak, survives_renaming: true,
        chain: None, preorder: None, minimisable: Some(3),
        implies: &[Notion::CoupledSimulation],
    }
    /// Simulation up to silent steps, in which the matching side can always go on to be matched in turn.
    CoupledSimulation {
        names: &["coupled-simulation", "coupled-sim"],
        compares: Compares::Choices, steps: Steps::Weak, survives_renaming: true,
        chain: None, preorder: Some(9), minimisable: None,
        implies: &[Notion::ImpossibleFutures],
    }
    /// Simulation between states that offer the same labels.
    ReadySimulation {
        names: &["ready-simulation", "ready-sim"],
        compares: Compares::Choices, steps: Steps::Counted, survives_renaming: true,
        chain: None, preorder: Some(8), minimisable: Some(8),
        implies: &[Notion::Simulation, Notion::Failures],
    }
    /// Each step is matched by one after which the same holds again.
    Simulation {
        names: &["simulation", "sim"],
        compares: Compares::Choices, steps: Steps::Counted, survives_renaming: true,
        chain: None, preorder: Some(3), minimisable: Some(7),
        implies: &[Notion::Trace],
    }
    /// The same traces, and after each the same sets of labels can be refused, the silent one included.
    Failures {
        names: &["failures"],
        compares: Compares::Traces, steps: Steps::Counted, survives_renaming: true,
        chain: None, preorder: Some(10), minimisable: None,
        implies: &[Notion::Trace, Notion::WeakFailures, Notion::FailuresDivergence],
    }
    /// The same sequences of labels, silent ones included.
    Trace {
        names: &["trace", "trace-ac"],
        compares: Compares::Traces, steps: Steps::Counted, survives_renaming: true,
        chain: None, preorder: Some(1), minimisable: Some(4),
        implies: &[Notion::WeakTrace, Notion::EqualLength],
    }
    /// The same failures and divergences, where anything may follow a divergence.
    FailuresDivergence {
        names: &["failures-divergence"],
        compares: Compares::Traces, steps: Steps::WeakWithDivergence, survives_renaming: false,
        chain: None, preorder: Some(5), minimisable: None,
        implies: &[],
    }
    /// The same weak traces, and after each the same sets of labels can be refused.
    WeakFailures {
        names: &["weak-failures"],
        compares: Compares::Traces, steps: Steps::WeakWithDivergence, survives_renaming: true,
        chain: None, preorder: Some(4), minimisable: None,
        implies: &[Notion::CompletedTrace],
    }
    /// The same weak traces, and the same of them can end in a state with no step.
    CompletedTrace {
        names: &["completed-trace"],
        compares: Compares::Traces, steps: Steps::WeakWithDivergence, survives_renaming: true,
        chain: None, preorder: Some(0), minimisable: None,
        implies: &[Notion::WeakTrace],
    }
    /// After each weak trace, the same sets of weak traces can have become impossible.
    ImpossibleFutures {
        names: &["impossible-futures"],
        compares: Compares::Traces, steps: Steps::Weak, survives_renaming: true,
        chain: None, preorder: Some(11), minimisable: None,
        implies: &[Notion::WeakTrace],
    }
    /// The same sequences of visible labels.
    WeakTrace {
        names: &["weak-trace", "weak-trace-ac"],
        compares: Compares::Traces, steps: Steps::Weak, survives_renaming: true,
        chain: None, preorder: Some(2), minimisable: Some(5),
        implies: &[Notion::Language],
    }
    /// The same sequences of visible labels after which the dialogue can end.
    Language {
        names: &["language"],
        compares: Compares::Traces, steps: Steps::Weak, survives_renaming: false,
        chain: None, preorder: Some(12), minimisable: None,
        implies: &[Notion::FinalState],
    }
}

/// The notions that have a place in one column of the table, in that order.
/// It does not compile unless each place in the list is taken once.
macro_rules! placed_by {
    ($column:ident, $length:literal) => {{
        let (mut list, mut taken, mut row) = ([Notion::Syntactic; $length], 0u64, 0);
        while row < TABLE.len() {
            if let Some(place) = TABLE[row].1.$column {
                assert!(taken & (1 << place) == 0, "two notions have the same place");
                (list[place], taken) = (TABLE[row].0, taken | (1 << place));
            }
            row += 1;
        }
        assert!(taken.count_ones() == $length, "a place has no notion");
        list
    }};
}

impl Notion {
    /// Each of these implies the next.
    pub const CHAIN: [Notion; 5] = placed_by!(chain, 5);

    /// Those that also have a one-way form, for `refines`.
    pub const PREORDERS: [Notion; 13] = placed_by!(preorder, 13);

    /// Those for which `export` can write a smallest system.
    pub const MINIMISABLE: [Notion; 9] = placed_by!(minimisable, 9);

    /// Every notion.
    pub fn all() -> impl Iterator<Item = Notion> + Clone {
        TABLE.iter().map(|&(notion, _)| notion)
    }

    #[inline]
    fn properties(self) -> &'static Properties {
        &TABLE[self as usize].1
    }

    /// Whether `other` holds in a view whenever this does. Each notion implies itself. `syntactic`
    /// implies no other here, since it says nothing of model errors.
    pub(crate) fn implies(self, other: Notion) -> bool {
        self == other || self.properties().implies.iter().any(|next| next.implies(other))
    }

    /// Whether it stands above `other` in the spectrum, where `syntactic` is at the top.
    pub(crate) fn is_finer_than(self, other: Notion) -> bool {
        self != other && (self.implies(other) || self == Notion::Syntactic)
    }

    /// The one of `trace`, `weak-trace` and `completed-trace` that looks at a run as this notion does,
    /// so that a difference in it is one here.
    pub(crate) fn refuted_by(self, has_silent_steps: bool) -> Option<Notion> {
        let is_trace = |&trace: &Notion| self.implies(trace) && trace.is_weak() == self.is_weak();
        // Without silent steps nothing diverges.
        let failures =
            (self == Notion::FailuresDivergence && !has_silent_steps).then_some(Notion::WeakTrace);
        [Notion::Trace, Notion::CompletedTrace, Notion::WeakTrace]
            .into_iter()
            .find(is_trace)
            .or(failures)
    }

    /// Whether equivalent systems show the same labels and outcomes, which a search over renamings needs.
    pub(crate) fn survives_renaming(self) -> bool {
        self.properties().survives_renaming
    }

    /// Whether equivalent protocols are still so when both are cut off after the same number of moves.
    pub(crate) fn counts_every_step(self) -> bool {
        self.properties().steps == Steps::Counted
    }

    /// Whether it looks past silent steps.
    #[inline]
    pub(crate) fn is_weak(self) -> bool {
        self.properties().steps == Steps::Weak || self.sees_divergence()
    }

    /// Whether it looks past silent steps, but can tell an endless run of them from none.
    #[inline]
    pub(crate) fn sees_divergence(self) -> bool {
        self.properties().steps == Steps::WeakWithDivergence
    }

    /// Whether it speaks of what protocols do, and not of how they are written.
    pub(crate) fn is_behavioural(self) -> bool {
        self.properties().compares != Compares::Declarations
    }

    /// Whether it is one of the two branching bisimulations.
    pub(crate) fn is_branching(self) -> bool {
        self.is_weak() && self.implies(Notion::BranchingBisimulation)
    }

    /// Whether it compares traces and what follows them, so that one run shows any difference.
    pub(crate) fn is_linear(self) -> bool {
        self.properties().compares == Compares::Traces
    }

    /// Whether it speaks only of dialogues that can end, and so needs termination to be observed.
    pub(crate) fn needs_termination(self) -> bool {
        self == Notion::Language || self.needs_outcomes()
    }

    /// Whether it speaks of outcomes, and so needs termination and commitments to be observed.
    pub(crate) fn needs_outcomes(self) -> bool {
        self.properties().compares == Compares::Outcomes
    }
}

impl From<Notion> for &str {
    fn from(notion: Notion) -> Self {
        notion.properties().names[0]
    }
}

impl fmt::Display for Notion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad((*self).into())
    }
}

impl JsonSchema for Notion {
    fn schema_name() -> Cow<'static, str> {
        "Notion".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": Notion::all().collect_vec() })
    }
}

impl FromStr for Notion {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Notion::all().find(|notion| notion.properties().names.contains(&name)).ok_or_else(|| {
            let mut known = Notion::all().map(<&str>::from);
            did_you_mean(name, known.clone())
                .unwrap_or_else(|| format!("the notions are {}", known.join(", ")))
        })
    }
}

impl TryFrom<String> for Notion {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

/// The answer for one notion. The first two speak of dialogues of every length.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The notion holds.
    Equivalent,
    /// A limit stopped the work.
    Undecided,
    /// The notion fails. This outranks the others.
    Different,
}

impl Verdict {
    /// The verdict on a notion that is known to hold, or known to fail.
    pub(crate) fn of(holds: bool) -> Verdict {
        if holds { Verdict::Equivalent } else { Verdict::Different }
    }
}

/// A verdict on one notion in one view.
pub(crate) type Judgement = (Notion, View, Verdict);

/// Whether one verdict on two protocols follows from another.
pub(crate) fn follows(conclusion: Judgement, premise: Judgement) -> bool {
    let implies = |(notion, view, _): Judgement, (weaker, coarser, _): Judgement| {
        let is_kept =
            view == coarser || notion.properties().chain.is_some() && view.shows_all_of(coarser);
        notion.implies(weaker) && is_kept
    };
    match (premise.2, conclusion.2) {
        (Verdict::Equivalent, Verdict::Equivalent) => implies(premise, conclusion),
        (Verdict::Different, Verdict::Different) => implies(conclusion, premise),
        _ => false,
    }
}

/// The verdict on `notion` in `view` that follows from one of `known`, if any does.
pub(crate) fn implied(notion: Notion, view: View, known: &[Judgement]) -> Option<Verdict> {
    known.iter().find(|&&premise| follows((notion, view, premise.2), premise)).map(|it| it.2)
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(["equivalent", "undecided", "different"][*self as usize])
    }
}
