//! Concretises what was found on a quotient, over the user's own states and moves.

use itertools::Itertools;

use super::concretiser::{Concretiser, Position};
use super::{Answer, Challenge, Gap, Witness};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Meter};
use crate::engine::equivalence::classes::Reduced;
use crate::engine::equivalence::game::{Reply, Rules, Stand, Win};
use crate::engine::equivalence::inclusion::{Difference, Fault, Futures};
use crate::engine::equivalence::routes::Route;
use crate::engine::equivalence::subsets::Subsets;
use crate::engine::utterance::Utterance;
use crate::model::lts::{Label, SILENT, Side, State, Step};
use crate::model::notion::Notion;

fn lost() -> Error {
    Error::internal("a step of the reduced system stands for none of the input")
}

impl Concretiser<'_> {
    /// A run up to its fault, with what the other side does instead.
    pub(super) fn difference(
        &mut self,
        reduced: &Reduced<'_>,
        notion: Notion,
        &Difference { side, ref steps, fault }: &Difference,
    ) -> Result<Witness> {
        let (pair, is_weak, mut steps) = (reduced.pair, notion.is_weak(), steps.clone());
        let (lts, state) = (pair.lts(), steps.last().map_or(pair.initial(side), |s| s.target));
        let mut subsets = Subsets::new(lts, is_weak, self.budget);
        let mut others = subsets.of([pair.initial(side.other())])?;
        let mut followed = 0;
        for step in &steps {
            if !is_weak || step.label != SILENT {
                others = subsets.after(others, step.label)?;
            }
            followed += usize::from(!subsets.members(others).is_empty());
        }
        let ends = matches!(fault, Fault::Step(step) if step.is_termination(state));
        let others = subsets.members(others).clone();
        let gap = match fault {
            Fault::Step(step) if others.is_empty() => {
                steps.extend((!ends).then_some(step));
                Gap::CannotReachEnd { followed }
            }
            Fault::Step(step) if ends => {
                Gap::CannotEnd(self.alternatives(&others, step.label, is_weak)?)
            }
            Fault::Step(step) => {
                steps.push(step);
                Gap::CannotFollow(self.alternatives(&others, step.label, is_weak)?)
            }
            Fault::Stuck => Gap::CannotStop(self.alternatives(&others, SILENT, is_weak)?),
            Fault::Refusal => {
                let mut refused = Vec::new();
                for &other in
                    others.iter().filter(|&&it| !is_weak || lts.silent_steps(it).is_empty())
                {
                    let mut offered = lts.steps(other).iter().map(|step| step.label);
                    if !offered.clone().any(|label| refused.contains(&label)) {
                        refused.extend(offered.find(|&l| lts.steps_labelled(state, l).is_empty()));
                    }
                }
                refused.sort_unstable();
                Gap::CannotRefuse { refused: lts.texts(&refused) }
            }
            Fault::Divergence => {
                let lasso = reduced.lasso(state, None, &mut subsets.meter)?.ok_or_else(lost)?;
                let cycle = 1 + lasso.after.len();
                steps.extend(lasso.before.into_iter().chain(lasso.step).chain(lasso.after));
                Gap::CannotDiverge { cycle }
            }
            Fault::Future => {
                let classes = others.iter().map(|&other| reduced.classes.of(other));
                let futures = Futures::new(reduced, self.budget)?.impossible(
                    reduced.classes.of(state),
                    &classes.sorted().dedup().collect_vec(),
                )?;
                Gap::CannotRuleOut { futures: futures.iter().map(|it| lts.texts(it)).collect() }
            }
        };
        self.witness(side, &steps, ends, gap)
    }

    /// The start of the tree that unfolds from `start`, where `win_at` gives each challenge.
    pub(super) fn strategy(
        &mut self,
        reduced: &Reduced<'_>,
        rules: Rules<'_>,
        start: Stand,
        mut win_at: impl FnMut(Stand) -> Result<Win>,
        effort: &Budget,
    ) -> Result<Vec<Challenge>> {
        const MOST_STEPS: usize = 5000;
        const MOST_ANSWERS: usize = 50;
        // Once answers are left out the argument is only a sample, and a small one says as much.
        const STEPS_OF_A_SAMPLE: usize = 200;
        const ANSWERS_OF_A_SAMPLE: usize = 4;
        let (mut is_sample, mut has_won_a_line) = (false, false);
        let (mut challenges, mut told) = (Vec::<Challenge>::new(), 0);
        let mut meter = effort.meter("explaining");
        let mut pending =
            vec![(start, Side::BOTH.map(|side| self.start(side)), None::<(usize, usize)>)];
        while let Some((stand, before, origin)) = pending.pop() {
            let most = if is_sample && has_won_a_line { STEPS_OF_A_SAMPLE } else { MOST_STEPS };
            if told >= most {
                break;
            }
            let win = match win_at(stand) {
                Err(Error::Limit(_)) if !challenges.is_empty() => break,
                win => win?,
            };
            let (position, is_cut) = (challenges.len(), win.replies.len() > MOST_ANSWERS);
            let listed = if is_cut { ANSWERS_OF_A_SAMPLE } else { win.replies.len() };
            is_sample |= is_cut;
            has_won_a_line |= listed == 0;
            if let Some((earlier, answer)) = origin {
                challenges[earlier].answers[answer].defeat = Some(position);
            }
            let (side, other, mut after) = (win.side, win.side.other(), before.clone());
            let is_endless = win.step.is_some_and(|it| rules.is_divergence(stand.0[side], it));
            // To hand over is to stay in place, and the replies to it are silent.
            let step = win.step.unwrap_or(Step { label: SILENT, target: stand.0[side] });
            let play = Play { reduced, rules, label: step.label, is_endless };
            let own = Reply { via: win.step.map(|_| stand.0[side]), target: step.target };
            let route = play.route(before[side].state, own, &mut meter)?;
            let mut challenge = Challenge {
                before: self.walk(&mut after[side], &route.before)?,
                step: self.walk(&mut after[side], &route.step)?.pop().filter(|s| !s.is_ending()),
                after: self.walk(&mut after[side], &route.after)?,
                is_endless,
                hands_over: win.step.is_none(),
                more_answers: win.replies.len() - listed,
                ..Challenge::new(side)
            };
            told += 1 + route.before.len() + route.after.len();
            let first_pending = pending.len();
            for &(reply, defeat) in &win.replies[..listed] {
                let route = play.route(before[other].state, reply, &mut meter)?;
                told += 1 + route.before.len() + route.after.len();
                let next = defeat.0;
                let goes_back = (next[side], next[other]) != (step.target, reply.target);
                let (answer, [midway, end]) = self.answer(before[other].clone(), &route)?;
                let mut at = if goes_back { before.clone() } else { after.clone() };
                at[other] = if goes_back { midway } else { end };
                pending.push((defeat, at, Some((position, challenge.answers.len()))));
                challenge.answers.push(Answer { goes_back, ..answer });
            }
            pending[first_pending..].reverse();
            if win.replies.is_empty() && !is_endless {
                let is_weak = rules.is_weak();
                let mut subsets = Subsets::new(reduced.pair.lts(), is_weak, self.budget);
                let others = subsets.of([before[other].state])?;
                challenge.instead =
                    Some(self.alternatives(subsets.members(others), step.label, is_weak)?);
            }
            challenges.push(challenge);
        }
        Ok(challenges)
    }

    /// Also gives where the route stands before its step, and at its end.
    fn answer(&mut self, mut at: Position, route: &Route) -> Result<(Answer, [Position; 2])> {
        let before = self.walk(&mut at, &route.before)?;
        let midway = at.clone();
        let step = self.walk(&mut at, &route.step)?.pop().unwrap_or_else(Utterance::nothing);
        let after = self.walk(&mut at, &route.after)?;
        Ok((Answer { before, after, ..Answer::new(step) }, [midway, at]))
    }
}

/// One challenge on the quotient.
struct Play<'a> {
    reduced: &'a Reduced<'a>,
    rules: Rules<'a>,
    label: Label,
    is_endless: bool,
}

impl Play<'_> {
    /// The steps from `from` that make the challenge or one reply to it.
    fn route(&self, from: State, reply: Reply, meter: &mut Meter<'_>) -> Result<Route> {
        let (reduced, wanted) = (self.reduced, Step { label: self.label, target: reply.target });
        let route = match (reply.via, self.rules.is_weak()) {
            (Some(via), _) if self.is_endless => reduced.lasso(from, Some(via), meter)?,
            (Some(via), _) => reduced.route(from, via, wanted, meter)?,
            (None, false) => reduced.route(from, reduced.classes.of(from), wanted, meter)?,
            (None, true) => reduced.weak_route(from, wanted.label, wanted.target, meter)?,
        };
        route.ok_or_else(lost)
    }
}
