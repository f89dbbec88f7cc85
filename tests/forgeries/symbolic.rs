//! `relation`, `same-declarations`, `outcomes` and `follows-from`, and invariants of strategies.

use crate::*;

const SAME: &str = "bisimulation moves equivalent";
const BITS: [&str; 4] = ["left a.0", "right a.0", "left b.0", "right b.0"];

/// Two flags, with these declarations.
fn flags(rest: &str) -> Document {
    protocol(&format!("agents x topics p var a: bool = false var b: bool = false {rest}"))
}

const IN_TURN: &str =
    "locution one { when not a; a := true } locution two { when a and not b; b := true }";

fn everything() -> Value {
    json!({ "states": { "nodes": [], "root": 1 } })
}

fn copying() -> Value {
    everything().with("/bits", BITS).with("/copies", json!([[1, 0, false], [3, 2, false]]))
}

fn relation(view: &str, one_way: bool, pairs: Value) -> Value {
    let lockstep = json!({ "matching": "moves", "one_way": one_way, "stops": false });
    json!({ "relation": { "observe": [view], "lockstep": lockstep, "pairs": pairs, "right": everything() } })
}

fn in_step(right: &str, pairs: Value) -> Value {
    comparison([IN_TURN, right].map(flags), SAME, relation("moves", false, pairs))
}

/// The set in which both `a`s agree and both `b`s do.
fn agreeing() -> Value {
    let nodes = [[3, 1, 0], [3, 0, 1], [2, 2, 3], [1, 4, 0], [1, 0, 4], [0, 5, 6]];
    json!({ "bits": BITS, "states": { "nodes": nodes, "root": 7 } })
}

#[test]
fn the_invariant_has_the_start_and_no_bad_state_and_is_closed() {
    let repeats = IN_TURN.replace("b := true", "b := not a");
    let only_the_start = json!({ "bits": BITS, "states": { "nodes": [[3, 1, 0], [2, 2, 0], [1, 3, 0], [0, 4, 0]], "root": 5 } });
    assert_valid([
        ("2 equations and 0 nodes, trusting the compiler and OxiDD", in_step(IN_TURN, copying())),
        ("6 nodes", in_step(IN_TURN, agreeing())),
    ]);
    assert_refused([
        ("lacks an initial state", in_step(&repeats, everything().with("/states/root", 0))),
        ("rules out", in_step(&repeats, everything())),
        ("leads out", in_step(&repeats, agreeing())),
        ("leads out", in_step(&repeats, only_the_start)),
        ("parts a bit", in_step(&repeats, copying())),
        ("rules out", in_step(&format!("{IN_TURN} locution three {{ when b }}"), copying())),
        ("rules out", in_step(&format!("{IN_TURN} may end when b"), copying())),
        ("rules out", in_step(&IN_TURN.replace("a and not b", "not b"), copying())),
    ]);
}

#[test]
fn the_bits_and_their_copies_are_those_of_the_protocols() {
    let starts_late =
        protocol(&format!("agents x topics p var a: bool = true var b: bool = false {IN_TURN}"));
    let with = |pointer, value: Value| in_step(IN_TURN, copying().with(pointer, value));
    assert_refused([
        ("wrong at the start", in_step(IN_TURN, copying()).with("/inputs/1", starts_late)),
        ("wrong at the start", with("/copies/0/2", json!(true))),
        ("wrong at the start", with("/copies/0/1", Value::Null)),
        ("has a copy", with("/copies/2", json!([0, 1, false]))),
        ("names no bit", with("/copies/0/0", json!(4))),
        ("each once", with("/bits/3", json!("left a.0"))),
        ("each once", with("/bits/4", json!("left c.0"))),
        ("each once", with("/bits", json!(BITS[..3]))),
        ("malformed", with("/states/root", json!(2))),
        ("malformed", with("/states/nodes", json!([[4, 0, 1]]))),
        ("malformed", with("/states/nodes", json!([[0, 2, 1]]))),
    ]);
}

#[test]
fn a_relation_is_about_the_claim() {
    let committing = IN_TURN.replace("b := true", "b := true; commit x to p");
    let claiming = |words, view| {
        comparison([IN_TURN, &committing].map(flags), words, relation(view, false, copying()))
    };
    let more = format!("{IN_TURN} locution three {{ when b }}");
    let refining =
        |words| comparison([IN_TURN, &more].map(flags), words, relation("moves", true, copying()));
    let faulty = format!("{IN_TURN} var n: 0..0 = 0 locution three {{ when b; n := n + 1 }}");
    let simulated = refining("trace moves equivalent").one_way();
    let with_stops = |it: &Value| it.with("/claims/0/evidence/relation/lockstep/stops", true);
    let completed = refining("completed-trace moves equivalent").one_way();
    assert_valid([
        ("2 equations", claiming("weak-trace moves equivalent", "moves")),
        ("2 equations", simulated.clone()),
        ("2 equations", with_stops(&completed).with("/inputs/1", flags(IN_TURN))),
    ]);
    assert_refused([
        ("another view", claiming("bisimulation stores equivalent", "moves")),
        ("another view", refining("trace stores equivalent").one_way()),
        ("does not decide", claiming("syntactic moves equivalent", "moves")),
        ("shows `equivalent`", claiming("trace moves different", "moves")),
        ("only the left side", refining("trace moves equivalent")),
        ("does not decide", completed.clone()),
        ("does not decide", with_stops(&refining("weak-failures moves equivalent").one_way())),
        ("rules out", with_stops(&completed)),
        ("rules out", simulated.with("/inputs/1", flags(&faulty))),
        ("nothing rules out", simulated.with("/claims/0/evidence/relation/right", Value::Null)),
        ("needs two protocols", simulated.with("/inputs/1", automaton(A))),
    ]);
}

#[test]
fn the_same_declarations_must_have_no_model_error() {
    let evidence = json!({ "same-declarations": { "observe": ["moves"], "invariants": [everything(), everything()] } });
    let same = |sides: [&str; 2]| comparison(sides.map(flags), SAME, evidence.clone());
    assert_valid([("same declarations", same([IN_TURN; 2]))]);
    assert_refused([
        ("declarations differ", same([IN_TURN, "locution one"])),
        ("rules out", same(["var n: 0..1 = 0 locution up { n := n + 1 }"; 2])),
    ]);
}

#[test]
fn outcomes_are_derived_again() {
    let (soon, late, ever) = ("0 p 1, 1 END 1", "0 a 1, 1 p 2, 2 END 2", "0 a 0, 0 p 1, 1 END 1");
    let (both, from_two) = ("0 p 1, 0 a 2, 2 p 1, 1 END 1", "0 a 1, 1 a 1, 1 p 2, 2 END 2");
    let about = |sides: [&str; 2], words| {
        comparison(sides.map(walk), words, json!({ "outcomes": [[], []] }))
    };
    let any = |sides, words| about(sides, words).with("/options/partition", "any");
    let said = "outcomes as decision diagrams";
    let (odd, gap) = ("0 a 1, 1 a 0, 0 p 2, 2 END 2", "0 p 4, 0 a 1, 1 a 2, 2 p 4, 4 END 4");
    assert_valid([
        (said, about([soon, late], "final-state stores equivalent")),
        (said, about([soon, late], "equal-length stores different")),
        (said, about([odd, gap], "equal-length stores different")),
        (said, about([odd, odd], "equal-length stores equivalent")),
        (said, about([soon, both], "equal-length stores equivalent").one_way()),
        (said, any([soon, late], "similar-length stores equivalent 3")),
        (said, any([ever, from_two], "similar-length stores equivalent 3")),
        (said, any([soon, ever], "similar-length stores different")),
    ]);
    let faulty = protocol("agents x topics p, q var n: 0..1 = 0 locution up { n := n + 1 }");
    assert_refused([
        ("do not decide", about([soon, soon], "trace stores equivalent")),
        ("shows `different`", about([soon, both], "equal-length stores equivalent")),
        ("shows `different`", about([both, soon], "equal-length stores equivalent").one_way()),
        ("shows `different`", about([soon, "0 q 1, 1 END 1"], "final-state stores equivalent")),
        ("shows `different`", any([soon, "0 q 1, 1 END 1"], "similar-length stores equivalent 2")),
        ("not the least", any([soon, late], "similar-length stores equivalent 2")),
        ("model error", about([A, A], "final-state stores equivalent").with("/inputs/1", faulty)),
    ]);
    // The layers of one view must not serve another.
    let committing = |who| {
        protocol(&format!(
            "agents x, y topics p locution a by x {{ commit {who} to p }} rule a => STOP"
        ))
    };
    let evidence = json!({ "outcomes": [[], []] });
    let first = comparison(
        ["x", "y"].map(committing),
        "final-state commitments equivalent",
        evidence.clone(),
    );
    assert_refused([(
        "shows `different`",
        first.with("/claims/1", claim("final-state stores equivalent").with("/evidence", evidence)),
    )]);
}

#[test]
fn a_claim_follows_only_from_one_that_is_proved_and_implies_it() {
    let sides = ["0 p 1, 1 END 1", "0 a 1, 1 p 2, 2 END 2"].map(walk);
    let from = |premise, words| {
        let first = comparison(sides.clone(), premise, json!({ "outcomes": [[], []] }));
        first.with("/claims/1", claim(words).with("/evidence", json!({ "follows-from": 0 })))
    };
    let genuine = from("final-state stores equivalent", "final-state commitments equivalent");
    let backwards = genuine
        .with("/claims", [&genuine["claims"][1], &genuine["claims"][0]])
        .with("/claims/0/evidence/follows-from", 1);
    let between_automata = |view: &str| {
        let first = comparison(
            [A, A].map(automaton),
            "bisimulation moves equivalent",
            json!({ "partition": [0, 1, 0, 1] }),
        );
        let second =
            claim("trace moves equivalent").with("/evidence", json!({ "follows-from": 0 }));
        first
            .with("/claims/1", second)
            .with("/claims/0/observe", ["moves", view])
            .with("/observe", ["moves", view])
    };
    assert_valid([
        ("follows from bisimulation", between_automata("moves")),
        ("follows from final-state observing stores", genuine.clone()),
        ("follows from", backwards),
        (
            "follows from",
            from("equal-length commitments different", "bisimulation stores different"),
        ),
    ]);
    assert_refused([
        (
            "does not follow",
            from("final-state stores equivalent", "equal-length stores equivalent"),
        ),
        (
            "does not follow",
            from("final-state commitments equivalent", "final-state stores equivalent"),
        ),
        ("does not follow", from("equal-length stores different", "final-state stores different")),
        ("does not follow", from("equal-length stores different", "bisimulation moves different")),
        (
            "does not follow",
            from("equal-length stores different", "bisimulation stores equivalent"),
        ),
        (
            "least cut does not follow",
            from("similar-length stores equivalent 3", "similar-length commitments equivalent 2")
                .with("/options/partition", "any"),
        ),
        ("needs two protocols", between_automata("states")),
        ("names no claim", genuine.with("/claims/1/evidence/follows-from", 2)),
        ("names no claim", genuine.with("/claims/1/evidence/follows-from", 1)),
    ]);
    let unproved =
        verified(from("equal-length stores equivalent", "equal-length commitments equivalent"));
    assert_eq!(json!(unproved.verification)["claims"][1]["validity"], "invalid");
}

#[test]
fn a_run_is_followed_as_its_notion_looks_at_runs() {
    let run = |moves: &[&str], labels: &[&str]| json!({ "side": "left", "moves": moves, "labels": labels, "then_ends": false });
    let (direct, slow, stuck) =
        ("0 p 1, 1 END 1", "0 a 1, 1 p 2, 2 a 3, 3 END 3", "0 p 1, 0 p 2, 1 END 1");
    let commits = run(&["x: p"], &["x+p"]);
    let (ends, stops) = (commits.with("/then_ends", true), commits.with("/then_stops", true));
    let (goes_on, ends_first) =
        ("0 p 1, 1 END 1, 1 q 2", run(&["x: p", "END", "x: q"], &["x+p", "END", "x+q"]));
    let silent = run(&["x: a", "x: p"], &["tau", "x+p"]);
    for on_diagrams in [false, true] {
        let about = |sides: [&str; 2], notion: &str, run: &Value| {
            let digits = (0..5).map(|digit| format!("right n.{digit}"));
            let facts =
                ["p", "q"].into_iter().filter(|fact| sides.iter().any(|side| side.contains(fact)));
            let stores = facts
                .clone()
                .filter(|fact| sides[1].contains(fact))
                .map(|fact| format!("right in store[x][{fact}].0"));
            let bits =
                digits.chain(stores).chain(facts.map(|fact| format!("left outcome x: {fact}.0")));
            let run = run.with("/bits", bits.filter(|_| on_diagrams).collect_vec());
            comparison(
                sides.map(walk),
                &format!("{notion} stores different"),
                json!({ "unfollowed": run }),
            )
        };
        assert_valid([
            ("1 move", about([direct, slow], "trace", &commits)),
            ("2 moves", about([slow, direct], "simulation", &silent)),
            ("1 move", about([direct, "0 p 1"], "weak-trace", &ends)),
            ("1 move", about([stuck, direct], "completed-trace", &stops)),
            ("2 moves", about([goes_on, "0 p 1, 0 p 2, 1 END 1, 2 q 3"], "trace", &ends_first)),
        ]);
        assert_refused([
            ("can follow", about([direct, slow], "weak-trace", &ends)),
            ("can follow", about([slow, direct], "weak-bisimulation", &silent)),
            ("can follow", about([stuck, "0 p 1, 1 a 2"], "completed-trace", &stops)),
            ("can follow", about([goes_on, goes_on], "trace", &ends_first)),
            ("not one of its own", about([direct, direct], "completed-trace", &stops)),
            ("not one of its own", about(["0 p 1, 1 a 2", direct], "completed-trace", &stops)),
            ("not one of its own", about(["0 p 1, 1 q 2", direct], "trace", &ends_first)),
            ("does not decide", about([stuck, direct], "weak-trace", &stops)),
            ("does not decide", about([direct, "0 a 0"], "failures-divergence", &commits)),
            (
                "malformed",
                about([stuck, direct], "completed-trace", &stops.with("/then_ends", true)),
            ),
            (
                "not the implementation's",
                about([slow, direct], "trace", &commits.with("/side", "right")).one_way(),
            ),
        ]);
    }
}

#[test]
fn a_strategy_never_falls_short_within_its_invariant() {
    let about = |rules: &str, level: &str| {
        let strategy = document(Format::Strategy, &format!("strategy S for y {rules}"));
        let protocol = protocol(
            "agents x, y topics p locution ask by x locution tell by y rule START => ask rule ask => tell rule tell => STOP",
        );
        let claim = json!({ "notion": level, "verdict": "conforms", "evidence": { "invariant": everything() } });
        let options = json!({ "enforced": false, "not_understood": "not_understood" });
        json!({ "format": 2, "notion": level, "verdict": "conforms", "options": options, "inputs": [strategy, protocol], "claims": [claim] })
    };
    let (shy, genuine) = ("fact f on ask if f => tell", about("on ask => tell", "weak"));
    let borrowing = |level: &str, from: usize| {
        genuine.with(
            "/claims/1",
            json!({ "notion": level, "verdict": "conforms", "evidence": { "as-for": from } }),
        )
    };
    assert_valid([
        ("an invariant of 0 nodes", about(shy, "weak")),
        ("an invariant", borrowing("exhaustive", 0).with("/inputs/1", protocol("agents x, y topics p locution ask by x locution tell by y may end when true rule START => ask"))),
    ]);
    assert_refused([
        ("rules out", about(shy, "exhaustive")),
        ("rules out", about("on ask => ask", "exhaustive")),
        ("rules out", borrowing("robust", 0)),
        ("names no claim", borrowing("exhaustive", 1)),
        ("no knowledge base", about("fact f assume f and not f on ask => tell", "weak")),
        (
            "`assume` has a model error",
            about("fact f[0..1] fact g assume f[if g then 2 else 0] on ask => tell", "weak"),
        ),
        ("rules out", about("fact f[0..1] fact g on ask if f[if g then 2 else 0] => tell", "weak")),
        ("needs a dialogue", genuine.with("/verdict", "fails").with("/claims/0/verdict", "fails")),
    ]);
}

#[test]
fn the_pairs_of_an_inclusion_cover_every_trace() {
    let side = |rest: &str| {
        protocol(&format!(
            "agents x topics p var a: bool = false locution one {{ when not a; a := true }} {rest}"
        ))
    };
    let (before, after) =
        (json!({ "nodes": [[0, 1, 0]], "root": 2 }), json!({ "nodes": [[0, 0, 1]], "root": 2 }));
    let pairs = json!([["left", before, before], ["left", after, after]]);
    let about = |sides: [&str; 2], notion: &str| {
        let evidence = json!({ "trace-inclusion": { "bits": [[], []], "pairs": pairs, "right": everything() } });
        comparison(sides.map(side), &format!("{notion} moves equivalent"), evidence).one_way()
    };
    let (two, faulty) =
        ("locution two { when a }", "var n: 0..0 = 0 locution two { when a; n := n + 1 }");
    let with = |pointer: &str, value: Value| {
        about(["", two], "trace")
            .with(&format!("/claims/0/evidence/trace-inclusion/{pointer}"), value)
    };
    assert_valid([
        ("2 pairs", about(["", two], "weak-trace")),
        ("2 pairs", about([two, two], "completed-trace")),
    ]);
    assert_refused([
        ("has no answer", about([two, ""], "trace")),
        ("can come to rest", about(["", two], "completed-trace")),
        ("can come to rest", about(["may end when a", ""], "trace")),
        ("no listed pair", about(["", two], "trace").with("/options/one_way", false)),
        ("no listed pair", with("pairs", json!([pairs[0]]))),
        ("no listed pair", with("pairs/1/1", before.clone())),
        ("malformed", with("pairs/1/1/root", json!(3))),
        ("do not decide", about(["", two], "simulation")),
        ("has a model error", about([faulty, two], "trace")),
        ("rules out", about(["", faulty], "trace")),
        ("nothing rules out", with("right", Value::Null)),
    ]);
}
