//! Each notion straight from its definition, with no reduction and no pruning.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};

use crate::model::lts::{END, Label, Lts, Pair, SILENT, Side, State, Step};
use crate::model::notion::Notion;

pub type States = BTreeSet<State>;
pub type Relation = BTreeSet<(State, State)>;

/// The least superset of `states` that has the successors of its members.
fn closure(mut states: States, successors: impl Fn(State) -> States) -> States {
    let mut pending: Vec<State> = states.iter().copied().collect();
    while let Some(state) = pending.pop() {
        pending.extend(successors(state).into_iter().filter(|&next| states.insert(next)));
    }
    states
}

fn targets(lts: &Lts, state: State, label: Label) -> States {
    lts.steps(state).iter().filter(|step| step.label == label).map(|step| step.target).collect()
}

pub fn silently(lts: &Lts, states: States, is_weak: bool) -> States {
    if is_weak { closure(states, |state| targets(lts, state, SILENT)) } else { states }
}

/// `states` must be closed under silent steps if `is_weak`.
pub fn after(lts: &Lts, states: &States, label: Label, is_weak: bool) -> States {
    if is_weak && label == SILENT {
        return states.clone();
    }
    silently(lts, states.iter().flat_map(|&state| targets(lts, state, label)).collect(), is_weak)
}

fn offer(lts: &Lts, state: State) -> BTreeSet<Label> {
    lts.steps(state).iter().map(|step| step.label).collect()
}

/// Whether `state` has an endless silent run through states that `may_pass`.
fn diverges(lts: &Lts, state: State, may_pass: impl Fn(State) -> bool) -> bool {
    let next = |state| targets(lts, state, SILENT).into_iter().filter(|&s| may_pass(s)).collect();
    closure([state].into(), next).into_iter().any(|knot| closure(next(knot), next).contains(&knot))
}

/// The greatest relation in which the second state matches each step of the first, and for a
/// bisimulation the other way round too.
pub fn greatest(lts: &Lts, notion: Notion) -> Relation {
    if notion == Notion::DivergencePreservingBranchingBisimulation {
        return with_divergence(lts);
    }
    let closures: Vec<States> = lts.states().map(|s| silently(lts, [s].into(), true)).collect();
    let mut related: Relation = iproduct!(lts.states(), lts.states()).collect();
    loop {
        let has = |a, b| related.contains(&(a, b));
        let matches = |own: State, other: State, &Step { label, target }: &Step| {
            let ends = |states: States| states.into_iter().any(|end| has(target, end));
            let mut midway = closures[other as usize].iter();
            match notion {
                Notion::WeakBisimulation
                | Notion::DivergencePreservingWeakBisimulation
                | Notion::CoupledSimulation => {
                    ends(after(lts, &closures[other as usize], label, true))
                }
                Notion::BranchingBisimulation => {
                    label == SILENT && has(target, other)
                        || midway.any(|&via| has(own, via) && ends(targets(lts, via, label)))
                }
                _ => ends(targets(lts, other, label)),
            }
        };
        let follows = |own, other| lts.steps(own).iter().all(|step| matches(own, other, step));
        let silently = |state: State| closures[state as usize].iter().copied();
        let is_cyclic =
            |state| targets(lts, state, SILENT).into_iter().flat_map(silently).contains(&state);
        let cycles_alike = |own, other| {
            !is_cyclic(own) || silently(other).any(|via| is_cyclic(via) && has(own, via))
        };
        let stays = |&(a, b): &(State, State)| {
            follows(a, b)
                && match notion {
                    Notion::Simulation => true,
                    Notion::ReadySimulation => offer(lts, a) == offer(lts, b),
                    Notion::CoupledSimulation => silently(b).any(|later| has(later, a)),
                    Notion::DivergencePreservingWeakBisimulation => {
                        follows(b, a) && cycles_alike(a, b) && cycles_alike(b, a)
                    }
                    _ => follows(b, a),
                }
        };
        let next: Relation = related.iter().copied().filter(stays).collect();
        if next == related {
            return related;
        }
        related = next;
    }
}

/// Splits classes by what their states reach, and whether they diverge, without leaving the class.
fn with_divergence(lts: &Lts) -> Relation {
    let mut class = vec![0; lts.state_count()];
    loop {
        let signature = |state: State| {
            let is_alike = |other: State| class[other as usize] == class[state as usize];
            let inert = |s| targets(lts, s, SILENT).into_iter().filter(|&t| is_alike(t)).collect();
            let steps = closure([state].into(), inert).into_iter().flat_map(|s| lts.steps(s));
            let shown = steps.filter(|step| step.label != SILENT || !is_alike(step.target));
            let shown: BTreeSet<_> = shown.map(|s| (s.label, class[s.target as usize])).collect();
            (class[state as usize], shown, diverges(lts, state, is_alike))
        };
        let all: Vec<_> = lts.states().map(signature).collect();
        let next: Vec<usize> =
            all.iter().map(|own| all.iter().position(|other| other == own).unwrap()).collect();
        if next == class {
            let pairs = iproduct!(lts.states(), lts.states());
            return pairs.filter(|&(a, b)| class[a as usize] == class[b as usize]).collect();
        }
        class = next;
    }
}

/// Whether `state` does something, with no step, that none of `others` does.
pub fn stands_out(lts: &Lts, notion: Notion, state: State, others: &States) -> bool {
    let offer = |state: State| offer(lts, state);
    if notion == Notion::Language {
        return offer(state).contains(&END) && !others.iter().any(|&it| offer(it).contains(&END));
    }
    let has_traces_of =
        |&other: &State| fewest_moves(lts, Notion::WeakTrace, [other, state]).is_none();
    let is_matched = others.iter().any(|&other| offer(other).is_subset(&offer(state)));
    let refuses = !offer(state).contains(&SILENT) && !is_matched;
    others.is_empty()
        || match notion {
            Notion::CompletedTrace => refuses && offer(state).is_empty(),
            Notion::WeakFailures => refuses,
            Notion::Failures | Notion::ReadySimulation => !is_matched,
            Notion::ImpossibleFutures => !others.iter().any(has_traces_of),
            Notion::FailuresDivergence => refuses || diverges(lts, state, |_| true),
            _ => false,
        }
}

/// The fewest moves of `side` that show a difference in traces, or in what a linear notion adds.
pub fn shortest_difference(pair: &Pair, notion: Notion, side: Side) -> Option<usize> {
    fewest_moves(pair.lts(), notion, [side, side.other()].map(|side| pair.initial(side)))
}

fn fewest_moves(lts: &Lts, notion: Notion, [own, other]: [State; 2]) -> Option<usize> {
    let is_weak = notion.is_weak();
    let start = silently(lts, [other].into(), is_weak);
    let (mut layer, mut seen) = (vec![(own, start)], BTreeSet::new());
    for length in 0.. {
        let mut next = Vec::new();
        while let Some((state, others)) = layer.pop() {
            let allows_all = notion == Notion::FailuresDivergence
                && others.iter().any(|&other| diverges(lts, other, |_| true));
            if allows_all || !seen.insert((state, others.clone())) {
                continue;
            }
            if stands_out(lts, notion, state, &others) {
                return Some(length);
            }
            // A word stops where it ends.
            for step in
                lts.steps(state).iter().filter(|it| notion != Notion::Language || it.label != END)
            {
                let is_free = step.label == END && step.target == state;
                let reached = (step.target, after(lts, &others, step.label, is_weak));
                if is_free { &mut layer } else { &mut next }.push(reached);
            }
        }
        if next.is_empty() {
            break;
        }
        layer = next;
    }
    None
}

/// Whether the other side has the behaviour of each of `sides`.
pub fn holds(pair: &Pair, notion: Notion, sides: &[Side]) -> bool {
    if notion.is_linear() {
        return sides.iter().all(|&side| shortest_difference(pair, notion, side).is_none());
    }
    let related = greatest(pair.lts(), notion);
    sides.iter().all(|&side| related.contains(&(pair.initial(side), pair.initial(side.other()))))
}
