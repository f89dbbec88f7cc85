//! Inclusion of traces, languages, failures, divergences and impossible futures, on the fly.
//!
//! The search is breadth-first over a state of one side and the set of classes that the other can
//! be in after the same trace. A pair is skipped if the set holds the state's own class, or if
//! the state was met before with a subset: the antichain method. Only a state's latest minimal
//! sets are tried for that, so a long antichain does not make the search quadratic.
//!
//! A run's length is its number of moves. Silent steps count, and loops that mark termination
//! do not, although they are part of the trace.

mod difference;
mod futures;

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use difference::Demand;
pub use difference::{Difference, Fault};
pub use futures::Futures;

use super::classes::Reduced;
use super::silence::Silence;
use super::subsets::{Subset, Subsets};
use crate::base::limits::{Budget, Limit};
use crate::model::lts::{BreadthFirst, END, Label, Lts, SILENT, Side, State, Step};
use crate::model::notion::Notion;

/// What a search is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Any difference, as a run of the quotient.
    Verdict,
    /// A shortest difference, as a run of the system itself.
    Shortest,
    /// A shortest run of the system itself for each class and fault.
    All,
}

#[derive(Clone, Copy)]
struct Visit {
    side: Side,
    state: State,
    others: Subset,
}

/// One search.
pub struct Inclusion<'a> {
    reduced: &'a Reduced<'a>,
    /// The system whose runs are followed.
    walked: &'a Lts,
    notion: Notion,
    goal: Goal,
    subsets: Subsets<'a>,
    /// For failures-divergence, whether each class can step silently for ever.
    can_diverge: Vec<bool>,
    /// For a language, whether each class has no way to an ending.
    is_dead: Vec<bool>,
    futures: Option<Box<Futures<'a>>>,
    visits: BreadthFirst<Visit, Step>,
    /// How many visits have been tested, and those of them whose moves are still to be followed.
    tested: usize,
    layer: Range<usize>,
    seen: HashSet<(State, Subset)>,
    antichains: HashMap<State, Vec<Subset>>,
    /// For each set asked about, the distinct offers of its classes that are at rest.
    offers: HashMap<Subset, Vec<Vec<Label>>>,
    faults: Vec<(usize, Fault)>,
    distinct: HashSet<(Side, u32, Fault)>,
}

impl<'a> Inclusion<'a> {
    /// `reduced` must respect `notion`. For a bisimulation or simulation, its traces are searched.
    pub fn new(
        reduced: &'a Reduced<'a>,
        notion: Notion,
        goal: Goal,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let (lts, mut can_diverge) = (&reduced.lts, Vec::new());
        if Demand::of(notion) == Demand::RefusalsAndDivergence {
            let Silence { component, is_cyclic, .. } = Silence::of(lts, budget)?;
            can_diverge = is_cyclic;
            for state in lts.states().sorted_unstable_by_key(|&state| component[state as usize]) {
                let mut steps = lts.silent_steps(state).iter();
                can_diverge[state as usize] = steps.any(|step| can_diverge[step.target as usize]);
            }
        }
        let is_dead = if Demand::of(notion) == Demand::Ending {
            dead_states(lts, budget)?
        } else {
            Vec::new()
        };
        let futures =
            (Demand::of(notion) == Demand::Futures).then(|| Futures::new(reduced, budget));
        let (seen, antichains, offers, faults, distinct) = Default::default();
        Ok(Inclusion {
            reduced,
            walked: if goal == Goal::Verdict { lts } else { reduced.pair.lts() },
            notion,
            goal,
            subsets: Subsets::new(lts, notion.is_weak(), budget),
            can_diverge,
            is_dead,
            futures: futures.transpose()?.map(Box::new),
            visits: BreadthFirst::from_roots([]),
            tested: 0,
            layer: 0..0,
            seen,
            antichains,
            offers,
            faults,
            distinct,
        })
    }

    /// Looks for what one of `sides` does and the other side does not, within about `most_work`
    /// steps. What it has found stays if a limit stops it.
    pub fn search(&mut self, sides: &[Side], most_work: u64) -> Result<(), Limit> {
        self.start(sides)?;
        let is_finished = self.advance(most_work)?.is_some();
        is_finished
            .then_some(())
            .ok_or(Limit::Capacity { what: "steps of search", most: most_work })
    }

    /// Makes ready for the same search, which [`Inclusion::advance`] then does in turns.
    pub fn start(&mut self, sides: &[Side]) -> Result<(), Limit> {
        let reduced = self.reduced;
        for &side in sides {
            let state = match self.goal {
                Goal::Verdict => reduced.initial[side],
                _ => reduced.pair.initial(side),
            };
            let others = self.subsets.of([reduced.initial[side.other()]])?;
            self.offer(None, Visit { side, state, others })?;
        }
        Ok(())
    }

    /// Searches until about `most_work` steps are done in all. Says whether there is no difference,
    /// once the goal is reached.
    pub fn advance(&mut self, most_work: u64) -> Result<Option<bool>, Limit> {
        while self.goal == Goal::All || self.faults.is_empty() {
            if self.layer.is_empty() && self.tested == self.visits.nodes().len() {
                break;
            }
            if self.work() > most_work {
                return Ok(None);
            }
            match self.layer.next() {
                Some(at) => self.follow_moves(at)?,
                None if self.test(self.tested, most_work)? => self.tested += 1,
                None => return Ok(None),
            }
            // What takes no move comes first, and may add to the layer.
            if self.layer.is_empty() && self.tested == self.visits.nodes().len() {
                self.layer.end = self.tested;
            }
        }
        Ok(Some(self.faults.is_empty()))
    }

    /// Notes what one visit shows with no move. Says whether that was done within `most_work`.
    fn test(&mut self, at: usize, most_work: u64) -> Result<bool, Limit> {
        let Visit { state, others, .. } = self.visits[at];
        let (class, mut fault) = (self.class(state), self.standing_fault(state, others)?);
        // Silent steps only make more impossible, so for a verdict it is enough to look where they end.
        let is_tested = self.goal != Goal::Verdict || self.walked.silent_steps(state).is_empty();
        if let Some(futures) = self.futures.as_mut().filter(|_| is_tested) {
            let allowed = most_work.saturating_sub(self.subsets.meter.done());
            match futures.are_matched(class, self.subsets.members(others), allowed)? {
                Some(are_matched) => fault = (!are_matched).then_some(Fault::Future),
                None => return Ok(false),
            }
        }
        fault.into_iter().for_each(|fault| self.note(at, fault));
        let (ending, lts) = (Step { label: END, target: state }, &self.reduced.lts);
        match self.walked.is_terminating(state) {
            false => {}
            true if !self.seeks_dialogue() => self.follow(at, ending)?,
            true if self.subsets.members(others).iter().any(|&it| lts.is_terminating(it)) => {}
            true => self.note(at, Fault::Step(ending)),
        }
        Ok(true)
    }

    /// A counterexample to bisimulation is a dialogue, which unlike a trace stops where it ends.
    fn seeks_dialogue(&self) -> bool {
        (self.notion, self.goal) == (Notion::Bisimulation, Goal::Shortest)
    }

    fn follow_moves(&mut self, at: usize) -> Result<(), Limit> {
        let (lts, state) = (self.walked, self.visits[at].state);
        if self.diverges(self.class(state)) {
            return Ok(());
        }
        let mut moves = lts.steps(state).iter().filter(|step| !step.is_termination(state));
        moves.try_for_each(|&step| self.follow(at, step))
    }

    /// How many steps the search has taken.
    pub(crate) fn work(&self) -> u64 {
        self.subsets.meter.done() + self.futures.as_ref().map_or(0, |futures| futures.work())
    }

    /// How many distinct differences were found.
    pub fn count(&self) -> usize {
        self.faults.len()
    }

    /// Up to `most` of them, shortest first. Each label gets a turn before any gets a second.
    pub fn differences(&self, most: usize) -> Vec<Difference> {
        let mut turns = HashMap::<(Side, Fault), usize>::new();
        let ranked = self.faults.iter().enumerate().map(|(number, &(at, fault))| {
            let turn = turns.entry((self.visits[at].side, fault.kind())).or_default();
            *turn += 1;
            (*turn, number)
        });
        let chosen = ranked.sorted_unstable().take(most).map(|(_, number)| number).sorted();
        let difference = |number: usize| {
            let (at, fault) = self.faults[number];
            Difference { side: self.visits[at].side, steps: self.visits.path_to(at), fault }
        };
        chosen.map(difference).collect()
    }

    /// Each state visited, with the other side's classes there.
    pub fn visited(&self) -> impl Iterator<Item = (State, &[State])> {
        self.visits.nodes().iter().map(|visit| (visit.state, &**self.subsets.members(visit.others)))
    }

    /// For impossible futures, the inclusions of weak traces that were asked about.
    pub fn futures(&self) -> Option<&Futures<'a>> {
        self.futures.as_deref()
    }

    /// The futures that the first difference rules out, if it is of that kind.
    pub fn first_impossible(&mut self) -> Result<Vec<Vec<Label>>, Limit> {
        let Some(&(at, Fault::Future)) = self.faults.first() else { return Ok(Vec::new()) };
        let Visit { state, others, .. } = self.visits[at];
        let (own, others) = (self.class(state), self.subsets.members(others));
        self.futures.as_mut().map_or(Ok(Vec::new()), |futures| futures.impossible(own, others))
    }

    fn class(&self, state: State) -> u32 {
        if self.goal == Goal::Verdict { state } else { self.reduced.classes.of(state) }
    }

    fn diverges(&self, class: u32) -> bool {
        self.can_diverge.get(class as usize) == Some(&true)
    }

    fn note(&mut self, at: usize, fault: Fault) {
        let Visit { side, state, .. } = self.visits[at];
        if self.distinct.insert((side, self.class(state), fault.kind())) {
            self.faults.push((at, fault));
        }
    }

    fn follow(&mut self, at: usize, step: Step) -> Result<(), Limit> {
        let Visit { side, mut others, .. } = self.visits[at];
        if step.label != SILENT || !self.notion.is_weak() {
            others = self.subsets.after(others, step.label)?;
        }
        let is_language = Demand::of(self.notion) == Demand::Ending;
        if self.subsets.members(others).is_empty() && (step.label == END || !is_language) {
            self.note(at, Fault::Step(step));
            return Ok(());
        }
        if is_language && step.label == END {
            return Ok(());
        }
        self.offer(Some((at, step)), Visit { side, state: step.target, others })
    }

    /// Queues a visit, unless it can show nothing new.
    fn offer(&mut self, arrival: Option<(usize, Step)>, mut visit: Visit) -> Result<(), Limit> {
        const MOST_TRIED: usize = 64;
        /// About what the tables cost for one visit.
        const WORK_FOR_A_VISIT: usize = 8;
        // The other side need not be followed where nothing can end.
        if self.is_dead.get(self.class(visit.state) as usize) == Some(&true) {
            visit.others = self.subsets.of([])?;
        }
        let members = self.subsets.members(visit.others).clone();
        self.subsets.meter.spend(WORK_FOR_A_VISIT)?;
        let class = self.class(visit.state);
        // Bisimilar states have the same dialogues, at the same lengths.
        let key = if self.seeks_dialogue() { class } else { visit.state };
        if members.binary_search(&class).is_ok() || !self.seen.insert((key, visit.others)) {
            return Ok(());
        }
        if !self.can_diverge.is_empty() {
            // After a divergence of the other side, anything is allowed.
            self.subsets.meter.spend(members.len())?;
            if members.iter().any(|&class| self.diverges(class)) {
                return Ok(());
            }
        }
        // A smaller set may fail sooner, and so hide a difference that a full list must have.
        if self.goal != Goal::All {
            let (antichain, mut work) = (self.antichains.entry(key).or_default(), 0);
            let mut is_within = |small: &[State], large: &[State]| {
                small.len() < large.len()
                    && small.iter().inspect(|_| work += 1).all(|x| large.binary_search(x).is_ok())
            };
            if antichain.contains(&visit.others)
                || antichain.iter().any(|&old| is_within(self.subsets.members(old), &members))
            {
                return self.subsets.meter.spend(work);
            }
            antichain.retain(|&old| !is_within(&members, self.subsets.members(old)));
            if antichain.len() == MOST_TRIED {
                antichain.remove(0);
            }
            antichain.push(visit.others);
            self.subsets.meter.spend(work + antichain.len())?;
        }
        self.visits.push(arrival, visit);
        Ok(())
    }

    /// The fault that shows in `state` without any step.
    fn standing_fault(&mut self, state: State, others: Subset) -> Result<Option<Fault>, Limit> {
        if self.diverges(self.class(state)) {
            return Ok(Some(Fault::Divergence));
        }
        let (steps, lts) = (self.walked.steps(state), &self.reduced.lts);
        let is_weak = self.notion.is_weak();
        let is_at_rest = |lts: &Lts, state| !is_weak || lts.silent_steps(state).is_empty();
        let is_tested = match Demand::of(self.notion) {
            Demand::Nothing | Demand::Futures | Demand::Ending => false,
            Demand::Completion => steps.is_empty(),
            Demand::Refusals | Demand::RefusalsAndDivergence => is_at_rest(self.walked, state),
        };
        if !is_tested {
            return Ok(None);
        }
        let offers = self.offers.entry(others).or_insert_with(|| {
            let members = self.subsets.members(others).iter();
            let stable = members.filter(|&&class| is_at_rest(lts, class));
            let labels = |&class: &State| lts.steps(class).iter().map(|step| step.label).dedup();
            stable.map(|class| labels(class).collect_vec()).sorted_unstable().dedup().collect()
        });
        self.subsets.meter.spend(offers.len())?;
        let is_offered = |label: &Label| steps.binary_search_by_key(label, |s| s.label).is_ok();
        let is_matched = offers.iter().any(|offer| offer.iter().all(is_offered));
        Ok((!is_matched).then_some(if steps.is_empty() { Fault::Stuck } else { Fault::Refusal }))
    }
}

/// For each state, whether no run from it comes to an `END`.
fn dead_states(lts: &Lts, budget: &Budget) -> Result<Vec<bool>, Limit> {
    let (reversed, mut is_dead) = (lts.reversed(budget)?, vec![true; lts.state_count()]);
    let mut pending = lts.states().filter(|&state| lts.can_end([state])).collect_vec();
    while let Some(state) = pending.pop() {
        if std::mem::take(&mut is_dead[state as usize]) {
            pending.extend(reversed.steps(state).iter().map(|back| back.target));
        }
    }
    Ok(is_dead)
}
