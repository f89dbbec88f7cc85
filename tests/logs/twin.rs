//! The shortcuts of replaying, against the plain interpreter.

use std::collections::BTreeSet;

use dialeq::dialogue::{self, Fault, Run};
use dialeq::limits::Budget;
use dialeq::monitor::{Monitor, Ruling};
use dialeq::source::Source;
use itertools::Itertools;
use proptest::prelude::*;

use super::{model, parse, replay};
use crate::support::random_protocol::Recipe;
use crate::support::seeded;

const MODELS: [&str; 4] =
    ["examples/persuasion", "examples/tender", "paper/choose-early", "fipa/fipa-contract-net"];

#[test]
fn a_streamed_dialogue_gets_the_plain_result() {
    let (mut random, budget) = (fastrand::Rng::with_seed(1), Budget::default());
    for protocol in MODELS.map(model) {
        let every = protocol.vocabulary.moves().collect_vec();
        for _ in 0..50 {
            let (mut run, mut text) = (Run::new(&protocol), "// a comment\n\n".to_owned());
            for _ in 0..random.usize(1..12) {
                let legal =
                    random.choice(run.legal_moves().unwrap()).filter(|_| random.u8(..10) > 0);
                let made = legal.unwrap_or_else(|| random.choice(&every).unwrap().clone());
                let _ = run.make(&made).unwrap();
                text += &(protocol.vocabulary.move_text(&made) + "\n");
            }
            let plain = dialogue::replay(&protocol, &Source::new("log", &text), &budget).unwrap();
            let streamed = replay(&protocol, &text).unwrap().as_dialogue().unwrap();
            assert_eq!(format!("{streamed:?}"), format!("{plain:?}"));
        }
    }
}

#[test]
fn the_monitor_agrees_with_the_interpreter_after_it_has_forgotten() {
    // 2^60 configurations, so the memory fills several times.
    let protocol = parse(
        "protocol Board agents A, B topics t[30]
         locution pin(x: topic) { when x not in store(speaker) commit speaker to x }
         locution unpin(x: topic) { when x in store(speaker) release speaker from x }",
    );
    let (mut random, every) =
        (fastrand::Rng::with_seed(2), protocol.vocabulary.moves().collect_vec());
    let (mut monitor, mut run) = (Monitor::new(&protocol), Run::new(&protocol));
    for _ in 0..40_000 {
        let made = random.choice(&every).unwrap();
        let ruling = monitor.offer(&protocol.vocabulary.move_text(made)).unwrap();
        assert_eq!(matches!(ruling, Ruling::Passed(_)), run.make(made).unwrap().is_ok());
        assert_eq!(monitor.run().configurations(), run.configurations());
    }
}

#[test]
fn faults_in_a_dialogue_or_its_model_are_errors_with_a_place() {
    let protocol = parse("protocol P agents A var n: 0..50 = 0 locution up { n := n + 1 }");
    let malformed = replay(&protocol, "A up\nA: up\n").unwrap_err().to_string();
    assert!(malformed.contains("log:1:3"), "{malformed}");
    let overflow = replay(&protocol, "A: up\n".repeat(60)).unwrap_err().to_string();
    assert!(overflow.contains("after 50 moves, by `A: up`"), "{overflow}");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn after_gaps_a_run_goes_on_as_its_configurations_would_one_by_one(seed: u64) {
        let protocol = parse(&Recipe::new(seed).text());
        let ways = |run: &Run<'_>| {
            let successors = run.successors()?.into_iter().map(|next| (next.made, next.after));
            Ok::<_, Fault>((successors.collect::<BTreeSet<_>>(), BTreeSet::from_iter(run.standing()?)))
        };
        let gaps = std::iter::successors(Some(Run::new(&protocol)), |run| run.after_gap().ok());
        for run in gaps.take(4).take_while(|run| run.configurations().len() <= 60) {
            let mut alone = run.configurations().iter().map(|now| Run::at(&protocol, now.clone()));
            let naive = alone.try_fold((BTreeSet::new(), BTreeSet::new()), |mut all, one| {
                let (successors, standing) = ways(&one)?;
                all.0.extend(successors);
                all.1.extend(standing);
                Ok(all)
            });
            prop_assert_eq!(ways(&run), naive);
        }
    }
}
