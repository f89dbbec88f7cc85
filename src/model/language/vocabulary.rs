//! What a protocol's dialogues are made of, and the canonical text of each part.

use std::borrow::Cow;
use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::formula::Formula;
use super::labels::Labelling;
use super::lexer::{NOT_LOCUTIONS, is_reserved, is_word};
use super::value::{Domain, Scalar, Sort, Value, tuples};
use crate::base::diagnostic::steers_terminal;

/// The names of agents, topics, values and locutions, each in declared order and without quotes.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// The participants.
    pub(crate) agents: Vec<String>,
    /// The atoms that occur in topics.
    pub(crate) atoms: Vec<String>,
    /// The enums, with the `states` as one of them.
    pub(crate) enums: Vec<Enumeration>,
    /// One for each name, however many declarations share it.
    pub(crate) locutions: Vec<Signature>,
    /// Whether a renaming has replaced whole topics, and not just their atoms.
    pub(crate) has_other_topics: bool,
    /// If it is an automaton's, how its moves are written.
    pub(crate) labelling: Option<Labelling>,
    topics: Vec<Formula>,
    topic_numbers: HashMap<Formula, Scalar>,
}

/// An enum's name and values.
#[derive(Clone, Debug)]
pub struct Enumeration {
    /// The type's name.
    pub name: String,
    /// The values' names.
    pub values: Vec<String>,
}

/// A locution's name and the types of its arguments.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The locution's name.
    pub name: String,
    /// The types of its arguments.
    pub parameters: Vec<Domain>,
}

/// An utterance: a speaker, a locution and its arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    /// The position of the speaker among the agents.
    pub speaker: Scalar,
    /// The position of the locution among the locutions.
    pub locution: usize,
    /// One value for each parameter.
    pub(crate) arguments: Vec<Value>,
}

impl Vocabulary {
    /// Whether it is an automaton's, so that a move is written as its label.
    pub fn has_labels(&self) -> bool {
        self.labelling.is_some()
    }

    /// The topics in declared order.
    pub(crate) fn topics(&self) -> &[Formula] {
        &self.topics
    }

    /// The topic with exactly this structure.
    pub(crate) fn topic_number(&self, formula: &Formula) -> Option<Scalar> {
        self.topic_numbers.get(formula).copied()
    }

    /// Adds a topic, unless it is there already.
    pub(super) fn add_topic(&mut self, formula: Formula) -> Option<Scalar> {
        let number = self.topics.len() as Scalar;
        self.topic_numbers.try_insert(formula.clone(), number).ok()?;
        self.topics.push(formula);
        Some(number)
    }

    /// The same names, with the atoms and topics of `other`.
    pub(crate) fn with_topics_of(self, other: Vocabulary) -> Self {
        let Vocabulary { atoms, topics, topic_numbers, .. } = other;
        Vocabulary { atoms, topics, topic_numbers, has_other_topics: true, ..self }
    }

    /// Every member of a sort other than the integers.
    pub fn all(&self, sort: Sort) -> BTreeSet<Scalar> {
        let count = match sort {
            Sort::Bool => 2,
            Sort::Int => 0,
            Sort::Agent => self.agents.len(),
            Sort::Topic => self.topics.len(),
            Sort::Enum(number) => self.enums[number].values.len(),
        };
        (0..count as Scalar).collect()
    }

    /// The text of each of [`Vocabulary::all`].
    pub fn texts(&self, sort: Sort) -> Vec<String> {
        self.all(sort).into_iter().map(|member| self.scalar_text(sort, member)).collect()
    }

    /// Every move that uses `locution`, legal or not.
    pub(crate) fn moves_of(&self, locution: usize) -> impl Iterator<Item = Move> + '_ {
        (0..self.agents.len() as Scalar).flat_map(move |speaker| {
            tuples(&self.locutions[locution].parameters).map(move |arguments| Move {
                speaker,
                locution,
                arguments,
            })
        })
    }

    /// Every move, legal or not.
    pub fn moves(&self) -> impl Iterator<Item = Move> + '_ {
        (0..self.locutions.len()).flat_map(|locution| self.moves_of(locution))
    }

    /// One member of a sort, as the language writes it.
    pub fn scalar_text(&self, sort: Sort, scalar: Scalar) -> String {
        let position = scalar as usize;
        match sort {
            Sort::Bool => (scalar != 0).to_string(),
            Sort::Int => scalar.to_string(),
            Sort::Agent => spelled(&self.agents[position]).into_owned(),
            Sort::Topic if position >= self.topics.len() => "a topic with a key".to_owned(),
            Sort::Topic => {
                self.topics[position].text(&|&atom| spelled(&self.atoms[atom]).into_owned())
            }
            Sort::Enum(number) => spelled(&self.enums[number].values[position]).into_owned(),
        }
    }

    /// A value as the language writes it. A set is sorted, so declared order does not show.
    pub(crate) fn value_text(&self, sort: Sort, value: &Value) -> String {
        match value {
            Value::None => "none".to_owned(),
            Value::One(scalar) => self.scalar_text(sort, *scalar),
            Value::Set(set) => {
                let mut members: Vec<String> =
                    set.iter().map(|&member| self.scalar_text(sort, member)).collect();
                if sort != Sort::Int {
                    members.sort();
                }
                format!("{{{}}}", members.join(", "))
            }
        }
    }

    /// A locution's name, with quotes if it needs them.
    pub(crate) fn locution_text(&self, locution: usize) -> Cow<'_, str> {
        spelled_locution(&self.locutions[locution].name)
    }

    /// `A: inform(p)`.
    pub fn move_text(&self, utterance: &Move) -> String {
        if let Some(labelling) = &self.labelling {
            return labelling.text(utterance);
        }
        let speaker = self.scalar_text(Sort::Agent, utterance.speaker);
        let name = self.locution_text(utterance.locution);
        if utterance.arguments.is_empty() {
            return format!("{speaker}: {name}");
        }
        let mut arguments = (self.locutions[utterance.locution].parameters.iter())
            .zip(&utterance.arguments)
            .map(|(domain, value)| self.value_text(domain.sort, value));
        format!("{speaker}: {name}({})", arguments.join(", "))
    }
}

/// A name other than a locution's, with quotes if it needs them.
pub fn spelled(name: &str) -> Cow<'_, str> {
    quoted_unless(name, is_word(name) && !is_reserved(name))
}

/// A locution's name, with quotes if it needs them.
pub fn spelled_locution(name: &str) -> Cow<'_, str> {
    quoted_unless(name, is_word(name) && !NOT_LOCUTIONS.contains(&name))
}

/// `name` with `_` for each character that a quoted name cannot hold.
pub(crate) fn writable(name: &str) -> String {
    name.replace(|c| c == '"' || steers_terminal(c), "_").nfc().collect()
}

/// `stem` with the first number from `first` that gives a new name.
pub(crate) fn fresh(stem: &str, first: usize, taken: &mut HashSet<String>) -> String {
    let mut names = (first..).map(|number| format!("{stem}_{number}"));
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

fn quoted_unless(name: &str, is_plain: bool) -> Cow<'_, str> {
    if is_plain { Cow::Borrowed(name) } else { Cow::Owned(format!("\"{name}\"")) }
}
