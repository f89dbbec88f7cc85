//! The test for impossible futures: whether one of the other side's classes has no weak trace that
//! a given class lacks.
//!
//! Silent steps only lose traces, so only classes that have none are candidates. One search serves
//! all the questions. It keeps the pairs of each inclusion that holds, and those prune the later ones.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::{Goal, Inclusion, Visit};
use crate::base::limits::{Budget, Limit};
use crate::engine::equivalence::classes::Reduced;
use crate::model::lts::{BreadthFirst, Label, Side, State};
use crate::model::notion::Notion;

/// What is known of the inclusion of weak traces between classes.
pub struct Futures<'a> {
    search: Inclusion<'a>,
    /// The two classes whose search is under way.
    begun: Option<[State; 2]>,
    /// A weak trace of the first class that the second lacks, if there is one.
    known: HashMap<[State; 2], Option<Vec<Label>>>,
    proved: Vec<Visit>,
}

impl<'a> Futures<'a> {
    /// `reduced` must respect weak traces, and have no silent loop.
    pub fn new(reduced: &'a Reduced<'a>, budget: &'a Budget) -> Result<Self, Limit> {
        let search = Inclusion::new(reduced, Notion::WeakTrace, Goal::Verdict, budget)?;
        Ok(Futures { search, begun: None, known: HashMap::new(), proved: Vec::new() })
    }

    pub(super) fn work(&self) -> u64 {
        self.search.work()
    }

    /// Whether `own` has all the weak traces of one of `others`, which are closed under silent steps.
    /// `None` if about `most_work` steps in all do not tell. Asked again, it goes on from there.
    pub(super) fn are_matched(
        &mut self,
        own: State,
        others: &[State],
        most_work: u64,
    ) -> Result<Option<bool>, Limit> {
        let (lts, mut is_matched) = (self.search.walked, false);
        for &other in others.iter().filter(|&&other| lts.silent_steps(other).is_empty()) {
            let Some(is_included) = self.is_included([other, own], most_work)? else {
                return Ok(None);
            };
            if is_included {
                is_matched = true;
                break;
            }
        }
        // Counted last, so that going on after a pause always leaves work for the search.
        self.search.subsets.meter.spend(others.len())?;
        Ok(Some(is_matched))
    }

    /// Weak traces that `own` lacks, such that each of `others` has one. They must not be matched.
    pub fn impossible(&mut self, own: State, others: &[State]) -> Result<Vec<Vec<Label>>, Limit> {
        self.are_matched(own, others, u64::MAX)?;
        let traces = others.iter().filter_map(|&other| self.known.get(&[other, own])?.clone());
        Ok(traces.sorted().dedup().collect())
    }

    /// The pairs that prove the inclusions which hold, as [`Inclusion::visited`] gives them.
    pub fn proved(&self) -> impl Iterator<Item = (State, &[State])> {
        self.proved.iter().map(|it| (it.state, &**self.search.subsets.members(it.others)))
    }

    fn is_included(&mut self, classes: [State; 2], most_work: u64) -> Result<Option<bool>, Limit> {
        if let Some(lacked) = self.known.get(&classes) {
            return Ok(Some(lacked.is_none()));
        }
        let search = &mut self.search;
        if self.begun.replace(classes) != Some(classes) {
            let others = search.subsets.of([classes[1]])?;
            search.offer(None, Visit { side: Side::Left, state: classes[0], others })?;
        }
        let Some(holds) = search.advance(most_work)? else { return Ok(None) };
        self.known.insert(classes, search.differences(1).pop().map(|it| it.trace(true)));
        let visits = std::mem::replace(&mut search.visits, BreadthFirst::from_roots([]));
        (search.tested, search.layer, search.faults, search.distinct) = Default::default();
        for &visit in visits.nodes() {
            if holds {
                self.proved.push(visit);
            } else if let Some(antichain) = search.antichains.get_mut(&visit.state) {
                antichain.retain(|&set| set != visit.others);
            }
        }
        // A pair was also taken as seen if one of those covered it.
        search.seen = HashSet::new();
        Ok(Some(holds))
    }
}
