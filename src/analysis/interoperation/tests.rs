//! `interoperate`, on each engine, against a plain search that delivers at once in one step.

use std::collections::{HashSet, VecDeque};

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use super::{Cast, Cooperation, Mismatch, interoperate};
use crate::analysis::certify::certify_interoperation;
use crate::certificate::evidence::{Document, QueueEvidence};
use crate::certificate::verify::{Validity, verify_interoperation};
use crate::engine::answer::{Choices, EngineKind};
use crate::model::dialogue::{Configuration, Lens, Status, View};
use crate::model::input::Input;
use crate::model::language::Protocol;
use crate::testing::random_protocol::near_copies;
use crate::testing::{budget, model, parse, seeded, small_graph};

/// The copies, and each speaker, hearer and move in flight, oldest first.
type State = (Vec<Configuration>, Vec<(usize, usize, String)>);

fn after(protocol: &Protocol, now: &Configuration, text: &str) -> Vec<Configuration> {
    let ways = protocol.successors(now).unwrap().into_iter();
    ways.filter(|it| protocol.vocabulary.move_text(&it.made) == text).map(|it| it.after).collect()
}

/// The steps from a state. `None` is an unexpected move.
fn steps(copies: &[&Protocol], (now, flying): &State, size: usize) -> Vec<Option<State>> {
    let mut steps = Vec::new();
    for (at, (speaker, hearer, text)) in flying.iter().enumerate() {
        if flying[..at].iter().all(|it| (it.0, it.1) != (*speaker, *hearer)) {
            let ways = after(copies[*hearer], &now[*hearer], text);
            steps.extend(ways.is_empty().then_some(None));
            for way in ways {
                let (mut now, mut flying) = (now.clone(), flying.clone());
                now[*hearer] = way;
                flying.remove(at);
                steps.push(Some((now, flying)));
            }
        }
    }
    for (speaker, protocol) in copies.iter().enumerate() {
        let name = &copies[0].vocabulary.agents[speaker];
        let ways = protocol.successors(&now[speaker]).unwrap().into_iter();
        for way in ways.filter(|it| protocol.vocabulary.agents[it.made.speaker as usize] == *name) {
            let text = protocol.vocabulary.move_text(&way.made);
            let loads = flying.iter().filter(|it| it.0 == speaker).counts_by(|it| it.1);
            if size == 0 {
                let each = (0..copies.len()).map(|at| match at == speaker {
                    true => vec![way.after.clone()],
                    false => after(copies[at], &now[at], &text),
                });
                let all = each.multi_cartesian_product().collect_vec();
                steps.extend(all.is_empty().then_some(None));
                steps.extend(all.into_iter().map(|now| Some((now, Vec::new()))));
            } else if loads.values().all(|&load| load < size) {
                let (mut now, mut flying) = (now.clone(), flying.clone());
                now[speaker] = way.after;
                flying.extend(
                    (0..copies.len())
                        .filter(|&it| it != speaker)
                        .map(|it| (speaker, it, text.clone())),
                );
                flying.sort_by_key(|it| (it.0, it.1));
                steps.push(Some((now, flying)));
            }
        }
    }
    steps
}

/// The length of a shortest run to a fault, with each fault of that length. `None` if it is too large.
fn naive(copies: &[&Protocol], size: usize) -> Option<(usize, Vec<Mismatch>)> {
    let start: State = (copies.iter().map(|it| it.start()).collect(), Vec::new());
    let (mut queue, mut seen) = (VecDeque::from([(0, Some(start))]), HashSet::new());
    let (mut least, mut faults) = (usize::MAX, Vec::new());
    while let Some((length, state)) = queue.pop_front().filter(|it| it.0 <= least) {
        let Some(state @ (now, flying)) = &state else {
            least = length;
            faults.push(Mismatch::Unexpected);
            continue;
        };
        let next = steps(copies, state, size);
        let mut pairs = copies.iter().zip(now);
        let are_aligned =
            pairs.clone().map(|it| Lens::new(it.0, View::STORES).outcome(it.1)).all_equal();
        let is_stuck = next.is_empty() && pairs.any(|it| it.0.status(it.1) == Ok(Status::Open));
        if flying.is_empty() && (is_stuck || !are_aligned) {
            least = length;
            faults.push(if are_aligned { Mismatch::Deadlock } else { Mismatch::Misaligned });
        }
        queue.extend(
            next.into_iter().filter(|it| seen.insert(it.clone())).map(|it| (length + 1, it)),
        );
        if seen.len() > 3000 {
            return None;
        }
    }
    Some((least, faults))
}

fn documents(protocols: &[&Protocol]) -> Vec<Document> {
    protocols.iter().map(|&it| Document::of(&Input::from(it.clone())).unwrap()).collect()
}

fn assert_agrees(ours: &Protocol, theirs: &Protocol, most: usize) -> TestCaseResult {
    let agents = &ours.vocabulary.agents;
    let cast = Cast::new(ours, &[(&agents[1], theirs)]);
    prop_assume!(cast.is_ok(), "other agents");
    let copies = (0..agents.len()).map(|it| if it == 1 { theirs } else { ours }).collect_vec();
    let mut expected = None;
    for size in 0..=most {
        let found = naive(&copies, size).ok_or(TestCaseError::reject("too large"))?;
        if !found.1.is_empty() {
            expected = Some((size, found));
            break;
        }
    }
    let (cast, budget) = (cast.unwrap(), &budget(1_000_000));
    for engine in [EngineKind::Explicit, EngineKind::Symbolic] {
        let result = interoperate(&cast, most, Some(engine), budget).unwrap();
        let counted = result.run.iter().filter(|it| result.in_flight > 0 || it.agent == it.speaker);
        match &expected {
            None => prop_assert_eq!((result.verdict, result.in_flight), (Cooperation::Holds, most)),
            Some((size, (length, faults))) => {
                prop_assert_eq!((result.in_flight, counted.count()), (*size, *length));
                prop_assert!(faults.contains(&result.fault.unwrap()), "{faults:?} {result:?}");
            }
        }
        let certificate =
            certify_interoperation(documents(&[ours, theirs]), &cast, &result, budget);
        let verification = verify_interoperation(&certificate.unwrap().unwrap(), budget);
        prop_assert_eq!(verification.validity, Validity::Valid);
    }
    Ok(())
}

/// Two agents and a few states, with one stray line in the second text.
fn machines() -> impl Strategy<Value = [String; 2]> {
    let line = (0..4usize, 0..3usize, 0..4usize, 0..4usize, 0..6usize).prop_map(
        |(name, by, from, to, effect)| {
            let by = [["A", "B"][from % 2], ["A", "B"][from % 2], "B"][by];
            let effect =
                ["commit speaker to p", "release agents from p"].get(effect).unwrap_or(&"");
            format!("locution m{name}{from} by {by} from s{from} to s{to} {{ {effect} }}\n")
        },
    );
    (prop::collection::vec(line.clone(), 3..8), prop::option::of(line), 0..3usize).prop_map(
        |(lines, more, ending)| {
            let ending =
                ["may end when true", "may end when state != s1", "end when state == s3"][ending];
            let text = format!(
                "protocol P agents A, B topics p states s0, s1, s2, s3 {ending}\n{}",
                lines.concat()
            );
            [text.clone(), text + &more.unwrap_or_default()]
        },
    )
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_engines_agree_with_a_plain_search_on_state_machines(texts in machines()) {
        assert_agrees(&parse(&texts[0]), &parse(&texts[1]), 2)?;
    }

    #[test]
    fn the_engines_agree_with_a_plain_search_on_the_whole_language(recipes in near_copies::<2>(1)) {
        let [ours, theirs] = recipes.map(|it| parse(&it.text()));
        small_graph(&ours, 1500)?;
        small_graph(&theirs, 1500)?;
        assert_agrees(&ours, &theirs, 1)?;
    }
}

#[test]
fn a_fault_may_need_a_longer_queue() {
    // Each may speak twice before it hears anything, and takes only three moves in all.
    let copy = |own: &str, other: &str| {
        parse(&format!(
            "protocol P agents A, B var said: 0..2 = 0 var heard: 0..2 = 0 may end when true
            locution go by {own} {{ when said < 2 and heard == 0; said := said + 1 }}
            locution go by {other} {{ when heard < 2 and said + heard < 3; heard := heard + 1 }}"
        ))
    };
    let (ours, theirs) = (copy("A", "B"), copy("B", "A"));
    let result =
        interoperate(&Cast::new(&ours, &[("B", &theirs)]).unwrap(), 5, None, &budget(1000))
            .unwrap();
    assert_eq!((result.fault, result.in_flight), (Some(Mismatch::Unexpected), 2));
    assert_agrees(&ours, &theirs, 3).unwrap();
}

#[test]
fn an_invariant_proves_only_the_size_of_queue_that_it_is_for() {
    let (protocol, budget) = (model("standards/dataspace-negotiation-prose"), &budget(10_000));
    let cast = Cast::new(&protocol, &[]).unwrap();
    let choices = Choices::new(Some(EngineKind::Symbolic), None, false);
    let (super::Outcome::Holds(Some(states)), _) =
        super::search(&cast, 0, &choices, budget).unwrap()
    else {
        panic!("instant delivery has no fault")
    };
    let result = interoperate(&cast, 0, None, budget).unwrap();
    let mut certificate =
        certify_interoperation(documents(&[&protocol]), &cast, &result, budget).unwrap().unwrap();
    certificate.claims[0].evidence = QueueEvidence::Invariant(Box::new(states));
    assert_eq!(verify_interoperation(&certificate, budget).validity, Validity::Valid);
    (certificate.in_flight, certificate.claims[0].in_flight) = (1, 1);
    assert_eq!(verify_interoperation(&certificate, budget).validity, Validity::Invalid);
}

#[test]
fn a_model_error_in_a_copy_is_an_error() {
    let protocol = parse("protocol P agents A, B var n: 0..1 = 0 locution up by A { n := n + 1 }");
    let outcome = interoperate(&Cast::new(&protocol, &[]).unwrap(), 1, None, &budget(1000));
    assert!(matches!(outcome, Err(crate::Error::Model { dialogue, .. }) if dialogue.len() == 2));
}

#[test]
fn many_ways_to_take_a_move_are_tried_in_turn() {
    let ways = |last: &str| {
        let plain = "locution go by a1 from s to t\n".repeat(2);
        parse(&format!(
            "protocol P agents a[4] topics p states s, t may end when true {plain} locution go by a1 from s to t {last}"
        ))
    };
    assert_agrees(&ways(""), &ways(""), 0).unwrap();
    assert_agrees(&ways(""), &ways("{ commit a1 to p }"), 0).unwrap();
}
