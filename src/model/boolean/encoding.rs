//! A compiled protocol as registers and steps of a netlist.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::netlist::{Dimension, Member, Netlist, Property, Step, Subject};
use super::words::{Word, Words, digits, width};
use crate::base::limits::{Budget, Limit};
use crate::model::compile::circuit::{Bit, Circuit, Num};
use crate::model::compile::{Compiled, GroundMove, Place, compile};
use crate::model::dialogue::{Configuration, Fact, Lens, Way, label_text};
use crate::model::language::value::{Scalar, Sort, Value};
use crate::model::language::{Protocol, Vocabulary};
use crate::model::symmetry::index_values;

/// One protocol or two, compiled for one view. What the view shows of a configuration is a row of
/// *signals*: whether each fact stands, and then the digits of the state's place among `states`.
pub struct Grounded<'a> {
    pub sides: Vec<(Lens<'a>, Compiled)>,
    /// The facts that a move of either side may change, sorted. The others never stand.
    pub facts: Vec<Fact>,
    /// The names of either side's states, if the view shows them.
    states: Vec<&'a str>,
    ignores_end: bool,
    /// For each slot, if the one side is not a protocol's own circuit.
    descriptions: Option<Vec<Description>>,
}

/// A slot's name, and what it speaks of.
pub type Description = (String, Vec<Member>);

/// What a step shows: its move unless that is hidden, and the signals after it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    pub shown: Option<String>,
    pub signals: Vec<bool>,
}

/// One protocol's part of a netlist.
pub struct Rules {
    /// One for each ground move.
    pub steps: Vec<Step>,
    /// The signals now.
    pub signals: Vec<Bit>,
    /// For each step, the signals that it may change, with their new values.
    pub changes: Vec<Vec<(usize, Bit)>>,
    /// Whether a dialogue can end here. It never can if termination is not observed.
    pub terminating: Bit,
    /// Whether it can neither end nor go on.
    pub stuck: Bit,
    pub aborted: Bit,
    /// Whether the goal is reached, or a condition on this configuration is a model error.
    pub halts: Bit,
    /// Whether trying a move is a model error.
    pub move_fault: Bit,
    /// One for each of [`Compiled::probes`].
    pub probes: Vec<Bit>,
    /// The latches that hold the class of the last move.
    pub(super) last: Vec<usize>,
}

impl<'a> Grounded<'a> {
    /// Compiles each protocol.
    pub fn new(lenses: &[Lens<'a>], ignores_end: bool, budget: &Budget) -> Result<Self, Limit> {
        let sides = lenses.iter().map(|lens| Ok((lens.clone(), compile(lens, budget)?)));
        Ok(Grounded::of(sides.collect::<Result<_, Limit>>()?, ignores_end))
    }

    /// The same for protocols that have been compiled.
    pub fn of(sides: Vec<(Lens<'a>, Compiled)>, ignores_end: bool) -> Self {
        let facts = sides.iter().flat_map(|(_, compiled)| {
            let changed = compiled.moves.iter().flat_map(|it| &it.changes).map(|change| change.0);
            changed.unique().map(|fact| compiled.facts[fact].0.clone())
        });
        let facts = facts.sorted().dedup().collect();
        let states = sides.iter().flat_map(|(lens, _)| state_names(lens)).unique().collect();
        Grounded { sides, facts, states, ignores_end, descriptions: None }
    }

    /// The same, with its slots described by the caller.
    pub fn describing(self, descriptions: Vec<Description>) -> Self {
        Grounded { descriptions: Some(descriptions), ..self }
    }

    /// The ground move that a step of one side stands for.
    pub fn ground(&self, side: usize, position: usize) -> &GroundMove {
        &self.sides[side].1.moves[position]
    }

    /// The declarations and moves of some steps of one side.
    pub fn ways(&self, side: usize, steps: impl IntoIterator<Item = usize>) -> Vec<Way> {
        steps.into_iter().map(|position| self.ground(side, position).way()).collect()
    }

    /// The label of the step that has led one side to `after` on the reference semantics.
    pub fn label(&self, side: usize, after: &Configuration) -> Label {
        let lens = &self.sides[side].0;
        let (outcome, shown) =
            (lens.outcome(after), after.last.as_ref().and_then(|it| lens.shown(it)));
        Label { shown, signals: self.signals(|fact| outcome.contains(fact), lens.state_in(after)) }
    }

    /// The signals of a configuration with these facts, in the state of this name.
    pub fn signals(&self, stands: impl Fn(&Fact) -> bool, state: Option<&str>) -> Vec<bool> {
        let place = self.states.iter().position(|&name| Some(name) == state).unwrap_or_default();
        let digits = (0..self.state_width()).map(|digit| place >> digit & 1 == 1);
        self.facts.iter().map(stands).chain(digits).collect()
    }

    /// The text of a label that follows the signals `before`.
    pub fn text(&self, before: &[bool], Label { shown, signals }: &Label) -> String {
        let facts = self.facts.iter().zip(before.iter().zip(signals));
        let changes =
            facts.filter(|(_, (old, new))| old != new).map(|(fact, (_, &new))| (fact, new));
        let digits = signals[self.facts.len()..].iter();
        let place = digits.rfold(0, |place, &digit| 2 * place + usize::from(digit));
        label_text(shown.clone(), changes, self.states.get(place).copied())
    }

    /// Whether that text is `tau`.
    pub fn is_silent(&self, before: &[bool], label: &Label) -> bool {
        label.shown.is_none() && self.states.is_empty() && label.signals == before
    }

    fn state_width(&self) -> usize {
        width((0, self.states.len().saturating_sub(1) as i64))
    }

    /// The claim that one side never halts: it has no model error, and does not reach its goal.
    pub fn never_halts(&self, side: usize, budget: &Budget) -> Result<(Property, Rules), Limit> {
        let mut netlist = Netlist::default();
        let mut rules = self.encode(side, &mut netlist, budget)?;
        netlist.steps = std::mem::take(&mut rules.steps);
        Ok((Property { netlist, now: vec![rules.halts], next: vec![rules.move_fault] }, rules))
    }

    /// The claim that no dialogue of the left side can end, or none `with_commitments`.
    pub fn never_ends(&self, with_commitments: bool, budget: &Budget) -> Result<Property, Limit> {
        let (Property { mut netlist, .. }, rules) = self.never_halts(0, budget)?;
        let stands =
            rules.signals[..self.facts.len()].iter().copied().chain([(!with_commitments).into()]);
        let counts = netlist.circuit.any(stands);
        let now = vec![netlist.circuit.and(rules.terminating, counts)];
        Ok(Property { netlist, now, next: Vec::new() })
    }

    /// Adds a parameter for each fact. They come first, so that both sides number them alike.
    pub(super) fn add_fact_parameters(&self, netlist: &mut Netlist) -> Result<(), Limit> {
        self.facts.iter().try_for_each(|fact| {
            let agent = fact.agent.clone().map(|agent| (Dimension::Agents, agent));
            let members = agent.into_iter().chain([(Dimension::Topics, fact.topic.clone())]);
            netlist.register((0, format!("outcome {fact}")), 1, None, members.collect()).map(drop)
        })
    }

    /// Adds one side's registers to `netlist`, but not its steps.
    pub fn encode(
        &self,
        side: usize,
        netlist: &mut Netlist,
        budget: &Budget,
    ) -> Result<Rules, Limit> {
        let (lens, compiled) = &self.sides[side];
        let (first_register, mut slots) = (netlist.registers.len(), Vec::new());
        let written: HashSet<usize> =
            compiled.moves.iter().flat_map(|it| &it.updates).map(|it| it.0).collect();
        for (number, slot) in compiled.slots.iter().enumerate() {
            let given = self.descriptions.as_ref().map(|all| all[number].clone());
            let ((low, high), (name, members)) =
                (slot.bounds, given.unwrap_or_else(|| described(slot.place, lens)));
            // What no move writes is a constant, and needs no latch.
            if !slot.is_parameter && !written.contains(&number) {
                netlist.register((side, name), 0, None, Vec::new())?;
                slots.push(Word {
                    low,
                    bits: digits(slot.initial.abs_diff(low), width(slot.bounds)),
                });
                continue;
            }
            let initial = (!slot.is_parameter).then_some(slot.initial.abs_diff(low));
            let bits = netlist.register((side, name), high.abs_diff(low), initial, members)?;
            slots.push(Word { low, bits });
        }
        let latches = |slot: usize| netlist.registers[first_register + slot].latches.clone();
        let latches = (0..slots.len()).map(latches).collect_vec();
        let mut meter = budget.meter("compiling");
        let words = Words::of(&compiled.circuit, &slots, &mut netlist.circuit, &mut meter)?;
        netlist.landmarks.extend(words.counts());

        let places = compiled
            .facts
            .iter()
            .map(|(fact, _)| self.facts.binary_search(fact).ok())
            .collect_vec();
        let mut signals = vec![Bit::FALSE; self.facts.len()];
        for (place, (_, stands)) in places.iter().zip(&compiled.facts) {
            place.iter().for_each(|&at| signals[at] = words.bit(*stands));
        }
        // The label of a step shows the state, so that has latches even where no rule reads it.
        let first_shown = netlist.initial.len();
        let greatest = self.states.len().saturating_sub(1) as u64;
        signals.extend(netlist.register(
            (side, "shown state".into()),
            greatest,
            Some(0),
            Vec::new(),
        )?);

        let (mut stored, mut shown) = (HashMap::new(), HashMap::new());
        let (mut steps, mut changes) = (Vec::new(), Vec::new());
        for ((position, ground), subject) in
            compiled.moves.iter().enumerate().zip(subjects(compiled))
        {
            let (circuit, mut updates) = (&mut netlist.circuit, Vec::new());
            for &(slot, term) in &ground.updates {
                let bounds = compiled.slots[slot].bounds;
                let new = stored
                    .entry((term, bounds))
                    .or_insert_with(|| words.stored(term, bounds, circuit));
                let digits = itertools::izip!(latches[slot].clone(), &slots[slot].bits, &*new);
                updates.extend(
                    digits.filter(|(_, old, new)| old != new).map(|(at, _, &new)| (at, new)),
                );
            }
            let mut changed = ground
                .changes
                .iter()
                .filter_map(|&(fact, new)| Some((places[fact]?, words.bit(new))))
                .collect_vec();
            if let Some(state) = ground.state {
                let digits = shown
                    .entry(state)
                    .or_insert_with(|| self.state_digits(side, state, &words, circuit));
                updates.extend((first_shown..).zip(digits.iter().copied()));
                changed.extend((self.facts.len()..).zip(digits.iter().copied()));
            }
            meter.spend(4 + 4 * updates.len())?;
            steps.push(Step {
                guard: words.bit(ground.guard),
                updates,
                moves: [position; 2],
                subject,
            });
            changes.push(changed);
        }
        let terminating =
            if self.ignores_end { Bit::FALSE } else { words.bit(compiled.terminating) };
        let last = compiled.slots.iter().position(|slot| slot.place == Place::Last);
        Ok(Rules {
            stuck: !netlist.circuit.any(steps.iter().map(|step| step.guard).chain([terminating])),
            steps,
            signals,
            changes,
            terminating,
            aborted: words.bit(compiled.aborted),
            halts: netlist.circuit.or(words.bit(compiled.sought), words.bit(compiled.ending_fault)),
            move_fault: words.bit(compiled.move_fault),
            probes: compiled.probes.iter().map(|&(_, bit)| words.bit(bit)).collect(),
            last: last.map_or(Vec::new(), |slot| latches[slot].clone().collect()),
        })
    }

    /// The digits of the place that the name of `state` has among the names of both sides.
    fn state_digits(
        &self,
        side: usize,
        state: Num,
        words: &Words<'_>,
        circuit: &mut Circuit,
    ) -> Vec<Bit> {
        let ((lens, compiled), word) = (&self.sides[side], words.word(state));
        let (low, high) = compiled.circuit.bounds(state);
        let cases = (low..=high).filter_map(|value| {
            let name = lens.state_name(value)?;
            let place = self.states.iter().position(|&other| other == name)?;
            Some((circuit.spells(&word.bits, value.abs_diff(word.low)), place))
        });
        let cases = cases.collect_vec();
        let with = |digit: usize| cases.iter().filter(move |case| case.1 >> digit & 1 == 1);
        (0..self.state_width()).map(|digit| circuit.any(with(digit).map(|case| case.0))).collect()
    }
}

impl Rules {
    /// The value of a signal after one of its steps.
    pub fn signal_after(&self, step: usize, signal: usize) -> Bit {
        let changes = &self.changes[step];
        let position = changes.binary_search_by_key(&signal, |change| change.0);
        position.map_or(self.signals[signal], |position| changes[position].1)
    }
}

fn state_names<'a>(lens: &Lens<'a>) -> Vec<&'a str> {
    (0..lens.protocol.declared_states().len() as Scalar)
        .filter_map(|it| lens.state_name(it))
        .collect()
}

/// A slot's name in its own protocol's words, and what it speaks of in the words of the view.
pub fn described(place: Place, lens: &Lens<'_>) -> Description {
    let (name, indices) = indexed(place, lens.protocol);
    let text = |names: &Vocabulary, (sort, value): &(Sort, Value)| names.value_text(*sort, value);
    let is_key = |sort| {
        let mut domains = lens.protocol.variables.iter().flat_map(|it| &it.indices);
        domains.any(|it| it.sort == sort && it.openness.is_some())
    };
    let member = |index: &(Sort, Value)| {
        let dimension = match index.0 {
            Sort::Agent => Dimension::Agents,
            Sort::Topic => Dimension::Topics,
            Sort::Int => Dimension::Numbers,
            sort if is_key(sort) => Dimension::Keys,
            Sort::Bool | Sort::Enum(_) => Dimension::Values,
        };
        (dimension, text(lens.names, index))
    };
    let own = indices.iter().map(|index| format!("[{}]", text(&lens.protocol.vocabulary, index)));
    (format!("{name}{}", own.format("")), indices.iter().map(member).collect())
}

fn indexed(place: Place, protocol: &Protocol) -> (&str, Vec<(Sort, Value)>) {
    let (variable, cell, member) = match place {
        Place::Last => return ("last move", Vec::new()),
        Place::Store { agent, topic } => {
            return (
                "in store",
                vec![(Sort::Agent, Value::One(agent)), (Sort::Topic, Value::One(topic))],
            );
        }
        Place::Cell { variable, cell } => (&protocol.variables[variable], cell, None),
        Place::Member { variable, cell, member } => {
            (&protocol.variables[variable], cell, Some(member))
        }
    };
    let indices = variable
        .indices
        .iter()
        .map(|domain| domain.sort)
        .zip(index_values(&variable.indices, cell));
    let member = member.map(|member| (variable.domain.sort, Value::One(member)));
    (&variable.name, indices.chain(member).collect())
}

/// For each ground move, the speaker or the argument that varies most in its declaration.
fn subjects(compiled: &Compiled) -> Vec<Subject> {
    let (mut numbers, mut subjects) = (HashMap::new(), Vec::new());
    for moves in compiled.moves.chunk_by(|a, b| a.alternative == b.alternative) {
        let part = |ground: &GroundMove, at: usize| {
            ground.made.arguments.get(at).cloned().unwrap_or(Value::One(ground.made.speaker))
        };
        let variety = |&at: &usize| moves.iter().map(|ground| part(ground, at)).unique().count();
        let widest =
            (0..=moves[0].made.arguments.len()).rev().max_by_key(variety).unwrap_or_default();
        for ground in moves {
            let fresh = numbers.len();
            subjects.push(match moves.len() {
                1 => Subject::Whole(ground.alternative),
                _ => Subject::Member(*numbers.entry(part(ground, widest)).or_insert(fresh)),
            });
        }
    }
    subjects
}
