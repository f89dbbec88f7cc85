//! Automata in place of protocols, in the commands that follow one dialogue.

use crate::support::desk::Desk;

const CALL: &str = "stateDiagram-v2
    [*] --> Closed
    Closed --> [*]
    Closed --> Open : connect
    state Open {
        [*] --> Idle
        Idle --> Busy : call / ring
        Busy --> Idle : quit
    }
    Open --> Closed : drop";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("call.mmd", CALL);
    desk
}

#[test]
fn a_log_of_labels_is_judged_by_a_diagram() {
    let desk = desk();
    let replayed = |log: &str| desk.run_with_input("replay call.mmd - --require-end", log);
    assert_eq!(
        replayed("\u{FEFF}connect\r\n\n// then\ncall/ring // spaced as we like\ndrop\n").status,
        0
    );
    assert_eq!(replayed("connect\n").status, 1);
    let illegal = replayed("connect\nquit\n");
    assert!(illegal.out.contains("not allowed in the state `Idle` (call.mmd)"), "{}", illegal.out);
    let unknown = replayed("connect\ndorp\n");
    assert!(unknown.status == 1 && unknown.out.contains("`drop`"), "{}", unknown.out);
}

#[test]
fn a_witness_is_legal_on_its_own_side_with_its_silent_steps_or_without() {
    let desk = desk();
    desk.write(
        "left.aut",
        "des (0,3,4)\n(0,tau,1)\n(1,\"say(&quot;a, b&quot;)\",2)\n(2,\"A: x\",3)\n",
    );
    desk.write("right.aut", "des (0,2,3)\n(0,tau,1)\n(1,\"say(&quot;a, b&quot;)\",2)\n");
    let witness = &desk.first_result("compare left.aut right.aut --as-is -e trace")["witness"];
    let lines = witness["dialogue"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let lines = Vec::from_iter(lines);
    assert_eq!(lines.len(), 3);
    for log in [lines.join("\n"), lines[1..].join("\n")] {
        let status = |side| desk.run_with_input(&format!("replay {side}.aut -"), &log).status;
        assert_eq!([status("left"), status("right")], [0, 1], "{log}");
    }
}

#[test]
fn find_reads_the_states_and_knows_that_the_start_can_end() {
    let desk = desk();
    for engine in ["explicit", "symbolic", "smt"] {
        let found = |goal| {
            desk.json(&format!("find call.mmd {goal} --engine {engine}"))["witness"]["dialogue"]
                .to_string()
        };
        assert_eq!(found("'state == Busy'"), r#"["connect","call / ring"]"#);
        assert_eq!(found("true --terminating"), "[]");
    }
}

#[test]
fn play_takes_a_label_before_a_command() {
    let ran = desk().run_with_input("play call.mmd", "1\ncall / ring\nquit\nsave out.txt\n");
    assert_eq!(ran.status, 0, "{}", ran.out);
    assert!(ran.out.contains("3 moves"), "{}", ran.out);
}
