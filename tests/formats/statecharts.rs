//! Nested states, regions, forks, joins, history and points. A `;` here ends a line.

use dialeq::formats::Format::{Mermaid, PlantUml};

use super::*;

const BOTH: &[Format] = &[Mermaid, PlantUml];

fn chart(format: Format, body: &str) -> String {
    framed(format, &body.replace("; ", "\n"))
}

#[track_caller]
fn assert_all_mean(formats: &[Format], cases: &[(&str, &str)]) {
    for (&format, (body, expected)) in formats.iter().cartesian_product(cases) {
        assert_means(format, &chart(format, body), expected);
    }
}

#[test]
fn the_innermost_arrow_for_an_event_is_taken() {
    assert_all_mean(
        BOTH,
        &[
            (
                "[*] --> A; state A {; [*] --> x; x --> y : e; }; A --> z : e; A --> A : r",
                "x: x -e-> y; x -r-> x; y -e-> z; y -r-> x",
            ),
            (
                "[*] --> A; state A {; [*] --> x; x --> y : tau; }; A --> z : tau",
                "x: x -tau-> y; x -tau-> z; y -tau-> z",
            ),
            (
                "state A; {; [*] --> x; x --> y : e; }; [*] --> o; o --> y : in; o --> A : e",
                "o: o -e-> x; o -in-> y; x -e-> y",
            ),
            ("[*] --> A; state A {; [*] --> x : init; }; A --> z : e", "A: A -init-> x; x -e-> z"),
        ],
    );
}

#[test]
fn regions_take_a_shared_event_together() {
    assert_all_mean(
        BOTH,
        &[(
            "[*] --> A; state A {; [*] --> x; x --> y : e; --; [*] --> u; u --> v : e; v --> u : f; }",
            "u, x: u, x -e-> v, y; u, y -e-> v, y; v, y -f-> u, y",
        )],
    );
    assert_all_mean(
        &[PlantUml],
        &[(
            "[*] --> x; x --> [*] : e; ||; [*] --> u; u --> [*]",
            "u, x: (end), u -END-> (end), u; u, x -e-> (end), u",
        )],
    );
}

#[test]
fn an_arrow_with_no_event_waits_for_the_end() {
    let inner = "[*] --> A; state A {; [*] --> x; x --> y : e";
    assert_all_mean(
        BOTH,
        &[
            (&format!("{inner}; y --> [*]; }}; A --> z"), "x: x -e-> y; y -z-> z"),
            (&format!("{inner}; y --> [*]; }}; A --> [*]"), "x: x -e-> y; y -END-> y"),
            (&format!("{inner}; y --> [*] : f; }}; A --> z"), "x: x -e-> y; y -f-> z"),
            (
                &format!("{inner}; y --> [*] : f; }}; A --> z : [ok]"),
                "x: A (end) -[ok]-> z; x -e-> y; y -f-> A (end)",
            ),
            (&format!("{inner}; y --> [*]; }}; A --> z : / act"), "x: x -e-> y; y -/ act-> z"),
            (
                &format!("{inner}; y --> [*]; }}; A --> z : /quit"),
                "x: x -/quit-> z; x -e-> y; y -/quit-> z",
            ),
            (&format!("{inner}; }}; A --> [*]"), "x: x -END-> x; x -e-> y; y -END-> y"),
        ],
    );
}

#[test]
fn a_fork_needs_no_regions_drawn() {
    let fork = "state f <<fork>>; state j <<join>>; [*] --> s; s --> f : go; f --> a; f --> b";
    assert_all_mean(
        BOTH,
        &[
            (
                &format!("{fork}; a --> c : e; c --> j; b --> j; j --> z : end"),
                "s: a, b -e-> b, c; b, c -end-> z; s -go-> a, b",
            ),
            (
                &format!("{fork}; a --> j : p; b --> j : q; j --> s"),
                "s: (at j), a -p-> s; (at j), b -q-> s; a, b -p-> (at j), b; a, b -q-> (at j), a; s -go-> a, b",
            ),
            (
                &format!("{fork}; a --> j; b --> j; j --> z; a --> s : fail"),
                "s: a, b -fail-> s; a, b -z-> z; s -go-> a, b",
            ),
            (
                &format!("{fork}; a --> [*] : p; b --> [*]"),
                "s: a, b -p-> b, f (end); b, f (end) -END-> b, f (end); s -go-> a, b",
            ),
            (&format!("{fork}; a --> [*]; b --> b : p"), "s: a, b -p-> a, b; s -go-> a, b"),
            (
                &format!(
                    "{fork}; state g <<fork>>; b --> g : e; g --> c; g --> d; a --> j; c --> j; d --> j; j --> z"
                ),
                "s: a, b -e-> a, c, d; a, c, d -z-> z; s -go-> a, b",
            ),
        ],
    );
    assert_all_mean(
        &[PlantUml],
        &[(
            "[*] --> ==f==; ==f== --> a; ==f== --> b; a --> ===j===; b --> ===j===; ===j=== --> z : e",
            "a, b: a, b -e-> z",
        )],
    );
}

#[test]
fn history_resumes_one_level_or_all() {
    let nested = "[*] --> A; state A {; [*] --> w; w --> B : e; state B {; [*] --> x; x --> y : f; }; }; y --> p : pause";
    assert_all_mean(
        BOTH,
        &[
            (
                &format!("{nested}; p --> A[H] : on"),
                "w: p -on-> x; w -e-> x; x -f-> y; y -pause-> p",
            ),
            (
                &format!("{nested}; p --> A[H*] : on"),
                "w: p -on-> y; w -e-> x; x -f-> y; y -pause-> p",
            ),
            ("[*] --> p; p --> A[H] : on; state A {; [*] --> x; [H] --> y; }", "p: p -on-> y"),
            (
                "[*] --> A; state A {; [*] --> x; x --> y : e; --; [*] --> u; u --> v : e; }; y --> p : off; p --> A[H] : on",
                "u, x: p -on-> v, y; u, x -e-> v, y; v, y -off-> p",
            ),
        ],
    );
}

#[test]
fn a_step_passes_through_points() {
    let state = "state A {; state i <<entryPoint>>; state o <<exitPoint>>; [*] --> x; i --> y; y --> o; }; [*] --> s";
    assert_all_mean(
        BOTH,
        &[
            (&format!("{state}; s --> i : in; o --> z : out"), "s: s -in-> y; y -out-> z"),
            (
                "state s <<start>>; state e <<end>>; s --> a; a --> e : bye",
                "a: (end) -END-> (end); a -bye-> (end)",
            ),
        ],
    );
}

#[test]
fn a_state_is_in_the_block_that_its_tool_draws_it_in() {
    let body = "[*] --> A; o --> o : f; state A {; [*] --> x; x --> o : e; }; A --> z : out";
    assert_all_mean(
        &[Mermaid],
        &[
            (body, "x: o -f-> o; o -out-> z; x -e-> o; x -out-> z"),
            ("[*] --> A; state \"N\" as A { [*] --> x }; A --> b&c? : e", "x: x -e-> b&c?"),
        ],
    );
    assert_all_mean(
        &[PlantUml],
        &[
            (body, "x: o -f-> o; x -e-> o; x -out-> z"),
            ("[*] --> x; state A #red begin; state x; end state; A --> z : e", "x: x -e-> z"),
            ("set separator none; [*] --> a.b; a.b --> c : e; state c {}", "a.b: a.b -e-> c"),
        ],
    );
}

#[test]
fn a_start_is_inferred_or_given() {
    assert_all_mean(
        BOTH,
        &[
            ("b --> c : f; a --> b : e; c --> b : g", "a: a -e-> b; b -f-> c; c -g-> b"),
            (
                "start --> a; a --> b : e; b --> a : f; b --> [*]",
                "a: a -e-> b; b -END-> b; b -f-> a",
            ),
            ("state A {; x --> y : e; }; A --> z : f", "x: x -e-> y; x -f-> z; y -f-> z"),
            ("[*] --> A; state A {; x : one; y : two; }; A --> z : e", "A: A -e-> z"),
        ],
    );
    for &format in BOTH {
        let text = chart(format, "c --> d : g; a --> b : e; b --> a : f; b --> c : h");
        let error = parse(format, &text).unwrap_err().to_string();
        assert!(error.contains("--initial") && error.contains("states: `a`, `b`"), "{error}");
        let text =
            chart(format, "state A {; [*] --> x; x --> y : e; --; [*] --> u; }; A --> z : f");
        assert_eq!(summary(&parse_from(format, &text, Some("y")).unwrap()), "u, y: u, y -f-> z");
    }
}

#[test]
fn a_doubtful_line_is_remarked_on() {
    for (format, body, line, words) in [
        (Mermaid, "[*] --> a; % a --> b", 3, "no comment"),
        (Mermaid, "[*] --> A; o --> A; state A {; [*] --> x; x --> o; }", 6, "drawn in `A`"),
        (PlantUml, "[*] --> A; state A {; state x; }; state B {; state x; }", 7, "drawn in `A`"),
        (PlantUml, "[*] --> A; state A {; [*] --> x; x --> y; }; y : text", 7, "at the top"),
        (PlantUml, "[*] --> A; state A {; [*] --> x; }; A --> z", 6, "has no end"),
        (PlantUml, "[*] --> A; state A {; [*] --> x; x --> x : e / f; }; A --> z : e", 7, "line 5"),
        (
            PlantUml,
            "[*] --> ==f==; f --> a; f --> b; a --> ==j==; b --> j; b --> z : e; j --> z",
            7,
            "ends the others",
        ),
    ] {
        let remarks = parse(format, &chart(format, body)).unwrap().remarks;
        assert!(
            matches!(&remarks[..], [(at, it)] if *at == line && it.contains(words)),
            "{body}: {remarks:?}"
        );
    }
    assert_eq!(read(&sample("call.puml")).unwrap().remarks, []);
}

#[test]
fn what_has_no_clear_meaning_is_refused_with_its_place() {
    let fork = "state f <<fork>>; state j <<join>>; [*] --> f; f --> a; f --> b";
    for (formats, body, words, marked) in [
        (BOTH, "[*] --> A; state A {; x --> y; y --> x; }", "which state `A` starts", "x --> y"),
        (
            BOTH,
            "[*] --> A; state A {; e --> x; }; A --> o; o --> e",
            "which state `A` starts",
            "e --> x",
        ),
        (BOTH, "start --> a; start --> b : e", "the initial one", "start --> a"),
        (
            BOTH,
            "state A {; [*] --> x; --; [*] --> u; }; x --> u",
            "two concurrent regions",
            "x --> u",
        ),
        (
            BOTH,
            "[*] --> A; state A {; [*] --> [H]; [H] --> [H]; }",
            "nothing to return to",
            "[*] --> [H]",
        ),
        (BOTH, "[*] --> a; a --> [H]", "in no state", "a --> [H]"),
        (BOTH, "[*] --> a; a --> A; state A {; [*] --> [*]; }; A --> A", "for ever", "a --> A"),
        (BOTH, "state e <<end>>; e --> a", "leave an end", "e --> a"),
        (BOTH, "state a <<fork>>; state a <<join>>", "two kinds", "state a <<join>>"),
        (BOTH, "state a <<fork>>; state a {; }", "plain state", "state a <<fork>>"),
        (BOTH, "state a {; --; }; state \"A\" as a {; }", "opened again", "state \"A\" as a {"),
        (
            BOTH,
            "state j <<join>>; s --> a; s --> b; a --> j; b --> j",
            "not all concurrent",
            "state j <<join>>",
        ),
        (BOTH, "state f <<fork>>; [*] --> f; f --> f", "twice", "state f <<fork>>"),
        (BOTH, &format!("{fork}; f --> c : e"), "no label", "f --> c : e"),
        (BOTH, &format!("{fork}; a --> b"), "other ways", "state f <<fork>>"),
        (BOTH, &format!("{fork}; a --> z; b --> z"), "no join", "a --> z"),
        (BOTH, &format!("{fork}; f --> c; a --> j; b --> j"), "only some", "a --> j"),
        (&[PlantUml], "[*] --> x; state A {; [*] -> x; }", "drawn outside", "[*] -> x"),
        (
            &[Mermaid],
            "state A {; [*] --> x; }; state B {; y --> x; }",
            "drawn outside",
            "[*] --> x",
        ),
        (&[Mermaid], "state A {; B --> x; }; state B {; A --> y; }", "inside it", "state A {"),
        (&[Mermaid], "state A {; state x; }; [*] --> x", "ignores", "state x"),
        (&[Mermaid], "state A {; [*] --> A_start; }", "own name", "A_start"),
        (&[Mermaid], "state A:::c {; }", "not a line", "state A:::c {"),
    ] {
        for &format in formats {
            let text = chart(format, body);
            let line = text.lines().position(|it| it.contains(marked)).unwrap() + 1;
            assert_refused(format, &text, words, line, marked);
        }
    }
}

#[test]
fn the_samples_mean_the_same() {
    let [one, other] = ["call.puml", "call.mmd"].map(|name| summary(&read(&sample(name)).unwrap()));
    assert_eq!(one, other);
    assert!(one.contains("Held -resume-> Muted, Video"), "{one}");
}
