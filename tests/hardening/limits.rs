//! Each stated limit is named when it is passed, within a small address space.

use itertools::Itertools;

use crate::support::desk::Desk;

fn past_the_limits() -> Vec<(&'static str, String, &'static str)> {
    let protocol = |rest: &str| format!("protocol P agents A topics p {rest}");
    let nested = |open: &str, inner: &str, close: &str| {
        open.repeat(200_000) + inner + &close.repeat(200_000)
    };
    let regions =
        |arrows: &str| (0..18).map(|it| arrows.replace('#', &it.to_string())).join("\n--\n");
    let chained = (1..5000).map(|it| format!("let f{it} = f{}", it - 1)).join("\n");
    vec![
        (
            "a.dgp",
            protocol(&format!("end when {}", nested("(", "true", ")"))),
            "limit of 200 levels",
        ),
        (
            "a.dgp",
            protocol(&format!("end when {}", nested("not ", "true", ""))),
            "limit of 200 levels",
        ),
        (
            "a.dgp",
            protocol(&format!("end when 0 == {}", nested("1 + ", "1", ""))),
            "limit of 200 levels",
        ),
        (
            "a.dgp",
            protocol(&format!("locution x {{ {} }}", nested("if true {", "", "}"))),
            "limit of 200 levels",
        ),
        ("a.dgp", protocol(&format!("let f0 = true\n{chained}")), "limit of 200 levels"),
        ("a.dgp", "protocol P agents a[4000000000]".to_owned(), "limit of 1024"),
        ("a.dgp", protocol(", t[4000000000]"), "limit of 4096"),
        (
            "a.dgp",
            protocol(", t[200] locution x(s: set of topic)"),
            "limit of 1048576 ground moves",
        ),
        (
            "a.dgp",
            protocol("locution x(a: 0..99999, b: 0..99999, c: 0..99999, d: 0..99999)"),
            "limit of 1048576 ground moves",
        ),
        ("a.dgp", protocol(", t[200] var x[set of topic]: bool = false"), "limit of 262144"),
        ("a.dgp", protocol("stack s[4000000000] of topic"), "limit of 262144"),
        ("a.dgp", protocol("const N = 99999999999999999999999"), "limit of 1000000000000000"),
        ("a.dgp", protocol(&" ".repeat(9 << 20)), "limit of 8 MiB"),
        (
            "a.dgs",
            format!("strategy S for A assume {}", nested("(", "true", ")")),
            "limit of 200 levels",
        ),
        ("a.aut", "des (0, 0, 100000000000)".to_owned(), "2147483647 states"),
        ("a.aut", "des (0, 100000000000, 1)".to_owned(), "2147483647 transitions"),
        ("a.dot", format!("digraph {}", nested("{", "a -> b", "}")), "limit of"),
        ("a.puml", (0..200).map(|it| format!("state s{it} {{\n")).collect(), "limit of 100"),
        ("a.puml", regions("a# --> b# : e#"), "limit of 100,000 states"),
        (
            "a.puml",
            regions("a# --> b# : e\na# --> c# : e\na# --> d# : e"),
            "limit of 20 million operations",
        ),
    ]
}

#[cfg(unix)]
#[test]
fn a_refusal_names_its_limit() {
    let desk = Desk::new();
    for (name, text, limit) in past_the_limits() {
        desk.write(name, &text);
        let ran = desk.run_after("ulimit -v 4194304", &format!("check {name}"));
        let start = text.chars().take(90).collect::<String>();
        assert!(
            ran.status == 2 && ran.err.contains(limit) && ran.err.len() < 20_000,
            "{start}\n{:.900}",
            ran.err
        );
    }
}
