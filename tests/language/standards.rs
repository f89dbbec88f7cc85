//! Keys, rules, bindings and extension.

use serde_json::{Value, json};

use crate::support::desk::Desk;

const BASE: &str = r#"protocol Base
    const N = 2
    agents A, B
    key Id[N]
    enum Method = get
    var used[Id]: bool = false
    locution ask(method: Method, id: Id) by A { used[id] := true }
    locution wave by B
    must fresh "an id is new" per "§1" on ask: not used[id]
    should quiet "nobody waves" on wave: false
    on request Method => ask($.method, $.id)
    on notification "wave" => wave"#;

fn desk(extension: &str) -> Desk {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("private")).unwrap();
    desk.write("private/base.dgp", BASE);
    desk.write("private/new.dgp", format!("protocol New extends \"base.dgp\"\n{extension}"));
    desk
}

#[test]
fn an_extension_is_the_protocol_with_its_changes() {
    for (extension, [old, new]) in [
        ("", ["", ""]),
        ("const N = 3", ["N = 2", "N = 3"]),
        ("enum Method += put", ["= get", "= get, put"]),
        ("locution wave by A", ["wave by B", "wave by A"]),
        ("drop fresh", ["not used[id]", "true"]),
        ("should fresh \"\" on ask: not used[id]", ["not used[id]", "true"]),
        ("must quiet \"\" on wave: false", ["should", "must"]),
        ("drop wave", ["wave by B", "wave by B { when false }"]),
    ] {
        let desk = desk(extension);
        desk.write("flat.dgp", BASE.replace(old, new));
        let compare = |other| {
            desk.run(&format!(
                "compare private/new.dgp {other} --observe moves -e bisimulation --as-is"
            ))
        };
        assert_eq!(compare("flat.dgp").status, 0, "{extension}: {}", compare("flat.dgp").err);
        assert_eq!(
            compare("private/base.dgp").status,
            i32::from(!extension.is_empty()),
            "{extension}"
        );
    }
}

#[test]
fn each_mistake_is_reported_in_its_own_file() {
    for (extension, expected) in [
        ("drop frsh", "did you mean `fresh`?"),
        ("enum Metod += put", "new.dgp:2"),
        ("var used: bool = false", "base.dgp:7"),
        ("locution x { when used[id1] }", "only stands in"),
        ("locution x { when all i in Id: used[i] }", "only stands in"),
        ("var s: set of Id = {}", "there is no `set of Id`"),
        ("var t[Id, Id, Id]: bool = false", "at most 2 keys"),
        ("locution x(i: Id, j: Id) { when i < j }", "has no order"),
        ("topics t[Id] locution x(y: topic)", "one for each key"),
        ("topics t[Id] locution x { commit A to t }", "only stands in"),
        ("must m \"\" on wav: true", "did you mean `wave`?"),
        ("must m \"\" on wave: used[id]", "unknown name `id`"),
        ("on message => ask($.id)", "takes 2 arguments"),
        ("on message where used => wave", "a binding cannot read `used`"),
        ("on message where @.x => wave", "`@` has no meaning here"),
        ("on message \"x\" => wave", "has no method"),
        ("on message where matches($.a, \"(\") => wave", "not a regular expression"),
        ("on message => breaks frsh", "did you mean `fresh`?"),
        ("read a = b read b = a", "cannot use itself"),
        ("locution x { when $.a }", "only a binding can read a message"),
    ] {
        let ran = desk(extension).run("check private/new.dgp");
        assert!(ran.status == 2 && ran.err.contains(expected), "{extension}\n{}", ran.err);
    }
    let desk = desk("");
    desk.write("a.dgp", "protocol A extends \"a.dgp\"");
    desk.write("b.dgp", "protocol B extends \"lost.dgp\"");
    assert!(desk.run("check a.dgp").err.contains("extends itself"));
    assert!(desk.run("check b.dgp").err.contains("b.dgp:1"));
}

#[test]
fn a_certificate_holds_each_file_that_it_rests_on() {
    let desk = desk("enum Method += put");
    desk.write("own.dgp", "protocol Own extends \"lib:mcp-2025-03-26\"");
    desk.run("compare private/new.dgp private/base.dgp -e trace --observe moves --certificate a.json --html a.html");
    desk.run("compare own.dgp lib:mcp-2024-11-05 -e trace --observe moves --certificate b.json");
    std::fs::remove_dir_all(desk.path("private")).unwrap();
    assert!(!desk.read("a.json").contains("private") && !desk.read("a.html").contains("private"));
    assert!(desk.read("a.html").contains("base.dgp"));
    for (name, base) in [("a.json", "base.dgp"), ("b.json", "lib:mcp-2024-11-05")] {
        let ran = desk.run(&format!("verify {name}"));
        assert!(ran.status == 0 && ran.out.contains(&format!("extending {base}")), "{}", ran.out);
    }

    let genuine: Value = serde_json::from_str(&desk.read("b.json")).unwrap();
    let other: Value = serde_json::from_str(&desk.read("a.json")).unwrap();
    let mut stranger = other["inputs"][1].clone();
    stranger["name"] = "lib:mcp-2024-11-05".into();
    for (place, value, expected) in [
        ("/inputs/0/bases", json!([]), "was not given"),
        ("/inputs/0/bases/1/text", json!("protocol P agents A"), "does not have its SHA-256"),
        ("/inputs/0/bases/1/name", json!("mine.dgp"), "does not extend mine.dgp"),
        ("/inputs/0/bases/1", stranger, "is not that built-in protocol"),
    ] {
        let mut forged = genuine.clone();
        *forged.pointer_mut(place).unwrap() = value;
        desk.write("forged.json", forged.to_string());
        let ran = desk.run("verify forged.json");
        let said = ran.out + &ran.err;
        assert!(ran.status != 0 && said.contains(expected), "{place}\n{said}");
    }
}

#[test]
fn selectors_read_what_the_manual_says() {
    let message =
        json!({"a": {"b": [1, 2.5, "x/7"]}, "@t": "hi", "no": false, "nil": null, "zero": 0});
    let holding = [
        r#"$.a.b[0] == 1 and $."@t" == "hi" and $.a.b[1] > 2 and $.a.b[0] <= 1"#,
        "$.zero and not $.no and not $.nil and not $.lost and $.lost == none and $.nil == null",
        r#"($.lost or $.no or $."@t") == "hi" and ($.a and $.zero) == 0"#,
        r#"count($.a.b) == 3 and count($.a) == 1 and matches($.a.b[2], "/([0-9])$") == "7""#,
        r#"not $."@t" < "z" and not $.a.b[9] and $.a.b[0] in {-1, 1} and $.a.b[0] != "1""#,
        "(if $.no then 1 else N) == 2 and ($.zero, $.lost) == (0, null) and not $http and not $batch",
    ];
    let desk = desk("");
    desk.write("log", message.to_string());
    for (selector, is_negated) in holding.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let negation = if is_negated { "not" } else { "" };
        let binding =
            format!("on message => wave on message where {negation} ({selector}) => breaks fresh");
        desk.write("private/new.dgp", format!("protocol New extends \"base.dgp\" {binding}"));
        let ran = desk.run("replay private/new.dgp log");
        assert_eq!(ran.status, i32::from(!is_negated), "{negation} {selector}\n{}", ran.err);
    }
}

#[test]
fn a_clash_with_the_base_is_shown_in_the_extension_and_names_the_line_of_the_base() {
    let desk = Desk::new();
    desk.write("base.dgp", "protocol Base\nagents A\nlocution x {}\nrule x => STOP");
    for (repeated, line) in [("agents A", 2), ("rule x => x", 4)] {
        desk.write("new.dgp", format!("protocol New extends \"base.dgp\"\n\n\n\n\n{repeated}"));
        let error = desk.run("check new.dgp").err;
        assert!(
            error.contains("new.dgp:6") && error.contains(&format!("line {line} of base.dgp")),
            "{error}"
        );
    }
}
