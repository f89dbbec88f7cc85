//! A shortest dialogue after which a condition holds, by any engine.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::engine::answer::Choices;
use crate::engine::answer::{EngineKind, Method, Query};
use crate::engine::reachability::{Reachability, Target};
use crate::engine::schedule::{Question, answer};
use crate::engine::smt::Sighting;
use crate::engine::utterance::Utterance;
use crate::model::compile::Goal;
use crate::model::dialogue::{Evaluator, Fault, Lens, Run, Standing, View, Way, moves_in};
use crate::model::language::Condition;

/// What to find, and how.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether the dialogue must be able to end normally where the condition holds.
    pub must_end: bool,
    /// The engine. With none, they take turns.
    pub engine: Option<EngineKind>,
    /// How many utterances Z3 unrolls. With none, the bound rises.
    pub bound: Option<u32>,
    /// Whether Z3 is to forgo the use of interchangeable topics and agents.
    pub no_symmetry: bool,
}

/// Whether some dialogue meets a condition. The first two speak of dialogues of every length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Existence {
    /// One does.
    Found,
    /// None does.
    Unreachable,
    /// A limit stopped the search.
    Undecided,
}

/// What came of a search.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Search {
    /// The answer.
    pub verdict: Existence,
    /// The protocol's name.
    pub protocol: String,
    /// The condition's text.
    pub condition: String,
    /// Whether only dialogues that can end normally were sought.
    pub terminating: bool,
    /// What gave the answer.
    pub engine: EngineKind,
    /// For the symbolic engine, how.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// For the SMT engine, how many utterances it unrolled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<u32>,
    /// Why it is undecided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The dialogue that was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Found>,
    /// For the SMT engine, the queries that the answer rests on.
    #[serde(skip)]
    pub queries: Vec<Query>,
}

/// A dialogue after which the condition holds.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Found {
    /// Its moves, as `replay` reads them. There are none if the condition holds at the start.
    pub dialogue: Vec<String>,
    /// The same moves with their details.
    pub steps: Vec<Utterance>,
    /// Whether it is known that none is shorter.
    pub shortest: bool,
    /// Whether the dialogue is over there, or can go on. It is empty if a next move is a model error.
    pub standing: Vec<Standing>,
}

/// Searches the condition's protocol. A limit gives an undecided result, and a model error that is
/// nearer than the condition is an error.
pub fn find(condition: &Condition<'_>, options: Options, budget: &Budget) -> Result<Search> {
    let Options { must_end, engine, bound, no_symmetry } = options;
    let (goal, choices) = (Goal { condition, must_end }, Choices::new(engine, bound, no_symmetry));
    let mut reachability = Reachability::new(Target::Goal(goal), &choices);
    answer(Question::Reachability(&mut reachability), &choices, budget)?;
    let Reachability { sighting, engine, method, bound, queries, doubts, .. } = reachability;
    let (verdict, witness) = match sighting {
        Sighting::Open => (Existence::Undecided, None),
        Sighting::Never => (Existence::Unreachable, None),
        Sighting::At { dialogue, is_shortest } => {
            (Existence::Found, Some(confirmed(goal, &dialogue, is_shortest)?))
        }
    };
    Ok(Search {
        verdict,
        protocol: condition.protocol.name.clone(),
        condition: condition.source.text().trim().to_owned(),
        terminating: must_end,
        engine,
        method,
        bound,
        reason: (verdict == Existence::Undecided).then(|| doubts.iter().dedup().join("; ")),
        witness,
        queries,
    })
}

/// Replays a dialogue after which an engine halted, and gives the model error if that is why.
fn confirmed(goal: Goal<'_>, dialogue: &[Way], shortest: bool) -> Result<Found> {
    let Condition { protocol, expr, .. } = goal.condition;
    let view =
        if protocol.has_commitments() { View { moves: true, ..View::STORES } } else { View::MOVES };
    let (steps, now) = Utterance::all_made(&Lens::new(protocol, view), dialogue)?;
    let model_error = |fault: Fault| {
        let place = goal.condition.locate(fault.span);
        fault.located(place, protocol, &moves_in(dialogue))
    };
    let is_tested = protocol.status(&now).map_err(model_error)?.is_terminating() || !goal.must_end;
    if !(is_tested
        && Evaluator::new(protocol, None, Vec::new()).truth(expr, &now).map_err(model_error)?)
    {
        return Err(protocol.fault_after(dialogue));
    }
    let standing = Run::at(protocol, now).standing().unwrap_or_default();
    Ok(Found {
        dialogue: steps.iter().map(|step| step.text.clone()).collect(),
        steps,
        shortest,
        standing,
    })
}

#[cfg(test)]
mod tests;
