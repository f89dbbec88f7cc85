//! Whether agents work together when each keeps its own copy of a protocol, and moves take time.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::diagnostic::{Diagnostic, listed};
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::certificate::evidence::Invariant;
use crate::engine::answer::{Choices, EngineKind};
use crate::engine::reachability::{Reachability, Target};
use crate::engine::schedule::{Question, answer};
use crate::engine::smt::Sighting;
use crate::model::boolean::Joint;
use crate::model::dialogue::{Run, Way, outcome_texts};
use crate::model::language::Unread;
use crate::model::roles::State;
pub use crate::model::roles::{Act, Cast, MOST_IN_FLIGHT, Mismatch};

/// Whether the agents work together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Cooperation {
    /// No run of any length has a fault.
    Holds,
    /// One has.
    Fails,
    /// A limit stopped the search.
    Undecided,
}

/// What came of the question.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Interoperation {
    /// The answer.
    pub verdict: Cooperation,
    /// What goes wrong.
    pub fault: Option<Mismatch>,
    /// How many moves a queue holds: the number asked for, or else the least that has a fault or is
    /// undecided. No smaller number has a fault.
    pub in_flight: usize,
    /// Each protocol that some agent keeps to.
    pub roles: Vec<Role>,
    /// A shortest run to the fault, counting both moves and deliveries.
    pub run: Vec<Act>,
    /// Why that is a fault, or why it is undecided.
    pub reasons: Vec<String>,
    /// What gave the answer.
    pub engine: EngineKind,
}

/// A protocol, with the agents that keep to it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Role {
    /// Its name.
    pub protocol: String,
    /// Its file.
    pub file: String,
    /// The agents.
    pub agents: Vec<String>,
}

/// What the engines make of one size of queue.
pub(super) enum Outcome {
    Holds(Option<Invariant>),
    /// The run may instead end at a model error.
    Halts(Vec<Act>),
    Open(String),
}

pub(super) fn search(
    cast: &Cast<'_>,
    in_flight: usize,
    choices: &Choices,
    budget: &Budget,
) -> Result<(Outcome, EngineKind)> {
    let joint = match Joint::of(cast, in_flight, budget) {
        Ok(joint) => joint,
        Err(limit) => return Ok((Outcome::Open(limit.to_string()), EngineKind::Explicit)),
    };
    let mut question = Reachability::new(Target::Fault(&joint), choices);
    answer(Question::Reachability(&mut question), choices, budget)?;
    let outcome = match question.sighting {
        Sighting::Never => Outcome::Holds(question.invariant),
        Sighting::At { dialogue, .. } => {
            Outcome::Halts(dialogue.iter().flat_map(|it| joint.acts(it)).collect())
        }
        Sighting::Open => Outcome::Open(question.doubts.iter().dedup().join("; ")),
    };
    Ok((outcome, question.engine))
}

/// Looks for a fault with queues of 0 moves, then 1, and so on up to `in_flight`. With no `engine`,
/// the explicit and the symbolic one take turns.
pub fn interoperate(
    cast: &Cast<'_>,
    in_flight: usize,
    engine: Option<EngineKind>,
    budget: &Budget,
) -> Result<Interoperation> {
    if in_flight > MOST_IN_FLIGHT {
        return Err(
            Diagnostic::new(format!("at most {MOST_IN_FLIGHT} moves can be in flight")).into()
        );
    } else if engine == Some(EngineKind::Smt) {
        return Err(Diagnostic::new("Z3 does not take this question").into());
    }
    let agents = cast.parts.iter().zip(cast.agents()).into_group_map();
    let roles = agents.into_iter().sorted().map(|(&part, agents)| Role {
        protocol: cast.protocols[part].name.clone(),
        file: cast.protocols[part].source.name().to_owned(),
        agents: agents.into_iter().cloned().collect(),
    });
    let (verdict, roles, (fault, run, reasons)) =
        (Cooperation::Holds, roles.collect(), Default::default());
    let mut result = Interoperation {
        verdict,
        fault,
        in_flight,
        roles,
        run,
        reasons,
        engine: EngineKind::Explicit,
    };
    for size in 0..=in_flight {
        let outcome;
        (outcome, result.engine) = search(cast, size, &Choices::new(engine, None, false), budget)?;
        result.in_flight = size;
        match outcome {
            Outcome::Holds(_) => continue,
            Outcome::Open(reason) => {
                (result.verdict, result.reasons) = (Cooperation::Undecided, vec![reason])
            }
            Outcome::Halts(run) => {
                let (end, fault) = confirmed(cast, &run, size)?;
                result.reasons = reasons_for(fault, cast, &end, &run);
                (result.verdict, result.fault, result.run) = (Cooperation::Fails, Some(fault), run);
            }
        }
        break;
    }
    Ok(result)
}

/// Makes a run again on the reference semantics, and gives the model error if it ends at one.
fn confirmed(cast: &Cast<'_>, run: &[Act], in_flight: usize) -> Result<(State, Mismatch)> {
    for (agent, name) in cast.agents().iter().enumerate() {
        let protocol = cast.protocol_of(agent);
        let way = |it: &Act| it.declaration.zip(protocol.vocabulary.read_move(&it.text).ok()?);
        let dialogue: Vec<Way> =
            run.iter().filter(|it| it.agent == *name).filter_map(way).collect();
        if protocol.successors(&protocol.follow_all(&dialogue)?).is_err() {
            return Err(protocol.fault_after(&dialogue));
        }
    }
    match cast.follow(run, in_flight) {
        Ok(Some((end, Some(fault)))) => Ok((end, fault)),
        _ => Err(Error::internal("the reference semantics finds no fault where an engine does")),
    }
}

fn reasons_for(fault: Mismatch, cast: &Cast<'_>, end: &State, run: &[Act]) -> Vec<String> {
    const MOST_LISTED: usize = 8;
    let agents = cast.agents();
    let copy = |agent: usize| Run::at(cast.protocol_of(agent), end.copies[agent].clone());
    let each = |agents: Vec<usize>, state: &dyn Fn(usize) -> String| {
        let states = agents.iter().map(|&it| (state(it), &cast.agents()[it])).collect_vec();
        let group =
            |text: &String| states.iter().filter(|it| it.0 == *text).map(|it| it.1).collect_vec();
        let texts = states.iter().map(|it| &it.0).unique().take(MOST_LISTED);
        texts.map(|text| format!("for {}, {text}", listed(&group(text), MOST_LISTED))).collect()
    };
    match fault {
        Mismatch::Unexpected => {
            let hearer =
                agents.iter().positions(|it| run.last().is_some_and(|last| last.agent == *it));
            let text = run.last().map_or("", |it| &it.text);
            each(
                hearer.collect(),
                &|agent| match cast.protocol_of(agent).vocabulary.read_move(text) {
                    Err(Unread::Foreign(problem) | Unread::Malformed(problem)) => problem.message,
                    Ok(made) => Option::unwrap_or_default(made.and_then(|made| {
                        Some(copy(agent).explain(copy(agent).after(&made).ok()?.err()?, &made))
                    })),
                },
            )
        }
        Mismatch::Misaligned => each((0..agents.len()).collect(), &|agent| {
            format!(
                "the commitments are {{{}}}",
                outcome_texts(&cast.stores(end, agent)).join(", ")
            )
        }),
        Mismatch::Deadlock => {
            each(cast.unfinished(end).unwrap_or_default(), &|agent| match copy(agent)
                .legal_texts()
                .unwrap_or_default()
            {
                awaited if awaited.is_empty() => {
                    "the dialogue can neither end nor go on".to_owned()
                }
                awaited => {
                    format!("the dialogue cannot end, and awaits {}", listed(&awaited, MOST_LISTED))
                }
            })
        }
    }
}

#[cfg(test)]
mod tests;
