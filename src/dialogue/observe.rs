//! What an observer sees of a dialogue: the canonical text of steps and outcomes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::Configuration;
use crate::diagnostic::did_you_mean;
use crate::language::formula::Formula;
use crate::language::value::{Scalar, Sort, Value};
use crate::language::{Move, Protocol, Vocabulary};

const VIEWS: [&str; 4] = ["commitments", "stores", "moves", "states"];

/// How commitments are seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holdings {
    /// As the union of all stores.
    Commitments,
    /// Agent by agent.
    Stores,
}

/// What a step shows, as chosen with `--observe`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Vec<&str>", try_from = "Vec<String>")]
pub struct View {
    /// Whether it shows the speaker, the locution and the arguments.
    pub moves: bool,
    /// Whether and how it shows changes of commitment. Outcomes need this.
    pub holdings: Option<Holdings>,
    /// Whether it shows the name of the state that it leads to.
    pub states: bool,
}

impl View {
    /// `--observe commitments`.
    pub const COMMITMENTS: View =
        View { moves: false, holdings: Some(Holdings::Commitments), states: false };
    /// `--observe stores`.
    pub const STORES: View = View { moves: false, holdings: Some(Holdings::Stores), states: false };
    /// `--observe moves`.
    pub const MOVES: View = View { moves: true, holdings: None, states: false };

    /// Whether agents' names appear in its labels.
    pub fn shows_agents(self) -> bool {
        self.moves || self.holdings == Some(Holdings::Stores)
    }
}

impl From<View> for Vec<&str> {
    fn from(view: View) -> Self {
        let holdings = view
            .holdings
            .map(|holdings| if holdings == Holdings::Stores { "stores" } else { "commitments" });
        [view.moves.then_some("moves"), holdings, view.states.then_some("states")]
            .into_iter()
            .flatten()
            .collect()
    }
}

impl TryFrom<Vec<String>> for View {
    type Error = String;

    fn try_from(words: Vec<String>) -> Result<Self, String> {
        if let Some(word) = words.iter().find(|word| !VIEWS.contains(&word.as_str())) {
            let help = did_you_mean(word, VIEWS)
                .unwrap_or_else(|| format!("the views are {}", VIEWS.join(", ")));
            return Err(format!("`{word}` is not a view; {help}"));
        }
        let [commitments, stores, moves, states] =
            VIEWS.map(|word| words.iter().any(|given| given == word));
        let holdings = match (commitments, stores) {
            (true, true) => {
                return Err(
                    "`stores` already shows all that `commitments` does; choose one".to_owned()
                );
            }
            (true, false) => Some(Holdings::Commitments),
            (false, stores) => stores.then_some(Holdings::Stores),
        };
        Ok(View { moves: moves || holdings.is_none(), holdings, states })
    }
}

impl JsonSchema for View {
    fn schema_name() -> Cow<'static, str> {
        "View".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "array", "items": { "enum": VIEWS }, "minItems": 1, "uniqueItems": true })
    }
}

impl FromStr for View {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        list.split(',').map(|word| word.trim().to_owned()).collect_vec().try_into()
    }
}

impl fmt::Display for View {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Vec::from(*self).join(","))
    }
}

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
        let name = &self.names.locutions[made.locution].name;
        let text =
            (self.view.moves && !self.hidden.contains(name)).then(|| self.names.move_text(made))?;
        (!self.hidden.contains(&text)).then_some(text)
    }

    /// The label of the step from `before` to `after`.
    pub fn label(&self, before: &Configuration, after: &Configuration) -> String {
        let (old, new) = (self.outcome(before), self.outcome(after));
        let changes = old.symmetric_difference(&new).map(|fact| (fact, new.contains(fact)));
        let state = match self.protocol.state.map(|state| &after.variables[state][0]) {
            Some(&Value::One(state)) => self.state_name(state),
            _ => None,
        };
        label_text(after.last.as_ref().and_then(|made| self.shown(made)), changes, state)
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
