//! Weak bisimulation, for a system that branching bisimulation has already reduced.
//!
//! Nothing is saturated. A block splits the others by which states can reach it with silent
//! steps, and with each label among silent steps, which a backward search finds. Up to 64 blocks
//! share one search, a bit each, and small blocks go first. Memory stays linear; time is at worst
//! the product of states and transitions, for each label.
//!
//! A silent loop counts as one more label, so a system that keeps its loops keeps its divergences.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::bisimulation::{Blocks, Partition, Touched};
use super::silence::Silence;
use crate::base::limits::{Budget, Limit, Meter};
use crate::model::lts::{Label, Lts, SILENT, State, Step};

/// The classes of weakly bisimilar states of `lts`, whose only silent cycles are loops.
pub fn weak_bisimulation(lts: &Lts, budget: &Budget) -> Result<Blocks, Limit> {
    let mut refinement = Refinement::new(lts, budget)?;
    refinement.advance(None, u64::MAX, budget)?;
    Ok(refinement.blocks())
}

/// The refinement, with its work so far.
pub struct Refinement {
    search: Backwards,
    partition: Partition,
    /// A block waits under its present size. An entry with another size is out of date.
    queue: BinaryHeap<Reverse<(usize, usize)>>,
}

impl Refinement {
    /// Starts with one block. The only silent cycles of `lts` are loops.
    pub fn new(lts: &Lts, budget: &Budget) -> Result<Self, Limit> {
        budget.reserve(64 * lts.state_count())?;
        let search = Backwards {
            reversed: lts.reversed(budget)?,
            component: Silence::of(lts, budget)?.component,
            bits: vec![0; lts.state_count()],
        };
        let partition = Partition::new(Blocks::one(lts.state_count()));
        Ok(Refinement { search, partition, queue: [Reverse((lts.state_count(), 0))].into() })
    }

    /// Goes on for about `work` more steps, or until the `watched` states are parted. Says whether
    /// they are weakly bisimilar, once that is known. After a limit it is of no more use.
    pub fn advance(
        &mut self,
        watched: Option<[State; 2]>,
        work: u64,
        budget: &Budget,
    ) -> Result<Option<bool>, Limit> {
        let meter = &mut budget.meter("refining blocks");
        while !self.partition.blocks.has_parted(watched) {
            if self.queue.is_empty() {
                return Ok(Some(true));
            }
            if meter.done() > work {
                return Ok(None);
            }
            self.split_by_smallest(meter)?;
        }
        Ok(Some(false))
    }

    /// The blocks so far. States in different blocks are not weakly bisimilar.
    pub fn blocks(&self) -> Blocks {
        self.partition.blocks.clone()
    }

    fn split_by_smallest(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let Refinement { search, partition, queue } = self;
        let Some(&Reverse((smallest, _))) = queue.peek() else { return Ok(()) };
        let (mut seeds, mut bit) = (Vec::new(), 1u64);
        while let Some(&Reverse((size, block))) = queue.peek()
            && bit != 0
            && size <= 4 * smallest
        {
            queue.pop();
            if partition.members(block).len() == size {
                seeds.extend(partition.members(block).iter().map(|&state| (state, bit)));
                bit <<= 1;
            }
        }
        let silently = search.closure(seeds, meter)?;
        let mut visible: Vec<(Label, State, u64)> = Vec::new();
        for &(state, bits) in &silently {
            let shows = |back: &&Step| back.label != SILENT || back.target == state;
            let steps = search.reversed.steps(state).iter().filter(shows);
            visible.extend(steps.map(|back| (back.label, back.target, bits)));
        }
        visible.sort_unstable_by_key(|&(label, ..)| label);
        split(partition, &silently, queue);
        for steps in visible.chunk_by(|a, b| a.0 == b.0) {
            let seeds = steps.iter().map(|&(_, state, bits)| (state, bits));
            split(partition, &search.closure(seeds, meter)?, queue);
        }
        Ok(())
    }
}

/// Parts the states of each block by their bits, and queues every part.
fn split(
    partition: &mut Partition,
    reaching: &[(State, u64)],
    queue: &mut BinaryHeap<Reverse<(usize, usize)>>,
) {
    let blocks = &partition.blocks;
    let mut touched: Vec<Touched> = (reaching.iter().filter(|(state, _)| !blocks.is_alone(*state)))
        .map(|&(state, hash)| Touched { block: blocks.of(state), hash, state })
        .collect();
    touched.sort_unstable();
    for of_one_block in touched.chunk_by(|a, b| a.block == b.block) {
        let fresh = partition.blocks.count();
        partition.split(of_one_block);
        if fresh < partition.blocks.count() {
            let parts = (fresh..partition.blocks.count()).chain([of_one_block[0].block as usize]);
            queue.extend(parts.map(|block| Reverse((partition.members(block).len(), block))));
        }
    }
}

struct Backwards {
    reversed: Lts,
    component: Vec<u32>,
    /// All zero between searches.
    bits: Vec<u64>,
}

impl Backwards {
    /// Each state that reaches a seed silently, with the bits of all the seeds that it reaches.
    fn closure(
        &mut self,
        seeds: impl IntoIterator<Item = (State, u64)>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<(State, u64)>, Limit> {
        let (mut queue, mut reaching) = (BinaryHeap::new(), Vec::new());
        let mut arriving: Vec<(State, u64)> = seeds.into_iter().collect();
        loop {
            for (state, bits) in arriving.drain(..) {
                if self.bits[state as usize] == 0 {
                    queue.push(Reverse((self.component[state as usize], state)));
                }
                self.bits[state as usize] |= bits;
            }
            // Its silent successors have lower components, so its bits are all there.
            let Some(Reverse((_, state))) = queue.pop() else { return Ok(reaching) };
            let bits = std::mem::take(&mut self.bits[state as usize]);
            meter.spend(1 + self.reversed.steps(state).len())?;
            reaching.push((state, bits));
            let sources = self.reversed.silent_steps(state).iter().map(|back| back.target);
            arriving.extend(sources.filter(|&source| source != state).map(|source| (source, bits)));
        }
    }
}
