//! The proofs about impossible futures.

use crate::quotient::{A_OR_B, TAU_THEN_A, proving};
use crate::*;

const FUTURES: &str = "impossible-futures";

#[test]
fn each_class_at_rest_has_the_traces_of_one_in_its_set() {
    let futures = |sides, notion, sets: &[&[u32]], pairs: &[[u32; 2]], traces: &[[u32; 2]]| {
        let proof = json!({ "futures": { "sets": sets, "pairs": pairs, "traces": traces } });
        proving(sides, notion, "equivalent", proof).one_way()
    };
    let late = |notion, pairs: &[[u32; 2]], traces: &[[u32; 2]]| {
        futures([LATE, EARLY], notion, &[&[3], &[4, 5], &[6], &[0], &[1], &[2]], pairs, traces)
    };
    let (pairs, traces) = ([[0, 0], [1, 1], [2, 2]], [[3, 3], [4, 4], [5, 4], [6, 5]]);
    let more = |traces: &[[u32; 2]]| {
        futures([A, A_OR_B], FUTURES, &[&[2], &[3], &[0], &[1]], &[[0, 0], [1, 1]], traces)
    };
    assert_valid([("7 pairs", late(FUTURES, &pairs, &traces))]);
    assert_refused([
        ("do not decide", late("coupled-sim", &pairs, &traces)),
        ("lacks a start", late(FUTURES, &pairs[1..], &traces)),
        ("leads out", late(FUTURES, &pairs[..2], &traces)),
        ("does not rule out", more(&[[3, 3]])),
        ("leads out", more(&[[2, 2], [3, 3]])),
    ]);
}

#[test]
fn only_one_side_can_rule_the_futures_out() {
    let ruled_out = |sides, notion, labels: &[&str], futures: &[&[&str]]| {
        let proof = json!({ "side": "left", "labels": labels, "futures": futures });
        proving(sides, notion, "different", json!({ "impossible-future": proof })).one_way()
    };
    let genuine = ruled_out([EARLY, LATE], FUTURES, &["a"], &[&["b"]]);
    let side = "/claims/0/evidence/quotient/proof/impossible-future/side";
    assert_valid([
        ("1 future", genuine.clone()),
        ("2 futures", ruled_out([A, EARLY], FUTURES, &["a"], &[&["b"], &["c"]])),
    ]);
    assert_refused([
        ("do not decide", ruled_out([EARLY, LATE], "weak-trace", &["a"], &[&["b"]])),
        (
            "not the implementation's",
            ruled_out([LATE, EARLY], FUTURES, &["a"], &[&["b"]]).with(side, "right"),
        ),
        ("its own side cannot", ruled_out([LATE, LATE], FUTURES, &["a"], &[&["b"]])),
        ("its own side cannot", ruled_out([LATE, LATE], FUTURES, &["b"], &[])),
        ("its own side cannot", ruled_out([TAU_THEN_A, A], FUTURES, &[], &[&["a"]])),
        ("the other side can", ruled_out([EARLY, EARLY], FUTURES, &["a"], &[&["b"]])),
        ("the other side can", ruled_out([A, "0 a 1, 1 b 2, 1 tau 2"], FUTURES, &["a"], &[&["b"]])),
    ]);
}
