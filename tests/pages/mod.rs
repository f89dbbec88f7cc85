//! The pages of `--html`, and the pictures of `export --to svg`.

mod browser;
mod plain_words;

use crate::support::desk::Desk;

/// Each would run, load something or break the page if it were not escaped.
const HOSTILE: &str = r#"protocol "</title><script>document.title = 'broken'</script>"
agents "</script>", "<img src=x onerror=alert(1)>"
topics "<!--", "]]></svg>&amp;"
locution "</style><b id='injected'>"(t: topic) { commit speaker to t } // </code></table>
locution "' onclick='alert(1)"
rule "' onclick='alert(1)" => STOP"#;

/// A desk with `hostile.dgp`, `other.dgp` that ends sooner, and a strategy for them.
fn hostile_desk() -> Desk {
    let desk = Desk::new();
    desk.write("hostile.dgp", HOSTILE);
    desk.write("other.dgp", format!("{HOSTILE}\nend when count(store(agents)) == 2"));
    desk.write(
        "hostile.dgs",
        r#"strategy "<script>" for "</script>" fact "</td>" on START if "</td>" => "<iframe>""#,
    );
    desk
}

const HOSTILE_CALLS: [&str; 5] = [
    "compare hostile.dgp other.dgp -e syntactic,bisimulation,equal-length --observe moves,stores",
    "refines hostile.dgp other.dgp --all 2",
    "novelty hostile.dgp --against other.dgp",
    "classify hostile.dgp other.dgp",
    "conform hostile.dgs hostile.dgp",
];

#[test]
fn users_text_stays_text_and_nothing_is_loaded() {
    let desk = hostile_desk();
    for words in HOSTILE_CALLS {
        let (plain, with_page) = (desk.run(words), desk.run(&format!("{words} --html page.html")));
        assert_eq!(
            (plain.status, plain.out, with_page.err.as_str()),
            (with_page.status, with_page.out, ""),
            "{words}"
        );
        let page = desk.read("page.html");
        assert!(page.contains("&lt;/script&gt;") && page.contains("<svg"), "{words}");
        let counts = [
            "<script",
            "</script>",
            "</style>",
            "<img",
            "<!--",
            "<b id",
            "<iframe",
            " href=",
            "url(",
        ]
        .map(|it| page.matches(it).count());
        assert_eq!(counts, [1, 1, 1, 0, 0, 0, 0, 0, 0], "{words}");
        assert!(page == desk.run(&format!("{words} --html - --threads 1")).out, "{words}");
    }
}

#[test]
fn a_page_quotes_only_the_lines_involved() {
    let desk = Desk::new();
    desk.write("secret.dgp", desk.read("haggle.dgp") + "\n// for our eyes only");
    let page = desk.run("compare offer.dgp secret.dgp -e bisimulation --html -").out;
    assert!(
        page.contains("rule refuse =&gt; offer | STOP") && page.contains("rule refuse =&gt; STOP")
    );
    assert!(!page.contains("our eyes") && !page.contains("locution accept"));
}

#[test]
fn every_kind_of_result_has_a_page() {
    let desk = Desk::new();
    desk.write(
        "long.dgp",
        "protocol Long agents a[9] topics p const N = 500 var n: 0..N = 0 turns rotate
        locution say { commit speaker to p; n := n + 1 } end when n == N",
    );
    desk.write("longer.dgp", desk.read("long.dgp").replace("500", "501"));
    for (status, words, shown) in [
        (0, "compare do.dgp faire.dgp -e bisimulation", "Side by side"),
        (1, "compare choose-late.dgp choose-early.dgp", "The line of play"),
        (1, "compare do.dgp do-sign.dgp -e equal-length --engine smt", "The frame marks"),
        (0, "compare do.dgp do-disguised.dgp --match-names", "Renamed in"),
        (1, "compare long.dgp longer.dgp", "440 more moves"),
        (
            1,
            "compare pledge.dgp pledge-clash.dgp -D TOPICS=30 -D LIMIT=5 -e final-state",
            "too large to list",
        ),
        (
            3,
            "compare board.dgp board-toggle.dgp --max-states 20 --engine explicit --no-symmetry",
            "undecided",
        ),
        (
            3,
            "compare board.dgp board-toggle.dgp -D TOPICS=30 --timeout 0",
            "Left out: it would take more than 0 s",
        ),
        (1, "refines shop.aut shop-standard.mmd --hide log --as-is -p weak-failures", "(hidden)"),
        (1, "compare login.dot vending.aut --as-is", "The lines involved"),
        (1, "novelty do-disguised.dgp --against do.dgp settle.dgp", "known"),
        (0, "classify do.dgp do-undo.dgp do-sign.dgp faire.dgp", "3 classes"),
        (0, "classify shop.aut tender.dgp --match-names", "2 classes"),
        (0, "classify do.dgp", "1 class"),
        (0, "conform careful.dgs lib:continuous-update", "The protocol"),
        (0, "conform wary.dgs lib:continuous-update --enforced", "given these facts"),
    ] {
        let ran = desk.run(&format!("{words} --html -"));
        assert!(
            ran.status == status && ran.out.contains(shown),
            "{words}: {}\n{}",
            ran.status,
            ran.err
        );
        assert!(ran.out.ends_with("</html>\n") && ran.out.len() < 400_000, "{words}");
    }
}

#[test]
fn a_column_of_several_lengths_does_not_claim_a_shared_one() {
    let desk = Desk::new();
    let protocol = |lengths| {
        format!(
            "protocol P agents A topics p var n: 0..40 = 0
        locution go {{ when n < 40; n := n + 1; commit A to p }} may end when n in {lengths}"
        )
    };
    desk.write("a.dgp", protocol("{1, 2, 20}"));
    desk.write("b.dgp", protocol("{1, 3, 40}"));
    let page = desk.run("compare a.dgp b.dgp -e equal-length --html -").out;
    assert_eq!(
        ["●</td>", "◄</td>", "►</td>", "○</td>"].map(|mark| page.matches(mark).count()),
        [1; 4]
    );
}

#[test]
fn no_label_hides_a_state_or_another_label() {
    let desk = hostile_desk();
    for words in [
        "hostile.dgp --observe moves,stores",
        "do-undo.dgp --observe moves,stores",
        "login.dot",
        "tender.dgp",
    ] {
        let svg = desk.run(&format!("export {words} --to svg")).out;
        let tree = roxmltree::Document::parse(&svg).unwrap();
        let outlines = tree
            .descendants()
            .filter(|node| node.has_tag_name("g"))
            .filter_map(|group| group.children().find(|it| it.has_tag_name("rect")));
        let extents = outlines.map(|rect| {
            let number = |name| rect.attribute(name).unwrap().parse::<f64>().unwrap();
            [("x", "width"), ("y", "height")]
                .map(|(start, size)| (number(start), number(start) + number(size)))
        });
        let extents = extents.collect::<Vec<_>>();
        assert!(extents.len() > 4, "{words}");
        for (at, one) in extents.iter().enumerate() {
            let overlaps = |other: &[(f64, f64); 2]| {
                one.iter().zip(other).all(|(a, b)| a.0 < b.1 && b.0 < a.1)
            };
            assert!(!extents[..at].iter().any(overlaps), "{words}");
        }
    }
}

#[test]
fn a_picture_is_well_formed_and_has_every_state_and_label() {
    let desk = hostile_desk();
    desk.write("odd.aut", "des (0,2,2)\n(0,\"\u{1b}<a&\u{FFFE}\",1)\n(1,END,1)");
    let texts = |words: &str| {
        let svg = desk.run(&format!("export {words} --to svg")).out;
        let tree = roxmltree::Document::parse(&svg).unwrap();
        let texts = tree
            .descendants()
            .filter(|node| node.has_tag_name(("http://www.w3.org/2000/svg", "text")));
        texts.map(|node| node.text().unwrap_or_default().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(
        texts("offer.dgp"),
        ["seller: offer", "buyer: accept", "buyer: refuse", "0", "1", "2", "3"]
    );
    assert_eq!(texts("offer.dgp -e bisimulation").len(), 6);
    assert_eq!(texts("odd.aut"), ["\\u{1b}<a&\\u{fffe}", "0", "1"]);
    assert!(texts("hostile.dgp --observe commitments").contains(&"+\"<!--\"".to_owned()));
    let refused = desk.run("export board.dgp -D TOPICS=30 --to svg --observe stores");
    assert!(refused.status == 2 && refused.err.contains("limit of 300 states"), "{}", refused.err);
}
