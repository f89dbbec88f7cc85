//! Small random transition systems, and copies of them that are the same or nearly so.

use std::collections::BTreeSet;
use std::fmt;

use fastrand::Rng;
use proptest::strategy::Strategy;

use super::shrinking::{each_smaller, shrinking, without_one};
use crate::model::lts::{Builder, Labels, Lts, Pair, State, Step};

/// A system as a plain list, with state 0 as its initial state.
#[derive(Clone)]
pub struct Sketch {
    pub states: State,
    pub transitions: Vec<(State, &'static str, State)>,
}

impl Sketch {
    /// Its shape varies from long chains to dense graphs. Only states after the first may end.
    pub fn random(rng: &mut Rng, most_states: State) -> Sketch {
        let states = rng.u32(1..=most_states);
        let labels = &["a", "tau", "b", "c"][..rng.usize(1..=4)];
        let mut transitions = Vec::new();
        let (has_spine, extra) = (rng.bool(), rng.u32(0..=2 * states));
        for state in 1..states {
            let parent = if has_spine { state - 1 } else { rng.u32(..state) };
            transitions.push((parent, labels[rng.usize(..labels.len())], state));
            transitions.extend((rng.u8(..3) == 0).then_some((state, "END", state)));
        }
        for _ in 0..if has_spine { extra / 4 } else { extra } {
            transitions.push((
                rng.u32(..states),
                labels[rng.usize(..labels.len())],
                rng.u32(..states),
            ));
        }
        Sketch { states, transitions }
    }

    /// Silent choices that narrow down to one of a few last steps, as the weak notions tell apart.
    fn choosing(rng: &mut Rng, most_states: State) -> Sketch {
        let (states, mut transitions) = (most_states.max(3), Vec::new());
        let (first_leaf, last) = (states / 3, states - 1);
        for state in 0..first_leaf {
            let label = if state == 0 && rng.bool() { "a" } else { "tau" };
            let onward = (state + 1..last).filter(|&to| to == state + 1 || rng.u8(..4) > 0);
            transitions.extend(onward.map(|to| (state, label, to)));
        }
        let labels = ["a", "b", "c"].into_iter().cycle();
        transitions.extend((first_leaf..last).zip(labels).map(|(leaf, label)| (leaf, label, last)));
        transitions.extend(rng.bool().then_some((last, "END", last)));
        Sketch { states, transitions }
    }

    /// A bisimilar system in which state `s + states` is a twin of state `s`.
    fn unfolded(&self, rng: &mut Rng) -> Sketch {
        let copies = self
            .transitions
            .iter()
            .flat_map(|&transition| [(transition, 0), (transition, self.states)]);
        let transitions = copies.map(|((source, label, target), offset)| {
            let target_offset = if label == "END" { offset } else { self.states * rng.u32(..2) };
            (source + offset, label, target + target_offset)
        });
        Sketch { states: 2 * self.states, transitions: transitions.collect() }
    }

    /// With one transition dropped, turned elsewhere or doubled.
    fn mutated(mut self, rng: &mut Rng) -> Sketch {
        if !self.transitions.is_empty() {
            let old = self.transitions.swap_remove(rng.usize(..self.transitions.len()));
            let turned = (old.0, old.1, rng.u32(..self.states));
            let kept = if old.1 == "END" { 0 } else { rng.usize(..3) };
            self.transitions.extend([turned, old].into_iter().take(kept));
        }
        self
    }

    /// Two systems that are often alike.
    pub fn pair(rng: &mut Rng, most_states: State) -> [Sketch; 2] {
        let left = Sketch::random(rng, most_states);
        let right = (0..rng.u8(..3)).fold(left.unfolded(rng), |copy, _| copy.mutated(rng));
        if rng.bool() { [left, right] } else { [right, left] }
    }

    /// A step into a state that goes leads on to one of its successors, so that chains shorten.
    fn without_states(&self, goes: impl Fn(State) -> bool) -> Sketch {
        let number = |state| (0..state).filter(|&earlier| !goes(earlier)).count() as State;
        let onward = |state| self.transitions.iter().find(|it| it.0 == state && !goes(it.2));
        let kept = self.transitions.iter().filter(|transition| !goes(transition.0));
        let transitions = kept.filter_map(|&(source, label, target)| {
            let target = if goes(target) { onward(target)?.2 } else { target };
            Some((number(source), label, number(target)))
        });
        Sketch { states: number(self.states), transitions: transitions.collect() }
    }

    fn smaller(&self) -> Vec<Sketch> {
        let fewer_states = (1..self.states).map(|gone| self.without_states(|state| state == gone));
        let fewer_transitions = without_one(&self.transitions)
            .into_iter()
            .map(|transitions| Sketch { states: self.states, transitions });
        fewer_states.chain(fewer_transitions).collect()
    }

    pub fn lts(&self) -> Lts {
        let mut labels = Labels::default();
        let transitions: Vec<_> = self
            .transitions
            .iter()
            .map(|&(source, label, target)| (source, Step { label: labels.intern(label), target }))
            .collect();
        Builder::from_transitions(self.states as usize, &transitions).finish(0, &labels)
    }
}

impl fmt::Debug for Sketch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} states, {:?}", self.states, self.transitions)
    }
}

/// One change that some notions see and others do not.
fn varied(mut sketch: Sketch, rng: &mut Rng) -> Sketch {
    let (old, new) = (sketch.transitions.clone(), sketch.states);
    let moves = old.iter().copied().filter(|transition| transition.1 != "END");
    let Some((source, label, target)) = rng.choice(moves.collect::<Vec<_>>()) else {
        return sketch;
    };
    let onward = old.iter().filter(|transition| transition.0 == target);
    let added: Vec<_> = match rng.u8(..6) {
        0 => return sketch.mutated(rng),
        1 => vec![(source, "tau", source)],
        2 => {
            sketch.transitions.retain(|&transition| transition != (source, label, target));
            vec![(source, label, new), (new, "tau", target)]
        }
        3 => onward.filter(|next| next.1 == "tau").map(|next| (source, label, next.2)).collect(),
        _ => (onward.filter(|_| rng.bool()))
            .map(|&(_, label, next)| (new, label, if label == "END" { new } else { next }))
            .chain([(source, label, new)])
            .collect(),
    };
    sketch.transitions.extend(added);
    Sketch { states: new + 1, ..sketch }
}

/// First with a state or a transition gone from both sides, twins included, which keeps them alike.
fn smaller_pairs(pair: &[Sketch; 2]) -> Vec<[Sketch; 2]> {
    let twins = pair[0].states.min(pair[1].states);
    let fewer_states = (1..twins)
        .map(|gone| pair.each_ref().map(|side| side.without_states(|state| state % twins == gone)));
    let folded = |&(source, label, target): &(State, &'static str, State)| {
        (source % twins, label, target % twins)
    };
    let transitions: BTreeSet<_> = pair[0].transitions.iter().map(folded).collect();
    let fewer_transitions = transitions.into_iter().map(|gone| {
        pair.clone().map(|mut side| {
            side.transitions.retain(|transition| folded(transition) != gone);
            side
        })
    });
    fewer_states.chain(fewer_transitions).chain(each_smaller(pair, Sketch::smaller)).collect()
}

/// Two systems that are often bisimilar.
pub fn alike_pairs(most_states: State) -> impl Strategy<Value = [Sketch; 2]> {
    shrinking(move |rng| Sketch::pair(rng, most_states), smaller_pairs)
}

/// Two systems that lie near the borders between the notions.
pub fn borderline_pairs(most_states: State) -> impl Strategy<Value = [Sketch; 2]> {
    let draw = move |rng: &mut Rng| {
        let draw = if rng.u8(..4) == 0 { Sketch::choosing } else { Sketch::random };
        let left = draw(rng, most_states);
        let right = (0..rng.u8(1..4)).fold(left.clone(), |copy, _| varied(copy, rng));
        if rng.bool() { [left, right] } else { [right, left] }
    };
    shrinking(draw, smaller_pairs)
}

pub fn joined([left, right]: &[Sketch; 2]) -> Pair {
    Pair::new(left.lts(), right.lts())
}
