//! Claims that agents work together, or do not.

use serde_json::{Value, json};

use crate::{A, Edit, assert_partly_checked, assert_refused, assert_valid, automaton, protocol};

/// Either of two agents may speak, but only once in all.
const RACE: &str = "agents x, y states s, t locution go from s to t end when state == t";

fn step(agent: &str, speaker: &str, declaration: Option<usize>) -> Value {
    json!({ "agent": agent, "speaker": speaker, "move": format!("{speaker}: go"), "declaration": declaration })
}

fn holds(in_flight: usize) -> Value {
    json!({ "in_flight": in_flight, "fault": null, "evidence": "every-run" })
}

fn certificate(declarations: &str, claims: &[Value]) -> Value {
    let last = claims.last().unwrap();
    json!({
        "format": 2, "fault": last["fault"], "in_flight": last["in_flight"],
        "inputs": [protocol(declarations)], "with": {}, "claims": claims,
    })
}

#[test]
fn only_a_true_run_to_the_claimed_fault_at_the_least_size_is_valid() {
    let run = [step("x", "x", Some(0)), step("y", "y", Some(0)), step("y", "x", None)];
    let fails = json!({ "in_flight": 1, "fault": "unexpected", "evidence": { "run": run } });
    let genuine = certificate(RACE, &[holds(0), fails.clone()]);
    assert_valid([("a run of 3 steps", genuine.clone())]);
    assert_refused([
        ("format 1", genuine.with("/format", 1)),
        ("at the top", genuine.with("/fault", "deadlock")),
        ("at the top", certificate(RACE, std::slice::from_ref(&fails))),
        ("that fault", genuine.with("/fault", "deadlock").with("/claims/1/fault", "deadlock")),
        ("that fault", genuine.with("/claims/1/evidence/run", &run[..2])),
        ("not a run", genuine.with("/claims/1/evidence/run", &run[1..])),
        ("not a run", genuine.with("/claims/1/evidence/run/3", step("x", "y", None))),
        ("not a run", certificate(RACE, &[fails.with("/in_flight", 0)])),
        ("only a run", genuine.with("/claims/1/evidence", "every-run")),
        ("is missing", genuine.with("/with/x", 1)),
        ("no agent", genuine.with("/with/z", 0)),
        ("not a protocol", genuine.with("/inputs/0", automaton(A))),
        ("SHA-256", genuine.with("/inputs/0/sha256", "0")),
        ("does not apply", genuine.with("/inputs/0/initial", "s")),
        ("constant", genuine.with("/inputs/0/constants", json!({ "N": 1 }))),
        ("ends in a fault", certificate(RACE, &[holds(1), fails.with("/in_flight", 2)])),
    ]);
}

#[test]
fn no_fault_is_valid_only_where_no_run_has_one() {
    let with = |evidence: Value| certificate(RACE, &[holds(1).with("/evidence", evidence)]);
    assert_valid([("every run", certificate(RACE, &[holds(0)]))]);
    assert_partly_checked([("not checked", with(json!({ "unchecked": "no" })))]);
    assert_refused([
        ("unexpected", certificate(RACE, &[holds(1)])),
        ("only a run", with(json!({ "run": [] }))),
        ("deadlock", certificate("agents x, y locution go { when false }", &[holds(0)])),
        ("at most 64", certificate("agents x locution go", &[holds(65)])),
    ]);
}
