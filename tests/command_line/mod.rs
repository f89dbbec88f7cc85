//! The program as a user runs it: exit statuses, options, files and limits.

mod files;
mod fitting_in;
mod interoperate;
mod plain_compare;
mod schemas;
mod sending;
mod sweeps;

use serde_json::json;

use crate::support::desk::Desk;

#[test]
fn the_exit_status_follows_the_verdict() {
    let desk = Desk::new();
    for (status, words) in [
        (0, "compare do.dgp faire.dgp"),
        (1, "compare do.dgp faire.dgp --observe moves"),
        (0, "compare do.dgp faire.dgp --observe moves --rename réaliser=do"),
        (0, "compare do.dgp faire.dgp --observe moves,stores --match-names"),
        (0, "compare do.dgp do-sign.dgp -e final-state -e similar-length"),
        (1, "compare do.dgp do-sign.dgp -e final-state -e equal-length"),
        (0, "compare settle.dgp settle-stuck.dgp --ignore-end"),
        (3, "compare do.dgp do-disguised.dgp --topics a,b,c"),
        (0, "compare do.dgp do-disguised.dgp --topics a,b,c --observe commitments"),
        (0, "compare do.dgp do-disguised.dgp --rename ship=q --rename bill=p -e bisimulation"),
        (1, "compare do.dgp do-disguised.dgp --as-is"),
        (1, "compare tender.dgp tender.dgp --rename work=pay --rename pay=work"),
        (3, "compare board.dgp board-toggle.dgp --max-states 20 -e bisimulation --engine explicit"),
        (
            1,
            "compare board.dgp board-toggle.dgp --max-states 20 -e bisimulation -e syntactic --engine explicit",
        ),
        (0, "check board.dgp -D TOPICS=30 --max-memory 100M"),
        (3, "check board.dgp -D TOPICS=30 --max-memory 100M --engine explicit"),
        (3, "check board.dgp -D TOPICS=30 --timeout 0.2 --engine explicit"),
        (1, "novelty lib:fipa-request"),
        (2, "check do.dgp overflow.dgp"),
    ] {
        let ran = desk.run(words);
        assert_eq!(ran.status, status, "{words}\n{}{}", ran.out, ran.err);
    }
}

#[test]
fn a_call_that_could_mislead_is_refused() {
    let desk = Desk::new();
    for (words, message) in [
        ("compare do.dgp do-disguised.dgp", "topics that only Disguised has: bill, ship"),
        ("compare do.dgp do-disguised.dgp --topics a --observe stores", "different agents"),
        ("compare do.dgp do.dgp --rename p=q", "two atoms the name `q`"),
        ("compare do.dgp do.dgp --rename P3=P1", "has no atom, agent, locution or enum value `P3`"),
        ("compare board.dgp do.dgp -D TOPIC=2", "did you mean `TOPICS`?"),
        ("compare do.dgp do.dgp -e final-state --observe moves", "does not show"),
        ("compare do.dgp do.dgp -e final-state --ignore-end", "drops them"),
        ("compare do.dgp missing.dgp", "cannot read missing.dgp"),
        ("compare typo.dgp do.dgp", "did you mean `inform`?"),
        ("compare do.dgp overflow.dgp", "3  P1: do(p)"),
        ("export do.dgp --to aut -o do.dgp", "is an input"),
        ("export do.dgp -o do.png", "does not show its format"),
        ("check fipa-request", "write `lib:fipa-request`"),
        ("check .", "is a folder"),
        ("classify do.dgp shop.aut --observe states", "has no `states`"),
        ("novelty do.dgp --partition any", "not transitive"),
        ("check lib:fipa-requst", "did you mean `fipa-request`?"),
    ] {
        let ran = desk.run(words);
        assert!(
            ran.status == 2 && ran.out.is_empty() && ran.err.contains(message),
            "{words}\n{}",
            ran.err
        );
    }
}

#[test]
fn a_witness_is_in_its_own_protocols_names() {
    let desk = Desk::new();
    let found = desk.first_result(
        "compare settle.dgp do-disguised.dgp -e final-state --rename ship=p --rename bill=q",
    );
    assert_eq!(found["witness"]["side"], "right");
    assert_eq!(
        found["witness"]["dialogue"],
        json!(["alice: réaliser(ship)", "alice: réaliser(bill)"])
    );
    assert_eq!(found["witness"]["outcome"], json!(["p", "q"]));
    desk.write("witness.txt", "alice: réaliser(ship)\nalice: réaliser(bill)");
    assert_eq!(desk.run("replay do-disguised.dgp witness.txt").status, 0);
}

#[test]
fn a_protocol_is_bisimilar_to_its_own_export() {
    let desk = Desk::new();
    let views = [
        "moves",
        "commitments",
        "stores",
        "moves,stores",
        "moves --hide offer",
        "moves,commitments --hide call-off",
    ];
    for (view, format) in itertools::iproduct!(views, ["aut", "dot"]) {
        assert_eq!(
            desk.run(&format!("export tender.dgp --observe {view} -o t.{format}")).status,
            0
        );
        assert_eq!(
            desk.run(&format!("compare tender.dgp t.{format} --observe {view}")).status,
            0,
            "{view} {format}"
        );
        assert_eq!(
            desk.run(&format!("compare tender-early.dgp t.{format} --observe {view}")).status,
            1,
            "{view} {format}"
        );
    }
}

#[test]
fn a_label_cannot_steer_the_terminal() {
    let desk = Desk::new();
    desk.write("loud.aut", "des (0,1,2)\n(0,\"\u{1b}[2Jhi\",1)");
    desk.write("quiet.aut", "des (0,0,1)");
    let ran = desk.run("compare loud.aut quiet.aut");
    assert!(
        ran.status == 1 && !ran.out.contains('\u{1b}') && ran.out.contains("\\u{1b}[2Jhi"),
        "{}",
        ran.out
    );
}

#[test]
fn the_output_does_not_depend_on_the_thread_count() {
    let desk = Desk::new();
    for words in [
        "compare persuasion.dgp persuasion-tidy.dgp --json",
        "export board.dgp -D TOPICS=5 --to aut --observe stores",
    ] {
        assert!(
            desk.run(&format!("{words} --threads 1")).out
                == desk.run(&format!("{words} --threads 5")).out,
            "{words}"
        );
    }
}

/// Cycles of every prime length up to 47, each of which can end at its start.
#[test]
fn an_exponential_period_is_undecided_only_where_it_matters() {
    let desk = Desk::new();
    let primes = "protocol Primes agents a topics p let Prime = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47}
        var size: Prime? = none var at: 0..46 = 0 locution pick(n: Prime) { when size == none; size := n; commit a to p }
        locution tick { when size != none; at := if at + 1 == size then 0 else at + 1 } may end when at == 0";
    desk.write("primes.dgp", primes);
    desk.write("more.dgp", format!("{primes} locution stray {{ when size == none; size := 2; at := 5 }} abort when size == 2 and at == 5"));
    let verdict = |options| {
        desk.first_result(&format!(
            "compare primes.dgp more.dgp --engine explicit --max-length 1000 -e {options}"
        ))["verdict"]
            .take()
    };
    let verdicts = [
        "equal-length",
        "final-state",
        "similar-length --partition 0,9",
        "similar-length --partition any",
    ]
    .map(verdict);
    assert_eq!(verdicts, ["undecided", "equivalent", "equivalent", "equivalent"]);
}

#[test]
fn a_third_input_never_puts_two_that_differ_in_one_class() {
    let desk = Desk::new();
    desk.write("two.aut", "des (0,3,3)\n(0,x,1)\n(1,y,2)\n(2,END,2)");
    desk.write("sale.dgp", plain_compare::sale("offer", "take", ""));
    desk.write(
        "alone.dgp",
        plain_compare::sale("offer", "take", "").replace("by seller", "by buyer"),
    );
    for (name, label) in [("ab.mmd", "a|b"), ("ba.mmd", "b|a")] {
        desk.write(name, format!("stateDiagram\n[*] --> s\ns --> s : {label}"));
    }
    for pair in ["sale.dgp alone.dgp --match-names", "ab.mmd ba.mmd"] {
        let alone = desk.first_result(&format!("classify -e bisimulation {pair}"));
        assert_eq!(alone["classes"].as_array().unwrap().len(), 2);
        let ran = desk.run(&format!("classify -e bisimulation two.aut {pair}"));
        assert!(ran.status == 2 && ran.err.contains("differ, but not when"), "{}", ran.out);
    }
    assert_eq!(desk.run("classify two.aut sale.dgp --match-names").status, 0);
}

#[test]
fn verify_says_what_a_reader_assumed() {
    let desk = Desk::new();
    desk.run("compare vending.aut shop.aut --certificate proof.json");
    assert!(desk.run("verify proof.json").out.contains("`i` in vending.aut was read as silent"));
}

#[test]
fn refines_uses_symmetry_as_compare_does() {
    let words = "refines board.dgp board.dgp -D TOPICS=16 --engine explicit -p final-state,trace";
    let found = Desk::new().json(words);
    assert_eq!(found["refines"], true);
    assert_eq!(found["results"][0]["interchangeable"][0].as_array().unwrap().len(), 16);
}
