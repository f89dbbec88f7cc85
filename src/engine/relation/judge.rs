//! Each notion's verdict and evidence on two systems that have been listed.

use super::concretiser::Concretiser;
use super::spectrum::{Decision, Refutation};
use super::{Demand, Effort, Finding, Gap, Listing, Witness};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::engine::answer::Vacuity;
use crate::engine::equivalence::attacker_strategy::attacker_strategy;
use crate::engine::equivalence::bisimulation::{Distinction, bisimulation};
use crate::engine::equivalence::classes::{Classes, Reduced, Reductions};
use crate::engine::equivalence::guided::soonest;
use crate::engine::equivalence::outcomes::{Endings, Mismatch};
use crate::engine::explore::{Explored, Outcomes};
use crate::engine::generation::Origin;
use crate::model::lts::{Pair, Side};
use crate::model::notion::{Notion, Verdict};
use crate::model::time_partition::{Cell, TimePartition};

pub(super) struct Judge<'a> {
    pub pair: &'a Pair,
    pub reductions: Reductions<'a>,
    pub demand: Demand<'a>,
    pub concretiser: Concretiser<'a>,
    /// Whether the two sides are known to be bisimilar.
    pub are_bisimilar: bool,
    /// Whether they are known to have the same traces, and so each outcome at the same lengths.
    pub have_same_traces: bool,
    pub budget: &'a Budget,
}

impl<'a> Judge<'a> {
    pub fn new(
        pair: &'a Pair,
        origins: &'a [Origin<'a>; 2],
        demand: Demand<'a>,
        budget: &'a Budget,
    ) -> Self {
        Judge {
            pair,
            reductions: Reductions::of(pair, budget),
            demand,
            concretiser: Concretiser::new(origins, pair, demand.view, budget),
            are_bisimilar: false,
            have_same_traces: false,
            budget,
        }
    }

    pub(super) fn decision(&self, notion: Notion) -> Decision<'a> {
        Decision {
            notion,
            sides: self.demand.asked,
            all: self.demand.all,
            effort: self.demand.effort,
            budget: self.budget,
        }
    }

    pub(super) fn beyond_the_chain(&mut self, notion: Notion) -> Result<Finding> {
        let decision = self.decision(notion);
        let refuted =
            if self.are_bisimilar { Ok(None) } else { decision.refute(&mut self.reductions) };
        self.finding(notion, refuted)
    }

    /// The finding on a notion beyond the chain, from what came of trying to refute it.
    pub(super) fn finding(
        &mut self,
        notion: Notion,
        refuted: Result<Option<Refutation<'_>>>,
    ) -> Result<Finding> {
        let decision = self.decision(notion);
        match refuted {
            Ok(None) => Ok(Finding {
                vacuous: decision.vacuity(&mut self.reductions, self.are_bisimilar),
                ..Finding::new(notion, self.demand.view, Verdict::Equivalent)
            }),
            Ok(Some(refutation)) => self.different(notion, |judge, finding| {
                decision.explain(refutation, &mut judge.concretiser, finding)
            }),
            Err(Error::Limit(limit)) => Ok(Finding::undecided(notion, self.demand.view, limit)),
            Err(error) => Err(error),
        }
    }

    fn different(
        &mut self,
        notion: Notion,
        explain: impl FnOnce(&mut Self, &mut Finding) -> Result<()>,
    ) -> Result<Finding> {
        Finding::different(notion, self.demand.view, |finding| explain(self, finding))
    }

    pub(super) fn bisimulation(
        &mut self,
        distinction: Result<Option<Distinction>, Limit>,
    ) -> Result<Finding> {
        const MOST_CHALLENGES: usize = 5000;
        let (notion, view) = (Notion::Bisimulation, self.demand.view);
        let distinction = match &distinction {
            Ok(Some(distinction)) => distinction,
            Ok(None) => return Ok(Finding::new(notion, view, Verdict::Equivalent)),
            Err(limit) => return Ok(Finding::undecided(notion, view, limit)),
        };
        self.different(notion, |judge, finding| {
            let at_hand = match distinction {
                _ if judge.demand.all.is_some() => None,
                Distinction::Run(run) => Some(run.clone()),
                Distinction::Parted(blocks) => soonest(judge.pair, blocks, false, judge.budget)?,
            };
            if let Some(run) = at_hand {
                finding.witness = Some(judge.concretiser.distinguishing_trace(&run)?);
                return Ok(());
            }
            let blocks = &bisimulation(judge.pair.lts(), judge.budget)?;
            let same_dialogues =
                match Reduced::new(judge.pair, Classes::strong(blocks), judge.budget) {
                    Ok(reduced) => judge.decision(notion).seek_dialogue(
                        &reduced,
                        &mut judge.concretiser,
                        finding,
                    )?,
                    Err(_) => false,
                };
            if finding.witness.is_none() {
                let challenges = attacker_strategy(judge.pair, blocks, MOST_CHALLENGES);
                finding.argument = Some(judge.concretiser.argument(&challenges, same_dialogues)?);
            }
            Ok(())
        })
    }

    pub(super) fn all_outcomes(
        &mut self,
        notions: &[Notion],
        explored: &[&Explored<'_>],
    ) -> Result<Vec<Finding>> {
        let partition = self.demand.partition;
        let outcomes = Outcomes::of(explored, self.budget)?;
        let mut endings =
            Endings::new(self.pair, &outcomes.of_state, outcomes.count(), self.budget)?;
        let effort = self.demand.effort.within(Effort::modest(self.pair.lts()), self.budget);
        let decide = |&notion: &Notion| {
            let found = if (notion, partition) == (Notion::SimilarLength, &TimePartition::Any) {
                // Lengths are then unrolled only for the explanation.
                self.outcomes(notion, &outcomes, &mut endings.within(&effort))
            } else {
                self.outcomes(notion, &outcomes, &mut endings)
            };
            match found {
                Err(Error::Limit(limit)) => Ok(Finding::undecided(notion, self.demand.view, limit)),
                finding => finding,
            }
        };
        notions.iter().map(decide).collect()
    }

    fn outcomes(
        &mut self,
        notion: Notion,
        outcomes: &Outcomes,
        endings: &mut Endings<'_>,
    ) -> Result<Finding> {
        let partition = self.demand.partition;
        endings.ask_about(self.demand.asked);
        let is_any_cut = (notion, partition) == (Notion::SimilarLength, &TimePartition::Any);
        let cut = is_any_cut.then(|| endings.least_cut()).flatten();
        let next_mismatch =
            |endings: &mut Endings<'_>| endings.mismatch(partition.cells_for(notion));
        let mismatch = match is_any_cut {
            // That no cut works is known without the mismatch.
            true => cut.is_none().then(|| next_mismatch(endings).transpose()).flatten(),
            false if self.are_bisimilar || self.have_same_traces => None,
            false => next_mismatch(endings)?.map(Ok),
        };
        let finding = match mismatch {
            Some(mismatch) => self.different(notion, |judge, finding| {
                let mut mismatch = mismatch?;
                finding.witness = judge.explain(mismatch, outcomes, endings)?;
                finding.reason = finding.witness.is_none().then(|| {
                    format!("the shortest dialogue that shows it has {} moves", mismatch.length)
                });
                let (Some(most), Some(first)) = (judge.demand.all, &finding.witness) else {
                    return Ok(());
                };
                let listing = finding.all.insert(Listing::of(first));
                loop {
                    endings.excuse(mismatch);
                    let Some(next) = next_mismatch(endings)? else { break };
                    (mismatch, listing.found) = (next, listing.found + 1);
                    if listing.found > most {
                        return Ok(());
                    }
                    listing.witnesses.extend(judge.explain(mismatch, outcomes, endings)?);
                }
                listing.is_complete = true;
                Ok(())
            })?,
            None => {
                let vacuous = match outcomes.count() {
                    0 => Some(Vacuity::NoTerminatingDialogue),
                    count => (count == 1 && outcomes.get(0).is_empty())
                        .then_some(Vacuity::OnlyEmptyOutcome),
                };
                Finding {
                    cut,
                    vacuous,
                    ..Finding::new(notion, self.demand.view, Verdict::Equivalent)
                }
            }
        };
        Ok(Finding {
            outcomes: Some(Side::BOTH.map(|side| endings.reached(side).count())),
            ..finding
        })
    }

    /// The dialogue that shows `mismatch`, unless it is too long to hold.
    fn explain(
        &mut self,
        mismatch: Mismatch,
        outcomes: &Outcomes,
        endings: &Endings<'_>,
    ) -> Result<Option<Witness>> {
        const MOST_MOVES: u64 = 1 << 22;
        let Mismatch { side, outcome, length, cell } = mismatch;
        if length > MOST_MOVES {
            return Ok(None);
        }
        let steps =
            endings.run(mismatch)?.ok_or_else(|| Error::internal("an outcome has no dialogue"))?;
        let elsewhere = endings.span(side.other(), outcome).map(Cell::from);
        let gap = Gap::NoOutcome { cell, elsewhere };
        self.concretiser.terminating(side, &steps, &outcomes.get(outcome), gap).map(Some)
    }
}
