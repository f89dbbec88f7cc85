//! The states that some states reach by silent steps.

use crate::base::limits::{Limit, Meter};
use crate::model::lts::{Lts, SILENT, State};

/// How far a search goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    /// How many of the states given it takes, and how many silent steps of each state.
    pub width: usize,
    /// How many states have their silent steps followed.
    pub expansions: usize,
}

impl Extent {
    /// All that the states reach.
    pub const WHOLE: Extent = Extent { width: usize::MAX, expansions: usize::MAX };
    /// Only the states given.
    pub const SEEDS: Extent = Extent { width: usize::MAX, expansions: 0 };
}

/// The result of the latest search, in memory that the next one uses again.
pub struct Closure<'a> {
    lts: &'a Lts,
    is_member: Vec<bool>,
    members: Vec<State>,
}

impl<'a> Closure<'a> {
    /// It starts empty.
    pub fn new(lts: &'a Lts) -> Self {
        Closure { lts, is_member: vec![false; lts.state_count()], members: Vec::new() }
    }

    /// Becomes `seeds`, and what they reach silently within `extent`.
    pub fn search(
        &mut self,
        seeds: impl IntoIterator<Item = State>,
        extent: Extent,
        meter: &mut Meter<'_>,
    ) -> Result<&[State], Limit> {
        self.search_among(seeds, extent, |_| true, meter)
    }

    /// The same, by way of only the states that it `admits`.
    pub fn search_among(
        &mut self,
        seeds: impl IntoIterator<Item = State>,
        extent: Extent,
        admits: impl Fn(State) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<&[State], Limit> {
        let Closure { lts, is_member, members } = self;
        members.drain(..).for_each(|state| is_member[state as usize] = false);
        let mut meet = |state: State, members: &mut Vec<State>| {
            if admits(state) && !std::mem::replace(&mut is_member[state as usize], true) {
                members.push(state);
            }
        };
        let (mut work, mut next) = (1, 0);
        seeds.into_iter().take(extent.width).for_each(|seed| {
            work += 1;
            meet(seed, members);
        });
        // Breadth-first, so that the processor can fetch several states' steps at once.
        while next < members.len().min(extent.expansions) {
            let steps = lts.steps(members[next]).iter().take(extent.width);
            for step in steps.take_while(|step| step.label == SILENT) {
                work += 1;
                meet(step.target, members);
            }
            next += 1;
        }
        meter.spend(work).map(|()| self.members())
    }

    /// Nearest first.
    pub fn members(&self) -> &[State] {
        &self.members
    }

    /// Whether `state` is a member.
    pub fn contains(&self, state: State) -> bool {
        self.is_member[state as usize]
    }
}
