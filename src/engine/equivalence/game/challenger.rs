//! The challenger's strategy in a weak or branching bisimulation game, read off the refinement.
//!
//! A position's *rank* is the round that parted its two classes, and then the sum of their heights.
//! Some challenge always lowers the rank, whatever the reply: the step by which that round told them
//! apart, or a silent step on the way to it. So a position is won by itself, with no search, and an
//! argument costs only as much as is told of it.

use std::collections::BinaryHeap;

use hashbrown::HashSet;

use super::rules::Call;
use super::{Reply, Rules, Stand, Win};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Meter};
use crate::engine::equivalence::classes::Reduced;
use crate::engine::equivalence::closure::{Closure, Extent};
use crate::engine::equivalence::silence::Silence;
use crate::model::lts::{Lts, SILENT, Side, State, Step};

type Rank = (u32, u32);

/// About what it costs to look a position up.
const WORK_FOR_A_TABLE: usize = 8;

/// Finds winning challenges on a quotient by branching bisimulation.
pub struct Challenger<'a> {
    reduced: &'a Reduced<'a>,
    /// [`Rules::Weak`] or [`Rules::Branching`].
    rules: Rules<'a>,
    heights: Vec<u32>,
    /// What each side reaches silently, from where it last had to reply.
    closures: [Closure<'a>; 2],
    ends: Closure<'a>,
    meter: Meter<'a>,
}

impl<'a> Challenger<'a> {
    /// The classes of `reduced` are those of a branching bisimulation, with or without divergence.
    pub fn new(reduced: &'a Reduced<'a>, rules: Rules<'a>, budget: &'a Budget) -> Result<Self> {
        let heights = Silence::of(&reduced.lts, budget)?.heights_of_states();
        let [left, right, ends] = [(); 3].map(|()| Closure::new(&reduced.lts));
        let meter = budget.meter("explaining");
        Ok(Challenger { reduced, rules, heights, closures: [left, right], ends, meter })
    }

    /// A challenge that wins from two classes that were parted. Its nearest replies come first.
    pub fn win(&mut self, stand: Stand) -> Result<Win> {
        let (lts, states) = (&self.reduced.lts, stand.0);
        // The replies of one step tell how soon a challenge is likely to win.
        let mut hopeful = Vec::new();
        for side in Side::BOTH {
            for &step in lts.steps(states[side]) {
                let Some(direct) = self.beaten(states, side, step, Extent::SEEDS)? else {
                    continue;
                };
                let worst = direct.into_iter().filter_map(|(_, next)| self.rank(next.0)).max();
                hopeful.push((worst, step.label == SILENT, side, step));
            }
        }
        hopeful.sort_unstable();
        for alike in hopeful.chunk_by(|a, b| a.0 == b.0) {
            let mut best: Option<Win> = None;
            for &(.., side, step) in alike {
                let replies = self.beaten(states, side, step, Extent::WHOLE)?;
                let win = replies.map(|replies| Win { stand, side, step: Some(step), replies });
                best = best.into_iter().chain(win).min_by_key(|win| win.replies.len());
                if best.as_ref().is_some_and(|win| win.replies.is_empty()) {
                    break;
                }
            }
            if let Some(win) = best {
                return Ok(win);
            }
        }
        Err(Error::internal("no challenge tells two classes apart"))
    }

    /// Every win that the initial classes need, without its replies. Each comes before those that
    /// beat its replies.
    pub fn strategy(mut self) -> Result<Vec<Win>> {
        let initial = self.reduced.initial;
        let (mut pending, mut seen) = (BinaryHeap::from([(None, initial)]), HashSet::new());
        let mut wins = Vec::new();
        while let Some((_, states)) = pending.pop() {
            let mut win = self.win((states, Side::Left))?;
            self.meter.spend(WORK_FOR_A_TABLE * win.replies.len())?;
            let next = std::mem::take(&mut win.replies).into_iter().map(|(_, (states, _))| states);
            pending.extend(next.filter(|&it| seen.insert(it)).map(|it| (self.rank(it), it)));
            wins.push(win);
        }
        Ok(wins)
    }

    /// `None` for classes that were not parted.
    fn rank(&self, [left, right]: [State; 2]) -> Option<Rank> {
        let round = match self.rules {
            Rules::Weak(blocks) => blocks.parted_in(left, right)?,
            _ => self.reduced.classes.history.parted_in(left, right)?,
        };
        Some((round, self.heights[left as usize] + self.heights[right as usize]))
    }

    /// The replies of `side` from `from`, with as many silent steps as `extent` allows.
    fn replies(
        &mut self,
        side: Side,
        from: State,
        call: Call,
        extent: Extent,
    ) -> Result<Vec<Reply>> {
        let (closure, only) = (&mut self.closures[side], [from]);
        if extent == Extent::WHOLE && closure.members().first() != Some(&from) {
            closure.search(only, extent, &mut self.meter)?;
        }
        let vias = if extent == Extent::WHOLE { closure.members() } else { &only };
        self.meter.spend(vias.len())?;
        let replies = answers(&self.reduced.lts, from, call, vias);
        Ok(match (self.rules, call) {
            (Rules::Weak(_), Call::Label(_)) => {
                let ends =
                    self.ends.search(replies.map(|it| it.target), extent, &mut self.meter)?;
                ends.iter().map(|&target| Reply { via: None, target }).collect()
            }
            _ => replies.collect(),
        })
    }

    /// Each reply to `step`, with the lowest position that the challenger may choose after it;
    /// unless one reply leaves none that is lower than `states`.
    fn beaten(
        &mut self,
        states: [State; 2],
        side: Side,
        step: Step,
        extent: Extent,
    ) -> Result<Option<Vec<(Reply, Stand)>>> {
        let (own, other, rank) = (states[side], side.other(), self.rank(states));
        let replies = self.replies(other, states[other], self.rules.call(own, step), extent)?;
        self.meter.spend(replies.len())?;
        let placed = |own, other| if side == Side::Left { [own, other] } else { [other, own] };
        let lowest = |reply: Reply| {
            let choices =
                [Some(placed(step.target, reply.target)), reply.via.map(|via| placed(own, via))];
            let ranked = choices.into_iter().flatten().filter_map(|it| Some((self.rank(it)?, it)));
            let (lowest, next) = ranked.min_by_key(|it| it.0)?;
            (Some(lowest) < rank).then_some((reply, (next, Side::Left)))
        };
        Ok(replies.into_iter().map(lowest).collect())
    }
}

/// The replies of `from` to `call` that end with their one step, which leaves one of `vias`.
fn answers(lts: &Lts, from: State, call: Call, vias: &[State]) -> impl Iterator<Item = Reply> {
    let staying = (call == Call::Label(SILENT)).then_some(Reply { via: None, target: from });
    let steps = vias.iter().flat_map(move |&via| {
        let steps = lts.steps_labelled(via, call.label()).iter();
        let fitting = steps.filter(move |&&step| Rules::Branching.call(via, step) == call);
        fitting.map(move |step| Reply { via: Some(via), target: step.target })
    });
    staying.into_iter().chain(steps)
}
