//! The whole spectrum on two systems that have been listed, deciding no more than the implications need.
//!
//! The open notions take turns with growing work, the coarsest first, so that a hard one holds up no
//! other and is often implied before its turn comes again. They share the reductions of the pair.

use itertools::Itertools;

use super::judge::Judge;
use super::spectrum::{Decision, Refutation};
use super::{Directions, Effort, Relation};
use crate::base::error::{Error, Result};
use crate::base::limits::Limit;
use crate::engine::equivalence::bisimulation::distinction;
use crate::model::lts::Side;
use crate::model::notion::{Judgement, Notion, Verdict, follows, implied};

/// A notion, with what refutes it if it fails; or with the limit that stopped it.
type Attempt<'a> = (Notion, Result<Option<Refutation<'a>>, Limit>);

impl<'a> Judge<'a> {
    /// Records the open notions about behaviour that lie on the frontier, with their explanations.
    pub(super) fn frontier(&mut self, relation: &mut Relation<'_>) -> Result<()> {
        let (view, mut known) = (self.demand.view, relation.judgements());
        let mut open = relation.open();
        // It is quick, and spares every reduction when it holds.
        let strong =
            open.contains(&Notion::Bisimulation).then(|| distinction(self.pair, self.budget));
        if let Some(Ok(distinction)) = &strong {
            self.are_bisimilar = distinction.is_none();
            known.push((Notion::Bisimulation, view, Verdict::of(self.are_bisimilar)));
        }
        open.retain(|&notion| notion != Notion::Bisimulation && !notion.needs_outcomes());
        let attempts = self.in_turns(open, self.demand.asked, &mut known, u64::MAX)?;
        self.have_same_traces = implied(Notion::Trace, view, &known) == Some(Verdict::Equivalent);

        let is_implied = |notion: Notion| {
            known
                .iter()
                .any(|&premise| premise.0 != notion && follows((notion, view, premise.2), premise))
        };
        if let Some(distinction) = strong.filter(|_| !is_implied(Notion::Bisimulation)) {
            relation.record([self.bisimulation(distinction)?]);
        }
        for (notion, attempt) in attempts.into_iter().filter(|(notion, _)| !is_implied(*notion)) {
            relation.record([self.finding(notion, attempt.map_err(Error::Limit))?]);
        }
        Ok(())
    }

    /// Records each open notion that follows from those that are decided.
    pub(super) fn beyond_the_frontier(&mut self, relation: &mut Relation<'_>) {
        let open = relation.open().into_iter();
        let mut found = open
            .filter_map(|notion| Some(relation.implied(notion, relation.premise_for(notion)?)))
            .collect_vec();
        let have_same_failures =
            implied(Notion::WeakFailures, self.demand.view, &relation.judgements())
                == Some(Verdict::Equivalent);
        for finding in found.iter_mut().filter(|it| it.verdict == Verdict::Equivalent) {
            finding.vacuous =
                self.decision(finding.notion).vacuity(&mut self.reductions, have_same_failures);
        }
        relation.record(found);
    }

    /// Decides which way each preorder about behaviour goes, within `most_work` for each.
    pub(super) fn directions(&mut self, directions: &mut Directions, most_work: u64) -> Result<()> {
        for side in Side::BOTH {
            let mut open = directions.open(side);
            open.retain(|notion| !notion.needs_outcomes());
            self.in_turns(open, &[side], &mut directions.known[side], most_work)?;
        }
        Ok(())
    }

    /// Decides each of `open` that does not follow from `known`, and adds the verdicts to those.
    fn in_turns(
        &mut self,
        mut open: Vec<Notion>,
        sides: &[Side],
        known: &mut Vec<Judgement>,
        most_work: u64,
    ) -> Result<Vec<Attempt<'a>>> {
        const GROWTH: u64 = 8;
        let (view, mut attempts) = (self.demand.view, Vec::new());
        let mut work = Effort::modest(self.pair.lts()) / GROWTH;
        // A coarser notion comes later in the table.
        open.sort_unstable_by(|a, b| b.cmp(a));
        while !open.is_empty() {
            work = if open.len() == 1 { most_work } else { work.min(most_work) };
            let budget = &self.budget.with_max_work(work);
            for notion in std::mem::take(&mut open) {
                if implied(notion, view, known).is_some() {
                    continue;
                }
                match (Decision { sides, budget, ..self.decision(notion) })
                    .refute(&mut self.reductions)
                {
                    Ok(refutation) => {
                        known.push((notion, view, Verdict::of(refutation.is_none())));
                        attempts.push((notion, Ok(refutation)));
                    }
                    Err(Error::Limit(Limit::Work(_))) if work < most_work => open.push(notion),
                    Err(Error::Limit(limit)) => attempts.push((notion, Err(limit))),
                    Err(error) => return Err(error),
                }
            }
            open.retain(|&notion| implied(notion, view, known).is_none());
            work = work.saturating_mul(GROWTH);
        }
        Ok(attempts)
    }
}
