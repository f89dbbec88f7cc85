//! The coarsest bisimulation that respects a notion, and the smaller system that it gives.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::bisimulation::{Blocks, History, bisimulation};
use super::branching::{branching, branching_of_pair};
use super::weak::Refinement;
use crate::base::limits::{Budget, Limit};
use crate::model::lts::{Lts, Pair, Side, State};
use crate::model::notion::Notion;

/// States in classes whose members a notion cannot tell apart.
#[derive(Clone, Debug)]
pub struct Classes {
    /// Each state's class.
    pub of_state: Vec<u32>,
    /// How many classes there are.
    pub count: usize,
    /// For each state, whether its silent steps within its class count as a loop on the class.
    pub keeps_loop: Vec<bool>,
    /// How refinement came to them.
    pub history: History,
}

impl Classes {
    /// The classes of strong, branching or divergence-preserving branching bisimulation,
    /// whichever is the coarsest that implies `notion`.
    pub fn respecting(notion: Notion, lts: &Lts, budget: &Budget) -> Result<Classes, Limit> {
        if notion.is_weak() {
            return branching(lts, notion.sees_divergence(), budget);
        }
        Ok(Classes::strong(&bisimulation(lts, budget)?))
    }

    /// The blocks of a strong bisimulation.
    pub fn strong(blocks: &Blocks) -> Classes {
        Classes::new(blocks.clone(), vec![true; blocks.numbers().len()])
    }

    pub(super) fn new(blocks: Blocks, keeps_loop: Vec<bool>) -> Classes {
        let count = blocks.count();
        Classes { of_state: blocks.of_state, count, keeps_loop, history: blocks.history }
    }

    /// The class of `state`.
    #[inline]
    pub fn of(&self, state: State) -> u32 {
        self.of_state[state as usize]
    }

    /// The classes of the two initial states.
    pub fn initial(&self, pair: &Pair) -> [State; 2] {
        Side::BOTH.map(|side| self.of(pair.initial(side)))
    }

    /// The system whose states are these classes of `lts`.
    pub fn quotient(&self, lts: &Lts, budget: &Budget) -> Result<Lts, Limit> {
        lts.quotient(&self.of_state, self.count, |state| self.keeps_loop[state as usize], budget)
    }
}

/// A pair of systems with the quotient of their union.
pub struct Reduced<'a> {
    /// The systems as they were given.
    pub pair: &'a Pair,
    /// The classes of their states.
    pub classes: Classes,
    /// The quotient. If silent steps were abstracted from, its only silent cycles are loops.
    pub lts: Lts,
    /// The initial states in the quotient.
    pub initial: [State; 2],
    /// The work so far on the quotient's weak bisimulation, which several notions draw on.
    pub(super) weak: Cell<Option<Refinement>>,
    /// What came of trying the tau laws on the quotient.
    pub(super) by_laws: OnceCell<Option<Vec<u32>>>,
}

impl<'a> Reduced<'a> {
    /// Merges the states of each class.
    pub fn new(pair: &'a Pair, classes: Classes, budget: &Budget) -> Result<Self, Limit> {
        let lts = classes.quotient(pair.lts(), budget)?;
        let (weak, by_laws) = Default::default();
        Ok(Reduced { pair, initial: classes.initial(pair), classes, lts, weak, by_laws })
    }
}

/// The three reductions of a pair, each made when a notion first needs it.
pub struct Reductions<'a> {
    /// The systems as they were given.
    pub pair: &'a Pair,
    budget: &'a Budget,
    /// Strong, branching and divergence-preserving branching, as [`Reductions::respecting`] gives them.
    made: [Option<Option<Rc<Reduced<'a>>>>; 3],
}

impl<'a> Reductions<'a> {
    /// None is made yet.
    pub fn of(pair: &'a Pair, budget: &'a Budget) -> Self {
        Reductions { pair, budget, made: Default::default() }
    }

    /// The pair reduced by [`Classes::respecting`], unless that puts its initial states in one class.
    pub fn respecting(&mut self, notion: Notion) -> Result<Option<Rc<Reduced<'a>>>, Limit> {
        self.within(u64::MAX, notion)
    }

    /// The same, if it has been made or takes at most `most_work`.
    pub fn within(
        &mut self,
        most_work: u64,
        notion: Notion,
    ) -> Result<Option<Rc<Reduced<'a>>>, Limit> {
        let made = &mut self.made[Self::place(notion)];
        if made.is_none() {
            let budget = &self.budget.with_max_work(most_work);
            let classes = match notion.is_weak() {
                true => branching_of_pair(self.pair, notion.sees_divergence(), budget)?,
                false => Classes::respecting(notion, self.pair.lts(), budget)?,
            };
            let [left, right] = classes.initial(self.pair);
            let reduced = (left != right).then(|| Reduced::new(self.pair, classes, self.budget));
            *made = Some(reduced.transpose()?.map(Rc::new));
        }
        Ok(made.clone().flatten())
    }

    /// Whether that reduction parts the initial states, if it has been made.
    pub fn are_parted(&self, notion: Notion) -> Option<bool> {
        self.made[Self::place(notion)].as_ref().map(Option::is_some)
    }

    fn place(notion: Notion) -> usize {
        usize::from(notion.is_weak()) + usize::from(notion.sees_divergence())
    }
}
