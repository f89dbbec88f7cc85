//! The rounds of refinement that sign only the predecessors of states that have just moved.
//!
//! Such a state's signature names a new block, so it differs from every untouched state's.
//! A state with very many steps could be touched in every round. Once that has begun, its hash
//! is kept up to date step by step, with counts as in Paige and Tarjan's algorithm.

use hashbrown::HashMap;

use super::signature::{Hasher, member};
use super::{Blocks, Partition, Touched, Tuning};
use crate::base::limits::{Budget, Limit};
use crate::model::lts::{Lts, Predecessors, State, Step};

/// Refines `blocks` until no round splits anything, or one parts the `watched` states.
pub(super) fn finish(
    lts: &Lts,
    blocks: Blocks,
    watched: Option<[State; 2]>,
    hasher: Hasher,
    tuning: Tuning,
    budget: &Budget,
) -> Result<Blocks, Limit> {
    const BYTES_FOR_A_STATE: usize = 32;
    budget.reserve(lts.state_count() * BYTES_FOR_A_STATE)?;
    let predecessors = Predecessors::of(lts, budget)?;
    let mut fresh = blocks.first_of_round();
    let mut partition = Partition::new(blocks);
    let mut marks = vec![Mark::default(); lts.state_count()];
    let mut tallies = HashMap::<State, Tally>::new();
    let (mut touched, mut scratch) = (Vec::<Touched>::new(), Vec::new());
    let mut meter = budget.meter("refining transitions");
    while fresh < partition.blocks.count() && !partition.blocks.has_parted(watched) {
        let blocks = &partition.blocks;
        for block in fresh..blocks.count() {
            for &moved in partition.members(block) {
                meter.spend(1 + predecessors.of_state(moved).len())?;
                for &state in predecessors.of_state(moved) {
                    let mark = &mut marks[state as usize];
                    if mark.is_tallied
                        && let Some(tally) = tallies.get_mut(&state)
                    {
                        tally.retarget(moved, blocks.history.0[block].parent, block as u32, hasher);
                    }
                    if !mark.is_touched && !blocks.is_alone(state) {
                        mark.is_touched = true;
                        touched.push(Touched { block: blocks.of(state), hash: 0, state });
                    }
                }
            }
        }
        for Touched { hash, state, .. } in &mut touched {
            let (mark, steps) = (&mut marks[*state as usize], lts.steps(*state));
            *mark = Mark { is_touched: false, signings: mark.signings.saturating_add(1), ..*mark };
            if steps.len() > tuning.high_degree && mark.signings > tuning.signings_of_high_degree {
                mark.is_tallied = true;
                *hash =
                    tallies.entry(*state).or_insert_with(|| Tally::new(steps, blocks, hasher)).hash;
            } else {
                meter.spend(steps.len())?;
                *hash = hasher.of_state(lts, blocks, *state, &mut scratch);
            }
        }
        fresh = blocks.count();
        partition.blocks.begin_round();
        touched.sort_unstable();
        touched
            .chunk_by(|a, b| a.block == b.block)
            .for_each(|of_one_block| partition.split(of_one_block));
        touched.clear();
    }
    Ok(partition.blocks)
}

#[derive(Clone, Copy, Default)]
struct Mark {
    is_touched: bool,
    is_tallied: bool,
    signings: u8,
}

/// One state's signature, with the number of steps behind each member.
struct Tally {
    by_target: Vec<Step>,
    counts: HashMap<u64, u32>,
    hash: u64,
}

impl Tally {
    fn new(steps: &[Step], blocks: &Blocks, hasher: Hasher) -> Self {
        let mut tally = Tally { by_target: steps.to_vec(), counts: HashMap::new(), hash: 0 };
        tally.by_target.sort_unstable_by_key(|step| step.target);
        steps
            .iter()
            .for_each(|step| tally.count(member(step.label, blocks.of(step.target)), 1, hasher));
        tally
    }

    /// Follows `target` from one block to another.
    fn retarget(&mut self, target: State, old: u32, new: u32, hasher: Hasher) {
        let first = self.by_target.partition_point(|step| step.target < target);
        for position in first..self.by_target.partition_point(|step| step.target <= target) {
            let label = self.by_target[position].label;
            self.count(member(label, old), -1, hasher);
            self.count(member(label, new), 1, hasher);
        }
    }

    fn count(&mut self, member: u64, change: i32, hasher: Hasher) {
        let count = self.counts.entry(member).or_insert_with(|| {
            self.hash = self.hash.wrapping_add(hasher.of_member(member));
            0
        });
        *count = count.wrapping_add_signed(change);
        if *count == 0 {
            self.counts.remove(&member);
            self.hash = self.hash.wrapping_sub(hasher.of_member(member));
        }
    }
}
