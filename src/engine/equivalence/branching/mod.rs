//! Branching bisimulation, by partition refinement with inductive signatures.
//!
//! A silent step within a block is *inert*. The classic signature of a state collects the steps
//! of all that it reaches inertly, which can take quadratic space. Here a state is signed after
//! its inert successors, and names their signatures by number; if it adds nothing to one of
//! them, it shares that one. The idea is that of Martens and Laveaux's inductive signatures.
//!
//! Sweeps sign the states of one height side by side. When few states still move, a worklist
//! takes over. Signatures are compared in full, and hashes only find them in a table. The graph
//! is rebuilt only if it has silent cycles through several states, which become single states.

mod signatures;
mod sweep;
mod worklist;

use rayon::prelude::*;

use super::bisimulation::{self, Blocks, Tuning, bisimulation};
use super::classes::Classes;
use super::silence::Silence;
use crate::base::limits::{Budget, Limit};
use crate::model::lts::{Lts, Pair, Side, State};
use signatures::Signer;

/// The classes of branching bisimilar states. With `keeps_divergence`, a state that can step
/// silently for ever within its class differs from one that cannot.
pub fn branching(lts: &Lts, keeps_divergence: bool, budget: &Budget) -> Result<Classes, Limit> {
    branching_with(lts, keeps_divergence, Tuning::default(), budget)
}

/// [`branching`], with the number of slow sweeps that `tuning` gives.
pub fn branching_with(
    lts: &Lts,
    keeps_divergence: bool,
    tuning: Tuning,
    budget: &Budget,
) -> Result<Classes, Limit> {
    if has_no_silent_step(lts) {
        return Ok(Classes::strong(&bisimulation(lts, budget)?));
    }
    until_parted(lts, Silence::of(lts, budget)?, None, keeps_divergence, tuning, budget)
}

/// [`branching`] for the union of two systems.
pub fn branching_of_pair(
    pair: &Pair,
    keeps_divergence: bool,
    budget: &Budget,
) -> Result<Classes, Limit> {
    of_pair(pair, None, keeps_divergence, budget)
}

/// Whether the two sides are branching bisimilar. It stops as soon as they are parted.
pub fn are_branching_bisimilar(
    pair: &Pair,
    keeps_divergence: bool,
    budget: &Budget,
) -> Result<bool, Limit> {
    let watched = Some(Side::BOTH.map(|side| pair.initial(side)));
    let [left, right] = of_pair(pair, watched, keeps_divergence, budget)?.initial(pair);
    Ok(left == right)
}

fn of_pair(
    pair: &Pair,
    watched: Option<[State; 2]>,
    keeps_divergence: bool,
    budget: &Budget,
) -> Result<Classes, Limit> {
    let (lts, tuning) = (pair.lts(), Tuning::default());
    if has_no_silent_step(lts) {
        return Ok(Classes::strong(&bisimulation::until_parted(lts, watched, tuning, budget)?));
    }
    until_parted(lts, silence_of_both(pair, budget)?, watched, keeps_divergence, tuning, budget)
}

/// The search for cycles takes one thread, so each side gets its own.
fn silence_of_both(pair: &Pair, budget: &Budget) -> Result<Silence, Limit> {
    let of = |side| Silence::among(pair.lts(), pair.states(side), budget);
    let (left, right) = rayon::join(|| of(Side::Left), || of(Side::Right));
    let (mut both, right) = (left?, right?);
    let first_right = both.heights.len() as u32;
    both.component.extend(right.component.iter().map(|component| component + first_right));
    both.heights.extend(right.heights);
    both.is_cyclic.extend(right.is_cyclic);
    Ok(both)
}

fn has_no_silent_step(lts: &Lts) -> bool {
    lts.states().all(|state| lts.silent_steps(state).is_empty())
}

/// The classes, or something coarser that parts the `watched` states.
fn until_parted(
    lts: &Lts,
    mut silence: Silence,
    watched: Option<[State; 2]>,
    keeps_divergence: bool,
    tuning: Tuning,
    budget: &Budget,
) -> Result<Classes, Limit> {
    let keeps_loop = if keeps_divergence {
        std::mem::take(&mut silence.is_cyclic)
    } else {
        vec![false; lts.state_count()]
    };
    let refined = |lts, heights, watched| {
        refine(Signer::new(lts, heights, keeps_divergence), watched, tuning, budget)
    };
    if silence.heights.len() == lts.state_count() {
        let heights = silence.heights_of_states();
        drop(silence);
        return Ok(Classes::new(refined(lts, heights, watched)?, keeps_loop));
    }
    // States are signed by rising height, and so their steps are then read in order.
    silence.number_by_height();
    let acyclic = lts.quotient(&silence.component, silence.heights.len(), |_| true, budget)?;
    let watched = watched.map(|states| states.map(|state| silence.component[state as usize]));
    let classes = Classes::new(refined(&acyclic, silence.heights, watched)?, keeps_loop);
    let mut of_state = silence.component;
    of_state.iter_mut().for_each(|component| *component = classes.of(*component));
    Ok(Classes { of_state, ..classes })
}

fn refine(
    mut signer: Signer<'_>,
    watched: Option<[State; 2]>,
    tuning: Tuning,
    budget: &Budget,
) -> Result<Blocks, Limit> {
    const BYTES_FOR_A_STATE: usize = 40;
    let lts = signer.lts;
    budget.reserve(lts.state_count() * BYTES_FOR_A_STATE)?;
    let mut blocks = Blocks::one(lts.state_count());
    let mut order: Vec<State> = lts.states().collect();
    order.par_sort_by_key(|&state| signer.height(state));
    let mut slow_sweeps = 0;
    while slow_sweeps <= tuning.slow_sweeps {
        let moved = sweep::sweep(&mut signer, &order, &mut blocks, budget)?;
        if moved == 0 || blocks.has_parted(watched) {
            return Ok(blocks);
        }
        budget.report("refining blocks", blocks.count() as u64);
        slow_sweeps += u32::from(moved < lts.state_count() / 8 || tuning.slow_sweeps == 0);
    }
    drop(order);
    worklist::finish(signer, blocks, watched, budget)
}
