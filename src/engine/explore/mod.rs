//! State-space generation: a compiled protocol to an [`Lts`], fast.

mod inspector;
mod interner;
mod labeller;
mod lanes;
pub mod orbits;
mod outcomes;
mod packing;
mod regions;
mod search;
mod worker;

pub use inspector::{Inspector, Usage};
pub use outcomes::Outcomes;

use std::sync::OnceLock;

use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::model::compile::{Compiled, Goal, compile_for};
use crate::model::dialogue::{Lens, Way};
use crate::model::lts::Lts;
use interner::Rows;
use lanes::Lanes;
use packing::Packing;
use regions::Region;
use search::Search;

/// A compiled protocol with the layout of its configurations.
#[derive(Debug)]
struct Space<'a> {
    lens: Lens<'a>,
    compiled: Compiled,
    packing: Packing,
    /// Worked out once the circuit has been evaluated often.
    regions: OnceLock<Option<Region>>,
}

impl<'a> Space<'a> {
    fn of(lens: &Lens<'a>, goal: Option<Goal<'_>>, budget: &Budget) -> Result<Self, Limit> {
        Ok(Space::with(lens, compile_for(goal, lens, budget)?))
    }

    fn with(lens: &Lens<'a>, compiled: Compiled) -> Self {
        let packing = Packing::of(&compiled.slots);
        Space { lens: lens.clone(), compiled, packing, regions: OnceLock::new() }
    }

    /// About how much work one step is.
    fn step_cost(&self) -> u64 {
        let (moves, width) = (&self.compiled.moves, self.packing.width());
        let parts = moves.iter().map(|it| it.updates.len() + it.changes.len()).sum::<usize>();
        (2 + parts / moves.len().max(1) / 8 + width / 4) as u64
    }

    /// About how much work it is to evaluate the whole circuit on one configuration.
    fn state_cost(&self) -> u64 {
        (4 + self.compiled.size() / 512 + self.compiled.moves.len() / 32) as u64
    }

    fn lanes(&self, budget: &Budget) -> Result<Lanes<'_>, Limit> {
        budget.reserve(Lanes::bytes_for(&self.compiled))?;
        Ok(Lanes::new(&self.compiled, &self.packing))
    }
}

/// What each state of an explored system stands for.
#[derive(Debug)]
pub struct Explored<'a> {
    space: Space<'a>,
    configurations: Rows,
}

/// The transition system that `lens` sees, with states numbered in breadth-first order.
/// A model error comes with a shortest dialogue that reaches it.
pub fn explore<'a>(lens: &Lens<'a>, budget: &Budget) -> Result<(Lts, Explored<'a>)> {
    let exploration = Exploration::finished(&mut None, (lens, None), usize::MAX, budget)?;
    exploration.system(budget).map(|(lts, explored, _)| (lts, explored))
}

/// A breadth-first search that can stop at the end of its share, and go on later.
pub struct Exploration<'a> {
    space: Space<'a>,
    search: Search,
}

/// A protocol under a view, and perhaps a goal at which the search halts.
type Task<'t, 'a> = (&'t Lens<'a>, Option<Goal<'t>>);

impl<'a> Exploration<'a> {
    /// A search of a circuit that has been built already.
    pub fn of(lens: &Lens<'a>, compiled: Compiled, budget: &Budget) -> Result<Self> {
        let space = Space::with(lens, compiled);
        Ok(Exploration { search: Search::new(&space, budget)?, space })
    }

    /// Fails if so many states would not fit, or would take more than the share that is left.
    pub fn could_hold(states: usize, budget: &Budget) -> Result<(), Limit> {
        const LEAST_BYTES: usize = 24;
        const LEAST_WORK: u64 = 8;
        budget.allow_states(states)?;
        budget.reserve(states * LEAST_BYTES)?;
        budget.share().reserve((LEAST_WORK * states as u64).saturating_sub(budget.share().done()))
    }

    /// Goes on with the search in `kept`, or starts one there, until it halts or has about `enough` states.
    pub fn advance(
        kept: &mut Option<Self>,
        (lens, goal): Task<'_, 'a>,
        enough: usize,
        budget: &Budget,
    ) -> Result<()> {
        let Exploration { space, search } = match kept {
            Some(exploration) => exploration,
            None => kept.insert(Exploration::of(lens, compile_for(goal, lens, budget)?, budget)?),
        };
        Ok(search.advance(space, enough, budget)?)
    }

    /// The same, and then takes it out of `kept`.
    pub fn finished(
        kept: &mut Option<Self>,
        task: Task<'_, 'a>,
        enough: usize,
        budget: &Budget,
    ) -> Result<Self> {
        Exploration::advance(kept, task, enough, budget)?;
        kept.take().ok_or_else(|| Error::internal("a search was lost"))
    }

    /// A shortest dialogue to the goal or to a model error, if the search has met either.
    pub fn halt(&self, budget: &Budget) -> Result<Option<Vec<Way>>> {
        let Some(path) = &self.search.halt else { return Ok(None) };
        Inspector::new(&self.space, self.search.rows(), budget)?.ways(path).map(Some)
    }

    /// Fails with the model error that a search with no goal has met.
    pub fn check_for_errors(&self, budget: &Budget) -> Result<()> {
        self.halt(budget)?
            .map_or(Ok(()), |dialogue| Err(self.space.lens.protocol.fault_after(&dialogue)))
    }

    /// The transition system. If it is not whole, also how many steps of every run it has; later
    /// states may lack their steps.
    pub fn system(self, budget: &Budget) -> Result<(Lts, Explored<'a>, Option<usize>)> {
        self.check_for_errors(budget)?;
        let (configurations, lts, depth) = self.search.finish(budget)?;
        Ok((lts, Explored { space: self.space, configurations }, depth))
    }
}

impl<'a> Explored<'a> {
    /// The protocol and the view that were explored.
    pub fn lens(&self) -> &Lens<'a> {
        &self.space.lens
    }
}

#[cfg(test)]
mod tests;
