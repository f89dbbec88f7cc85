//! The verdicts of the notions beyond the chain, against their definitions.

use std::cell::RefCell;
use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::analysis::certify::certify;
use crate::analysis::compare::{Comparison, Options, compare, refines};
use crate::certificate::evidence::Document;
use crate::certificate::verify::{Validity, verify};
use crate::engine::answer::EngineKind;
use crate::model::dialogue::View;
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::testing::definitions::holds;
use crate::testing::random_lts::{borderline_pairs, joined};
use crate::testing::spectrum::{behavioural, findings, input};
use crate::testing::{budget, exactly, model, seeded};

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn verdicts_follow_the_definitions(systems in borderline_pairs(6)) {
        let pair = joined(&systems);
        for (finding, sides) in findings(&systems, None) {
            let expected = Verdict::of(holds(&pair, finding.notion, sides));
            prop_assert_eq!(finding.verdict, expected, "{} for {:?}", finding.notion, sides);
        }
    }

    #[test]
    fn the_whole_spectrum_follows_the_definitions(systems in borderline_pairs(6)) {
        let (pair, [left, right]) = (joined(&systems), systems.each_ref().map(input));
        let options = Options { is_spectrum: true, ..Options::default() };
        let found = compare(left, right, &options, &budget(u64::MAX)).unwrap();
        let spectrum = found.spectrum.as_ref().unwrap();
        let (holding, failing): (Vec<_>, Vec<_>) = behavioural().into_iter().partition(|&it| holds(&pair, it, &Side::BOTH));
        prop_assert_eq!(found.verdict, Verdict::of(failing.is_empty()));
        prop_assert_eq!(found.results.iter().map(|it| it.notion).collect_vec(), behavioural());
        for finding in &found.results {
            let notion = finding.notion;
            prop_assert_eq!(finding.verdict, Verdict::of(holding.contains(&notion)), "{}", notion);
            let is_finest = holding.iter().filter(|it| it.implies(notion)).eq([&notion]);
            let is_coarsest = failing.iter().filter(|&&it| notion.implies(it)).eq([&notion]);
            prop_assert_eq!(spectrum.finest_holding.contains(&notion), is_finest);
            prop_assert_eq!(spectrum.coarsest_failing.contains(&notion), is_coarsest);
            prop_assert_eq!(finding.witness.is_some() || finding.argument.is_some(), is_coarsest);
            let ways = spectrum.direction(notion).map(|it| [it.left_refines_right, it.right_refines_left]);
            let expected = Side::BOTH.map(|side| Some(holds(&pair, notion, &[side])));
            prop_assert_eq!(ways, Notion::PREORDERS.contains(&notion).then_some(expected), "{}", notion);
        }
    }
}

/// This also shows that the random pairs reach every border between two notions.
#[test]
fn the_table_has_the_implications_of_the_definitions_and_no_others() {
    let (notions, refuted) = (behavioural(), RefCell::new(BTreeSet::new()));
    let outcome = TestRunner::new(exactly(1500)).run(&borderline_pairs(6), |systems| {
        let pair = joined(&systems);
        for side in Side::BOTH {
            let verdicts = notions.iter().map(|&it| (it, holds(&pair, it, &[side]))).collect_vec();
            for (&(finer, holds), &(coarser, follows)) in iproduct!(&verdicts, &verdicts) {
                if holds && !follows {
                    prop_assert!(!finer.implies(coarser), "{finer} does not imply {coarser}");
                    refuted.borrow_mut().insert((finer, coarser));
                }
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    let unrefuted = iproduct!(notions.clone(), notions).filter(|it| !refuted.borrow().contains(it));
    assert_eq!(unrefuted.filter(|(finer, coarser)| !finer.implies(*coarser)).collect_vec(), []);
}

/// The notions about outcomes are in it too, and the symbolic engine finds the directions in its own way.
#[test]
fn the_spectrum_of_two_protocols_agrees_with_each_notion_alone() {
    let names =
        ["do", "do-undo", "settle", "settle-stuck", "stall-settle", "choose-early", "choose-late"];
    let (protocols, roomy) = (names.map(|name| model(&format!("paper/{name}"))), &budget(u64::MAX));
    for [left, right] in protocols.iter().array_combinations() {
        let [left, right] = [left, right].map(|it| move || it.clone().into());
        let view = Some(View::COMMITMENTS);
        let alone = |notions: Vec<Notion>| Options { notions, view, ..Options::default() };
        let each = compare(left(), right(), &alone(Notion::all().collect()), roomy).unwrap();
        let preorders = &alone(Notion::PREORDERS.to_vec());
        let ways = [
            refines(left(), right(), preorders, roomy),
            refines(right(), left(), preorders, roomy),
        ];
        let ways = ways.map(|it| it.unwrap().comparison);
        for engine in [EngineKind::Explicit, EngineKind::Symbolic] {
            let options = &Options { is_spectrum: true, engine: Some(engine), ..alone(Vec::new()) };
            let found = compare(left(), right(), options, roomy).unwrap();
            assert_eq!(found.results.len(), Notion::all().count());
            let agrees = |notion: Notion, verdict, expected: &Comparison| match verdict {
                Verdict::Undecided => engine == EngineKind::Symbolic && notion != Notion::Trace,
                _ => expected.verdict_on(notion, View::COMMITMENTS) == Some(verdict),
            };
            assert!(found.results.iter().all(|it| agrees(it.notion, it.verdict, &each)));
            for direction in &found.spectrum.as_ref().unwrap().directions {
                let verdicts = [direction.left_refines_right, direction.right_refines_left];
                for (holds, expected) in verdicts.into_iter().zip(&ways) {
                    let verdict = holds.map_or(Verdict::Undecided, Verdict::of);
                    assert!(agrees(direction.notion, verdict, expected), "{direction:?}");
                }
            }
            let documents = [left(), right()].map(|input| Document::of(&input).unwrap());
            let certificate = certify(documents, options, &found, roomy).unwrap().unwrap();
            assert_eq!(verify(&certificate, roomy).validity, Validity::Valid);
        }
    }
}
