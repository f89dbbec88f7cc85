//! A dialogue in progress, in every configuration that it can have led to.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Configuration, Fault, Lens, Recall, Refusal, Status, Successor, View, outcome_texts};
use crate::model::language::value::Scalar;
use crate::model::language::{Move, Protocol};

/// How a legal dialogue stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It has ended normally.
    Ended,
    /// It can end normally, or go on.
    MayEnd,
    /// It cannot end yet, and can go on.
    Open,
    /// It can neither end nor go on.
    Stuck,
    /// It has ended abnormally.
    Aborted,
}

/// A dialogue in progress. A protocol with alternatives can be in several configurations at once.
#[derive(Clone, Debug)]
pub struct Run<'a> {
    protocol: &'a Protocol,
    configurations: BTreeSet<Configuration>,
}

impl<'a> Run<'a> {
    /// Before the first move.
    pub(crate) fn new(protocol: &'a Protocol) -> Self {
        Run::at(protocol, protocol.start())
    }

    /// In one configuration.
    pub(crate) fn at(protocol: &'a Protocol, now: Configuration) -> Self {
        Run { protocol, configurations: BTreeSet::from([now]) }
    }

    /// The protocol that it follows.
    pub fn protocol(&self) -> &'a Protocol {
        self.protocol
    }

    /// Where the dialogue may stand. There is always at least one.
    pub fn configurations(&self) -> &BTreeSet<Configuration> {
        &self.configurations
    }

    /// Makes a move. An illegal one changes nothing, and gives the reason.
    pub(crate) fn make(&mut self, made: &Move) -> Result<Result<(), Refusal>, Fault> {
        Ok(self.after(made)?.map(|next| *self = next))
    }

    /// The dialogue with one more move, or the reason why that move is illegal.
    pub(crate) fn after(&self, made: &Move) -> Result<Result<Self, Refusal>, Fault> {
        let (mut next, mut nearest) = (BTreeSet::new(), Refusal::Over);
        for now in &self.configurations {
            match self.protocol.make(made, now)? {
                Ok(successors) => {
                    next.extend(successors.into_iter().map(|successor| successor.after))
                }
                Err(refusal) => nearest = nearest.max(refusal),
            }
        }
        if next.is_empty() {
            return Ok(Err(nearest));
        }
        Ok(Ok(Run { protocol: self.protocol, configurations: next }))
    }

    /// The dialogue after a gap in its record: any one legal move was made, or none.
    pub(crate) fn after_gap(&self) -> Result<Self, Fault> {
        let mut widened = self.clone();
        widened.configurations.extend(self.successors()?.into_iter().map(|next| next.after));
        Ok(widened)
    }

    /// One configuration for all that have the same future. After a gap, most differ only in a last
    /// move that nothing reads.
    fn futures(&self) -> impl Iterator<Item = &Configuration> {
        let recall = (self.configurations.len() > 1).then(|| Recall::of(self.protocol));
        self.configurations.iter().unique_by(move |&now| {
            let last = now.last.as_ref().map(|made| recall.as_ref().map(|it| it.of_move(made)));
            (&now.stores, &now.variables, last)
        })
    }

    /// Every way to go on, from any of the configurations.
    pub(crate) fn successors(&self) -> Result<Vec<Successor>, Fault> {
        self.futures().map(|now| self.protocol.successors(now)).flatten_ok().collect()
    }

    /// Whether `agent` is obliged to speak, however the dialogue stands.
    pub(crate) fn obliges(&self, agent: Scalar) -> Result<bool, Fault> {
        let protocol = self.protocol;
        let obliges = |now| {
            Ok(!protocol.status(now)?.is_terminating()
                && protocol.gives_floor_to(agent, now, &protocol.successors(now)?))
        };
        self.configurations.iter().map(obliges).process_results(|mut all| all.all(|it| it))
    }

    /// Each legal move, with the dialogue after it.
    pub(crate) fn continuations(&self) -> Result<BTreeMap<Move, Self>, Fault> {
        let mut all = BTreeMap::new();
        for Successor { made, after, .. } in self.successors()? {
            let empty = || Run { protocol: self.protocol, configurations: BTreeSet::new() };
            all.entry(made).or_insert_with(empty).configurations.insert(after);
        }
        Ok(all)
    }

    /// The moves that are legal next.
    pub(crate) fn legal_moves(&self) -> Result<Vec<Move>, Fault> {
        Ok(self.successors()?.into_iter().map(|successor| successor.made).unique().collect())
    }

    /// The text of each of [`Run::legal_moves`].
    pub(crate) fn legal_texts(&self) -> Result<Vec<String>, Fault> {
        let text = |made| self.protocol.vocabulary.move_text(made);
        Ok(self.legal_moves()?.iter().map(text).collect())
    }

    /// How the dialogue stands: in one way, unless alternatives have left several open.
    pub fn standing(&self) -> Result<Vec<Standing>, Fault> {
        let standing = |now| {
            Ok(match (self.protocol.status(now)?, self.protocol.successors(now)?.is_empty()) {
                (Status::Aborted, _) => Standing::Aborted,
                (Status::Ended, _) | (Status::MayEnd, true) => Standing::Ended,
                (Status::MayEnd, false) => Standing::MayEnd,
                (Status::Open, false) => Standing::Open,
                (Status::Open, true) => Standing::Stuck,
            })
        };
        self.futures().map(standing).process_results(|all| all.sorted().dedup().collect())
    }

    /// Each way in which the stores may stand, as a list of `agent: topic`.
    pub(crate) fn stores(&self) -> Vec<Vec<String>> {
        let lens = Lens::new(self.protocol, View::STORES);
        let outcomes = self.configurations.iter().map(|now| lens.outcome(now)).unique();
        outcomes.map(|outcome| outcome_texts(&outcome)).collect()
    }
}
