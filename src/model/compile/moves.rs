//! Termination, and the guard and updates of each ground move.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::circuit::{Bit, Term};
use super::grounder::{Grounded, Grounder};
use super::slots::Place;
use super::symbolic::Symbolic;
use super::{Compiled, Goal, GroundMove};
use crate::model::dialogue::{Evaluator, Fact, Lens};
use crate::model::language::Move;
use crate::model::language::protocol::{Alternative, Ending, Head, Pattern, Turns};
use crate::model::language::value::{Scalar, Value};

/// The agents and the topic that a fact speaks of.
type Meaning = (Vec<(Scalar, Bit)>, Scalar);

/// What every move's guard shares.
struct Context<'a> {
    /// For each agent, whether `turns` lets it speak.
    has_turn: Vec<Bit>,
    /// Whether no rule matches the last move.
    unruled: Bit,
    /// For each locution, the rules that have it as a reply.
    rules: Vec<Vec<RuleInForce<'a>>>,
}

#[derive(Clone)]
struct RuleInForce<'a> {
    applies: Bit,
    bound: Vec<Symbolic>,
    replies: &'a [Pattern],
}

impl<'a> Grounder<'a> {
    /// Everything as gates, before anything is pruned.
    pub fn ground(&mut self, lens: &Lens<'_>, goal: Option<Goal<'_>>) -> Grounded<Compiled> {
        let (context, may_stop) = self.context()?;
        let [aborted, over, terminating] = self.termination(may_stop)?;
        let ending_fault = self.take_faults();
        let sought = goal.map_or(Ok(Bit::FALSE), |goal| self.sought(goal, terminating))?;
        let facts = self.facts(lens);

        let all_moves = self.questions.moves();
        let mut moves = Vec::new();
        for (alternative, declared) in self.protocol.alternatives.iter().enumerate() {
            for position in self.questions.positions(declared.locution) {
                let made = &all_moves[position];
                self.work_before = self.meter.done();
                let guard = self.guard(declared, made, !over, &context)?;
                if self.provided(guard, |grounder| grounder.make(declared, made))?.is_some() {
                    moves.push(self.ground_move(alternative, position, made, guard, lens, &facts));
                }
                self.meter.spend(4 + self.written.len())?;
                self.written.clear();
            }
        }
        Ok(Compiled {
            circuit: Default::default(),
            slots: Vec::new(),
            probes: Vec::new(),
            moves,
            terminating,
            aborted,
            sought,
            ending_fault,
            move_fault: self.take_faults(),
            facts: facts
                .into_iter()
                .map(|(fact, (agents, topic))| (fact, self.held(&agents, topic)))
                .collect(),
        })
    }

    /// Also gives whether the rule in force lists `STOP`.
    fn context(&mut self) -> Grounded<(Context<'a>, Bit)> {
        let mut rules = vec![Vec::new(); self.protocol.vocabulary.locutions.len()];
        let mut any_stops = Vec::new();
        for rule in &self.protocol.rules {
            let applies = self.last_matches(&rule.trigger)?;
            let in_force = RuleInForce {
                applies,
                bound: std::mem::take(&mut self.locals),
                replies: &rule.replies,
            };
            let locutions = rule.replies.iter().flat_map(|reply| match reply.head {
                Head::Locution(locution) => locution..locution + 1,
                Head::Any => 0..rules.len(),
                Head::Start => 0..0,
            });
            let locutions = locutions.unique().collect_vec();
            self.spend(1 + locutions.len())?;
            locutions.into_iter().for_each(|locution| rules[locution].push(in_force.clone()));
            any_stops.extend(rule.may_stop.then_some(applies));
        }
        // As one question, it is decided by a range of last moves that all have rules.
        let has_rule = |last: Option<&Move>| self.protocol.rule_after(last).is_some();
        let unruled = !self.questions.passing(has_rule, &mut self.circuit);
        let context = Context { has_turn: self.turns(), unruled, rules };
        Ok((context, self.circuit.any(any_stops)))
    }

    fn turns(&mut self) -> Vec<Bit> {
        let agents = self.protocol.vocabulary.agents.len() as Scalar;
        let (at_start, any_move) = (
            self.questions.head(Head::Start, &mut self.circuit),
            self.questions.head(Head::Any, &mut self.circuit),
        );
        let by_speaker = self.questions.by_value(any_move, None, &mut self.circuit);
        let spoke = |agent| by_speaker.get(&Value::One(agent)).copied().unwrap_or(Bit::FALSE);
        let has_turn = |agent| match self.protocol.turns {
            Turns::Free => Bit::TRUE,
            Turns::Alternate => !spoke(agent),
            Turns::Rotate if agent > 0 => spoke(agent - 1),
            Turns::Rotate => self.circuit.or(at_start, spoke(agents - 1)),
        };
        (0..agents).map(has_turn).collect()
    }

    fn sought(&mut self, goal: Goal<'_>, terminating: Bit) -> Grounded<Bit> {
        let is_tested = if goal.must_end { terminating } else { Bit::TRUE };
        let holds = self.and_then(is_tested, |grounder| grounder.truth(&goal.condition.expr))?;
        let fault = self.take_faults();
        Ok(self.circuit.or(holds, fault))
    }

    /// Whether the dialogue is aborted, whether no move is legal, and whether it can end normally.
    fn termination(&mut self, may_stop: Bit) -> Grounded<[Bit; 3]> {
        let protocol = self.protocol;
        // If no condition would hold at the start anyway, the start need not be told apart.
        let conditions = protocol.endings.iter().map(|(_, condition)| condition);
        let started = match Evaluator::new(protocol, None, Vec::new()).any_is(
            true,
            conditions,
            &protocol.start(),
        ) {
            Ok(false) => Bit::TRUE,
            _ if protocol.vocabulary.has_labels() => Bit::TRUE,
            _ => !self.questions.head(Head::Start, &mut self.circuit),
        };
        let mut undecided = started;
        let mut holds = |kind| {
            let holds = self.and_then(undecided, |grounder| {
                grounder.any_passes(protocol.endings(kind), Self::truth)
            })?;
            undecided = self.circuit.and(undecided, !holds);
            Ok(holds)
        };
        let (aborted, ended, may_end) =
            (holds(Ending::Abort)?, holds(Ending::End)?, holds(Ending::MayEnd)?);
        let stops = self.circuit.and(!aborted, may_stop);
        Ok([aborted, self.circuit.or(aborted, ended), self.circuit.any([ended, may_end, stops])])
    }

    /// Each fact that the lens shows, sorted.
    fn facts(&self, lens: &Lens<'_>) -> Vec<(Fact, Meaning)> {
        let mut facts = BTreeMap::<Fact, Meaning>::new();
        for slot in &self.slots.all {
            if let Place::Store { agent, topic } = slot.place
                && let Some(fact) = lens.fact(agent, topic)
            {
                facts.entry(fact).or_insert((Vec::new(), topic)).0.push((agent, Bit::TRUE));
            }
        }
        facts.into_iter().collect()
    }

    /// Leaves the parameters and each `?x` in the locals.
    fn guard(
        &mut self,
        declared: &Alternative,
        made: &Move,
        open: Bit,
        context: &Context<'_>,
    ) -> Grounded<Bit> {
        self.spend(1)?;
        self.speaker = made.speaker;
        let mut guard = open;
        if let Some(from) = &declared.from {
            guard = self.and_then(guard, |grounder| grounder.truth(from))?;
        }
        if !declared.anytime {
            guard = self.circuit.and(guard, context.has_turn[made.speaker as usize]);
            guard = self.and_then(guard, |grounder| grounder.is_reply(made, context))?;
        }
        self.locals =
            made.arguments.iter().map(|argument| self.circuit.literal(argument)).collect();
        if !declared.by.is_empty() {
            guard = self.and_then(guard, |grounder| {
                grounder.any_passes(&declared.by, |grounder, who| {
                    let who = grounder.value(who)?;
                    Ok(grounder.circuit.has(&who, made.speaker))
                })
            })?;
        }
        declared.conditions.iter().try_fold(guard, |guard, condition| {
            self.and_then(guard, |grounder| grounder.truth(condition))
        })
    }

    fn is_reply(&mut self, made: &Move, context: &Context<'_>) -> Grounded<Bit> {
        let mut allowed = vec![context.unruled];
        for rule in &context.rules[made.locution] {
            self.spend(rule.replies.len())?;
            self.locals.clone_from(&rule.bound);
            allowed.push(self.and_then(rule.applies, |grounder| {
                grounder.any_passes(rule.replies, |grounder, reply| grounder.matches(reply, made))
            })?);
        }
        Ok(self.circuit.any(allowed))
    }

    fn make(&mut self, declared: &Alternative, made: &Move) -> Grounded<()> {
        self.run(&declared.effects, Bit::TRUE)?;
        self.locals.clear();
        self.known_last = Some(made.clone());
        let result = self.run(&self.protocol.after, Bit::TRUE);
        self.known_last = None;
        result
    }

    fn ground_move(
        &mut self,
        alternative: usize,
        position: usize,
        made: &Move,
        guard: Bit,
        lens: &Lens<'_>,
        facts: &[(Fact, Meaning)],
    ) -> GroundMove {
        let written = self.written.iter().map(|(&slot, &term)| (slot, term)).collect_vec();
        let updates: Vec<(usize, Term)> =
            written.into_iter().filter(|&(slot, term)| term != self.unwritten(slot)).collect();
        let touched = updates.iter().filter_map(|&(slot, _)| match self.slots.all[slot].place {
            Place::Store { agent, topic } => {
                facts.binary_search_by_key(&&lens.fact(agent, topic)?, |(fact, _)| fact).ok()
            }
            _ => None,
        });
        let touched = touched.sorted_unstable().dedup().collect_vec();
        let changes = touched
            .into_iter()
            .map(|fact| (fact, self.held(&facts[fact].1.0, facts[fact].1.1)))
            .collect();
        let state = self
            .protocol
            .state
            .filter(|_| lens.view.states)
            .map(|state| self.counter(self.slots.cell(state, 0)));
        GroundMove {
            made: made.clone(),
            number: position as u32 + 1,
            alternative,
            guard,
            updates,
            changes,
            state,
        }
    }
}
