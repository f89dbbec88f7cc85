//! The rules of each game: who may challenge, and what counts as a reply.

use std::rc::Rc;

use itertools::Itertools;

use crate::base::limits::Limit;
use crate::engine::equivalence::bisimulation::Blocks;
use crate::engine::equivalence::subsets::Subsets;
use crate::model::lts::{Label, Lts, SILENT, State, Step};

/// What the defender must reply to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Call {
    Label(Label),
    Divergence,
    Handover,
}

impl Call {
    pub(super) fn label(self) -> Label {
        if let Call::Label(label) = self { label } else { SILENT }
    }
}

/// A way to match a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reply {
    /// In the branching game, the state from which the matching step is made, if one is. In the
    /// weak game too, for a divergence.
    pub via: Option<State>,
    /// Where it ends.
    pub target: State,
}

/// Who may challenge, and what counts as a reply.
#[derive(Clone, Copy, Debug)]
pub enum Rules<'a> {
    /// The leader challenges, and the other side replies with one step.
    Simulation,
    /// The same, but the other side may challenge with a label that the leader lacks.
    ReadySimulation,
    /// The leader challenges, and a reply may start with silent steps. Or it hands over the lead,
    /// and the other side first steps silently. A state is coupled simulated by each that reaches
    /// it silently, so the best replies to a step are those that stop soonest, and the best to a
    /// handover those that go furthest. No others are tried.
    CoupledSimulation,
    /// A reply may have silent steps before and after. States of one block count as alike.
    Weak(&'a Blocks),
    /// A reply may start with silent steps, and the challenger may go on from where they end.
    Branching,
}

impl Rules<'_> {
    /// Whether replies may have silent steps of their own.
    pub fn is_weak(self) -> bool {
        !matches!(self, Rules::Simulation | Rules::ReadySimulation)
    }

    /// Whether `step` from `source` stands for a divergence, so that only another is a reply to it.
    pub fn is_divergence(self, source: State, step: Step) -> bool {
        self.is_weak() && step == Step { label: SILENT, target: source }
    }

    pub(super) fn call(self, source: State, step: Step) -> Call {
        if self.is_divergence(source, step) { Call::Divergence } else { Call::Label(step.label) }
    }

    /// The replies of `from` to `call` in a simulation. `subsets` are those of `lts`, closed under
    /// silent steps.
    pub(super) fn replies(
        self,
        lts: &Lts,
        from: State,
        call: Call,
        subsets: &mut Subsets<'_>,
    ) -> Result<Rc<[Reply]>, Limit> {
        let plain = |target| Reply { via: None, target };
        let start = match self.is_weak() {
            true => subsets.of([from]).map(|set| subsets.members(set).clone())?,
            false => [from].into(),
        };
        let replies: Rc<[Reply]> = match (call, self) {
            (Call::Handover, _) => start
                .iter()
                .copied()
                .filter(|&it| lts.silent_steps(it).is_empty())
                .map(plain)
                .collect(),
            (Call::Label(SILENT), Rules::CoupledSimulation) => [plain(from)].into(),
            _ => {
                let steps = start.iter().flat_map(|&via| lts.steps_labelled(via, call.label()));
                steps.map(|step| step.target).sorted_unstable().dedup().map(plain).collect()
            }
        };
        Ok(replies)
    }
}
