//! Refines one block at a time, and signs only those of its states that can have changed.
//!
//! A state is *touched* when the target of a step that is not inert moves. It, and all that
//! reach it inertly, then differ from the rest of its block. The largest part keeps the block's
//! number, so a state moves at most log n times. Blocks that were cheap to sign go first, so one
//! with a hub or a long inert run waits until the others have settled.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::signatures::Signer;
use crate::base::limits::{Budget, Limit};
use crate::engine::equivalence::bisimulation::{Blocks, Partition, Touched};
use crate::model::lts::{SILENT, State};

const NONE: State = State::MAX;

/// What waits to be done for one block.
#[derive(Clone, Copy)]
struct Waiting {
    /// The start of its list of touched states.
    first: State,
    /// The logarithm of the work that signing it last took.
    cost: u32,
}

/// Refines `blocks`, fresh from a sweep, until nothing splits or the `watched` states part.
pub(super) fn finish(
    mut signer: Signer<'_>,
    blocks: Blocks,
    watched: Option<[State; 2]>,
    budget: &Budget,
) -> Result<Blocks, Limit> {
    const BYTES_FOR_A_STATE: usize = 32;
    let count = signer.lts.state_count();
    let reversed = signer.lts.reversed(budget)?;
    budget.reserve(count * BYTES_FOR_A_STATE)?;
    let mut fresh = blocks.first_of_round();
    let mut partition = Partition::new(blocks);
    let (mut is_touched, mut next_touched) = (vec![false; count], vec![NONE; count]);
    let (mut waiting, mut queue) = (Vec::new(), BinaryHeap::new());
    let (mut changed, mut parts) = (Vec::new(), Vec::new());
    let mut meter = budget.meter("refining transitions");
    while !partition.blocks.has_parted(watched) {
        let blocks = &partition.blocks;
        waiting.resize(blocks.count(), Waiting { first: NONE, cost: 0 });
        for new in fresh..blocks.count() {
            for &moved in partition.members(new) {
                meter.spend(1 + reversed.steps(moved).len())?;
                for back in reversed.steps(moved) {
                    let (state, block) = (back.target, blocks.of(back.target));
                    let is_inert = back.label == SILENT && block as usize == new;
                    if !is_inert && !is_touched[state as usize] && !blocks.is_alone(state) {
                        let waiting = &mut waiting[block as usize];
                        if waiting.first == NONE {
                            queue.push(Reverse((waiting.cost, block)));
                        }
                        is_touched[state as usize] = true;
                        next_touched[state as usize] = std::mem::replace(&mut waiting.first, state);
                    }
                }
            }
        }
        fresh = blocks.count();
        let Some(Reverse((_, block))) = queue.pop() else { break };

        let work_before = meter.done();
        let mut state = std::mem::replace(&mut waiting[block as usize].first, NONE);
        while state != NONE {
            changed.push(state);
            state = next_touched[state as usize];
        }
        let mut next = 0;
        while let Some(&state) = changed.get(next) {
            next += 1;
            meter.spend(reversed.silent_steps(state).len())?;
            let sources = reversed.silent_steps(state).iter().map(|back| back.target);
            changed.extend(sources.filter(|&source| {
                blocks.of(source) == block
                    && !std::mem::replace(&mut is_touched[source as usize], true)
            }));
        }
        changed.sort_unstable_by_key(|&state| (signer.height(state), state));
        signer.sign(&changed, blocks, &mut meter)?;
        waiting[block as usize].cost = (meter.done() - work_before).max(1).ilog2();

        let part = |&state: &State| Touched { block, hash: signer.number(state).into(), state };
        parts.extend(changed.iter().map(part));
        parts.sort_unstable();
        partition.blocks.begin_round();
        partition.split(&parts);
        parts.clear();
        signer.forget(&changed);
        changed.drain(..).for_each(|state| is_touched[state as usize] = false);
    }
    Ok(partition.blocks)
}
