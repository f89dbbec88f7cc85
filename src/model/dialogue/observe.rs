//! What an observer sees of a dialogue: the canonical text of steps and outcomes.

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;

use super::{Configuration, Holdings, View};
use crate::model::language::formula::Formula;
use crate::model::language::value::{Scalar, Sort, Value};
use crate::model::language::{Move, Protocol, Vocabulary};

/// One commitment as a view shows it. Two protocols share it if they spell it alike.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fact {
    /// Who holds it, if the view says.
    pub agent: Option<String>,
    /// The topic's canonical text.
    pub topic: String,
    is_compound: bool,
}

/// The commitments that stand, as a view shows them.
pub type Outcome = BTreeSet<Fact>;

/// Each commitment of an outcome, as reports and certificates write it.
pub fn outcome_texts(outcome: &Outcome) -> Vec<String> {
    outcome.iter().map(ToString::to_string).collect()
}

impl fmt::Display for Fact {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.agent {
            Some(agent) => write!(out, "{agent}: {}", self.topic),
            None => out.write_str(&self.topic),
        }
    }
}

/// One protocol under one view, with the names that its labels use.
#[derive(Clone, Debug)]
pub struct Lens<'a> {
    /// The protocol observed.
    pub protocol: &'a Protocol,
    /// Its vocabulary, with any renaming applied.
    pub names: &'a Vocabulary,
    /// What is shown.
    pub view: View,
    /// Locutions by name, or moves by their whole text, that the `moves` view leaves out.
    pub hidden: &'a [String],
}

impl<'a> Lens<'a> {
    /// With the protocol's own names, and nothing hidden.
    pub fn new(protocol: &'a Protocol, view: View) -> Self {
        Lens { protocol, names: &protocol.vocabulary, view, hidden: &[] }
    }

    /// How the view shows that `agent` is committed to `topic`.
    pub fn fact(&self, agent: Scalar, topic: Scalar) -> Option<Fact> {
        Some(Fact {
            agent: (self.view.holdings? == Holdings::Stores)
                .then(|| self.names.scalar_text(Sort::Agent, agent)),
            topic: self.names.scalar_text(Sort::Topic, topic),
            is_compound: matches!(self.names.topics()[topic as usize], Formula::Join(..)),
        })
    }

    /// The commitments that stand in `now`.
    pub fn outcome(&self, now: &Configuration) -> Outcome {
        (0..)
            .zip(&now.stores)
            .flat_map(|(agent, store)| {
                store.iter().filter_map(move |&topic| self.fact(agent, topic))
            })
            .collect()
    }

    /// The text of `made`, if the view shows it.
    pub fn shown(&self, made: &Move) -> Option<String> {
        let is_hidden = || self.hidden.contains(&self.names.locutions[made.locution].name);
        let text = (self.view.moves && !is_hidden()).then(|| self.names.move_text(made))?;
        (!self.hidden.contains(&text)).then_some(text)
    }

    /// The label of the step from `before` to `after`.
    pub fn label(&self, before: &Configuration, after: &Configuration) -> String {
        let (old, new) = (self.outcome(before), self.outcome(after));
        let changes = old.symmetric_difference(&new).map(|fact| (fact, new.contains(fact)));
        let shown = after.last.as_ref().and_then(|made| self.shown(made));
        label_text(shown, changes, self.state_in(after))
    }

    /// The name of the state that `now` is in, if the view shows it.
    pub fn state_in(&self, now: &Configuration) -> Option<&'a str> {
        match now.variables[self.protocol.state?][0] {
            Value::One(state) => self.state_name(state),
            Value::None | Value::Set(_) => None,
        }
    }

    /// The name of one of the protocol's `states`, if the view shows it.
    pub fn state_name(&self, state: Scalar) -> Option<&'a str> {
        match self.protocol.variables[self.protocol.state?].domain.sort {
            Sort::Enum(states) if self.view.states => {
                Some(&self.names.enums[states].values[state as usize])
            }
            _ => None,
        }
    }
}

/// `A: inform(p) / +p -q -> open`, from the move, the facts gained or lost (in their own order)
/// and the new state. A step that shows none of them is `tau`.
pub fn label_text<'f>(
    shown: Option<String>,
    changes: impl Iterator<Item = (&'f Fact, bool)>,
    state: Option<&str>,
) -> String {
    let changes = changes.map(|(fact, gained)| {
        let (agent, sign) =
            (fact.agent.as_deref().unwrap_or_default(), if gained { '+' } else { '-' });
        let (open, close) = if fact.is_compound { ("(", ")") } else { ("", "") };
        format!("{agent}{sign}{open}{}{close}", fact.topic)
    });
    let changes = Some(changes.collect_vec().join(" ")).filter(|text| !text.is_empty());
    let text = shown.into_iter().chain(changes).join(" / ");
    let text = if text.is_empty() { "tau".to_owned() } else { text };
    match state {
        Some(state) => format!("{text} -> {state}"),
        None => text,
    }
}
