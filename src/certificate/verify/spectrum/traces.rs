//! Traces, and what the linear notions observe after them.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::Quotient;
use crate::certificate::verify::{Check, invalid, require};
use crate::model::lts::{END, State};
use crate::model::notion::Notion;

/// Classes, each with sets of classes that are said to allow all that it does.
pub(super) struct Invariant<'p> {
    numbers: HashMap<&'p [State], u32>,
    listed: HashSet<[u32; 2]>,
    sets_of: std::collections::HashMap<State, Vec<&'p Vec<State>>>,
}

/// A set that the other side can be in.
pub(super) struct Reached {
    states: Vec<State>,
    /// Its position among the invariant's sets.
    number: Option<u32>,
    allows_all: bool,
}

impl Invariant<'_> {
    pub(super) fn covers(&self, state: State, others: &Reached) -> bool {
        let holds = |member: &State| others.states.binary_search(member).is_ok();
        others.allows_all
            || holds(&state)
            || others.number.is_some_and(|set| self.listed.contains(&[state, set]))
            || (self.sets_of.get(&state))
                .is_some_and(|sets| sets.iter().any(|set| set.iter().all(holds)))
    }
}

impl Quotient<'_> {
    /// Whether a divergence among `states` counts, and so allows anything from here on.
    fn diverges(&self, states: &[State]) -> bool {
        self.notion == Notion::FailuresDivergence
            && states.iter().any(|&state| self.lts.has_silent_loop(state))
    }

    /// Whether `state` is somewhere, stops, refuses or diverges, as none of `others` does.
    fn stands_out(&mut self, state: State, others: &[State]) -> Check<bool> {
        let lts = &self.lts;
        let is_tested = match self.notion {
            Notion::CompletedTrace => lts.steps(state).is_empty(),
            Notion::WeakFailures
            | Notion::FailuresDivergence
            | Notion::Failures
            | Notion::ReadySimulation => self.is_at_rest(state),
            // Only an ending must be matched, and that is a step.
            Notion::Language => return Ok(false),
            // An inclusion proves only the first three. For the others, a trace only refutes.
            Notion::Trace
            | Notion::WeakTrace
            | Notion::ImpossibleFutures
            | Notion::Simulation
            | Notion::CoupledSimulation
            | Notion::DivergencePreservingWeakBisimulation
            | Notion::WeakBisimulation
            | Notion::BranchingBisimulation
            | Notion::DivergencePreservingBranchingBisimulation => false,
            Notion::Syntactic
            | Notion::Bisimulation
            | Notion::EqualLength
            | Notion::SimilarLength
            | Notion::FinalState => {
                return Err(invalid(format!("a trace does not decide `{}`", self.notion)));
            }
        };
        let refuses_as_much = |&other: &State| {
            lts.steps(other).iter().all(|step| !lts.steps_labelled(state, step.label).is_empty())
        };
        self.meter.spend(if is_tested { others.len() } else { 1 })?;
        Ok(others.is_empty()
            || self.diverges(&[state])
            || is_tested && !others.iter().any(refuses_as_much))
    }

    /// Every other notion here implies the same traces, or weak traces, so a trace can refute any.
    /// One that refutes `language` has `END` as its last label, and nowhere else.
    pub(super) fn trace(&mut self, [own, other]: [State; 2], labels: &[String]) -> Check {
        let (mut own, mut others) = (self.closed(vec![own])?, self.closed(vec![other])?);
        for text in labels.iter().map(Some).chain([None]) {
            require!(!self.diverges(&others), "the other side diverges, and so allows the trace");
            if let Some(text) = text {
                let label = self.label(text)?;
                (own, others) = (self.after(&own, label)?, self.after(&others, label)?);
            }
        }
        let first_ending = labels.iter().position(|text| text == self.lts.label(END));
        let is_word = first_ending.is_some_and(|at| at + 1 == labels.len());
        let mut stands_out = is_word && !own.is_empty() && others.is_empty();
        for state in own {
            stands_out = stands_out || self.stands_out(state, &others)?;
        }
        require!(stands_out, "the trace does not separate the two");
        Ok(())
    }

    pub(super) fn inclusion(&mut self, sets: &[Vec<State>], pairs: &[[u32; 2]]) -> Check {
        let notion = self.notion;
        let decides = notion.is_linear() && notion != Notion::ImpossibleFutures;
        require!(decides, "an inclusion does not decide `{notion}`");
        self.invariant(sets, pairs, &self.starts.clone()).map(drop)
    }

    /// Each of `starts` must be covered. Each pair must show no difference itself, and each of its
    /// steps must lead to a covered one.
    pub(super) fn invariant<'p>(
        &mut self,
        sets: &'p [Vec<State>],
        pairs: &'p [[u32; 2]],
        starts: &[[State; 2]],
    ) -> Check<Invariant<'p>> {
        self.require_classes(sets.iter().flatten().chain(pairs.iter().map(|[state, _]| state)))?;
        require!(pairs.iter().all(|pair| (pair[1] as usize) < sets.len()), "a pair names no set");
        let invariant = Invariant {
            numbers: sets.iter().map(Vec::as_slice).zip(0..).collect(),
            listed: pairs.iter().copied().collect(),
            sets_of: pairs
                .iter()
                .map(|&[state, set]| (state, &sets[set as usize]))
                .into_group_map(),
        };
        for &[own, other] in starts {
            let others = self.closed(vec![other])?;
            let is_covered = invariant.covers(own, &self.reached(others, &invariant));
            require!(is_covered, "the invariant lacks a start");
        }
        let mut successors = HashMap::new();
        for &[state, set] in pairs {
            let others = &sets[set as usize];
            require!(!self.stands_out(state, others)?, "set {set} does not allow class {state}");
            for step in self.lts.steps(state).to_vec() {
                if !successors.contains_key(&(set, step.label)) {
                    let next = self.after(others, step.label)?;
                    successors.insert((set, step.label), self.reached(next, &invariant));
                }
                self.meter.spend(1)?;
                let (label, next) = (self.lts.label(step.label), &successors[&(set, step.label)]);
                let is_covered = match (self.notion, step.label) {
                    (Notion::Language, END) => !next.states.is_empty(),
                    _ => invariant.covers(step.target, next),
                };
                require!(
                    is_covered,
                    "a step `{label}` from class {state} leads out of the invariant"
                );
            }
        }
        Ok(invariant)
    }

    /// `states` are in rising order.
    pub(super) fn reached(&self, states: Vec<State>, invariant: &Invariant<'_>) -> Reached {
        let number = invariant.numbers.get(states.as_slice()).copied();
        Reached { allows_all: self.diverges(&states), number, states }
    }
}
