//! The engines, and the questions that each takes.

use super::question::{Generated, Generation, Question};
use super::{Engine, FIRST_LOOK};
use crate::base::error::Result;
use crate::base::limits::{Budget, Retries};
use crate::engine::answer::{Choices, EngineKind};
use crate::engine::conformance::Dialogues;
use crate::engine::explore::Exploration;
use crate::engine::generation::StateSpace;
use crate::engine::relation::{bounded, explicit, in_step, on_the_fly, outcome_sets};
use crate::engine::symbolic::safety::Safety;
use crate::engine::symbolic::{census, conformance};
use crate::model::boolean::Grounded;

/// In the order of their turns.
pub(super) fn all<'a>() -> [Box<dyn Engine<'a> + 'a>; 6] {
    [
        Box::new(Explicit::default()),
        Box::new(Invariants::default()),
        Box::new(ReachableSets::default()),
        Box::new(on_the_fly::Games::default()),
        Box::new(on_the_fly::Quotients::default()),
        Box::new(Smt::default()),
    ]
}

/// After some seconds, an answer that says less is better than none.
const LAST_RESORT: u64 = 1 << 28;

/// Generates every state.
#[derive(Default)]
pub(super) struct Explicit<'a> {
    sides: [Option<Exploration<'a>>; 2],
    retries: Retries,
}

impl<'a> Engine<'a> for Explicit<'a> {
    fn kind(&self) -> EngineKind {
        EngineKind::Explicit
    }

    fn takes(&self, _: &Question<'_, 'a>, _: &Choices) -> bool {
        true
    }

    fn waits_for(&self, _: &Question<'_, 'a>) -> u64 {
        0
    }

    fn work_on(
        &mut self,
        question: &mut Question<'_, 'a>,
        _: &Choices,
        budget: &Budget,
    ) -> Result<()> {
        match question {
            Question::Relation(relation) => explicit::decide(relation, &mut self.sides, budget),
            Question::Reachability(reachability) => reachability.search(&mut self.sides[0], budget),
            Question::Generation(Generation {
                subject, lens, enough, least_states, found, ..
            }) => {
                Exploration::could_hold(*least_states, budget)?;
                let explored =
                    Exploration::finished(&mut self.sides[0], (lens, None), *enough, budget)?;
                *found =
                    Some(Ok(Generated::StateSpace(StateSpace::of(subject, explored, budget)?)));
                Ok(())
            }
            Question::Conformance(conformance) => {
                Ok(self.retries.attempt(budget.share(), || conformance.search(budget))?)
            }
        }
    }
}

/// Only state-space generation lists every difference.
fn symbolic_wait(question: &Question<'_, '_>) -> u64 {
    match question {
        Question::Relation(relation) if relation.lists_all() => LAST_RESORT,
        Question::Relation(relation) if relation.premises.are_large => 1,
        Question::Relation(_)
        | Question::Reachability(_)
        | Question::Generation(_)
        | Question::Conformance(_) => FIRST_LOOK,
    }
}

/// Proves that nothing bad is reached, or finds a shortest way to it.
#[derive(Default)]
struct Invariants<'a> {
    in_step: in_step::InStep<'a>,
    goal: Option<(Grounded<'a>, Safety)>,
}

impl<'a> Engine<'a> for Invariants<'a> {
    fn kind(&self) -> EngineKind {
        EngineKind::Symbolic
    }

    fn takes(&self, question: &Question<'_, 'a>, _: &Choices) -> bool {
        match question {
            Question::Relation(relation) => relation.protocols().is_some(),
            Question::Reachability(_) => true,
            Question::Generation(_) | Question::Conformance(_) => false,
        }
    }

    fn waits_for(&self, question: &Question<'_, 'a>) -> u64 {
        symbolic_wait(question)
    }

    fn work_on(
        &mut self,
        question: &mut Question<'_, 'a>,
        _: &Choices,
        budget: &Budget,
    ) -> Result<()> {
        match question {
            Question::Relation(relation) => self.in_step.decide(relation, budget),
            Question::Reachability(reachability) => {
                reachability.search_sets(&mut self.goal, budget)
            }
            Question::Generation(_) | Question::Conformance(_) => Ok(()),
        }
    }
}

/// Finds all the reachable states, as a decision diagram.
#[derive(Default)]
struct ReachableSets<'a> {
    outcomes: outcome_sets::OutcomeSets,
    census: Option<census::Taker<'a>>,
    conformance: Option<conformance::Follower<'a>>,
}

impl<'a> Engine<'a> for ReachableSets<'a> {
    fn kind(&self) -> EngineKind {
        EngineKind::Symbolic
    }

    fn takes(&self, question: &Question<'_, 'a>, _: &Choices) -> bool {
        match question {
            Question::Relation(relation) => {
                relation.protocols().is_some() && relation.asks_about_outcomes()
            }
            Question::Generation(generation) => generation.takes_census,
            Question::Conformance(conformance) => {
                conformance.problem.dialogues == Dialogues::OfTheStrategy
            }
            Question::Reachability(_) => false,
        }
    }

    fn waits_for(&self, question: &Question<'_, 'a>) -> u64 {
        symbolic_wait(question)
    }

    fn work_on(
        &mut self,
        question: &mut Question<'_, 'a>,
        _: &Choices,
        budget: &Budget,
    ) -> Result<()> {
        match question {
            Question::Relation(relation) => self.outcomes.decide(relation, budget)?,
            Question::Generation(Generation { lens, least_states, found, .. }) => {
                let taker = match &mut self.census {
                    Some(taker) => taker,
                    none => none.insert(census::Taker::new(lens, budget)?),
                };
                let census =
                    taker.take(budget).inspect_err(|_| *least_states = taker.least_states())?;
                *found = Some(Ok(Generated::Census(Box::new(census))));
            }
            Question::Conformance(it) => {
                let follower = match &mut self.conformance {
                    Some(follower) => follower,
                    none => none.insert(conformance::Follower::new(it.problem.conduct, budget)?),
                };
                (it.findings, it.stop) = follower.follow(budget)?;
            }
            Question::Reachability(_) => {}
        }
        Ok(())
    }
}

/// Generates only the pairs that a game between two protocols meets, one for each orbit.
impl<'a> Engine<'a> for on_the_fly::Games<'a> {
    fn kind(&self) -> EngineKind {
        EngineKind::Explicit
    }

    fn takes(&self, question: &Question<'_, 'a>, _: &Choices) -> bool {
        matches!(question, Question::Relation(relation) if on_the_fly::Games::takes(relation))
    }

    fn work_on(
        &mut self,
        question: &mut Question<'_, 'a>,
        choices: &Choices,
        budget: &Budget,
    ) -> Result<()> {
        let Question::Relation(relation) = question else { return Ok(()) };
        self.decide(relation, choices, budget)
    }
}

/// Generates each protocol up to symmetry, for its outcomes.
impl<'a> Engine<'a> for on_the_fly::Quotients<'a> {
    fn kind(&self) -> EngineKind {
        EngineKind::Explicit
    }

    fn takes(&self, question: &Question<'_, 'a>, choices: &Choices) -> bool {
        !choices.no_symmetry
            && matches!(question, Question::Relation(it) if on_the_fly::Quotients::takes(it))
    }

    fn work_on(
        &mut self,
        question: &mut Question<'_, 'a>,
        _: &Choices,
        budget: &Budget,
    ) -> Result<()> {
        let Question::Relation(relation) = question else { return Ok(()) };
        self.decide(relation, budget)
    }
}

/// Puts the question to Z3.
#[derive(Default)]
struct Smt {
    /// How many of the rising bounds have been tried.
    bounds_done: usize,
    retries: Retries,
}

impl<'a> Engine<'a> for Smt {
    fn kind(&self) -> EngineKind {
        EngineKind::Smt
    }

    fn takes(&self, question: &Question<'_, 'a>, choices: &Choices) -> bool {
        match question {
            Question::Relation(relation) => bounded::takes(relation, choices),
            Question::Reachability(reachability) => reachability.goal().is_some(),
            Question::Generation(_) | Question::Conformance(_) => false,
        }
    }

    fn waits_for(&self, question: &Question<'_, 'a>) -> u64 {
        match question {
            // It refutes a behavioural notion only by an outcome, which is seldom the shortest way.
            Question::Relation(it) if it.lists_all() || !it.asks_about_outcomes() => LAST_RESORT,
            Question::Relation(_)
            | Question::Reachability(_)
            | Question::Generation(_)
            | Question::Conformance(_) => 4 * FIRST_LOOK,
        }
    }

    fn work_on(
        &mut self,
        question: &mut Question<'_, 'a>,
        choices: &Choices,
        budget: &Budget,
    ) -> Result<()> {
        self.retries.attempt(budget.share(), || match question {
            Question::Relation(relation) => {
                bounded::decide(relation, &mut self.bounds_done, choices, budget)
            }
            Question::Reachability(it) => it.unroll(&mut self.bounds_done, choices, budget),
            Question::Generation(_) | Question::Conformance(_) => Ok(()),
        })
    }
}
