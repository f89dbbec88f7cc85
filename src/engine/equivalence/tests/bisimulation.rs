//! Partition refinement and its explanations, against the definitions.

use fastrand::Rng;
use itertools::Itertools;
use proptest::prelude::*;

use crate::engine::equivalence::attacker_strategy::attacker_strategy;
use crate::engine::equivalence::bisimulation::{
    Distinction, Tuning, bisimulation, bisimulation_with, distinction, lockstep,
};
use crate::engine::equivalence::bisimulation::{DistinguishingTrace, Search};
use crate::engine::equivalence::classes::{Classes, Reduced};
use crate::engine::equivalence::guided::soonest;
use crate::engine::equivalence::inclusion::{Fault, Goal, Inclusion};
use crate::model::lts::{END, Pair, Side};
use crate::model::notion::Notion;
use crate::testing::random_lts::{Sketch, alike_pairs, joined};
use crate::testing::{budget, naive, seeded};

/// Two systems that leave no choice, or little.
fn plain_pair(systems: [Sketch; 2]) -> Pair {
    let [left, right] = systems.map(|Sketch { states, transitions }| {
        let distinct = transitions.into_iter().unique_by(|&(source, label, _)| (source, label));
        Sketch { states, transitions: distinct.collect() }.lts()
    });
    Pair::new(left, right)
}

/// The moves of `run`, once it is seen to be one side's and to leave the other no answer.
fn checked_moves(pair: &Pair, run: &DistinguishingTrace) -> usize {
    let (mut state, mut others) = (pair.initial(run.side), vec![pair.initial(run.side.other())]);
    for step in &run.steps {
        assert!(pair.lts().steps(state).contains(step) && !others.is_empty());
        let answers = others.iter().flat_map(|&other| pair.lts().steps_labelled(other, step.label));
        (state, others) = (step.target, answers.map(|answer| answer.target).unique().collect());
    }
    assert!(others.is_empty());
    run.steps.iter().filter(|step| step.label != END).count()
}

/// Large enough for a sweep to have several shards, and too large for the definition.
#[test]
fn sweeps_and_the_worklist_agree_on_large_systems() {
    for seed in 0..6 {
        let pair = joined(&Sketch::pair(&mut Rng::with_seed(seed), 30_000));
        let [swept, listed] = [30, 0].map(|slow_sweeps| {
            let tuning = Tuning { slow_sweeps, ..Tuning::default() };
            bisimulation_with(pair.lts(), tuning, &budget(u64::MAX)).unwrap()
        });
        let both = swept.numbers().iter().zip(listed.numbers()).unique().count();
        assert_eq!((swept.count(), listed.count()), (both, both));
        for (a, b) in pair.lts().states().tuple_windows() {
            assert_eq!(swept.parted_in(a, b), listed.parted_in(a, b));
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn refinement_parts_states_in_the_same_rounds(systems in alike_pairs(16), slow_sweeps in 0..3u32, high_degree in 0..4usize, signings in 0..2u8) {
        let pair = joined(&systems);
        let tuning = Tuning { slow_sweeps, high_degree, signings_of_high_degree: signings, ..Tuning::default() };
        let blocks = bisimulation_with(pair.lts(), tuning, &budget(u64::MAX)).unwrap();
        let rounds = naive::bisimulation_rounds(pair.lts());
        for (a, b) in itertools::iproduct!(pair.lts().states(), pair.lts().states()) {
            let expected = rounds.iter().position(|class| class[a as usize] != class[b as usize]);
            prop_assert_eq!(blocks.parted_in(a, b).map(|round| round as usize), expected);
        }
    }

    #[test]
    fn hash_collisions_never_change_the_classes(systems in alike_pairs(16), slow_sweeps in 0..3u32, first_hash_mask in 0..4u64) {
        let pair = joined(&systems);
        let tuning = Tuning { slow_sweeps, first_hash_mask, high_degree: 2, signings_of_high_degree: 0 };
        let blocks = bisimulation_with(pair.lts(), tuning, &budget(u64::MAX)).unwrap();
        let class = naive::bisimulation_rounds(pair.lts()).pop().unwrap();
        for (a, b) in itertools::iproduct!(pair.lts().states(), pair.lts().states()) {
            prop_assert_eq!(blocks.of(a) == blocks.of(b), class[a as usize] == class[b as usize]);
        }
    }

    #[test]
    fn an_argument_covers_every_answer_and_is_shallowest(systems in alike_pairs(8)) {
        let (pair, roomy) = (joined(&systems), budget(u64::MAX));
        let (lts, blocks) = (pair.lts(), bisimulation(pair.lts(), &roomy).unwrap());
        let challenges = attacker_strategy(&pair, &blocks, usize::MAX);
        prop_assert_eq!(challenges.is_empty(), naive::are_bisimilar(&pair));
        let mut depths = vec![0; challenges.len()];
        for (number, challenge) in challenges.iter().enumerate().rev() {
            let (side, step) = (challenge.side, challenge.step);
            prop_assert!(lts.steps(challenge.states[side]).contains(&step));
            for open in lts.steps_labelled(challenge.states[side.other()], step.label) {
                prop_assert!(challenge.answers.iter().any(|answer| blocks.of(answer.step.target) == blocks.of(open.target)));
            }
            for answer in &challenge.answers {
                let next = challenges[answer.defeat.unwrap()].states;
                prop_assert_eq!((next[side], next[side.other()]), (step.target, answer.step.target));
            }
            depths[number] = 1 + challenge.answers.iter().map(|answer| depths[answer.defeat.unwrap()]).max().unwrap_or(0);
        }
        prop_assert_eq!(depths.first().copied(), blocks.parted_in(pair.initial(Side::Left), pair.initial(Side::Right)));
    }

    #[test]
    fn a_separating_dialogue_is_a_shortest_one(systems in alike_pairs(8)) {
        let (pair, roomy) = (joined(&systems), budget(u64::MAX));
        let blocks = bisimulation(pair.lts(), &roomy).unwrap();
        let reduced = Reduced::new(&pair, Classes::strong(&blocks), &roomy).unwrap();
        let mut search = Inclusion::new(&reduced, Notion::Bisimulation, Goal::Shortest, &roomy).unwrap();
        search.search(&Side::BOTH, u64::MAX).unwrap();
        let found = search.differences(1).pop().map(|mut it| {
            let Fault::Step(last) = it.fault else { panic!("{it:?} is no dialogue") };
            it.steps.push(last);
            checked_moves(&pair, &DistinguishingTrace { side: it.side, steps: it.steps, others: Vec::new() })
        });
        prop_assert_eq!(found, naive::shortest_separating_dialogue(&pair));
    }

    #[test]
    fn systems_without_choices_are_decided_in_lockstep(systems in alike_pairs(12), prefers_visible: bool) {
        let pair = plain_pair(systems);
        let found = match lockstep(&pair, prefers_visible, &budget(u64::MAX)).unwrap() {
            Search::Found(run) => Some(checked_moves(&pair, &run)),
            Search::Same => None,
            Search::GaveUp => panic!("there is no choice"),
        };
        prop_assert_eq!(found.is_none(), naive::are_bisimilar(&pair));
        prop_assert_eq!(found, naive::shortest_separating_dialogue(&pair));
    }

    #[test]
    fn stopping_early_keeps_the_verdict_and_the_shortest_dialogue(systems in alike_pairs(8)) {
        let (pair, roomy) = (joined(&systems), budget(u64::MAX));
        let found = distinction(&pair, &roomy).unwrap();
        prop_assert_eq!(found.is_none(), naive::are_bisimilar(&pair));
        let run = found.and_then(|distinction| match distinction {
            Distinction::Run(run) => Some(run),
            Distinction::Parted(blocks) => soonest(&pair, &blocks, false, &roomy).unwrap(),
        });
        if let Some(run) = run {
            prop_assert_eq!(Some(checked_moves(&pair, &run)), naive::shortest_separating_dialogue(&pair));
        }
    }
}
