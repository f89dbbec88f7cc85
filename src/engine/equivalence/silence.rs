//! The shape of a system's silent steps: their cycles, and how long a run of them can be.
//!
//! Tarjan's algorithm on an explicit stack. A depth-first search waits for memory at each state,
//! so it works on a copy in which a state's mark and its silent steps lie side by side.

use std::cmp::Reverse;
use std::ops::Range;

use crate::base::limits::{Budget, Limit};
use crate::model::lts::{Lts, State, prefetch};

/// The strongly connected components of the silent steps.
pub struct Silence {
    /// Each state's component. A silent step never leads to a higher number.
    pub component: Vec<u32>,
    /// For each component, the most other components that a silent run from it can pass.
    pub heights: Vec<u32>,
    /// For each state, whether it lies on a silent cycle.
    pub is_cyclic: Vec<bool>,
}

/// A state's mark is this, then its position among the open states, and then [`CLOSED`] plus its component.
const UNMET: u32 = u32::MAX;
const CLOSED: u32 = 1 << 31;

/// For each state its mark, how many silent steps it has, and the places of their targets.
struct Cells {
    cells: Vec<u32>,
    places: Vec<u32>,
}

struct Frame {
    /// The cells of the steps still to be followed.
    steps: Range<u32>,
    position: u32,
    /// The least mark that its steps are known to reach.
    lowest: u32,
    height: u32,
}

impl Cells {
    fn of(lts: &Lts, states: Range<State>, budget: &Budget) -> Result<Cells, Limit> {
        budget.reserve(4 * states.len())?;
        let mut count = 0;
        let place = |state: State| {
            let size = 2 + lts.silent_steps(state).len();
            count += size;
            (count - size) as u32
        };
        let places: Vec<u32> = states.clone().map(place).collect();
        if u32::try_from(count).is_err() {
            return Err(Limit::Capacity { what: "states and silent steps", most: CLOSED.into() });
        }
        budget.reserve(4 * count + 16 * states.len())?;
        let mut cells = Vec::with_capacity(count);
        for state in states.clone() {
            let steps = lts.silent_steps(state);
            cells.extend([UNMET, steps.len() as u32]);
            cells.extend(steps.iter().map(|step| places[(step.target - states.start) as usize]));
        }
        Ok(Cells { cells, places })
    }
}

impl Silence {
    /// Finds the components of `lts`.
    pub fn of(lts: &Lts, budget: &Budget) -> Result<Silence, Limit> {
        Silence::among(lts, lts.states(), budget)
    }

    /// The same for `states`, numbered from 0. None of their silent steps may lead elsewhere.
    pub fn among(lts: &Lts, states: Range<State>, budget: &Budget) -> Result<Silence, Limit> {
        let Cells { mut cells, places } = Cells::of(lts, states, budget)?;
        // `open` has the places of the states met whose component is not yet known.
        let (mut open, mut frames) = (Vec::<u32>::new(), Vec::<Frame>::new());
        let (mut heights, mut has_cycle) = (Vec::<u32>::new(), Vec::new());
        let mut meter = budget.meter("finding silent cycles");
        for &root in &places {
            let mut entering = (cells[root as usize] == UNMET).then_some(root);
            loop {
                if let Some(place) = entering.take() {
                    let steps = place + 2..place + 2 + cells[place as usize + 1];
                    meter.spend(1 + steps.len())?;
                    prefetch(steps.clone().map(|at| cells[cells[at as usize] as usize]));
                    let position = open.len() as u32;
                    cells[place as usize] = position;
                    open.push(place);
                    frames.push(Frame { steps, position, lowest: CLOSED, height: 0 });
                }
                let Some(frame) = frames.last_mut() else { break };
                if let Some(target) = frame.steps.next().map(|at| cells[at as usize]) {
                    match cells[target as usize] {
                        UNMET => entering = Some(target),
                        mark @ CLOSED.. => {
                            frame.height = frame.height.max(heights[(mark - CLOSED) as usize] + 1)
                        }
                        position => frame.lowest = frame.lowest.min(position),
                    }
                    continue;
                }
                let Frame { position, lowest, mut height, .. } = *frame;
                frames.pop();
                if lowest >= position {
                    let mark = CLOSED + heights.len() as u32;
                    open.drain(position as usize..).for_each(|place| cells[place as usize] = mark);
                    heights.push(height);
                    has_cycle.push(lowest == position);
                    height += 1;
                }
                if let Some(parent) = frames.last_mut() {
                    parent.lowest =
                        parent.lowest.min(if lowest < position { lowest } else { CLOSED });
                    parent.height = parent.height.max(height);
                }
            }
        }
        let mut component = places;
        component.iter_mut().for_each(|place| *place = cells[*place as usize] - CLOSED);
        let is_cyclic = component.iter().map(|&it| has_cycle[it as usize]).collect();
        Ok(Silence { component, heights, is_cyclic })
    }

    /// The height of each state's component.
    pub fn heights_of_states(&self) -> Vec<u32> {
        self.component.iter().map(|&component| self.heights[component as usize]).collect()
    }

    /// For each state, the most components that a silent run to it can pass before its own.
    pub fn depths_of_states(&self, lts: &Lts) -> Vec<u32> {
        let mut order: Vec<State> = lts.states().collect();
        order.sort_unstable_by_key(|&state| Reverse(self.component[state as usize]));
        let mut depths = vec![0; self.heights.len()];
        for state in order {
            let own = self.component[state as usize] as usize;
            for step in lts.silent_steps(state) {
                let next = self.component[step.target as usize] as usize;
                depths[next] = depths[next].max(depths[own] + u32::from(next != own));
            }
        }
        self.component.iter().map(|&component| depths[component as usize]).collect()
    }

    /// Numbers the components anew, so that their heights rise.
    pub fn number_by_height(&mut self) {
        let mut order: Vec<(u32, u32)> = self.heights.iter().copied().zip(0..).collect();
        order.sort_by_key(|&(height, _)| height);
        let mut numbers = vec![0; order.len()];
        for (new, (height, old)) in order.into_iter().enumerate() {
            (numbers[old as usize], self.heights[new]) = (new as u32, height);
        }
        self.component.iter_mut().for_each(|component| *component = numbers[*component as usize]);
    }
}
