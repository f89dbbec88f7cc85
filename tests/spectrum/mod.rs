//! The notions beyond the chain and one-way refinement, as a user asks for them.

use std::process::Command;

use dialeq::compare::{Engine, Options, compare};
use dialeq::notion::{Notion, Verdict};
use serde_json::{Value, json};

use crate::support::{budget, parse};

/// Runs dialeq in a folder with `left.aut` and `right.aut`, each given as `source label target; …`.
fn run(systems: [&str; 2], words: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, system) in ["left.aut", "right.aut"].into_iter().zip(systems) {
        let lines: Vec<String> = (system.split_terminator("; "))
            .map(|line| line.replacen(' ', ",\"", 1).replacen(' ', "\",", 1))
            .map(|line| format!("({line})\n"))
            .collect();
        let text = format!("des (0,{},10)\n{}", lines.len(), lines.concat());
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let words = words.replace("paper/", concat!(env!("CARGO_MANIFEST_DIR"), "/models/paper/"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_dialeq"));
    let output = command.args(words.split(' ')).current_dir(&folder).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn first_result(systems: [&str; 2], words: &str) -> Value {
    serde_json::from_str::<Value>(&run(systems, words).1).unwrap()["results"][0].take()
}

#[test]
fn a_trace_includes_an_ending_in_its_middle() {
    let systems = ["0 a 1; 1 END 1; 1 b 2", "0 a 1; 1 END 1; 0 a 2; 2 b 3"];
    let witness = &first_result(systems, "compare left.aut right.aut -e trace --json")["witness"];
    assert_eq!(witness["dialogue"], json!(["a", "b"]));
    assert_eq!(witness["steps"][1]["label"], "END");
    assert_eq!(run(systems, "compare left.aut right.aut -e trace --ignore-end").0, 0);
}

#[test]
fn the_implementation_comes_first() {
    let (silent, talking, spinning) = ("", "0 a 1", "0 tau 0");
    for (systems, notion, status) in [
        ([silent, talking], "weak-trace-ac", 0),
        ([silent, talking], "completed-trace", 1),
        ([talking, silent], "sim", 1),
        ([spinning, talking], "weak-failures", 0),
        ([spinning, talking], "failures-divergence", 1),
        ([talking, spinning], "weak-failures", 1),
        ([talking, spinning], "failures-divergence", 0),
        ([talking, talking], "branching-bisim", 2),
    ] {
        assert_eq!(
            run(systems, &format!("refines left.aut right.aut -p {notion}")).0,
            status,
            "{notion}"
        );
    }
}

#[test]
fn outcomes_can_be_asked_about_one_way() {
    for (files, notion, status) in [
        ("paper/settle-stuck.dgp paper/settle.dgp", "final-state", 0),
        ("paper/settle.dgp paper/settle-stuck.dgp", "final-state", 1),
        ("paper/settle.dgp paper/stall-settle.dgp", "equal-length", 0),
        ("paper/stall-settle.dgp paper/settle.dgp", "equal-length", 1),
        ("paper/stall-settle.dgp paper/settle.dgp", "final-state", 0),
    ] {
        assert_eq!(
            run(["", ""], &format!("refines {files} -p {notion}")).0,
            status,
            "{files} {notion}"
        );
    }
}

#[test]
fn all_takes_its_number_with_or_without_an_equals_sign() {
    let systems = ["0 a 1; 0 x 0; 1 x 1; 1 y 1", "0 a 1"];
    for (option, listed) in [("--all", 3), ("--all=2", 2), ("--all 2", 2)] {
        let result =
            first_result(systems, &format!("refines {option} left.aut right.aut -p trace --json"));
        assert_eq!(result["all"]["witnesses"].as_array().unwrap().len(), listed);
        assert_eq!(result["all"]["found"], 3);
        assert_eq!(result["all"]["witnesses"][listed - 1]["dialogue"], json!(["a", "y"]));
    }
}

#[test]
fn hiding_takes_actions_out_of_multi_actions_and_spares_mealy_labels() {
    for (label, shown) in [
        ("a(1,2)", "tau"),
        ("a(1)|b", "b"),
        ("b(x|y)|a|c", "b(x|y)|c"),
        ("a|a(2)", "tau"),
        ("ab|b(a)", "ab|b(a)"),
        ("in/b|a", "in/b|a"),
        ("a|b/out", "a|b/out"),
        ("a(1)/out", "a(1)/out"),
        ("a||b", "a||b"),
    ] {
        let (_, text) = run([&format!("0 {label} 1"), ""], "export left.aut --to aut --hide a");
        assert!(text.contains(&format!("\"{shown}\"")), "{label} gave {text}");
    }
}

#[test]
fn a_hidden_step_is_told_in_its_own_words() {
    let (status, text) =
        run(["0 log(1) 1; 1 b 2", "0 a 1"], "refines left.aut right.aut --tau log");
    assert!(status == 1 && text.contains("log(1) (hidden)"), "{text}");
}

#[test]
fn a_limit_gives_no_verdict() {
    let needs_protocols = |it: &Notion| Notion::CHAIN.contains(it) && *it != Notion::Bisimulation;
    for notion in Notion::all().filter(|it| !needs_protocols(it)) {
        let words = format!("compare left.aut right.aut -e {notion} --timeout 0");
        assert_eq!(run(["0 tau 1; 1 a 2", "0 b 1"], &words).0, 3);
    }
}

#[test]
fn outcomes_do_not_refute_failures_divergence() {
    // Each can be silent for ever from the start, and only one can end.
    let rules = "protocol P agents A, B topics p locution do(t: topic) { commit speaker to t }";
    let ending = parse(&format!("{rules} locution stall locution bye rule bye => STOP"));
    let endless = parse(&format!("{rules} locution stall"));
    let options = |engine| Options {
        notions: vec![Notion::FailuresDivergence],
        engine: Some(engine),
        ..Default::default()
    };
    let verdict = |engine| {
        let (left, right) = (ending.clone().into(), endless.clone().into());
        compare(left, right, &options(engine), &budget(1_000_000)).unwrap().verdict
    };
    assert_eq!(verdict(Engine::Explicit), Verdict::Equivalent);
    assert_eq!(verdict(Engine::Smt), Verdict::Undecided);
}

#[test]
fn a_verdict_that_rests_on_a_divergence_says_so() {
    let vacuous = |systems, command| {
        let words = format!("{command} failures-divergence left.aut right.aut --json");
        let result = first_result(systems, &words);
        assert_eq!(result["verdict"], "equivalent");
        result["vacuous"].clone()
    };
    let (anything, diverging) = ("0 a 1; 1 b 2", "0 a 1; 1 tau 1");
    assert_eq!(vacuous([anything, diverging], "refines -p"), "divergence");
    assert_eq!(vacuous(["0 a 1; 1 tau 1; 1 b 2", diverging], "compare -e"), "divergence");
    assert_eq!(vacuous([diverging, diverging], "refines -p"), Value::Null);
    assert_eq!(
        vacuous([anything, "0 a 1; 1 b 2; 0 c 3; 3 tau 3; 0 tau 4; 4 a 1"], "refines -p"),
        Value::Null
    );
    let (_, text) = run([anything, diverging], "refines -p failures-divergence left.aut right.aut");
    assert!(text.contains("only because anything is allowed after a divergence"), "{text}");
}

#[test]
fn an_argument_that_is_too_large_to_tell_is_sampled() {
    let files =
        ["without", "with"].map(|it| format!("paper/../../tests/spectrum/shortcuts-{it}.aut"));
    let words = format!("compare {} -e branching-bisimulation --json", files.join(" "));
    let result = first_result(["", ""], &words);
    assert_eq!(result["verdict"], "different");
    assert_eq!(result["argument"]["same_dialogues"], true);
    let challenges = result["argument"]["challenges"].as_array().unwrap();
    assert!(challenges.len() < 200 && challenges.iter().any(|it| it["more_answers"] != 0));
    assert!(challenges.iter().any(|it| it["instead"].is_object()), "no line of play is won");
}

#[test]
fn each_notion_of_ltscompare_lies_strictly_between_its_neighbours() {
    let gradual = [
        "0 tau 1; 0 tau 2; 0 tau 3; 1 a 4; 2 b 4; 3 c 4",
        "0 tau 1; 0 tau 5; 5 tau 2; 5 tau 3; 1 a 4; 2 b 4; 3 c 4",
    ];
    let shortcut = ["0 a 1; 1 tau 2; 1 b 3; 2 c 3", "0 a 1; 0 a 2; 1 tau 2; 1 b 3; 2 c 3"];
    let deep =
        ["0 a 1; 1 b 2; 1 b 3; 2 c 4; 3 d 4", "0 a 1; 0 a 5; 1 b 2; 1 b 3; 5 b 2; 2 c 4; 3 d 4"];
    let undecided =
        ["0 a 1; 0 a 2; 1 b 3; 2 c 3", "0 a 1; 0 a 2; 0 a 4; 1 b 3; 2 c 3; 4 b 3; 4 c 3"];
    let later = ["0 tau 0; 0 tau 1; 0 a 1; 1 tau 1", "0 tau 1; 0 a 1; 1 tau 1"];
    for (systems, holds, fails) in [
        (gradual, "coupled-sim", "weak-bisim"),
        (shortcut, "dpweak-bisim", "branching-bisim"),
        (later, "weak-bisim,failures-divergence", "dpweak-bisim"),
        (deep, "ready-sim", "bisim"),
        (deep, "failures", "impossible-futures"),
        (undecided, "failures,impossible-futures", "ready-sim"),
        (undecided, "impossible-futures", "coupled-sim"),
        (["0 a 1; 1 b 2", "0 a 1; 1 b 2; 0 a 2"], "sim", "failures"),
        (["0 a 1; 1 END 1", "0 tau 2; 2 a 1; 1 END 1; 1 b 3"], "language", "weak-trace"),
    ] {
        let status = |notions| run(systems, &format!("compare left.aut right.aut -e {notions}")).0;
        assert_eq!((status(holds), status(fails)), (0, 1), "{holds} and {fails}");
    }
}

#[test]
fn a_language_is_about_the_dialogues_that_can_end() {
    let command = "compare left.aut right.aut -e language";
    let result = |systems| first_result(systems, &format!("{command} --json"));
    let witness = &result(["0 a 1; 1 b 2; 2 c 3; 3 END 3", "0 a 1"])["witness"];
    assert_eq!(witness["dialogue"], json!(["a", "b", "c"]));
    assert_eq!(witness["gap"], json!({ "kind": "cannot-reach-end", "followed": 1 }));
    assert_eq!(result(["0 a 1", "0 b 1"])["vacuous"], "empty-language");
    assert_eq!(result(["0 a 1", "0 a 1"])["vacuous"], "empty-language");
    assert_eq!(result(["0 END 0", "0 END 0; 0 b 1"])["vacuous"], Value::Null);
    assert_eq!(run(["", ""], &format!("{command} --ignore-end")).0, 2);
    assert_eq!(run(["", ""], &format!("{command} --match-names")).0, 2);
}

#[test]
fn the_whole_spectrum_has_status_0_only_if_every_notion_holds() {
    let command = "compare left.aut right.aut -e all";
    let (twice, once, later) = ("0 a 1; 0 a 2", "0 a 1", "0 tau 1; 1 a 2");
    assert_eq!(run([twice, once], command).0, 0);
    assert_eq!(run([twice, once], &format!("{command} --ignore-end")).0, 0);
    assert_eq!(run([once, later], &format!("{command} --timeout 0")).0, 3);
    assert_eq!(run([once, later], &format!("{command} --match-names")).0, 2);
    let (status, text) = run([once, later], command);
    let frontier = "Finest that hold: divergence-preserving-branching-bisimulation.\nCoarsest that fail: trace.";
    assert!(status == 1 && text.contains(frontier), "{text}");
}

#[test]
fn a_finer_notion_proves_what_would_take_a_long_search() {
    let files =
        ["without", "with"].map(|it| format!("paper/../../tests/spectrum/shortcuts-{it}.aut"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("proof.json");
    let words =
        format!("compare {} -e weak-trace --certificate {}", files.join(" "), path.display());
    assert_eq!(run(["", ""], &words).0, 0);
    let (status, text) = run(["", ""], &format!("verify {}", path.display()));
    assert!(status == 0 && text.contains("a weak bisimulation"), "{text}");
}
