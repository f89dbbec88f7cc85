//! Programs that speak a standard's own messages.

use serde_json::Value;

use crate::desk::{Desk, Ran};
use crate::server::Server;

crate::cases!(
    a_server_without_a_fault_is_tried_in_the_revision_that_it_speaks,
    another_revision_than_the_one_asked_for_is_undecided,
    each_planted_fault_is_found_in_a_short_dialogue,
    an_unknown_method_is_sent_only_at_the_robust_level,
    no_tool_is_called_unless_it_is_named,
    a_server_at_a_url_gets_its_session_and_the_users_headers,
    no_headers_value_is_shown_or_saved,
    no_redirect_is_followed_and_no_proxy_is_used,
    a_users_own_model_says_how_its_messages_are_built,
    real_server_everything_has_no_fault,
);

fn tested(desk: &Desk, fault: &str, options: &str) -> Ran {
    desk.run(&format!("test {options} --role server -- {}", crate::playing("--as-server", fault)))
}

fn parsed(ran: &Ran) -> Value {
    serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}", ran.err))
}

fn a_server_without_a_fault_is_tried_in_the_revision_that_it_speaks() {
    let ran = tested(&Desk::new(), "", "lib:mcp --level robust --should --duration 2 --json");
    let report = parsed(&ran);
    assert_eq!(ran.status, 0, "{report}");
    assert_eq!(report["conversations"].as_array().unwrap().len(), 1);
    assert_eq!(report["conversations"][0]["model"], "lib:mcp-2025-06-18");
}

fn another_revision_than_the_one_asked_for_is_undecided() {
    let ran = tested(&Desk::new(), "long-pong", "lib:mcp-2025-11-25");
    assert_eq!(ran.status, 3, "{}", ran.out);
    assert!(ran.out.contains("answers in revision 2025-06-18"), "{}", ran.out);
}

fn each_planted_fault_is_found_in_a_short_dialogue() {
    // Each with the rule that it breaks, the most lines that it takes, and whether a log shows it.
    let faults = [
        ("banner", "sends_messages", 2, false),
        // A cancellation races with the answer, so a shorter dialogue may miss the fault.
        ("dies-on-cancel", "keeps_running", 16, false),
        ("asks-for-roots", "ask_negotiated", 6, true),
        ("drops-string-ids", "speaks", 4, false),
        ("drops-zero", "speaks", 4, false),
        ("tires", "speaks", 200, false),
        ("answers-twice", "answers_a_request", 12, true),
        ("late-progress", "progress_stops", 6, true),
        ("long-pong", "empty_pong", 5, true),
        ("no-version", "has_rpc_form", 5, false),
    ];
    let check = |(fault, rule, most_lines, is_in_log): (&str, &str, usize, bool)| {
        let desk = Desk::new();
        let ran = tested(&desk, fault, "lib:mcp-2025-06-18 --patience 1 --duration 60 --json");
        let report = parsed(&ran);
        let finding = &report["findings"][0];
        assert_eq!((ran.status, finding["rule"].as_str()), (1, Some(rule)), "{fault}: {report}");
        assert!(desk.read("dialeq-fault.jsonl").lines().count() <= most_lines, "{fault}: {report}");
        if is_in_log {
            let replayed = &desk.json("replay lib:mcp dialeq-fault.jsonl")["findings"][0];
            assert_eq!(
                (&replayed["rule"], &replayed["line"]),
                (&finding["rule"], &finding["line"])
            );
        }
    };
    std::thread::scope(|scope| {
        faults.into_iter().for_each(|it| drop(scope.spawn(move || check(it))))
    });
}

fn an_unknown_method_is_sent_only_at_the_robust_level() {
    let desk = Desk::new();
    assert_eq!(tested(&desk, "knows-all", "lib:mcp-2025-06-18 --duration 1").status, 0);
    let report = parsed(&tested(&desk, "knows-all", "lib:mcp-2025-06-18 --level robust --json"));
    assert_eq!(report["findings"][0]["rule"], "unknown_method");
}

fn no_tool_is_called_unless_it_is_named() {
    let (desk, options) = (Desk::new(), "lib:mcp-2025-06-18 --level robust --duration 1");
    let ran = tested(&desk, "objects-to-tools", options);
    assert!(ran.status == 0 && ran.out.contains("only --allow permits tool"), "{}", ran.out);
    assert_eq!(
        tested(&desk, "objects-to-tools", &format!("{options} --allow tool=echo")).status,
        1
    );
    assert!(desk.read("dialeq-fault.jsonl").contains(r#""name":"echo""#));
    let misspelt = tested(&desk, "", &format!("{options} --allow tol=echo"));
    assert!(misspelt.status == 2 && misspelt.err.contains("`tool`"), "{}", misspelt.err);
}

fn a_server_at_a_url_gets_its_session_and_the_users_headers() {
    let (url, heads) = Server::new("").listen();
    let options = "--role server --level robust --duration 1 --header 'X-Key: 1234'";
    let ran = Desk::new().run(&format!("test lib:mcp-2025-06-18 {options} --url {url}"));
    assert_eq!(ran.status, 0, "{}{}", ran.out, ran.err);
    let heads = heads.lock().unwrap();
    assert!(heads.iter().all(|it| it.contains(" /mcp HTTP") && it.contains("x-key: 1234")));
    assert!(heads[1].contains("mcp-session-id: session-key"), "{}", heads[1]);
    assert!(heads[1].contains("mcp-protocol-version: 2025-06-18"));
    assert!(heads.last().unwrap().starts_with("DELETE"));
}

fn no_headers_value_is_shown_or_saved() {
    let (desk, (url, _)) = (Desk::new(), Server::new("echoes-headers").listen());
    let options =
        "--role server --show-payloads --junit j.xml --header 'Authorization: Bearer s3cret'";
    let ran = desk.run(&format!("test lib:mcp-2025-06-18 {options} --url {url}?key=s3cret"));
    assert_eq!(ran.status, 1, "{}", ran.err);
    let malformed = desk.run(&format!("test lib:mcp --role server --header s3cret --url {url}"));
    assert_eq!(malformed.status, 2);
    for text in
        [ran.out, ran.err, malformed.err, desk.read("j.xml"), desk.read("dialeq-fault.jsonl")]
    {
        assert!(!text.contains("s3cret") && !text.contains("session-key"), "{text}");
    }
}

fn no_redirect_is_followed_and_no_proxy_is_used() {
    let ((url, heads), (proxy, proxied)) =
        (Server::new("redirects").listen(), Server::new("").listen());
    let mut command = Desk::new().command(&format!("test lib:mcp --role server --url {url}"));
    command.current_dir(std::env::temp_dir()).env_remove("NO_PROXY").env_remove("no_proxy");
    let ran = Ran::from(command.env("ALL_PROXY", proxy.trim_end_matches("/mcp")).output().unwrap());
    assert!(ran.status == 2 && ran.err.contains("307"), "{}", ran.err);
    assert_eq!((heads.lock().unwrap().len(), proxied.lock().unwrap().len()), (1, 0));
}

fn a_users_own_model_says_how_its_messages_are_built() {
    let desk = Desk::new();
    let server = |receipt: &str| {
        desk.write(
            "server.sed",
            format!("/hello/c\\\n{{\"type\":\"welcome\"}}\n/finish/!d\n{receipt}\n"),
        );
        let options = "--role server --duration 1 --patience 1 --json";
        parsed(&desk.run(&format!("test uploads.dgp {options} -- sed -u -f server.sed")))
    };
    let report = server("s/finish/stored/");
    assert_eq!(
        (&report["verdict"], &report["inputs_tried"]),
        (&"legal".into(), &4.into()),
        "{report}"
    );
    assert_eq!(server("s/finish/stored/p")["findings"][0]["rule"], "finished_first");
    assert_eq!(server("d")["findings"][0]["rule"], "speaks");
}

/// `.ci/run` installs it, and says where it is.
fn real_server_everything_has_no_fault() {
    let server = std::env::var("SERVER_EVERYTHING").unwrap();
    let ran =
        Desk::new().run(&format!("test lib:mcp --role server --json -- node '{server}' stdio"));
    let report = parsed(&ran);
    assert_eq!(ran.status, 0, "{report}");
    assert_eq!(report["conversations"].as_array().unwrap().len(), 4);
    assert!(report["heard"].as_u64() > Some(100), "{report}");
}
