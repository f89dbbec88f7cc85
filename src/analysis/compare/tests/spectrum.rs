//! The verdicts of the notions beyond the chain, against their definitions.

use std::cell::RefCell;
use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::model::lts::Side;
use crate::model::notion::Verdict;
use crate::testing::definitions::holds;
use crate::testing::random_lts::{borderline_pairs, joined};
use crate::testing::spectrum::{behavioural, findings};
use crate::testing::{exactly, seeded};

fn verdict(holds: bool) -> Verdict {
    if holds { Verdict::Equivalent } else { Verdict::Different }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn verdicts_follow_the_definitions(systems in borderline_pairs(6)) {
        let pair = joined(&systems);
        for (finding, sides) in findings(&systems, None) {
            let expected = verdict(holds(&pair, finding.notion, sides));
            prop_assert_eq!(finding.verdict, expected, "{} for {:?}", finding.notion, sides);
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
