//! Puts copies of circuits side by side, and adds the steps that join them.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use itertools::Itertools;

use crate::base::limits::{Budget, Limit};
use crate::model::boolean::encoding::{Description, described};
use crate::model::compile::circuit::{Bit, Circuit, Gate, Num, Term};
use crate::model::compile::{Compiled, GroundMove, Image, Place, Slot};
use crate::model::dialogue::Lens;
use crate::model::language::Move;

/// A step's speaker, and each agent that takes the move with the declaration that it uses.
pub type Kind = (usize, Vec<(usize, Option<usize>)>);

/// For each agent, the ways in which its copy may take each move, by the move's text.
pub type Ways<'c> = Vec<BTreeMap<String, Vec<&'c GroundMove>>>;

/// One agent's copy within the joint circuit.
struct Copy<'c> {
    compiled: &'c Compiled,
    image: Image,
    first_slot: usize,
}

/// The moves on their way from one agent to another, oldest first. A place holds 0, or 1 more than
/// the move's position among the speaker's.
struct Queue {
    speaker: usize,
    hearer: usize,
    places: Vec<(usize, Num)>,
}

#[derive(Default)]
pub struct Builder<'c> {
    pub circuit: Circuit,
    slots: Vec<Slot>,
    descriptions: Vec<Description>,
    kinds: HashMap<Kind, usize>,
    moves: Vec<GroundMove>,
    copies: Vec<Copy<'c>>,
}

impl<'c> Builder<'c> {
    pub fn add_copy(&mut self, agent: &str, lens: &Lens<'_>, compiled: &'c Compiled) {
        let (first_slot, mut image) = (self.slots.len(), Image::default());
        for slot in &compiled.slots {
            let (name, members) = described(slot.place, lens);
            self.descriptions.push((format!("{name} of {agent}"), members));
            self.slots.push(*slot);
        }
        for gate in compiled.circuit.gates() {
            image.push(match *gate {
                Gate::Flag(slot) => Term::Bit(self.circuit.bit(Gate::Flag(first_slot + slot))),
                Gate::Counter(slot) => Term::Num(
                    self.circuit.num(Gate::Counter(first_slot + slot), compiled.slots[slot].bounds),
                ),
                _ => image.operation(gate, &mut self.circuit),
            });
        }
        self.copies.push(Copy { compiled, image, first_slot });
    }

    pub fn add_counter(&mut self, name: String, greatest: usize) -> (usize, Num) {
        let (slot, bounds) = (self.slots.len(), (0, greatest as i64));
        self.slots.push(Slot {
            place: Place::Last,
            is_flag: false,
            is_parameter: false,
            bounds,
            initial: 0,
        });
        self.descriptions.push((name, Vec::new()));
        (slot, self.circuit.num(Gate::Counter(slot), bounds))
    }

    fn add_step(&mut self, kind: Kind, made: &Move, guard: Bit, mut updates: Vec<(usize, Term)>) {
        let next = self.kinds.len();
        let alternative = *self.kinds.entry(kind).or_insert(next);
        updates.sort_unstable_by_key(|it| it.0);
        let (made, changes) = (made.clone(), Vec::new());
        if guard != Bit::FALSE {
            self.moves.push(GroundMove {
                made,
                number: 0,
                alternative,
                guard,
                updates,
                changes,
                state: None,
            });
        }
    }

    /// Whether a move is legal in an agent's copy, and what it changes there.
    fn in_copy(&self, agent: usize, ground: &GroundMove) -> (Bit, Vec<(usize, Term)>) {
        let Copy { image, first_slot, .. } = &self.copies[agent];
        let updates =
            ground.updates.iter().map(|&(slot, term)| (first_slot + slot, image.term(term)));
        (image.bit(ground.guard), updates.collect())
    }

    /// One step for each way in which all the copies can take a move, and one for each that may not.
    pub fn add_joint_moves(
        &mut self,
        own: &Ways<'_>,
        heard: &Ways<'_>,
        surprise: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let alarm = (surprise, Term::Num(self.circuit.constant(1)));
        for (speaker, said) in own.iter().enumerate() {
            for (text, ways) in said {
                let hearers = heard.iter().enumerate().filter(|it| it.0 != speaker);
                let hearers = hearers
                    .map(|(agent, all)| (agent, all.get(text).map_or(&[][..], Vec::as_slice)));
                let all = [(speaker, &ways[..])].into_iter().chain(hearers.clone());
                let choices = all.map(|(agent, ways)| ways.iter().map(move |&it| (agent, it)));
                for choice in choices.multi_cartesian_product() {
                    let (guards, updates): (Vec<_>, Vec<_>) =
                        choice.iter().map(|it| self.in_copy(it.0, it.1)).unzip();
                    let takers = choice.iter().map(|it| (it.0, Some(it.1.alternative))).collect();
                    let guard = self.circuit.all(guards);
                    self.add_step((speaker, takers), &ways[0].made, guard, updates.concat());
                }
                for (way, (hearer, theirs)) in ways.iter().cartesian_product(hearers) {
                    let refusals =
                        theirs.iter().map(|it| !self.in_copy(hearer, it).0).collect_vec();
                    let (is_legal, mut updates) = self.in_copy(speaker, way);
                    let guard = self.circuit.all(refusals.into_iter().chain([is_legal]));
                    updates.push(alarm);
                    let takers = vec![(speaker, Some(way.alternative)), (hearer, None)];
                    self.add_step((speaker, takers), &way.made, guard, updates);
                }
                budget.check()?;
            }
        }
        Ok(())
    }

    /// Adds the queues with the steps that fill and empty them, and gives whether all are empty.
    pub fn add_queues(
        &mut self,
        agents: &[String],
        in_flight: usize,
        [own, heard]: [&Ways<'_>; 2],
        surprise: usize,
        budget: &Budget,
    ) -> Result<Bit, Limit> {
        let (mut queues, mut is_quiet) = (Vec::new(), Bit::TRUE);
        let turn = |is_quiet| if in_flight == 0 { is_quiet } else { Bit::TRUE };
        let pairs = (0..agents.len()).cartesian_product(0..agents.len());
        for (speaker, hearer) in pairs.filter(|it| it.0 != it.1) {
            let place = |at| {
                let name = format!("move {at} from {} to {}", agents[speaker], agents[hearer]);
                self.add_counter(name, own[speaker].len())
            };
            let queue =
                Queue { speaker, hearer, places: (1..=in_flight.max(1)).map(place).collect() };
            for (code, (text, said)) in (1..).zip(&own[speaker]) {
                let ways = heard[hearer].get(text).map_or(&[][..], Vec::as_slice);
                self.add_delivery(&queue, (code, &said[0].made), ways, turn(is_quiet), surprise);
            }
            let is_empty = self.circuit.is(queue.places[0].1, 0);
            is_quiet = self.circuit.and(is_quiet, is_empty);
            queues.push(queue);
            budget.check()?;
        }
        for (speaker, said) in own.iter().enumerate() {
            let outgoing = queues.iter().filter(|it| it.speaker == speaker).collect_vec();
            for (code, ways) in (1..).zip(said.values()) {
                ways.iter()
                    .for_each(|it| self.add_speech(speaker, it, code, &outgoing, turn(is_quiet)));
                budget.check()?;
            }
        }
        Ok(is_quiet)
    }

    fn add_speech(
        &mut self,
        speaker: usize,
        ground: &GroundMove,
        code: i64,
        queues: &[&Queue],
        turn: Bit,
    ) {
        let ((is_legal, mut updates), circuit) = (self.in_copy(speaker, ground), &mut self.circuit);
        let (code, mut guards) = (circuit.constant(code), vec![is_legal, turn]);
        for Queue { places, .. } in queues {
            let are_free = places.iter().map(|it| circuit.is(it.1, 0)).collect_vec();
            guards.extend(are_free.last());
            for (at, &(slot, old)) in places.iter().enumerate() {
                let follows = at.checked_sub(1).map_or(Bit::TRUE, |before| !are_free[before]);
                let is_first_free = circuit.and(are_free[at], follows);
                updates.push((slot, Term::Num(circuit.choose(is_first_free, code, old))));
            }
        }
        let guard = circuit.all(guards);
        self.add_step(
            (speaker, vec![(speaker, Some(ground.alternative))]),
            &ground.made,
            guard,
            updates,
        );
    }

    /// `ways` are those in which the hearer's copy can take the move with this code.
    fn add_delivery(
        &mut self,
        queue: &Queue,
        (code, made): (i64, &Move),
        ways: &[&GroundMove],
        turn: Bit,
        surprise: usize,
    ) {
        let &Queue { speaker, hearer, ref places } = queue;
        let [zero, one] = [0, 1].map(|it| self.circuit.constant(it));
        let is_next = self.circuit.is(places[0].1, code);
        let is_next = self.circuit.and(is_next, turn);
        let behind = places[1..].iter().map(|it| it.1).chain([zero]);
        let shift =
            places.iter().zip(behind).map(|(place, next)| (place.0, Term::Num(next))).collect_vec();
        let mut is_unexpected = is_next;
        for ground in ways {
            let (is_legal, updates) = self.in_copy(hearer, ground);
            is_unexpected = self.circuit.and(is_unexpected, !is_legal);
            let guard = self.circuit.and(is_next, is_legal);
            self.add_step(
                (speaker, vec![(hearer, Some(ground.alternative))]),
                made,
                guard,
                [updates, shift.clone()].concat(),
            );
        }
        self.add_step(
            (speaker, vec![(hearer, None)]),
            made,
            is_unexpected,
            vec![(surprise, Term::Num(one))],
        );
    }

    /// Whether a condition holds in some copy.
    fn in_any(&mut self, condition: impl Fn(&Compiled) -> [Bit; 2]) -> Bit {
        let circuit = &mut self.circuit;
        let each = self
            .copies
            .iter()
            .map(|it| circuit.all(condition(it.compiled).map(|bit| it.image.bit(bit))));
        let each = each.collect_vec();
        self.circuit.any(each)
    }

    pub fn is_misaligned_or_stuck(&mut self, own: &Ways<'_>) -> Bit {
        let guards = self
            .copies
            .iter()
            .zip(own)
            .flat_map(|(copy, all)| all.values().flatten().map(|it| copy.image.bit(it.guard)));
        let can_speak = guards.collect_vec();
        let facts: BTreeSet<_> =
            self.copies.iter().flat_map(|it| &it.compiled.facts).map(|it| &it.0).collect();
        let mut faults = Vec::new();
        for fact in facts {
            let stands = |Compiled { facts, .. }: &Compiled| {
                facts.binary_search_by(|it| it.0.cmp(fact)).map_or(Bit::FALSE, |at| facts[at].1)
            };
            let [in_some, not_in_all] = [false, true]
                .map(|lacks| self.in_any(|it| [stands(it).negated_if(lacks), Bit::TRUE]));
            faults.push(self.circuit.and(in_some, not_in_all));
        }
        let (is_unfinished, can_speak) =
            (self.in_any(|it| [!it.terminating, !it.aborted]), self.circuit.any(can_speak));
        faults.push(self.circuit.and(is_unfinished, !can_speak));
        self.circuit.any(faults)
    }

    /// The circuit, with the kind of step that each `alternative` stands for.
    pub fn finish(mut self, sought: Bit) -> (Compiled, Vec<Description>, Vec<Kind>) {
        // The search stops wherever a copy has a model error.
        let faults = [
            self.in_any(|it| [it.ending_fault, Bit::TRUE]),
            self.in_any(|it| [it.move_fault, Bit::TRUE]),
        ];
        let ending_fault = self.circuit.any(faults);
        let Builder { circuit, slots, descriptions, kinds, mut moves, .. } = self;
        moves.sort_by_key(|it| it.alternative);
        let (terminating, aborted, move_fault) = (Bit::FALSE, Bit::FALSE, Bit::FALSE);
        let (facts, probes) = Default::default();
        let compiled = Compiled {
            circuit,
            slots,
            moves,
            terminating,
            aborted,
            sought,
            ending_fault,
            move_fault,
            facts,
            probes,
        };
        (
            compiled,
            descriptions,
            kinds.into_iter().sorted_unstable_by_key(|it| it.1).map(|it| it.0).collect(),
        )
    }
}
