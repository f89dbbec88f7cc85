//! Which moves are legal, where they lead, and when a dialogue is over.

use std::collections::BTreeSet;

use super::{Configuration, Evaluator, Fault, Refusal};
use crate::model::language::evaluation::{Situation, triggered};
use crate::model::language::protocol::{Alternative, Ending, Expr, Rule, Turns};
use crate::model::language::value::{Scalar, Value};
use crate::model::language::{Move, Protocol};

/// Whether a dialogue is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It cannot end here. It goes on, or is stuck if no move is legal.
    Open,
    /// It can end normally here, or go on if a move is legal.
    MayEnd,
    /// An `end when` holds.
    Ended,
    /// An `abort when` holds.
    Aborted,
}

impl Status {
    /// Whether the dialogue can end normally here.
    pub fn is_terminating(self) -> bool {
        matches!(self, Status::MayEnd | Status::Ended)
    }

    /// Whether no move is legal, whatever the locutions say.
    pub fn is_over(self) -> bool {
        matches!(self, Status::Ended | Status::Aborted)
    }
}

/// One way to make a move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Successor {
    /// The move.
    pub made: Move,
    /// The position in [`Protocol::alternatives`] of the declaration that allows it.
    pub alternative: usize,
    /// Where it leads.
    pub after: Configuration,
}

impl Protocol {
    /// The configuration before the first move.
    pub(crate) fn start(&self) -> Configuration {
        Configuration {
            stores: vec![BTreeSet::new(); self.vocabulary.agents.len()],
            variables: self
                .variables
                .iter()
                .map(|variable| vec![variable.initial.clone(); variable.cell_count()])
                .collect(),
            last: None,
        }
    }

    /// Whether the dialogue is over in `now`. Only an automaton can end before the first move.
    pub(crate) fn status(&self, now: &impl Situation) -> Result<Status, Fault> {
        Ok(if let Some(over) = self.final_status(now)? {
            over
        } else if (now.has_begun() || self.vocabulary.has_labels())
            && (self.ends(Ending::MayEnd, now)?
                || (!self.rules.is_empty()
                    && self.rule_after(now.last()?).is_some_and(|(rule, _)| rule.may_stop)))
        {
            Status::MayEnd
        } else {
            Status::Open
        })
    }

    /// The status, if it leaves no move legal.
    pub(crate) fn final_status(&self, now: &impl Situation) -> Result<Option<Status>, Fault> {
        Ok(if !now.has_begun() {
            None
        } else if self.ends(Ending::Abort, now)? {
            Some(Status::Aborted)
        } else {
            self.ends(Ending::End, now)?.then_some(Status::Ended)
        })
    }

    fn ends(&self, kind: Ending, now: &impl Situation) -> Result<bool, Fault> {
        Evaluator::new(self, None, Vec::new()).any_is(true, self.endings(kind), now)
    }

    /// Every way to go on from `now`, by declaration, then speaker, then arguments.
    pub(crate) fn successors(&self, now: &Configuration) -> Result<Vec<Successor>, Fault> {
        let mut successors = Vec::new();
        if self.status(now)?.is_over() {
            return Ok(successors);
        }
        let rule = self.rule_in_force(now);
        let is_listed = |locution| {
            rule.as_ref().is_none_or(|(it, _)| it.replies.iter().any(|r| r.head.admits(locution)))
        };
        let declarations = self.alternatives_in(self.state_of(now));
        for (alternative, declared) in
            declarations.filter(|(_, it)| it.anytime || is_listed(it.locution))
        {
            for made in self.vocabulary.moves_of(declared.locution) {
                if let Ok(after) = self.attempt(declared, &made, now, rule.as_ref())? {
                    successors.push(Successor { made, alternative, after });
                }
            }
        }
        Ok(successors)
    }

    /// Every way to make one move from `now`, or else the refusal of the declaration that came nearest.
    pub(crate) fn make(
        &self,
        made: &Move,
        now: &Configuration,
    ) -> Result<Result<Vec<Successor>, Refusal>, Fault> {
        let (mut successors, mut nearest) = (Vec::new(), Refusal::Over);
        if self.status(now)?.is_over() {
            return Ok(Err(nearest));
        }
        let rule = self.rule_in_force(now);
        for (alternative, declared) in self.alternatives_in(self.state_of(now)) {
            if declared.locution == made.locution {
                match self.attempt(declared, made, now, rule.as_ref())? {
                    Ok(after) => {
                        successors.push(Successor { made: made.clone(), alternative, after })
                    }
                    Err(refusal) => nearest = nearest.max(refusal),
                }
            }
        }
        if successors.is_empty() && nearest == Refusal::Over {
            // Each of its declarations is for other states.
            let declarations = self.alternatives.iter().filter(|it| it.locution == made.locution);
            let refusals =
                declarations.filter_map(|it| Some(Refusal::From(it.from.as_ref()?.span)));
            nearest = refusals.fold(nearest, Refusal::max);
        }
        Ok(if successors.is_empty() { Err(nearest) } else { Ok(successors) })
    }

    fn state_of(&self, now: &Configuration) -> Option<Scalar> {
        now.variables[self.state?][0].members().next()
    }

    /// Where one declaration of its locution takes a move from `now`, or why it does not allow it.
    pub(crate) fn make_by(
        &self,
        alternative: usize,
        made: &Move,
        now: &Configuration,
    ) -> Result<Result<Configuration, Refusal>, Fault> {
        if self.status(now)?.is_over() {
            return Ok(Err(Refusal::Over));
        }
        self.attempt(&self.alternatives[alternative], made, now, self.rule_in_force(now).as_ref())
    }

    /// The rule whose left side matches the last move, with the values that it binds.
    pub(crate) fn rule_in_force(&self, now: &Configuration) -> Option<(&Rule, Vec<Value>)> {
        self.rule_after(now.last.as_ref())
    }

    /// The same for one move, or for the start.
    pub(crate) fn rule_after(&self, last: Option<&Move>) -> Option<(&Rule, Vec<Value>)> {
        self.rules_for(last.map(|last| last.locution))
            .find_map(|rule| Some((rule, triggered(self, &rule.trigger, last)?)))
    }

    /// Whether `turns` lets `speaker` follow the agent who spoke last.
    pub(crate) fn has_turn(&self, speaker: Scalar, previous: Option<Scalar>) -> bool {
        match self.turns {
            Turns::Free => true,
            Turns::Alternate => previous != Some(speaker),
            Turns::Rotate => {
                speaker
                    == previous.map_or(0, |previous| {
                        (previous + 1) % self.vocabulary.agents.len() as Scalar
                    })
            }
        }
    }

    fn attempt(
        &self,
        declared: &Alternative,
        made: &Move,
        now: &Configuration,
        rule: Option<&(&Rule, Vec<Value>)>,
    ) -> Result<Result<Configuration, Refusal>, Fault> {
        let during = |fault| Fault { during: Some(Box::new(made.clone())), ..fault };
        let mut body = Evaluator::new(self, Some(made.speaker), made.arguments.clone());
        if let Some(refusal) = self
            .refusal(declared, &declared.conditions, made, now, rule, &mut body)
            .map_err(during)?
        {
            return Ok(Err(refusal));
        }
        let mut after = now.clone();
        body.run(&declared.effects, &mut after).map_err(during)?;
        after.last = Some(made.clone());
        body.locals.clear();
        body.run(&self.after, &mut after).map_err(during)?;
        Ok(Ok(after))
    }

    /// The first of a declaration's tests that a move fails, with `conditions` as the last ones.
    pub(crate) fn refusal(
        &self,
        declared: &Alternative,
        conditions: &[Expr],
        made: &Move,
        now: &impl Situation,
        rule: Option<&(&Rule, Vec<Value>)>,
        body: &mut Evaluator<'_>,
    ) -> Result<Option<Refusal>, Fault> {
        if let Some(from) = &declared.from
            && !body.truth(from, now)?
        {
            return Ok(Some(Refusal::From(from.span)));
        }
        if !declared.anytime {
            if self.turns != Turns::Free
                && !self.has_turn(made.speaker, now.last()?.map(|last| last.speaker))
            {
                return Ok(Some(Refusal::Turns));
            }
            if let Some((rule, bound)) = rule {
                let mut replies = Evaluator::new(self, None, bound.clone());
                if !any(&rule.replies, |reply| replies.matches(reply, Some(made), now))? {
                    return Ok(Some(Refusal::Rule(rule.span)));
                }
            }
        }
        if let (Some(first), Some(last)) = (declared.by.first(), declared.by.last())
            && !is_among_by(declared, made, now, body)?
        {
            return Ok(Some(Refusal::By(first.span.to(last.span))));
        }
        for condition in conditions {
            if !body.truth(condition, now)? {
                return Ok(Some(Refusal::When(condition.span)));
            }
        }
        Ok(None)
    }
}

pub(super) fn is_among_by(
    declared: &Alternative,
    made: &Move,
    now: &impl Situation,
    body: &mut Evaluator<'_>,
) -> Result<bool, Fault> {
    any(&declared.by, |who| Ok(body.value(who, now)?.members().any(|it| it == made.speaker)))
}

/// Stops at the first item that passes.
fn any<T>(items: &[T], test: impl FnMut(&T) -> Result<bool, Fault>) -> Result<bool, Fault> {
    items.iter().map(test).find(|result| *result != Ok(false)).unwrap_or(Ok(false))
}
