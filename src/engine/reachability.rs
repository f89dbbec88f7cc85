//! The question whether some dialogue reaches a goal, and each engine's way to answer it.

use std::fmt;

use crate::base::diagnostic::counted;
use crate::base::error::Result;
use crate::base::limits::{Budget, Limit};
use crate::certificate::evidence::Invariant;
use crate::engine::answer::{Choices, EngineKind, Method, Query};
use crate::engine::explore::Exploration;
use crate::engine::smt::{Seeker, Sighting, rising_bounds};
use crate::engine::symbolic::safety::{Answer, Safety};
use crate::model::boolean::{Grounded, Joint};
use crate::model::compile::{Goal, compile_for};
use crate::model::dialogue::{Lens, View, Way};

/// What is sought.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// Some configurations of a protocol.
    Goal(Goal<'a>),
    /// A fault among several copies.
    Fault(&'a Joint<'a>),
}

/// The question, with what is known so far.
pub struct Reachability<'a> {
    target: Target<'a>,
    /// The answer. Its dialogue may instead end at a model error that is nearer than the goal.
    pub sighting: Sighting,
    /// What gave it.
    pub engine: EngineKind,
    /// How, if it was the symbolic engine.
    pub method: Option<Method>,
    /// For the symbolic engine, why nothing is found.
    pub invariant: Option<Invariant>,
    /// For Z3, how many utterances it unrolled.
    pub bound: Option<u32>,
    /// For Z3, the queries that the answer rests on.
    pub queries: Vec<Query>,
    /// Why each engine so far has left it open.
    pub doubts: Vec<Doubt>,
}

/// Why an engine has left the question open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// It reached this limit.
    Limit(Limit),
    /// It looked only at dialogues of up to this many moves.
    NoneWithin(u32),
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Doubt::Limit(ref limit) => limit.fmt(out),
            Doubt::NoneWithin(bound) => {
                write!(out, "none within {} (--bound)", counted(bound, "utterance"))
            }
        }
    }
}

impl<'a> Reachability<'a> {
    /// The question, still open.
    pub fn new(target: Target<'a>, choices: &Choices) -> Self {
        let (engine, (method, invariant, bound, queries, doubts)) =
            (choices.engine.unwrap_or(EngineKind::Explicit), Default::default());
        Reachability {
            target,
            sighting: Sighting::Open,
            engine,
            method,
            invariant,
            bound,
            queries,
            doubts,
        }
    }

    pub(super) fn is_settled(&self) -> bool {
        !matches!(self.sighting, Sighting::Open)
    }

    /// Z3 unrolls only a protocol's own rules.
    pub(super) fn goal(&self) -> Option<Goal<'a>> {
        if let Target::Goal(goal) = self.target { Some(goal) } else { None }
    }

    fn lens(&self) -> Lens<'a> {
        match self.target {
            Target::Goal(goal) => Lens::new(goal.condition.protocol, View::MOVES),
            Target::Fault(joint) => joint.lens(),
        }
    }

    /// Records a shortest dialogue, or that there is none.
    fn settle(&mut self, dialogue: Option<Vec<Way>>, engine: EngineKind, method: Option<Method>) {
        self.sighting = dialogue
            .map_or(Sighting::Never, |dialogue| Sighting::At { dialogue, is_shortest: true });
        (self.engine, self.method, self.bound, self.queries) = (engine, method, None, Vec::new());
    }

    pub(super) fn search(
        &mut self,
        kept: &mut Option<Exploration<'a>>,
        budget: &Budget,
    ) -> Result<()> {
        if let (Target::Fault(joint), None) = (self.target, &kept) {
            *kept = Some(Exploration::of(&self.lens(), joint.compiled.clone(), budget)?);
        }
        let exploration =
            Exploration::finished(kept, (&self.lens(), self.goal()), usize::MAX, budget)?;
        self.settle(exploration.halt(budget)?, EngineKind::Explicit, None);
        Ok(())
    }

    pub(super) fn search_sets(
        &mut self,
        kept: &mut Option<(Grounded<'a>, Safety)>,
        budget: &Budget,
    ) -> Result<()> {
        let (grounded, safety) = match kept {
            Some(kept) => kept,
            None => {
                let grounded = match self.target {
                    Target::Goal(goal) => {
                        let compiled = compile_for(Some(goal), &self.lens(), budget)?;
                        Grounded::of(vec![(self.lens(), compiled)], false)
                    }
                    Target::Fault(joint) => joint.grounded(),
                };
                let safety = Safety::new(grounded.never_halts(0, budget)?.0, budget)?;
                kept.insert((grounded, safety))
            }
        };
        let (dialogue, method) = match safety.advance(true, budget)? {
            Answer::Holds(method, invariant) => {
                self.invariant = Some(invariant);
                (None, method)
            }
            Answer::Fails(run) => {
                (Some(grounded.ways(0, run.iter().map(|it| it[0]))), Method::DecisionDiagrams)
            }
        };
        self.settle(dialogue, EngineKind::Symbolic, Some(method));
        Ok(())
    }

    /// Goes on after the first `done` of the rising bounds.
    pub(super) fn unroll(
        &mut self,
        done: &mut usize,
        choices: &Choices,
        budget: &Budget,
    ) -> Result<()> {
        let Some(goal) = self.goal() else { return Ok(()) };
        let seeker = Seeker::new(goal, !choices.no_symmetry, budget)?;
        let (bounds, effort) = rising_bounds(choices.bound, choices.bound_rises());
        for bound in bounds.into_iter().skip(*done) {
            (self.sighting, self.queries) = seeker.at_bound(bound, effort)?;
            (self.engine, self.bound) = (EngineKind::Smt, Some(bound));
            if self.is_settled() {
                break;
            }
            *done += 1;
            self.doubts.pop_if(|doubt| matches!(doubt, Doubt::NoneWithin(_)));
            self.doubts.push(Doubt::NoneWithin(bound));
        }
        Ok(())
    }
}
