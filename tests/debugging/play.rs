//! `play`, driven through a pipe and through a terminal.

use crate::support::desk::Desk;

#[test]
fn moves_are_made_taken_back_and_saved() {
    let desk = Desk::new();
    let ran = desk.run_with_input(
        "play do-undo.dgp",
        "\u{FEFF}1\r\nP2: undo(p)\r\n\r\nP1: do(q)\r\nundo\r\nsave my game.txt\r\nquit\r\n1\r\n",
    );
    assert_eq!(
        (ran.status, desk.read("my game.txt").as_str()),
        (0, "P1: do(p)\nP2: undo(p)\n"),
        "{}",
        ran.err
    );
    assert!(ran.out.contains("{promises = 1, undone = true}"), "{}", ran.out);
    assert_eq!(desk.run("replay do-undo.dgp 'my game.txt'").status, 0);
    let resumed = desk.run_with_input("play do-undo.dgp 'my game.txt'", "restart\nshow\n");
    assert!(resumed.out.contains("after 2 moves") && resumed.out.contains("no move has been made"));
}

#[test]
fn each_refusal_names_its_rule_and_its_line() {
    let desk = Desk::new();
    desk.write("p.dgp", "protocol P agents A, B states idle, open\nturns alternate\nlocution ask by A from idle to open
        locution tell(n: 0..1) from open {\nwhen n == 1 }\nlocution bye\nrule ask => tell\nend when last is bye");
    for (lines, reason) in [
        ("B: ask", "may be said only by `A` (p.dgp:3)"),
        ("B: tell(1)", "is not allowed in the state `idle` (p.dgp:4)"),
        ("A: ask\nA: tell(1)", "turns alternate (p.dgp:2)"),
        ("A: ask\nB: bye", "not a reply in `rule ask => tell` (p.dgp:7)"),
        ("A: ask\nB: tell(0)", "this condition is false: `n == 1` (p.dgp:5)"),
        ("A: bye\nB: bye", "already over, by `end when last is bye` (p.dgp:8)"),
        ("A: aks", "did you mean `ask`?"),
    ] {
        let ran = desk.run_with_input("play p.dgp", lines);
        assert!(ran.status == 1 && ran.out.contains(reason), "{lines}\n{}", ran.out);
    }
    let asked = desk.run_with_input("play p.dgp", "why A: ask\nwhy\nshow");
    assert!(
        asked.status == 0
            && asked.out.contains("that move is legal\n> why\n`A: tell(0)` is not legal"),
        "{}",
        asked.out
    );
    assert!(asked.out.contains("no move has been made"));
}

#[test]
fn a_failed_save_or_a_model_error_is_never_a_success() {
    let desk = Desk::new();
    let before = desk.read("offer.dgp");
    for (words, lines, message) in [
        ("play offer.dgp", "1\nsave offer.dgp", "is an input"),
        ("play haggle.dgp second-offer.txt", "save second-offer.txt", "is an input"),
        ("play offer.dgp", "save no/such.txt", "its folder does not exist"),
        ("play offer.dgp", "9", "there is no move 9"),
        ("play overflow.dgp", "1\n1\nundo\n", "model error"),
    ] {
        let ran = desk.run_with_input(words, lines);
        assert!(ran.status == 2 && ran.err.contains(message), "{lines}\n{}", ran.err);
    }
    assert_eq!(desk.read("offer.dgp"), before);
}

#[test]
fn a_stack_and_a_table_are_shown_as_they_stand() {
    let desk = Desk::new();
    desk.write(
        "p.dgp",
        "protocol P agents A topics p, q stack open[3] of topic var seen[topic]: bool = false
        locution add(t: topic) { when depth(open) < 3; push(open, t); seen[q] := true }",
    );
    let ran = desk.run_with_input("play p.dgp", "A: add(q)\nA: add(p)");
    assert!(ran.out.contains("{open = [q, p], seen[q] = true}"), "{}", ran.out);
}

#[cfg(unix)]
#[test]
fn tab_completes_a_move_on_a_terminal() {
    let desk = Desk::new();
    let mut command = desk.command("play offer.dgp");
    command.env("TERM", "xterm");
    let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    for (keys, shown) in [
        ("", "1  seller: offer"),
        ("sel\t\r", "2  buyer: refuse"),
        ("ref\t\r", "has ended"),
        ("sa\t done.txt\r", "saved 2 moves"),
    ] {
        terminal.send(keys).and_then(|_| terminal.flush()).unwrap();
        terminal.exp_string(shown).and_then(|_| terminal.exp_string("> ")).unwrap();
    }
    assert_eq!(desk.read("done.txt"), "seller: offer\nbuyer: refuse\n");
    terminal.send_control('c').unwrap();
    assert!(matches!(terminal.process().wait(), Ok(rexpect::process::WaitStatus::Exited(_, 130))));
}
