//! Classes under silent steps, and smallest systems, against the definitions.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::engine::equivalence::bisimulation::{Tuning, bisimulation};
use crate::engine::equivalence::branching::{are_branching_bisimilar, branching, branching_with};
use crate::engine::equivalence::classes::Reduced;
use crate::engine::equivalence::game::{Challenger, Rules, Win};
use crate::engine::equivalence::minimise::minimise;
use crate::engine::equivalence::silence::Silence;
use crate::engine::equivalence::weak::weak_bisimulation;
use crate::model::lts::{Lts, Pair, SILENT, Side, Step};
use crate::model::notion::Notion::{self, *};
use crate::testing::definitions::{Relation, after, greatest, holds, silently};
use crate::testing::random_lts::{Sketch, borderline_pairs, joined};
use crate::testing::{budget, seeded};

fn relation(lts: &Lts, class: impl Fn(u32) -> u32) -> Relation {
    iproduct!(lts.states(), lts.states()).filter(|&(a, b)| class(a) == class(b)).collect()
}

/// From each of the last `most` classes against each other one, a step whose replies all lose sooner.
fn assert_the_challenger_wins(reduced: &Reduced<'_>, most: usize) {
    let (lts, roomy) = (&reduced.lts, &budget(u64::MAX));
    let mut challenger = Challenger::new(reduced, Rules::Branching, roomy).unwrap();
    for states in lts.states().rev().take(most).array_combinations() {
        let Win { side, step, replies, .. } = challenger.win((states, Side::Left)).unwrap();
        let (own, other, step) = (states[side], states[side.other()], step.unwrap());
        assert!(lts.steps(own).contains(&step));
        let is_loop = |source, it: &Step| it.label == SILENT && it.target == source;
        let mut open =
            Vec::from_iter((step.label == SILENT && step.target != own).then_some((None, other)));
        for via in silently(lts, [other].into(), true) {
            let steps = lts.steps_labelled(via, step.label).iter();
            open.extend(
                steps
                    .filter(|it| is_loop(via, it) == is_loop(own, &step))
                    .map(|it| (Some(via), it.target)),
            );
        }
        assert_eq!(replies.iter().map(|(it, _)| (it.via, it.target)).sorted().collect_vec(), open);
        for (reply, (next, _)) in replies {
            let next = (next[side], next[side.other()]);
            assert!(
                next.0 != next.1
                    && (next == (step.target, reply.target)
                        || (next.0, Some(next.1)) == (own, reply.via))
            );
        }
    }
}

/// A band of mostly silent steps, and the same with shortcuts past some of them.
fn band_with_shortcuts() -> [Sketch; 2] {
    let mut rng = Rng::with_seed(1);
    let mut step = |source: u32| match ["tau", "tau", "tau", "a", "b", "c"][rng.usize(..6)] {
        "tau" => (source, "tau", (source + rng.u32(1..30)).min(2999)),
        label => (source, label, (source + 2980 + rng.u32(..50)) % 3000),
    };
    let steps = (0..9000).map(|at| step(at / 3)).collect_vec();
    let added = steps.iter().step_by(10).flat_map(|&(source, first, midway)| {
        let next = steps[3 * midway as usize..][..3].iter();
        next.filter(|it| it.1 == "tau").map(move |&(.., target)| (source, first, target))
    });
    let more = steps.iter().copied().chain(added).collect();
    [steps, more].map(|transitions| Sketch { states: 3000, transitions })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn branching_classes_are_those_of_the_definition(systems in borderline_pairs(10), slow_sweeps in 0..3u32, keeps_divergence: bool) {
        let pair = joined(&systems);
        let tuning = Tuning { slow_sweeps, ..Tuning::default() };
        let classes = branching_with(pair.lts(), keeps_divergence, tuning, &budget(u64::MAX)).unwrap();
        let notion = if keeps_divergence { DivergencePreservingBranchingBisimulation } else { BranchingBisimulation };
        prop_assert_eq!(relation(pair.lts(), |state| classes.of(state)), greatest(pair.lts(), notion));
        let [left, right] = classes.initial(&pair);
        prop_assert_eq!(are_branching_bisimilar(&pair, keeps_divergence, &budget(u64::MAX)).unwrap(), left == right);
    }

    #[test]
    fn weak_classes_are_those_of_the_definition(systems in borderline_pairs(8), notion in select(&[WeakBisimulation, Notion::DivergencePreservingWeakBisimulation][..])) {
        let (pair, roomy) = (joined(&systems), budget(u64::MAX));
        let classes = branching(pair.lts(), notion.sees_divergence(), &roomy).unwrap();
        let blocks = weak_bisimulation(&classes.quotient(pair.lts(), &roomy).unwrap(), &roomy).unwrap();
        prop_assert_eq!(relation(pair.lts(), |state| blocks.of(classes.of(state))), greatest(pair.lts(), notion));
    }

    #[test]
    fn silent_cycles_and_runs_are_those_of_the_definition(systems in borderline_pairs(10)) {
        let pair = joined(&systems);
        let (lts, mut silence) = (pair.lts(), Silence::of(pair.lts(), &budget(u64::MAX)).unwrap());
        let next = |state| lts.silent_steps(state).iter().map(|step| step.target);
        let leads = |a, b| silently(lts, next(a).collect(), true).contains(&b);
        let is_below = |a, b| leads(a, b) && !leads(b, a);
        for _ in 0..2 {
            let (heights, depths) = (silence.heights_of_states(), silence.depths_of_states(lts));
            let component = |state: u32| silence.component[state as usize];
            for a in lts.states() {
                let below = lts.states().filter(|&b| is_below(a, b)).map(|b| heights[b as usize] + 1);
                let above = lts.states().filter(|&b| is_below(b, a)).map(|b| depths[b as usize] + 1);
                prop_assert_eq!([heights[a as usize], depths[a as usize]], [below.max().unwrap_or(0), above.max().unwrap_or(0)]);
                prop_assert_eq!(silence.is_cyclic[a as usize], leads(a, a));
                prop_assert!(next(a).all(|b| component(b) <= component(a)));
                prop_assert!(lts.states().all(|b| (component(a) == component(b)) == (a == b || leads(a, b) && leads(b, a))));
            }
            silence.number_by_height();
        }
        prop_assert!(silence.heights.is_sorted());
    }

    #[test]
    fn the_challenger_wins_from_any_two_classes(systems in borderline_pairs(12), slow_sweeps in 0..3u32, keeps_divergence: bool) {
        let (pair, roomy) = (joined(&systems), &budget(u64::MAX));
        let tuning = Tuning { slow_sweeps, ..Tuning::default() };
        let classes = branching_with(pair.lts(), keeps_divergence, tuning, roomy).unwrap();
        assert_the_challenger_wins(&Reduced::new(&pair, classes, roomy).unwrap(), usize::MAX);
    }

    #[test]
    fn the_challenger_wins_from_any_two_weak_blocks(systems in borderline_pairs(12), keeps_divergence: bool) {
        let (pair, roomy) = (joined(&systems), &budget(u64::MAX));
        let reduced = Reduced::new(&pair, branching(pair.lts(), keeps_divergence, roomy).unwrap(), roomy).unwrap();
        let (lts, blocks) = (&reduced.lts, weak_bisimulation(&reduced.lts, roomy).unwrap());
        let mut challenger = Challenger::new(&reduced, Rules::Weak(&blocks), roomy).unwrap();
        for states in lts.states().array_combinations().filter(|&[a, b]| blocks.of(a) != blocks.of(b)) {
            let Win { side, step, replies, .. } = challenger.win((states, Side::Left)).unwrap();
            let step = step.unwrap();
            prop_assert!(lts.steps(states[side]).contains(&step));
            let mut open = after(lts, &silently(lts, [states[side.other()]].into(), true), step.label, true);
            open.retain(|&it| step != Step { label: SILENT, target: states[side] } || lts.has_silent_loop(it));
            prop_assert!(replies.iter().map(|(_, (next, _))| next[side.other()]).sorted().eq(open));
            prop_assert!(replies.iter().all(|(_, (next, _))| next[side] == step.target && blocks.of(next[0]) != blocks.of(next[1])));
        }
    }

    #[test]
    fn the_tau_laws_relate_only_weakly_bisimilar_states(systems in borderline_pairs(8), notion in select(&[WeakBisimulation, Notion::DivergencePreservingWeakBisimulation][..])) {
        let (pair, roomy) = (joined(&systems), &budget(u64::MAX));
        let reduced = Reduced::new(&pair, branching(pair.lts(), notion.sees_divergence(), roomy).unwrap(), roomy).unwrap();
        if let Some(blocks) = reduced.related_by_tau_laws(roomy).unwrap() {
            let related = relation(pair.lts(), |state| blocks[reduced.classes.of(state) as usize]);
            prop_assert!(related.contains(&Side::BOTH.map(|side| pair.initial(side)).into()));
            prop_assert!(related.is_subset(&greatest(pair.lts(), notion)));
        }
    }

    #[test]
    fn a_minimised_system_is_equivalent_and_has_nothing_to_spare(systems in borderline_pairs(7), notion in select(&Notion::MINIMISABLE[..]), spared: Index) {
        let lts = systems[0].lts();
        let small = minimise(&lts, notion, &budget(u64::MAX)).unwrap();
        let is_equivalent = |other: &Lts| holds(&Pair::new(lts.clone(), other.clone()), notion, &Side::BOTH);
        prop_assert!(is_equivalent(&small));
        prop_assert_eq!(small.reachable().len(), small.state_count());
        let on_states = if notion.is_linear() { Bisimulation } else { notion };
        let related = greatest(&small, on_states);
        prop_assert!(related.iter().all(|&(a, b)| a == b || !related.contains(&(b, a))));
        let steps = small.states().flat_map(|state| small.steps(state).iter().map(move |&step| (state, step))).collect_vec();
        if notion.is_linear() {
            prop_assert!(steps.iter().map(|(state, step)| (state, step.label)).all_unique());
            prop_assert!(notion == Trace || steps.iter().all(|(_, step)| step.label != SILENT));
        } else if !steps.is_empty() {
            let spared = *spared.get(&steps);
            let fewer = small.map_steps(|state, step| ((state, step) != spared).then(|| small.label(step.label)));
            prop_assert!(!is_equivalent(&fewer));
        }
    }
}

/// Large enough for the sweeps to use several threads, and too large for the definitions.
#[test]
fn sweeps_and_the_worklist_agree_on_large_systems() {
    for seed in 0..12 {
        let systems = Sketch::pair(&mut Rng::with_seed(seed), 6000);
        let (pair, roomy) = (joined(&systems), budget(u64::MAX));
        let [swept, listed] = [30, 0].map(|slow_sweeps| {
            let tuning = Tuning { slow_sweeps, ..Tuning::default() };
            branching_with(pair.lts(), seed % 2 == 0, tuning, &roomy).unwrap()
        });
        let both = swept.of_state.iter().zip(&listed.of_state).unique().count();
        assert_eq!((swept.count, listed.count), (both, both));
        let strong = bisimulation(pair.lts(), &roomy).unwrap();
        assert_eq!(strong.numbers().iter().zip(&swept.of_state).unique().count(), strong.count());
    }
}

#[test]
fn a_long_silent_run_needs_no_deep_stack() {
    const STATES: u32 = 100_000;
    for (last, classes) in [((STATES - 1, "tau", 0), 1), ((STATES - 2, "a", STATES - 1), 2)] {
        let run = (1..STATES).map(|state| (state - 1, "tau", state));
        let lts = Sketch { states: STATES, transitions: run.chain([last]).collect() }.lts();
        assert_eq!(branching(&lts, false, &budget(u64::MAX)).unwrap().count, classes);
    }
}

/// More blocks than one search takes at once, so too many for the definition: weak bisimulation is
/// strong bisimulation once every weak step is a step.
#[test]
fn weak_classes_of_large_systems_are_those_of_their_saturation() {
    for seed in 0..4 {
        let (mut rng, roomy) = (Rng::with_seed(seed), budget(u64::MAX));
        let steps = (0..12_000).map(|at| {
            let label = ["a", "tau", "b", "tau", "c", "a"][rng.usize(..6)];
            (at / 2, label, (at / 2 + rng.u32(1..9)) % 6000)
        });
        let mut sketch = Sketch { states: 6000, transitions: steps.collect() };
        let lts = sketch.lts();
        let weak_steps = iproduct!(lts.states(), (0..).zip(["tau", "END", "a", "b", "c"]));
        let weak_steps = weak_steps.flat_map(|(state, (label, text))| {
            let ends = after(&lts, &silently(&lts, [state].into(), true), label, true);
            ends.into_iter().map(move |end| (state, text, end))
        });
        sketch.transitions = weak_steps.collect();
        let [both, saturated] = [lts, sketch.lts()].map(|own| Pair::new(own, sketch.lts()));
        let classes = branching(both.lts(), false, &roomy).unwrap();
        let weak =
            weak_bisimulation(&classes.quotient(both.lts(), &roomy).unwrap(), &roomy).unwrap();
        let strong = bisimulation(saturated.lts(), &roomy).unwrap();
        let pairs = both.lts().states().map(|state| (weak.of(classes.of(state)), strong.of(state)));
        assert_eq!([weak.count(), pairs.unique().count()], [strong.count(); 2]);
        assert!(classes.count > weak.count() && weak.count() > 4096);
    }
}

#[test]
fn shortcuts_by_either_law_are_overlooked_without_weak_refinement() {
    let worker = vec![(0, "tau", 1), (0, "tau", 2), (1, "a", 3), (2, "b", 3)];
    let hasty = [&worker[..], &[(0, "a", 3)]].concat();
    let workers = [worker, hasty].map(|transitions| Sketch { states: 4, transitions });
    for systems in [band_with_shortcuts(), workers] {
        let (pair, roomy) = (joined(&systems), &budget(u64::MAX));
        let reduced =
            Reduced::new(&pair, branching(pair.lts(), false, roomy).unwrap(), roomy).unwrap();
        assert_ne!(reduced.initial[0], reduced.initial[1]);
        assert!(reduced.related_by_tau_laws(roomy).unwrap().is_some());
        assert_the_challenger_wins(&reduced, 30);
    }
}
