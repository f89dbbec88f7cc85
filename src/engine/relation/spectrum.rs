//! The notions beyond the chain: traces, failures, simulations and the weaker bisimulations.
//!
//! Each verdict comes first, from the quotient alone. Its explanation is found afterwards, so a
//! limit that stops it leaves the verdict as it is.

use std::rc::Rc;

use super::Effort;
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::engine::answer::Vacuity;
use crate::engine::equivalence::bisimulation::{
    Blocks, DistinguishingTrace, Search, lockstep, parting,
};
use crate::engine::equivalence::branching::are_branching_bisimilar;
use crate::engine::equivalence::classes::{Reduced, Reductions};
use crate::engine::equivalence::game::{Rules, Win};
use crate::engine::equivalence::guided::{despite_silence, soonest_despite_silence};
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
    pub pair: &'a Pair,
    pub ground: Ground<'a>,
}

pub(super) enum Ground<'a> {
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

pub(super) fn no_argument() -> Error {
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
}
