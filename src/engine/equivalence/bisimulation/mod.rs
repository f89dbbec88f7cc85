//! Strong bisimulation, by partition refinement in rounds.
//!
//! Round k splits each block by its states' *signatures*, the sets of (label, block of target),
//! so after it two states share a block exactly when k steps cannot tell them apart. While many
//! states move, a round sweeps over all of them on every core. Then a worklist takes over, which
//! visits only the predecessors of states that have moved. The largest part of a block keeps its
//! number, so a state moves at most log n times, as in Hopcroft's algorithm.
//!
//! Signatures are compared by hash. Equal signatures have equal hashes, so a split is always
//! right; a collision can only leave a block too large. The result is checked without hashes,
//! and the work is done again with another seed if the check fails.

mod blocks;
mod lockstep;
mod partition;
mod signature;
mod sweep;
mod worklist;

pub use blocks::{Blocks, History};
pub(crate) use blocks::{Part, STATES_FOR_A_TASK};
pub use lockstep::{DistinguishingTrace, Search, lockstep};
pub(crate) use partition::{Partition, Touched};
pub(crate) use signature::member;

use crate::base::limits::{Budget, Limit};
use crate::model::lts::{Lts, Pair, Side, State};
use signature::Hasher;

/// The classes of bisimilar states.
pub fn bisimulation(lts: &Lts, budget: &Budget) -> Result<Blocks, Limit> {
    bisimulation_with(lts, Tuning::default(), budget)
}

/// What shows that two systems are not bisimilar.
pub enum Distinction {
    /// A shortest run that one side cannot follow.
    Run(DistinguishingTrace),
    /// The blocks after the round that parted the initial states. They may not be the classes yet.
    Parted(Blocks),
}

/// `None` if the two sides are bisimilar. It does no more work than that verdict needs.
pub fn distinction(pair: &Pair, budget: &Budget) -> Result<Option<Distinction>, Limit> {
    Ok(match lockstep(pair, false, budget)? {
        Search::Same => None,
        Search::Found(run) => Some(Distinction::Run(run)),
        Search::GaveUp => parting(pair, budget)?.map(Distinction::Parted),
    })
}

/// The blocks after the round that parts the initial states, unless none does.
pub fn parting(pair: &Pair, budget: &Budget) -> Result<Option<Blocks>, Limit> {
    let watched = Some(Side::BOTH.map(|side| pair.initial(side)));
    let blocks = until_parted(pair.lts(), watched, Tuning::default(), budget)?;
    Ok(blocks.has_parted(watched).then_some(blocks))
}

/// Choices that change the speed but not the classes. Tests use them to reach every path.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// How many sweeps may move few states before the worklist takes over.
    pub slow_sweeps: u32,
    /// A state with more steps than this is signed incrementally once it has been signed often.
    pub high_degree: usize,
    /// How often that is.
    pub signings_of_high_degree: u8,
    /// The bits of each hash that the first attempt keeps. Fewer give collisions.
    pub first_hash_mask: u64,
}

impl Default for Tuning {
    fn default() -> Self {
        Tuning {
            slow_sweeps: 16,
            high_degree: 32,
            signings_of_high_degree: 8,
            first_hash_mask: u64::MAX,
        }
    }
}

/// [`bisimulation`], tuned.
pub fn bisimulation_with(lts: &Lts, tuning: Tuning, budget: &Budget) -> Result<Blocks, Limit> {
    until_parted(lts, None, tuning, budget)
}

/// The classes, or something coarser that parts the `watched` states.
pub(super) fn until_parted(
    lts: &Lts,
    watched: Option<[State; 2]>,
    tuning: Tuning,
    budget: &Budget,
) -> Result<Blocks, Limit> {
    let mut hasher = Hasher { seed: 1, mask: tuning.first_hash_mask };
    loop {
        let blocks = refine(lts, watched, hasher, tuning, budget)?;
        if blocks.has_parted(watched) || signature::is_stable(lts, &blocks, budget)? {
            return Ok(blocks);
        }
        hasher = Hasher { seed: hasher.seed + 1, mask: u64::MAX };
    }
}

fn refine(
    lts: &Lts,
    watched: Option<[State; 2]>,
    hasher: Hasher,
    tuning: Tuning,
    budget: &Budget,
) -> Result<Blocks, Limit> {
    let mut blocks = Blocks::one(lts.state_count());
    let mut slow_sweeps = 0;
    loop {
        let moved = sweep::sweep(lts, &mut blocks, hasher, budget)?;
        budget.report("refining blocks", blocks.count() as u64);
        slow_sweeps += u32::from(moved < lts.state_count() / 8 || tuning.slow_sweeps == 0);
        if moved == 0 || blocks.has_parted(watched) {
            return Ok(blocks);
        }
        if slow_sweeps > tuning.slow_sweeps {
            return worklist::finish(lts, blocks, watched, hasher, tuning, budget);
        }
    }
}
