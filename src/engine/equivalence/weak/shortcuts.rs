//! Shortcuts: steps for which there is a longer way that shows the same.
//!
//! Milner's second and third tau laws say that weak bisimulation overlooks them. They are all that
//! it overlooks and branching bisimulation does not. So two systems that are weakly bisimilar often
//! become branching bisimilar once their nearest shortcuts are dropped, which takes linear time.

use crate::base::limits::{Budget, Limit};
use crate::engine::equivalence::branching::branching;
use crate::engine::equivalence::classes::Reduced;
use crate::engine::equivalence::closure::{Closure, Extent};
use crate::engine::equivalence::silence::Silence;
use crate::model::lts::{Lts, SILENT, State};

/// How far a longer way is looked for: in silent steps before its label, and after it.
#[derive(Clone, Copy)]
pub struct Detours {
    before: Extent,
    after: Extent,
}

impl Detours {
    /// Every longer way.
    pub const ALL: Detours = Detours { before: Extent::WHOLE, after: Extent::WHOLE };
    /// The third law: `a.(tau.x + y) + a.x = a.(tau.x + y)`.
    const AFTER: Detours = Detours {
        before: Extent { width: 0, expansions: 0 },
        after: Extent { width: 64, expansions: 256 },
    };
    /// With the second law too, for one silent step: `tau.x + x = tau.x`.
    const AROUND: Detours = Detours { before: Extent { width: 64, expansions: 0 }, ..Self::AFTER };
}

/// `lts`, whose only silent cycles are loops, without the shortcuts past `detours`. Loops stay.
/// The initial state is the first.
pub fn without_shortcuts(lts: &Lts, detours: Detours, budget: &Budget) -> Result<Lts, Limit> {
    budget.reserve(8 * lts.step_count() + 8 * lts.state_count())?;
    let (mut result, mut row) = (lts.without_states(), Vec::new());
    let (mut later, mut longer) = (Closure::new(lts), Closure::new(lts));
    let depths = Silence::of(lts, budget)?.depths_of_states(lts);
    let meter = &mut budget.meter("dropping shortcuts");
    let targets = |state: State, label| {
        let targets = lts.steps_labelled(state, label).iter().map(|step| step.target);
        targets.filter(move |&target| label != SILENT || target != state)
    };
    for state in lts.states() {
        // A lone step has no other way, and this keeps long silent runs linear.
        let first = targets(state, SILENT).filter(|_| lts.steps(state).len() > 1);
        let later = later.search(first, detours.before, meter)?;
        for alike in lts.steps(state).chunk_by(|a, b| a.label == b.label) {
            let label = alike[0].label;
            if alike.len() == 1 && later.is_empty() {
                row.extend(alike);
                continue;
            }
            let brothers = if alike.len() > 1 { alike } else { &[] };
            let brothers = brothers.iter().filter(|it| label != SILENT || it.target != state);
            let ending_silently = brothers.flat_map(|step| targets(step.target, SILENT));
            let starting_silently = later.iter().flat_map(|&state| targets(state, label));
            meter.spend(later.len())?;
            // Silent steps lead deeper, so no way to a target passes below the deepest of them.
            let deepest = alike.iter().map(|step| depths[step.target as usize]).max();
            let is_above = |state: State| Some(depths[state as usize]) <= deepest;
            longer.search_among(
                starting_silently.chain(ending_silently),
                detours.after,
                is_above,
                meter,
            )?;
            row.extend(alike.iter().filter(|step| !longer.contains(step.target)));
        }
        result.push_state(&mut row);
    }
    Ok(result)
}

impl Reduced<'_> {
    /// A weak bisimulation that relates the initial states, as a block for each class, if dropping
    /// the nearest shortcuts shows one. It keeps any divergence that the classes keep.
    pub fn related_by_tau_laws(&self, budget: &Budget) -> Result<Option<&[u32]>, Limit> {
        if self.by_laws.get().is_none() {
            _ = self.by_laws.set(by_tau_laws(&self.lts, self.initial, budget)?);
        }
        Ok(self.by_laws.get().and_then(Option::as_deref))
    }
}

/// The second law goes last, and after a reduction: it looks only one step ahead, and so could drop
/// a step on one side alone where only the other has merged an inert step.
fn by_tau_laws(lts: &Lts, initial: [State; 2], budget: &Budget) -> Result<Option<Vec<u32>>, Limit> {
    let (mut blocks, mut smaller): (Vec<u32>, _) = (lts.states().collect(), None);
    for detours in [Detours::AFTER, Detours::AROUND] {
        let lts = smaller.as_ref().unwrap_or(lts);
        // Where silent steps are dense, even short searches add up to more than they are worth.
        let most_work = (1 << 20) + 32 * lts.step_count() as u64;
        let direct = match without_shortcuts(lts, detours, &budget.with_max_work(most_work)) {
            Err(Limit::Work(passed)) if passed == most_work => return Ok(None),
            direct => direct?,
        };
        if direct.step_count() < lts.step_count() {
            let classes = branching(&direct, true, budget)?;
            blocks.iter_mut().for_each(|block| *block = classes.of(*block));
            if blocks[initial[0] as usize] == blocks[initial[1] as usize] {
                return Ok(Some(blocks));
            }
            smaller = Some(classes.quotient(&direct, budget)?);
        }
    }
    Ok(None)
}
