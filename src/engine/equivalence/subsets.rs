//! The subset construction, made only as far as it is asked for.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::base::limits::{Budget, Limit, Meter};
use crate::model::lts::{Label, Lts, State};

/// The number of a set of states.
pub type Subset = u32;

/// Numbered sets of one system's states.
pub struct Subsets<'a> {
    lts: &'a Lts,
    /// Whether each set also holds all that its states reach silently.
    is_weak: bool,
    sets: Vec<Rc<[State]>>,
    numbers: HashMap<Rc<[State]>, Subset>,
    successors: HashMap<(Subset, Label), Subset>,
    /// All false between calls.
    is_member: Vec<bool>,
    /// Counts the work, for its user too.
    pub meter: Meter<'a>,
}

impl<'a> Subsets<'a> {
    /// No sets yet. If `is_weak`, every set will be closed under silent steps.
    pub fn new(lts: &'a Lts, is_weak: bool, budget: &'a Budget) -> Self {
        let (sets, numbers, successors) = Default::default();
        let (is_member, meter) = (vec![false; lts.state_count()], budget.meter("following traces"));
        Subsets { lts, is_weak, sets, numbers, successors, is_member, meter }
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
        let mut work = 1;
        let mut is_new = |state: &State| {
            work += 1;
            !std::mem::replace(&mut self.is_member[*state as usize], true)
        };
        let mut members: Vec<State> = states.into_iter().filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&state) = members.get(next).filter(|_| self.is_weak) {
            next += 1;
            let targets = self.lts.silent_steps(state).iter().map(|step| step.target);
            members.extend(targets.filter(&mut is_new));
        }
        members.iter().for_each(|&state| self.is_member[state as usize] = false);
        self.meter.spend(work)?;
        members.sort_unstable();
        if let Some(&number) = self.numbers.get(members.as_slice()) {
            return Ok(number);
        }
        let (members, number) = (Rc::<[State]>::from(members), self.sets.len() as Subset);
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

    /// Forgets every set.
    pub fn clear(&mut self) {
        (self.sets, self.numbers, self.successors) = Default::default();
    }
}
