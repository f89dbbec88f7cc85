//! Files with several diagrams, and `--initial` beside a start that is only inferred.

use crate::support::desk::Desk;

fn block(heading: &str, label: &str) -> String {
    format!("{heading}\n\n```mermaid\nstateDiagram-v2\n[*] --> a\na --> b : {label}\n```\n\n")
}

fn desk() -> Desk {
    let desk = Desk::new();
    let blocks = [("# The `client`", "x"), ("## Server, v1.2", "y"), ("More text.", "x")];
    desk.write("spec.md", blocks.map(|(heading, label)| block(heading, label)).concat());
    let frame = |name: &str, label: &str| format!("@startuml {name}\na --> b : {label}\n@enduml\n");
    desk.write("spec.puml", frame("Client", "x") + &frame("Server", "y"));
    desk
}

#[test]
fn either_side_chooses_by_number_or_by_heading() {
    let desk = desk();
    for (words, status) in [
        ("compare spec.md#1 spec.md#3", 0),
        ("compare spec.md#1 spec.md#2", 1),
        ("compare spec.md#the-client spec.puml#client", 0),
        ("compare spec.puml#2 spec.md#2", 0),
        ("compare spec.puml#Server spec.md#The-Client", 1),
        ("classify spec.md#1 spec.md#2 spec.md#3", 0),
    ] {
        let ran = desk.run(words);
        assert_eq!(ran.status, status, "{words}\n{}", ran.err);
    }
}

#[test]
fn an_unclear_choice_lists_the_diagrams() {
    let desk = desk();
    for (name, words) in [
        ("spec.md", "`#1` or `#the-client` is on line 4"),
        ("spec.md#4", "`#3` is on line 20"),
        ("spec.md#0", "no diagram `#0`"),
        ("spec.md#server-v12", "2 diagrams `#server-v12`"),
        ("spec.puml", "`#2` or `#server` is on line 4"),
    ] {
        let ran = desk.run(&format!("check {name}"));
        assert!(ran.status == 2 && ran.err.contains(words), "{name}\n{}", ran.err);
    }
}

#[test]
fn a_certificate_keeps_the_choice() {
    let desk = desk();
    let path = desk.path("spec.md");
    let ran = desk.run(&format!("compare {0}#1 {0}#3 --certificate same.json", path.display()));
    assert_eq!((ran.status, desk.run("verify same.json").status), (0, 0), "{}", ran.err);
    desk.write("other.json", desk.read("same.json").replace("spec.md#3", "spec.md#2"));
    assert_eq!(desk.run("verify other.json").status, 1);
}

#[test]
fn one_initial_replaces_an_inferred_start_and_not_a_marked_one() {
    let desk = desk();
    desk.write("longer.mmd", "stateDiagram-v2\np --> q : w\nq --> r : x");
    for pair in ["spec.md#1 longer.mmd", "longer.mmd spec.md#1"] {
        assert_eq!(desk.run(&format!("compare {pair}")).status, 1);
        assert_eq!(desk.run(&format!("compare {pair} --initial q")).status, 0);
    }
}
