//! Programs that speak dialogue text.

use serde_json::{Value, json};

use crate::agent::{Agent, Lapse, Occasion};
use crate::desk::Desk;

crate::cases!(
    an_agent_without_a_fault_passes_each_level_and_is_never_said_to_conform,
    a_deep_illegal_move_is_shrunk_and_replay_reads_it,
    a_silence_is_a_fault_from_the_exhaustive_level_on,
    only_the_robust_level_gives_illegal_input,
    a_program_that_dies_midway_is_at_fault,
    a_move_that_crosses_an_input_is_no_fault,
    a_move_that_only_seems_to_have_crossed_is_a_fault,
    a_model_with_bindings_and_no_messages_asks_for_text,
    an_automatons_labels_say_who_speaks,
);

const COUNTER: &str = "protocol Counter agents A, B turns alternate var n: 0..12 = 0
    locution up by A { when n < 12; n := n + 1 }
    locution down by A { when n > 0; n := n - 1 }
    locution stop by A
    locution ok by B { when last is up or last is down }
    locution oops by B { when false }
    end when last is stop";

/// The seller may ship until the buyer cancels, and need not.
const RACE: &str = "protocol Race agents A, B states idle, open, over
    locution order by A from idle to open
    locution cancel by A from open to over
    locution ship by B from open to over
    may end when true";

fn tested(desk: &Desk, text: &str, agent: Agent, options: &str) -> Value {
    desk.write("p.dgp", text);
    let agent = Agent { protocol: "p.dgp".into(), role: "B".into(), ..agent };
    let command = crate::playing("--as-agent", &serde_json::to_string(&agent).unwrap());
    let ran = desk.run(&format!("test p.dgp --role B --json {options} -- {command}"));
    let report: Value = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}", ran.err));
    assert_eq!(ran.status, i32::from(report["verdict"] == "illegal"), "{report}");
    report
}

fn with(occasion: Occasion, lapse: Lapse) -> Agent {
    Agent { fault: Some((occasion, lapse)), ..Agent::default() }
}

fn an_agent_without_a_fault_passes_each_level_and_is_never_said_to_conform() {
    let desk = Desk::new();
    let agent = Agent {
        protocol: "lib:fipa-request".into(),
        role: "participant".into(),
        is_fickle: true,
        ..Agent::default()
    };
    let command = crate::playing("--as-agent", &serde_json::to_string(&agent).unwrap());
    let before = desk.file_names();
    for level in ["weak", "exhaustive", "robust"] {
        let options = format!("--role participant --level {level} --duration 1");
        let ran = desk.run(&format!("test lib:fipa-request {options} -- {command}"));
        assert_eq!(ran.status, 0, "{}{}", ran.out, ran.err);
        assert!(
            ran.out.starts_with("no fault found:") && ran.out.contains("coverage"),
            "{}",
            ran.out
        );
        assert!(!ran.out.contains("conform"));
    }
    assert_eq!(desk.file_names(), before);
}

fn a_deep_illegal_move_is_shrunk_and_replay_reads_it() {
    let desk = Desk::new();
    desk.write("dialeq-fault.txt", "mine");
    let agent = with(Occasion::Count(9), Lapse::IllegalMove);
    let report = tested(&desk, COUNTER, agent, "--seed 5 --junit out.xml");
    assert_eq!((&report["seed"], &report["findings"][0]["line"]), (&json!(5), &json!(18)));
    assert_eq!(desk.read("dialeq-fault.txt"), "mine");
    let replayed = desk.json("replay p.dgp dialeq-fault-2.txt");
    for field in ["file", "line", "by", "rule", "reason"] {
        assert_eq!(replayed["findings"][0][field], report["findings"][0][field], "{field}");
    }
    assert!(desk.read("out.xml").contains("<failure message=\"line 18: B: "));
}

fn a_silence_is_a_fault_from_the_exhaustive_level_on() {
    let (desk, agent) = (Desk::new(), with(Occasion::Input("A: down".into()), Lapse::Silence));
    assert_eq!(
        tested(&desk, COUNTER, agent.clone(), "--level weak --duration 1")["verdict"],
        "legal"
    );
    let report = tested(&desk, COUNTER, agent, "--patience 1 --log f.txt");
    assert_eq!(report["findings"][0]["rule"], "speaks");
    assert_eq!(desk.read("f.txt"), "A: up\nB: ok\nA: down\n// B: (nothing)\n");
    assert_eq!(desk.run("replay p.dgp f.txt --require-end").status, 1);
}

fn only_the_robust_level_gives_illegal_input() {
    let (desk, agent) = (Desk::new(), with(Occasion::IllegalInput, Lapse::IllegalMove));
    assert_eq!(tested(&desk, COUNTER, agent.clone(), "--duration 1")["verdict"], "legal");
    let report = tested(&desk, COUNTER, agent, "--level robust --patience 1");
    assert_eq!(report["findings"][0]["rule"], "objects");
    assert_eq!(report["dialogue"].as_array().unwrap().len(), 2);
}

fn a_program_that_dies_midway_is_at_fault() {
    let agent = with(Occasion::Input("A: up".into()), Lapse::Death);
    let report = tested(&Desk::new(), COUNTER, agent, "--level weak");
    assert!(report["findings"][0]["reason"].as_str().unwrap().contains("status 7"), "{report}");
}

fn a_move_that_crosses_an_input_is_no_fault() {
    let agent = Agent { is_fickle: true, hesitation: 700, ..Agent::default() };
    let report = tested(&Desk::new(), RACE, agent, "--patience 2 --duration 4");
    assert_eq!(report["verdict"], "legal", "{report}");
}

fn a_move_that_only_seems_to_have_crossed_is_a_fault() {
    let desk = Desk::new();
    desk.write("p.dgp", RACE);
    let script =
        "while read move; do if [ \"$move\" = \"A: cancel\" ]; then echo B: ship; fi; done";
    let ran =
        desk.run(&format!("test p.dgp --role B --patience 0.5 --log f.txt -- sh -c '{script}'"));
    assert_eq!(ran.status, 1, "{}", ran.out);
    assert_eq!(desk.read("f.txt"), "A: order\nA: cancel\nB: ship\n");
}

fn a_model_with_bindings_and_no_messages_asks_for_text() {
    let (desk, protocol) = (Desk::new(), "lib:dataspace-transfer");
    let agent = Agent { protocol: protocol.into(), role: "provider".into(), ..Agent::default() };
    let command = crate::playing("--as-agent", &serde_json::to_string(&agent).unwrap());
    let refused = desk.run(&format!("test {protocol} --role provider -- {command}"));
    assert!(refused.status == 2 && refused.err.contains("--text"), "{}", refused.err);
    let ran =
        desk.run(&format!("test {protocol} --role provider --text --duration 1 -- {command}"));
    assert_eq!(ran.status, 0, "{}", ran.out);
}

fn an_automatons_labels_say_who_speaks() {
    let desk = Desk::new();
    desk.write("m.aut", "des (0,4,3)\n(0,coin?,1)\n(1,tau,2)\n(2,tea!,0)\n(0,END,0)\n");
    let status = |answer| {
        let program = format!("sh -c 'while read coin; do echo {answer}; done'");
        desk.run(&format!("test m.aut --role system --duration 1 -- {program}")).status
    };
    assert_eq!([status("tea!"), status("coffee!")], [0, 1]);
}
