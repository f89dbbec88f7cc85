//! Pages for a reader who has nothing else.

use crate::support::desk::Desk;

fn page(desk: &Desk, words: &str) -> String {
    let page = desk.run(&format!("{words} --html -")).out;
    page[page.find("<main>").unwrap()..page.find("</main>").unwrap()].to_owned()
}

#[test]
fn a_graph_names_its_moves_and_tells_its_states_apart() {
    let desk = Desk::new();
    let text = "protocol P agents A topics p var n: 0..2 = 0
        locution wait { when n < 2; n := n + 1 } locution sign { when n == 2; commit A to p }";
    desk.write("a.dgp", text);
    desk.write("b.dgp", text.replace("wait", "rest").replace("n == 2", "n == 1"));
    let page = page(&desk, "compare a.dgp b.dgp -e bisimulation");
    for words in ["A: wait (silent)", "A: rest (silent)", "A: sign / +p", "{} n = 0", "{} n = 1"] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn an_argument_has_each_line_of_play() {
    let page = page(&Desk::new(), "compare choose-late.dgp choose-early.dgp -e bisimulation");
    let answers = page.matches("answers</td>").count();
    assert!(answers > 0);
    assert_eq!(page.matches("data-moves=").count(), answers);
}

#[test]
fn a_page_lists_classes_and_names_no_option() {
    let desk = Desk::new();
    assert!(page(&desk, "classify do.dgp faire.dgp do-undo.dgp").contains("do.dgp, faire.dgp"));
    let stopped = page(&desk, "compare do.dgp do-undo.dgp --max-states 2 --engine explicit");
    assert!(stopped.contains("more than 2 states") && !stopped.contains("--max"), "{stopped}");
}

#[test]
fn an_agent_that_never_speaks_gets_no_green_badge() {
    let desk = Desk::new();
    desk.write("mute.dgs", "strategy Mute for B");
    let page = page(&desk, "conform mute.dgs lib:continuous-update");
    assert!(page.contains(r#"class="verdict unsure">conforms: the weak level, but only because"#));
}

#[test]
fn a_label_keeps_an_option_of_its_own() {
    let desk = Desk::new();
    desk.write("b.aut", "des (0,1,2)\n(0,pull,1)");
    for label in ["push (--force)", "push (--timeout)"] {
        desk.write("a.aut", format!("des (0,1,2)\n(0,\"{label}\",1)"));
        for inputs in ["a.aut b.aut", "b.aut a.aut"] {
            let page = page(&desk, &format!("compare {inputs}"));
            assert_eq!(page.matches("push").count(), page.matches(label).count(), "{page}");
        }
    }
}
