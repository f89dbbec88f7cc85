//! What each notion demands after a trace, and the ways in which a run can fail it.

use crate::model::lts::{Label, SILENT, Side, Step};
use crate::model::notion::Notion;

/// What must be matched after each trace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    Nothing,
    Completion,
    Refusals,
    RefusalsAndDivergence,
    Futures,
    /// Only that the dialogue can end. A trace after which it cannot need not be matched at all.
    Ending,
}

impl Demand {
    pub(super) fn of(notion: Notion) -> Demand {
        match notion {
            Notion::Trace | Notion::WeakTrace => Demand::Nothing,
            Notion::CompletedTrace => Demand::Completion,
            Notion::Failures | Notion::WeakFailures => Demand::Refusals,
            Notion::ImpossibleFutures => Demand::Futures,
            Notion::Language => Demand::Ending,
            Notion::FailuresDivergence => Demand::RefusalsAndDivergence,
            // For these, a trace is only looked for as a reason.
            Notion::ReadySimulation => Demand::Refusals,
            Notion::Bisimulation
            | Notion::Simulation
            | Notion::CoupledSimulation
            | Notion::WeakBisimulation
            | Notion::DivergencePreservingWeakBisimulation
            | Notion::BranchingBisimulation
            | Notion::DivergencePreservingBranchingBisimulation => Demand::Nothing,
            Notion::Syntactic
            | Notion::EqualLength
            | Notion::SimilarLength
            | Notion::FinalState => Demand::Nothing,
        }
    }
}

/// What one side does after a trace that both have, and the other does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// It makes this step.
    Step(Step),
    /// It has no step at all.
    Stuck,
    /// It is at rest, and offers so little that the other side never refuses as much.
    Refusal,
    /// It can step silently for ever.
    Divergence,
    /// Wherever the other side is, it has a weak trace that this side lacks.
    Future,
}

impl Fault {
    /// The same fault wherever its step leads.
    pub(super) fn kind(self) -> Fault {
        match self {
            Fault::Step(step) => Fault::Step(Step { target: 0, ..step }),
            other => other,
        }
    }
}

/// A run of one side up to a fault.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Whose run it is.
    pub side: Side,
    /// Its steps before the fault, with any loops that mark termination.
    pub steps: Vec<Step>,
    /// What happens there.
    pub fault: Fault,
}

impl Difference {
    /// The labels of its steps, that of the fault included; if `is_weak`, only the visible ones.
    pub fn trace(&self, is_weak: bool) -> Vec<Label> {
        let last = if let Fault::Step(step) = &self.fault { Some(step) } else { None };
        let labels = self.steps.iter().chain(last).map(|step| step.label);
        labels.filter(|&label| !is_weak || label != SILENT).collect()
    }
}
