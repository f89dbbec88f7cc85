use dialeq::formats::Format::{Markdown, Mermaid, PlantUml};

use super::*;

#[test]
fn reads_mermaid_past_its_styles_and_notes() {
    let automaton = read(&sample("order.mmd")).unwrap();
    assert_eq!(
        summary(&automaton),
        "(start): (end) -END-> (end); (start) -Awaiting payment-> Awaiting payment; \
         Awaiting payment -pay(card)-> payé; Awaiting payment -void-> void; \
         payé -ship-> (end); void -END-> void"
    );
    assert_eq!(automaton.names.between(0, 1).next(), Some(("pay(card)", 14)));
}

#[test]
fn reads_plantuml_past_its_styles_and_notes() {
    assert_eq!(
        summary(&read(&sample("offer.puml")).unwrap()),
        "(start): (start) -buyer-> ASKED; (start) -seller-> Offer made; AGREED -END-> AGREED; \
         ASKED -offer-> Offer made; Offer made -buyer/seller-> AGREED"
    );
}

#[test]
fn markdown_holds_a_state_diagram() {
    let automaton = read(&sample("order.md")).unwrap();
    assert_eq!(summary(&automaton), "open: open -pay-> payé; payé -END-> payé");
    assert_eq!(automaton.names.between(0, 1).next(), Some(("pay", 12)));
    assert!(parse(Markdown, "# Title").unwrap_err().to_string().contains("no state diagram"));
}

#[test]
fn arrows_mean_the_same_in_both_languages() {
    for (body, expected) in [
        ("[*] --> a\na --> b\nb-->a:i", "(start): (start) -a-> a; a -b-> b; b -i-> a"),
        ("[*] --> a\na --> b : tau\nb --> c", "a: a -tau-> b; b -c-> c"),
        ("[*] --> a\na --> b : x\na --> [*]", "a: a -END-> a; a -x-> b"),
        ("[*] --> a : open", "(start): (start) -open-> a"),
        ("[*] --> a\n[*] --> b", "(start): (start) -a-> a; (start) -b-> b"),
        ("[*] --> a\n[*] --> a\na --> [*]", "(start): (start) -a-> a; a -END-> a"),
        ("[*] --> a\na --> [*] : bye", "a: (end) -END-> (end); a -bye-> (end)"),
        ("[*] --> note\nnote --> state : x\nstate --> i", "note: note -x-> state; state -i-> i"),
        ("[*] --> a\na --> b : x: y / z --> w", "a: a -x: y / z --> w-> b"),
        ("state c <<choice>>\n[*] --> c\nc --> a : [yes]", "c: c -[yes]-> a"),
        ("[*] --> a\nstate \"A a\" as a", "(start): (start) -A a-> A a"),
        ("[*] --> a\ra --> b : x\rb --> a : y\\nz", "a: a -x-> b; b -y\nz-> a"),
    ] {
        for format in [Mermaid, PlantUml] {
            assert_means(format, &framed(format, body), expected);
        }
    }
}

#[test]
fn a_diagram_with_an_unclear_start_needs_one_given() {
    for format in [Mermaid, PlantUml] {
        let text = framed(format, "a --> b\nc --> b");
        assert!(parse(format, &text).unwrap_err().to_string().contains("--initial"));
        assert_eq!(
            summary(&parse_from(format, &text, Some("b")).unwrap()),
            "(start): (start) -b-> b; a -b-> b; c -b-> b"
        );
    }
}

#[test]
fn each_language_has_its_own_text() {
    for (format, body, label) in [
        (Mermaid, "a --> b : say #quot;x#59;#quot;;", "say \"x;\""),
        (Mermaid, "a --> b : one<br/>two", "one\ntwo"),
        (PlantUml, "a -u-> b : <color:red>List<T></color> <U+0041>&#66;", "List<T> AB"),
        (PlantUml, "b <-- a : x /' comment '/", "x"),
        (PlantUml, "note \"a --> b\" as N\na --> N\na -[#red,dashed]left-> b : x", "x"),
        (PlantUml, "note left of a #red;line:blue\nb --> a\nend note\na --> b : x", "x"),
        (Mermaid, "a --> b : one<BR  />two", "one\ntwo"),
        (Mermaid, "a --> b : pay 5 %% fee", "pay 5 %% fee"),
        (Mermaid, "a --> b : x; %% comment\nb%% b --> a", "x"),
        (Mermaid, "note left of a : one; note left of b : two; a --> b : x", "x"),
        (
            Mermaid,
            "note left of a : one#59; b --> a\nnote left of a : x; the state stays\na --> b : x",
            "x",
        ),
        (Mermaid, "note left of a\nendnote\nb --> a\nEnd Note a --> b : x", "x"),
        (Mermaid, "accDescr {\nb --> a\n} a --> b : x", "x"),
        (Mermaid, "accDescr { text } a --> b : {x}", "{x}"),
    ] {
        let text = framed(format, &format!("[*] --> a\n{body}"));
        assert_means(format, &text, &format!("a: a -{label}-> b"));
    }
}

#[test]
fn a_line_that_could_mislead_is_refused() {
    let both: &[Format] = &[Mermaid, PlantUml];
    for (formats, line, words) in [
        (both, "state a {", "never closed"),
        (both, "}", "no state is open"),
        (both, "{", "not a line"),
        (&[Mermaid], "--", "only inside a state"),
        (both, "a --> b --> c", "not a line"),
        (both, "a→b", "not a line"),
        (both, "note left of a", "never closed"),
        (&[Mermaid], "a -> b", "not a line"),
        (&[PlantUml], "a <--> b", "not a line"),
        (&[PlantUml], "a --> a.b", "a dot"),
        (&[PlantUml], "participant Alice", "not a line"),
        (&[PlantUml], "!include more.puml", "may add arrows"),
        (&[PlantUml], "!include lifestyle-orders.iuml", "may add arrows"),
        (&[PlantUml], "hide a", "hiding states"),
        (&[PlantUml], "a -[#transparent]-> b", "no colour"),
        (&[Mermaid], "a --> b : turn direction LR", "drops a line"),
        (&[Mermaid], "a --> b : 5 %%{ x", "directive"),
        (&[Mermaid], "accTitle:", "next line"),
        (&[Mermaid], "style a", "next line"),
        (&[Mermaid], "state \"A\" as a <<choice>>", "not a line"),
        (&[PlantUml], "!ifdef DRAFT", "`!ifdef`"),
    ] {
        for &format in formats {
            assert_refused(format, &framed(format, &format!("[*] --> a\n{line}")), words, 3, line);
        }
    }
    assert_refused(Mermaid, "stateDiagram\na --> b : x; b --> a", "`;`", 2, ";");
    assert_refused(Mermaid, "stateDiagram\na --> b;", "`;`", 2, ";");
    assert_refused(Mermaid, "stateDiagram\nnote left of a : x;a --> b", "`;`", 2, ";");
    assert_refused(Mermaid, "stateDiagram\na --> root_end", "own name", 2, "root_end");
    assert_refused(Mermaid, "stateDiagram\na : direction\nLRU --> a", "drops", 2, "a : direction");
    assert_refused(Mermaid, "flowchart LR\na --> b", "not a state diagram", 1, "flowchart LR");
    assert_refused(PlantUml, "!define GO run\n[*] --> a : GO", "macro", 2, "[*] --> a : GO");
    assert_refused(PlantUml, "@startuml a\n@startuml\n@enduml", "never closed", 1, "@startuml a");
    assert_refused(PlantUml, "@startuml\n[*] --> a", "never closed", 1, "@startuml");
}

#[test]
fn descriptions_stand_below_a_name() {
    for (format, body, shown) in [
        (PlantUml, "a : one\nstate a : <b>two</b>: three", "a\none\ntwo: three"),
        (PlantUml, "state \"A\" as a [[http://x]] #pink;line.dashed:red : one", "A\none"),
        (PlantUml, "state a <<s>> #pink:one", "a\none"),
        (PlantUml, "state \"First\" as a\nstate \"Last\" as a", "Last"),
        (Mermaid, "a : A\na : one %% two", "A\none %% two"),
        (Mermaid, "state \"A\" as a : one %% two", "A\none"),
    ] {
        let automaton = parse(format, &framed(format, &format!("[*] --> a\n{body}"))).unwrap();
        assert_eq!(automaton.names.described(0), shown, "{body}");
    }
}
