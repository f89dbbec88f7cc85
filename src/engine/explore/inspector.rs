//! What the states and steps of an explored system stand for.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::interner::Rows;
use super::lanes::ones;
use super::packing::Field;
use super::regions::Dispatcher;
use super::{Explored, Space, labeller};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::model::boolean::described;
use crate::model::compile::circuit::Term;
use crate::model::compile::{GroundMove, Place, Slot};
use crate::model::dialogue::{Outcome, Way};
use crate::model::language::value::Scalar;
use crate::model::lts::{Lts, State};

/// Works out again what the transition system does not keep.
pub struct Inspector<'a> {
    space: &'a Space<'a>,
    configurations: &'a Rows,
    dispatcher: Dispatcher<'a>,
}

/// What happens somewhere in an explored system.
pub struct Usage {
    /// For each `locution` declaration, whether it ever allows a move.
    pub is_used: Vec<bool>,
    /// The values of `state` that a move leads to, if the view shows them.
    pub entered: BTreeSet<Scalar>,
    /// For each state of the system, whether an `abort when` holds there.
    pub is_aborted: Vec<bool>,
}

impl Explored<'_> {
    /// A means to ask about its states.
    pub fn inspector(&self, budget: &Budget) -> Result<Inspector<'_>, Limit> {
        Inspector::new(&self.space, &self.configurations, budget)
    }
}

impl<'a> Inspector<'a> {
    pub(super) fn new(
        space: &'a Space<'a>,
        configurations: &'a Rows,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        Ok(Inspector { space, configurations, dispatcher: Dispatcher::new(space, budget)? })
    }

    /// The first move that leads from `source` to `target`, with a label that `is_wanted`.
    pub fn move_between(
        &mut self,
        source: State,
        target: State,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<&'a GroundMove> {
        let Inspector { space, configurations, .. } = *self;
        let lanes = self.dispatcher.evaluate_some(configurations.get(source));
        let mut reached = Vec::new();
        let found = lanes.compiled.moves.iter().find(|ground| {
            reached.clear();
            if lanes.bit(ground.guard, 0) {
                space.push_target(ground, lanes, 0, configurations.get(source), &mut reached);
            }
            reached == configurations.get(target)
                && is_wanted(&labeller::text(&space.lens, ground, lanes, 0))
        });
        found.ok_or_else(|| Error::internal("a transition has no move"))
    }

    /// The commitments that stand in `state`.
    pub fn outcome(&mut self, state: State) -> Outcome {
        let lanes = self.dispatcher.evaluate_some(self.configurations.get(state));
        let facts = lanes.compiled.facts.iter();
        facts.filter(|(_, holds)| lanes.bit(*holds, 0)).map(|(fact, _)| fact.clone()).collect()
    }

    /// The first way to make each step along `path`.
    pub(super) fn ways(&mut self, path: &[State]) -> Result<Vec<Way>> {
        let steps = path.iter().tuple_windows();
        steps.map(|(&from, &to)| Ok(self.move_between(from, to, |_| true)?.way())).collect()
    }

    /// Where a legal move leads from `source`. `lts` is the system that was explored.
    pub fn target(&mut self, lts: &Lts, source: State, way: &Way) -> Result<State> {
        let Inspector { space, configurations, .. } = *self;
        let lanes = self.dispatcher.evaluate_some(configurations.get(source));
        let mut moves = lanes.compiled.moves.iter();
        let mut reached = Vec::new();
        if let Some(ground) = moves.find(|it| (it.alternative, &it.made) == (way.0, &way.1)) {
            space.push_target(ground, lanes, 0, configurations.get(source), &mut reached);
        }
        let mut targets = lts.steps(source).iter().map(|step| step.target);
        targets
            .find(|&target| configurations.get(target) == reached)
            .ok_or_else(|| Error::internal("a move has no transition"))
    }

    /// The value of the variable `state`, if anything reads it.
    pub fn control_state(&self, state: State) -> Option<Scalar> {
        let Inspector { space, configurations, .. } = *self;
        let place = Place::Cell { variable: space.lens.protocol.state?, cell: 0 };
        let slot = space.compiled.slots.iter().position(|slot| slot.place == place)?;
        Some(space.packing.fields[slot].read(configurations.get(state)))
    }

    /// `name = value` for each cell that something reads, and the members of each set.
    pub fn variables(&self, state: State) -> Vec<String> {
        let Space { lens, compiled, packing, .. } = self.space;
        let text = |(slot, field): (&Slot, &Field)| {
            let (name, value) =
                (described(slot.place, lens).0, field.read(self.configurations.get(state)));
            let Place::Cell { variable, .. } = slot.place else {
                return (slot.place != Place::Last && value != 0).then_some(name);
            };
            let domain = &lens.protocol.variables[variable].domain;
            let value =
                domain.members.position(value).map(|_| lens.names.scalar_text(domain.sort, value));
            Some(format!("{name} = {}", value.as_deref().unwrap_or("none")))
        };
        compiled.slots.iter().zip(&packing.fields).filter_map(text).collect()
    }

    /// Looks at every state once.
    pub fn usage(&mut self, budget: &Budget) -> Result<Usage, Limit> {
        let Inspector { space, configurations, .. } = *self;
        let is_used = vec![false; space.lens.protocol.alternatives.len()];
        let mut usage = Usage { is_used, entered: BTreeSet::new(), is_aborted: Vec::new() };
        while usage.is_aborted.len() < configurations.len() {
            let rest = configurations.range(usage.is_aborted.len()..configurations.len());
            let lanes = self.dispatcher.evaluate_some(rest);
            let aborted = lanes.compiled.aborted;
            usage.is_aborted.extend((0..lanes.count()).map(|lane| lanes.bit(aborted, lane)));
            for ground in &lanes.compiled.moves {
                let legal = lanes.lanes(ground.guard);
                usage.is_used[ground.alternative] |= legal != 0;
                if let Some(state) = ground.state {
                    usage
                        .entered
                        .extend(ones(legal).map(|lane| lanes.value(Term::Num(state), lane)));
                }
            }
            budget.check()?;
        }
        Ok(usage)
    }
}
