//! Chooses the messages of a dialogue, so that it reaches what has been tried least.

use std::time::Instant;

use itertools::Itertools;

use super::Step;
use super::dialogue::Dialogue;
use super::sending::Draft;
use crate::base::error::Result;
use crate::model::language::bindings::sending::{Purpose, Template};
use crate::model::language::value::Value;

/// Something about a message that may be the cause of a fault. Templates go by their numbers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Feature {
    /// A move, without its keys.
    Move(usize, Vec<Value>),
    Template(usize),
    /// One with this form of identifier.
    Form(usize, usize),
    /// One straight after another, and whether that was still in flight.
    Pair(usize, usize, bool),
}

impl Dialogue<'_, '_> {
    /// Each round is longer than the one before, since a program may count what the model does not.
    pub fn explore(&mut self, round: usize, deadline: Instant) -> Result<()> {
        const FEWEST: usize = 40;
        const MOST: usize = 250;
        const MOST_IN_FLIGHT: usize = 12;
        let is_misplaced = |it: &Template| it.breaks.is_some();
        if round % 2 == 1 {
            self.try_one(is_misplaced, true)?;
        }
        // The first round takes the first of each choice.
        self.open(|dialogue, _| Ok(if round == 0 { 0 } else { dialogue.wire.random.u64(1..) }))?;
        let (mut in_flight, length) = (0, (FEWEST << round.min(8)).min(MOST));
        for sent in 0..length {
            if self.is_over || (sent >= FEWEST && Instant::now() >= deadline) {
                break;
            }
            if in_flight == 0 {
                let random = &mut self.wire.random;
                in_flight = if random.u8(..3) > 0 { 1 } else { random.usize(2..=MOST_IN_FLIGHT) };
            }
            in_flight -= 1;
            let is_free = |it: &Template| {
                matches!(it.purpose, Purpose::Ordinary | Purpose::Unsafe | Purpose::Illegal)
            };
            if !self.try_one(is_free, in_flight == 0)? {
                let before = self.past.len();
                self.settle()?;
                if self.past.len() == before {
                    break;
                }
            }
        }
        self.settle()?;
        for (template, _) in
            self.wire.templates(self.model).filter(|it| it.1.purpose == Purpose::Closing)
        {
            let seed = self.wire.random.u64(1..);
            if self.is_closing {
                self.try_one(is_misplaced, true)?;
            }
            if !self.is_over
                && let Some(draft) =
                    self.draft(Step { model: self.model, template, seed, waits: true })?
            {
                self.send(draft)?;
            }
        }
        Ok(())
    }

    /// Sends the most novel of some messages that fit here. Says whether there was one.
    fn try_one(&mut self, is_wanted: impl Fn(&Template) -> bool, waits: bool) -> Result<bool> {
        let mut best = None::<(_, Draft)>;
        let all = self
            .wire
            .templates(self.model)
            .filter(|it| is_wanted(it.1) && self.wire.is_permitted(it.1));
        for (template, _) in all.filter(|_| !self.is_over).collect_vec() {
            // Most of a template's choices may be illegal here.
            let seeds: [u64; 3] = std::array::from_fn(|_| self.wire.random.u64(1..));
            let mut drafts = seeds
                .into_iter()
                .map(|seed| self.draft(Step { model: self.model, template, seed, waits }));
            let Some(draft) = drafts.find_map(Result::transpose).transpose()? else { continue };
            let counts = self
                .features(&draft)
                .into_iter()
                .map(|it| self.wire.tried.get(&(self.model, it)).copied());
            let novelty: f64 = counts.map(|it| 1.0 / f64::from(1 + it.unwrap_or(0))).sum();
            let novelty = novelty * (1.0 + self.wire.random.f64());
            if best.as_ref().is_none_or(|it| novelty > it.0) {
                best = Some((novelty, draft));
            }
        }
        let Some((_, draft)) = best else { return Ok(false) };
        for feature in self.features(&draft) {
            *self.wire.tried.entry((self.model, feature)).or_default() += 1;
        }
        self.send(draft).map(|()| true)
    }

    fn features(&self, draft: &Draft) -> Vec<Feature> {
        let template = draft.step.template;
        let moves = draft.judged.iter().flat_map(|it| &it.moves).map(|made| {
            let parameters = &self.protocol.vocabulary.locutions[made.locution].parameters;
            let fixed = parameters.iter().zip(&made.arguments).filter(|it| it.0.openness.is_none());
            Feature::Move(made.locution, fixed.map(|it| it.1.clone()).collect())
        });
        let pair = self
            .ending
            .played
            .script
            .last()
            .map(|it| Feature::Pair(it.template, template, !it.waits));
        moves
            .chain([Feature::Template(template), Feature::Form(template, draft.form)])
            .chain(pair)
            .collect()
    }
}
