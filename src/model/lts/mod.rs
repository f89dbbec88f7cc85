//! Labelled transition systems in flat 32-bit arrays.
//!
//! Invariant: labels 0 and 1 are [`SILENT`] and [`END`], and the others are distinct and sorted
//! by their text. Each state's steps are sorted and distinct. So a system's arrays do not depend
//! on the order in which its labels were met.

mod breadth_first;
mod builder;
mod derived;
mod pair;
mod predecessors;
mod prefetch;

pub(crate) use breadth_first::BreadthFirst;
pub use builder::{Builder, Labels};
pub use pair::{Pair, Side};
pub use predecessors::Predecessors;
pub(crate) use prefetch::{STATES_TO_PREFETCH, prefetch};

/// A state's number.
pub type State = u32;
/// A label's number.
pub type Label = u32;

/// The label of a step that shows nothing. Its text is `tau`.
pub const SILENT: Label = 0;
/// The label of the self-loop that marks termination. Its text is `END`.
pub const END: Label = 1;

/// A transition, without the state that it leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    /// What it shows.
    pub label: Label,
    /// Where it leads.
    pub target: State,
}

impl Step {
    /// Whether this step from `source` is the loop that marks termination, and so no move.
    #[inline]
    pub fn is_termination(self, source: State) -> bool {
        self.label == END && self.target == source
    }
}

/// A labelled transition system with at least one state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lts {
    initial: State,
    /// State `s` has `steps[first_step[s]..first_step[s + 1]]`.
    first_step: Vec<u32>,
    steps: Vec<Step>,
    labels: Vec<String>,
}

impl Lts {
    /// The state in which every run starts.
    pub fn initial(&self) -> State {
        self.initial
    }

    /// How many states there are, reachable or not.
    pub fn state_count(&self) -> usize {
        self.first_step.len() - 1
    }

    /// How many transitions there are, `END` loops included.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Every state's number.
    pub fn states(&self) -> std::ops::Range<State> {
        0..self.state_count() as State
    }

    /// The transitions that leave `state`.
    #[inline]
    pub fn steps(&self, state: State) -> &[Step] {
        let state = state as usize;
        &self.steps[self.first_step[state] as usize..self.first_step[state + 1] as usize]
    }

    /// The transitions that leave `state` with `label`.
    #[inline]
    pub(crate) fn steps_labelled(&self, state: State, label: Label) -> &[Step] {
        let steps = self.steps(state);
        let from_label = &steps[steps.partition_point(|step| step.label < label)..];
        &from_label[..from_label.partition_point(|step| step.label == label)]
    }

    /// Whether a dialogue may end normally in `state`.
    pub fn is_terminating(&self, state: State) -> bool {
        self.steps_labelled(state, END).iter().any(|step| step.target == state)
    }

    /// Whether one of `states` has a step labelled `END`, be it a loop or not.
    pub(crate) fn can_end(&self, states: impl IntoIterator<Item = State>) -> bool {
        states.into_iter().any(|state| !self.steps_labelled(state, END).is_empty())
    }

    /// The text of every label, by number. Some may be on no transition.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The texts of the labels other than `tau` and `END`, sorted.
    pub fn visible_labels(&self) -> &[String] {
        &self.labels[END as usize + 1..]
    }

    /// The text of `label`.
    pub fn label(&self, label: Label) -> &str {
        &self.labels[label as usize]
    }

    /// The text of each of `labels`.
    pub(crate) fn texts(&self, labels: &[Label]) -> Vec<String> {
        labels.iter().map(|&label| self.label(label).to_owned()).collect()
    }

    /// The states that a run can reach, nearest first.
    pub(crate) fn reachable(&self) -> Vec<State> {
        self.reachable_from(self.initial)
    }

    /// The states that a run from `start` can reach, nearest first.
    pub(crate) fn reachable_from(&self, start: State) -> Vec<State> {
        let mut seen = vec![false; self.state_count()];
        seen[start as usize] = true;
        let mut order = vec![start];
        let mut next = 0;
        while let Some(&state) = order.get(next) {
            next += 1;
            for step in self.steps(state) {
                if !std::mem::replace(&mut seen[step.target as usize], true) {
                    order.push(step.target);
                }
            }
        }
        order
    }

    /// The same system with each transition's label chosen anew. `None` drops the transition.
    pub(crate) fn map_steps<T: AsRef<str>>(
        &self,
        mut text: impl FnMut(State, Step) -> Option<T>,
    ) -> Lts {
        let (mut builder, mut labels) = (Builder::default(), Labels::default());
        for source in self.states() {
            builder.push_state(self.steps(source).iter().filter_map(|&step| {
                Some(Step { label: labels.intern(text(source, step)?.as_ref()), ..step })
            }));
        }
        builder.finish(self.initial, &labels)
    }

    /// The same system with each label's text changed. `None` drops the label's transitions,
    /// and labels that get the same text become one.
    pub(crate) fn relabel(self, mut text: impl FnMut(Label, &str) -> Option<String>) -> Lts {
        let mut labels = Labels::default();
        let numbers: Vec<Option<Label>> = (0..)
            .zip(&self.labels)
            .map(|(label, old)| text(label, old).map(|new| labels.intern(&new)))
            .collect();
        let unchanged = (0..).zip(&numbers).all(|(old, &new)| new == Some(old));
        if unchanged && labels.texts() == self.labels {
            return self;
        }
        builder::normalise(self.initial, self.first_step, self.steps, &labels, &numbers)
    }
}
