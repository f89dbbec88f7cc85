//! Every difference is explained by steps that the inputs have, and that do separate them.

use itertools::Itertools;
use proptest::prelude::*;

use crate::analysis::compare::{Options, refines};
use crate::base::source::Source;
use crate::engine::relation::{Argument, Gap, Witness};
use crate::engine::utterance::Utterance;
use crate::model::dialogue::replay;
use crate::model::lts::{END, Label, Pair, SILENT, Side, State, Step};
use crate::model::notion::{Notion, Verdict};
use crate::testing::definitions::{after, greatest, shortest_difference, silently, stands_out};
use crate::testing::random_lts::{borderline_pairs, joined};
use crate::testing::spectrum::findings;
use crate::testing::{budget, model, seeded};

fn label(pair: &Pair, utterance: &Utterance) -> Label {
    pair.lts().labels().iter().position(|text| *text == utterance.label).unwrap() as Label
}

/// Where the steps lead, each of which must exist.
fn walk<'a>(pair: &Pair, from: State, steps: impl IntoIterator<Item = &'a Utterance>) -> State {
    steps.into_iter().filter(|step| !step.label.is_empty()).fold(from, |at, step| {
        let named = step.state.as_ref().map(|name| name.parse::<State>().unwrap());
        let target = named.map_or(at, |local| pair.states(pair.side_of(at)).start + local);
        assert!(pair.lts().steps(at).contains(&Step { label: label(pair, step), target }));
        target
    })
}

fn check_witness(pair: &Pair, notion: Notion, witness: &Witness) {
    let (lts, is_weak) = (pair.lts(), notion.is_weak());
    let end = walk(pair, pair.initial(witness.side), &witness.steps);
    let ending =
        matches!(witness.gap, Gap::CannotEnd(_) | Gap::CannotReachEnd { .. }).then_some(END);
    assert!(ending.is_none() || lts.is_terminating(end));
    let trace = witness.steps.iter().map(|step| label(pair, step)).chain(ending);
    let start = silently(lts, [pair.initial(witness.side.other())].into(), is_weak);
    let others = trace.fold(start, |states, label| after(lts, &states, label, is_weak));
    assert!(stands_out(lts, notion, end, &others));
    assert_eq!(others.is_empty(), ending.is_some() || matches!(witness.gap, Gap::CannotFollow(_)));
    if let Gap::CannotRuleOut { futures } = &witness.gap {
        let has = |state: State, future: &Vec<String>| {
            let labels = future.iter().map(|text| label(pair, &Utterance::bare(text, text)));
            let start = silently(lts, [state].into(), true);
            !labels.fold(start, |states, label| after(lts, &states, label, true)).is_empty()
        };
        assert!(!futures.iter().any(|future| has(end, future)));
        assert!(others.iter().all(|&other| futures.iter().any(|future| has(other, future))));
    }
    assert!(witness.dialogue.iter().all(|text| text != "END"));
}

/// Each answer that the rules allow must be listed, up to bisimilarity, and must be defeated.
fn check_argument(pair: &Pair, notion: Notion, argument: &Argument) {
    let (lts, is_weak) = (pair.lts(), notion.is_weak());
    let related = greatest(lts, notion);
    let mut pending = vec![(0, Side::BOTH.map(|side| pair.initial(side)))];
    while let Some((number, states)) = pending.pop() {
        let challenge = &argument.challenges[number];
        let (side, other) = (challenge.side, challenge.side.other());
        assert!(!related.contains(&(states[side], states[other])));
        let source = walk(pair, states[side], &challenge.before);
        let target = walk(pair, source, challenge.step.iter().chain(&challenge.after));
        let shown = challenge.step.as_ref().map_or(END, |step| label(pair, step));
        assert!(if challenge.step.is_some() {
            !challenge.is_endless || source == target
        } else {
            challenge.hands_over || lts.is_terminating(source)
        });
        let mut ends = Vec::new();
        for answer in &challenge.answers {
            let midway = walk(pair, states[other], &answer.before);
            let end = walk(pair, midway, [&answer.step].into_iter().chain(&answer.after));
            let mut next = if answer.goes_back { [midway; 2] } else { [end; 2] };
            next[side] = if answer.goes_back { states[side] } else { target };
            ends.push(end);
            pending.push((answer.defeat.unwrap(), next));
        }
        let start = silently(lts, [states[other]].into(), is_weak);
        let ends_silently =
            is_weak && !notion.is_branching() && notion.implies(Notion::WeakBisimulation);
        let open = match challenge.hands_over {
            true => start.into_iter().filter(|&it| lts.silent_steps(it).is_empty()).collect(),
            _ if shown == SILENT && is_weak && (challenge.is_endless || !ends_silently) => continue,
            _ => after(lts, &start, shown, ends_silently),
        };
        let is_like = |a, b| related.contains(&(a, b)) && related.contains(&(b, a));
        let is_no_worse = |a, b| notion == Notion::CoupledSimulation && related.contains(&(a, b));
        assert!(
            open.iter().all(|&it| ends.iter().any(|&end| is_like(it, end) || is_no_worse(it, end)))
        );
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn each_difference_has_a_shortest_dialogue_or_an_argument(systems in borderline_pairs(6)) {
        let pair = joined(&systems);
        for (finding, sides) in findings(&systems, None) {
            let notion = finding.notion;
            let shortest = sides.iter().filter_map(|&side| shortest_difference(&pair, notion, side)).min();
            match (&finding.witness, &finding.argument) {
                (None, None) => prop_assert_eq!(finding.verdict, Verdict::Equivalent),
                (Some(witness), None) => {
                    check_witness(&pair, notion, witness);
                    prop_assert!(sides.contains(&witness.side));
                    if notion != Notion::Bisimulation && !matches!(witness.gap, Gap::CannotDiverge { .. }) {
                        prop_assert_eq!(Some(witness.dialogue.len()), shortest);
                    }
                }
                (None, Some(argument)) => {
                    check_argument(&pair, notion, argument);
                    prop_assert!(notion == Notion::Bisimulation || shortest.is_none());
                }
                _ => panic!("two explanations"),
            }
        }
    }

    #[test]
    fn listing_all_differences_changes_no_verdict(systems in borderline_pairs(6), most in 1..6usize) {
        let pair = joined(&systems);
        for ((plain, _), (listed, _)) in findings(&systems, None).iter().zip(findings(&systems, Some(most))) {
            prop_assert_eq!((plain.verdict, plain.witness.is_some()), (listed.verdict, listed.all.is_some()));
            if let Some(all) = listed.all {
                prop_assert!(all.is_complete && all.witnesses.len() == all.found.min(most));
                prop_assert!(all.witnesses.iter().map(|witness| serde_json::to_string(witness).unwrap()).all_unique());
                all.witnesses.iter().for_each(|witness| check_witness(&pair, plain.notion, witness));
            }
        }
    }
}

#[test]
fn replay_accepts_each_dialogue_of_an_implementation() {
    let names =
        ["do", "do-undo", "do-sign", "settle", "settle-stuck", "stall-settle", "settle-late"];
    let protocols = names.map(|name| model(&format!("paper/{name}")));
    let notions = Notion::PREORDERS.to_vec();
    let options = Options { notions, as_is: true, all: Some(3), ..Options::default() };
    let (roomy, mut replayed) = (budget(u64::MAX), 0);
    for (own, standard) in protocols.iter().cartesian_product(&protocols) {
        let found = refines(own.clone().into(), standard.clone().into(), &options, &roomy).unwrap();
        let listed = found.comparison.results.into_iter().filter_map(|finding| finding.all);
        for witness in listed.flat_map(|all| all.witnesses).filter(|one| !one.dialogue.is_empty()) {
            assert_eq!(witness.side, Side::Left);
            let dialogue = Source::new("dialogue", witness.dialogue.join("\n"));
            assert!(replay(own, &dialogue, &roomy).unwrap().legal);
            replayed += 1;
        }
    }
    assert!(replayed > 100);
}
