//! `dialeq interoperate`.

use serde_json::json;

use crate::support::desk::Desk;

/// order.dgp without `cancel`, and with one more change.
fn variant(desk: &Desk, name: &str, old: &str, new: &str) {
    let text = desk.read("order.dgp").replace("locution cancel", "// ");
    desk.write(name, text.replace(old, new));
}

#[test]
fn each_fault_is_named_with_the_least_queue_that_has_it() {
    let desk = Desk::new();
    variant(&desk, "plain.dgp", "Order", "Plain");
    variant(&desk, "binding.dgp", "to ordered", "to ordered { commit buyer to money }");
    variant(&desk, "endless.dgp", "end when", "// ");
    let cases = [
        ("plain.dgp --in-flight 3", json!([null, 3])),
        ("order.dgp --in-flight 3", json!(["unexpected", 1])),
        ("plain.dgp --with buyer=order.dgp", json!(["unexpected", 0])),
        ("plain.dgp --with seller=order.dgp", json!([null, 1])),
        ("plain.dgp --with buyer=binding.dgp", json!(["misaligned", 0])),
        ("plain.dgp --with seller=endless.dgp", json!(["deadlock", 0])),
    ];
    for (words, expected) in cases {
        let report = desk.json(&format!("interoperate {words} --certificate proof.json"));
        assert_eq!(json!([report["fault"], report["in_flight"]]), expected, "{words}");
        assert_eq!(desk.run("verify proof.json").status, 0, "{words}");
    }
}

#[test]
fn with_takes_a_family_and_an_agents_own_name_outranks_it() {
    let desk = Desk::new();
    let text = "protocol P agents chair, voter[2] locution vote by voter may end when true";
    desk.write("a.dgp", text);
    desk.write("b.dgp", format!("{text} locution veto by voter1"));
    let status = |with| desk.run(&format!("interoperate a.dgp {with}")).status;
    assert_eq!(status("--with voter=b.dgp"), 1);
    assert_eq!(status("--with voter1=a.dgp --with voter=b.dgp"), 0);
    for wrong in [
        "--with votre=b.dgp",
        "--with chair=order.dgp",
        "--in-flight 65",
        "--with chair=a.dgp --with chair=b.dgp",
    ] {
        assert_eq!(status(wrong), 2, "{wrong}");
    }
}

#[test]
fn the_page_draws_moves_that_cross_and_keeps_names_as_text() {
    let desk = Desk::new();
    desk.write(
        "odd.dgp",
        desk.read("order.dgp").replace("locution cancel", "locution \"<b>no</b>\""),
    );
    let page = desk.run("interoperate odd.dgp --html -").out;
    assert!(!page.contains("<b>no"));
    let svg = &page[page.find("<svg").unwrap()..page.find("</svg>").unwrap() + 6];
    let svg = roxmltree::Document::parse(svg).unwrap();
    let arrows = svg.descendants().filter(|it| it.has_attribute("marker-end"));
    let ends = |it: roxmltree::Node<'_, '_>| {
        ["x1", "y1", "x2", "y2"].map(|name| it.attribute(name).unwrap().parse::<i32>().unwrap())
    };
    let mut arrows = Vec::from_iter(arrows.map(ends));
    arrows.sort_by_key(|it| it[1]);
    let [.., one, other] = arrows[..] else { panic!("{arrows:?}") };
    assert!(arrows.len() == 4 && one[0] != other[0] && other[1] < one[3], "{arrows:?}");
}
