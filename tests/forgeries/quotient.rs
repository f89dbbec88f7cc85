//! `quotient`: classes that are a bisimulation, and a proof about them.

use crate::*;

pub const A_OR_B: &str = "0 a 1, 0 b 1";
const A_THEN_B: &str = "0 a 1, 1 b 2";
pub const TAU_THEN_A: &str = "0 tau 1, 1 a 2";
const ENDS_MIDWAY: &str = "0 END 0, 0 a 1, 1 END 1";
const ENDS_APART: &str = "0 tau 1, 1 END 1, 0 a 2, 2 END 2";
const LOOP: &str = "0 tau 0";
/// Both can diverge, but only the first without giving up `a`.
const LOOPS_TWICE: &str = "0 tau 0, 0 tau 1, 0 a 1, 1 tau 1";
const LOOPS_LATER: &str = "0 tau 1, 0 a 1, 1 tau 1";
const CLASSES: &str = "/claims/0/evidence/quotient/classes";

/// Each state is a class of its own.
pub fn proving(sides: [&str; 2], notion: &str, verdict: &str, proof: Value) -> Value {
    let classes = (0..sides.map(state_count).iter().sum()).collect_vec();
    let evidence = json!({ "quotient": { "classes": classes, "proof": proof } });
    comparison(sides.map(automaton), &format!("{notion} moves {verdict}"), evidence)
}

#[test]
fn the_classes_are_a_bisimulation_of_the_notions_kind() {
    let same = |sides, notion, classes: &[u32]| {
        proving(sides, notion, "equivalent", json!("same-class")).with(CLASSES, classes)
    };
    let (branching, divergent) = ("branching-bisim", "dpbranching-bisim");
    let evidence = json!({ "quotient": { "classes": [0, 1, 0, 1], "proof": "same-class" } });
    let cycle = ["0 tau 1, 1 tau 0", LOOP];
    assert_valid([
        ("2 states", same([TAU_THEN_A, A], branching, &[0, 0, 1, 0, 1])),
        ("2 states", same(["0 a 1, 1 tau 1", A], branching, &[0, 1, 0, 1])),
        ("1 state", same(cycle, divergent, &[0, 0, 0])),
    ]);
    assert_refused([
        ("does not decide", comparison([A, B].map(walk), "syntactic stores equivalent", evidence)),
        ("have 5 states", same([A, A], "trace", &[0, 1, 0, 1, 0])),
        ("more classes than", same([A, A], "trace", &[0, 4, 0, 4])),
        ("different classes", same([A, B], "trace", &[0, 1, 2, 1])),
        ("other steps", same([A, B], "trace", &[0, 1, 0, 1])),
        ("other steps", same([TAU_THEN_A, A], "trace", &[0, 0, 1, 0, 1])),
        ("other steps", same(["0 a 1, 1 tau 1", A], divergent, &[0, 1, 0, 1])),
        ("other steps", same([LOOP, A], branching, &[0, 0, 1])),
        ("other steps", same(["0 tau 1, 0 b 2, 1 a 2", A_OR_B], branching, &[0, 0, 1, 0, 1])),
        ("other steps", same(["0 tau 1, 0 a 2, 1 b 2", A], branching, &[0, 1, 2, 0, 2])),
        ("other steps", same(["0 tau 0, 0 tau 1, 1 a 2", A], divergent, &[0, 0, 1, 0, 1])),
    ]);
}

#[test]
fn a_simulation_holds_the_starts_and_matches_each_step() {
    let simulation = |sides, notion, pairs: &[[u32; 2]]| {
        proving(sides, notion, "equivalent", json!({ "simulation": pairs }))
    };
    let pairs = [[0, 2], [1, 3]];
    assert_valid([("2 pairs", simulation([A, A_OR_B], "simulation", &pairs).one_way())]);
    assert_refused([
        ("lacks a start", simulation([A, A_OR_B], "simulation", &pairs)),
        ("does not decide", simulation([A, A_THEN_B], "weak-failures", &pairs).one_way()),
        ("no class 4", simulation([A, A], "simulation", &[[0, 2], [1, 3], [1, 4]]).one_way()),
        ("does not match", simulation([A, B], "simulation", &pairs).one_way()),
        ("does not match", simulation([A_THEN_B, A], "simulation", &[[0, 3]]).one_way()),
    ]);
    let one_way = |sides, notion, pairs: &[[u32; 2]]| simulation(sides, notion, pairs).one_way();
    let coupled = [[0, 2], [1, 4], [3, 0], [0, 3], [4, 1]];
    assert_valid([
        ("a simulation", one_way([A, A_OR_B], "trace", &pairs)),
        ("a ready simulation", one_way([A, A], "failures", &pairs)),
        ("a coupled simulation", one_way([A, TAU_THEN_A], "coupled-sim", &coupled)),
    ]);
    assert_refused([
        ("offers more", one_way([A, A_OR_B], "ready-sim", &pairs)),
        ("offers more", one_way([A, A_OR_B], "failures", &pairs)),
        ("does not match", one_way([A, TAU_THEN_A], "ready-sim", &coupled)),
        ("does not match", one_way([TAU_THEN_A, "0 a 1"], "trace", &[[0, 3], [1, 3], [2, 4]])),
        ("cannot take the lead", one_way([A, A_OR_B], "coupled-sim", &[[0, 2], [1, 3], [3, 1]])),
        ("does not match", one_way([A, B], "coupled-sim", &[[0, 2], [2, 0]])),
    ]);
}

#[test]
fn a_weak_bisimulation_joins_the_starts_and_matches_each_step() {
    let blocks = |sides, notion, blocks: &[u32]| {
        proving(sides, notion, "equivalent", json!({ "weak-bisimulation": blocks }))
    };
    let weak = "weak-bisimulation";
    for notion in [weak, "dpweak-bisim", "language", "failures-divergence"] {
        assert_valid([("a weak bisimulation", blocks([TAU_THEN_A, A], notion, &[0, 0, 1, 0, 1]))]);
    }
    assert_refused([
        ("does not decide", blocks([LOOP, "0 tau 1"], "dpbranching-bisim", &[0, 0, 0])),
        ("does not decide", blocks([TAU_THEN_A, A], "trace", &[0, 0, 1, 0, 1])),
        ("the divergence", blocks([LOOP, "0 tau 1"], "dpweak-bisim", &[0, 0, 0])),
        ("the divergence", blocks([LOOP, "0 tau 1"], "weak-failures", &[0, 0, 0])),
        ("the divergence", blocks([LOOPS_TWICE, LOOPS_LATER], "dpweak-bisim", &[0, 1, 0, 1])),
        ("silent cycle leaves", blocks(["0 tau 1, 1 tau 0", LOOP], weak, &[0, 0, 0])),
        ("not of these classes", blocks([A, A], weak, &[0, 1, 0, 1, 0])),
        ("different blocks", blocks([A, B], weak, &[0, 1, 2, 1])),
        ("does not match", blocks([A, B], weak, &[0, 1, 0, 2])),
        ("does not match", blocks([A, B], weak, &[0, 0, 0, 0])),
        ("does not match", blocks([A_THEN_B, A], weak, &[0, 1, 2, 0, 2])),
    ]);
}

/// Each attack is a class, the class that must reply, a label and a target.
fn strategy(sides: [&str; 2], notion: &str, attacks: &[(u32, u32, &str, u32)]) -> Value {
    let attacks = attacks.iter().map(|(own, other, label, target)| {
        json!({ "classes": [own, other], "label": label, "target": target })
    });
    proving(sides, notion, "different", json!({ "strategy": attacks.collect_vec() }))
}

#[test]
fn a_strategy_defeats_every_reply() {
    let choosing = [(1, 4, "c", 2), (1, 5, "b", 2), (0, 3, "a", 1)];
    let only_right = strategy([A, A_OR_B], "simulation", &[(2, 0, "b", 3)]);
    assert_valid([
        ("3 challenges", strategy([LATE, EARLY], "simulation", &choosing)),
        ("1 challenge", strategy([LOOP, "0 tau 1"], "dpbranching-bisim", &[(0, 1, "tau", 0)])),
        ("1 challenge", only_right.clone()),
    ]);
    assert_refused([
        ("does not decide", strategy([LATE, EARLY], "trace", &choosing)),
        ("no class 4", strategy([A, A], "simulation", &[(0, 4, "a", 1)])),
        ("not a step", strategy([A, A], "simulation", &[(0, 2, "tau", 1)])),
        ("does not part the starts", strategy([A, A], "simulation", &[(0, 3, "a", 1)])),
        ("does not part the starts", only_right.one_way()),
        ("not defeated", strategy([LOOP, LOOP], "dpbranching-bisim", &[(0, 1, "tau", 0)])),
    ]);
    let weak =
        ["weak-bisim", "dpweak-bisim", "coupled-sim", "branching-bisim", "dpbranching-bisim"];
    for notion in ["simulation", "ready-sim"].into_iter().chain(weak) {
        let one_reply_of_two = [(1, 6, "b", 3), (0, 4, "a", 1)];
        assert_refused([("not defeated", strategy([EARLY, EARLY], notion, &one_reply_of_two))]);
    }
    for notion in weak {
        assert_refused([
            ("not defeated", strategy([TAU_THEN_A, A], notion, &[(0, 3, "tau", 1)])),
            ("not defeated", strategy([TAU_THEN_A, A], notion, &[(3, 0, "a", 4)])),
        ]);
    }
}

#[test]
fn a_strategy_keeps_to_the_rules_of_its_notion() {
    let attack = "/claims/0/evidence/quotient/proof/strategy/1";
    let handing_over = |sides, notion, first, classes: [u32; 2]| {
        strategy(sides, notion, &[first]).with(attack, json!({ "classes": classes })).one_way()
    };
    let coupled = handing_over([A, A_OR_B], "coupled-sim", (2, 0, "b", 3), [0, 2]);
    let loops = [(0, 3, "a", 1), (0, 2, "tau", 0)];
    assert_valid([
        ("2 challenges", coupled.clone()),
        ("1 challenge", strategy([A, A_OR_B], "ready-sim", &[(2, 0, "b", 3)]).one_way()),
        ("2 challenges", strategy([LOOPS_TWICE, LOOPS_LATER], "dpweak-bisim", &loops)),
    ]);
    let choosing = [(1, 4, "c", 2), (1, 5, "b", 2), (0, 3, "a", 1)];
    // Only the right side has a step that the other cannot match, but they offer the same labels.
    let both_ways = ["0 a 1, 1 a 2, 2 b 3", "0 a 1, 1 a 2, 2 b 3, 1 a 4, 4 c 3"];
    let from_the_right = [(8, 2, "c", 7), (5, 1, "a", 8), (4, 0, "a", 5)];
    assert_refused([
        ("not a step", handing_over([A, A_OR_B], "simulation", (2, 0, "b", 3), [0, 2])),
        ("not a step", coupled.with(&format!("{attack}/label"), "a")),
        ("not a step", coupled.with(&format!("{attack}/target"), 1)),
        (
            "not defeated",
            handing_over([A, "0 b 1, 0 tau 2, 2 a 1"], "coupled-sim", (2, 0, "b", 3), [0, 2]),
        ),
        (
            "does not part",
            strategy([A, "0 b 1, 0 tau 2, 2 a 1"], "coupled-sim", &[(2, 0, "b", 3)]).one_way(),
        ),
        ("does not part", strategy(both_ways, "ready-sim", &from_the_right).one_way()),
        ("does not decide", strategy([LATE, EARLY], "failures", &choosing)),
        ("not defeated", strategy([LOOP, "0 tau 1, 1 tau 1"], "dpweak-bisim", &[(0, 1, "tau", 0)])),
    ]);
}

#[test]
fn a_trace_shows_what_the_notion_observes() {
    let trace = |sides, notion, labels: &[&str]| {
        let proof = json!({ "trace": { "side": "left", "labels": labels } });
        proving(sides, notion, "different", proof).one_way()
    };
    let (failures, divergence) = ("weak-failures", "failures-divergence");
    let side = "/claims/0/evidence/quotient/proof/trace/side";
    assert_valid([
        ("1 label", trace([EARLY, LATE], failures, &["a"])),
        ("0 labels", trace(["0 a 1, 0 tau 0", A], divergence, &[])),
        ("0 labels", trace([LOOP, "0 tau 0, 0 a 0"], "failures", &[])),
        ("1 label", trace([EARLY, LATE], "ready-sim", &["a"])),
        ("2 labels", trace(["0 a 1, 1 END 1", B], "language", &["a", "END"])),
    ]);
    assert_refused([
        ("not the implementation's", trace([A, A_OR_B], "trace", &["b"]).with(side, "right")),
        ("no step has the label", trace([A, A], "trace", &["b"])),
        ("diverges", trace([A, LOOP], divergence, &["a"])),
        ("diverges", trace([A, "0 tau 1, 1 tau 1"], divergence, &["a"])),
        ("does not separate", trace([A, A], "trace", &["a"])),
        ("does not separate", trace([LATE, EARLY], "failures", &["a"])),
        ("does not separate", trace([EARLY, LATE], "simulation", &["a"])),
        ("does not separate", trace([A, B], "language", &["a"])),
        ("does not separate", trace([A, B], "language", &["a", "END"])),
        ("does not separate", trace(["0 END 0", "0 END 0"], "language", &["END"])),
        ("does not separate", trace(["0 END 0, 0 a 1", "0 END 0"], "language", &["END", "a"])),
        ("does not separate", trace([ENDS_MIDWAY, ENDS_APART], "language", &["END", "a", "END"])),
        ("does not separate", trace([A, A], "trace", &["a", "a"])),
        ("does not separate", trace([TAU_THEN_A, A], "weak-trace", &["tau"])),
        ("does not separate", trace([A, TAU_THEN_A], "weak-trace", &["a"])),
        ("does not separate", trace([EARLY, LATE], "weak-trace", &["a"])),
        ("does not separate", trace([EARLY, LATE], "completed-trace", &["a"])),
        ("does not separate", trace([LATE, EARLY], failures, &["a"])),
        ("does not separate", trace([EARLY, EARLY], failures, &["a"])),
        ("does not separate", trace([TAU_THEN_A, A], failures, &[])),
        ("does not separate", trace(["0 a 1, 0 tau 0", A], failures, &[])),
    ]);
}

#[test]
fn an_inclusion_covers_the_starts_and_each_step() {
    let inclusion = |sides, notion, sets: &[&[u32]], pairs: &[[u32; 2]]| {
        let proof = json!({ "inclusion": { "sets": sets, "pairs": pairs } });
        proving(sides, notion, "equivalent", proof)
    };
    let short = |sides, notion| inclusion(sides, notion, &[&[2], &[3]], &[[0, 0], [1, 1]]);
    let late = |notion| {
        inclusion([LATE, EARLY], notion, &[&[3], &[4, 5], &[6]], &[[0, 0], [1, 1], [2, 2]])
            .one_way()
    };
    let early = |notion| {
        let pairs = [[0, 0], [1, 1], [2, 1], [3, 2]];
        inclusion([EARLY, LATE], notion, &[&[4], &[5], &[6]], &pairs).one_way()
    };
    let (sets, pairs) = (
        "/claims/0/evidence/quotient/proof/inclusion/sets/2",
        "/claims/0/evidence/quotient/proof/inclusion/pairs/2",
    );
    // The set has the class that the other side is in, and one that it is not in.
    let too_large = inclusion([A, "0 b 1, 1 a 1"], "trace", &[&[2, 3], &[3]], &[[0, 0], [1, 1]]);
    let unmatched = inclusion([A_THEN_B, A], "trace", &[&[3], &[4]], &[[0, 0], [2, 1]]);
    assert_valid([
        ("3 pairs", late("weak-failures")),
        ("4 pairs", early("completed-trace")),
        ("2 pairs", inclusion([A, B], "language", &[&[2], &[]], &[[0, 0], [1, 1]]).one_way()),
        ("0 pairs", inclusion([A, LOOP], "failures-divergence", &[], &[]).one_way()),
    ]);
    assert_refused([
        ("does not decide", late("simulation")),
        ("does not decide", early("impossible-futures")),
        ("does not allow", early("failures")),
        (
            "does not allow",
            inclusion([LOOP, "0 tau 0, 0 a 0"], "failures", &[&[1]], &[[0, 0]]).one_way(),
        ),
        ("leads out", short(["0 a 1, 1 END 1", A], "language").one_way()),
        ("leads out", inclusion(["0 a 1, 1 END 1", B], "language", &[&[2]], &[[0, 0]]).one_way()),
        ("no class 4", short([A, A], "trace").with(sets, [4]).one_way()),
        ("no class 4", short([A, A], "trace").with(pairs, [4, 0]).one_way()),
        ("names no set", short([A, A], "trace").with(pairs, [1, 2]).one_way()),
        ("lacks a start", short([A, A_OR_B], "trace")),
        ("lacks a start", too_large.one_way()),
        ("lacks a start", inclusion([A, LOOP], "weak-failures", &[], &[]).one_way()),
        ("does not allow", early("weak-failures")),
        ("does not allow", short([A, A_THEN_B], "completed-trace").one_way()),
        ("does not allow", short(["0 a 1, 1 tau 1", A], "failures-divergence").one_way()),
        ("does not allow", inclusion([A, B], "trace", &[&[]], &[[0, 0], [1, 0]]).one_way()),
        ("leads out", short([A, B], "trace").one_way()),
        ("leads out", short([A_OR_B, A], "failures-divergence").one_way()),
        ("leads out", unmatched.one_way()),
    ]);
}
