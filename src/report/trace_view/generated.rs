//! An input with its state space generated.

use itertools::Itertools;

use super::script::Taken;
use super::space::{Space, common, steps_of};
use crate::base::diagnostic::counted;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::engine::equivalence::minimise::minimise;
use crate::engine::explore::Explored;
use crate::engine::generation::{Origin, StateSpace};
use crate::engine::schedule::state_space;
use crate::model::dialogue::{Lens, Outcome, View};
use crate::model::input::Input;
use crate::model::language::Protocol;
use crate::model::language::value::Scalar;
use crate::model::lts::{Lts, State};
use crate::model::notion::Notion;
use crate::model::observed::{Abstraction, Body, Subject};
use crate::report::drawing::{Drawing, MAX_STATES, too_many_states};

pub(super) struct Generated<'a> {
    subject: &'a Subject,
    pub lts: Lts,
    pub explored: Option<Explored<'a>>,
    /// If generation was cut short, how many steps of every run it has.
    pub depth: Option<usize>,
    budget: &'a Budget,
}

impl<'a> Generated<'a> {
    /// An automaton as a whole; a protocol up to soon after `enough` states.
    pub fn of(subject: &'a Subject, view: View, enough: usize, budget: &'a Budget) -> Result<Self> {
        if let Body::Automaton { lts, .. } = &subject.body {
            budget.reserve(16 * lts.step_count())?;
        }
        let StateSpace { lts, origin, depth } = state_space(subject.system(view)?, enough, budget)?;
        let explored = match origin {
            Origin::Protocol(_, explored) => Some(*explored),
            Origin::Automaton(_) => None,
        };
        Ok(Generated { subject, lts, explored, depth, budget })
    }
}

/// A protocol's `state` and its commitments, as far as each is known.
pub(super) fn caption(
    protocol: &Protocol,
    state: Option<Scalar>,
    outcome: Option<Outcome>,
) -> String {
    let lens = Lens::new(protocol, View { states: true, ..View::MOVES });
    let state = state.and_then(|state| lens.state_name(state)).map(str::to_owned);
    state.into_iter().chain(outcome.map(|it| format!("{{{}}}", it.iter().join(", ")))).join(" ")
}

impl Space for &Generated<'_> {
    fn start(&self) -> State {
        self.lts.initial()
    }

    fn steps(&mut self, state: State) -> Result<Vec<(String, State)>> {
        Ok(steps_of(&self.lts, state))
    }

    fn move_behind(&mut self, source: State, label: &str, target: State) -> Result<Option<String>> {
        let explored = self.explored.as_ref().filter(|it| label == "tau" || !it.lens().view.moves);
        let Some(explored) = explored else { return Ok(None) };
        let ground =
            explored.inspector(self.budget)?.move_between(source, target, |it| it == label);
        Ok(ground.ok().map(|it| explored.lens().names.move_text(&it.made)))
    }

    fn variables(&self, states: &[State]) -> Result<Vec<String>> {
        let Some(explored) = &self.explored else { return Ok(Vec::new()) };
        let inspector = explored.inspector(self.budget)?;
        Ok(common(states.iter().map(|&state| inspector.variables(state))))
    }

    fn is_terminating(&self, state: State) -> bool {
        self.lts.is_terminating(state)
    }

    fn captions(&self, states: &[State]) -> Result<Vec<String>> {
        let Some(explored) = &self.explored else {
            let Body::Automaton { names, .. } = &self.subject.body else { return Ok(Vec::new()) };
            return Ok(states.iter().map(|&state| names.name(state).into_owned()).collect());
        };
        let (lens, mut inspector) = (explored.lens(), explored.inspector(self.budget)?);
        let caption = |&state: &State| {
            let outcome = lens.view.holdings.map(|_| inspector.outcome(state));
            caption(lens.protocol, inspector.control_state(state), outcome)
        };
        Ok(states.iter().map(caption).collect())
    }

    fn trace(&mut self, dialogue: &[&Taken]) -> Result<Vec<State>> {
        let mut inspector =
            self.explored.as_ref().map(|it| it.inspector(self.budget)).transpose()?;
        let mut state = self.start();
        let after = |taken: &&Taken| {
            state = match (taken, &mut inspector) {
                (Taken::Move(way), Some(inspector)) => inspector.target(&self.lts, state, way)?,
                (Taken::Target(target), None) => *target,
                _ => return Err(Error::internal("a step is of another kind of input")),
            };
            Ok(state)
        };
        dialogue.iter().map(after).collect()
    }

    fn description(&self) -> String {
        counted(self.lts.state_count(), "state")
    }
}

/// The picture that `export --to svg` writes: of the whole input, or of its minimum for `notion`.
pub fn picture(
    input: Input,
    view: View,
    abstraction: &Abstraction,
    notion: Option<Notion>,
    budget: &Budget,
) -> Result<Drawing> {
    let subject = Subject::new(input, &Default::default(), abstraction)?;
    subject.check_view(view)?;
    let generated =
        &Generated::of(&subject, view, notion.map_or(MAX_STATES, |_| usize::MAX), budget)?;
    let numbers = |states: &[State]| states.iter().map(State::to_string).collect_vec();
    match notion {
        Some(notion) => {
            Drawing::of(&minimise(&generated.lts, notion, budget)?, |states| Ok(numbers(states)))
        }
        None if generated.depth.is_some() => Err(too_many_states()),
        None => Drawing::of(&generated.lts, |states| {
            let captions = generated.captions(states)?.into_iter().zip(numbers(states));
            Ok(captions
                .map(|(caption, number)| if caption.is_empty() { number } else { caption })
                .collect())
        }),
    }
}
