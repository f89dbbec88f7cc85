//! A space with its equivalent states merged.

use itertools::Itertools;

use super::script::Taken;
use super::space::{Space, steps_of};
use crate::base::diagnostic::counted;
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::engine::equivalence::classes::Classes;
use crate::model::lts::{Lts, State};
use crate::model::notion::Notion;

pub(super) struct Minimised<S> {
    whole: S,
    reachable: Vec<State>,
    classes: Classes,
    quotient: Lts,
    is_branching: bool,
}

impl<S: Space> Minimised<S> {
    /// `lts` has the states and steps of `whole`. The merging keeps all that `notion` sees.
    pub fn of(whole: S, lts: &Lts, notion: Notion, budget: &Budget) -> Result<Self> {
        let classes = Classes::respecting(notion, lts, budget)?;
        let quotient = classes.quotient(lts, budget)?;
        Ok(Minimised {
            whole,
            reachable: lts.reachable(),
            classes,
            quotient,
            is_branching: notion.is_weak(),
        })
    }

    /// What the members of a class are called, if they have few names.
    fn caption(&self, members: &[State]) -> Result<String> {
        const MEMBERS_AT_ONCE: usize = 256;
        let mut distinct = Vec::new();
        for some in members.chunks(MEMBERS_AT_ONCE) {
            distinct = distinct.into_iter().chain(self.whole.captions(some)?).unique().collect();
            if distinct.len() > 2 {
                return Ok(format!("{} or others", distinct[0]));
            }
        }
        Ok(distinct.join(" or "))
    }
}

impl<S: Space> Space for Minimised<S> {
    fn start(&self) -> State {
        self.classes.of(self.whole.start())
    }

    fn steps(&mut self, state: State) -> Result<Vec<(String, State)>> {
        Ok(steps_of(&self.quotient, state))
    }

    fn move_behind(&mut self, source: State, label: &str, target: State) -> Result<Option<String>> {
        for &member in self.reachable.iter().filter(|&&it| self.classes.of(it) == source) {
            let mut steps = self.whole.steps(member)?.into_iter();
            if let Some((_, after)) =
                steps.find(|it| it.0 == label && self.classes.of(it.1) == target)
            {
                return self.whole.move_behind(member, label, after);
            }
        }
        Ok(None)
    }

    fn variables(&self, states: &[State]) -> Result<Vec<String>> {
        const MOST_MEMBERS: usize = 256;
        let members =
            self.reachable.iter().copied().filter(|&it| states.contains(&self.classes.of(it)));
        let members = members.take(MOST_MEMBERS + 1).collect_vec();
        self.whole.variables(if members.len() > MOST_MEMBERS { &[] } else { &members })
    }

    fn is_terminating(&self, state: State) -> bool {
        self.quotient.is_terminating(state)
    }

    fn captions(&self, states: &[State]) -> Result<Vec<String>> {
        let members =
            |class| self.reachable.iter().copied().filter(move |&it| self.classes.of(it) == class);
        states.iter().map(|&class| self.caption(&members(class).collect_vec())).collect()
    }

    fn trace(&mut self, dialogue: &[&Taken]) -> Result<Vec<State>> {
        Ok(self.whole.trace(dialogue)?.into_iter().map(|state| self.classes.of(state)).collect())
    }

    fn description(&self) -> String {
        let classes = self.reachable.iter().map(|&state| self.classes.of(state)).unique().count();
        let sense = if self.is_branching { "branching bisimulation" } else { "bisimulation" };
        let states = counted(self.reachable.len(), "state");
        match classes < self.reachable.len() {
            true => format!("{states}, minimised to {classes} by {sense}"),
            false => format!("{states}, minimal by {sense}"),
        }
    }
}
