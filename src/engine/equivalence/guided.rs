//! A separating run that refinement points to, found without searching the rest of the system.
//!
//! If round k parted the initial states, no run of fewer than k steps separates them. On a run of
//! just k steps, the state with r steps to go was parted from every state of the other side by
//! round r. That prunes a depth-first search, to a single path when nothing is left to choice.
//! The other side's states are tracked in full, so a run that is found does not rest on hashes.

use hashbrown::HashSet;
use itertools::Itertools;

use super::bisimulation::{Blocks, DistinguishingTrace};
use super::closure::{Closure, Extent};
use crate::base::limits::{Budget, Limit, Meter};
use crate::model::lts::{END, Lts, Pair, SILENT, Side, State, Step};

/// A shortest run that one side cannot follow, if it has as many steps as `blocks` took rounds to
/// part the two. With `must_show`, its last step is not silent.
pub fn soonest(
    pair: &Pair,
    blocks: &Blocks,
    must_show: bool,
    budget: &Budget,
) -> Result<Option<DistinguishingTrace>, Limit> {
    let lts = pair.lts();
    let Some(length) = blocks.parted_in(pair.initial(Side::Left), pair.initial(Side::Right)) else {
        return Ok(None);
    };
    let mut meter = budget.meter("searching for a dialogue");
    // Ending takes no move, so it makes the shorter dialogue.
    let can_end = lts.states().any(|state| lts.is_terminating(state));
    for (ends, side) in [true, false].into_iter().cartesian_product(Side::BOTH) {
        if ends && !can_end {
            continue;
        }
        let start = Frame::new(pair.initial(side), vec![pair.initial(side.other())]);
        let (mut frames, mut seen) = (vec![start], HashSet::new());
        while let (depth, Some(frame)) = (frames.len() as u32, frames.last_mut()) {
            let Some(&step) = lts.steps(frame.state).get(frame.tried) else {
                frames.pop();
                continue;
            };
            frame.tried += 1;
            let to_go = length - depth;
            let is_shunned = to_go == 0 && must_show && step.label == SILENT;
            if step.is_termination(frame.state) != (ends && to_go == 0) || is_shunned {
                continue;
            }
            let others = after(lts, &frame.others, step, &mut meter)?;
            if meter.done() > most_work(lts) {
                return Ok(None);
            }
            let is_parted = |&other: &State| {
                blocks.parted_in(step.target, other).is_some_and(|round| round <= to_go)
            };
            if others.is_empty() {
                let others = std::mem::take(&mut frame.others);
                let steps = frames.iter().map(|frame| lts.steps(frame.state)[frame.tried - 1]);
                return Ok(Some(DistinguishingTrace { side, steps: steps.collect(), others }));
            } else if others.iter().all(is_parted)
                && seen.insert((to_go, step.target, others.clone()))
            {
                frames.push(Frame::new(step.target, others));
            }
        }
    }
    Ok(None)
}

/// A run like that of [`soonest`], which silent steps do not help the other side to follow.
pub fn soonest_despite_silence(
    pair: &Pair,
    blocks: &Blocks,
    budget: &Budget,
) -> Result<Option<DistinguishingTrace>, Limit> {
    let lts = pair.lts();
    // A trace that goes on after `END` has fewer moves than steps, so rounds do not bound it.
    let goes_on = |state| {
        lts.steps_labelled(state, END)
            .iter()
            .any(|&end| end.target != state || lts.steps(state) != [end])
    };
    if lts.states().any(goes_on) {
        return Ok(None);
    }
    soonest(pair, blocks, true, budget)?.map_or(Ok(None), |run| despite_silence(pair, run, budget))
}

/// `run` again, if the other side cannot follow it even with silent steps of its own choice.
/// Its `others` are then all the states in which those can leave that side.
pub fn despite_silence(
    pair: &Pair,
    run: DistinguishingTrace,
    budget: &Budget,
) -> Result<Option<DistinguishingTrace>, Limit> {
    let (lts, mut meter) = (pair.lts(), budget.meter("following a dialogue"));
    if run.steps.last().is_none_or(|last| last.label == SILENT) {
        return Ok(None);
    }
    let (mut others, mut arriving) = (Closure::new(lts), vec![pair.initial(run.side.other())]);
    for step in run.steps.iter().filter(|step| step.label != SILENT) {
        if arriving.is_empty() || meter.done() > most_work(lts) {
            return Ok(None);
        }
        let others = others.search(arriving.drain(..), Extent::WHOLE, &mut meter)?;
        let answers = others.iter().flat_map(|&other| lts.steps_labelled(other, step.label));
        arriving.extend(answers.map(|answer| answer.target));
    }
    let others = others.members().iter().copied().sorted_unstable().collect();
    Ok(arriving.is_empty().then_some(DistinguishingTrace { others, ..run }))
}

/// A state on the run, with where the other side can be.
struct Frame {
    state: State,
    others: Vec<State>,
    /// How many of its steps have been tried.
    tried: usize,
}

impl Frame {
    fn new(state: State, others: Vec<State>) -> Self {
        Frame { state, others, tried: 0 }
    }
}

/// Where `states` can be after answering `step`, sorted.
fn after(
    lts: &Lts,
    states: &[State],
    step: Step,
    meter: &mut Meter<'_>,
) -> Result<Vec<State>, Limit> {
    let answers = states.iter().flat_map(|&state| lts.steps_labelled(state, step.label));
    let targets = answers.map(|answer| answer.target).sorted_unstable().dedup().collect_vec();
    meter.spend(states.len() + targets.len()).map(|()| targets)
}

/// Past this, the complete search is the better hope.
fn most_work(lts: &Lts) -> u64 {
    (1 << 16) + 4 * lts.step_count() as u64
}
