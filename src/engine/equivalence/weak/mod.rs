//! Weak bisimulation, for a system that branching bisimulation has already reduced.
//!
//! Nothing is saturated. A block splits the others by which states can reach it with silent
//! steps, and with each label among silent steps, which a backward search finds. Some hundreds of
//! blocks share one search, a bit each, and small blocks go first. Memory stays linear; time is at
//! worst the product of states and transitions, for each label.
//!
//! A silent loop counts as one more label, so a system that keeps its loops keeps its divergences.

mod reach;
mod shortcuts;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::bisimulation::{Blocks, Partition, Touched};
use super::silence::Silence;
use crate::base::limits::{Budget, Limit, Meter};
use crate::model::lts::{Label, Lts, SILENT, State, Step};
use reach::{MOST_GOALS, Reach};
pub use shortcuts::{Detours, without_shortcuts};

/// The classes of weakly bisimilar states of `lts`, whose only silent cycles are loops.
pub fn weak_bisimulation(lts: &Lts, budget: &Budget) -> Result<Blocks, Limit> {
    let mut refinement = Refinement::new(lts, budget)?;
    refinement.advance(None, u64::MAX, budget)?;
    Ok(refinement.blocks())
}

/// The refinement, with its work so far. It numbers the states so that silent steps lead down.
pub struct Refinement {
    /// The new number of each state.
    numbers: Vec<State>,
    reversed: Lts,
    /// Which states reach the present splitters silently, and which by one label.
    silently: Reach,
    visibly: Reach,
    splits: Splits,
}

struct Splits {
    partition: Partition,
    /// A block waits under its present size. An entry with another size is out of date.
    queue: BinaryHeap<Reverse<(usize, usize)>>,
    /// For each block, one of its states, and how many reach the same splitters as that one.
    /// The counts are 0 between splits.
    tallies: Vec<(State, u32)>,
}

impl Refinement {
    /// Starts with one block. The only silent cycles of `lts` are loops.
    pub fn new(lts: &Lts, budget: &Budget) -> Result<Self, Limit> {
        let count = lts.state_count();
        budget.reserve((64 + MOST_GOALS / 4) * count)?;
        let numbers = Silence::of(lts, budget)?.component;
        let reversed = lts.quotient(&numbers, count, |_| true, budget)?.reversed(budget)?;
        let splits = Splits {
            partition: Partition::new(Blocks::one(count)),
            queue: [Reverse((count, 0))].into(),
            tallies: vec![(0, 0); count],
        };
        Ok(Refinement {
            numbers,
            reversed,
            silently: Reach::new(count),
            visibly: Reach::new(count),
            splits,
        })
    }

    /// Goes on for about `work` more steps, or until the `watched` states are parted. Says whether
    /// they are weakly bisimilar, once that is known. After a limit it is of no more use.
    pub fn advance(
        &mut self,
        watched: Option<[State; 2]>,
        work: u64,
        budget: &Budget,
    ) -> Result<Option<bool>, Limit> {
        let watched = watched.map(|states| states.map(|state| self.numbers[state as usize]));
        let meter = &mut budget.meter("refining blocks");
        while !self.splits.partition.blocks.has_parted(watched) {
            if self.splits.queue.is_empty() {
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
        let mut blocks = self.splits.partition.blocks.clone();
        blocks.of_state = self.numbers.iter().map(|&number| blocks.of(number)).collect();
        blocks
    }

    fn split_by_smallest(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let Refinement { reversed, silently, visibly, splits, .. } = self;
        let Some(&Reverse((smallest, _))) = splits.queue.peek() else { return Ok(()) };
        // Where searches go far from small blocks, larger ones add little to them.
        let largest = (4 * smallest).max(silently.states().len() / 8);
        silently.clear();
        let mut goal = 0;
        while let Some(&Reverse((size, block))) = splits.queue.peek()
            && goal < MOST_GOALS
            && size <= largest
        {
            splits.queue.pop();
            if splits.partition.members(block).len() == size
                && splits.may_split(block, reversed, meter)?
            {
                silently.add_goal(goal, splits.partition.members(block));
                goal += 1;
            }
        }
        silently.close(reversed, meter)?;
        splits.split(silently);
        let mut steps: Vec<(Label, State, State)> = Vec::new();
        for &state in silently.states() {
            let shows = |back: &&Step| back.label != SILENT || back.target == state;
            let shown = reversed.steps(state).iter().filter(shows);
            steps.extend(shown.map(|back| (back.label, back.target, state)));
        }
        steps.sort_unstable_by_key(|&(label, ..)| label);
        for alike in steps.chunk_by(|a, b| a.0 == b.0) {
            visibly.clear();
            alike
                .iter()
                .for_each(|&(_, source, target)| visibly.add(source, *silently.goals(target)));
            visibly.close(reversed, meter)?;
            splits.split(visibly);
        }
        Ok(())
    }
}

impl Splits {
    /// Whether some step into `block` is not one that all of its source's block has. If none is, it
    /// can be passed over: blocks are a weak bisimulation once each single step is matched.
    fn may_split(
        &self,
        block: usize,
        reversed: &Lts,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Limit> {
        let (partition, mut sources) = (&self.partition, Vec::new());
        for &state in partition.members(block) {
            meter.spend(1 + reversed.steps(state).len())?;
            for &Step { label, target: source } in reversed.steps(state) {
                let from = partition.blocks.of(source) as usize;
                // Staying matches a silent step within the block, unless that is a divergence.
                let is_inert = label == SILENT && from == block && source != state;
                sources.extend((!is_inert).then_some((label, from, source)));
            }
        }
        sources.sort_unstable();
        sources.dedup();
        let mut alike = sources.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        Ok(alike.any(|some| some.len() < partition.members(some[0].1).len()))
    }

    /// Parts the states of each block by the goals that they reach, and queues every part.
    fn split(&mut self, reach: &Reach) {
        let Splits { partition, queue, tallies } = self;
        let blocks = &partition.blocks;
        let mut met = Vec::new();
        for &state in reach.states() {
            let (first, alike) = &mut tallies[blocks.of(state) as usize];
            if *alike == 0 {
                met.push(blocks.of(state) as usize);
                (*first, *alike) = (state, 1);
            } else {
                *alike += u32::from(reach.goals(*first) == reach.goals(state));
            }
        }
        // Most blocks stay whole, and those need no sorting.
        let is_whole = |block: usize| tallies[block].1 as usize == partition.members(block).len();
        let mut touched: Vec<Touched> = (reach.states().iter())
            .map(|&state| Touched { block: blocks.of(state), hash: 0, state })
            .filter(|it| !is_whole(it.block as usize))
            .collect();
        met.into_iter().for_each(|block| tallies[block].1 = 0);
        let key = |it: &Touched| (it.block, reach.goals(it.state));
        touched.sort_unstable_by_key(key);
        for (hash, part) in (0..).zip(touched.chunk_by_mut(|a, b| key(a) == key(b))) {
            part.iter_mut().for_each(|it| it.hash = hash);
        }
        partition.blocks.begin_round();
        for of_one_block in touched.chunk_by(|a, b| a.block == b.block) {
            let fresh = partition.blocks.count();
            partition.split(of_one_block);
            let parts = (fresh..partition.blocks.count()).chain([of_one_block[0].block as usize]);
            queue.extend(parts.map(|block| Reverse((partition.members(block).len(), block))));
        }
    }
}
