//! The reason for a difference in a notion beyond the chain: a dialogue, or else an attacker strategy.

use hashbrown::HashMap;
use itertools::Itertools;

use super::concretiser::Concretiser;
use super::spectrum::{Decision, Ground, Refutation, no_argument};
use super::{Argument, Effort, Finding, Listing};
use crate::base::error::{Error, Result};
use crate::base::limits::Limit;
use crate::engine::equivalence::classes::{Classes, Reduced};
use crate::engine::equivalence::game::{Challenger, Rules};
use crate::engine::equivalence::inclusion::{Goal, Inclusion};
use crate::model::lts::Side;
use crate::model::notion::Notion;

impl Decision<'_> {
    /// Gives `finding` a dialogue if there is one, and otherwise an argument.
    pub fn explain(
        self,
        Refutation { pair, ground }: Refutation<'_>,
        concretiser: &mut Concretiser<'_>,
        finding: &mut Finding,
    ) -> Result<()> {
        let modest = Effort::modest(pair.lts());
        let within = |steps| self.effort.within(steps, self.budget);
        let (reduced, rules, wins) = match &ground {
            Ground::Run(reduced, work) => {
                // A verdict that was hard to reach still gets its dialogue.
                let decision = Decision { budget: &within(modest + 4 * work), ..self };
                let is_found = decision.dialogues(reduced, u64::MAX, concretiser, finding)?;
                return is_found.then_some(()).ok_or_else(|| Error::internal("a run was lost"));
            }
            Ground::Unfollowed(run) if self.all.is_none() && self.sides == Side::BOTH => {
                finding.witness = Some(concretiser.distinguishing_trace_as(run, true)?);
                return Ok(());
            }
            Ground::Parted(Some(reduced)) => (&**reduced, Rules::Branching, None),
            Ground::Unfollowed(_) | Ground::Parted(None) => {
                let classes = Classes::respecting(self.notion, pair.lts(), &within(8 * modest))?;
                (&Reduced::new(pair, classes, self.budget)?, Rules::Branching, None)
            }
            Ground::WeakBlocks(reduced, blocks) => (&**reduced, Rules::Weak(blocks), None),
            Ground::Simulation(reduced, rules, wins) => (&**reduced, *rules, Some(wins)),
        };
        let same_dialogues = self.seek_dialogue(reduced, concretiser, finding)?;
        if finding.witness.is_some() {
            return Ok(());
        }
        let effort = &within(modest);
        let challenges = if let Some(wins) = wins {
            let by_stand: HashMap<_, _> = wins.iter().map(|win| (win.stand, win)).collect();
            let win_at = |stand| by_stand.get(&stand).copied().cloned().ok_or_else(no_argument);
            let start = wins.first().ok_or_else(no_argument)?.stand;
            concretiser.strategy(reduced, rules, start, win_at, effort)?
        } else {
            let mut challenger = Challenger::new(reduced, rules, effort)?;
            let start = (reduced.initial, Side::Left);
            concretiser.strategy(reduced, rules, start, |stand| challenger.win(stand), effort)?
        };
        finding.argument = Some(Argument { same_dialogues, challenges });
        Ok(())
    }

    /// Gives `finding` a dialogue, if modest work finds one. Says whether there is known to be none.
    pub fn seek_dialogue(
        self,
        reduced: &Reduced<'_>,
        concretiser: &mut Concretiser<'_>,
        finding: &mut Finding,
    ) -> Result<bool> {
        let modest = Effort::modest(reduced.pair.lts());
        if self.has_no_dialogue(reduced, modest) == Ok(true) {
            return Ok(true);
        }
        match self.dialogues(reduced, modest, concretiser, finding) {
            Err(Error::Limit(_)) => Ok(false),
            is_found => Ok(!is_found?),
        }
    }

    /// Whether a way that is quicker than the search for a shortest dialogue shows that there is none.
    fn has_no_dialogue(self, reduced: &Reduced<'_>, most_work: u64) -> Result<bool, Limit> {
        if self.notion.is_branching() && reduced.related_by_tau_laws(self.budget)?.is_some() {
            return Ok(true);
        }
        // For bisimulation, that search already takes each class only once.
        let is_far_smaller = 2 * reduced.lts.state_count() < reduced.pair.lts().state_count();
        if self.notion == Notion::Bisimulation || !is_far_smaller {
            return Ok(false);
        }
        let mut search = Inclusion::new(reduced, self.notion, Goal::Verdict, self.budget)?;
        search.search(self.sides, most_work).map(|()| search.count() == 0)
    }

    /// Gives `finding` a shortest separating dialogue, and the others if they are asked for.
    /// Says whether there is one.
    fn dialogues(
        self,
        reduced: &Reduced<'_>,
        most_work: u64,
        concretiser: &mut Concretiser<'_>,
        finding: &mut Finding,
    ) -> Result<bool> {
        let mut inclusion = Inclusion::new(reduced, self.notion, Goal::Shortest, self.budget)?;
        inclusion.search(self.sides, most_work)?;
        let Some(shortest) = inclusion.differences(1).pop() else { return Ok(false) };
        finding.witness = Some(concretiser.difference(reduced, self.notion, &shortest)?);
        drop(inclusion);
        match self.list(reduced, concretiser, finding) {
            Ok(()) | Err(Error::Limit(_)) => Ok(true),
            Err(error) => Err(error),
        }
    }

    /// Lists each distinct first difference in `finding`, which has a witness, if that is asked for.
    fn list(
        self,
        reduced: &Reduced<'_>,
        concretiser: &mut Concretiser<'_>,
        finding: &mut Finding,
    ) -> Result<()> {
        let Some(most) = self.all else { return Ok(()) };
        // This stands if a limit stops the longer list.
        finding.all = finding.witness.as_ref().map(Listing::of);
        let mut inclusion = Inclusion::new(reduced, self.notion, Goal::All, self.budget)?;
        let is_complete = inclusion.search(self.sides, Effort::modest(reduced.pair.lts())).is_ok();
        let differences = inclusion.differences(most.max(1));
        let told = differences.iter().map(|one| concretiser.difference(reduced, self.notion, one));
        let witnesses: Vec<_> = told.try_collect()?;
        if !witnesses.is_empty() {
            finding.all = Some(Listing { witnesses, found: inclusion.count(), is_complete });
        }
        Ok(())
    }
}
