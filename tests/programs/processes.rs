//! What becomes of the processes that `test` and `record` start.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::desk::Desk;

crate::cases!(
    a_program_that_cannot_start_is_an_error,
    no_child_outlives_a_test_or_an_interrupt,
    endless_output_is_cut_off,
    record_passes_bytes_unchanged_and_keeps_its_log_private,
    replay_reads_what_record_writes,
);

const TEST: &str = "test lib:fipa-request --role participant";

fn a_program_that_cannot_start_is_an_error() {
    let desk = Desk::new();
    let before = desk.file_names();
    for (command, cause) in
        [("./missing", "cannot start ./missing"), ("sh missing.sh", "missing.sh")]
    {
        for words in [TEST, "test lib:mcp --role server"] {
            let ran = desk.run(&format!("{words} -- {command}"));
            assert!(ran.status == 2 && ran.err.contains(cause), "{words}: {}{}", ran.out, ran.err);
        }
    }
    assert_eq!(desk.file_names(), before);
}

fn no_child_outlives_a_test_or_an_interrupt() {
    let desk = Desk::new();
    let escape = if cfg!(target_os = "linux") { "setsid" } else { "" };
    let script = format!(
        "trap '' TERM; {escape} sleep 600 & echo $! >>pids; sleep 600 & echo $! $$ >>pids; wait"
    );
    desk.write("stubborn.sh", script);
    let is_alive = |pid: &str| {
        Command::new("sh").args(["-c", "kill -0 $0", pid]).output().unwrap().status.success()
    };
    let assert_gone = || assert!(!desk.read("pids").split_whitespace().any(is_alive));
    assert_eq!(desk.run(&format!("{TEST} --timeout 2 -- sh stubborn.sh")).status, 3);
    assert_gone();
    desk.write("pids", "");
    let mut running =
        desk.command(&format!("{TEST} -- sh stubborn.sh")).stdout(Stdio::null()).spawn().unwrap();
    while desk.read("pids").lines().count() < 2 {
        std::thread::sleep(Duration::from_millis(10));
    }
    Command::new("sh").args(["-c", "kill -TERM $0", &running.id().to_string()]).status().unwrap();
    assert_eq!(running.wait().unwrap().code(), None);
    assert_gone();
}

fn endless_output_is_cut_off() {
    let desk = Desk::new();
    let ran = desk.run(&format!("{TEST} --duration 0.1 -- cat /dev/zero"));
    assert!(ran.status == 3 && ran.out.contains("32 MiB"), "{}", ran.out);
    assert_eq!(desk.run("test lib:mcp --role server -- yes").status, 1);
}

fn record_passes_bytes_unchanged_and_keeps_its_log_private() {
    let (desk, input) =
        (Desk::new(), "{ \"a\" : 1.50 }\r\n\nContent-Length: 2\r\n\r\n{}no line end");
    desk.write("log.jsonl", "earlier\n");
    let ran =
        desk.run_with_input("record --log log.jsonl -- sh -c 'cat; echo oops >&2; exit 9'", input);
    assert_eq!((ran.status, ran.out.as_str(), ran.err.as_str()), (9, input, "oops\n"));
    assert_eq!(desk.path("log.jsonl").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let log = desk.read("log.jsonl");
    assert!(log.starts_with("earlier\n") && log.lines().count() == 7, "{log}");
    assert!(log.contains(r#""from":"server","message":{ "a" : 1.50 }"#), "{log}");
}

fn replay_reads_what_record_writes() {
    let desk = Desk::new();
    let server = crate::playing("--as-server", "long-pong");
    let recorder = format!("'{}' record --log log.jsonl -- {server}", env!("CARGO_BIN_EXE_dialeq"));
    assert_eq!(desk.run(&format!("test lib:mcp-2025-06-18 --role server -- {recorder}")).status, 1);
    let replayed = desk.json("replay lib:mcp log.jsonl");
    let findings = replayed["findings"].as_array().unwrap();
    assert!(!findings.is_empty() && replayed["conversations"].as_array().unwrap().len() > 1);
    assert!(
        findings.iter().all(|it| it["rule"] == "empty_pong" && it["by"] == "server"),
        "{replayed}"
    );
}
