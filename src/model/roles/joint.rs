//! The copies of a cast and their queues, as one circuit whose goal is a fault.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use itertools::Itertools;

use super::{Act, Cast};
use crate::base::limits::{Budget, Limit};
use crate::model::boolean::{Description, Grounded, described};
use crate::model::compile::circuit::{Bit, Circuit, Gate, Num, Term};
use crate::model::compile::{Compiled, GroundMove, Image, Place, Slot, compile};
use crate::model::dialogue::{Lens, View, Way};
use crate::model::language::Move;

/// A ground move's `alternative` is a position in `kinds`.
pub struct Joint<'a> {
    cast: &'a Cast<'a>,
    pub compiled: Compiled,
    descriptions: Vec<Description>,
    /// The agent that acts, the speaker, and the declaration that the former uses.
    kinds: Vec<(usize, usize, Option<usize>)>,
}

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

struct Builder<'c> {
    circuit: Circuit,
    slots: Vec<Slot>,
    descriptions: Vec<Description>,
    kinds: HashMap<(usize, usize, Option<usize>), usize>,
    moves: Vec<GroundMove>,
    copies: Vec<Copy<'c>>,
}

impl<'a> Joint<'a> {
    pub fn of(cast: &'a Cast<'a>, in_flight: usize, budget: &Budget) -> Result<Self, Limit> {
        const BYTES_A_PART: usize = 128;
        let (agents, count) = (cast.agents(), cast.parts.len());
        let lenses = cast.protocols.iter().map(|it| Lens::new(it, View::STORES)).collect_vec();
        let compiled: Vec<_> = lenses.iter().map(|it| compile(it, budget)).try_collect()?;
        let parts = |&at: &usize| {
            (compiled[at].size() + count + compiled[at].moves.len()) * (1 + in_flight)
        };
        budget.reserve(cast.parts.iter().map(parts).sum::<usize>().saturating_mul(BYTES_A_PART))?;
        let (circuit, slots, descriptions, kinds, moves, copies) = Default::default();
        let mut builder = Builder { circuit, slots, descriptions, kinds, moves, copies };
        // For each agent, the moves that its copy may take, with their texts.
        let (mut own, mut heard) = (Vec::new(), Vec::new());
        for (agent, &part) in cast.parts.iter().enumerate() {
            builder.add_copy(&agents[agent], &lenses[part], &compiled[part]);
            let texts =
                compiled[part].moves.iter().map(|it| (lenses[part].names.move_text(&it.made), it));
            let (said, others): (Vec<_>, Vec<_>) =
                texts.partition(|it| cast.is_own(agent, &it.1.made));
            own.push(said);
            heard.push(others.into_iter().into_group_map());
            budget.check()?;
        }
        let sayings = own
            .iter()
            .map(|all| all.iter().map(|it| (&it.0, &it.1.made)).sorted().dedup().collect_vec());
        let sayings = sayings.collect_vec();
        let pairs = (0..count).cartesian_product(0..count).filter(|it| it.0 != it.1);
        let queues = pairs.map(|(speaker, hearer)| {
            let place = |at| {
                let name = format!("move {at} from {} to {}", agents[speaker], agents[hearer]);
                builder.add_counter(name, sayings[speaker].len())
            };
            Queue { speaker, hearer, places: (1..=in_flight.max(1)).map(place).collect() }
        });
        let queues = queues.collect_vec();
        let (surprise, is_surprised) = builder.add_counter("has been surprised".to_owned(), 1);

        let mut is_quiet = Bit::TRUE;
        for queue in &queues {
            let turn = if in_flight == 0 { is_quiet } else { Bit::TRUE };
            for (code, &(text, made)) in (1..).zip(&sayings[queue.speaker]) {
                let ways = heard[queue.hearer].get(text).map_or(&[][..], Vec::as_slice);
                builder.add_delivery(queue, (code, made), ways, turn, surprise);
            }
            let is_empty = builder.circuit.is(queue.places[0].1, 0);
            is_quiet = builder.circuit.and(is_quiet, is_empty);
            budget.check()?;
        }
        let mut can_speak = Vec::new();
        for (speaker, said) in own.iter().enumerate() {
            let outgoing = queues.iter().filter(|it| it.speaker == speaker).collect_vec();
            for (text, ground) in said {
                let code = 1 + sayings[speaker].partition_point(|it| it.0 < text) as i64;
                let turn = if in_flight == 0 { is_quiet } else { Bit::TRUE };
                can_speak.push(builder.add_speech(speaker, ground, code, &outgoing, turn));
                budget.check()?;
            }
        }
        let is_wrong = builder.is_misaligned_or_stuck(can_speak);
        let is_wrong = builder.circuit.and(is_quiet, is_wrong);
        let is_surprised = builder.circuit.is(is_surprised, 1);
        let sought = builder.circuit.or(is_wrong, is_surprised);
        Ok(builder.finish(cast, sought))
    }

    /// It shows nothing, since the steps are of several vocabularies.
    pub fn lens(&self) -> Lens<'a> {
        Lens::new(self.cast.protocols[0], View { moves: false, ..View::MOVES })
    }

    pub fn grounded(&self) -> Grounded<'a> {
        Grounded::of(vec![(self.lens(), self.compiled.clone())], false)
            .describing(self.descriptions.clone())
    }

    /// What an engine's step stands for.
    pub fn act(&self, (kind, made): &Way) -> Act {
        let (agent, speaker, declaration) = self.kinds[*kind];
        let reader = self.cast.protocol_of(if declaration.is_some() { agent } else { speaker });
        self.cast.act(agent, speaker, &reader.vocabulary.move_text(made), declaration)
    }
}

impl<'c> Builder<'c> {
    fn add_copy(&mut self, agent: &str, lens: &Lens<'_>, compiled: &'c Compiled) {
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

    fn add_counter(&mut self, name: String, greatest: usize) -> (usize, Num) {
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

    fn add_step(
        &mut self,
        kind: (usize, usize, Option<usize>),
        made: &Move,
        guard: Bit,
        mut updates: Vec<(usize, Term)>,
    ) {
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

    /// Gives whether the move is legal in the speaker's copy.
    fn add_speech(
        &mut self,
        speaker: usize,
        ground: &GroundMove,
        code: i64,
        queues: &[&Queue],
        turn: Bit,
    ) -> Bit {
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
        self.add_step((speaker, speaker, Some(ground.alternative)), &ground.made, guard, updates);
        is_legal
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
                (hearer, speaker, Some(ground.alternative)),
                &ground.made,
                guard,
                [updates, shift.clone()].concat(),
            );
        }
        self.add_step(
            (hearer, speaker, None),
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

    fn is_misaligned_or_stuck(&mut self, can_speak: Vec<Bit>) -> Bit {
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

    fn finish<'a>(mut self, cast: &'a Cast<'a>, sought: Bit) -> Joint<'a> {
        // No fault may be claimed where a copy's conditions have no meaning.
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
        let kinds = kinds.into_iter().sorted_by_key(|it| it.1).map(|it| it.0).collect();
        Joint { cast, compiled, descriptions, kinds }
    }
}
