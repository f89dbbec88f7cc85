//! A protocol's configurations, worked out by the reference semantics as they are asked for.

use hashbrown::HashMap;
use itertools::Itertools;

use super::generated::caption;
use super::script::Taken;
use super::space::{Space, common};
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::model::dialogue::{Conduct, Configuration, Fault, Lens, Recall};
use crate::model::language::Move;
use crate::model::language::value::Value;
use crate::model::lts::{Builder, END, Labels, Lts, State, Step};
use crate::model::observed::Subject;

pub(super) struct Unfolding<'a> {
    subject: &'a Subject,
    lens: Lens<'a>,
    /// If only the dialogues of one agent's strategy count: that, and the values of its facts.
    strategy: Option<(Conduct<'a>, &'a [bool])>,
    recall: Recall<'a>,
    configurations: Vec<Configuration>,
    numbers: HashMap<Configuration, State>,
    /// A move for each step so far whose label does not show it.
    unseen_moves: HashMap<(State, String, State), Move>,
    budget: &'a Budget,
}

impl<'a> Unfolding<'a> {
    pub fn new(
        subject: &'a Subject,
        lens: Lens<'a>,
        strategy: Option<(Conduct<'a>, &'a [bool])>,
        budget: &'a Budget,
    ) -> Self {
        let (start, recall) = (lens.protocol.start(), Recall::of(lens.protocol));
        let (configurations, numbers) = (vec![start.clone()], HashMap::from([(start, 0)]));
        let unseen_moves = HashMap::new();
        Unfolding { subject, lens, strategy, recall, configurations, numbers, unseen_moves, budget }
    }

    fn number(&mut self, now: Configuration) -> State {
        let mut identity = now.clone();
        // A strategy may read more of the last move than its protocol does.
        if self.strategy.is_none() {
            identity = self.recall.identity(identity);
        }
        *self.numbers.entry(identity).or_insert_with(|| {
            self.configurations.push(now);
            self.configurations.len() as State - 1
        })
    }

    /// The whole system, unless it has more than `most` states.
    pub fn generate(&mut self, most: usize) -> Result<Option<Lts>> {
        let (mut builder, mut labels, mut source) = (Builder::default(), Labels::default(), 0);
        while (source as usize) < self.configurations.len() {
            if self.configurations.len() > most {
                return Ok(None);
            }
            let end = self.is_terminating(source).then_some(Step { label: END, target: source });
            let steps = self.steps(source)?.into_iter();
            builder.push_state(
                steps.map(|(text, target)| Step { label: labels.intern(&text), target }).chain(end),
            );
            source += 1;
        }
        Ok(Some(builder.finish(0, &labels)))
    }
}

impl Space for Unfolding<'_> {
    fn start(&self) -> State {
        0
    }

    fn steps(&mut self, state: State) -> Result<Vec<(String, State)>> {
        self.budget.check()?;
        let (protocol, now) = (self.lens.protocol, self.configurations[state as usize].clone());
        let successors = || -> Result<_, Fault> {
            let Some((conduct, facts)) = self.strategy else { return protocol.successors(&now) };
            let scene = conduct.scene(&now)?;
            Ok(conduct.continuations(facts, &now, &scene)?.into_iter().cloned().collect())
        };
        let successors = successors().map_err(|fault| fault.reached_by(protocol, &[]))?;
        let steps = successors.into_iter().map(|next| {
            let label = self.lens.label(&now, &next.after);
            let target = self.number(next.after);
            if label == "tau" || !self.lens.view.moves {
                self.unseen_moves.entry((state, label.clone(), target)).or_insert(next.made);
            }
            (self.subject.spaced(&label).into_owned(), target)
        });
        Ok(steps.unique().collect())
    }

    fn move_behind(&mut self, source: State, label: &str, target: State) -> Result<Option<String>> {
        let made = self.unseen_moves.get(&(source, label.to_owned(), target));
        Ok(made.map(|it| self.lens.names.move_text(it)))
    }

    fn variables(&self, states: &[State]) -> Result<Vec<String>> {
        let texts = |&state: &State| {
            self.lens.protocol.variable_texts(&self.configurations[state as usize])
        };
        Ok(common(states.iter().map(texts)))
    }

    fn is_terminating(&self, state: State) -> bool {
        let status = self.lens.protocol.status(&self.configurations[state as usize]);
        !self.subject.abstraction.ignore_end && status.is_ok_and(|status| status.is_terminating())
    }

    fn captions(&self, states: &[State]) -> Result<Vec<String>> {
        let Lens { protocol, view, .. } = self.lens;
        let caption = |&state: &State| {
            let now = &self.configurations[state as usize];
            let state = match protocol.state.map(|state| &now.variables[state][0]) {
                Some(&Value::One(state)) => Some(state),
                _ => None,
            };
            caption(protocol, state, view.holdings.map(|_| self.lens.outcome(now)))
        };
        Ok(states.iter().map(caption).collect())
    }

    fn trace(&mut self, dialogue: &[&Taken]) -> Result<Vec<State>> {
        let (protocol, mut now) = (self.lens.protocol, self.lens.protocol.start());
        let after = |taken: &&Taken| {
            let Taken::Move((alternative, made)) = taken else {
                return Err(Error::internal("a protocol's step is not a move"));
            };
            now = protocol.follow(&now, *alternative, made)?;
            Ok(self.number(now.clone()))
        };
        dialogue.iter().map(after).collect()
    }

    fn description(&self) -> String {
        "too large to list, and so not minimised".to_owned()
    }
}
