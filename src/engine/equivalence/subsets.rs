//! The subset construction, made only as far as it is asked for.

use std::rc::Rc;

use hashbrown::HashMap;

use super::closure::{Closure, Extent};
use crate::base::limits::{Budget, Limit, Meter};
use crate::model::lts::{Label, Lts, State};

/// The number of a set of states.
pub type Subset = u32;

/// Numbered sets of one system's states.
pub struct Subsets<'a> {
    lts: &'a Lts,
    /// How much of what its states reach silently each set holds.
    extent: Extent,
    sets: Vec<Rc<[State]>>,
    numbers: HashMap<Rc<[State]>, Subset>,
    successors: HashMap<(Subset, Label), Subset>,
    closure: Closure<'a>,
    sorted: Vec<State>,
    /// Counts the work, for its user too.
    pub meter: Meter<'a>,
}

impl<'a> Subsets<'a> {
    /// No sets yet. If `is_weak`, every set will be closed under silent steps.
    pub fn new(lts: &'a Lts, is_weak: bool, budget: &'a Budget) -> Self {
        let (sets, numbers, successors, sorted) = Default::default();
        let extent = if is_weak { Extent::WHOLE } else { Extent::SEEDS };
        let (closure, meter) = (Closure::new(lts), budget.meter("following traces"));
        Subsets { lts, extent, sets, numbers, successors, closure, sorted, meter }
    }

    /// How many sets there are so far.
    pub fn count(&self) -> usize {
        self.sets.len()
    }

    /// The states of a set, sorted.
    pub fn members(&self, set: Subset) -> &Rc<[State]> {
        &self.sets[set as usize]
    }

    /// The set of `states`.
    pub fn of(&mut self, states: impl IntoIterator<Item = State>) -> Result<Subset, Limit> {
        self.closure.search(states, self.extent, &mut self.meter)?.clone_into(&mut self.sorted);
        self.sorted.sort_unstable();
        if let Some(&number) = self.numbers.get(self.sorted.as_slice()) {
            return Ok(number);
        }
        let (members, number) = (Rc::<[State]>::from(&*self.sorted), self.sets.len() as Subset);
        self.sets.push(members.clone());
        self.numbers.insert(members, number);
        Ok(number)
    }

    /// Where the states of `set` can be after a step labelled `label`.
    pub fn after(&mut self, set: Subset, label: Label) -> Result<Subset, Limit> {
        if let Some(&known) = self.successors.get(&(set, label)) {
            return Ok(known);
        }
        let (lts, members) = (self.lts, self.members(set).clone());
        self.meter.spend(members.len())?;
        let steps = members.iter().flat_map(|&state| lts.steps_labelled(state, label));
        let next = self.of(steps.map(|step| step.target))?;
        self.successors.insert((set, label), next);
        Ok(next)
    }
}
