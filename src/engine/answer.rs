//! What the answers of all engines have in common.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::notion::Notion;

/// Which engine to use, and how. No verdict depends on it.
#[derive(Clone, Copy, Debug)]
pub struct Choices {
    /// The only kind of engine to use. With none, each gets its turn.
    pub engine: Option<EngineKind>,
    /// How many utterances Z3 unrolls. With none, the bound rises.
    pub bound: Option<u32>,
    /// Whether to forgo the use of interchangeable topics and agents.
    pub no_symmetry: bool,
    /// The share of work at which each kind of engine gives up.
    pub most_work: u64,
    /// Lets a test reach the later engines with a small protocol, in very short turns.
    #[cfg(test)]
    pub skips_first_look: bool,
}

impl Default for Choices {
    fn default() -> Self {
        Choices::new(None, None, false)
    }
}

impl Choices {
    /// Those that a user makes.
    pub fn new(engine: Option<EngineKind>, bound: Option<u32>, no_symmetry: bool) -> Self {
        Choices {
            engine,
            bound,
            no_symmetry,
            most_work: u64::MAX,
            #[cfg(test)]
            skips_first_look: false,
        }
    }

    /// Whether Z3 tries lower bounds before the given one.
    pub fn bound_rises(&self) -> bool {
        self.bound.is_none() || self.engine.is_none()
    }
}

/// What gave an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Engine")]
#[non_exhaustive]
pub enum EngineKind {
    /// The one that lists every configuration.
    Explicit,
    /// The one that unrolls the rules in Z3.
    Smt,
    /// The one that works on sets of configurations, as decision diagrams.
    Symbolic,
}

/// How an answer was reached without listing every configuration, if not by Z3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// It follows from another verdict.
    Implication,
    /// Each move keeps some equations between the parts of a configuration.
    Induction,
    /// Sets of configurations were searched.
    DecisionDiagrams,
    /// Only the configurations that a game meets were listed, or one for each orbit.
    OnTheFly,
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(
            ["implication", "induction", "decision diagrams", "on the fly"][*self as usize],
        )
    }
}

/// A question that was put to Z3, on whose answer a finding rests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Query {
    /// A name that is fit for a file.
    pub name: String,
    /// What Z3's answer means, as a sentence.
    pub claim: String,
    /// Whether Z3 answered `sat`.
    pub is_satisfiable: bool,
    /// The question in SMT-LIB.
    pub script: String,
}

/// Why a notion holds for no good reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Vacuity {
    /// Neither has a terminating dialogue.
    NoTerminatingDialogue,
    /// The empty set is the only outcome.
    OnlyEmptyOutcome,
    /// Anything is allowed after a divergence, and without that the failures differ.
    Divergence,
    /// Anything is allowed after a divergence. A limit left open whether the verdict needs that.
    PerhapsDivergence,
    /// The language that is asked about is empty: no dialogue can end.
    EmptyLanguage,
}

impl Vacuity {
    /// What this remark on the outcomes means for `notion`.
    pub(crate) fn for_notion(self, notion: Notion) -> Option<Vacuity> {
        match (notion, self) {
            (Notion::Language, Vacuity::NoTerminatingDialogue) => Some(Vacuity::EmptyLanguage),
            _ => notion.needs_outcomes().then_some(self),
        }
    }
}
