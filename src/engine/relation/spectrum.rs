//! The notions beyond the chain: traces, failures, simulations and the weaker bisimulations.
//!
//! Each verdict comes first, from the quotient alone. The explanation is found afterwards, so a
//! limit that stops it leaves the verdict as it is.

use std::rc::Rc;

use hashbrown::HashMap;
use itertools::Itertools;

use super::concretiser::Concretiser;
use super::{Argument, Effort, Finding, Listing};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::engine::answer::Vacuity;
use crate::engine::equivalence::bisimulation::{
    Blocks, DistinguishingTrace, Search, lockstep, parting,
};
use crate::engine::equivalence::branching::are_branching_bisimilar;
use crate::engine::equivalence::classes::{Classes, Reduced, Reductions};
use crate::engine::equivalence::game::{Challenger, Rules, Win};
use crate::engine::equivalence::guided::{despite_silence, soonest_despite_silence};
use crate::engine::equivalence::inclusion::{Goal, Inclusion};
use crate::engine::equivalence::portfolio::{Algorithm, Settled, settle, simulation_rules};
use crate::engine::equivalence::silence::Silence;
use crate::model::lts::{Pair, Side};
use crate::model::notion::Notion;

/// One notion, asked one way or both.
#[derive(Clone, Copy)]
pub(super) struct Decision<'a> {
    pub notion: Notion,
    /// The sides whose behaviour the other must have.
    pub sides: &'a [Side],
    /// How many differences to list, if not only a shortest one.
    pub all: Option<usize>,
    pub effort: Effort,
    pub budget: &'a Budget,
}

/// A difference, with what was learnt on the way to it.
pub(super) struct Refutation<'a> {
    pair: &'a Pair,
    ground: Ground<'a>,
}

enum Ground<'a> {
    /// Even silent steps do not let the other side follow this run, which is a shortest one.
    Unfollowed(DistinguishingTrace),
    /// The initial states are in different classes, which were perhaps too hard to finish.
    Parted(Option<Rc<Reduced<'a>>>),
    /// A run shows it, and one was found in so many steps.
    Run(Rc<Reduced<'a>>, u64),
    WeakBlocks(Rc<Reduced<'a>>, Blocks),
    Simulation(Rc<Reduced<'a>>, Rules<'static>, Vec<Win>),
}

/// Whether a behavioural notion holds both ways.
pub fn holds(notion: Notion, pair: &Pair, budget: &Budget) -> Result<bool> {
    Ok(Decision { notion, sides: &Side::BOTH, all: None, effort: Effort::DEFAULT, budget }
        .refute(&mut Reductions::of(pair, budget))?
        .is_none())
}

fn no_argument() -> Error {
    Error::internal("a difference has no argument")
}

impl Decision<'_> {
    /// Decides the notion: `None` if it holds.
    pub fn refute<'a>(self, reductions: &mut Reductions<'a>) -> Result<Option<Refutation<'a>>> {
        let (Decision { notion, budget, .. }, pair) = (self, reductions.pair);
        if notion.needs_outcomes() || !notion.is_behavioural() {
            return Err(Error::internal(format!("`{notion}` is not about behaviour")));
        }
        let paired = lockstep(pair, notion.is_weak(), budget)?;
        if matches!(paired, Search::Same) {
            return Ok(None);
        }
        if notion.is_branching() {
            let ground = self.branching(paired, reductions)?;
            return Ok(ground.map(|ground| Refutation { pair, ground }));
        }
        let Some(reduced) = reductions.respecting(notion)? else { return Ok(None) };
        // The classes are this notion's own.
        if notion == Notion::Bisimulation {
            return Ok(Some(Refutation { pair, ground: Ground::Parted(Some(reduced)) }));
        }
        let Settled { holds, by } = settle(&reduced, notion, self.sides, budget)?;
        let ground = match by {
            _ if holds => return Ok(None),
            Algorithm::Search(search) => Some(Ground::Run(reduced.clone(), search.work())),
            Algorithm::Refinement(blocks) => {
                blocks.map(|it| Ground::WeakBlocks(reduced.clone(), it))
            }
            Algorithm::Laws(_) => None,
            Algorithm::Game(game) => (simulation_rules(notion).zip(game.strategy()))
                .map(|(rules, wins)| Ground::Simulation(reduced.clone(), rules, wins)),
        };
        Ok(Some(Refutation { pair, ground: ground.ok_or_else(no_argument)? }))
    }

    /// Strong bisimulation goes first. It is quicker, proves the notion if it holds, and otherwise
    /// often points to a run.
    fn branching<'a>(
        self,
        paired: Search,
        reductions: &mut Reductions<'a>,
    ) -> Result<Option<Ground<'a>>, Limit> {
        let (Decision { notion, budget, .. }, pair) = (self, reductions.pair);
        let run = match paired {
            _ if reductions.are_parted(notion) == Some(false) => return Ok(None),
            Search::Found(run) => despite_silence(pair, run, budget)?,
            Search::Same | Search::GaveUp => match parting(pair, budget)? {
                Some(blocks) => soonest_despite_silence(pair, &blocks, budget)?,
                None => return Ok(None),
            },
        };
        if let Some(run) = run {
            return Ok(Some(Ground::Unfollowed(run)));
        }
        Ok(match reductions.within(Effort::modest(pair.lts()), notion) {
            // The verdict does not wait for the classes that would explain it.
            Err(Limit::Work(_) | Limit::Memory(_)) => {
                let holds = are_branching_bisimilar(pair, notion.sees_divergence(), budget)?;
                (!holds).then_some(Ground::Parted(None))
            }
            reduced => reduced?.map(|reduced| Ground::Parted(Some(reduced))),
        })
    }

    /// Why the notion, which holds, says less than it seems to.
    pub fn vacuity(
        self,
        reductions: &mut Reductions<'_>,
        have_same_failures: bool,
    ) -> Option<Vacuity> {
        let pair = reductions.pair;
        if self.notion == Notion::Language {
            let can_end =
                |&side: &Side| pair.lts().can_end(pair.lts().reachable_from(pair.initial(side)));
            return (!self.sides.iter().any(can_end)).then_some(Vacuity::EmptyLanguage);
        }
        if self.notion != Notion::FailuresDivergence || have_same_failures {
            return None;
        }
        let budget = &self.effort.within(8 * Effort::modest(pair.lts()), self.budget);
        let can_diverge = Silence::of(pair.lts(), budget).map(|it| it.is_cyclic.contains(&true));
        if can_diverge == Ok(false) {
            return None;
        }
        match (Decision { notion: Notion::WeakFailures, budget, ..self }).refute(reductions) {
            Ok(refutation) => refutation.map(|_| Vacuity::Divergence),
            Err(_) => Some(Vacuity::PerhapsDivergence),
        }
    }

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
            let first = wins.first().cloned().ok_or_else(no_argument)?;
            concretiser.strategy(reduced, rules, first, win_at, effort)?
        } else {
            let mut challenger = Challenger::new(reduced, rules, effort)?;
            let first = challenger.win((reduced.initial, Side::Left))?;
            concretiser.strategy(reduced, rules, first, |stand| challenger.win(stand), effort)?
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
        let mut seek = || {
            // On the quotient, and with help from finer notions, it is quicker to learn that there is none.
            let traces = match self.notion {
                Notion::Bisimulation => None,
                Notion::Simulation => Some(Notion::Trace),
                Notion::ReadySimulation => Some(Notion::Failures),
                _ => Some(Notion::WeakTrace),
            };
            if let Some(traces) = traces
                && settle(reduced, traces, self.sides, &self.budget.with_max_work(modest))?.holds
            {
                return Ok(true);
            }
            self.dialogues(reduced, modest, concretiser, finding).map(|is_found| !is_found)
        };
        match seek() {
            Err(Error::Limit(_)) => Ok(false),
            has_none => has_none,
        }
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
