//! Logs of each format, and the run-time filter.

mod acl;
mod automata;
mod captures;
mod enforce;
mod findings;
mod mcp;
mod payloads;
mod records;

use dialeq::Result;
use dialeq::language::Protocol;
use dialeq::limits::Budget;
use dialeq::logs::{self, Lines, Log};
use itertools::Itertools;

use crate::support::desk::in_repository;
use crate::support::{model, parse};

fn file(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap()
}

fn sample(name: &str) -> String {
    file(&format!("tests/logs/data/{name}"))
}

fn replay(protocol: &Protocol, log: impl AsRef<[u8]>) -> Result<Log> {
    thread_local!(static BUDGET: Budget = Budget::default());
    BUDGET.with(|budget| logs::replay(protocol, Lines::new("log", log.as_ref()), None, budget))
}

/// Each conversation's verdict, with the line that settles it: `Legal, Illegal 4`.
fn verdicts(protocol: &Protocol, log: impl AsRef<[u8]>) -> String {
    let log = replay(protocol, log).unwrap();
    assert_eq!(Some(log.verdict), log.conversations.iter().map(|it| it.verdict).max());
    let verdict = |it: &logs::Conversation| match it.violation.as_ref().or(it.doubt.as_ref()) {
        Some(finding) => format!("{:?} {}", it.verdict, finding.line),
        None => format!("{:?}", it.verdict),
    };
    log.conversations.iter().map(verdict).join(", ")
}

const SAMPLES: [(&str, &str, &str); 8] = [
    ("fipa/fipa-request", "request.txt", "Illegal 3"),
    ("fipa/fipa-request", "requests.jsonl", "Legal, Legal"),
    ("fipa/fipa-request", "requests.acl", "Illegal 13, Legal"),
    ("fipa/fipa-request", "jade-json.acl", "Legal"),
    ("fipa/fipa-request", "jade-backslash.acl", "Legal"),
    ("standards/mcp-2025-11-25", "mcp-sdk.jsonl", "Illegal 11"),
    ("standards/mcp-2025-11-25", "mcp-client.log", "Legal, Illegal 8, Undecided 11"),
    ("standards/a2a-task-0-3", "tasks.sse", "Legal"),
];

#[test]
fn each_format_is_recognised_however_it_was_saved() {
    for (name, log, expected) in SAMPLES {
        let (protocol, text) = (model(name), sample(log));
        let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for saved in
            [text.as_bytes(), text.trim_end().as_bytes(), windows.as_bytes(), &little, &big]
        {
            assert_eq!(verdicts(&protocol, saved), expected, "{log}");
        }
    }
}

#[test]
fn a_log_with_nothing_recognised_is_an_error() {
    let protocol = model("standards/mcp-2025-11-25");
    let cut = r#"{"jsonrpc":"2.0","id":0,"meth"#;
    for log in ["", "\n// nothing\n", "INFO: starting\nWARN: stopping\n", "{\"a\": 1}", cut] {
        assert!(replay(&protocol, log).is_err(), "{log}");
    }
    let unmarked: Vec<u8> = "client: ping(c1)".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(replay(&protocol, unmarked).unwrap_err().to_string().contains("not UTF-8"));
    let misfit = replay(&model("fipa/fipa-request"), sample("mcp-sdk.jsonl")).unwrap_err();
    assert!(misfit.to_string().contains("has no bindings"));
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    let protocol = model("fipa/fipa-request");
    for (log, is_legal, messages) in [
        ("initiator: request\rparticipant: refuse\r", true, 2),
        ("initiator: request // asks\rinitiator: request\r", false, 2),
        ("// a comment\r\rinitiator: request\r\r\n", true, 1),
    ] {
        let found = replay(&protocol, log).unwrap();
        assert_eq!((found.legal, found.messages), (is_legal, messages), "{log:?}");
    }
}

#[test]
fn a_log_cut_inside_a_message_never_passes() {
    for (name, log, _) in SAMPLES.into_iter().filter(|it| it.1 != "request.txt") {
        let (protocol, text) = (model(name), sample(log));
        for end in (1..text.len().min(1500)).step_by(3) {
            let last = text[..end].rsplit('\n').next().unwrap();
            let is_open = |open, close| last.matches(open).count() > last.matches(close).count();
            let is_cut = is_open('{', '}') && !last.contains("{ ") && !last.ends_with("} {")
                || log.ends_with("acl") && last.contains(" :") && is_open('(', ')');
            let passes = replay(&protocol, &text[..end]).is_ok_and(|log| log.legal);
            assert!(!(is_cut && passes), "{log} cut after {last}");
        }
    }
}

#[test]
fn a2a_tasks_are_followed_in_either_spelling() {
    let update = |task, state| {
        let event = format!(r#"{{"taskId":"{task}","status":{{"state":"TASK_STATE_{state}"}}}}"#);
        format!("data: {{\"jsonrpc\":\"2.0\",\"result\":{{\"statusUpdate\":{event}}}}}\n")
    };
    let events = [("a", "WORKING"), ("b", "INPUT_REQUIRED"), ("a", "FAILED"), ("a", "WORKING")];
    let log = events.map(|(task, state)| update(task, state)).concat();
    assert_eq!(verdicts(&model("standards/a2a-task-1-0"), log), "Illegal 4, Legal");
}

#[test]
fn a_task_may_be_rejected_late_or_cancelled_in_any_spelling() {
    let event = |(place, state): (usize, &&str)| {
        let (kind, key) = if place == 0 { ("task", "id") } else { ("statusUpdate", "taskId") };
        format!("data: {{\"{kind}\":{{\"{key}\":\"t\",\"status\":{{\"state\":\"{state}\"}}}}}}\n")
    };
    let task = |states: &[&str]| states.iter().enumerate().map(event).join("");
    let ends = ["TASK_STATE_CANCELLED", "TASK_STATE_CANCELED", "canceled", "TASK_STATE_REJECTED"];
    for (name, end) in ["a2a-task-0-3", "a2a-task-1-0"].into_iter().cartesian_product(ends) {
        let protocol = model(&format!("standards/{name}"));
        assert_eq!(verdicts(&protocol, task(&["working", end])), "Legal", "{name} {end}");
        assert_eq!(verdicts(&protocol, task(&["working", end, "working"])), "Illegal 3");
        assert_eq!(verdicts(&protocol, task(&["working", end]) + &task(&[end])), "Legal");
    }
}

#[test]
fn lines_are_numbered_by_line_feeds_unless_there_are_none() {
    let numbers = |text: &str| {
        let mut lines = Lines::new("log", text.as_bytes());
        std::iter::from_fn(|| lines.read().unwrap()).map(|line| line.number).collect_vec()
    };
    assert_eq!(numbers("a\r\rb\rc\r"), [1, 2, 3, 4]);
    assert_eq!(numbers("10%\r90%\ra\r\nb\rc"), [1, 1, 1, 2, 2]);
}

#[test]
fn faults_in_a_dialogue_or_its_model_are_errors_with_a_place() {
    let protocol = parse("protocol P agents A var n: 0..50 = 0 locution up { n := n + 1 }");
    let malformed = replay(&protocol, "A up\nA: up\n").unwrap_err().to_string();
    assert!(malformed.contains("log:1:3"), "{malformed}");
    let overflow = replay(&protocol, "A: up\n".repeat(60)).unwrap_err().to_string();
    assert!(overflow.contains("after 50 moves, by `A: up`"), "{overflow}");
}
