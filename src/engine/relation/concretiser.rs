//! Concretisation: turns runs and attacker strategies over state numbers into dialogues.
//!
//! Every step of a protocol is made again on the reference semantics, which must give it the same
//! label, and must agree on where the dialogue can end and with what outcome.

use hashbrown::HashMap;
use itertools::Itertools;

use super::{Alternatives, Answer, Argument, Challenge, Gap, Witness};
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::engine::equivalence::attacker_strategy;
use crate::engine::equivalence::bisimulation::DistinguishingTrace;
use crate::engine::explore::Inspector;
use crate::engine::generation::Origin;
use crate::engine::utterance::{Utterance, Via};
use crate::model::dialogue::{Configuration, Lens, Outcome, View, outcome_texts};
use crate::model::lts::{END, Label, Pair, SILENT, Side, State, Step};

pub(super) struct Concretiser<'a> {
    origins: &'a [Origin<'a>; 2],
    inspectors: [Option<Inspector<'a>>; 2],
    pair: &'a Pair,
    view: View,
    pub budget: &'a Budget,
}

/// A state, and for a protocol the reference semantics's configuration there.
#[derive(Clone)]
pub(super) struct Position {
    pub state: State,
    configuration: Option<Configuration>,
}

impl<'a> Concretiser<'a> {
    pub fn new(
        origins: &'a [Origin<'a>; 2],
        pair: &'a Pair,
        view: View,
        budget: &'a Budget,
    ) -> Self {
        Concretiser { origins, inspectors: [None, None], pair, view, budget }
    }

    fn lens(&self, side: Side) -> Option<&'a Lens<'a>> {
        self.origins[side].explored().map(|explored| explored.lens())
    }

    fn inspector(&mut self, side: Side) -> Result<Option<&mut Inspector<'a>>> {
        if let (None, Some(explored)) = (&self.inspectors[side], self.origins[side].explored()) {
            self.inspectors[side] = Some(explored.inspector(self.budget)?);
        }
        Ok(self.inspectors[side].as_mut())
    }

    pub fn start(&self, side: Side) -> Position {
        Position {
            state: self.pair.initial(side),
            configuration: self.lens(side).map(|lens| lens.protocol.start()),
        }
    }

    /// Makes one step, and says what it is.
    pub fn step(&mut self, at: &mut Position, step: Step) -> Result<Utterance> {
        let (pair, side) = (self.pair, self.pair.side_of(at.state));
        let (origin, label) = (&self.origins[side], pair.lts().label(step.label));
        let (source, target) =
            (pair.local(std::mem::replace(&mut at.state, step.target)), pair.local(step.target));
        let mut utterance = Utterance::bare(label, label);
        if let Origin::Automaton(legend) = origin {
            utterance.state = Some(legend.names.name(target).into_owned());
            utterance.via = Some(Via::Target(target));
            if let Some((written, line)) = legend.step(source, label, target) {
                utterance.text = written.to_owned();
                utterance.location = line.map(|line| format!("{}:{line}", legend.file));
            }
        }
        if let (Origin::Protocol(subject, explored), Some(before), Some(inspector)) =
            (origin, &mut at.configuration, self.inspector(side)?)
        {
            let ground =
                inspector.move_between(source, target, |text| subject.spaced(text) == label)?;
            let (told, after) =
                Utterance::made(explored.lens(), before, ground.alternative, &ground.made)?;
            if subject.spaced(&told.label) != label {
                return Err(Error::internal(format!(
                    "the reference semantics does not give a step the label `{label}`"
                )));
            }
            utterance = Utterance { label: utterance.label, ..told };
            *before = after;
        }
        Ok(utterance)
    }

    /// Makes each of `steps`. A loop that marks termination is checked, and told as `END`.
    pub fn walk<'s>(
        &mut self,
        at: &mut Position,
        steps: impl IntoIterator<Item = &'s Step>,
    ) -> Result<Vec<Utterance>> {
        let tell = |&step: &Step| match step.is_termination(at.state) {
            true => self.ending(at).map(|_| Utterance::bare("END", "END")),
            false => self.step(at, step),
        };
        steps.into_iter().map(tell).collect()
    }

    /// Fails if the reference semantics has a move where an engine says that there is none.
    fn confirm_stuck(&self, at: &Position) -> Result<()> {
        let protocol = self.lens(self.pair.side_of(at.state)).map(|lens| lens.protocol);
        match protocol.zip(at.configuration.as_ref()).map(|(rules, now)| rules.successors(now)) {
            Some(Ok(successors)) if !successors.is_empty() => {
                Err(Error::internal("the reference semantics lets a stuck dialogue go on"))
            }
            _ => Ok(()),
        }
    }

    /// The outcome of a dialogue that an engine says can end here, if the view shows one.
    fn ending(&self, at: &Position) -> Result<Option<Outcome>> {
        let (Some(lens), Some(now)) = (self.lens(self.pair.side_of(at.state)), &at.configuration)
        else {
            return Ok(None);
        };
        if !lens.protocol.status(now).is_ok_and(|status| status.is_terminating()) {
            return Err(Error::internal("the reference semantics does not let a dialogue end"));
        }
        Ok(self.view.holdings.map(|_| lens.outcome(now)))
    }

    pub fn witness(&mut self, side: Side, steps: &[Step], ends: bool, gap: Gap) -> Result<Witness> {
        let mut at = self.start(side);
        let steps = self.walk(&mut at, steps)?;
        if matches!(gap, Gap::CannotStop(_)) {
            self.confirm_stuck(&at)?;
        }
        let outcome = if ends { self.ending(&at)? } else { None };
        let moves = steps.iter().filter(|utterance| !utterance.is_ending());
        let dialogue = moves.map(|utterance| utterance.text.clone()).collect();
        Ok(Witness { side, dialogue, outcome: outcome.as_ref().map(outcome_texts), steps, gap })
    }

    /// A terminating dialogue with `outcome`.
    pub fn terminating(
        &mut self,
        side: Side,
        steps: &[Step],
        outcome: &Outcome,
        gap: Gap,
    ) -> Result<Witness> {
        let witness = self.witness(side, steps, true, gap)?;
        if witness.outcome != Some(outcome_texts(outcome)) {
            return Err(Error::internal(
                "the reference semantics gives a dialogue another outcome",
            ));
        }
        Ok(witness)
    }

    pub fn distinguishing_trace(&mut self, run: &DistinguishingTrace) -> Result<Witness> {
        self.distinguishing_trace_as(run, false)
    }

    /// If `is_weak`, the other side's silent steps are not among what it can do instead.
    pub fn distinguishing_trace_as(
        &mut self,
        run: &DistinguishingTrace,
        is_weak: bool,
    ) -> Result<Witness> {
        let Some((last, earlier)) = run.steps.split_last() else {
            return Err(Error::internal("a run has no steps"));
        };
        let instead = self.alternatives(&run.others, last.label, is_weak)?;
        match last
            .is_termination(earlier.last().map_or(self.pair.initial(run.side), |step| step.target))
        {
            true => self.witness(run.side, earlier, true, Gap::CannotEnd(instead)),
            false => self.witness(run.side, &run.steps, false, Gap::CannotFollow(instead)),
        }
    }

    pub fn argument(
        &mut self,
        found: &[attacker_strategy::Challenge],
        same_dialogues: bool,
    ) -> Result<Argument> {
        let mut positions =
            HashMap::<usize, [Position; 2]>::from([(0, Side::BOTH.map(|side| self.start(side)))]);
        let mut challenges = Vec::new();
        for (number, &attacker_strategy::Challenge { states, side, step, ref answers }) in
            found.iter().enumerate()
        {
            let mut at = positions
                .remove(&number)
                .ok_or_else(|| Error::internal("a challenge follows from nothing"))?;
            let mut challenge = Challenge::new(side);
            if step.is_termination(states[side]) && answers.is_empty() {
                self.ending(&at[side])?;
            } else {
                challenge.step = Some(self.step(&mut at[side], step)?);
            }
            for answer in answers {
                let mut next = at.clone();
                let step = self.step(&mut next[side.other()], answer.step)?;
                challenge.answers.push(Answer {
                    alike: answer.alike,
                    defeat: answer.defeat,
                    ..Answer::new(step)
                });
                positions.extend(answer.defeat.map(|defeat| (defeat, next)));
            }
            challenge.instead = answers
                .is_empty()
                .then(|| self.alternatives(&[states[side.other()]], step.label, false))
                .transpose()?;
            challenges.push(challenge);
        }
        Ok(Argument { same_dialogues, challenges })
    }

    /// What one side can do from any of `states`, none of which has a step labelled `missing`.
    /// If `is_weak`, they include all that they reach silently, and silent steps are left out.
    pub fn alternatives(
        &mut self,
        states: &[State],
        missing: Label,
        is_weak: bool,
    ) -> Result<Alternatives> {
        let (pair, lts) = (self.pair, self.pair.lts());
        let steps = states.iter().flat_map(|&state| {
            lts.steps(state)
                .iter()
                .filter(move |step| !step.is_termination(state))
                .map(move |it| (it, state))
        });
        let steps = steps.filter(|it| !is_weak || it.0.label != SILENT);
        let steps = steps.unique_by(|it| it.0.label).sorted_by_key(|it| it.0.label);
        let (mut alternatives, listed) = Alternatives::most_like(
            if missing <= END { "" } else { lts.label(missing) },
            steps.map(|it| (lts.label(it.0.label).to_owned(), it)),
            states.iter().any(|&state| lts.is_terminating(state)),
        );
        if let (false, Some(&first)) = (self.view.moves || self.view.states, states.first())
            && let Some(lens) = self.lens(pair.side_of(first))
            && let Some(inspector) = self.inspector(pair.side_of(first))?
        {
            alternatives.commitments = Some(outcome_texts(&inspector.outcome(pair.local(first))));
            alternatives.reachable = listed
                .iter()
                .map(|(step, _)| outcome_texts(&inspector.outcome(pair.local(step.target))))
                .collect();
            for (step, source) in listed {
                let ground =
                    inspector
                        .move_between(pair.local(source), pair.local(step.target), |_| true)?;
                alternatives.moves.push(lens.protocol.vocabulary.move_text(&ground.made));
            }
        }
        Ok(alternatives)
    }
}
