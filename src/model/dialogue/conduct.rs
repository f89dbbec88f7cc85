//! The three levels of conformance, in one configuration and under one knowledge base.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Configuration, Fault, Firing, Heard, Offer, Successor};
use crate::model::language::value::{Scalar, Sort};
use crate::model::language::{Move, Protocol, Strategy};

/// A level of conformance. Each asks for all that the one before it does.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The agent never offers an illegal move.
    Weak,
    /// It also has a reply wherever it is obliged to speak.
    Exhaustive,
    /// It also answers every illegal input with `not_understood`, and nothing else.
    Robust,
}

impl Level {
    /// From the weakest to the strongest.
    pub const ALL: [Level; 3] = [Level::Weak, Level::Exhaustive, Level::Robust];
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["weak", "exhaustive", "robust"][*self as usize])
    }
}

/// How the agent is judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    /// Whether the protocol filters the agent's offers, so that it never utters an illegal one.
    pub enforced: bool,
    /// The locution that answers an illegal input.
    pub not_understood: String,
}

impl Default for Terms {
    fn default() -> Self {
        Terms { enforced: false, not_understood: "not_understood".to_owned() }
    }
}

/// What the protocol allows and asks of the agent in one configuration, whatever it knows.
#[derive(Clone, Debug)]
pub struct Scene {
    /// Every way for anyone to go on.
    pub successors: Vec<Successor>,
    /// The agent's legal moves.
    pub legal: BTreeSet<Move>,
    /// Whether the dialogue can end here.
    pub is_terminating: bool,
    /// Whether the agent must speak.
    pub is_obliged: bool,
}

impl Scene {
    /// Whether the agent may utter `offer` here.
    pub fn permits(&self, offer: &Offer) -> bool {
        match offer {
            Offer::Stop => self.is_terminating,
            Offer::Move(made) => self.legal.contains(made),
            Offer::Foreign(..) | Offer::Malformed(_) => false,
        }
    }
}

/// How the agent falls short of one level's own demand.
#[derive(Clone, Debug)]
pub struct LevelViolation {
    /// What it was answering.
    pub heard: Heard,
    /// The rule at fault and what it wrongly offers; or `None` if the agent says nothing.
    pub offence: Option<(usize, Offer)>,
    /// Every rule that fires, with what it offers before any filter.
    pub firings: Vec<Firing>,
}

/// A strategy and the terms on which it is judged.
#[derive(Clone, Copy, Debug)]
pub struct Conduct<'a> {
    /// The strategy, with its protocol.
    pub strategy: &'a Strategy,
    /// The terms.
    pub terms: &'a Terms,
}

impl Protocol {
    /// Whether `agent` must speak in `now`, unless the dialogue can end there.
    pub(crate) fn gives_floor_to(
        &self,
        agent: Scalar,
        now: &Configuration,
        successors: &[Successor],
    ) -> bool {
        let has_move_to_make = |is_own: bool| {
            successors.iter().any(|next| {
                (next.made.speaker == agent) == is_own
                    && !self.alternatives[next.alternative].anytime
            })
        };
        let is_addressed = now.last.as_ref().is_some_and(|last| last.speaker != agent);
        has_move_to_make(true) && (is_addressed || !has_move_to_make(false))
    }
}

impl Conduct<'_> {
    /// What is allowed and asked in `now`.
    pub(crate) fn scene(&self, now: &Configuration) -> Result<Scene, Fault> {
        let Strategy { protocol, agent, .. } = self.strategy;
        let successors = protocol.successors(now)?;
        let is_terminating = protocol.status(now)?.is_terminating();
        let is_obliged = !is_terminating && protocol.gives_floor_to(*agent, now, &successors);
        let own = successors.iter().map(|next| &next.made).filter(|made| made.speaker == *agent);
        Ok(Scene { legal: own.cloned().collect(), successors, is_terminating, is_obliged })
    }

    /// An illegal input from each other agent. An agent that is alone gets one all the same.
    pub(crate) fn illegal_inputs(&self) -> Vec<Heard> {
        let mut senders = self.strategy.protocol.vocabulary.all(Sort::Agent);
        if senders.len() > 1 {
            senders.remove(&self.strategy.agent);
        }
        senders.into_iter().map(Heard::Illegal).collect()
    }

    /// Whether `offer` is the answer that an illegal input should get.
    pub(crate) fn is_not_understood(&self, offer: &Offer) -> bool {
        let name = match offer {
            Offer::Move(made) => &self.strategy.protocol.vocabulary.locutions[made.locution].name,
            Offer::Foreign(name, _) => name,
            Offer::Stop | Offer::Malformed(_) => return false,
        };
        *name == self.terms.not_understood
    }

    /// Whether `offer` is another answer to an illegal input, which no filter stops.
    pub(crate) fn strays(&self, offer: &Offer, scene: &Scene) -> bool {
        !self.is_not_understood(offer) && (!self.terms.enforced || scene.permits(offer))
    }

    /// Where these declarations and moves lead. `None` unless `facts` is a knowledge base, each
    /// move is legal, and the agent offers each of its own.
    pub(crate) fn follow(
        &self,
        facts: &[bool],
        steps: &[(usize, Move)],
    ) -> Result<Option<Configuration>, Fault> {
        if !self.strategy.allows(facts)? {
            return Ok(None);
        }
        let mut now = self.strategy.protocol.start();
        for (alternative, made) in steps {
            let scene = self.scene(&now)?;
            let mut ways = self.continuations(facts, &now, &scene)?.into_iter();
            match ways.find(|next| (next.alternative, &next.made) == (*alternative, made)) {
                Some(next) => now = next.after.clone(),
                None => return Ok(None),
            }
        }
        Ok(Some(now))
    }

    /// The ways on that the others can take, and those that the agent offers.
    pub(crate) fn continuations<'s>(
        &self,
        facts: &[bool],
        now: &Configuration,
        scene: &'s Scene,
    ) -> Result<Vec<&'s Successor>, Fault> {
        let firings = self.strategy.firings(facts, now, Heard::Last)?;
        let is_taken = |next: &&Successor| {
            let offer = Offer::Move(next.made.clone());
            next.made.speaker != self.strategy.agent
                || firings.iter().any(|firing| firing.offers.contains(&offer))
        };
        Ok(scene.successors.iter().filter(is_taken).collect())
    }

    /// For each level, how the agent fails the demand that this level adds, if it does.
    pub(crate) fn violations(
        &self,
        facts: &[bool],
        now: &Configuration,
        scene: &Scene,
    ) -> Result<[Option<LevelViolation>; 3], Fault> {
        let enforced = self.terms.enforced;
        let first = |firings: &[Firing], test: &dyn Fn(&Offer) -> bool| {
            firings.iter().find_map(|firing| {
                Some((firing.reaction, firing.offers.iter().find(|offer| test(offer))?.clone()))
            })
        };
        let firings = self.strategy.firings(facts, now, Heard::Last)?;
        let violation =
            |offence| LevelViolation { heard: Heard::Last, offence, firings: firings.clone() };
        let illegal = first(&firings, &|offer| !enforced && !scene.permits(offer));
        let is_silent = match enforced {
            true => first(&firings, &|offer| scene.permits(offer)).is_none(),
            false => firings.is_empty(),
        };
        let mut unguarded = None;
        for heard in self.illegal_inputs() {
            let firings = self.strategy.firings(facts, now, heard)?;
            let offence = first(&firings, &|offer| self.strays(offer, scene));
            let answer = first(&firings, &|offer| self.is_not_understood(offer));
            if offence.is_some() || answer.is_none() {
                unguarded.get_or_insert(LevelViolation { heard, offence, firings });
            }
        }
        Ok([
            illegal.map(|offence| violation(Some(offence))),
            (scene.is_obliged && is_silent).then(|| violation(None)),
            unguarded,
        ])
    }
}
