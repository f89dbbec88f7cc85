//! Systems made from another: its quotient, its reverse and its reachable part.

use itertools::Itertools;

use super::{Lts, SILENT, STATES_TO_PREFETCH, State, Step};
use crate::base::limits::{Budget, Limit};

impl Lts {
    /// The silent transitions that leave `state`.
    #[inline]
    pub(crate) fn silent_steps(&self, state: State) -> &[Step] {
        let steps = self.steps(state);
        &steps[..steps.partition_point(|step| step.label == SILENT)]
    }

    /// Whether `state` has a silent step to itself.
    pub(crate) fn has_silent_loop(&self, state: State) -> bool {
        self.silent_steps(state).binary_search_by_key(&state, |step| step.target).is_ok()
    }

    /// A system with the same labels and no states yet. Its first state will be the initial one.
    pub(crate) fn without_states(&self) -> Lts {
        Lts { initial: 0, first_step: vec![0], steps: Vec::new(), labels: self.labels.clone() }
    }

    /// Adds the next state, with the steps that it takes out of `row`.
    pub(crate) fn push_state(&mut self, row: &mut Vec<Step>) {
        row.sort_unstable_by_key(|step| u64::from(step.label) << 32 | u64::from(step.target));
        self.steps.extend(row.drain(..).dedup());
        self.first_step.push(self.steps.len() as u32);
    }

    /// One state for each of `count` classes, with the steps of all its members.
    /// A silent step within a class is kept only if `keeps_loop` says so of its source.
    pub(crate) fn quotient(
        &self,
        class: &[u32],
        count: usize,
        keeps_loop: impl Fn(State) -> bool,
        budget: &Budget,
    ) -> Result<Lts, Limit> {
        const NONE: State = State::MAX;
        budget.reserve(8 * self.step_count() + 12 * self.state_count())?;
        let (mut first, mut next) = (vec![NONE; count], vec![NONE; self.state_count()]);
        for state in self.states() {
            next[state as usize] =
                std::mem::replace(&mut first[class[state as usize] as usize], state);
        }
        let mut quotient = Lts { initial: class[self.initial as usize], ..self.without_states() };
        let (mut row, mut meter) = (Vec::new(), budget.meter("merging states"));
        for (own, mut member) in (0..).zip(first.iter().copied()) {
            if (own as usize).is_multiple_of(STATES_TO_PREFETCH) {
                let ahead = first[own as usize..].iter().take(STATES_TO_PREFETCH).copied();
                self.prefetch(&ahead.filter(|&state| state != NONE).collect_vec(), class);
            }
            while member != NONE {
                meter.spend(1 + self.steps(member).len())?;
                let steps = self.steps(member).iter();
                row.extend(
                    steps.map(|&step| Step { target: class[step.target as usize], ..step }).filter(
                        |&step| step != Step { label: SILENT, target: own } || keeps_loop(member),
                    ),
                );
                member = next[member as usize];
            }
            quotient.push_state(&mut row);
        }
        Ok(quotient)
    }

    /// The same system with every transition turned round.
    pub(crate) fn reversed(&self, budget: &Budget) -> Result<Lts, Limit> {
        budget.reserve(8 * self.step_count() + 4 * self.state_count())?;
        let mut first_step = vec![0u32; self.state_count() + 1];
        self.steps.iter().for_each(|step| first_step[step.target as usize] += 1);
        for state in 1..first_step.len() {
            first_step[state] += first_step[state - 1];
        }
        let mut steps = vec![Step::default(); self.step_count()];
        for source in self.states().rev() {
            for step in self.steps(source) {
                let place = &mut first_step[step.target as usize];
                *place -= 1;
                steps[*place as usize] = Step { label: step.label, target: source };
            }
        }
        budget.check()?;
        for (&start, &end) in first_step.iter().tuple_windows() {
            steps[start as usize..end as usize].sort_unstable();
        }
        Ok(Lts { first_step, steps, ..self.without_states() })
    }

    /// The states that a run can reach, numbered from the initial one, nearest first.
    pub fn reachable_part(&self) -> Lts {
        let (order, mut number) = (self.reachable(), vec![0; self.state_count()]);
        (0..).zip(&order).for_each(|(new, &old)| number[old as usize] = new);
        let (mut part, mut row) = (self.without_states(), Vec::new());
        for &state in &order {
            let steps = self.steps(state).iter();
            row.extend(steps.map(|&step| Step { target: number[step.target as usize], ..step }));
            part.push_state(&mut row);
        }
        part
    }
}
