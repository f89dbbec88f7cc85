//! Collects the named states and labelled arrows of a drawing.

use std::collections::BTreeMap;

use itertools::Itertools;
use unicode_normalization::is_nfc;

use super::names::{Naming, Place};
use super::{Automaton, StateNames};
use crate::base::diagnostic::{Diagnostic, did_you_mean};
use crate::base::error::Result;
use crate::base::limits::{Budget, fits_32_bits};
use crate::model::lts::{Builder, Labels, State, Step};

/// The name of the state that is added where a drawing has a step before its first state.
pub(crate) const START: &str = "(start)";

/// An automaton under construction.
#[derive(Default)]
pub(super) struct Sketch {
    names: Vec<String>,
    descriptions: BTreeMap<State, String>,
    labels: Labels,
    places: Vec<Place>,
    pub differs_from_format_1: bool,
}

impl Sketch {
    pub fn add_state(&mut self, name: impl Into<String>) -> State {
        self.names.push(name.into());
        self.names.len() as State - 1
    }

    /// Adds a state with the lines that are drawn below its name, each after a line break.
    pub fn add_described(&mut self, name: impl Into<String>, description: &str) -> State {
        let state = self.add_state(name);
        self.descriptions
            .extend((!description.is_empty()).then(|| (state, description.to_owned())));
        state
    }

    pub fn add_step(&mut self, source: State, label: &str, target: State, line: u32) {
        self.places.push(Place { source, target, line, label: self.labels.intern(label) });
    }

    /// Adds a state before `first`, whose one step shows what no step of the drawing would.
    pub fn add_start(&mut self, label: &str, first: State, line: u32) -> State {
        let start = self.add_state(START);
        self.add_step(start, label, first, line);
        start
    }

    pub fn terminate(&mut self, state: State, line: u32) {
        self.add_step(state, "END", state, line);
    }

    pub fn finish(self, initial: State, budget: &Budget) -> Result<Automaton> {
        budget.allow_states(self.names.len())?;
        fits_32_bits(self.places.len(), "transitions")?;
        budget.reserve(self.places.len() * (size_of::<(State, Step)>() + size_of::<Step>()))?;
        let step = |at: &Place| (at.source, Step { label: at.label, target: at.target });
        let transitions = self.places.iter().map(step).collect_vec();
        let lts =
            Builder::from_transitions(self.names.len(), &transitions).finish(initial, &self.labels);
        let labels = self.labels.texts().to_vec();
        let differs_from_format_1 =
            self.differs_from_format_1 || !self.names.iter().all(|name| is_nfc(name));
        let mut names = StateNames::new(Naming::Texts(self.names), self.places, labels);
        names.descriptions = self.descriptions;
        Ok(Automaton { differs_from_format_1, ..Automaton::new(lts, names) })
    }
}

/// Whether runs are told by their states' names from the start, so that the first name is a step
/// too. That is so if a step with no label leaves `first`, or if no step has a label.
pub(super) fn starts_with_a_name<S: PartialEq>(
    first: S,
    mut sources_and_labels: impl Iterator<Item = (S, bool)> + Clone,
) -> bool {
    sources_and_labels.clone().all(|(_, is_labelled)| !is_labelled)
        || sources_and_labels.any(|(source, is_labelled)| source == first && !is_labelled)
}

/// The position of the state that `--initial` asks for, among pairs of an identifier and a
/// displayed name. An identifier wins over a name.
pub(super) fn find_initial<'a>(
    file: &str,
    wanted: &str,
    states: impl Iterator<Item = (&'a str, &'a str)> + Clone,
) -> Result<usize> {
    if let Some(position) = states.clone().position(|(id, _)| id == wanted) {
        return Ok(position);
    }
    let named = states.clone().enumerate().filter(|(_, (_, name))| *name == wanted).collect_vec();
    let fault = match named[..] {
        [(position, _)] => return Ok(position),
        [] => {
            let nearest = did_you_mean(wanted, states.clone().flat_map(|(id, name)| [id, name]));
            let listed = || format!("its states are {}", some_of(states.map(|(id, _)| id)));
            Diagnostic::new(format!("{file} has no state `{wanted}` to start in (--initial)"))
                .with_help(nearest.unwrap_or_else(listed))
        }
        _ => Diagnostic::new(format!("{file} has several states named `{wanted}` (--initial)"))
            .with_help(format!("give one of {}", some_of(named.iter().map(|(_, (id, _))| *id)))),
    };
    Err(fault.into())
}

/// The first few names, for a message.
pub(super) fn some_of<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let first = names.by_ref().take(6).map(|name| format!("`{name}`")).join(", ");
    if names.next().is_some() { first + ", ..." } else { first }
}
