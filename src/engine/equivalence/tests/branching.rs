//! Classes under silent steps, and smallest systems, against the definitions.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::engine::equivalence::bisimulation::{Tuning, bisimulation};
use crate::engine::equivalence::branching::{branching, branching_with};
use crate::engine::equivalence::minimise::minimise;
use crate::engine::equivalence::weak::weak_bisimulation;
use crate::model::lts::{Lts, Pair, SILENT, Side};
use crate::model::notion::Notion::{self, *};
use crate::testing::definitions::{Relation, after, greatest, holds, silently};
use crate::testing::random_lts::{Sketch, borderline_pairs, joined};
use crate::testing::{budget, seeded};

fn relation(lts: &Lts, class: impl Fn(u32) -> u32) -> Relation {
    iproduct!(lts.states(), lts.states()).filter(|&(a, b)| class(a) == class(b)).collect()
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
    }

    #[test]
    fn weak_classes_are_those_of_the_definition(systems in borderline_pairs(8), notion in select(&[WeakBisimulation, Notion::DivergencePreservingWeakBisimulation][..])) {
        let (pair, roomy) = (joined(&systems), budget(u64::MAX));
        let classes = branching(pair.lts(), notion.sees_divergence(), &roomy).unwrap();
        let blocks = weak_bisimulation(&classes.quotient(pair.lts(), &roomy).unwrap(), &roomy).unwrap();
        prop_assert_eq!(relation(pair.lts(), |state| blocks.of(classes.of(state))), greatest(pair.lts(), notion));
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
